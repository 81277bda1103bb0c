"""A text file for each image, with lines of a class, an optional score and four numbers."""

from __future__ import annotations

import numpy as np

from metrics.messages import Message
from metrics.readers.detection.boxes.annotations import Hints
from metrics.readers.detection.boxes.request import BoxFormat, Models, Request
from metrics.readers.detection.lines.text_lines import read_lines
from metrics.readers.detection.lines.text_rows import (
    Row,
    by_rows,
    is_number,
    sampled_rows,
    trailing_numbers,
    usual_count,
)
from metrics.readers.recognise import Files


def _fits(row: Row) -> bool:
    count = trailing_numbers(row)
    # A name may end in a whole number, as “route 66” does.
    return count in (4, 5) or (
        count == 6 and not is_number(row[0]) and row[-6].isdigit() and "." in "".join(row)
    )


def _read(files: Files, request: Request) -> Models:
    rows = sampled_rows(files)
    width = min(usual_count(rows, 4 if request.is_truth else 5), 5)
    longer = [row for row in rows if trailing_numbers(row) == 5]
    has_shorter = any(trailing_numbers(row) == 4 for row in rows)
    if request.is_truth and has_shorter and all(not is_number(r[0]) and r[-5].isdigit() for r in longer):
        width = 4
    lines = read_lines(files, request, width)
    boxes = lines.boxes(numbers=lines.numbers, hints=Hints(layouts=("xyxy", "xywh", "cxcywh", "lbrt")))
    # Beside the class “cat”, “cat 0” is a line with a number too many.
    names = {label.title for label in boxes.labels}
    parts = [label.title.rpartition(" ") for label in boxes.labels]
    strays = [at for at, (start, _, end) in enumerate(parts) if end.isdigit() and start in names]
    problem = Message("The line has more numbers than the others.")
    return {"": request.rejects.without(boxes, np.isin(boxes.label, strays), problem)}


FORMAT = BoxFormat(
    "text",
    Message("Text files"),
    Message("a file for each image, with lines of a class, an optional score and four numbers"),
    ("text",),
    by_rows(_fits),
    _read,
    is_plain=True,
    unit="image",
)
