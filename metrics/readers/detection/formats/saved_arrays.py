"""torchvision's lists of `boxes`, `labels` and `scores` for each image, saved as JSON."""

from __future__ import annotations

from metrics.messages import Message
from metrics.readers.detection.parts.array_entry import is_image_entry
from metrics.readers.detection.parts.arrays import read_arrays
from metrics.readers.detection.parts.image_paths import image_name_in
from metrics.readers.detection.parts.per_image import first_record
from metrics.readers.detection.parts.request import BoxFormat, Models, Request
from metrics.readers.detection.parts.several_files import file_by_file
from metrics.readers.detection.parts.values import missing
from metrics.readers.parsed import ParsedFile
from metrics.readers.recognise import each_file


def _is_arrays(file: ParsedFile) -> bool:
    value = file.sample
    is_mapping = isinstance(value, dict) and bool(value) and all(map(is_image_entry, value.values()))
    boxes = first_record(file).get("boxes")
    return is_mapping or (isinstance(boxes, list) and all(isinstance(each, list) for each in boxes))


def _read(file: ParsedFile, request: Request) -> Models:
    value = file.json()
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
