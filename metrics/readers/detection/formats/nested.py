"""JSON with lists of boxes at some depth, as FiftyOne, vision APIs and people's scripts write it.

Each box becomes a row of the plain table, with what the objects around it say.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from metrics.messages import InputError, Message, Notice, examples
from metrics.readers.detection.boxes.image_paths import image_name_in
from metrics.readers.detection.boxes.request import BoxFormat, Models, Request
from metrics.readers.detection.records.per_image import is_keyed
from metrics.readers.detection.records.several_files import combined
from metrics.readers.detection.tables.table_columns import box_roles, guess_roles
from metrics.readers.files import limits
from metrics.readers.parsed import ParsedFile
from metrics.readers.recognise import Files, each_file
from metrics.readers.tables.roles import heading_key

Record = dict[str, Any]
_BOX_OBJECTS = ("box", "bbox", "bndbox", "boundingbox", "box2d", "rectangle", "geometry", "coordinates")
_ABOUT_IMAGE = ("image", "metadata", "size", "data_row", "media_attributes")
_BOOKKEEPING = ("_cls", "_id")
"""FiftyOne's."""
_BOX_MODES = {"0": "xyxy", "1": "xywh"}
"""Detectron2's."""


class NestedRecord(NamedTuple):
    kind: Literal["box", "image", "other"]
    path: str
    """The keys that lead to it."""
    row: Record


@lru_cache(maxsize=256)
def _roles(*keys: str) -> dict[str, str]:
    return guess_roles([key for key in keys if key[:1].isalpha()])


def _spread(record: Record) -> Record:
    """With the attributes, and the numbers of a box that is an object of its own."""
    for key, inner in record.items():
        if isinstance(inner, dict) and heading_key(key) in (*_BOX_OBJECTS, "attributes"):
            return _spread(inner | {name: value for name, value in record.items() if name != key})
    return record


def _as_box(record: Record, classes: list[Any]) -> Record | None:
    row = _spread(record)
    roles = _roles(*row)
    if (box := box_roles(roles)) is None:
        return None
    if box == ("bbox",):
        numbers = row[roles["bbox"]]
        if not isinstance(numbers, list) or not numbers or isinstance(numbers[0], list | dict):
            return None
        is_fiftyone = "bounding_box" in row and ("_cls" in row or classes)
        layout = "xywh" if is_fiftyone else _BOX_MODES.get(str(row.get("bbox_mode")), roles["bbox"])
        row = {layout if key == roles["bbox"] else key: value for key, value in row.items()}
    row = {key: value for key, value in row.items() if key not in _BOOKKEEPING}
    is_position = type(row.get("label")) is int and row["label"] in range(len(classes))
    return row | {"label": classes[row["label"]]} if is_position else row


def _said_in(record: Record) -> Record:
    """What holds for every box below. A size there is the image's."""
    said: Record = {}
    for part in (*(record.get(key) for key in _ABOUT_IMAGE), record):
        if isinstance(part, dict):
            said |= {
                f"image_{key}" if key in ("width", "height") else key: value
                for key, value in part.items()
                if isinstance(value, str | int | float)
                and (key in ("width", "height") or (part is record and key not in _BOOKKEEPING))
            }
            if name := image_name_in(part):
                said = {key: value for key, value in said.items() if value != name} | {"image": name}
    return said


def _names_image(said: Record) -> bool:
    return not _roles(*said).keys().isdisjoint(("image", "image_id"))


def _under(said: Record, box: Record) -> Record:
    """A box's own class and score count before the image's, or the threshold that is noted above it."""
    above, own = _roles(*said), _roles(*box)
    overruled = [above[role] for role in ("label", "class_id", "score") if role in above and role in own]
    return {key: value for key, value in said.items() if key not in overruled} | box


def _count_images(entries: Iterable[NestedRecord]) -> int:
    return len({_image_of(row) for kind, _, row in entries if kind != "other"})


def _walk(value: Any, said: Record, path: str, classes: list[Any]) -> Iterator[NestedRecord]:
    if isinstance(value, list):
        for each in (each for each in value if isinstance(each, dict | list)):
            box = _as_box(each, classes) if isinstance(each, dict) else None
            yield (
                NestedRecord("other", path, {})
                if box is None
                else NestedRecord("box", path, _under(said, box))
            )
            yield from _walk(each, said, path, classes) if box is None else ()
    elif is_keyed(value) and not _names_image(said):
        for name, inner in value.items():
            # A key above several images is a model's name, or the like.
            below = list(_walk(inner, said, f"{path}.{name}".lstrip("."), classes))
            if _count_images(below) > 1:
                yield from below
            else:
                yield NestedRecord("image", path, own := said | {"image": name})
                yield from _walk(inner, own, path, classes)
    elif isinstance(value, dict):
        own = said | _said_in(value)
        if _image_of(own) != _image_of(said) and _names_image(own):
            yield NestedRecord("image", path, own)
        for key, inner in value.items():
            yield from _walk(inner, own, f"{path}.{key}".lstrip("."), classes)


