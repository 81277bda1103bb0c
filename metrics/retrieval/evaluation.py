"""Several runs against one set of judgements, compared query by query."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass, field
from functools import cached_property
from itertools import combinations

import numpy as np

from metrics.core import lazy_pandas as pd
from metrics.core.arrays import Floats
from metrics.core.display import as_html, flat_by_model
from metrics.core.uncertainty import Difference, differences, mean_gap
from metrics.messages import InputError, Message, Notice, examples
from metrics.retrieval.data import Qrels, Run
from metrics.retrieval.measures import DEFAULT_K, Gains, RunEvaluation, Topics
from metrics.retrieval.ranking import ideal_ranking, index_judgements, rank_run

# Equal APs that are summed from different ranks differ in their last bits.
_TIE = 1e-12


@dataclass(frozen=True)
class RunDifference(Difference):
    """A paired t-test of AP over the queries, and on how many of them `a` wins, ties and loses."""

    wins: int
    ties: int
    losses: int


@dataclass(frozen=True, eq=False)
class RetrievalResult:
    """The runs in the order given. `result[name]` is one of them."""

    topics: Topics
    runs: tuple[RunEvaluation, ...]
    notices: tuple[Notice, ...]
    inputs: tuple[Qrels, list[Run]]
    """What was scored, so that the dashboard can be opened on it."""
    digests: Mapping[str, Sequence[tuple[str, str]]] = field(default_factory=dict)
    """By model, the name and SHA-256 of each file that it was scored from."""

    def __repr__(self) -> str:
        names = examples(run.name for run in self.runs)
        return f"<RetrievalResult: {names}; {len(self.topics.names):,} queries>"

    def _repr_html_(self) -> str:
        return as_html(self, self.summary(), self.notices)

    def to_flat_dict(self, prefix: str = "", *, k: int = DEFAULT_K) -> dict[str, float]:
        """Names and plain numbers, for a tracker. Several runs each have their name in front."""
        return flat_by_model({run.name: run.summary(k) for run in self.runs}, prefix)

    def __getitem__(self, name: str) -> RunEvaluation:
        return {run.name: run for run in self.runs}[name]

    def summary(self, k: int = DEFAULT_K) -> pd.DataFrame:
        """One row for each run."""
        return pd.DataFrame([{"run": run.name, **run.summary(k)} for run in self.runs])

    def by_query(self, a: str, b: str) -> pd.DataFrame:
        """Two runs' AP on each query, from a's largest gain to its largest loss."""
        first, second = self[a].whole_list["ap"], self[b].whole_list["ap"]
        columns = {"query": self.topics.names, "a": first, "b": second, "difference": _gaps(self[a], self[b])}
        return pd.DataFrame(columns).sort_values(
            "difference", ascending=False, kind="stable", ignore_index=True
        )

    @cached_property
    def pairs(self) -> tuple[RunDifference, ...]:
        gaps = {(a.name, b.name): _gaps(a, b) for a, b in combinations(self.runs, 2)}
        tests = differences({pair: mean_gap(each) for pair, each in gaps.items()})
        return tuple(
            RunDifference(*astuple(test), *(int(side.sum()) for side in (each > 0, each == 0, each < 0)))
            for test, each in zip(tests, gaps.values(), strict=True)
        )


def evaluate_runs(qrels: Qrels, runs: Run | Iterable[Run], *, relevance_level: float = 1) -> RetrievalResult:
    """A document is relevant from the grade `relevance_level` up. nDCG uses the grades themselves."""
    given = [runs] if isinstance(runs, Run) else list(runs)
    names = [run.name for run in given]
    if not given or len(set(names)) < len(names):
        raise InputError(
            Message("The runs are missing or share a name: {runs}.", runs=examples(names)),
            Message("Give at least one run, and a different name to each."),
        )
    judged = index_judgements(qrels)
    relevant = np.bincount(judged.query_of[judged.grades >= relevance_level], minlength=len(judged.queries))
    ideal = ideal_ranking(judged)
    topics = Topics(judged.queries, relevance_level, relevant, ideal, Gains.of(ideal))
    evaluated = tuple(RunEvaluation(run.name, topics, rank_run(judged, run)) for run in given)

    notices = list(qrels.notices)
    if judged.repeats:
        notices.append(
            Notice(
                "repeated_judgements",
                "A document that is judged more than once for a query keeps its highest grade, so {count} "
                "judgement is left out.",
                "A document that is judged more than once for a query keeps its highest grade, so {count} "
                "judgements are left out.",
                count=judged.repeats,
            )
        )
    if len(empty := judged.queries[relevant == 0]):
        notices.append(
            Notice(
                "no_relevant_documents",
                "{count} query with no document of grade {level:g} or more scores 0 and counts in the "
                "means: {queries}.",
                "{count} queries with no document of grade {level:g} or more score 0 and count in the "
                "means: {queries}.",
                level=relevance_level,
                count=len(empty),
                queries=examples(empty),
            )
        )
    notices += [notice for run in evaluated for notice in run.ranking.notices]
    return RetrievalResult(topics, evaluated, tuple(dict.fromkeys(notices)), (qrels, given))


def _gaps(a: RunEvaluation, b: RunEvaluation) -> Floats:
    gaps = a.whole_list["ap"] - b.whole_list["ap"]
    return np.where(np.abs(gaps) < _TIE, 0.0, gaps)
