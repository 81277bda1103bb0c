"""KITTI's object labels: a text file for each image."""

from __future__ import annotations

from metrics.messages import Message, Notice
from metrics.readers.detection.boxes.annotations import Hints
from metrics.readers.detection.boxes.request import BoxFormat, Models, Request
from metrics.readers.detection.lines.text_lines import read_lines
from metrics.readers.detection.lines.text_rows import (
    by_rows,
    is_number,
    sampled_rows,
    trailing_numbers,
    usual_count,
)
from metrics.readers.recognise import Files

_NUMBERS = 14


def _read(files: Files, request: Request) -> Models:
    has_scores = usual_count(sampled_rows(files), _NUMBERS) > _NUMBERS
    lines = read_lines(files, request, _NUMBERS + has_scores)
    boxes = lines.boxes(
        **lines.classes(region="dontcare"),
        numbers=lines.numbers[:, 3:7],
        score=lines.numbers[:, _NUMBERS] if has_scores else None,
        fields=lines.fields(truncated=0, occluded=1, alpha=2, height_3d=7, width_3d=8, length_3d=9)
        | lines.fields(x_3d=10, y_3d=11, z_3d=12, rotation_y=13),
        hints=Hints(layout_is_fixed=True),
    )
    notice = Notice(
        "kitti_rules",
        "{file}: KITTI's own rules are not applied. Its devkit ignores small and hidden objects by level, a "
        "Car detected on a Van, and a Pedestrian on a Person_sitting, so its AP differs.",
        file=boxes.name,
    )
    return {"": boxes.noting(notice) if request.is_truth else boxes}


FORMAT = BoxFormat(
    "kitti",
    Message("KITTI"),
    Message("a file for each image, with lines of a class and 14 numbers, or 15 with a score"),
    ("text",),
    by_rows(lambda row: trailing_numbers(row) in (14, 15) and not is_number(row[0]) and ":" not in row[0]),
    _read,
    unit="image",
)
