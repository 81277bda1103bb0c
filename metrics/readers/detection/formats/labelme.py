"""LabelMe's JSON, which X-AnyLabeling also writes: a file for each image."""

from __future__ import annotations

import base64
import io
import math
from collections import Counter
from typing import Any

import numpy as np

from metrics.core.arrays import Flags
from metrics.detection.geometry.shapes import around
from metrics.messages import Message
from metrics.readers.detection.boxes.annotations import Image
from metrics.readers.detection.boxes.request import BoxFormat, Models, Request
from metrics.readers.detection.boxes.values import (
    as_flag,
    id_text,
    label_text,
    mapping,
    missing,
    other_fields,
    points_in,
    score_key,
)
from metrics.readers.detection.records.collector import Collector, image_of_file
from metrics.readers.detection.records.outlines import Outline, ellipse, patch, polygon, quadrilateral
from metrics.readers.recognise import Files, each_file

_WITHOUT_AREA = ("point", "points", "line", "linestrip")
_ROTATED = ("rotation", "oriented_rectangle")
_IGNORE = "__ignore__"
_USED = (
    "label",
    "points",
    "shape_type",
    "flags",
    "attributes",
    "mask",
    "score",
    "difficult",
    "iscrowd",
    "crowd",
)


def _read(files: Files, request: Request) -> Models:
    collector = Collector(request)
    for file in files:
        with collector.file(file):
            document = mapping(file.json(), "shapes")
            if not isinstance(document.get("shapes"), list):
                raise missing("shapes")
            stated = (document.get(key) for key in ("imagePath", "imageWidth", "imageHeight"))
            image = image_of_file(file.file, *stated)._replace(fields=_flags(document))
            at = collector.add_image(image)
            shapes = [each for each in document["shapes"] if isinstance(each, dict)]
            groups = Counter((id_text(each.get("label")), id_text(each.get("group_id"))) for each in shapes)
            for shape in document["shapes"]:
                with collector.record():
                    _add(collector, at, mapping(shape, "points"), groups)
    return {"": collector.finish()}


def _flags(record: dict[str, Any]) -> dict[str, Any]:
    found = (record.get(key) for key in ("flags", "attributes"))
    return {key: value for each in found if isinstance(each, dict) for key, value in each.items()}


def _add(collector: Collector, image: int, shape: dict[str, Any], groups: Counter[Any]) -> None:
    kind = str(shape.get("shape_type") or "polygon")
    if kind in _WITHOUT_AREA:
        collector.skipped[kind] += 1
        return
    label, outline = label_text(shape.get("label"), "label"), _outline(kind, shape, collector.images[image])
    group = None if label == _IGNORE else id_text(shape.get("group_id"))
    if group is not None and groups[label, group] > 1:
        outline = outline.filled()
    said = _flags(shape) | other_fields(shape)
    collector.add(
        image,
        None if label == _IGNORE else label,
        outline,
        score=shape.get(score_key(shape, "score")),
        crowd=bool(as_flag(said.get("iscrowd") or said.get("crowd"))),
        difficult=bool(as_flag(said.get("difficult") or _flags(shape).get("difficult"))),
        fields=other_fields(said, *_USED),
        group=group,
    )


def _outline(kind: str, shape: dict[str, Any], image: Image) -> Outline:
    points = points_in(shape.get("points"), "points")
    if kind == "circle":
        return ellipse(points[0], [math.dist(points[0], points[-1])] * 2)
    if kind == "mask":  # Its second point is its last pixel.
        return patch(_pixels(shape.get("mask")), around(points) + np.array([0, 0, 1, 1]), image)
    if kind == "rectangle":
        return Outline(around(points))
    return quadrilateral(points) if kind in _ROTATED else polygon(points)


def _pixels(png: Any) -> Flags | None:
    from PIL import Image as Pillow

    try:
        return np.array(Pillow.open(io.BytesIO(base64.b64decode(png)), formats=["PNG"]).convert("L")) > 0
    except (OSError, ValueError, TypeError, SyntaxError, Pillow.DecompressionBombError):
        return None


FORMAT = BoxFormat(
    "labelme",
    Message("LabelMe JSON"),
    Message("an object with shapes for each image"),
    ("json",),
    each_file(lambda file: isinstance(file.sample, dict) and "shapes" in file.sample),
    _read,
    side="truth",
    unit="image",
    empty_file="left out",
)
