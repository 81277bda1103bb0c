"""From files to tables of boxes. Those without an image column are one image each."""

from __future__ import annotations

from dataclasses import replace

from metrics.detection.tracking.tracks import is_frame_field, is_track_field
from metrics.messages import InputError
from metrics.readers.detection.boxes.image_paths import is_photo_name
from metrics.readers.detection.boxes.request import Models, Request
from metrics.readers.detection.boxes.video_names import video_name
from metrics.readers.detection.records.per_image import by_image, is_keyed
from metrics.readers.detection.records.several_files import file_by_file
from metrics.readers.detection.tables.table_boxes import read_box_table
from metrics.readers.detection.tables.table_columns import BoxColumns, find_box_columns, unused_columns
from metrics.readers.files.json_text import nested_value
from metrics.readers.parsed import ParsedFile
from metrics.readers.recognise import Files
from metrics.readers.tables.grids import BOX_OBJECTS, to_column
from metrics.readers.tables.reading import from_records
from metrics.readers.tables.roles import Role
from metrics.readers.tables.score_tables import first_cells
from metrics.readers.tables.table import ORIGIN, Table

_BOX_OBJECT = Role("box", " ".join(BOX_OBJECTS))


def holds_boxes(file: ParsedFile, request: Request) -> bool:
    """As against sizes, a training log or notes."""
    try:
        table = _table(file)
    except InputError:
        if file.is_alone or file.syntax == "table" or file.is_json_lines:
            raise
        return False
    columns = find_box_columns(table, request.options.columns, is_truth=request.is_truth)
    if columns is not None and "".join(first_cells(table, columns.box[0], 1)).startswith(("[[", "[{")):
        return False
    if columns is None or columns.has_image:
        return columns is not None
    # A column that is not understood may be the one that names the images.
    return not file.is_alone or not unused_columns(table, columns)


def read_tables(files: Files, request: Request) -> Models:
    filled = [file for file in files if file.syntax != "empty"]
    table = _table(filled[0])
    columns = find_box_columns(table, request.options.columns, is_truth=request.is_truth)
    # A column of photos under an unknown heading is for the user to confirm, and the file is no one image.
    has_photos = filled[0].is_alone and any(
        is_photo_name("".join(first_cells(table, each, 1))) for each in table.columns
    )
    if len(filled) > 1 and columns and _is_one_video(table, columns):
        return file_by_file(_read_video)(files, request)
    if columns is None or columns.has_image or has_photos:
        return file_by_file(lambda file, request: read_box_table(_table(file), request))(files, request)
    return read_box_table(_stacked(files, files[0].name if len(files) == 1 else request.name), request)


def _is_one_video(table: Table, columns: BoxColumns) -> bool:
    """Frames and tracks without a video's name, as supervision writes them."""
    has_tracks = any(is_track_field(each) and not table.is_empty(each).all() for each in table.columns)
    return has_tracks and is_frame_field(columns.others.get("image", "")) and "folder" not in columns.others


def _read_video(file: ParsedFile, request: Request) -> Models:
    table = _table(file)
    cells = {"video": to_column([video_name(file.file.path)] * len(table)), **table.cells}
    return read_box_table(replace(table, cells=cells), request)


def _table(file: ParsedFile) -> Table:
    if file.syntax == "json" and is_keyed(file.sample):
        return _stacked([file], file.name)
    return with_boxes_spread(file.table)


def _stacked(files: Files, name: str) -> Table:
    """An image without boxes gets a row of its own."""
    rows = [
        (number, {**record, "image": image, ORIGIN: file.name} if isinstance(record, dict) else record)
        for file in files
        for image, records in by_image(file)
        for number, record in enumerate(records or [{}], 1 if file.syntax == "json" else 2)
    ]
    return from_records(name, [record for _, record in rows], [number for number, _ in rows])


def with_boxes_spread(table: Table) -> Table:
    """pandas writes a box with named corners as Python would print it."""
    for heading in _BOX_OBJECT.find_all(table.columns):
        if "".join(first_cells(table, heading, 5)).startswith("{"):
            boxes = [
                box if isinstance(box := nested_value(cell), dict) else {} for cell in table.text(heading)
            ]
            spread = {str(key): to_column([box.get(key) for box in boxes]) for key in max(boxes, key=len)}
            table = replace(table, cells={k: v for k, v in table.cells.items() if k != heading} | spread)
    return table
