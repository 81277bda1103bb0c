"""Cells out of delimited text, workbooks and Parquet, and the search for the header among them."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metrics.arrays import Flags, Ints
from metrics.messages import InputError, Message
from metrics.readers import limits
from metrics.readers.numbers import looks_like_number
from metrics.readers.sources import File, open_archive

# Commas come late because they are also decimal marks.
_DELIMITERS = ("\t", ";", "|", ",", "，", " ")
WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SAMPLE_ROWS = 60
_SAMPLE_BYTES = 1 << 20


@dataclass(frozen=True)
class Grid:
    headings: list[str] | None
    columns: list[pa.Array]
    rows: Ints


def is_numeric(column: pa.Array) -> bool:
    return pa.types.is_integer(column.type) or pa.types.is_floating(column.type)


def as_text(column: pa.Array) -> pa.Array:
    return pc.utf8_trim(column.cast(pa.large_string()).fill_null(""), " \t\r\n\xa0\u3000\u200b")


def is_blank(column: pa.Array) -> Flags:
    return np.array(column.is_null() if is_numeric(column) else pc.equal(as_text(column), ""), dtype=bool)


def to_column(values: Any) -> pa.Array:
    """Numbers stay numbers. Anything else, or a mixture, becomes text."""
    try:
        is_arrow = isinstance(values, pa.Array | pa.ChunkedArray)
        column = values if is_arrow else pa.array(values, from_pandas=not isinstance(values, list))
        if isinstance(column, pa.ChunkedArray):
            column = column.combine_chunks()
        if is_numeric(column):
            return column
        if not pa.types.is_nested(column.type):
            return column.cast(pa.large_string())
        values = column.to_pylist()
    except (pa.ArrowException, OverflowError, TypeError, ValueError):
        values = values.to_pylist() if hasattr(values, "to_pylist") else values
    return pa.array([_cell_text(value) for value in values], pa.large_string())


def from_delimited(data: bytes, name: str) -> Grid:
    limits.check_rows(data.count(b"\n"), name)
    sample = data[:_SAMPLE_BYTES].decode(errors="ignore")
    declared = re.match(r'"?sep=(.)"?\s*[\r\n]', sample)
    try:
        delimiter = declared[1] if declared else _find_delimiter(sample)
        reader = _split(sample, delimiter)
        top = [(row, reader.line_num) for row in islice(reader, _SAMPLE_ROWS)]
        if len(data) > _SAMPLE_BYTES and delimiter in "\t;|,":
            grid = _read_regular(data, delimiter, top)
            if grid is not None:
                return grid
        rows = list(_split(data.decode(), delimiter))
    except (csv.Error, ValueError) as error:
        raise InputError(
            Message("It cannot be read as a table ({reason}).", reason=str(error)[:200]),
            Message("Look for a quotation mark that is never closed."),
            file=name,
        ) from None
    return _from_rows(rows, name, is_delimited=True)


def sheet_names(file: File) -> list[str]:
    """Of the sheets that are not empty, or none where the file is not a workbook."""
    return list(from_workbook(file)) if file.read(4) in WORKBOOK_STARTS else []


def from_workbook(file: File) -> dict[str, Grid]:
    """The sheets that are not empty, by name."""
    from python_calamine import CalamineWorkbook

    try:
        if file.read(2) == b"PK":
            _check_sheet_sizes(file)
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.read()))
        sheets = [book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in book.sheet_names]
    except (InputError, KeyboardInterrupt, MemoryError):
        raise
    except BaseException as error:  # A panic in the Rust library is not an Exception.
        raise _damaged(file.name, error) from None
    texts = ([[_cell_text(cell) for cell in row] for row in sheet] for sheet in sheets)
    return {
        name: _from_rows(rows, file.name, is_delimited=False)
        for name, rows in zip(book.sheet_names, texts, strict=True)
        if any(map(_filled, rows))
    }


def from_parquet(data: bytes, name: str) -> Grid:
    import pyarrow.parquet as pq

    try:
        parquet = pq.ParquetFile(pa.BufferReader(data))
        about = parquet.metadata
        limits.check_rows(about.num_rows, name)
        unpacked = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
        limits.check_unpacked(max(unpacked, about.num_rows * about.num_columns * 8), 1, name)
        table = parquet.read(use_threads=False)
        table.validate(full=True)
        columns = [to_column(column) for column in table.columns]
        return Grid(table.column_names, columns, np.arange(1, table.num_rows + 1))
    except (InputError, MemoryError):
        raise
    except (pa.ArrowException, OSError, ValueError) as error:
        raise _damaged(name, error) from None


def _cell_text(value: Any) -> str:
    if isinstance(value, float):
        return "" if value != value else repr(float(value)).removesuffix(".0")
    return "" if value is None else str(value.tolist() if hasattr(value, "tolist") else value)


def _split(text: str, delimiter: str) -> Any:
    lines: Iterable[str] = io.StringIO(text, newline=None)
    if delimiter == " ":
        lines = (row.replace("\t", " ").strip() for row in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _find_delimiter(sample: str) -> str:
    """The delimiter that splits the most rows into the same number of cells."""

    def regular_rows(delimiter: str) -> float:
        try:
            rows = list(islice(_split(sample, delimiter), _SAMPLE_ROWS))
        except csv.Error:
            return 0
        widths = Counter(len(row) for row in rows if len(row) > 1)
        # Rows that differ in width still count for something, and spaces are also found in names.
        return (max(widths.values(), default=0) + widths.total()) * (0.45 if delimiter == " " else 1)

    return max(_DELIMITERS, key=regular_rows)


def _filled(row: Sequence[str]) -> list[str]:
    return [cell.strip() for cell in row if cell.strip()]


def _find_header(rows: Sequence[Sequence[str]]) -> tuple[int, bool]:
    """Where the table starts, below any title, and whether it starts with a header."""
    filled = [[] if row and row[0].startswith("# ") else _filled(row) for row in rows[:_SAMPLE_ROWS]]
    width = max(map(len, filled), default=0)
    wide = [index for index, row in enumerate(filled) if len(row) > width / 2]
    # A row that stands alone between the top and a blank row is a title.
    while len(wide) > 2 and not filled[wide[0] + 1] and len(filled[wide[0]]) <= len(filled[wide[1]]):
        if any(map(looks_like_number, filled[wide[1]])):
            break
        wide.pop(0)
    above = []
    for index in wide:
        if any(map(looks_like_number, filled[index])):
            break
        above.append(index)
    if above:
        return max(above, key=lambda index: len(filled[index])), True
    if not wide:
        return 0, False
    first = filled[wide[0]]
    numbers = [cell for cell in first if looks_like_number(cell)]
    counts_up = any(numbers == [str(start + n) for n in range(len(numbers))] for start in (0, 1))
    names_classes = counts_up and 1 < len(numbers) < len(first)
    return wide[0], names_classes or (len(wide) > 1 and _has_text_above_numbers(rows, wide))


def _has_text_above_numbers(rows: Sequence[Sequence[str]], wide: list[int]) -> bool:
    columns = list(zip(*(rows[index] for index in wide), strict=False))
    headed = sum(
        bool(top.strip()) and not looks_like_number(top) and all(map(looks_like_number, rest))
        for top, *rest in columns
    )
    return headed > 1 or (headed == 1 and len(wide) > 5)


def _from_rows(rows: list[list[str]], name: str, *, is_delimited: bool) -> Grid:
    start, has_header = _find_header(rows)
    first = start + has_header
    body = [[] if row and row[0].startswith("# ") and len(_filled(row)) < 3 else row for row in rows[first:]]
    width = max(map(len, rows[start:]), default=0)
    limits.check_cells(width * len(body), name)
    headings = rows[start] if has_header else None
    if headings is not None and is_delimited and width > len(headings):
        long = [index for index, row in enumerate(body) if _filled(row[len(headings) :])]
        if long:
            raise InputError(
                Message("The row has more cells than the header."),
                Message("Put quotation marks around cells that hold the separator, or name every column."),
                file=name,
                place=Message("row {number}", number=first + long[0] + 1),
            )
    cells = list(zip_longest(*body, fillvalue=""))
    cells += [("",) * len(body)] * (width - len(cells))
    return Grid(
        None if headings is None else headings + [""] * (width - len(headings)),
        [pa.array(column, pa.large_string()) for column in cells],
        np.arange(first + 1, first + len(body) + 1),
    )


def _read_regular(data: bytes, delimiter: str, top: list[tuple[list[str], int]]) -> Grid | None:
    """Arrow's parser, for large files whose rows all have the same width."""
    from pyarrow import csv as arrow_csv

    if f'{delimiter} "'.encode() in data:  # Arrow sees a quotation mark only at the start of a cell.
        return None
    start, has_header = _find_header([row for row, _ in top])
    first = start + has_header
    names = [str(position) for position in range(len(top[start][0]))]
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(data),
            arrow_csv.ReadOptions(
                column_names=names, skip_rows=top[first - 1][1] if first else 0, use_threads=False
            ),
            arrow_csv.ParseOptions(delimiter=delimiter, newlines_in_values=True, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
    except pa.ArrowInvalid:
        return None
    columns = [column.combine_chunks() for column in table.columns]
    return Grid(top[start][0] if has_header else None, columns, np.arange(table.num_rows) + first + 1)


def _check_sheet_sizes(file: File) -> None:
    """The library allocates the whole rectangle of a sheet, however few of its cells are filled."""
    archive = open_archive(file)
    for member in archive.infolist():
        limits.check_bytes(member.file_size, file.name)
        if member.filename.startswith("xl/worksheets/"):
            with archive.open(member) as stream:
                sheet = stream.read(member.file_size)
            letters = max(
                set(re.findall(rb' r="([A-Z]{1,3})\d', sheet)), key=lambda x: (len(x), x), default=b""
            )
            width = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))
            height = max(map(int, set(re.findall(rb' r="[A-Z]*(\d{1,12})"', sheet))), default=0)
            limits.check_cells(width * height, file.name)


def _damaged(name: str, error: BaseException) -> InputError:
    return InputError(
        Message("It cannot be read as a table ({reason}).", reason=str(error)[:200]),
        Message("Save it again, or save it as CSV."),
        file=name,
    )
