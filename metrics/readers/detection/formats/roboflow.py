"""Roboflow's responses, and the flat rows of its Python package. `x` and `y` are a box's centre."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import chain
from typing import Any

from metrics.messages import Message
from metrics.readers.detection.boxes.image_paths import image_name_in
from metrics.readers.detection.boxes.request import BoxFormat
from metrics.readers.detection.boxes.values import (
    BadRecord,
    entries,
    label_text,
    mapping,
    missing,
    numbers_in,
    other_fields,
)
from metrics.readers.detection.records.collector import Collector
from metrics.readers.detection.records.outlines import centred
from metrics.readers.detection.records.per_image import first_record, read_records
from metrics.readers.parsed import ParsedFile
from metrics.readers.recognise import each_file

_MOST_KEYPOINTS = 10_000
_BOX = ("x", "y", "width", "height")
_CLASS = ("class", "class_name")
_USED = (*_BOX, *_CLASS, "class_id", "confidence", "points", "keypoints", "image_path", "prediction_type")


def _responses(record: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """A workflow keeps each model's response under a name that its author chose."""
    if isinstance(record.get("predictions"), list) or record.keys() >= set(_BOX):
        yield record
        return
    outputs = record.get("outputs")
    for inner in outputs if isinstance(outputs, list) else record.values():
        if isinstance(inner, dict) and (outputs or "predictions" in inner):
            yield from _responses(inner)


def _is_roboflow(file: ParsedFile) -> bool:
    record = next(_responses(first_record(file)), {})
    if isinstance(found := record.get("predictions"), list):
        is_sized = isinstance(record.get("image"), dict)
        return all(
            isinstance(each, dict) and each.keys() >= set(_BOX) and each.keys() & _CLASS for each in found[:1]
        ) and (is_sized or (bool(found) and not found[0].keys() & {"image", "file_name", "filename"}))
    return record.keys() >= set(_BOX) and bool(record.keys() & {"prediction_type", "detection_id"})


def _add(collector: Collector, name: str, record: dict[str, Any]) -> None:
    name, responses = image_name_in(record) or name, list(_responses(record))
    if len(responses) > 1:
        raise BadRecord(Message("It holds the predictions of several steps of a workflow."))
    record = responses[0] if responses else record
    size = record["image"] if isinstance(record.get("image"), dict) else {}
    rows = entries(record["predictions"], "predictions") if "predictions" in record else [record]
    if not rows:
        collector.image_named(name, size.get("width"), size.get("height"))
    for row in rows:
        with collector.record():
            outline = centred(*numbers_in(row, "predictions", *_BOX))
            if points := [
                numbers_in(each, "points", "x", "y") for each in entries(row.get("points"), "points")
            ]:
                outline = outline._replace(mask=[list(chain.from_iterable(points))])
            collector.add(
                collector.image_named(image_name_in(row) or name, size.get("width"), size.get("height")),
                label_text(row.get("class", row.get("class_name")), "class"),
                outline,
                class_id=row.get("class_id"),
                score=row.get("confidence"),
                keypoints=_keypoints(entries(row.get("keypoints"), "keypoints")) or None,
                fields=other_fields(row, *_USED),
            )


def _keypoints(joints: list[Any]) -> list[float]:
    """Those under the server's threshold are left out, and each of the others says which it is."""
    points = {}
    for at, joint in enumerate(joints):
        index = mapping(joint, "keypoints").get("class_id", at)
        if index not in range(_MOST_KEYPOINTS):
            raise missing("class_id")
        points[int(index)] = numbers_in(joint, "keypoints", "x", "y", "confidence")
    return [n for at in range(max(points, default=-1) + 1) for n in points.get(at, (math.nan, math.nan, 0))]


FORMAT = BoxFormat(
    "roboflow",
    Message("Roboflow predictions"),
    Message("predictions with x, y, width, height and class"),
    ("json", "table"),
    each_file(_is_roboflow),
    read_records(_add, omits_keypoints=True),
    side="output",
)
