"""Judgements and runs, from TREC's formats, tables or nested dictionaries."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from metrics.messages import InputError, Message, Notice
from metrics.readers.json_text import is_json_lines, load_json
from metrics.readers.retrieval_columns import (
    HEADINGS,
    looks_like_grades,
    ranking_scores,
    read_grades,
    read_ids,
    role_column,
    score_columns,
    spare_columns,
)
from metrics.readers.score_tables import (
    MODEL_HEADINGS,
    chosen_column,
    find_column,
    holds_numbers,
    named_inputs,
    numbered,
    require_filled,
    rows_by_model,
    table_with_rows,
)
from metrics.readers.sources import File
from metrics.readers.tables import Table
from metrics.readers.text import as_utf8
from metrics.readers.trec import LAYOUTS, read_trec
from metrics.retrieval.data import Qrels, Run

__all__ = ["read_collection", "read_qrels", "read_runs"]


def read_qrels(
    source: Any, *, query: str | None = None, document: str | None = None, relevance: str | None = None
) -> Qrels:
    """Judgements from a TREC file, a table, or `{query: {document: grade}}`. The options name columns.

    In a table that holds scores too, a row without a grade is a document that was not judged.
    """
    inputs = list(named_inputs([source], "qrels").values())
    if len(inputs) != 1:
        raise InputError(
            Message("There are {count} files of judgements.", count=len(inputs)),
            Message("Give the file itself."),
        )
    table = open_table(inputs[0])
    score = find_column(table.columns, HEADINGS["score"])
    if relevance is None and find_column(table.columns, HEADINGS["relevance"]) is None:
        # BEIR heads its grades "score". A run's scores are seldom whole numbers, and it has ranks.
        relevance = score or find_column(table.columns, ["value"])
        is_run = relevance is not None and not looks_like_grades(table.numbers(relevance))
        if is_run or find_column(table.columns, HEADINGS["rank"]):
            raise InputError(
                Message("It holds a run, with no relevance judgements."),
                Message(
                    "Give the judgements (qrels) first and the runs after them, or choose the relevance "
                    "column (--relevance)."
                ),
                file=table.name,
            )
    column = role_column(table, "relevance", relevance)
    ids = [role_column(table, "query", query), role_column(table, "document", document)]
    if not any(holds_numbers(table, other) for other in spare_columns(table, [column, *ids])):
        return Qrels(*read_ids(table, ids), read_grades(table, column))
    judged = table.take(~table.is_empty(column))
    if not len(judged):
        require_filled(table, column)
    qrels = Qrels(*read_ids(judged, ids), read_grades(judged, column))
    # A table that stacks several runs repeats each judgement by design.
    return _without_equal_rows(qrels) if find_column(table.columns, MODEL_HEADINGS) else qrels


def read_runs(
    *sources: Any, query: str | None = None, document: str | None = None, scores: str | Sequence[str] = ()
) -> list[Run]:
    """Every run in the given TREC files, tables or `{query: {document: score}}`. The options name columns.

    In a table that holds grades too, a row without a score is a document that was not returned.
    """
    columns = [scores] if isinstance(scores, str) else list(scores)
    inputs = named_inputs(sources, "run")
    runs: list[Run] = []
    for name, source in inputs.items():
        found = list(_runs_of(open_table(source), query, document, columns))
        if len(found) == 1:
            found = [replace(found[0], name=name)]
        elif len(inputs) > 1:
            found = [replace(run, name=f"{name}: {run.name}") for run in found]
        runs += found
    return [
        replace(run, name=name) for run, name in zip(runs, numbered([run.name for run in runs]), strict=True)
    ]


def read_collection(
    qrels: Any,
    runs: Sequence[Any],
    *,
    query: str | None = None,
    document: str | None = None,
    relevance: str | None = None,
    scores: Sequence[str] = (),
) -> tuple[Qrels, list[Run]]:
    """Judgements and runs or, with no runs, the one table that holds both."""
    if runs:
        judged = read_qrels(qrels, query=query, document=document, relevance=relevance)
        return judged, read_runs(*runs, query=query, document=document, scores=scores)
    tables = [open_table(each) for each in named_inputs([qrels], "run").values()]
    judged = read_qrels(tables, query=query, document=document, relevance=relevance)
    table = tables[0]
    graded = relevance or find_column(table.columns, HEADINGS["relevance"])
    if graded is None or len(table.columns) < 4:
        raise InputError(
            Message("It holds judgements, and no run."),
            Message("Give at least one run too, or one table of query, document, score and relevance."),
            file=table.name,
        )
    table = replace(
        table,
        cells={
            ("relevance" if heading == chosen_column(table, graded) else heading): cells
            for heading, cells in table.cells.items()
        },
    )
    notice = Notice(
        "judgements_from_run",
        "Only the relevant documents in the table are known, so recall and AP are too high if it leaves any"
        " out. List them with an empty score.",
    )
    found = read_runs(table, query=query, document=document, scores=scores)
    lists_missed = any(len(run.scores) < len(judged.grades) for run in found)
    return replace(judged, notices=() if lists_missed else (notice,)), found


def open_table(source: Any) -> Table:
    """Any retrieval input as a table with headings."""
    if isinstance(source, File):
        if source.suffix == ".json" and not is_json_lines(data := as_utf8(source.read(), source.name)):
            nested = _from_nested(load_json(data, source.name))
            if nested is not None:
                return replace(nested, name=source.name)
        elif (trec := read_trec(source)) is not None:
            return trec
    table = _from_nested(source) or table_with_rows(source)
    layout = None if table.has_header else LAYOUTS.get(len(table.columns))
    if layout is None:
        return table
    if len(table.columns) == 4 and len(table.codes(table.columns[1])[1]) > 1:
        return table  # The second field of TREC's judgements is the same throughout.
    cells = {name: table.cells[table.columns[position]] for name, position in layout.items()}
    return replace(table, cells=cells, has_header=True)


def _from_nested(value: object) -> Table | None:
    if not isinstance(value, Mapping) or not all(isinstance(inner, Mapping) for inner in value.values()):
        return None
    rows = [
        (str(query), str(document), number)
        for query, inner in value.items()
        for document, number in inner.items()
    ]
    return table_with_rows(dict(zip(("query", "document", "score"), zip(*rows, strict=True), strict=False)))


def _without_equal_rows(qrels: Qrels) -> Qrels:
    import pandas as pd

    first = ~pd.DataFrame({0: qrels.queries, 1: qrels.documents, 2: qrels.grades}).duplicated().to_numpy()
    return Qrels(qrels.queries[first], qrels.documents[first], qrels.grades[first])


def _runs_of(table: Table, query: str | None, document: str | None, scores: Sequence[str]) -> Iterator[Run]:
    ids = [role_column(table, "query", query), role_column(table, "document", document)]
    graded = find_column(table.columns, HEADINGS["relevance"])
    columns = [role_column(table, "score", each) for each in scores] or score_columns(table, [*ids, graded])
    stacked = find_column((column for column in table.columns if column not in columns), MODEL_HEADINGS)
    parts = (
        {name: table.take(rows) for name, rows in rows_by_model(table, stacked).items()}
        if stacked
        else {"": table}
    )
    for part_name, part in parts.items():
        for column in columns:
            returned = part.take(~part.is_empty(column)) if graded or len(columns) > 1 else part
            values, notices = ranking_scores(returned, ids[0], column)
            name = (
                part_name if part_name and len(columns) == 1 else f"{part_name}: {column}".removeprefix(": ")
            )
            yield Run(name, *read_ids(returned, ids), values, notices)
