"""Any table, as columns in which text stays text: "007", "None" and "NA" are what they say."""

from __future__ import annotations

import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import takewhile
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metrics.core.arrays import Flags, Floats, Ints
from metrics.messages import InputError, Message, Notice, examples
from metrics.readers.files import limits
from metrics.readers.files.json_text import is_json_lines, load_json, load_json_lines, without_comments
from metrics.readers.files.sources import (
    PARQUET_START,
    WORKBOOK_STARTS,
    File,
    SourceLike,
    Upload,
    open_source,
)
from metrics.readers.files.text import as_utf8
from metrics.readers.tables import grids
from metrics.readers.tables.delimited import from_delimited
from metrics.readers.tables.json_tables import frame_records
from metrics.readers.tables.numbers import decimal_mark, is_ambiguous, parse_number
from metrics.readers.tables.sheet_choice import SheetChoice, choose_sheet
from metrics.readers.tables.workbooks import from_workbook

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["Table", "parse_table", "read_table"]

_INDEX_HEADING = re.compile(r"column \d+|Unnamed: [\d.]+|index|level_\d+|\.\.\.1")


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    cells: Mapping[str, pa.Array]
    """By unique heading. A table with no header has the headings "column 1", "column 2" and so on."""
    rows: Ints
    """Each row's number as an editor or a spreadsheet shows it."""
    has_header: bool = True
    notices: tuple[Notice, ...] = ()

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(self.cells)

    def place(self, index: int) -> Message:
        return Message("row {number}", number=int(self.rows[index]))

    def take(self, keep: Flags) -> Table:
        mask = pa.array(keep)
        cells = {heading: column.filter(mask) for heading, column in self.cells.items()}
        return replace(self, cells=cells, rows=self.rows[keep])

    def cell(self, column: str, index: int) -> str:
        return grids.as_text(self._column(column).slice(index, 1))[0].as_py()

    def text(self, column: str) -> list[str]:
        """The cells without the spaces around them; "" where empty."""
        return grids.as_text(self._column(column)).to_pylist()

    def codes(self, column: str) -> tuple[Ints, list[str]]:
        """Each row's index into the column's distinct texts, which come in order of first appearance."""
        encoded = grids.as_text(self._column(column)).dictionary_encode()
        return np.array(encoded.indices, dtype=np.int32), encoded.dictionary.to_pylist()

    def is_empty(self, column: str) -> Flags:
        return grids.is_blank(self._column(column))

    def lacks_number(self, column: str) -> Flags:
        """Where a column of numbers is empty, which R writes as NA."""
        cells = self._column(column)
        if grids.is_numeric(cells):
            return grids.is_blank(cells)
        return np.array(pc.is_in(grids.as_text(cells), pa.array(["", "NA"])), dtype=bool)

    def is_index(self, column: str) -> bool:
        """Whether the column is one that pandas or R adds to number the rows."""
        if not (self.has_header and _INDEX_HEADING.fullmatch(column)):
            return False
        is_in_front = column in takewhile(_INDEX_HEADING.fullmatch, self.cells)
        return is_in_front or bool((self.numbers_or_nan(column) % 1 == 0).all())

    def numbers_or_nan(self, column: str) -> Floats:
        """The column as numbers, with NaN for each cell that is not a finite number."""
        cells = self._column(column)
        if grids.is_numeric(cells):
            values = np.array(cells.cast(pa.float64(), safe=False), dtype=float)
        else:
            values = self._parse(column)
        values[~np.isfinite(values)] = np.nan
        return values

    def numbers(self, column: str) -> Floats:
        """The column as finite numbers, or an error that names the first row without one."""
        values = self.numbers_or_nan(column)
        bad = np.flatnonzero(np.isnan(values))
        if len(bad):
            raise self.not_a_number(column, int(bad[0]))
        return values

    def not_a_number(self, column: str, index: int) -> InputError:
        cell = self.cell(column, index)
        remedy = Message("Put a number there, or remove the row.")
        if is_ambiguous(cell, self._decimal_mark):
            problem = Message("The comma in “{value}” may mark decimals or thousands.", value=cell)
            remedy = Message("Save the table with decimal points and no thousands separators.")
        elif cell:
            problem = Message(
                "Column “{column}” holds “{value}”, which is not a finite number.",
                column=column,
                value=cell[:60],
            )
        else:
            problem = Message("Column “{column}” is empty.", column=column)
        return InputError(problem, remedy, file=self.name, place=self.place(index))

    def _column(self, column: str) -> pa.Array:
        if column not in self.cells:
            raise InputError(
                Message("It has no column “{column}”.", column=column),
                Message("Choose among: {columns}.", columns=examples(self.cells, 20)),
                file=self.name,
            )
        return self.cells[column]

    @cached_property
    def _decimal_mark(self) -> str | None:
        sample = np.unique(np.linspace(0, len(self) - 1, min(len(self), 300), dtype=int))
        texts = [column.take(sample) for column in self.cells.values() if not grids.is_numeric(column)]
        return decimal_mark(cell for column in texts[:100] for cell in grids.as_text(column).to_pylist())

    def _parse(self, column: str) -> Floats:
        text = grids.as_text(self._column(column))
        mark = self._decimal_mark
        if mark != "," or not pc.any(pc.match_substring(text, ".")).as_py():
            plain = pc.replace_substring(text, ",", ".") if mark == "," else text
            try:
                filled = pc.if_else(pc.equal(plain, ""), pa.scalar(None, plain.type), plain)
                return np.array(filled.cast(pa.float64()), dtype=float)
            except pa.ArrowInvalid:
                pass
        codes, distinct = self.codes(column)
        mark = decimal_mark(distinct[:1000]) or mark
        return np.array([parse_number(cell, mark) for cell in distinct], dtype=float)[codes]