def _is_nested(file: ParsedFile) -> bool:
    kinds = {kind: path for kind, path, _ in _walk(file.sample, {}, "", [])}
    is_cut = "image" in kinds or (isinstance(file.sample, dict) and {} in file.sample.values())
    if is_cut and "box" not in kinds:
        # A large file's sample may end before its first box.
        return bool(next((path for kind, path, _ in _walk(file.json(), {}, "", []) if kind == "box"), ""))
    return bool(kinds.get("box"))


def _read(files: Files, request: Request) -> Models:
    """A folder's files of one image each are one table. Several tables may be splits or models."""
    tables: defaultdict[Any, list[tuple[ParsedFile, list[NestedRecord]]]] = defaultdict(list)
    for file in files:
        entries = _entries_in(file)
        tables[file if _count_images(entries) > 1 else file.file.folder].append((file, entries))
    parts = []
    for (first, entries), *rest in tables.values():
        entries += (each for _, own in rest for each in own)
        parts.append((first.file, _models(entries, request.name if rest else first.name, request)))
    return parts[0][1] if len(parts) == 1 else combined(parts, request)


def _entries_in(file: ParsedFile) -> list[NestedRecord]:
    from metrics.readers.tables.table import ORIGIN

    value = file.json()
    if isinstance(value, dict) and "classes" in value and isinstance(value.get("labels"), dict):
        # FiftyOne's labels.json has its images as keys, and null for one without detections.
        samples = [{"image": name, "labels": found} for name, found in value["labels"].items()]
        value = {"classes": value["classes"], "": samples}
    classes = value.get("classes") if isinstance(value, dict) else None
    entries = list(_walk(value, {}, "", classes if isinstance(classes, list) else []))
    if not any(kind != "other" and _names_image(row) for kind, _, row in entries):
        entries.append(NestedRecord("image", "", {}))
    own = {"image": file.file.path}
    return [
        each._replace(row=each.row | ({} if _names_image(each.row) else own) | {ORIGIN: file.name})
        for each in entries
    ]


def _models(entries: list[NestedRecord], name: str, request: Request) -> Models:
    from metrics.readers.detection.tables.table_boxes import read_box_table
    from metrics.readers.tables.reading import from_records

    lists = defaultdict(list)
    for kind, path, row in entries:
        if kind == "box":
            lists[path].append(row)
    # FiftyOne keeps the truth and each model side by side. Only a model's boxes have scores.
    own = [
        path
        for path, rows in lists.items()
        if any("score" in _roles(*row) for row in rows) != request.is_truth
    ]
    paths = own or list(lists)
    if request.is_truth and len(paths) > 1:
        problem = Message("It has several lists of boxes: {names}.", names=examples(paths))
        raise InputError(problem, Message("Export only the one that is the ground truth."), file=name)
    limits.check_models(len(paths), name)
    images = {_image_of(row): row for kind, _, row in entries if kind == "image"}
    models = {}
    for path in paths or [""]:
        rows = lists[path] or [row | {"label": None, "bbox": None} for row in images.values()]
        filled = set(map(_image_of, rows))
        table = from_records(name, rows + [row for key, row in images.items() if key not in filled])
        for model, boxes in read_box_table(table, request).items():
            models[f"{path} {model}".strip() if len(paths) > 1 else model] = boxes
    listed = sum(kind != "image" and path in paths for kind, path, _ in entries)
    # The table takes a row whose box is under other keys than the rest for an image without boxes.
    if (count := listed - sum(len(boxes.image) for boxes in models.values()) - request.rejects.count) <= 0:
        return models
    notice = Notice(
        "shapes_skipped",
        "{file}: {count:,} record that lacks the box that the others have is left out.",
        "{file}: {count:,} records that lack the box that the others have are left out.",
        file=name,
        count=count,
    )
    return {model: boxes.noting(notice) for model, boxes in models.items()}


def _image_of(row: Record) -> tuple[str, ...]:
    roles = _roles(*row)
    return tuple(str(row[roles[role]]) for role in ("image", "image_id", "folder", "split") if role in roles)


FORMAT = BoxFormat(
    "nested",
    Message("Nested JSON"),
    Message("lists of records with a class and a box, inside a record for each image"),
    ("json",),
    each_file(_is_nested),
    _read,
    is_plain=True,
)
