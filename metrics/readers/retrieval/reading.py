"""Judgements and runs, from TREC's formats, tables or nested dictionaries."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from metrics.core.unique_names import numbered
from metrics.messages import InputError, Message, Notice, examples
from metrics.options import Options
from metrics.readers.files.sources import Source
from metrics.readers.parsed import ParsedFile
from metrics.readers.recognise import read_one
from metrics.readers.retrieval.columns import (
    DOCUMENT,
    QUERY,
    RANK,
    RELEVANCE,
    SCORE,
    guess_notices,
    looks_like_grades,
    may_hold_grades,
    ranking_scores,
    read_grades,
    read_ids,
    role_column,
    runs_column,
    score_columns,
    spare_columns,
    tags_name_runs,
)
from metrics.readers.retrieval.formats import FORMATS, RankingRequest
from metrics.readers.retrieval.nested_runs import POSITION, from_nested
from metrics.readers.retrieval.trec import is_trec_table
from metrics.readers.tables.grids import to_column
from metrics.readers.tables.roles import chosen_column, find_column
from metrics.readers.tables.score_tables import (
    holds_numbers,
    rows_by_model,
    table_with_rows,
    unused_notices,
    with_encoding_notice,
)
from metrics.readers.tables.sheet_choice import TableWish
from metrics.readers.tables.table import Table
from metrics.retrieval.data import Qrels, Run


def qrels_in(table: Table, options: Options) -> Qrels:
    qrels = _qrels_of(table, options.query, options.document, options.relevance)
    return replace(qrels, notices=(*table.notices, *qrels.notices))


def _qrels_of(table: Table, query: str | None, document: str | None, relevance: str | None) -> Qrels:
    is_pairs = relevance is None and _lists_pairs(table, query, document)
    if is_pairs and not (table.has_header and (query or QUERY.find(table.columns))):
        table, query, document = _as_pairs(table), None, None
    if is_pairs or POSITION in table.columns:
        notice = Notice(
            "listed_are_relevant",
            "{file}: every document that is listed counts as relevant.",
            file=table.name,
        )
        listed = [
            role_column(table, QUERY, query if is_pairs else None),
            role_column(table, DOCUMENT, document if is_pairs else None),
        ]
        return Qrels(*read_ids(table, listed), np.ones(len(table)), (notice,))
    score = SCORE.find(table.columns)
    if relevance is None and RELEVANCE.find(table.columns) is None:
        # BEIR heads its grades "score". A run's scores are seldom whole numbers, and it has ranks.
        relevance = score or find_column(table.columns, ["value"])
        is_run = relevance is not None and not looks_like_grades(table.numbers(relevance))
        if is_run or RANK.find(table.columns):
            raise InputError(
                Message("It holds a run, with no relevance judgements."),
                Message(
                    "Give the judgements (qrels) first and the runs after them, or choose the relevance "
                    "column (--relevance)."
                ),
                file=table.name,
            )
    column = role_column(table, RELEVANCE, relevance)
    ids = [role_column(table, QUERY, query), role_column(table, DOCUMENT, document)]
    if not any(holds_numbers(table, other) for other in spare_columns(table, [column, *ids])):
        return Qrels(*read_ids(table, ids), read_grades(table, column))
    judged = table.take(~table.lacks_number(column))
    if not len(judged):
        raise table.not_a_number(column, 0)
    qrels = Qrels(*read_ids(judged, ids), read_grades(judged, column))
    # A table that stacks several runs repeats each judgement by design.
    return _without_equal_rows(qrels) if runs_column(table, ids, [column]) else qrels


def _lists_pairs(table: Table, query: str | None, document: str | None) -> bool:
    """Whether it has a query and a relevant document on each line, and no grade."""
    if is_trec_table(table):
        return False
    columns = [each for each in table.columns if not table.is_index(each)]
    if len(columns) != 2:
        ids = [chosen_column(table, query) if query else QUERY.find(columns)]
        ids.append(chosen_column(table, document) if document else DOCUMENT.find(columns))
        return all(ids) and not any(
            RELEVANCE.find([each]) or SCORE.find([each]) or RANK.find([each]) or may_hold_grades(table, each)
            for each in spare_columns(table, ids)
        )
    # Where no id is a bare number, the first line passes for a header. Ids have digits, as headings do not.
    is_bare = not table.has_header or all(re.search(r"\d", each) for each in columns)
    return is_bare or bool((query or QUERY.find(columns)) and (document or DOCUMENT.find(columns)))


def _as_pairs(table: Table) -> Table:
    first = int(table.has_header)
    cells = {
        role.name: to_column([heading] * first + table.text(heading))
        for role, heading in zip((QUERY, DOCUMENT), table.columns[-2:], strict=True)
    }
    return replace(table, cells=cells, rows=np.append([1] * first, table.rows).astype(int), has_header=True)


def runs_in(table: Table, options: Options) -> dict[str, Run]:
    """By their columns or tags."""
    runs = list(_runs_of(table, options))
    return dict(zip(numbered(run.name for run in runs), runs, strict=True))


def runs_beside_qrels(table: Table, judged: Qrels, options: Options) -> dict[str, Run]:
    """Those in a table that holds both sides."""
    graded = options.relevance or RELEVANCE.find(table.columns)
    if graded is None or len(table.columns) < 4:
        raise InputError(
            Message("It holds judgements, and no run."),
            Message("Give at least one run too, or one table of query, document, score and relevance."),
            file=table.name,
        )
    graded = chosen_column(table, graded)
    table = replace(
        table,
        cells={
            ("relevance" if heading == graded else heading): cells
            for heading, cells in table.cells.items()
            if heading == graded or heading != "relevance"
        },
        notices=(),
    )
    notice = Notice(
        "judgements_from_run",
        "Only the relevant documents in the table are known, so recall and AP are too high if it leaves any"
        " out. List them with an empty score.",
    )
    runs = runs_in(table, options)
    if any(len(run.scores) < len(judged.grades) for run in runs.values()):
        return runs
    return {name: replace(run, notices=(notice, *run.notices)) for name, run in runs.items()}


def open_table(source: Any, options: Options, *, is_qrels: bool) -> Table:
    """Any retrieval input as a table with headings."""
    values = (RELEVANCE,) if is_qrels else (SCORE, RANK)

    def fits(table: Table) -> bool:
        has_ids = QUERY.find(table.columns) and DOCUMENT.find(table.columns)
        return bool(has_ids) and any(role.find(table.columns) for role in values)

    wish = TableWish(options.sheet, "qrels_sheet" if is_qrels else "sheet", fits)
    if isinstance(source, Source):
        file = ParsedFile(source.only_file(), wish)
        table = read_one(
            FORMATS, file, RankingRequest(file), "qrels_format" if is_qrels else "format", options.format
        )
        return table_with_rows(with_encoding_notice(table, file.file))
    return from_nested(source, "the dictionary") or table_with_rows(source, wish)


def _without_equal_rows(qrels: Qrels) -> Qrels:
    import pandas as pd

    first = ~pd.DataFrame({0: qrels.queries, 1: qrels.documents, 2: qrels.grades}).duplicated().to_numpy()
    return Qrels(qrels.queries[first], qrels.documents[first], qrels.grades[first])


def _runs_of(table: Table, options: Options) -> Iterator[Run]:
    ids, scores = (
        [role_column(table, QUERY, options.query), role_column(table, DOCUMENT, options.document)],
        options.score,
    )
    graded = RELEVANCE.find(table.columns)
    columns = [role_column(table, SCORE, each) for each in scores] or score_columns(table, ids)
    stacked = runs_column(table, ids, columns)
    shared = table.notices
    if is_trec_table(table) and "tag" in table.columns:
        if tags_name_runs(table):
            stacked = "tag"
        elif len(tags := table.codes("tag")[1]) > 1:
            notice = Notice(
                "tags_ignored",
                "{file} is read as one run, because its tags do not look like the names of runs: {tags}.",
                file=table.name,
                tags=examples(tags),
            )
            shared += (notice,)
    elif not scores:
        unused = _unused_columns(table, [*ids, graded, *columns])
        shared += (*guess_notices(table, columns), *unused_notices(unused))
    parts = (
        {name: table.take(rows) for name, rows in rows_by_model(table, stacked).items()}
        if stacked
        else {"": table}
    )
    for part_name, part in parts.items():
        for column in columns:
            returned = part.take(~part.lacks_number(column)) if graded or len(columns) > 1 else part
            values, notices = ranking_scores(returned, ids[0], column, options.order_by)
            name = (
                part_name if part_name and len(columns) == 1 else f"{part_name}: {column}".removeprefix(": ")
            )
            yield Run(name, *read_ids(returned, ids), values, (*shared, *notices))


def _unused_columns(table: Table, taken: Sequence[str | None]) -> list[str]:
    rank = RANK.find(table.columns)
    return [column for column in spare_columns(table, [*taken, rank]) if holds_numbers(table, column)]
