"""Put a run in rank order and look up each document's grade, by trec_eval's rules."""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np

from metrics.core import lazy_pandas as pd
from metrics.core.arrays import Floats, Ints, descending_ranks, run_starts, running_total, stable_order
from metrics.messages import InputError, Message, Notice, examples
from metrics.retrieval.data import Names, Qrels, Run


@dataclass(frozen=True, eq=False)
class Judgements:
    """Qrels with one grade for each pair of a query and a document, sorted by `keys`."""

    queries: pd.Index
    documents: pd.Index
    keys: Ints
    """Query index × the number of documents + document index."""
    grades: Floats
    repeats: int

    @property
    def query_of(self) -> Ints:
        return self.keys // max(len(self.documents), 1)


@dataclass(frozen=True, eq=False)
class Ranking:
    """Documents by query and then by rank. Query `q` has the rows `starts[q] : starts[q + 1]`."""

    starts: Ints
    documents: Names
    scores: Floats
    grades: Floats
    """NaN where a document is not judged."""
    notices: tuple[Notice, ...] = ()

    @property
    def lengths(self) -> Ints:
        return np.diff(self.starts)

    def positions(self, rows: Ints) -> tuple[Ints, Ints]:
        """The query of each row, and its rank from 1."""
        queries = np.searchsorted(self.starts, rows, side="right") - 1
        return queries, rows - self.starts[queries] + 1


def index_judgements(qrels: Qrels) -> Judgements:
    """Of repeated judgements, the highest grade stands."""
    queries = pd.Index(sorted(pd.unique(qrels.queries), key=_natural_order), dtype=object)
    document_of, documents = pd.factorize(qrels.documents)
    keys = queries.get_indexer(pd.Index(qrels.queries, dtype=object)) * len(documents) + document_of
    order = np.lexsort((-qrels.grades, keys))
    order = order[run_starts(keys[order])]
    repeats = len(keys) - len(order)
    return Judgements(queries, pd.Index(documents, dtype=object), keys[order], qrels.grades[order], repeats)


def _natural_order(name: str) -> list[str]:
    """`q2` before `q10`."""
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), name), name]


def ideal_ranking(judged: Judgements) -> Ranking:
    """Every judged document, the most relevant first."""
    order = np.lexsort((-judged.grades, judged.query_of))
    starts = running_total(np.bincount(judged.query_of, minlength=len(judged.queries)))
    documents = judged.documents.to_numpy()[judged.keys[order] % max(len(judged.documents), 1)]
    return Ranking(starts, documents, judged.grades[order], judged.grades[order])


def rank_run(judged: Judgements, run: Run) -> Ranking:
    """Unjudged queries are left out, and a repeated document keeps its best rank."""
    query_of = judged.queries.get_indexer(pd.Index(run.queries, dtype=object))
    known = query_of >= 0
    if len(known) and len(judged.queries) and not known.any():
        raise InputError(
            Message(
                "None of its queries ({found}) is among the judged ones ({judged}).",
                found=examples(pd.unique(run.queries)),
                judged=examples(judged.queries),
            ),
            Message("Use the judgements that belong to this run, with the same query ids."),
            file=run.name,
        )
    query_of, scores = query_of[known], run.scores[known]
    document_of, documents = pd.factorize(run.documents[known])
    order = _rank_order(query_of, scores, document_of, documents)
    order = order[~pd.Index(query_of[order] * len(documents) + document_of[order]).duplicated()]
    query_of, document_of = query_of[order], document_of[order]

    judged_document = judged.documents.get_indexer(pd.Index(documents, dtype=object))[document_of]
    keys = np.where(judged_document < 0, -1, query_of * len(judged.documents) + judged_document)
    grades = np.append(judged.grades, np.nan)[pd.Index(judged.keys).get_indexer(pd.Index(keys))]
    lengths = np.bincount(query_of, minlength=len(judged.queries))

    notices = list(run.notices)
    if len(unjudged := pd.unique(run.queries[~known])):
        notices.append(
            Notice(
                "unjudged_queries",
                "{run}: {count} query without judgements is left out: {queries}.",
                "{run}: {count} queries without judgements are left out: {queries}.",
                run=run.name,
                count=len(unjudged),
                queries=examples(unjudged),
            )
        )
    if len(missing := judged.queries[lengths == 0]):
        notices.append(
            Notice(
                "missing_queries",
                "{run}: {count} judged query that the run leaves out scores 0: {queries}.",
                "{run}: {count} judged queries that the run leaves out score 0: {queries}.",
                run=run.name,
                count=len(missing),
                queries=examples(missing),
            )
        )
    if repeats := len(scores) - len(order):
        notices.append(
            Notice(
                "repeated_documents",
                "{run}: a document that is repeated for a query counts once, at its best rank, so {count} "
                "row is left out.",
                "{run}: a document that is repeated for a query counts once, at its best rank, so {count} "
                "rows are left out.",
                run=run.name,
                count=repeats,
            )
        )
    if len(grades) and np.isnan(grades).all():
        notices.append(
            Notice(
                "no_judged_documents",
                "{run}: none of its documents ({found}) is judged for its query, so every value is 0. Check"
                " that its ids are written like the judged ones ({judged}).",
                run=run.name,
                found=examples(documents, 3),
                judged=examples(judged.documents, 3),
            )
        )
    return Ranking(running_total(lengths), documents[document_of], scores[order], grades, tuple(notices))


def _rank_order(query_of: Ints, scores: Floats, document_of: Ints, documents: Names) -> Ints:
    """By query, then by descending score, then by descending document id."""
    keys = query_of * len(scores) + descending_ranks(scores)
    order = stable_order(keys)
    # Sorting text is the slow part, so only the documents in a tie are sorted by id.
    starts = run_starts(keys[order])
    in_tie = ~(starts & np.roll(starts, -1))
    tied = order[in_tie]
    by_id = sorted(np.unique(document_of[tied]).tolist(), key=documents.__getitem__, reverse=True)
    id_rank = np.zeros(len(documents), dtype=np.int64)
    id_rank[by_id] = np.arange(len(by_id))
    order[in_tie] = tied[np.lexsort((id_rank[document_of[tied]], keys[tied]))]
    return order
