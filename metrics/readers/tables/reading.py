"""A table out of whatever holds it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, zip_longest
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from metrics.core.arrays import as_values, is_data_frame, scalar_as_written
from metrics.messages import InputError, Message
from metrics.readers.files import limits
from metrics.readers.files.file import File
from metrics.readers.files.json_text import is_json, is_json_lines, load_json, load_json_lines
from metrics.readers.files.sources import PARQUET_START, WORKBOOK_STARTS, SourceLike, open_source
from metrics.readers.tables import grids
from metrics.readers.tables.delimited import from_delimited
from metrics.readers.tables.json_tables import table_records
from metrics.readers.tables.parquet import parquet_grid, read_parquet
from metrics.readers.tables.sheet_choice import TableWish, choose_sheet
from metrics.readers.tables.table import Table
from metrics.readers.tables.workbooks import from_workbook

if TYPE_CHECKING:
    import pandas as pd


def read_table(
    source: SourceLike | Table | pd.DataFrame,
    wish: TableWish | None = None,
    utf8: bytes | None = None,
    *,
    encoding: str | None = None,
) -> Table:
    """Read CSV, TSV, a workbook, Parquet, JSON Lines, a JSON list of records or a DataFrame.

    `utf8` is a file's text, where that has been read already.
    """
    if isinstance(source, Table):
        return source
    if is_data_frame(source):
        return _from_frame(source)
    file = source if isinstance(source, File) else open_source(source, encoding).only_file()  # type: ignore[arg-type]
    with limits.within_memory(file.name):
        table = _from_file(file, wish or TableWish(), utf8)
    return replace(table, notices=(file.notice, *table.notices)) if file.notice else table


def from_arrow(table: pa.Table, name: str) -> Table:
    return _assemble(name, parquet_grid(table, name))


def from_records(name: str, records: Sequence[Any], numbers: Iterable[int] | None = None) -> Table:
    """A table of dictionaries, with each one's row number where that is not its place."""
    rows = np.arange(1, len(records) + 1) if numbers is None else np.fromiter(numbers, int)
    for number, record in zip(rows.tolist(), records, strict=True):
        if not isinstance(record, dict):
            raise InputError(
                Message("It is not a record with named fields."),
                Message("Write each row as a JSON object."),
                file=name,
                place=Message("row {number}", number=number),
            )
    records = list(map(_with_box_fields, records))
    headings = list(dict.fromkeys(chain.from_iterable(records)))
    limits.check_cells(len(headings) * len(records), name)
    columns = [grids.to_column([record.get(key) for record in records]) for key in headings]
    return _assemble(name, grids.Grid([str(key) for key in headings], columns, rows))


def _with_box_fields(record: dict[str, Any]) -> dict[str, Any]:
    for key in grids.BOX_OBJECTS:
        if isinstance(record.get(key), dict):
            return {name: value for name, value in record.items() if name != key} | record[key]
    return record


def _from_file(file: File, wish: TableWish, utf8: bytes | None) -> Table:
    start = b"" if utf8 is not None else file.read(4)
    if start == PARQUET_START:
        return from_arrow(read_parquet(file), file.name)
    if start in WORKBOOK_STARTS:
        sheets = {name: partial(_assemble, file.name, grid) for name, grid in from_workbook(file).items()}
        if not sheets:
            raise _empty(file.name)
        return choose_sheet(file.name, sheets, wish)
    data = file.utf8() if utf8 is None else utf8
    if is_json_lines(data):
        lines = load_json_lines(data, file.name)
        return from_records(file.name, list(lines.values()), lines)
    if is_json(data):
        return from_records(file.name, table_records(load_json(data, file.name), file.name))
    return _assemble(file.name, from_delimited(data, file.name, wish.numeric))


def _from_frame(frame: Any) -> Table:
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    columns = [_frame_column(frame.iloc[:, position]) for position in range(frame.shape[1])]
    headings = [str(heading) for heading in frame.columns]
    return _assemble("DataFrame", grids.Grid(headings, columns, np.arange(1, len(frame) + 1)))


def _frame_column(series: Any) -> pa.Array:
    is_objects = series.dtype == object
    return grids.to_column(as_values([*map(scalar_as_written, series)]) if is_objects else series)


def _empty(name: str) -> InputError:
    return InputError(Message("It is empty."), Message("Give a table with a header row."), file=name)


def _assemble(name: str, grid: grids.Grid) -> Table:
    """Name the columns, and drop empty rows, empty columns and repeats of the header."""
    limits.check_rows(len(grid.rows), name)
    cells: dict[str, pa.Array] = {}
    blank = np.ones(len(grid.rows), dtype=bool)
    repeats_header = np.full(len(grid.rows), grid.headings is not None)
    for position, (written, column) in enumerate(zip_longest(grid.headings or (), grid.columns)):
        heading = " ".join((written or "").split())
        column = pa.repeat("", len(grid.rows)) if column is None else column
        empty = grids.is_among(column, "")
        if not heading and empty.all():
            continue
        blank &= empty
        if repeats_header.any():
            repeats_header &= not grids.is_numeric(column) and grids.is_among(column, heading)
        unique = heading or f"column {position + 1}"
        while unique in cells:
            unique = f"{unique} ({position + 1})"
        cells[unique] = grids.without_numpy_notation(column)
    if not cells:
        raise _empty(name)
    table = Table(name, cells, grid.rows, has_header=grid.headings is not None)
    unwanted = blank | repeats_header
    return table.take(~unwanted) if unwanted.any() else table
