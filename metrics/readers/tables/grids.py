"""A table's cells as Arrow columns, before they are named."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metrics.core.arrays import Flags, Ints, as_written
from metrics.messages import InputError, Message
from metrics.readers.tables.header_row import COMMENT_START

BOX_OBJECTS = ("box", "bbox", "bndbox")
"""Transformers and Ultralytics put a box's named numbers in an object of their own."""
_NUMPY_NUMBER = re.compile(r"-?\d\.\d{15,}e[+-]\d\d")


@dataclass(frozen=True)
class Grid:
    headings: list[str] | None
    """None without a header. They may be fewer or more than the columns."""
    columns: list[pa.Array]
    rows: Ints


def is_numeric(column: pa.Array) -> bool:
    return pa.types.is_integer(column.type) or pa.types.is_floating(column.type)


def as_text(column: pa.Array) -> pa.Array:
    text = column.cast(pa.large_string())
    if pa.types.is_floating(column.type) and (np.abs(column.to_numpy(zero_copy_only=False)) >= 1e10).any():
        # Arrow writes an id from 1e10 on with an exponent.
        is_whole = pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), 2.0**53))
        text = pc.if_else(is_whole, column.cast(pa.int64(), safe=False).cast(text.type), text)
    text = text.fill_null("") if text.null_count else text
    return text if is_numeric(column) else pc.utf8_trim(text, " \t\r\n\xa0\u3000\u200b")


def is_among(column: pa.Array, *texts: str) -> Flags:
    """Where a cell is one of the texts. An empty cell among numbers is ""."""
    if is_numeric(column):
        is_possible = column.null_count and "" in texts
        return np.array(column.is_null(), dtype=bool) if is_possible else np.zeros(len(column), dtype=bool)
    if pa.types.is_dictionary(column.type):
        found = is_among(column.dictionary, *texts)
        return found[column.indices.to_numpy()] if found.any() else np.zeros(len(column), dtype=bool)
    return np.array(pc.is_in(as_text(column), pa.array(texts, pa.large_string())), dtype=bool)


def to_column(values: Any) -> pa.Array:
    """Numbers stay numbers. Anything else, or a mixture, becomes text."""
    try:
        is_arrow = isinstance(values, pa.Array | pa.ChunkedArray)
        column = values if is_arrow else pa.array(values, from_pandas=not isinstance(values, list))
        if isinstance(column, pa.ChunkedArray):
            column = column.combine_chunks()
        if pa.types.is_dictionary(column.type):
            column = column.dictionary_decode()
        if pa.types.is_float16(column.type):
            return pa.array(as_written(column.to_numpy(zero_copy_only=False)), from_pandas=True)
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


def without_comments(grid: Grid) -> Grid:
    """A row is a comment if it starts like one and fills under three cells."""
    if not grid.columns or is_numeric(grid.columns[0]):
        return grid
    first = grid.columns[0]
    is_coded = pa.types.is_dictionary(first.type)
    marked = np.array(pc.match_substring_regex(first.dictionary if is_coded else first, COMMENT_START))
    if not marked.any():
        return grid
    is_comment = marked[first.indices.to_numpy()] if is_coded else marked
    is_comment &= sum(~is_among(column, "") for column in grid.columns) < 3
    columns = [column.filter(~is_comment) for column in grid.columns]
    return Grid(grid.headings, columns, grid.rows[~is_comment])


def damaged(name: str, error: BaseException) -> InputError:
    return InputError(
        Message("It cannot be read as a table ({reason}).", reason=str(error)[:200]),
        Message("Save it again, or save it as CSV."),
        file=name,
    )
