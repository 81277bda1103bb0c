"""Darknet's `-out result.json`, and darkflow's JSON for each image."""

from __future__ import annotations

from typing import Any

from metrics.messages import Message
from metrics.readers.detection.boxes.request import BoxFormat
from metrics.readers.detection.boxes.values import (
    entries,
    id_text,
    label_text,
    mapping,
    numbers_in,
    other_fields,
)
from metrics.readers.detection.records.collector import Collector
from metrics.readers.detection.records.outlines import Outline, centred
from metrics.readers.detection.records.per_image import first_record, having, read_records
from metrics.readers.parsed import ParsedFile
from metrics.readers.recognise import each_file


def _add_frame(collector: Collector, name: str, frame: dict[str, Any]) -> None:
    image = collector.image_named(id_text(frame.get("filename")) or id_text(frame.get("frame_id")) or name)
    for found in entries(frame.get("objects"), "objects"):
        with collector.record():
            box = mapping(found, "objects").get("relative_coordinates")
            outline = centred(
                *numbers_in(box, "relative_coordinates", "center_x", "center_y", "width", "height")
            )
            label, class_id = label_text(found.get("name"), "name"), found.get("class_id")
            fields = other_fields(found, "name", "class_id", "confidence", "relative_coordinates")
            collector.add(
                image, label, outline, class_id=class_id, score=found.get("confidence"), fields=fields
            )


def _is_result(file: ParsedFile) -> bool:
    frame = first_record(file)
    return "frame_id" in frame and isinstance(frame.get("objects"), list)


def _add_darkflow(collector: Collector, name: str, found: dict[str, Any]) -> None:
    image = collector.image_named(name)
    with collector.record():
        corners = [n for key in ("topleft", "bottomright") for n in numbers_in(found.get(key), key, "x", "y")]
        label = label_text(found.get("label"), "label")
        fields = other_fields(found, "label", "confidence", "topleft", "bottomright")
        collector.add(image, label, Outline(corners), score=found.get("confidence"), fields=fields)


DARKNET = BoxFormat(
    "darknet",
    Message("Darknet JSON"),
    Message("a list of frames with frame_id and objects"),
    ("json",),
    each_file(_is_result),
    read_records(_add_frame, normalised=True),
    side="output",
)
DARKFLOW = BoxFormat(
    "darkflow",
    Message("darkflow JSON"),
    Message("a list of records with topleft and bottomright for each image"),
    ("json",),
    having("topleft", "bottomright"),
    read_records(_add_darkflow),
    side="output",
)
