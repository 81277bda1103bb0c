"""Roboflow's responses, and the flat rows of its Python package. `x` and `y` are a box's centre."""

from __future__ import annotations

from itertools import chain
from typing import Any

from metrics.messages import Message
from metrics.readers.detection.parts.collector import Collector
from metrics.readers.detection.parts.image_paths import image_name_in
from metrics.readers.detection.parts.outlines import centred
from metrics.readers.detection.parts.per_image import first_record, read_records
from metrics.readers.detection.parts.request import BoxFormat
from metrics.readers.detection.parts.values import entries, label_text, numbers_in, other_fields
from metrics.readers.parsed import ParsedFile
from metrics.readers.recognise import each_file

_BOX = ("x", "y", "width", "height")
_USED = (*_BOX, "class", "class_id", "confidence", "points", "keypoints", "image_path", "prediction_type")


def _is_roboflow(file: ParsedFile) -> bool:
    record = first_record(file)
    if isinstance(found := record.get("predictions"), list):
        is_sized = isinstance(record.get("image"), dict)
        return all(isinstance(each, dict) and each.keys() >= {*_BOX, "class"} for each in found[:1]) and (
            is_sized or (bool(found) and not found[0].keys() & {"image", "file_name", "filename"})
        )
    return record.keys() >= set(_BOX) and bool(record.keys() & {"prediction_type", "detection_id"})


def _add(collector: Collector, name: str, record: dict[str, Any]) -> None:
    size = record["image"] if isinstance(record.get("image"), dict) else {}
    name = image_name_in(record) or name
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
            joints = entries(row.get("keypoints"), "keypoints")
            collector.add(
                collector.image_named(image_name_in(row) or name, size.get("width"), size.get("height")),
                label_text(row.get("class"), "class"),
                outline,
                class_id=row.get("class_id"),
                score=row.get("confidence"),
                keypoints=[
                    n for each in joints for n in numbers_in(each, "keypoints", "x", "y", "confidence")
                ]
                or None,
                fields=other_fields(row, *_USED),
            )


FORMAT = BoxFormat(
    "roboflow",
    Message("Roboflow predictions"),
    Message("predictions with x, y, width, height and class"),
    ("json", "table"),
    each_file(_is_roboflow),
    read_records(_add),
    side="output",
)
