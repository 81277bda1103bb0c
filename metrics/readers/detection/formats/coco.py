"""COCO JSON: a full object, or a results list as Ultralytics, Detectron2, MMDetection and SAHI write it."""

from __future__ import annotations

from typing import Any

import numpy as np

from metrics.detection.matching.exemptions import ABSENT
from metrics.detection.origin import Origin
from metrics.messages import InputError, Message, Notice, examples
from metrics.readers.detection.boxes.annotations import NORMALISED_BOUND, Annotations, Hints, Image, Label
from metrics.readers.detection.boxes.image_paths import image_name_in
from metrics.readers.detection.boxes.request import BoxFormat, Models, Request
from metrics.readers.detection.boxes.values import (
    BadRecord,
    as_size,
    class_name,
    encode,
    entries,
    id_text,
    labels_of,
    missing,
    other_fields,
    whole_number,
)
from metrics.readers.detection.records.coco_records import CocoRecords
from metrics.readers.detection.records.per_image import first_record
from metrics.readers.detection.records.several_files import file_by_file
from metrics.readers.files import limits
from metrics.readers.files.json_text import load_json
from metrics.readers.parsed import ParsedFile
from metrics.readers.recognise import each_file

_MODEL_KEYS = ("model", "model_name", "model_version")


def _is_document(file: ParsedFile) -> bool:
    keys = file.sample.keys() if isinstance(file.sample, dict) else set()
    if keys >= {"images", "categories"} or "annotations" not in keys or keys & {"data", "item", "image"}:
        return keys >= {"images", "categories"}
    # Other tools call one image's boxes “annotations” too.
    found = file.sample["annotations"]
    first = found[0] if isinstance(found, list) and found else None
    return not isinstance(first, dict) or "images" in keys or "image_id" in first


def _is_results(file: ParsedFile) -> bool:
    is_list = isinstance(file.sample, list) and not file.is_json_lines
    keys = first_record(file).keys() if is_list else set()
    return keys >= {"image_id", "category_id"} and not keys & {"x1", "xmin", "x"}


def _read_results(file: ParsedFile, request: Request) -> Models:
    if not isinstance(file.sample, list):
        raise BadRecord(Message("It is not a list of records."))
    return _by_model(_boxes(file, file.data, [], {}, request), request)


def _read_document(file: ParsedFile, request: Request) -> Models:
    members = dict(file.members())
    annotations = members.pop("annotations", None if "images" in members else b"")
    document = {key: load_json(bytes(raw), file.name) for key, raw in members.items()}
    if annotations is not None and bytes(memoryview(annotations)[:4]) == b"null":
        annotations = None
    if annotations is not None and bytes(memoryview(annotations)[:1]) != b"[":
        raise missing("annotations")
    images = _listed_images(entries(document.get("images"), "images"), file.name)
    declared = entries(document.get("categories"), "categories")
    categories = _listed_categories(declared, file.name)
    boxes = _boxes(file, b"[]" if annotations is None else annotations, images, categories, request)
    if not request.is_truth:
        return _by_model(boxes, request)
    about = {
        categories[str(id_text(each["id"]))].title: other_fields(each, "id", "name") for each in declared
    }
    boxes = _only_listed(boxes, len(images), len(categories))
    says_pixels = boxes.area is not None and bool((boxes.area <= NORMALISED_BOUND**2).all())
    notice = Notice(
        "lvis_rules",
        "{file} is in LVIS's format, whose rules are not applied: they leave out detections of classes that "
        "were not checked on an image, so their AP is higher. To apply them, set the protocol "
        "(--protocol lvis).",
        file=file.name,
    )
    is_lvis = any(ABSENT in each for each in document.get("images") or ())
    return {"": boxes.changed(class_fields=about).hinted(says_pixels=says_pixels).noting(*[notice] * is_lvis)}


