"""Datumaro's JSON, which CVAT exports too."""

from __future__ import annotations

from typing import Any

import numpy as np

from metrics.detection.geometry.rle import rle_boxes
from metrics.messages import Message
from metrics.readers.detection.boxes.annotations import Image
from metrics.readers.detection.boxes.corners import to_corners
from metrics.readers.detection.boxes.request import BoxFormat, Models, Request
from metrics.readers.detection.boxes.values import (
    as_size,
    entries,
    finite,
    id_text,
    label_text,
    mapping,
    missing,
    other_fields,
)
from metrics.readers.detection.records.collector import Collector
from metrics.readers.detection.records.outlines import Outline, ellipse, polygon, rectangle
from metrics.readers.detection.records.several_files import file_by_file
from metrics.readers.parsed import ParsedFile
from metrics.readers.recognise import each_file


def _read(file: ParsedFile, request: Request) -> Models:
    document, collector = mapping(file.json(), "items"), Collector(request)
    declared = mapping(mapping(document.get("categories"), "categories").get("label", {}), "label").get(
        "labels"
    )
    names = [label_text(mapping(each, "labels").get("name"), "name") for each in entries(declared, "labels")]
    for name in names:
        collector.declare(name)
    with collector.file(file):
        for item in entries(document.get("items"), "items"):
            about = mapping(mapping(item, "items").get("image", {}), "image")
            height, width = map(as_size, [*entries(about.get("size"), "size"), 0, 0][:2])
            fields = other_fields(mapping(item.get("attr", {}), "attr"))
            image = collector.add_image(
                Image(label_text(item.get("id"), "id"), None, width, height, fields=fields)
            )
            for shape in entries(item.get("annotations"), "annotations"):
                with collector.record():
                    _add(collector, image, mapping(shape, "annotations"), names)
    return {"": collector.finish()}


def _add(collector: Collector, image: int, shape: dict[str, Any], names: list[str]) -> None:
    kind, said = str(shape.get("type")), mapping(shape.get("attributes", {}), "attributes")
    if kind not in ("bbox", "polygon", "mask", "ellipse"):
        collector.skipped[kind] += 1
        return
    if shape.get("label_id") not in range(len(names)):
        raise missing("label_id")
    numbers = [finite(each, kind) for each in entries(shape.get("bbox") or shape.get("points"), kind)]
    degrees = finite(said.get("rotation", 0), "rotation")
    if kind == "mask":
        outline = Outline(rle_boxes([shape.get("rle")])[0], shape.get("rle"))
    elif kind == "polygon" and numbers and len(numbers) % 2 == 0:
        outline = polygon(np.reshape(numbers, (-1, 2)))
    elif kind == "ellipse" and len(numbers) == 4:
        start, end = np.reshape(numbers, (2, 2))
        outline = ellipse((start + end) / 2, (end - start) / 2, degrees)
    elif len(numbers) == 4:
        outline = rectangle(to_corners(np.array([numbers]), "xywh")[0], degrees)
    else:
        raise missing(kind)
    if not said.get("outside"):
        fields = other_fields({"id": shape.get("id"), **said}, "rotation", "score", "is_crowd")
        label, crowd = names[int(shape["label_id"])], bool(said.get("is_crowd"))
        group = id_text(shape.get("group") or None)
        collector.add(image, label, outline, score=said.get("score"), crowd=crowd, fields=fields, group=group)


FORMAT = BoxFormat(
    "datumaro",
    Message("Datumaro JSON"),
    Message("an object with categories and items"),
    ("json",),
    each_file(lambda file: isinstance(file.sample, dict) and file.sample.keys() >= {"categories", "items"}),
    file_by_file(_read),
    side="truth",
)
