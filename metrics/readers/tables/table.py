"""Any table, as columns in which text stays text: "007", "None" and "NA" are what they say."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metrics.core.arrays import Flags, Floats, Ints, Values, as_values, first_seen_codes
from metrics.messages import InputError, Message, Notice, examples
from metrics.readers.tables import grids
from metrics.readers.tables.numbers import decimal_mark, is_ambiguous, parse_number

_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?([eE][+-]?\d\d?)?", re.ASCII)
_MAY_BE_GROUPED = r"^[+-]?[1-9]\d{0,2}(([.]\d{3})+|(,\d{3})+)$"
_VOTES = 1000
ORIGIN = "\0file"
"""The column that names each row's file, in a table that stacks several."""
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
    sheets: tuple[str, ...] = ()
    """All sheets of its workbook."""
    number_columns: tuple[str, ...] = ()
    """Those that a reader wants as numbers, where it has said so. They share one decimal mark."""

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def columns(self) -> tuple[str, ...]:
        return tuple(heading for heading in self.cells if heading != ORIGIN)

    def place(self, index: int) -> Message:
        return Message("row {number}", number=int(self.rows[index]))

    def take(self, keep: Flags) -> Table:
        mask = pa.array(keep)
        cells = {heading: column.filter(mask) for heading, column in self.cells.items()}
        return replace(self, cells=cells, rows=self.rows[keep])

    def head(self, count: int) -> Table:
        cells = {heading: column.slice(0, count) for heading, column in self.cells.items()}
        return replace(self, cells=cells, rows=self.rows[:count])

    def emptied(self, headings: Iterable[str], rows: Flags) -> Table:
        blank = {heading: pc.if_else(rows, "", grids.as_text(self.cells[heading])) for heading in headings}
        return replace(self, cells={**self.cells, **blank})

    def file_of(self, index: int) -> str:
        return self.cell(ORIGIN, index) if ORIGIN in self.cells else self.name

    def cell(self, column: str, index: int) -> str:
        return grids.as_text(self._column(column).slice(index, 1))[0].as_py()

    def text(self, column: str) -> list[str]:
        """The cells without the spaces around them; "" where empty."""
        return grids.as_text(self._column(column)).to_pylist()

    def codes(self, column: str) -> tuple[Ints, list[str]]:
        """Each row's index into the column's distinct texts, which come in order of first appearance."""
        cells = self._column(column)
        if pa.types.is_dictionary(cells.type):
            codes, used = first_seen_codes(cells.indices.to_numpy(), len(cells.dictionary))
            distinct = grids.as_text(cells.dictionary.take(used)).dictionary_encode()
            return np.array(distinct.indices, dtype=np.int32)[codes], distinct.dictionary.to_pylist()
        encoded = grids.as_text(cells).dictionary_encode()
        return np.array(encoded.indices, dtype=np.int32), encoded.dictionary.to_pylist()

    def is_empty(self, column: str) -> Flags:
        return grids.is_among(self._column(column), "")

    def lacks_number(self, column: str) -> Flags:
        """Where a column of numbers is empty, which R writes as NA."""
        return grids.is_among(self._column(column), "", "NA")

    def values(self, column: str) -> Values:
        """As metadata: numbers where every filled cell is a plain one, else text; None where empty."""
        codes, texts = self.codes(column)
        is_numbers = all(_PLAIN_NUMBER.fullmatch(text) for text in texts if text not in ("", "NA"))
        read = (lambda text: None if text == "NA" else json.loads(text)) if is_numbers else str
        return as_values([read(text) if text else None for text in texts])[codes]

    def is_index(self, column: str) -> bool:
        """Whether the column is one that pandas or R adds to number the rows."""
        if not (self.has_header and _INDEX_HEADING.fullmatch(column)):
            return False
        is_in_front = column in takewhile(_INDEX_HEADING.fullmatch, self.cells)
        return is_in_front or bool((self.numbers_or_nan(column) % 1 == 0).all())

    def numbers_or_nan(self, column: str) -> Floats:
        """The column as numbers, with NaN for each cell that is not a finite number."""
        if column not in self._numbers:
            cells = self._column(column)
            is_numeric = grids.is_numeric(cells)
            values = np.asarray(cells.cast(pa.float64(), safe=False)) if is_numeric else self._parse(column)
            self._numbers[column] = (
                np.where(np.isinf(values), np.nan, values) if np.isinf(values).any() else values
            )
        return self._numbers[column]

    @cached_property
    def _numbers(self) -> dict[str, Floats]:
        return {}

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
        if is_ambiguous(cell, self._decimal_mark(column)):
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
        return InputError(problem, remedy, file=self.file_of(index), place=self.place(index))

    def _column(self, column: str) -> pa.Array:
        if column not in self.cells:
            raise InputError(
                Message("It has no column “{column}”.", column=column),
                Message("Choose among: {columns}.", columns=examples(self.cells, 20)),
                file=self.name,
            )
        return self.cells[column]

    def _proven_mark(self, column: str) -> str | None:
        """The decimal mark that the column's own cells prove, wherever in it they are."""
        if column not in self._marks:
            cells, self._marks[column] = self._column(column), None
            if not grids.is_numeric(cells):
                text = grids.as_text(cells)
                text = text.filter(pc.match_substring_regex(text, r"[.,]"))
                text = text.filter(pc.invert(pc.match_substring_regex(text, _MAY_BE_GROUPED)))
                self._marks[column] = decimal_mark(text.slice(0, _VOTES).to_pylist())
        return self._marks[column]

    @cached_property
    def _marks(self) -> dict[str, str | None]:
        return {}

    def _decimal_mark(self, column: str) -> str | None:
        """A column of numbers like 1.234 alone takes the mark of the other columns."""
        if own := self._proven_mark(column):
            return own
        votes = Counter(filter(None, map(self._proven_mark, self.number_columns or self.columns[:100])))
        mark = max(votes, key=votes.__getitem__, default=None)
        if self.number_columns or mark is None:
            return mark
        # Any column may be text such as “1920,1080”. It makes thousands only beside numbers under 1000.
        texts = self.codes(column)[1]
        return mark if any(mark in text or text.isdigit() for text in texts) else None

    def _parse(self, column: str) -> Floats:
        text = grids.as_text(self._column(column))
        has_point, has_comma = (pc.any(pc.match_substring(text, mark)).as_py() for mark in ".,")
        mark = self._decimal_mark(column) if has_point or has_comma else None
        if mark != "," or not has_point:
            plain = pc.replace_substring(text, ",", ".") if mark == "," else text
            with suppress(pa.ArrowInvalid):
                filled = pc.if_else(pc.equal(plain, ""), pa.scalar(None, plain.type), plain)
                return np.array(filled.cast(pa.float64()), dtype=float)
        codes, distinct = self.codes(column)
        return np.array([parse_number(cell, mark) for cell in distinct], dtype=float)[codes]
