"""The formats of judgements and runs. Each gives a table with headings."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from metrics.messages import InputError, Message
from metrics.readers.parsed import ParsedFile
from metrics.readers.recognise import Files, Format
from metrics.readers.retrieval.nested_runs import from_nested
from metrics.readers.retrieval.trec import COLBERT, LAYOUTS, bare_table, with_layout
from metrics.readers.tables.numbers import looks_like_number
from metrics.readers.tables.table import Table


@dataclass
class RankingRequest:
    file: ParsedFile

    @cached_property
    def bare(self) -> Table | None:
        return bare_table(self.file)

    @cached_property
    def nested(self) -> Table | None:
        sample = self.file.sample
        if isinstance(sample, list) and not any(
            isinstance(each, list)
            for first in sample[:1]
            if isinstance(first, dict)
            for each in first.values()
        ):
            return None
        return from_nested(self.file.json(), self.file.name)


def _by_place(
    key: str,
    title: Message,
    looks_like: Message,
    layouts: Sequence[Mapping[str, int]],
    fits: Callable[[Table], bool],
) -> Format[RankingRequest, Table]:
    by_width = {max(layout.values()) + 1: layout for layout in layouts}

    def claim(files: Files, request: RankingRequest) -> Files:
        bare = request.bare
        return files if bare is not None and len(bare.columns) in by_width and fits(bare) else ()

    def read(files: Files, request: RankingRequest) -> Table:
        if request.bare is None or len(request.bare.columns) not in by_width:
            problem = Message("It is not {format}, which is {shape}.", format=title, shape=looks_like)
            raise InputError(problem, Message("Check that it is the file that you mean."), file=files[0].name)
        return with_layout(request.bare, by_width[len(request.bare.columns)])

    return Format(key, title, looks_like, ("text", "table"), claim, read)


def _is_colbert(table: Table) -> bool:
    """Its third field counts up within each query, where judgements have a document."""
    query, document, rank, _ = table.columns
    queries, ranks = table.codes(query)[0], table.numbers_or_nan(rank)
    if np.fmin.reduce(ranks, initial=np.inf) not in (0, 1):
        return False
    order = np.lexsort((ranks, queries))
    steps = np.diff(ranks[order])[np.diff(queries[order]) == 0]
    repeats = np.diff(table.codes(document)[0][order]) == 0
    return bool(len(steps) and (steps == 1).all() and repeats.mean() < 0.5)


def _is_judgements(table: Table) -> bool:
    """The second field is the same throughout, or the round in which a document was judged."""
    rounds = table.codes(table.columns[1])[1]
    return not _is_colbert(table) and (
        len(rounds) == 1 or (len(rounds) < 30 and all(map(looks_like_number, rounds)))
    )


FORMATS: tuple[Format[RankingRequest, Table], ...] = (
    _by_place(
        "trec-qrels",
        Message("TREC judgements"),
        Message("lines of query, 0, document and grade"),
        [LAYOUTS[4]],
        _is_judgements,
    ),
    _by_place(
        "trec-run",
        Message("TREC run"),
        Message("lines of query, Q0, document, rank, score and name"),
        [LAYOUTS[5], LAYOUTS[6]],
        bool,
    ),
    _by_place(
        "colbert",
        Message("ColBERT ranking"),
        Message("lines of query, document, rank and score"),
        [COLBERT],
        _is_colbert,
    ),
    _by_place(
        "ms-marco",
        Message("MS MARCO"),
        Message("lines of query, document and a rank, score or grade"),
        [LAYOUTS[3]],
        bool,
    ),
    Format(
        "nested-json",
        Message("Nested JSON"),
        Message("an object with each query's documents"),
        ("json",),
        lambda files, request: () if request.nested is None else files,
        lambda files, request: request.nested or files[0].table,
    ),
    Format(
        "table",
        Message("Table"),
        Message("columns for the query, the document and a score or a grade"),
        ("table", "json", "text"),
        lambda files, _: files if len(files[0].table.columns) > 1 else (),
        lambda files, _: files[0].table,
        is_plain=True,
    ),
)
