"""One run's measures, for each query and as means. Only the ranks of relevant documents enter them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from metrics.core import lazy_pandas as pd
from metrics.core.arrays import Floats, Ints, defined_mean, ratios, running_total
from metrics.core.curves import Curve
from metrics.core.display import shown
from metrics.messages import InputError, Message
from metrics.retrieval.ranking import Ranking

DEFAULT_K = 10
_MEAN_NAMES = {"ap": "map", "reciprocal_rank": "mrr"}


@dataclass(frozen=True, eq=False)
class Gains:
    """The discounted gain of each document with a grade above 0. The gain is the grade, at any level."""

    query_count: int
    queries: Ints
    ranks: Ints
    discounted: Floats

    @classmethod
    def of(cls, ranking: Ranking) -> Gains:
        rows = np.flatnonzero(ranking.grades > 0)
        queries, ranks = ranking.positions(rows)
        return cls(len(ranking.lengths), queries, ranks, ranking.grades[rows] / np.log2(ranks + 1))

    def dcg(self, k: float = np.inf) -> Floats:
        return np.bincount(self.queries, self.discounted * (self.ranks <= k), self.query_count).astype(float)


@dataclass(frozen=True, eq=False)
class Topics:
    """What the judgements say of each query, whatever the run."""

    names: pd.Index
    relevance_level: float
    relevant: Ints
    ideal: Ranking
    ideal_gains: Gains


@dataclass(frozen=True, eq=False)
class RunEvaluation:
    """Means are over all judged queries. A query with nothing to find, or nothing returned, scores 0."""

    name: str
    topics: Topics
    ranking: Ranking

    def __repr__(self) -> str:
        return f"<RunEvaluation: {self.name}, MAP {shown(self.summary()['map'])}>"

    @cached_property
    def _hits(self) -> tuple[Ints, Ints, Ints]:
        """Each relevant document returned: its query, its rank, and which hit of that query it is."""
        queries, ranks = self.ranking.positions(
            np.flatnonzero(self.ranking.grades >= self.topics.relevance_level)
        )
        earlier = running_total(np.bincount(queries, minlength=len(self.topics.names)))
        return queries, ranks, np.arange(1, len(queries) + 1) - earlier[queries]

    @cached_property
    def _gains(self) -> Gains:
        return Gains.of(self.ranking)

    def _sum_by_query(self, of_hits: ArrayLike) -> Floats:
        return np.bincount(self._hits[0], np.asarray(of_hits), len(self.topics.names)).astype(float)

    @cached_property
    def whole_list(self) -> dict[str, Floats]:
        """For each query, the measures that no cut-off moves."""
        (queries, ranks, nth), relevant = self._hits, self.topics.relevant
        return {
            "ap": _or_zero(self._sum_by_query(nth / ranks), relevant),
            "reciprocal_rank": self._sum_by_query((nth == 1) / ranks),
            "r_precision": _or_zero(self._sum_by_query(ranks <= relevant[queries]), relevant),
            "ndcg": _or_zero(self._gains.dcg(), self.topics.ideal_gains.dcg()),
        }

    def at(self, k: int = DEFAULT_K) -> dict[str, Floats]:
        """For each query, the measures of its first k documents."""
        if k < 1:
            raise InputError(
                Message("The cut-off is {k}.", k=k), Message("Use a cut-off (--k) of 1 or more.")
            )
        found, relevant = self._sum_by_query(self._hits[1] <= k), self.topics.relevant
        return {
            "precision_at_k": found / k,
            "recall_at_k": _or_zero(found, relevant),
            "f1_at_k": 2 * found / (relevant + float(k)),
            "ndcg_at_k": _or_zero(self._gains.dcg(k), self.topics.ideal_gains.dcg(k)),
        }

    def summary(self, k: int = DEFAULT_K) -> dict[str, float]:
        values = {**self.whole_list, **self.at(k)}
        return {
            **{_MEAN_NAMES.get(key, key): defined_mean(v) for key, v in values.items()},
            "aupr": self.aupr,
        }

    def per_query(self, k: int = DEFAULT_K) -> pd.DataFrame:
        counts = {
            "relevant": self.topics.relevant,
            "returned": self.ranking.lengths,
            "relevant_returned": np.bincount(self._hits[0], minlength=len(self.topics.names)),
        }
        return pd.DataFrame({"query": self.topics.names, **counts, **self.whole_list, **self.at(k)})

    @property
    def depth(self) -> int:
        """The length of the longest list."""
        return int(self.ranking.lengths.max(initial=0))

    @cached_property
    def pr_curve(self) -> Curve:
        """Mean P@k against mean recall@k, for every k up to `depth`."""
        queries, ranks, _ = self._hits
        cutoffs, count = np.arange(1.0, self.depth + 1), len(self.topics.names)
        found = np.bincount(ranks - 1, minlength=self.depth).cumsum()
        recalled = np.bincount(ranks - 1, 1 / self.topics.relevant[queries], self.depth).cumsum()
        return Curve(ratios(recalled, count), ratios(found, cutoffs * count), cutoffs)

    @cached_property
    def aupr(self) -> float:
        """The step sum under `pr_curve`. For one query it is that query's AP."""
        curve = self.pr_curve
        return float((np.diff(curve.x, prepend=0) * curve.y).sum()) if len(self.topics.names) else np.nan

    @cached_property
    def eleven_point_curve(self) -> Curve:
        """At recall 0, 0.1, … 1: each query's best precision at that recall or more, averaged."""
        queries, ranks, nth = self._hits
        best = np.zeros((len(self.topics.names), 11))
        np.maximum.at(best, (queries, 10 * nth // self.topics.relevant[queries]), nth / ranks)
        totals = np.maximum.accumulate(best[:, ::-1], axis=1)[:, ::-1].sum(axis=0)
        return Curve(np.arange(11) / 10, ratios(totals, len(best)), np.full(11, np.nan))

    def ranked_list(self, query: str) -> pd.DataFrame:
        """One query's documents in rank order, with precision and recall down to each."""
        at, rows = self._rows(self.ranking, query)
        hit = self.ranking.grades[rows] >= self.topics.relevance_level
        ranks = np.arange(1, len(hit) + 1)
        return pd.DataFrame(
            {
                "rank": ranks,
                "document": self.ranking.documents[rows],
                "score": self.ranking.scores[rows],
                "grade": self.ranking.grades[rows],
                "hit": hit,
                "precision": hit.cumsum() / ranks,
                "recall": _or_zero(hit.cumsum(), self.topics.relevant[at]),
            }
        )

    def missed(self, query: str) -> pd.DataFrame:
        """The relevant documents that the run does not return for one query."""
        ideal = self.topics.ideal
        rows, returned = self._rows(ideal, query)[1], self._rows(self.ranking, query)[1]
        judged = pd.DataFrame({"document": ideal.documents[rows], "grade": ideal.grades[rows]})
        absent = ~judged["document"].isin(self.ranking.documents[returned])
        return judged[absent & (judged["grade"] >= self.topics.relevance_level)].reset_index(drop=True)

    def _rows(self, ranking: Ranking, query: str) -> tuple[int, slice]:
        at = self.topics.names.get_loc(str(query))
        assert isinstance(at, int)
        return at, slice(ranking.starts[at], ranking.starts[at + 1])


def _or_zero(numerator: ArrayLike, denominator: ArrayLike) -> Floats:
    """trec_eval scores 0 where there is nothing to find."""
    return np.nan_to_num(ratios(numerator, denominator))
