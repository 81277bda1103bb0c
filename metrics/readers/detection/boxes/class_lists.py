"""Class names from a names file, a `data.yaml`, a label map or a Python list."""

from __future__ import annotations

import csv
import os
import re
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from metrics.core.spelling import one_spelling
from metrics.detection.dataset import ALL_CLASSES
from metrics.messages import InputError, Message, examples
from metrics.readers.detection.boxes.annotations import Annotations, Label, Names
from metrics.readers.detection.boxes.values import class_name, encode, whole_number
from metrics.readers.files import limits
from metrics.readers.files.file import File
from metrics.readers.files.json_text import load_json
from metrics.readers.files.sources import open_source
from metrics.readers.files.text import split_lines
from metrics.readers.files.yaml_text import load_yaml

_NAMES_FILE = re.compile(
    r"(.*\.names|_?darknet\.labels|_?(predefined_)?(class(es)?|labels?|names|obj)([_-]?(names|list))?\.txt"
    r"|classes\.csv|.*class-descriptions.*\.csv)",
    re.IGNORECASE,
)
_NUMBERED = re.compile(r"(\d{1,9})\s*[:,;=\s]\s*(\S.*)")
_YAML_NAMES = re.compile(r"""(^|[\r\n{,]) *["']?names["']?\s*:""")
_CODE = re.compile(r"/[mg]/\w+|n\d{8}")
"""Open Images' and ImageNet's."""
_LARGEST_FILE = 1 << 22


def is_names_file(file: File) -> bool:
    if file.suffix in (".yaml", ".yml"):
        return bool(_YAML_NAMES.search(file.text() if file.size < _LARGEST_FILE else ""))
    return _NAMES_FILE.fullmatch(file.base) is not None


def read_names(source: Any, encoding: str | None = None) -> dict[Any, str]:
    """The name of each class id, or of each code."""
    if isinstance(source, Mapping):
        return _by_id(source, None)
    is_list = isinstance(source, list | tuple) and all(isinstance(each, str) for each in source)
    if is_list:
        return _by_id(source, None)
    file = source if isinstance(source, File) else names_file(source, encoding)
    if file.size > _LARGEST_FILE:
        limits.check_classes(file.read().count(b"\n"), file.name)
        raise _no_names(file.name)
    text = file.text()
    if file.suffix == ".json":
        return _by_id(_names_in(load_json(text.encode(), file.name)), file.name)
    if file.suffix in (".yaml", ".yml") or _YAML_NAMES.search(text):
        return _by_id(_names_in(load_yaml(text, file.name)), file.name)
    return _by_id(_names_in_lines(text, file.name), file.name)


def with_names(boxes: Annotations, names: Names) -> Annotations:
    """Name the truth's bare ids, and declare the classes that it has no object of."""
    if are_codes(names):
        return with_codes_named(boxes, names)
    if any(label.id is None or label.name for label in boxes.labels):
        return boxes
    if spells_names(boxes, names):
        ids = {name: key for key, name in names.items()}
        labels = [Label(ids[label.title], label.title) for label in boxes.labels]
    else:
        labels = [Label(label.id, names.get(label.id or 0)) for label in boxes.labels]
    if nameless := [at for at, label in enumerate(labels) if label.name is None and at in boxes.label]:
        raise boxes.error_at(
            int((boxes.label == nameless[0]).argmax()),
            Message(
                "Class {ids} has no name: the names go from {low} to {high}.",
                ids=examples(labels[at].id for at in nameless),
                low=min(names),
                high=max(names),
            ),
            Message("Give the names that these labels were made with (--truth-class-names)."),
        )
    used = {label.id for label in labels}
    return boxes.changed(labels=[*labels, *(Label(*each) for each in names.items() if each[0] not in used)])


def is_code(name: str) -> bool:
    return _CODE.fullmatch(name) is not None


def are_codes(names: Names) -> bool:
    return isinstance(next(iter(names), None), str)


def with_codes_named(boxes: Annotations, names: Names) -> Annotations:
    codes, labels = encode(Label(label.id, names.get(label.name, label.name)) for label in boxes.labels)
    return boxes.changed(labels=labels, label=np.append(codes, np.int32(ALL_CLASSES))[boxes.label])


