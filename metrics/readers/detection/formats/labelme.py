"""LabelMe's JSON, which X-AnyLabeling also writes: a file for each image."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from metrics.messages import Message
from metrics.readers.detection.parts.annotations import Annotations
from metrics.readers.detection.parts.values import Rejects, as_flag, id_text, missing, score_key
from metrics.readers.detection.parts.collector import (
    Shapes,
    around_ellipse,
    enclosing,
    image_of_file,
    label_text,
    points_in,
)
from metrics.readers.files.json_text import load_json
from metrics.readers.files.sources import File
from metrics.readers.files.text import as_utf8

_WITHOUT_AREA = ("point", "points", "line", "linestrip")
_ROTATED = ("rotation", "oriented_rectangle")
_IGNORE = "__ignore__"


def read_labelme(name: str, files: Sequence[File], rejects: Rejects) -> Annotations:
    shapes = Shapes(name, rejects)
    for file in files:
        document = load_json(as_utf8(file.read(), file.name), file.name)
        if not isinstance(document["shapes"], list):
            raise missing("shapes").at(file.name, None)
        shapes.start_file(file)
        stated = (document.get(key) for key in ("imagePath", "imageWidth", "imageHeight"))
        image = shapes.add_image(image_of_file(file, *stated))
        groups: dict[tuple[str, str], int] = {}
        for shape in document["shapes"]:
            with shapes.record():
                _add(shapes, image, shape, groups)
    return shapes.finish(Message("LabelMe JSON"))


def _add(shapes: Shapes, image: int, shape: Any, groups: dict[tuple[str, str], int]) -> None:
    if not isinstance(shape, dict):
        raise missing("points")
    kind = str(shape.get("shape_type") or "polygon")
    if kind in _WITHOUT_AREA:
        shapes.skipped[kind] += 1
        return
    label, points = label_text(shape.get("label"), "label"), points_in(shape.get("points"), "points")
    corners = enclosing(points)
    if kind == "circle":
        radius = math.dist(points[0], points[-1])
        corners = around_ellipse(points[0], (radius, radius))
    shapes.rotated += kind in _ROTATED
    group = None if label == _IGNORE else id_text(shape.get("group_id"))
    if group is not None and (label, group) in groups:
        shapes.extend(groups[label, group], corners)
        return
    flags = shape["flags"] if isinstance(shape.get("flags"), dict) else {}
    box = shapes.add(
        image,
        None if label == _IGNORE else label,
        corners,
        score=shape.get(score_key(shape, "score")),
        crowd=bool(as_flag(flags.get("iscrowd") or flags.get("crowd"))),
        difficult=bool(as_flag(shape.get("difficult") or flags.get("difficult"))),
    )
    if group is not None:
        groups[label, group] = box
