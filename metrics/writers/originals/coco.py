"""COCO: the entries of `annotations`."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import count
from typing import Any

from metrics.readers.detection.boxes.options import ANGLES
from metrics.readers.detection.boxes.values import as_number, id_text, whole_number
from metrics.writers.coco import shapes_of
from metrics.writers.labels import ExportedLabel, short
from metrics.writers.originals.changes import Change, Originals, no_place_for
from metrics.writers.originals.json_spans import JsonSpan


def apply(originals: Originals, changes: Sequence[Change]) -> None:
    document = cache(lambda path: JsonSpan.root(originals.open(path)))

    def listed(path: str, key: str) -> list[JsonSpan]:
        return found.items if (found := document(path).members.get(key)) else []

    removed: dict[str, set[int]] = defaultdict(set)
    added: dict[str, list[Any]] = defaultdict(list)
    images = cache(lambda path: {id_text(each.value["id"]): each.value for each in listed(path, "images")})
    ids = cache(lambda path: count(_largest_id(originals, listed(path, "annotations")) + 1))
    for change in changes:
        if change.record and change.new:
            path = change.record.path
            _edit(
                originals,
                listed(path, "annotations")[change.record.number],
                change,
                listed(path, "categories"),
            )
        elif change.record:
            removed[change.record.path].add(change.record.number)
        elif change.new:
            path, image_id = _image_in(originals, change.image, images, listed)
            like: dict[str, Any] = next((each.value for each in listed(path, "annotations")), {})
            id = next(ids(path))
            record = {"id": str(id) if isinstance(like.get("id"), str) else id, "image_id": image_id}
            record |= _category(originals, change.new.label, like, listed(path, "categories"))
            added[path].append(record | _new_annotation(originals, change.new, like))
    for path in {*removed, *added}:
        annotations = document(path).members.get("annotations")
        if annotations and annotations.file.text[annotations.start] == "[":
            annotations.edit_list(removed[path], added[path])
        else:
            document(path).update({"annotations": added[path]})


def _largest_id(originals: Originals, records: Sequence[JsonSpan]) -> int:
    """Among all splits, and among this file's annotations that were left out."""
    read = originals.read.fields.get("id")
    ids = [] if read is None else read.tolist()
    if len(records) != len(ids):
        ids += [each.value.get("id") for each in records if isinstance(each.value, dict)]
    return max((whole_number(id_text(each) or "") or 0 for each in ids), default=0)


def _image_in(originals: Originals, at: int, images: Any, listed: Any) -> tuple[str, Any]:
    """Its file, and its id as that file writes it."""
    image, paths = originals.images[at], originals.label_paths
    if record := originals.example(image=at):
        return record.path, listed(record.path, "annotations")[record.number].value["image_id"]
    for path in paths:
        entry = images(path).get(image.id)
        name = entry and f"{path.rpartition('/')[0]}/{entry.get('file_name') or entry.get('filename')}"
        if entry and (len(paths) == 1 or name.lstrip("/") == image.name):
            return path, entry["id"]
    raise no_place_for(image)


def _category(
    originals: Originals, label: int, like: dict[str, Any], listed: Sequence[JsonSpan]
) -> dict[str, Any]:
    """By its id, unless this file numbers the classes otherwise."""
    id, name = originals.class_id(label), originals.class_name(label)

    def fit(entry: dict[str, Any]) -> tuple[bool, bool]:
        return name in (id_text(entry.get("name")), id_text(entry["id"])), id_text(entry["id"]) == str(id)

    best = max((each.value for each in listed), key=fit, default=None)
    own = best["id"] if best and any(fit(best)) else name if id is None else id
    return {"category_id": own} | ({"category_name": name} if "category_name" in like else {})


def _edit(originals: Originals, record: JsonSpan, change: Change, categories: Sequence[JsonSpan]) -> None:
    assert change.old and change.new
    like: dict[str, Any] = record.value
    values: dict[str, Any] = {}
    if change.is_relabelled:
        values |= _category(originals, change.new.label, like, categories)
    if change.is_moved:
        values |= _place(originals, change.new, like)
        if "area" in like and change.new.area != change.old.area:
            values["area"] = short(change.new.area)
        if change.is_reshaped and like.get("segmentation"):
            values["segmentation"] = shapes_of(originals.after, change.new, with_mask=True)["segmentation"]
    if "attributes" in values and like.get("attributes"):
        record.members["attributes"].update(values.pop("attributes"))
    record.update(values)


def _new_annotation(originals: Originals, label: ExportedLabel, like: dict[str, Any]) -> dict[str, Any]:
    with_mask = originals.before.shapes.masks is not None
    record = _place(originals, label, like) | {"area": short(label.area), "iscrowd": 0}
    record |= {"segmentation": []} if "segmentation" in like else {}
    record |= {"bbox_mode": like["bbox_mode"]} if "bbox_mode" in like else {}
    return record | shapes_of(originals.after, label, with_mask=with_mask)


def _place(originals: Originals, label: ExportedLabel, like: dict[str, Any]) -> dict[str, Any]:
    """The box and its angle, under the keys that `like` has for them."""
    box, layout = label.rectangle, "xyxy" if as_number(like.get("bbox_mode")) == 0 else None
    angle = short(math.radians(box.degrees) / ANGLES[originals.read.options.angles or "radians"])
    centred, attributes = [*map(short, (*box.centre, box.width, box.height))], like.get("attributes")
    if isinstance(like.get("bbox"), list) and len(like["bbox"]) == 5:
        return {"bbox": [*centred, angle]}
    values: dict[str, Any] = {}
    if "poly" in like:
        values["poly"] = [*map(short, (label.frame if label.quad is None else label.quad).ravel())]
        values |= {"rbox": [*centred, short(math.radians(box.degrees))]} if "rbox" in like else {}
    elif key := next((key for key in ("angle", "rotation") if key in like), None):
        values[key] = angle
    elif label.is_tilted or (isinstance(attributes, dict) and "rotation" in attributes):
        values["attributes"] = {"rotation": short(box.degrees)}
    corners = label.corners if "poly" in like else box.upright
    return {"bbox": [*map(short, originals.box_numbers(corners, layout))], **values}
