"""What the classification and retrieval readers share: naming inputs, and finding columns by heading."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Container, Iterable, Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from metrics.core.arrays import Flags
from metrics.core.unique_names import numbered
from metrics.messages import InputError, Message, Notice, examples
from metrics.readers.files.sources import File, open_source
from metrics.readers.tables.numbers import looks_like_number
from metrics.readers.tables.sheet_choice import SheetChoice
from metrics.readers.tables.table import Table, is_data_frame, read_table

MODEL_HEADINGS = ("model", "modelname", "run", "runid", "runname", "system", "模型", "系统")
MOST_MODELS = 50
_FORMAT_SUFFIX = re.compile(
    r"\.(csv|tsv|txt|tab|xlsx?|ods|parquet|jsonl?|ndjson|run|trec|res)$", re.IGNORECASE
)


def named_inputs(sources: Iterable[Any], unnamed: str) -> dict[str, Any]:
    """Each file under its name, or under the folder that tells it apart. Data in memory is numbered."""
    found: list[Any] = []
    for source in sources:
        if isinstance(source, list | tuple):
            found += named_inputs(source, unnamed).values()
        elif isinstance(source, Table | File | Mapping) or is_data_frame(source):
            found.append(source)
        else:
            opened = open_source(source)
            found += opened.files or [opened.only_file()]
    paths = [
        PurePosixPath(each.name.replace("\\", "/") if _has_file_name(each) else unnamed) for each in found
    ]
    names = [_FORMAT_SUFFIX.sub("", path.name) or path.name for path in paths]
    told_apart = []
    for name, path in zip(names, paths, strict=True):
        rivals = [other for same, other in zip(names, paths, strict=True) if same == name and other != path]
        own = (part for part in reversed(path.parts[:-1]) if any(part not in rival.parts for rival in rivals))
        told_apart.append(next(own, path.name if rivals else name))
    return dict(zip(numbered(told_apart), found, strict=True))


def _has_file_name(source: object) -> bool:
    return isinstance(source, Table | File) and source.name != "DataFrame"


def table_with_rows(source: Any, sheet: SheetChoice | None = None) -> Table:
    if isinstance(source, Mapping):
        import pandas as pd

        try:
            source = pd.DataFrame(source)
        except (TypeError, ValueError):
            raise InputError(
                Message("The dictionary is not a table."),
                Message("Give a list of one length for each column."),
            ) from None
    table = read_table(source, sheet)
    if not len(table):
        raise InputError(
            Message("It has no rows."),
            Message("Give a table with a header and at least one row."),
            file=table.name,
        )
    return table


def heading_key(heading: str) -> str:
    """`True Label`, `true_label` and `trueLabel` are one heading."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", heading).casefold())


def find_column(columns: Iterable[str], synonyms: Iterable[str]) -> str | None:
    """The column with the earliest of the synonyms."""
    by_key = {heading_key(column): column for column in reversed(list(columns))}
    return next((by_key[synonym] for synonym in synonyms if synonym in by_key), None)


def columns_headed(columns: Iterable[str], synonyms: Container[str]) -> list[str]:
    """Every column with one of the synonyms, also a repeat, which has its position after it."""
    return [column for column in columns if heading_key(column.partition(" (")[0]) in synonyms]


def unused_notices(columns: Sequence[str]) -> tuple[Notice, ...]:
    notice = Notice(
        "columns_unused",
        "These columns of numbers are not read as scores: {columns}. Choose the score columns (--score)"
        " to change that.",
        columns=examples(columns, 10),
    )
    return (notice,) if columns else ()


def chosen_column(table: Table, wanted: object) -> str:
    """The column that the user names, however its case and spaces were saved."""
    if str(wanted) in table.columns:
        return str(wanted)
    alike = [column for column in table.columns if heading_key(column) == heading_key(str(wanted))]
    if len(alike) != 1:
        raise InputError(
            Message("It has no column “{column}”.", column=str(wanted)),
            Message("Choose among: {columns}.", columns=examples(table.columns, 20)),
            file=table.name,
        )
    return alike[0]


def first_cells(table: Table, column: str, most: int = 200) -> list[str]:
    """The first cells that are filled."""
    cells = table.cells[column].slice(0, most).to_pylist()
    return [text for cell in cells if cell is not None and (text := str(cell).strip())]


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
    if len(names) > MOST_MODELS:
        raise InputError(
            Message(
                "Column “{column}” names {count} models, and the limit is {limit}.",
                column=column,
                count=len(names),
                limit=MOST_MODELS,
            ),
            Message("Rename the column if it does not name models, or compare fewer at a time."),
            file=table.name,
        )
    return {name: np.equal(codes, code) for code, name in enumerate(names)}
