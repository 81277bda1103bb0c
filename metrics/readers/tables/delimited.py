"""Cells out of text with commas, tabs or another separator."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Container, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv

from metrics.core.arrays import Ints
from metrics.messages import InputError, Message, place
from metrics.readers.files import limits
from metrics.readers.tables.grids import Grid, as_text, is_among, without_comments
from metrics.readers.tables.header_row import SAMPLE_ROWS, filled_cells, find_header, headings_of

# Commas come late because they are also decimal marks.
_DELIMITERS = ("\t", ";", "|", ",", "，", " ")
_QUOTED_CELL = re.compile(rb'((?<![^\s,;|\x8c])(?:"[^"]*+")++)')  # \x8c ends a Chinese comma.
_TOP_ROWS = re.compile(rb'(?:(?:[^"\r\n]++|%b|")*+(?:\r\n?|\n|\Z)){%d}' % (_QUOTED_CELL.pattern, SAMPLE_ROWS))
_TEXT = pa.dictionary(pa.int32(), pa.string())


def from_delimited(data: bytes, name: str, numeric: Callable[[Sequence[str]], Container[str]]) -> Grid:
    """`numeric` picks, of the headings, those whose columns are wanted only as numbers."""
    if len(data) > 2 * limits.ROWS:
        limits.check_rows(data.count(b"\n"), name)
    data, delimiter = _for_arrow(data, _find_delimiter(_top_of(data)))
    try:
        top = _top_rows(data, delimiter, name)
        start, has_header = find_header(top)
        first = start + has_header
        headings = headings_of(top[start], top[first:]) if has_header else None
        # Beside another separator, a point may mark thousands.
        wanted = numeric(headings) if headings and delimiter == "," else ()
        numbers = {at for at, heading in enumerate(headings or ()) if heading in wanted}
        widths = Counter(len(row) for row in top[first:] if filled_cells(row))
        width = max(widths, key=widths.__getitem__, default=1)
        try:
            table = _parse(data, delimiter, width, first, numbers)
        except pa.ArrowInvalid:  # A row has another width, or a number is not plain.
            table, _ = _parse_ragged(data, delimiter, width, first, name)
        # An open quotation mark in the last column takes in the rest of the file, and leaves every row whole.
        if len(table) and str(table[-1][-1]).endswith(("\n", "\r")) and not data.rstrip().endswith(b'"'):
            raise pa.ArrowInvalid(f"row {first + len(table)} has no end")
    except pa.ArrowInvalid as error:
        raise InputError(
            Message("It cannot be read as a table ({reason}).", reason=str(error)[:200]),
            Message("Look for a quotation mark that is never closed."),
            file=name,
        ) from None
    columns = [column.combine_chunks() for column in table.columns] if len(table) else []
    grid = without_comments(Grid(headings, columns, np.arange(len(table), dtype=np.int32) + first + 1))
    return grid if headings is None else _under_headings(grid, headings, delimiter, name)


def _top_of(data: bytes) -> bytes:
    return _TOP_ROWS.match(data)[0]  # type: ignore[index]


def _find_delimiter(top: bytes) -> str:
    """The one that Excel's `sep=` declares, or that splits the most rows into the same number of cells."""
    if declared := re.match(r'"?sep=(.)"?\s*[\r\n]', top.decode()):
        return declared[1]
    lines = _QUOTED_CELL.sub(b"cell", top).splitlines()

    def regular_rows(delimiter: str) -> float:
        rows = (line.split(None if delimiter == " " else delimiter.encode()) for line in lines)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        # Rows that differ in width still count for something, and spaces are also found in names.
        return (max(widths.values(), default=0) + widths.total()) * (0.45 if delimiter == " " else 1)

    return max(_DELIMITERS, key=regular_rows)


def _for_arrow(data: bytes, delimiter: str) -> tuple[bytes, str]:
    """Arrow splits at one byte, sees a quotation mark only at a cell's start, and wants a last line break."""
    data = data if data.endswith((b"\n", b"\r")) else data + b"\n"
    written, plain = delimiter.encode(), delimiter if delimiter.isascii() else "\x1f"
    if delimiter == " ":
        data = b"\n".join(map(bytes.strip, data.splitlines())) + b"\n"
    elif plain == delimiter and not (b'"' in data and b' "' in data and written + b" " in data):
        return data, delimiter
    gap = re.compile(rb"[ \t]{2,}|\t" if delimiter == " " else re.escape(written) + b" *")
    pieces = _QUOTED_CELL.split(data)
    pieces[::2] = [gap.sub(plain.encode(), piece) for piece in pieces[::2]]
    return b"".join(pieces), plain


