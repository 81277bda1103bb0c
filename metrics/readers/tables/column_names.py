"""Finding a column by its heading, however that is spelled."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Container, Iterable
from typing import TYPE_CHECKING

from metrics.messages import InputError, Message, examples

if TYPE_CHECKING:
    from metrics.readers.tables.table import Table

MODEL_HEADINGS = ("model", "modelname", "run", "runid", "runname", "system", "模型", "系统")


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
