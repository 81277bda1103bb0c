"""Cells out of a workbook's sheets, as a person sees them."""

from __future__ import annotations

import io
from functools import partial
from string import digits
from typing import Any
from xml.parsers import expat
from zipfile import ZipFile

import numpy as np
import pyarrow as pa

from metrics.core.activity import Cancelled
from metrics.messages import InputError
from metrics.readers.files import limits
from metrics.readers.files.archives import open_archive
from metrics.readers.files.file import File
from metrics.readers.files.xml_text import load_xml
from metrics.readers.tables.grids import Grid, cell_text, damaged, without_comments
from metrics.readers.tables.header_row import filled_cells, find_header, headings_of

Errors = dict[tuple[int, int], str]


def from_workbook(file: File) -> dict[str, Grid]:
    """The sheets that are not empty, by name."""
    from python_calamine import CalamineWorkbook

    try:
        errors = _scan_sheets(file) if file.read(2) == b"PK" else {}
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.read()))
        sheets = {
            name: _shown_cells(book.get_sheet_by_name(name), errors.get(name, {}), file.name)
            for name in book.sheet_names
        }
    except (InputError, Cancelled, KeyboardInterrupt, MemoryError):
        raise
    except BaseException as error:  # A panic in the Rust library is not an Exception.
        raise damaged(file.name, error) from None
    return {name: _grid(rows, file.name) for name, rows in sheets.items() if any(map(filled_cells, rows))}


def _grid(rows: list[list[str]], name: str) -> Grid:
    limits.check_cells(len(rows) * len(rows[0]), name)
    start, has_header = find_header(rows)
    first = start + has_header
    columns = [pa.array(column, pa.large_string()) for column in zip(*rows[first:], strict=True)]
    headings = headings_of(rows[start], rows[first:]) if has_header else None
    return without_comments(Grid(headings, columns, np.arange(first, len(rows)) + 1))


def _shown_cells(sheet: Any, errors: Errors, name: str) -> list[list[str]]:
    rows = [[cell_text(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)]
    for (row, column), text in errors.items():
        rows[row][column] = text
    # A cell that is merged downwards holds for each of its rows, as in a sheet that pandas writes.
    merged = [
        (top, bottom, left)
        for (top, left), (bottom, right) in sheet.merged_cell_ranges or ()
        if left == right
    ]
    limits.check_cells(sum(len(range(len(rows))[top:bottom]) for top, bottom, _ in merged), name)
    for top, bottom, column in merged:
        for cells in rows[top + 1 : bottom + 1]:
            if column < len(cells):
                cells[column] = rows[top][column]
    return rows


def _scan_sheets(file: File) -> dict[str, Errors]:
    """Check each sheet's size, and find its errors. calamine does neither."""
    archive, errors = open_archive(file), {}
    for member in archive.infolist():
        limits.check_bytes(member.file_size, file.name)
        if member.filename.startswith("xl/worksheets/") and member.filename.endswith(".xml"):
            with archive.open(member) as stream:
                scan = _SheetScan(stream.read(member.file_size))
            limits.check_cells(scan.height * max(map(_column_number, scan.columns), default=0), file.name)
            errors[member.filename.rpartition("/")[2]] = scan.errors
    if not any(errors.values()):
        return {}
    return {name: errors.get(part, {}) for name, part in _sheet_parts(archive, file.name).items()}


class _SheetScan:
    """calamine allocates a sheet's whole rectangle, however empty, and reads a cell of #N/A as empty."""

    def __init__(self, sheet: bytes) -> None:
        self.height = 0
        self.columns: set[str] = set()
        self.errors: Errors = {}
        self._error_at: tuple[int, int] | None = None
        # Bare expat, because a tree of a large sheet takes several times as long as calamine's reading.
        self._parser = expat.ParserCreate()
        self._parser.StartElementHandler = self._start
        self._parser.EntityDeclHandler = self._refuse_entity
        self._parser.Parse(sheet, True)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if place := attributes.get("r"):
            letters = place.rstrip(digits)
            row = int(place[len(letters) :])
            self.columns.add(letters)
            self.height = max(self.height, row)
            self._error_at = (row - 1, _column_number(letters) - 1) if attributes.get("t") == "e" else None
        elif self._error_at and tag.rpartition(":")[2] == "v":
            self._parser.CharacterDataHandler = partial(self._keep_error, self._error_at)

    def _keep_error(self, place: tuple[int, int], text: str) -> None:
        self.errors[place], self._parser.CharacterDataHandler = text, None

    def _refuse_entity(self, *_: object) -> None:
        raise ValueError("a sheet declares XML entities")


def _column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(letters[:8].upper())))


def _sheet_parts(archive: ZipFile, name: str) -> dict[str, str]:
    """The name of the file that holds each sheet."""
    book, links = (
        load_xml(archive.read(path), name) for path in ("xl/workbook.xml", "xl/_rels/workbook.xml.rels")
    )
    parts = {link.get("Id"): link.get("Target", "").rpartition("/")[2] for link in links}
    return {
        sheet.attrib["name"]: parts[value]
        for sheet in book.iterfind(".//{*}sheet")
        for key, value in sheet.attrib.items()
        if key.endswith("}id")
    }
