"""COCO JSON: a full object or a results list, which Ultralytics' predictions.json also is."""

from __future__ import annotations

from typing import Any

import msgspec
import numpy as np

from metrics.messages import InputError, Message, Notice, examples
from metrics.readers.detection.parts.annotations import Annotations, Image, Label
from metrics.readers.detection.formats.coco_columns import Columns, check_records, read_columns
from metrics.readers.detection.parts.values import (
    Rejects,
    as_size,
    class_name,
    encode,
    id_text,
    labels_of,
    missing,
    whole_number,
)
from metrics.readers.detection.parts.collector import rotated_notice
from metrics.readers.files import limits
from metrics.readers.files.json_text import check_nesting, load_json
from metrics.readers.files.sources import File
from metrics.readers.files.text import as_utf8

_HEAD = 1 << 12


class Document(msgspec.Struct):
    annotations: msgspec.Raw = msgspec.Raw(b"[]")
    images: Any = None
    categories: Any = None


def read_results(file: File, rejects: Rejects) -> Annotations:
    data = as_utf8(file.read(), file.name)
    columns = read_columns(data, file.name, rejects)
    boxes = _box_set(file.name, Message("COCO results list"), columns, [], {}, rejects)
    is_rotated = b'"poly"' in data[:_HEAD] and b'"bbox"' not in data[:_HEAD]
    return boxes.noting(rotated_notice(file.name, len(boxes.image))) if is_rotated else boxes


def read_document(file: File, rejects: Rejects, *, is_truth: bool) -> Annotations:
    data = as_utf8(file.read(), file.name)
    check_nesting(data, file.name)
    try:
        document = msgspec.json.decode(data, type=Document)
        annotations = bytes(document.annotations)
        if not annotations.startswith(b"["):
            raise _not_a_list("annotations", file.name)
        columns = read_columns(annotations, file.name, rejects, is_truth=is_truth)
    except (msgspec.DecodeError, UnicodeError):
        value = load_json(data, file.name)
        document = Document(images=value.get("images"), categories=value.get("categories"))
        columns = check_records(
            _entries(value.get("annotations"), "annotations", file.name),
            file.name,
            rejects,
            is_truth=is_truth,
        )
    images = _listed_images(_entries(document.images, "images", file.name), file.name)
    categories = _listed_categories(_entries(document.categories, "categories", file.name), file.name)
    boxes = _box_set(file.name, Message("COCO JSON"), columns, images, categories, rejects)
    return _only_listed(boxes, len(images), len(categories)) if is_truth else boxes


def _box_set(
    name: str,
    kind: Message,
    columns: Columns,
    listed: list[Image],
    categories: dict[str, Label],
    rejects: Rejects,
) -> Annotations:
    limits.check_classes(max(len(categories), len(columns.categories)), name)
    known = {image.id: image for image in listed}
    used = [known.get(each) or Image(file_name or None, each) for each, file_name in columns.images]
    image_codes, images = encode([*listed, *used])
    unnamed_codes, unnamed = labels_of(columns.categories)
    used_labels = [
        categories.get(text) or unnamed[code]
        for text, code in zip(columns.categories, unnamed_codes, strict=True)
    ]
    label_codes, labels = encode([*categories.values(), *used_labels])
    unscored = np.isnan(columns.score)
    return Annotations(
        name=name,
        format=kind,
        images=images,
        labels=labels,
        image=image_codes[len(listed) :][columns.image],
        label=label_codes[len(categories) :][columns.category],
        numbers=columns.bbox,
        files=[name],
        file=np.zeros(len(unscored), dtype=np.int32),
        record=columns.record,
        score=None if unscored.all() and len(unscored) else columns.score,
        area=columns.area,
        crowd=columns.crowd,
        layouts=("xywh",),
    )


def _only_listed(boxes: Annotations, images: int, categories: int) -> Annotations:
    """pycocotools scores only the images and categories that the file lists."""
    if images and len(boxes.images) > images:
        notice = Notice(
            "annotations_unlisted",
            "{file}: annotations on images that it does not list are left out ({count:,}): {names}.",
            file=boxes.name,
            count=int((boxes.image >= images).sum()),
            names=examples(image.title for image in boxes.images[images:]),
        )
        boxes = boxes.take(boxes.image < images).changed(images=boxes.images[:images]).noting(notice)
    if categories and len(boxes.labels) > categories:
        notice = Notice(
            "annotations_unlisted",
            "{file}: annotations of categories that it does not list are left out ({count:,}): {names}.",
            file=boxes.name,
            count=int((boxes.label >= categories).sum()),
            names=examples(label.title for label in boxes.labels[categories:]),
        )
        boxes = boxes.take(boxes.label < categories).changed(labels=boxes.labels[:categories]).noting(notice)
    return boxes


def _entries(value: Any, key: str, file: str) -> list[Any]:
    if value is not None and not isinstance(value, list):
        raise _not_a_list(key, file)
    return value or []


def _not_a_list(key: str, file: str) -> InputError:
    return InputError(
        Message("“{key}” is not a list.", key=key), Message("Export it again as COCO JSON."), file=file
    )


def _entry_id(entry: Any, key: str, number: int, file: str) -> str:
    found = id_text(entry.get("id")) if isinstance(entry, dict) else None
    if found is None:
        raise missing("id").at(file, Message("entry {number} of “{key}”", number=number, key=key))
    return found


def _listed_images(entries: list[Any], file: str) -> list[Image]:
    images: dict[str, Image] = {}
    for number, entry in enumerate(entries, 1):
        key = _entry_id(entry, "images", number, file)
        name = id_text(entry.get("file_name") or entry.get("filename") or entry.get("coco_url"))
        image = Image(name, key, as_size(entry.get("width")), as_size(entry.get("height")))
        if images.setdefault(key, image).name != name:
            raise _shared_id(key, images[key].title, image.title, file)
    return list(images.values())


def _listed_categories(entries: list[Any], file: str) -> dict[str, Label]:
    categories: dict[str, Label] = {}
    for number, entry in enumerate(entries, 1):
        key = _entry_id(entry, "categories", number, file)
        class_id = whole_number(key)
        name = class_name(id_text(entry.get("name")) or "")
        label = Label(class_id, name or (key if class_id is None else None))
        if categories.setdefault(key, label) != label:
            raise _shared_id(key, categories[key].title, label.title, file)
    if len(set(categories.values())) < len(categories):
        return {key: Label(None, f"{label.title} ({key})") for key, label in categories.items()}
    return categories


def _shared_id(key: str, first: str, second: str, file: str) -> InputError:
    return InputError(
        Message("“{first}” and “{second}” have the same id, {id}.", first=first, second=second, id=key),
        Message("Give each its own id. Files that were merged need new ids."),
        file=file,
    )