def read_table(source: SourceLike | File | Table | pd.DataFrame, sheet: SheetChoice | None = None) -> Table:
    """Read CSV, TSV, a workbook, Parquet, JSON Lines, a JSON list of records or a DataFrame."""
    if isinstance(source, Table):
        return source
    if is_data_frame(source):
        return _from_frame(source)
    file = source if isinstance(source, File) else open_source(source).only_file()  # type: ignore[arg-type]
    try:
        return _from_file(file, sheet or SheetChoice())
    except MemoryError:
        raise limits.out_of_memory(file.name) from None


def parse_table(text: str, name: str = "pasted text") -> Table:
    """Read text that was typed or pasted."""
    return read_table(Upload(name, text.encode(errors="replace")))


def is_data_frame(value: object) -> bool:
    return "pandas" in sys.modules and isinstance(value, sys.modules["pandas"].DataFrame)


def from_records(name: str, records: Mapping[int, Any]) -> Table:
    """A table of dictionaries, given by row number."""
    for number, record in records.items():
        if not isinstance(record, dict):
            raise InputError(
                Message("It is not a record with named fields."),
                Message("Write each row as a JSON object."),
                file=name,
                place=Message("row {number}", number=number),
            )
    records = {number: _with_box_fields(record) for number, record in records.items()}
    headings = list({key: None for record in records.values() for key in record})
    limits.check_cells(len(headings) * len(records), name)
    columns = [grids.to_column([record.get(key) for record in records.values()]) for key in headings]
    return _assemble(name, grids.Grid([str(key) for key in headings], columns, np.array(list(records), int)))


def _with_box_fields(record: dict[str, Any]) -> dict[str, Any]:
    for key in grids.BOX_OBJECTS:
        if isinstance(record.get(key), dict):
            return {name: value for name, value in record.items() if name != key} | record[key]
    return record


def _from_file(file: File, sheet: SheetChoice) -> Table:
    data = file.read()
    if data.startswith(PARQUET_START):
        return _assemble(file.name, grids.from_parquet(data, file.name))
    if data.startswith(WORKBOOK_STARTS):
        sheets = {name: partial(_assemble, file.name, grid) for name, grid in from_workbook(file).items()}
        if not sheets:
            raise _empty(file.name)
        return choose_sheet(file.name, sheets, sheet)
    data = without_comments(as_utf8(data, file.name))
    start = b"".join(data[:200].split())
    if start.startswith(b'{"') and is_json_lines(data):
        return from_records(file.name, load_json_lines(data, file.name))
    if start.startswith((b'{"', b"[{")):
        value = load_json(data, file.name)
        if (records := frame_records(value)) is not None:
            value = records
        elif isinstance(value, dict) and len(value) == 1 and start.partition(b":")[2].startswith(b"[{"):
            [value] = value.values()  # Records under a key such as "predictions".
        elif isinstance(value, dict) and all(isinstance(column, list) for column in value.values()):
            value = [dict(zip(value, row, strict=False)) for row in _equal_columns(value, file.name)]
        return from_records(file.name, dict(enumerate(value if isinstance(value, list) else [value], 1)))
    return _assemble(file.name, from_delimited(data, file.name))


def _equal_columns(columns: dict[str, list[Any]], name: str) -> Sequence[tuple[Any, ...]]:
    if len({len(column) for column in columns.values()}) > 1:
        raise InputError(
            Message("Its columns differ in length."), Message("Write each row as a JSON object."), file=name
        )
    return list(zip(*columns.values(), strict=True))


def _from_frame(frame: Any) -> Table:
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    columns = [grids.to_column(frame.iloc[:, position]) for position in range(frame.shape[1])]
    headings = [str(heading) for heading in frame.columns]
    return _assemble("DataFrame", grids.Grid(headings, columns, np.arange(1, len(frame) + 1)))


def _empty(name: str) -> InputError:
    return InputError(Message("It is empty."), Message("Give a table with a header row."), file=name)


def _assemble(name: str, grid: grids.Grid) -> Table:
    """Name the columns, and drop empty rows, empty columns and repeats of the header."""
    limits.check_rows(len(grid.rows), name)
    cells: dict[str, pa.Array] = {}
    blank = np.ones(len(grid.rows), dtype=bool)
    repeats_header = np.full(len(grid.rows), grid.headings is not None)
    for position, column in enumerate(grid.columns):
        heading = " ".join(grid.headings[position].split()) if grid.headings else ""
        empty = grids.is_blank(column)
        if not heading and empty.all():
            continue
        blank &= empty
        if repeats_header.any():
            repeats_header &= not grids.is_numeric(column) and np.array(
                pc.equal(grids.as_text(column), heading)
            )
        unique = heading or f"column {position + 1}"
        while unique in cells:
            unique = f"{unique} ({position + 1})"
        cells[unique] = grids.without_numpy_notation(column)
    if not cells:
        raise _empty(name)
    table = Table(name, cells, grid.rows, has_header=grid.headings is not None)
    unwanted = blank | repeats_header
    return table.take(~unwanted) if unwanted.any() else table
