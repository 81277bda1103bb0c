"""Create ML's JSON, which LabelImg and Roboflow write too. `x` and `y` are a box's centre."""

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
    score_key,
)
from metrics.readers.detection.records.collector import Collector
from metrics.readers.detection.records.outlines import Outline
from metrics.readers.detection.records.per_image import first_inner, first_record, read_records
from metrics.readers.detection.records.several_files import file_by_file
from metrics.readers.parsed import ParsedFile
from metrics.readers.recognise import each_file

_IMAGE_KEYS = ("imagefilename", "imageFilename", "image")
_LIST_KEYS = ("annotation", "annotations")


def _is_create_ml(file: ParsedFile) -> bool:
    is_named = any(isinstance(first_record(file).get(key), str) for key in _IMAGE_KEYS)
    box = first_inner(file, *_LIST_KEYS).get("coordinates") if is_named else None
    return isinstance(box, dict) and box.keys() >= {"x", "y", "width", "height"}


def _add(collector: Collector, name: str, record: dict[str, Any]) -> None:
    image = collector.image_named(next(filter(None, (id_text(record.get(k)) for k in _IMAGE_KEYS)), name))
    for found in (each for key in _LIST_KEYS for each in entries(record.get(key), key)):
        with collector.record():
            box = mapping(found, "annotations").get("coordinates")
            score = score_key(found, "confidence")
            collector.add(
                image,
                label_text(found.get("label"), "label"),
                Outline(numbers_in(box, "coordinates", "x", "y", "width", "height")),
                score=found.get(score),
                fields=other_fields(found, "label", "coordinates", score),
            )


FORMAT = BoxFormat(
    "create-ml",
    Message("Create ML JSON"),
    Message("a list of records with imagefilename or image, and annotations with coordinates"),
    ("json",),
    each_file(_is_create_ml),
    # Create ML can be told to measure from a corner, so the layout may be overruled.
    file_by_file(
        lambda file, request: read_records(_add, layouts=("cxcywh",), layout_is_fixed=False)([file], request)
    ),
)
