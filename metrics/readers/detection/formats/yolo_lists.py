"""YOLO data sets in one file, with a line for each image: Ultralytics' NDJSON, and the Keras list."""

from __future__ import annotations

import re

import numpy as np

from metrics.messages import Message
from metrics.readers.detection.boxes.annotations import Image
from metrics.readers.detection.boxes.image_paths import is_photo_name
from metrics.readers.detection.boxes.request import BoxFormat, Models, Request
from metrics.readers.detection.boxes.values import as_size, entries, finite, label_text, mapping, missing
from metrics.readers.detection.lines.yolo_rows import Kind, Variant, find_variant, kpt_shape_in
from metrics.readers.detection.records.collector import Collector
from metrics.readers.detection.records.outlines import Outline, centred
from metrics.readers.detection.records.per_image import having
from metrics.readers.detection.records.several_files import file_by_file
from metrics.readers.files.text import split_lines
from metrics.readers.parsed import ParsedFile
from metrics.readers.recognise import each_file

_KINDS: dict[str, Kind] = {"segment": "segment", "obb": "obb", "pose": "pose"}
_LISTED_BOX = re.compile(r"\s+(?=[^\s,]*,)")


def _read_ndjson(file: ParsedFile, request: Request) -> Models:
    value, collector = file.json(), Collector(request)
    about, *records = (mapping(each, "type") for each in (value if isinstance(value, list) else [value]))
    names = {
        key: label_text(name, key) for key, name in mapping(about.get("class_names"), "class_names").items()
    }
    for key, name in names.items():
        collector.declare(name, int(finite(key, "class_names")))
    lines = [_lines(record) for record in records]
    variant = Variant(_KINDS.get(str(about.get("task")), "box"), has_score=False)
    if variant.kind == "pose" and (rows := [line[1:] for own in lines for line in own if line[5:]]):
        variant = find_variant(rows[:2000], "pose", kpt_shape_in(about), is_truth=True)
    with collector.file(file):
        for record, own in zip(records, lines, strict=True):
            size = as_size(record.get("width")), as_size(record.get("height"))
            splits = (str(record["split"]).lower(),) if record.get("split") else ()
            name = "/".join((*splits, label_text(record.get("file"), "file")))
            image = collector.add_image(Image(name, None, *size, splits=splits))
            for line in own:
                with collector.record():
                    box, shape, _ = variant.split(line[1:])
                    if (label := names.get(f"{line[0]:g}")) is None:
                        raise missing("class_names")
                    mask = [shape] if shape and variant.kind == "segment" else None
                    quad = shape if len(shape) == 8 and variant.kind == "obb" else None
                    points = np.reshape(shape if variant.kind == "pose" else [], (-1, variant.stride))
                    if variant.stride == 2:
                        points = np.column_stack([points, 2.0 * (points > 0).any(axis=1)])
                    outline = Outline(centred(*box[:4]).corners, mask, quad)
                    keypoints = points.ravel().tolist() or None
                    collector.add(image, label, outline, class_id=line[0], keypoints=keypoints)
    return {"": collector.finish(normalised=True)}


def _lines(record: dict[str, object]) -> list[list[float]]:
    """They are YOLO's, under a key that depends on the task."""
    found = mapping(record.get("annotations") or {}, "annotations")
    return [
        [finite(n, key) for n in entries(line, key)] for key in found for line in entries(found[key], key)
    ]


def _listed(lines: list[str]) -> list[list[str]]:
    """Each line's photo, then its boxes. Blank lines and comments have none."""
    return [_LISTED_BOX.split(line) for line in map(str.strip, lines) if line and not line.startswith("# ")]


def _is_keras(file: ParsedFile) -> bool:
    rows = _listed(file.first_lines)
    boxes = [box for row in rows for box in row[1:2]]
    return bool(boxes) and all(is_photo_name(row[0]) for row in rows) and boxes[0].count(",") == 4


def _read_keras(file: ParsedFile, request: Request) -> Models:
    collector = Collector(request)
    with collector.file(file):
        for name, *boxes in _listed(split_lines(file.data.decode())):
            image = collector.image_named(name)
            for box in boxes:
                with collector.record():
                    *corners, label = box.split(",")
                    if len(corners) != 4:
                        raise missing("x1,y1,x2,y2,class")
                    outline = Outline([finite(each, "x1,y1,x2,y2") for each in corners])
                    collector.add(image, label_text(label, "class"), outline)
    return {"": collector.finish(numbers_may_be_names=False)}


NDJSON = BoxFormat(
    "ultralytics-ndjson",
    Message("Ultralytics' NDJSON"),
    Message("a line with task and class_names, then a line for each image"),
    ("json",),
    having("type", "task", "class_names"),
    file_by_file(_read_ndjson),
    side="truth",
)
KERAS = BoxFormat(
    "keras-yolo",
    Message("Keras YOLO list"),
    Message("lines of a photo, then x1,y1,x2,y2,class for each box"),
    ("text",),
    each_file(_is_keras),
    file_by_file(_read_keras),
    side="truth",
)
