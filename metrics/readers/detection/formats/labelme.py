"""LabelMe's JSON, which X-AnyLabeling also writes: a file for each image."""

from __future__ import annotations

import base64
import io
import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from metrics.core.arrays import Flags
from metrics.core.spelling import alike_form
from metrics.detection.geometry.shapes import around
from metrics.messages import Message, Notice
from metrics.readers.detection.boxes.annotations import Annotations, Image
from metrics.readers.detection.boxes.request import BoxFormat, Models, Request
from metrics.readers.detection.boxes.values import (
    as_flag,
    class_name,
    id_text,
    label_text,
    mapping,
    missing,
    other_fields,
    points_in,
    score_key,
)
from metrics.readers.detection.records.collector import Collector, image_of_file
from metrics.readers.detection.records.named_keypoints import Pose, configured_orders, order_of
from metrics.readers.detection.records.outlines import Outline, ellipse, patch, polygon, quadrilateral
from metrics.readers.recognise import Files, each_file

_WITHOUT_AREA = ("point", "points", "line", "linestrip")
_ROTATED = ("rotation", "oriented rectangle")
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
    poses: dict[int, dict[str, list[float]]] = {}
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
            grouped = {id_text(each.get("group_id")) for each in shapes if _kind(each) not in _WITHOUT_AREA}
            rows: dict[str | None, int | None] = {}
            points: defaultdict[str, dict[str, list[float]]] = defaultdict(dict)
            for shape in document["shapes"]:
                with collector.record():
                    group = id_text(mapping(shape, "points").get("group_id"))
                    if _kind(shape) == "point" and group is not None and group in grouped:
                        # A pose is a box and the points of its group. A difficult point is a hidden one.
                        visibility = 2 - bool(as_flag(shape.get("difficult")))
                        place = points_in(shape.get("points"), "points")[0]
                        points[group][label_text(shape.get("label"), "label")] = [*place, visibility]
                    elif (row := _add(collector, at, shape, groups)) is not None:
                        rows.setdefault(group, row)
            poses |= {row: pose for group, pose in points.items() if (row := rows.get(group)) is not None}
    return {"": _with_poses(collector, poses)}


def _with_poses(collector: Collector, poses: Mapping[int, Pose]) -> Annotations:
    by_class: defaultdict[str, dict[int, Pose]] = defaultdict(dict)
    for row, pose in poses.items():
        by_class[collector.label_of(row) or ""][row] = pose
    configured = configured_orders(collector.request) if poses else {}
    orders, notices = {}, []
    for label, own in by_class.items():
        order = configured.get(label) or order_of(list(own.values()))
        if order is None:
            notice = Notice(
                "shapes_skipped",
                "{file}: the keypoints of “{label}” are left out, because they were not drawn in one order. "
                "Put X-AnyLabeling's pose configuration, a YAML file with “classes”, among the labels.",
                file=collector.request.name,
                label=label,
            )
            notices.append(notice)
            continue
        orders[class_name(label)] = {"keypoints": order}
        for row, pose in own.items():
            collector.add_keypoints(row, [number for name in order for number in pose.get(name, (0, 0, 0))])
            collector.skipped.update("point" for name in pose if name not in order)
    return collector.finish().changed(class_fields=orders).noting(*notices)


def _kind(shape: dict[str, Any]) -> str:
    return alike_form(str(shape.get("shape_type") or "polygon"))


def _flags(record: dict[str, Any]) -> dict[str, Any]:
    found = (record.get(key) for key in ("flags", "attributes"))
    return {key: value for each in found if isinstance(each, dict) for key, value in each.items()}


def _add(collector: Collector, image: int, shape: dict[str, Any], groups: Counter[Any]) -> int | None:
    kind = _kind(shape)
    if kind in _WITHOUT_AREA:
        collector.skipped[kind] += 1
        return None
    label, outline = label_text(shape.get("label"), "label"), _outline(kind, shape, collector.images[image])
    group = None if label == _IGNORE else id_text(shape.get("group_id"))
    if group is not None and groups[label, group] > 1:
        outline = outline.filled()
    said = _flags(shape) | other_fields(shape)
    return collector.add(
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