def with_one_spelling(boxes: Annotations) -> Annotations:
    """Names that differ only in their Unicode form or their letters' width are one class."""
    spelling = one_spelling(label.name for label in boxes.labels if label.name and label.id is None)
    return with_codes_named(boxes, spelling) if spelling else boxes


def spells_names(boxes: Annotations, names: Names) -> bool:
    """Whether the labels only look like ids, as those of a dataset of digits do."""
    return boxes.hints.numbers_may_be_names and {label.title for label in boxes.labels} <= set(names.values())


def names_file(source: Any, encoding: str | None) -> File:
    opened = open_source(source, encoding)
    named = [file for file in opened.files if is_names_file(file)]
    return named[0] if len(named) == 1 and not os.path.isfile(opened.name) else opened.only_file()


def _names_in(value: Any) -> Any:
    if isinstance(value, dict):
        value = next((value[key] for key in ("names", "id2label", "categories") if key in value), value)
    if isinstance(value, list) and all(isinstance(each, dict) for each in value):
        return {str(each.get("id")): each.get("name") for each in value}
    return value


def _names_in_lines(text: str, file: str) -> list[str] | dict[str, str]:
    items = re.findall(r"item\s*\{([^{}]*)\}", text)
    if items:
        ids = [re.search(r"\bid\s*:\s*(\d+)", item) for item in items]
        names = [re.findall(r"name\s*:\s*['\"](.*?)['\"]", item) for item in items]
        return {key[1]: name[-1] for key, name in zip(ids, names, strict=True) if key and name}
    every_line = [line.strip() for line in split_lines(text)]
    filled = [at for at, line in enumerate(every_line) if line and not line.startswith("# ")]
    lines = [every_line[at] for at in filled]
    pairs = [row for row in csv.reader(lines) if len(row) == 2]
    if len(pairs) == len(lines) and all(_CODE.fullmatch(code) for code, _ in pairs[1:] or pairs):
        return {code: name for code, name in pairs if _CODE.fullmatch(code)}
    if len(pairs) == len(lines) > 1 and all(key.strip().isdigit() and not n.isdigit() for n, key in pairs):
        return {key.strip(): name for name, key in pairs}  # RetinaNet's classes.csv.
    numbered = [match for line in lines if (match := _NUMBERED.fullmatch(line))]
    first = int(numbered[0][1]) if numbered else None
    if len(numbered) == len(lines) == len({match[1] for match in numbered}) and first in (0, 1):
        # “1 euro” and “2 euro” are names, as the repeated word shows.
        by_id = {match[1]: match[2] for match in numbered}
        if len(set(by_id.values())) == len(by_id):
            return by_id
    gaps = [after - before - 1 for before, after in pairwise(filled)]
    blank = [
        at + 1 for at, gap in zip(filled, gaps, strict=False) if gap > min(gaps) and not every_line[at + 1]
    ]
    if blank:
        raise InputError(
            Message("A blank line among the names may or may not stand for a class id."),
            Message("Remove it, or put a name there."),
            file=file,
            place=Message("line {number}", number=blank[0] + 1),
        )
    return [name.strip() for name in lines[0].split(",")] if len(lines) == 1 else lines


def _by_id(value: Any, file: str | None) -> dict[Any, str]:
    if not value or not isinstance(value, Mapping | list | tuple):
        raise _no_names(file)
    if isinstance(value, Mapping) and all(_CODE.fullmatch(str(key)) for key in value):
        return {str(key): class_name(str(name)) for key, name in value.items()}
    limits.check_classes(len(value), file)
    names = {}
    for key, name in value.items() if isinstance(value, Mapping) else enumerate(value):
        class_id = whole_number(str(key))
        if class_id is None or not isinstance(name, str | int):
            raise _no_names(file)
        names[class_id] = class_name(str(name))
    return names


def _no_names(file: str | None) -> InputError:
    return InputError(
        Message("It holds no list of class names."),
        Message("Give a text file with one name on each line, or a data.yaml with “names”."),
        file=file,
    )
