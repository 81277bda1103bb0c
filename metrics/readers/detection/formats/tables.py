"""Tables with a row for each box: the plain one, and those that a named producer writes."""

from __future__ import annotations

from dataclasses import replace

from metrics.messages import Message
from metrics.readers.detection.boxes.image_paths import is_photo_name
from metrics.readers.detection.boxes.request import BoxFormat, Models, Request
from metrics.readers.detection.lines.text_rows import first_rows
from metrics.readers.detection.records.per_image import first_record, having
from metrics.readers.detection.records.several_files import file_by_file
from metrics.readers.parsed import ParsedFile
from metrics.readers.recognise import Files, each_file
from metrics.readers.tables.numbers import looks_like_number


def _read(files: Files, request: Request) -> Models:
    from metrics.readers.detection.tables.box_tables import read_tables

    return read_tables(files, request)


def _claim_plain(files: Files, request: Request) -> Files:
    from metrics.readers.detection.tables.box_tables import holds_boxes

    return each_file(lambda file: holds_boxes(file, request))(files, request)


def _is_ultralytics(file: ParsedFile) -> bool:
    record = first_record(file)
    return record.keys() >= {"name", "class", "confidence"} and isinstance(record.get("box"), dict)


def _is_transformers(file: ParsedFile) -> bool:
    record = first_record(file)
    return (
        record.keys() >= {"score", "label"}
        and isinstance(record.get("box"), dict)
        and "xmin" in record["box"]
    )


def _is_retinanet(file: ParsedFile) -> bool:
    """A class that is a number would fit the plain table without its header too."""
    rows_of_text = first_rows(file) if file.syntax == "text" else None
    if rows_of_text is not None and not any(
        is_photo_name(row[0]) and 5 < len(row) < 20 for row in rows_of_text
    ):
        return False
    table = file.table.head(50)
    if table.has_header or len(table.columns) not in (6, 7):
        return False
    rows = zip(*map(table.text, table.columns[:6]), strict=True)
    path, *box, label = next((row for row in rows if row[1]), ("", ""))
    return is_photo_name(path) and all(map(looks_like_number, box)) and not looks_like_number(label)


def _read_retinanet(file: ParsedFile, request: Request) -> Models:
    from metrics.readers.detection.tables.table_boxes import read_box_table

    headings = ("image", "x1", "y1", "x2", "y2", "label", "score")
    cells = dict(zip(headings, file.table.cells.values(), strict=False))
    return read_box_table(replace(file.table, cells=cells, has_header=True), request)


PLAIN = BoxFormat(
    "table",
    Message("Table"),
    Message("columns for the image, the class and four numbers"),
    ("table", "json", "text"),
    _claim_plain,
    _read,
    is_plain=True,
)
OPEN_IMAGES = BoxFormat(
    "open-images",
    Message("Open Images CSV"),
    Message("the columns ImageID, LabelName, XMin, XMax, YMin and YMax"),
    ("table",),
    having("ImageID", "LabelName", "XMin"),
    _read,
)
RETINANET = BoxFormat(
    "retinanet",
    Message("RetinaNet CSV"),
    Message("rows of a photo, four corners and a class, with no header"),
    ("table", "text"),
    each_file(_is_retinanet),
    file_by_file(_read_retinanet),
)
SUPERVISION = BoxFormat(
    "supervision",
    Message("supervision's CSV or JSON"),
    Message("the columns x_min, y_min, x_max, y_max, class_id and tracker_id"),
    ("table", "json"),
    having("x_min", "y_min", "x_max", "y_max", "class_id", "tracker_id"),
    _read,
    side="output",
)
TRANSFORMERS = BoxFormat(
    "transformers",
    Message("Transformers' pipeline"),
    Message("records with score, label and box"),
    ("json", "table"),
    each_file(_is_transformers),
    _read,
    side="output",
)
ULTRALYTICS = BoxFormat(
    "ultralytics",
    Message("Ultralytics' to_json or to_csv"),
    Message("records with name, class, confidence and box"),
    ("json", "table"),
    each_file(_is_ultralytics),
    _read,
    side="output",
)
