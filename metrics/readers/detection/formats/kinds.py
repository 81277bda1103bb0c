"""What each file of a source is, judged by its content."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

import msgspec

from metrics.messages import InputError
from metrics.readers.detection.parts.class_lists import is_names_file
from metrics.readers.detection.parts.arrays import is_image_entry
from metrics.readers.detection.formats.label_studio import is_task
from metrics.readers.detection.formats.text_files import DEVKIT_NAME, first_rows
from metrics.readers.detection.parts.text_rows import has_numbers, is_box_row
from metrics.readers.detection.parts.image_paths import is_photo_name
from metrics.readers.files.json_text import is_json_lines, load_json
from metrics.readers.files.sources import BINARY_TABLE_STARTS, File
from metrics.readers.files.text import as_utf8, decode
from metrics.readers.files.xml_text import load_xml, root_tag
from metrics.readers.tables.json_tables import frame_records

_TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".xlsx", ".xls", ".ods", ".parquet", ".jsonl", ".ndjson")
_HEAD = 1 << 16
_NUMPY_HEADER = re.compile(r"# (image|img|frame)(_?id)?([ ,\t][a-z]\w*){5,}[\r\n]+\d\.\d+e\+", re.IGNORECASE)


class Kind(Enum):
    COCO = auto()
    RESULTS = auto()
    VOC = auto()
    CVAT = auto()
    LABELME = auto()
    LABEL_STUDIO = auto()
    PER_IMAGE = auto()
    DEVKIT = auto()
    TABLE = auto()
    ARRAYS = auto()
    NAMES = auto()
    IMAGE_LIST = auto()
    EMPTY = auto()
    OTHER = auto()


_XML_ROOTS = {"annotation": Kind.VOC, "annotations": Kind.CVAT}


@dataclass
class Contents:
    files: defaultdict[Kind, list[File]] = field(default_factory=lambda: defaultdict(list))
    damaged: list[tuple[File, InputError]] = field(default_factory=list)


def sort_files(files: Sequence[File]) -> Contents:
    contents = Contents()
    for file in files:
        try:
            contents.files[_kind_of(file, is_alone=len(files) == 1)].append(file)
        except InputError as error:
            if len(files) == 1:
                raise
            contents.damaged.append((file, error))
    # A file without boxes is an image without objects, where it lies among such files or they are all empty.
    empty = [file for file in contents.files.pop(Kind.EMPTY, []) if file.suffix == ".txt"]
    if contents.files.get(Kind.PER_IMAGE) or (empty and set(contents.files) <= {Kind.NAMES, Kind.IMAGE_LIST}):
        contents.files[Kind.PER_IMAGE] = sorted(
            [*contents.files[Kind.PER_IMAGE], *empty], key=lambda f: f.path
        )
    return contents


def _kind_of(file: File, *, is_alone: bool) -> Kind:
    if file.suffix == ".txt" and DEVKIT_NAME.fullmatch(file.stem):
        return Kind.DEVKIT
    if not is_alone and file.suffix not in (*_TABLE_SUFFIXES, ".txt", ".xml", ".json"):
        return (
            Kind.NAMES
            if file.suffix in (".names", ".labels", ".yaml", ".yml") and is_names_file(file)
            else Kind.OTHER
        )
    head = file.read(512)
    if head.startswith(BINARY_TABLE_STARTS):
        return Kind.TABLE
    start = decode(head, file.name).lstrip()
    if not start and not decode(file.read(_HEAD), file.name).strip():
        return Kind.EMPTY
    if file.suffix == ".xml" or start.startswith(("<?xml", "<annotation", "<!")):
        return _XML_ROOTS.get(root_tag(start) or "") or _xml_kind(file)
    if file.suffix == ".json" or "".join(start.split()).startswith(('{"', "[{", "[]")):
        return _json_kind(file)
    return Kind.TABLE if file.suffix in _TABLE_SUFFIXES or _NUMPY_HEADER.match(start) else _text_kind(file)


def _xml_kind(file: File) -> Kind:
    """From the whole file, so that a damaged one does not pass for clutter."""
    return _XML_ROOTS.get(load_xml(file).tag.lower(), Kind.OTHER)


def _text_kind(file: File) -> Kind:
    rows = first_rows(file, 2048)
    if not rows:
        return Kind.EMPTY
    if is_names_file(file) and not any(map(is_box_row, rows)):
        return Kind.NAMES
    if not any(map(has_numbers, rows)):
        is_list = all(len(row) == 1 or is_photo_name(row[-1]) for row in rows)
        return Kind.IMAGE_LIST if is_list else Kind.TABLE
    # VOC's lists for single classes, and KITTI's camera matrices.
    if "ImageSets/" in file.path or rows[0][0] == "P0:":
        return Kind.OTHER
    heading = [word.casefold() for row in rows[:3] if not has_numbers(row) for word in row]
    is_headed = len(heading) > 4 and not (
        heading[0] in ("class", "label", "class_id", "cls") and len(heading) < 7
    )
    return Kind.TABLE if is_headed or any(map(is_photo_name, rows[0][:2])) else Kind.PER_IMAGE


def _json_kind(file: File) -> Kind:
    head = decode(file.read(_HEAD), file.name).lstrip()
    if head.startswith("["):
        try:
            return _list_kind([json.JSONDecoder().raw_decode(head[1:].lstrip())[0]])
        except (ValueError, RecursionError):
            pass
    data = as_utf8(file.read(), file.name)
    if is_json_lines(data):
        return Kind.TABLE
    try:
        keys = msgspec.json.decode(data, type=dict[str, msgspec.Raw])
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        keys = {}
    if "annotations" in keys and "data" not in keys:
        return Kind.COCO
    if "shapes" in keys:
        return Kind.LABELME
    value = load_json(data, file.name)
    return _list_kind(value) if isinstance(value, list) else _object_kind(value)


def _object_kind(value: Any) -> Kind:
    if not isinstance(value, dict):
        return Kind.OTHER
    if is_task(value):
        return Kind.LABEL_STUDIO
    if "annotations" in value or {"images", "categories"} <= set(value):
        return Kind.COCO
    if "shapes" in value:
        return Kind.LABELME
    if value and all(map(is_image_entry, value.values())):
        return Kind.ARRAYS
    if frame_records(value) is not None:
        return Kind.TABLE
    is_table = all(isinstance(each, list) for each in value.values()) or {"x1", "bbox", "xmin"} & set(value)
    return Kind.TABLE if value and is_table else Kind.OTHER


def _list_kind(entries: list[Any]) -> Kind:
    if not entries:
        return Kind.RESULTS
    first = entries[0]
    if not isinstance(first, dict):
        return Kind.OTHER
    if "category_id" in first and "image_id" in first and not {"x1", "xmin", "x"} & set(first):
        return Kind.RESULTS
    if is_task(first):
        return Kind.LABEL_STUDIO
    return Kind.ARRAYS if is_image_entry(first) else Kind.TABLE
