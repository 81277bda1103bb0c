"""Cells out of a workbook's sheets, as a person sees them."""

from __future__ import annotations

import io
import re
from typing import Any
from zipfile import ZipFile

from metrics.messages import InputError
from metrics.readers.files import limits
from metrics.readers.files.archives import open_archive
from metrics.readers.files.file import File
from metrics.readers.files.xml_text import load_xml
from metrics.readers.tables.grids import Grid, cell_text, damaged, from_rows
from metrics.readers.tables.header_words import filled_cells

_CELL_PLACE = re.compile(rb' r="([A-Z]{1,3})(\d{1,12})"')
_ERROR_CELL = re.compile(rb'<c ([^<>]*?\bt="e"[^<>]*)>(?:<f[^<>]*/>|<f[^<>]*>[^<]*</f>)?<v>([^<]*)</v>')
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
    except (InputError, KeyboardInterrupt, MemoryError):
        raise
    except BaseException as error:  # A panic in the Rust library is not an Exception.
        raise damaged(file.name, error) from None
    return {name: from_rows(rows, file.name) for name, rows in sheets.items() if any(map(filled_cells, rows))}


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
    """Check each sheet's size, and find cells such as #N/A, which the library reads as empty."""
    archive, errors = open_archive(file), {}
    for member in archive.infolist():
        limits.check_bytes(member.file_size, file.name)
        if member.filename.startswith("xl/worksheets/"):
            with archive.open(member) as stream:
                sheet = stream.read(member.file_size)
            _check_size(sheet, file.name)
            if b't="e"' in sheet:
                errors[member.filename.rpartition("/")[2]] = _error_cells(sheet)
    if not errors:
        return {}
    return {name: errors.get(part, {}) for name, part in _sheet_parts(archive, file.name).items()}


def _check_size(sheet: bytes, name: str) -> None:
    """The library allocates the whole rectangle of a sheet, however few of its cells are filled."""
    width = max(map(_column_number, set(re.findall(rb' r="([A-Z]{1,3})\d', sheet))), default=0)
    height = max(map(int, set(re.findall(rb' r="[A-Z]*(\d{1,12})"', sheet))), default=0)
    limits.check_cells(width * height, name)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))


def _error_cells(sheet: bytes) -> Errors:
    return {
        (int(place[2]) - 1, _column_number(place[1]) - 1): text.decode()
        for attributes, text in _ERROR_CELL.findall(sheet)
        if (place := _CELL_PLACE.search(b" " + attributes))
    }


def _sheet_parts(archive: ZipFile, name: str) -> dict[str, str]:
    """The name of the file that holds each sheet."""
    book, links = (
        load_xml(archive.read(path).decode("utf-8-sig"), name)
        for path in ("xl/workbook.xml", "xl/_rels/workbook.xml.rels")
    )
    parts = {link.get("Id"): link.get("Target", "").rpartition("/")[2] for link in links}
    return {
        sheet.attrib["name"]: parts[value]
        for sheet in book.iterfind(".//{*}sheet")
        for key, value in sheet.attrib.items()
        if key.endswith("}id")
    }
