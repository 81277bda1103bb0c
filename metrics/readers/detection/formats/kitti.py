"""KITTI's labels: a text file for each image, or for tracking one for each video."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from metrics.messages import Message, Notice
from metrics.readers.detection.boxes.annotations import Hints
from metrics.readers.detection.boxes.request import BoxFormat, Models, Request
from metrics.readers.detection.lines.frames import framed
from metrics.readers.detection.lines.text_lines import read_lines
from metrics.readers.detection.lines.text_rows import (
    Row,
    by_rows,
    expect_count,
    is_number,
    numbers_of,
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


def _read_tracks(files: Files, request: Request) -> Models:
    """A line has a frame and a track before what the object labels have."""
    count = _NUMBERS + (usual_count(sampled_rows(files), _NUMBERS) > _NUMBERS)
    names: dict[str, int] = {}

    def parse(row: Row) -> tuple[str, list[float]]:
        expect_count(len(row) - 3, count)
        return row[0], [*numbers_of([*row[3:], row[1]]), names.setdefault(row[2], len(names))]

    lines = read_lines(files, request, count + 2, parse)
    classes = replace(lines, words=list(names), word=lines.numbers[:, -1].astype(np.int32))
    boxes = lines.boxes(
        **framed(lines, first=0),
        **classes.classes(region="dontcare"),
        numbers=lines.numbers[:, 3:7],
        score=lines.numbers[:, _NUMBERS] if count > _NUMBERS else None,
        fields=lines.fields(track_id=-2, truncated=0, occluded=1),
        hints=Hints(layout_is_fixed=True),
    )
    notice = Notice(
        "kitti_rules",
        "{file}: of KITTI's own rules, only DontCare is applied. Its benchmark scores cars and pedestrians "
        "alone, and ignores vans, sitting people, cut-off objects and very small boxes.",
        file=boxes.name,
    )
    return {"": boxes.noting(notice) if request.is_truth else boxes}


def _is_tracked(row: Row) -> bool:
    return len(row) in (17, 18) and trailing_numbers(row) == len(row) - 3 and all(map(is_number, row[:2]))


FORMAT = BoxFormat(
    "kitti",
    Message("KITTI"),
    Message("a file for each image, with lines of a class and 14 numbers, or 15 with a score"),
    ("text",),
    by_rows(lambda row: trailing_numbers(row) in (14, 15) and not is_number(row[0]) and ":" not in row[0]),
    _read,
    unit="image",
)
TRACKS = BoxFormat(
    "kitti-tracking",
    Message("KITTI tracking"),
    Message("a file for each video, with lines of frame, track and KITTI's fields"),
    ("text",),
    by_rows(_is_tracked),
    _read_tracks,
)
