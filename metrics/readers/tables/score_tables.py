"""What the classification and retrieval readers share: their inputs, and tables of several models."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from metrics.core.arrays import Flags
from metrics.messages import InputError, Message, NeedsChoice, Notice, Repair, Settings, examples
from metrics.readers.files import limits
from metrics.readers.files.file import File
from metrics.readers.tables.numbers import looks_like_number
from metrics.readers.tables.reading import read_table
from metrics.readers.tables.sheet_choice import TableWish
from metrics.readers.tables.table import Table

_MOST_OFFERED = 6


@dataclass(frozen=True)
class LabelledTable:
    table: Table
    answer: tuple[str, str | None] | None = None
    """Where the format fixes them: the predicted labels' column, and that of the confidence in them."""
    is_plain: bool = False
    """The user has said that a score is the positive class's."""


def table_with_rows(source: Any, wish: TableWish | None = None, encoding: str | None = None) -> Table:
    if isinstance(source, Mapping):
        import pandas as pd

        try:
            source = pd.DataFrame(source)
        except (TypeError, ValueError):
            raise InputError(
                Message("The dictionary is not a table."),
                Message("Give a list of one length for each column."),
            ) from None
    table = read_table(source, wish, encoding=encoding)
    if not len(table):
        raise InputError(
            Message("It has no rows."),
            Message("Give a table with a header and at least one row."),
            file=table.name,
        )
    return table


def with_encoding_notice(table: Table, file: File) -> Table:
    return (
        replace(table, notices=tuple(dict.fromkeys([file.notice, *table.notices]))) if file.notice else table
    )


def unused_notices(columns: Sequence[str]) -> tuple[Notice, ...]:
    notice = Notice(
        "columns_unused",
        "These columns of numbers are not read as scores: {columns}. Choose the score columns (--score)"
        " to change that.",
        columns=examples(columns, 10),
    )
    return (notice,) if columns else ()


def which_scores(table: Table, columns: Sequence[str]) -> NeedsChoice:
    """An age or a grade would otherwise be scored as a model."""
    repairs = [
        Repair({"score": [each]}, Message("“{column}” alone is a model's scores.", column=each))
        for each in columns[:_MOST_OFFERED]
    ]
    return NeedsChoice(
        Message(
            "Nothing says which of its columns of numbers are scores: {columns}.",
            columns=examples(columns, 10),
        ),
        Message("Choose one for each model, as in {option}.", option=Settings(repairs[0].changes)),
        options=["score"],
        repairs=[*repairs, Repair({"score": list(columns)}, Message("Each is a model."))],
        file=table.name,
    )


def first_cells(table: Table, column: str, most: int = 200) -> list[str]:
    """The first cells that are filled."""
    cells = table.cells[column]
    if table.head(most).is_empty(column).any():
        cells = cells.filter(~table.is_empty(column))
    return [str(cell).strip() for cell in cells.slice(0, most).to_pylist()]


def holds_numbers(table: Table, column: str) -> bool:
    """By majority, so that one bad cell is reported with its row and does not hide the column."""
    cells = first_cells(table, column)
    return bool(cells) and 2 * sum(map(looks_like_number, cells)) >= len(cells)


def require_filled(table: Table, column: str) -> None:
    empty = table.is_empty(column)
    if empty.any():
        raise InputError(
            Message("Column “{column}” is empty.", column=column),
            Message("Fill it in or remove the row."),
            file=table.name,
            place=table.place(int(empty.argmax())),
        )


def rows_by_model(table: Table, column: str) -> dict[str, Flags]:
    """The rows of each model in a table that stacks several."""
    require_filled(table, column)
    codes, names = table.codes(column)
    if len(names) > limits.MODELS:
        raise InputError(
            Message(
                "Column “{column}” names {count} models, and the limit is {limit}.",
                column=column,
                count=len(names),
                limit=limits.MODELS,
            ),
            Message("Rename the column if it does not name models, or compare fewer at a time."),
            file=table.name,
        )
    return {name: np.equal(codes, code) for code, name in enumerate(names)}
