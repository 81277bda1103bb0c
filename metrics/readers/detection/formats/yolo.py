"""YOLO: a text file for each image, with lines of a class id and fractions of the image."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from metrics.core.arrays import as_values
from metrics.detection.geometry.shapes import Shapes, padded
from metrics.messages import Message, Notice, Settings
from metrics.readers.detection.boxes.annotations import NORMALISED_BOUND, Annotations, Hints, Reading
from metrics.readers.detection.boxes.corners import corners_of, is_outside
from metrics.readers.detection.boxes.options import SCORE_COLUMNS
from metrics.readers.detection.boxes.request import BoxFormat, Models, Request
from metrics.readers.detection.boxes.values import as_number, whole_number
from metrics.readers.detection.lines.text_lines import read_lines
from metrics.readers.detection.lines.text_rows import (
    Row,
    by_rows,
    is_box_row,
    is_number,
    numbers_of,
    sampled_rows,
    trailing_numbers,
)
from metrics.readers.detection.lines.yolo_rows import Kind, Variant, find_variant, kpt_shape_in
from metrics.readers.recognise import Files

_SAMPLE_LINES = 2000


def _fits(row: Row) -> bool:
    if (
        whole_number(row[0]) is None
        or not all(map(is_number, row[1:5]))
        or trailing_numbers(row) < len(row) - 2
    ):
        return False
    # A score may come second, and need not be a fraction.
    return len(row) > 4 and not any(abs(as_number(word)) > NORMALISED_BOUND for word in row[2:5])


def _claim(files: Files, request: Request) -> Files:
    """A data set's own labels count before the copies and the predictions that lie beside them."""
    found = _by_rows(files, request)
    own = [
        file for file in found if re.search(r"(^|/)labels/", file.file.path) and "runs/" not in file.file.path
    ]
    return (own or found) if request.is_truth else found


def _read(kind: Kind | None, files: Files, request: Request) -> Models:
    rows = [row[1 : len(row) - (row[-1] == "difficult")] for row in sampled_rows(files) if is_box_row(row)]
    sample = [[as_number(word) for word in row] for row in rows] or [[0.5] * (5 - request.is_truth)]
    variant = find_variant(sample, kind, kpt_shape_in(request.data_yaml), is_truth=request.is_truth)
    is_bare = variant.kind == "box" and not variant.is_tracked
    shapes: list[list[float]] = []
    tracks: list[float | None] = []

    def parse(row: Row) -> tuple[str, list[float]]:
        box, shape, track = variant.split(numbers_of(row[1:]))
        shapes.append(shape)
        tracks.append(track and int(track))
        return row[0], box

    lines = read_lines(files, request, 4 + variant.has_score, None if is_bare else parse)
    boxes = lines.boxes(numbers=lines.numbers, hints=Hints(layouts=("cxcywh",), lists_empty_images=False))
    if is_bare:
        layouts = ("cxcywh",) if _lies_inside(boxes) else ("xyxy", "xywh", "cxcywh")
        return {"": boxes.hinted(layouts=layouts, normalised=boxes.is_normalised)}
    boxes = replace(
        boxes,
        numbers=lines.numbers[:, :4],
        score=lines.numbers[:, 4] if variant.has_score else None,
        shapes=_shapes(variant, shapes),
        fields={"track_id": as_values(tracks)} if variant.is_tracked else {},
    ).hinted(layout_is_fixed=True)
    return {"": boxes.noting(*_notices(boxes.name, variant, request))}


def _shapes(variant: Variant, rows: list[list[float]]) -> Shapes:
    if variant.kind == "segment":
        return Shapes(masks=as_values([[row] if row else None for row in rows]))
    if variant.kind == "obb":
        return Shapes(quads=padded([row if len(row) == 8 else None for row in rows], 2))
    points = padded(rows, variant.stride)
    if points is not None and variant.stride == 2:
        # Without visibilities, a point at the origin is one that is not labelled.
        points = np.dstack([points, 2.0 * (points > 0).any(axis=2)])
    return Shapes(keypoints=points)


def _lies_inside(boxes: Annotations) -> bool:
    """Normalised corners look like YOLO's rows, but as a centre and a size many would leave the image."""
    sample = boxes.take(np.arange(0, len(boxes.image), len(boxes.image) // _SAMPLE_LINES + 1))
    readings = (sample.read_as(Reading("cxcywh", column)) for column in SCORE_COLUMNS)
    outside = min(is_outside(corners_of(each, None), 1, 1, 0.02).sum() for each in readings)
    return bool(outside <= max(0.2 * len(sample.image), 2))


def _notices(file: str, variant: Variant, request: Request) -> Iterator[Notice]:
    option = request.option("format")
    if variant.kind == "pose":
        yield Notice(
            "keypoints_unused",
            "{file}: the lines are read as a box and its keypoints. If they are polygons, set {option}.",
            file=file,
            option=Settings({option: "yolo-segment"}),
        )
    elif variant.kind == "segment":
        yield Notice(
            "polygons_as_boxes",
            "{file}: polygons are scored as the boxes that enclose them. If the lines are a box and its "
            "keypoints, set {option}.",
            file=file,
            option=Settings({option: "yolo-pose"}),
        )


_by_rows = by_rows(_fits)
FORMAT = BoxFormat(
    "yolo",
    Message("YOLO"),
    Message("a file for each image, with lines of a class id and fractions of the image"),
    ("text",),
    _claim,
    partial(_read, None),
    unit="image",
)


def _variant(kind: Kind, title: Message) -> BoxFormat:
    return replace(FORMAT, key=f"yolo-{kind}", title=title, read=partial(_read, kind), is_variant=True)


VARIANTS = (
    _variant("segment", Message("YOLO polygons")),
    _variant("obb", Message("YOLO rotated boxes")),
    _variant("pose", Message("YOLO keypoints")),
)
