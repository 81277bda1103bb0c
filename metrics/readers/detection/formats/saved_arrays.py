"""torchvision's lists of `boxes`, `labels` and `scores` for each image, saved as JSON."""

from __future__ import annotations

from typing import Any

from metrics.messages import Message
from metrics.readers.detection.arrays.array_entry import is_image_entry
from metrics.readers.detection.arrays.arrays import read_arrays
from metrics.readers.detection.boxes.image_paths import image_name_in
from metrics.readers.detection.boxes.request import BoxFormat, Models, Request
from metrics.readers.detection.boxes.values import missing
from metrics.readers.detection.records.per_image import first_record, is_keyed
from metrics.readers.detection.records.several_files import file_by_file
from metrics.readers.parsed import ParsedFile
from metrics.readers.recognise import each_file

_USUAL_KEYS = {
    "boxes": ("boxes", "pred_boxes", "bboxes", "xyxy"),
    "labels": ("labels", "class_labels", "class_name", "pred_classes", "class_id", "class_ids", "classes"),
}


def _renamed(entry: Any) -> Any:
    """With torchvision's keys for Detectron2's, supervision's and the like. MMDetection's are its own."""
    if not isinstance(entry, dict) or entry.keys() >= {"labels", "scores", "bboxes"}:
        return entry
    found = {
        usual: next((entry[key] for key in keys if isinstance(entry.get(key), list)), None)
        for usual, keys in _USUAL_KEYS.items()
    }
    boxes, labels = found.values()
    return entry | found if boxes is not None and labels is not None and len(boxes) == len(labels) else entry


def _is_arrays(file: ParsedFile) -> bool:
    value = file.sample
    is_mapping = isinstance(value, dict) and bool(value) and all(map(is_image_entry, value.values()))
    boxes = _renamed(first_record(file)).get("boxes")
    return is_mapping or (isinstance(boxes, list) and all(isinstance(each, list) for each in boxes))


def _read(file: ParsedFile, request: Request) -> Models:
    value = _renamed(file.json())
    if isinstance(value, list):
        value = [*map(_renamed, value)]
    elif is_keyed(value):
        value = {key: _renamed(entry) for key, entry in value.items()}
    if is_image_entry(value):
        value = [value] if image_name_in(value) or "image_id" in value else {file.file.path: value}
    if not isinstance(value, list | dict):
        raise missing("boxes")
    return {"": read_arrays(file.name, value, request)}


FORMAT = BoxFormat(
    "arrays",
    Message("Arrays for each image"),
    Message("an object with boxes, labels and scores for each image"),
    ("json",),
    each_file(_is_arrays),
    file_by_file(_read),
)