def _top_rows(data: bytes, delimiter: str, name: str) -> list[list[str]]:
    top = _top_of(data)
    table, widths = _parse_ragged(top, delimiter, top.splitlines()[0].count(delimiter.encode()) + 1, 0, name)
    rows = zip(
        *(column.combine_chunks().dictionary_decode().to_pylist() for column in table.columns), strict=True
    )
    return [[cell.lstrip(" ") for cell in row[:width]] for row, width in zip(rows, widths, strict=True)]


def _parse(
    data: bytes, delimiter: str, width: int, skip: int, numbers: Container[int] = (), on_ragged: Any = None
) -> pa.Table:
    types = {str(at): pa.float64() if at in numbers else _TEXT for at in range(width)}
    # Arrow knows a row's number only on one thread, and a second one gains nothing on a single block.
    threads = not on_ragged and len(data) > csv.ReadOptions().block_size
    return csv.read_csv(
        pa.BufferReader(data),
        csv.ReadOptions(column_names=list(types), skip_rows_after_names=skip, use_threads=threads),
        csv.ParseOptions(
            delimiter=delimiter,
            newlines_in_values=b'"' in data,
            ignore_empty_lines=False,
            invalid_row_handler=on_ragged,
        ),
        csv.ConvertOptions(column_types=types, null_values=[""]),
    )


def _parse_ragged(data: bytes, delimiter: str, width: int, skip: int, name: str) -> tuple[pa.Table, Ints]:
    """All rows as text, padded to the widest, and each one's own width. Most are expected to have `width`."""
    ragged: list[Any] = []

    def set_aside(row: Any) -> str:
        ragged.append(row)
        return "skip"

    table = _parse(data, delimiter, width, skip, on_ragged=set_aside)
    widths = np.full(len(table) + len(ragged), width)
    if not ragged:
        return table, widths
    widths[[row.number - 1 - skip for row in ragged]] = [row.actual_columns for row in ragged]
    widest = int(widths.max(initial=width))
    limits.check_cells(widest * len(widths), name)
    padded = "".join(f"{row.text}{delimiter * (widest - row.actual_columns)}\n" for row in ragged)
    empty = pa.repeat("", len(table)).dictionary_encode()
    table = pa.table(table.columns + [empty] * (widest - width), names=list(map(str, range(widest))))
    both = pa.concat_tables([table, _parse(padded.encode(), delimiter, widest, 0)])
    return both.take(np.argsort(np.argsort(widths != width, kind="stable"))), widths


def _under_headings(grid: Grid, headings: list[str], delimiter: str, name: str) -> Grid:
    """Refuse cells that no heading stands above, and headings that may have slipped."""
    if delimiter in " \t" and len(grid.columns) == len(headings) + 1 and _has_row_names(grid):
        return replace(grid, headings=["", *headings])
    remedy = Message("Put quotation marks around cells that hold the separator, or name every column.")
    is_long = np.any([~is_among(column, "") for column in grid.columns[len(headings) :]], axis=0)
    if is_long.any():
        row = place("row", int(grid.rows[is_long.argmax()]))
        raise InputError(Message("The row has more cells than the header."), remedy, file=name, place=row)
    # Between spaces, a heading of two words would move every later heading by one column.
    if delimiter == " " and len(grid.rows) and len(grid.columns) < len(headings):
        row = place("row", int(grid.rows[0]) - 1)
        raise InputError(Message("The header has more cells than any row."), remedy, file=name, place=row)
    return grid


def _has_row_names(grid: Grid) -> bool:
    """R's write.table numbers the rows and leaves that column out of the header."""
    ends = zip(as_text(grid.columns[0]).to_pylist(), as_text(grid.columns[-1]).to_pylist(), strict=True)
    rows = [(first, last) for first, last in ends if first or last]
    return len({first for first, last in rows if first.isdigit() and last}) == len(rows) > 1
