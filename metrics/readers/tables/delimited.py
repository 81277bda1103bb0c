"""Cells out of text with commas, tabs or another separator."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Container, Iterable, Sequence
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa

from metrics.messages import InputError, Message
from metrics.readers.files import limits
from metrics.readers.tables.grids import Grid, from_rows
from metrics.readers.tables.header_words import SAMPLE_ROWS, find_header, headings_of

# Commas come late because they are also decimal marks.
_DELIMITERS = ("\t", ";", "|", ",", "，", " ")
_SAMPLE_BYTES = 1 << 20


def from_delimited(data: bytes, name: str, numeric: Callable[[Sequence[str]], Container[str]]) -> Grid:
    """`numeric` picks, of the headings, those whose columns are wanted only as numbers."""
    if len(data) > 2 * limits.ROWS:
        limits.check_rows(data.count(b"\n"), name)
    sample = data[: _SAMPLE_BYTES // 4].decode(errors="ignore")
    declared = re.match(r'"?sep=(.)"?\s*[\r\n]', sample)
    try:
        delimiter = declared[1] if declared else _find_delimiter(sample)
        reader = _split(sample, delimiter)
        top = [(row, reader.line_num) for row in islice(reader, SAMPLE_ROWS)]
        if len(data) > _SAMPLE_BYTES and delimiter in "\t;|,":
            grid = _read_regular(data, delimiter, top, numeric) or _read_regular(data, delimiter, top, None)
            if grid is not None:
                return grid
        rows = list(_split(data.decode(), delimiter))
    except (csv.Error, ValueError) as error:
        raise InputError(
            Message("It cannot be read as a table ({reason}).", reason=str(error)[:200]),
            Message("Look for a quotation mark that is never closed."),
            file=name,
        ) from None
    return from_rows(rows, name, delimiter)


def _split(text: str, delimiter: str) -> Any:
    lines: Iterable[str] = io.StringIO(text, newline=None)
    if delimiter == " ":
        lines = (row.replace("\t", " ").strip() for row in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _find_delimiter(sample: str) -> str:
    """The delimiter that splits the most rows into the same number of cells."""

    def regular_rows(delimiter: str) -> float:
        try:
            rows = list(islice(_split(sample, delimiter), SAMPLE_ROWS))
        except csv.Error:
            return 0
        widths = Counter(len(row) for row in rows if len(row) > 1)
        # Rows that differ in width still count for something, and spaces are also found in names.
        return (max(widths.values(), default=0) + widths.total()) * (0.45 if delimiter == " " else 1)

    return max(_DELIMITERS, key=regular_rows)


def _read_regular(
    data: bytes,
    delimiter: str,
    top: list[tuple[list[str], int]],
    numeric: Callable[[Sequence[str]], Container[str]] | None,
) -> Grid | None:
    """Arrow's parser, for large files whose rows all have the same width."""
    from pyarrow import csv as arrow_csv

    has_quotes = b'"' in data
    if has_quotes and f'{delimiter} "'.encode() in data:  # Arrow sees one only at the start of a cell.
        return None
    start, has_header = find_header([row for row, _ in top])
    first = start + has_header
    headings = headings_of(top[start][0], [row for row, _ in top[first:]]) if has_header else None
    # Beside another separator, a point may mark thousands.
    numbers = numeric(headings) if numeric and headings and delimiter == "," else ()
    text = pa.dictionary(pa.int32(), pa.string())
    types = {
        str(at): pa.float64() if h in numbers else text for at, h in enumerate(headings or top[start][0])
    }
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(data),
            arrow_csv.ReadOptions(column_names=list(types), skip_rows=top[first - 1][1] if first else 0),
            arrow_csv.ParseOptions(
                delimiter=delimiter, newlines_in_values=has_quotes, ignore_empty_lines=False
            ),
            arrow_csv.ConvertOptions(column_types=types, null_values=[""]),
        )
    except pa.ArrowInvalid:
        return None
    columns = [column.combine_chunks() for column in table.columns]
    return Grid(headings, columns, np.arange(first + 1, first + 1 + table.num_rows, dtype=np.int32))