def _boxes(
    file: ParsedFile, data: Any, listed: list[Image], categories: dict[str, Label], request: Request
) -> Annotations:
    records = CocoRecords(data, file.name, request)
    # For one image, SAHI writes no id at all.
    lone = None if listed or records.has("image_id") else file.file.path
    image, image_keys = records.keys("image_id", ("file_name", "image_name"), lone)
    label, class_keys = records.keys("category_id", ("category_name",))
    limits.check_classes(max(len(categories), len(class_keys)), file.name)
    numbers, shapes = records.geometry()
    images, positions = list(listed), {each.id: at for at, each in enumerate(listed)}
    image_codes = []
    for key, name in image_keys:
        image_codes.append(positions.get(key, len(images)))
        if key not in positions and (key or name):
            images.append(Image(name, key))
    codes, bare = labels_of([key or name or "0" for key, name in class_keys])
    used = [
        categories.get(key) or (Label(bare[code].id, class_name(name)) if name else bare[code])
        for (key, name), code in zip(class_keys, codes, strict=True)
    ]
    label_codes, labels = encode([*categories.values(), *used])
    boxes = Annotations(
        images=images,
        labels=labels,
        image=np.array(image_codes, dtype=np.int32)[image],
        label=label_codes[len(categories) :][label],
        numbers=numbers,
        origin=Origin(file.name, record=np.arange(1, records.count + 1, dtype=np.int32)),
        score=records.scores(),
        area=records.areas(),
        crowd=records.crowds(),
        difficult=records.difficult() if request.is_truth else None,
        shapes=shapes,
        fields=records.fields(),
        hints=Hints(layouts=("xywh",)),
    )
    records.report_faults()
    return boxes.take(~records.is_bad) if records.is_bad.any() else boxes


def _by_model(boxes: Annotations, request: Request) -> Models:
    """Only a key that has several values tells models apart."""
    keys = [] if request.is_truth else [key for key in _MODEL_KEYS if key in boxes.fields]
    columns = [[*map(id_text, boxes.fields[key])] for key in keys]
    telling = [column for column in columns if len(set(column) - {None}) > 1]
    codes, names = encode(" ".join(filter(None, row)) or "unnamed" for row in zip(*telling, strict=True))
    limits.check_models(len(names), boxes.name)
    return {name: boxes.take(codes == at) for at, name in enumerate(names)} if len(names) > 1 else {"": boxes}


def _only_listed(boxes: Annotations, images: int, categories: int) -> Annotations:
    """pycocotools scores only the images and categories that the file lists."""
    if images and len(boxes.images) > images:
        notice = Notice(
            "annotations_unlisted",
            "{file}: {count:,} annotation on an image that it does not list is left out: {names}.",
            "{file}: {count:,} annotations on images that it does not list are left out: {names}.",
            file=boxes.name,
            count=int((boxes.image >= images).sum()),
            names=examples(image.title for image in boxes.images[images:]),
        )
        boxes = boxes.take(boxes.image < images).changed(images=boxes.images[:images]).noting(notice)
    if categories and len(boxes.labels) > categories:
        notice = Notice(
            "annotations_unlisted",
            "{file}: {count:,} annotation of a category that it does not list is left out: {names}.",
            "{file}: {count:,} annotations of categories that it does not list are left out: {names}.",
            file=boxes.name,
            count=int((boxes.label >= categories).sum()),
            names=examples(label.title for label in boxes.labels[categories:]),
        )
        boxes = boxes.take(boxes.label < categories).changed(labels=boxes.labels[:categories]).noting(notice)
    return boxes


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
        name = name or image_name_in(entry)
        fields = other_fields(entry, "id", "file_name", "filename", "width", "height")
        if ABSENT in entry:
            # Even an empty list says that the truth follows LVIS's rules.
            fields.setdefault(ABSENT, [])
        image = Image(name, key, as_size(entry.get("width")), as_size(entry.get("height")), fields=fields)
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


DOCUMENT = BoxFormat(
    "coco",
    Message("COCO JSON"),
    Message("an object with images, annotations and categories"),
    ("json",),
    each_file(_is_document),
    file_by_file(_read_document),
    side="truth",
)
RESULTS = BoxFormat(
    "coco-results",
    Message("COCO results list"),
    Message("a list of records with image_id and category_id"),
    ("json",),
    each_file(_is_results),
    file_by_file(_read_results),
    side="output",
)
