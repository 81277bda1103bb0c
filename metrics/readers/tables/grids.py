"""A table's cells as columns, out of rows of text."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metrics.core.arrays import Flags, Ints
from metrics.messages import InputError, Message
from metrics.readers.files import limits
from metrics.readers.tables.header_words import filled_cells, find_header, headings_of, is_comment

BOX_OBJECTS = ("box", "bbox", "bndbox")
"""Transformers and Ultralytics put a box's named numbers in an object of their own."""
_NUMPY_NUMBER = re.compile(r"-?\d\.\d{15,}e[+-]\d\d")


@dataclass(frozen=True)
class Grid:
    headings: list[str] | None
    columns: list[pa.Array]
    rows: Ints


def is_numeric(column: pa.Array) -> bool:
    return pa.types.is_integer(column.type) or pa.types.is_floating(column.type)


def as_text(column: pa.Array) -> pa.Array:
    text = column.cast(pa.large_string())
    if pa.types.is_floating(column.type):
        # Arrow writes an id from 1e10 on with an exponent.
        is_whole = pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), 2.0**53))
        text = pc.if_else(is_whole, column.cast(pa.int64(), safe=False).cast(text.type), text)
    return pc.utf8_trim(text.fill_null(""), " \t\r\n\xa0\u3000\u200b")


def is_among(column: pa.Array, *texts: str) -> Flags:
    """Where a cell is one of the texts. An empty cell among numbers is ""."""
    if is_numeric(column):
        is_possible = column.null_count and "" in texts
        return np.array(column.is_null(), dtype=bool) if is_possible else np.zeros(len(column), dtype=bool)
    if pa.types.is_dictionary(column.type):
        found = is_among(column.dictionary, *texts)
        return found[column.indices.to_numpy()] if found.any() else np.zeros(len(column), dtype=bool)
    return np.array(pc.is_in(as_text(column), pa.array(texts)), dtype=bool)


def to_column(values: Any) -> pa.Array:
    """Numbers stay numbers. Anything else, or a mixture, becomes text."""
    try:
        is_arrow = isinstance(values, pa.Array | pa.ChunkedArray)
        column = values if is_arrow else pa.array(values, from_pandas=not isinstance(values, list))
        if isinstance(column, pa.ChunkedArray):
            column = column.combine_chunks()
        if pa.types.is_dictionary(column.type):
            column = column.dictionary_decode()
        if pa.types.is_floating(column.type):
            # By way of its digits, so that single-precision 0.7 reaches a threshold of 0.7, as in a CSV.
            return (column.cast(pa.string()) if column.type == pa.float32() else column).cast(pa.float64())
        if is_numeric(column):
            return column
        if not pa.types.is_nested(column.type):
            return column.cast(pa.large_string())
        values = column.to_pylist()
    except (pa.ArrowException, OverflowError, TypeError, ValueError):
        values = values.to_pylist() if hasattr(values, "to_pylist") else values
    return pa.array([cell_text(value) for value in values], pa.large_string())


def without_numpy_notation(column: pa.Array) -> pa.Array:
    """`numpy.savetxt` writes the class or id 1 as 1.000000000000000000e+00."""
    if len(column) and not is_numeric(column) and _NUMPY_NUMBER.fullmatch(column[0].as_py() or ""):
        with suppress(pa.ArrowInvalid):
            return as_text(column).cast(pa.float64())
    return column


def cell_text(value: Any) -> str:
    if isinstance(value, float):
        return "" if value != value else repr(float(value)).removesuffix(".0")
    return "" if value is None else str(value.tolist() if hasattr(value, "tolist") else value)


def from_rows(rows: list[list[str]], name: str, delimiter: str | None = None) -> Grid:
    start, has_header = find_header(rows)
    first = start + has_header
    body = [[] if is_comment(row) and len(filled_cells(row)) < 3 else row for row in rows[first:]]
    headings = headings_of(rows[start], body) if has_header else None
    if headings is not None and delimiter is not None:
        headings = [""] * _has_row_names(headings, body, delimiter) + headings
        _check_widths(headings, body, delimiter, name, first + 1)
    width = max(map(len, [headings or [], *body]))
    limits.check_cells(width * len(body), name)
    cells = list(zip_longest(*body, fillvalue=""))
    cells += [("",) * len(body)] * (width - len(cells))
    return Grid(
        None if headings is None else headings + [""] * (width - len(headings)),
        [pa.array(column, pa.large_string()) for column in cells],
        np.arange(first + 1, first + len(body) + 1),
    )


def _has_row_names(headings: list[str], body: list[list[str]], delimiter: str) -> bool:
    """R's write.table numbers the rows and leaves that column out of the header."""
    if delimiter not in " \t" or not all(len(row) == len(headings) + 1 for row in body if row):
        return False
    rows = [row for row in body if row]
    return len({row[0] for row in rows if row[0].isdigit() and row[-1]}) == len(rows) > 1


def _check_widths(headings: list[str], body: list[list[str]], delimiter: str, name: str, first: int) -> None:
    remedy = Message("Put quotation marks around cells that hold the separator, or name every column.")
    for number, row in enumerate(body, first):
        if len(row) > len(headings) and filled_cells(row[len(headings) :]):
            place = Message("row {number}", number=number)
            raise InputError(
                Message("The row has more cells than the header."), remedy, file=name, place=place
            )
    # Between spaces, a heading of two words would move every later heading by one column.
    if delimiter == " " and 0 < max(map(len, body), default=0) < len(headings):
        place = Message("row {number}", number=first - 1)
        raise InputError(Message("The header has more cells than any row."), remedy, file=name, place=place)


def damaged(name: str, error: BaseException) -> InputError:
    return InputError(
        Message("It cannot be read as a table ({reason}).", reason=str(error)[:200]),
        Message("Save it again, or save it as CSV."),
        file=name,
    )
