"""Hugging Face's detection data sets: a row for each image, with its boxes under `objects`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from metrics.messages import Message
from metrics.readers.detection.boxes.annotations import Image
from metrics.readers.detection.boxes.image_paths import image_name_in
from metrics.readers.detection.boxes.request import BoxFormat, Models, Request
from metrics.readers.detection.boxes.values import (
    as_flag,
    as_number,
    as_size,
    entries,
    four_numbers,
    id_text,
    label_text,
    mapping,
    missing,
    other_fields,
    score_key,
)
from metrics.readers.detection.records.collector import Collector
from metrics.readers.detection.records.outlines import Outline
from metrics.readers.detection.records.per_image import first_record
from metrics.readers.detection.records.several_files import file_by_file
from metrics.readers.files.json_text import load_json
from metrics.readers.parsed import ParsedFile
from metrics.readers.recognise import each_file

_LABELS = ("category", "categories", "label", "labels", "category_id", "name")


def _objects(record: dict[str, Any]) -> list[Any]:
    """They are stored as a list of records, or as a record of lists."""
    found = record.get("objects")
    if not isinstance(found, dict):
        return entries(found, "objects")
    columns = {key: value for key, value in found.items() if isinstance(value, list)}
    if len(set(map(len, columns.values()))) > 1:
        raise missing("objects")
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _is_data_set(file: ParsedFile) -> bool:
    record = first_record(file)
    found = record.get("objects")
    is_named = (image_name_in(record) or "image_id" in record) and "frame_id" not in record
    first = found[0] if isinstance(found, list) and found else found
    return bool(is_named and (first == [] or (isinstance(first, dict) and "bbox" in first)))


def _read(file: ParsedFile, request: Request) -> Models:
    collector, value = Collector(request), file.json()
    with collector.file(file):
        for record in value if isinstance(value, list) else [value]:
            name, key = image_name_in(mapping(record, "objects")), id_text(record.get("image_id"))
            if name is None and key is None:
                raise missing("file_name")
            fields = other_fields(record, "objects", "image", "file_name", "image_id", "width", "height")
            size = as_size(record.get("width")), as_size(record.get("height"))
            image = collector.add_image(Image(name, key, *size, fields=fields))
            for each in _objects(record):
                with collector.record():
                    _add(collector, image, mapping(each, "objects"))
    # The documentation has COCO's layout, and several well-known data sets have corners.
    boxes = collector.finish(layouts=("xywh", "xyxy"), layout_is_fixed=False, numbers_may_be_names=False)
    if "area" in boxes.fields:
        boxes = replace(boxes, area=np.array([*map(as_number, boxes.fields["area"])]))
    about = file.parquet_metadata.get(b"huggingface") if file.syntax == "table" else None
    names = next(_class_names(load_json(about, file.name), []), None) if about else None
    return {"": boxes.hinted(own_names=dict(enumerate(map(str, names))) if names else None)}


def _class_names(feature: Any, path: list[Any]) -> Iterator[list[Any]]:
    """A Parquet file's schema has a `ClassLabel` under `objects`, in wrappers that differ by version."""
    if isinstance(feature, dict) and isinstance(feature.get("names"), list):
        yield from [feature["names"]] if "objects" in path and not set(path).isdisjoint(_LABELS) else ()
    elif isinstance(feature, dict | list):
        for key, inner in feature.items() if isinstance(feature, dict) else enumerate(feature):
            yield from _class_names(inner, [*path, key])


def _add(collector: Collector, image: int, found: dict[str, Any]) -> None:
    box = four_numbers(found.get("bbox"), "bbox")
    key, score = next((key for key in _LABELS if key in found), "category"), score_key(found, "score")
    collector.add(
        image,
        label_text(found.get(key), key),
        Outline(box, found.get("segmentation") or None),
        score=found.get(score),
        crowd=bool(as_flag(found.get("iscrowd"))),
        fields=other_fields(found, "bbox", "segmentation", "iscrowd", key, score),
    )


FORMAT = BoxFormat(
    "hugging-face",
    Message("Hugging Face data set"),
    Message("a row for each image, with bbox and category under objects"),
    ("json", "table"),
    each_file(_is_data_set),
    file_by_file(_read),
)
