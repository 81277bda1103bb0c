"""A competition's submission: a row for each image, with all its boxes in one cell."""

from __future__ import annotations

import re
from collections.abc import Sequence

from metrics.messages import Message
from metrics.readers.detection.boxes.request import BoxFormat, Models, Request
from metrics.readers.detection.boxes.values import BadRecord, as_number, finite
from metrics.readers.detection.records.collector import ONE_CLASS, Collector
from metrics.readers.detection.records.outlines import Outline
from metrics.readers.detection.records.several_files import file_by_file
from metrics.readers.detection.tables.table_columns import guess_roles
from metrics.readers.parsed import ParsedFile
from metrics.readers.recognise import each_file
from metrics.readers.tables.roles import find_column

_HEADINGS = ("predictionstring", "predstring", "boxesstring")
_LAYOUTS = {4: ("xyxy", "xywh"), 5: ("xywh", "xyxy"), 6: ("xyxy", "xywh")}
"""By the words of one box: four numbers, a score before them, or a class before that."""


def _fits(words: Sequence[str], width: int) -> bool:
    scores = words[width - 5 :: width] if width > 4 else ()
    return len(words) % width == 0 and all(0 <= as_number(each) <= 1 for each in scores)


def _with_classes_first(rows: list[list[str]]) -> list[list[str]]:
    """Some competitions have the class after the box. Then a score leads, and a class is never a fraction."""
    whole = [row for row in rows if len(row) % 6 == 0]
    firsts, lasts = ([as_number(word) for row in whole for word in row[at::6]] for at in (0, 5))
    leads_with_score = any(0 < each < 1 for each in firsts) and all(0 <= each <= 1 for each in firsts)
    if 2 * len(whole) <= len(rows) or not leads_with_score or any(each % 1 > 0 for each in lasts):
        return rows
    moved = [
        [word for at in range(0, len(row), 6) for word in (*row[at + 5 : at + 6], *row[at : at + 5])]
        for row in rows
    ]
    # Rows of six boxes of five values also divide by six.
    return moved if sum(_fits(row, 6) for row in moved) > sum(_fits(row, 5) for row in rows) else rows


def _read(file: ParsedFile, request: Request) -> Models:
    table, collector = file.table, Collector(request)
    column = find_column(table.columns, _HEADINGS)
    others = [each for each in table.columns if each != column and not table.is_index(each)]
    if column is None or not others:
        raise BadRecord(Message("It needs a column of images, and one headed PredictionString."))
    roles = guess_roles(others, ("image", "image_id"))
    cells = table.text(column)
    rows = [[] if cell in ("no_box", "nan", "NA") else cell.replace(";", " ").split() for cell in cells]
    rows = _with_classes_first(rows)
    # The Global Wheat Challenge has semicolons between its boxes, and no scores.
    has_scores = find_column([column], _HEADINGS[:1]) is not None
    width = max((5, 6) if has_scores else (4, 5), key=lambda width: sum(_fits(row, width) for row in rows))
    names = table.text(roles.get("image") or roles.get("image_id") or others[0])
    with collector.file(file):
        for at, name in enumerate(re.sub(r"^(\d+)\.0$", r"\1", each) for each in names):
            try:
                _add(collector, name, rows[at], width)
            except BadRecord as bad:
                request.rejects.add(bad.at(file.name, table.place(at)))
    boxes = collector.finish(layouts=_LAYOUTS[width], layout_is_fixed=False)
    return {"": boxes.noting(*table.notices)}


def _add(collector: Collector, name: str, words: Sequence[str], width: int) -> None:
    if not name or len(words) % width:
        raise BadRecord(Message("The row is not an image and boxes of {width} values each.", width=width))
    boxes = [words[start : start + width] for start in range(0, len(words), width)]
    numbers = [[finite(word, "PredictionString") for word in box[-5:]] for box in boxes]
    image = collector.image_named(name)
    for box, (*score, x1, y1, x2, y2) in zip(boxes, numbers, strict=True):
        with collector.record():
            label = box[0] if width == 6 else ONE_CLASS
            collector.add(image, label, Outline((x1, y1, x2, y2)), score=next(iter(score), None))


FORMAT = BoxFormat(
    "kaggle",
    Message("Kaggle submission"),
    Message("a column of images, and their boxes in PredictionString"),
    ("table",),
    each_file(lambda file: find_column(file.table.columns, _HEADINGS)),
    file_by_file(_read),
)
