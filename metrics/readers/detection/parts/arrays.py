"""The per-image dictionaries of `boxes`, `labels` and `scores` that torchvision and torchmetrics use."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from metrics.core.arrays import as_written
from metrics.detection.geometry.shapes import ShapeKind, Shapes, around, stacked_shapes, turned
from metrics.messages import Message
from metrics.readers.detection.parts.annotations import Annotations, Image, place
from metrics.readers.detection.parts.array_shapes import SHAPE_KEYS, boxes_around, read_shapes
from metrics.readers.detection.parts.corners import to_corners
from metrics.readers.detection.parts.image_paths import image_name_in
from metrics.readers.detection.parts.request import Request
from metrics.readers.detection.parts.values import (
    BadRecord,
    as_size,
    encode,
    id_text,
    labels_of,
    missing,
    score_key,
)
from metrics.readers.files import limits

_LABEL_KEYS = ("labels", "class_labels")
_OPTIONAL = {"scores": np.nan, "area": np.nan, "iscrowd": 0, "difficult": 0}


def is_image_entry(value: Any) -> bool:
    return isinstance(value, Mapping) and ("boxes" in value or _has_shapes_alone(value))


def _has_shapes_alone(entry: Mapping[str, Any]) -> bool:
    return (
        "boxes" not in entry
        and any(key in entry for key in SHAPE_KEYS)
        and any(key in entry for key in _LABEL_KEYS)
    )


def without_batches(value: Any) -> Any:
    """A loop over a data loader collects a list of entries for each batch."""
    if not isinstance(value, list | tuple) or not all(isinstance(batch, list | tuple) for batch in value):
        return value
    entries = [entry for batch in value for entry in batch]
    return entries if entries and is_image_entry(entries[0]) else value


def read_arrays(name: str, entries: Sequence[Any] | Mapping[Any, Any], request: Request) -> Annotations:
    """A list of entries, or a mapping from image to entry. Tensors need no import of their library."""
    keyed = entries.items() if isinstance(entries, Mapping) else ((None, entry) for entry in entries)
    images, parts, texts = [], [np.zeros((0, 10))], []
    shaped = [(Shapes(), 0)]
    for at, (key, entry) in enumerate(keyed):
        images.append(_image(key, entry if isinstance(entry, Mapping) else {}))
        try:
            values, labels, own = _read_entry(entry)
        except BadRecord as bad:
            request.rejects.add(bad.at(name, place("record", at + 1)))
            continue
        parts.append(np.column_stack([values, np.full(len(values), at)]))
        texts += labels
        shaped.append((own, len(values)))
    values = np.concatenate(parts)
    codes, distinct = encode(texts)
    limits.check_classes(len(distinct), name)
    merged, classes = labels_of(distinct)
    image = values[:, 9].astype(np.int32)
    native: ShapeKind = next((own.native for own, _ in shaped if own.native != "box"), "box")
    shapes, numbers = replace(stacked_shapes(shaped), native=native), values[:, :4].copy()
    if (is_turned := ~np.isnan(values[:, 8])).any():
        radians = request.radians(values[is_turned, 8], "boxes", name)
        quads = np.full((len(values), 4, 2), np.nan) if shapes.quads is None else shapes.quads
        quads[is_turned] = turned(to_corners(numbers[is_turned], "cxcywh"), radians)
        shapes, numbers[is_turned] = replace(shapes, quads=quads), around(quads[is_turned])
    return Annotations(
        name=name,
        images=[each or Image(str(at)) for at, each in enumerate(images)],
        labels=classes,
        image=image,
        label=merged[codes],
        numbers=numbers,
        shapes=shapes,
        layout_is_fixed=native != "box",
        files=[name],
        file=np.zeros_like(image),
        record=image + 1,
        score=None if np.isnan(values[:, 4]).all() else values[:, 4].copy(),
        # torchmetrics takes an area of 0 to mean that of the box.
        area=np.where(values[:, 5] > 0, values[:, 5], np.nan),
        crowd=values[:, 6] > 0,
        difficult=values[:, 7] > 0,
        is_list=not isinstance(entries, Mapping),
        is_unnamed=None in images,
    )


def plain(value: Any) -> Any:
    """A tensor or an array as lists and numbers."""
    if hasattr(value, "tolist"):
        return value.tolist()
    return [plain(each) for each in value] if isinstance(value, list | tuple) else value


def _image(key: Any, entry: Mapping[str, Any]) -> Image | None:
    stated = plain(entry.get("image_id"))
    image_id = id_text(stated[0] if isinstance(stated, list) and len(stated) == 1 else stated)
    name = image_name_in(entry)
    if key is not None:
        name, image_id = (key, image_id) if isinstance(key, str) else (name, id_text(plain(key)) or str(key))
    size = as_size(plain(entry.get("width"))), as_size(plain(entry.get("height")))
    return Image(name, image_id, *size) if name or image_id else None


def _read_entry(entry: Any) -> tuple[np.ndarray, list[str], Shapes]:
    """Rows of a box, the optional columns and an angle; the labels; and the shapes."""
    if not is_image_entry(entry):
        raise missing("boxes")
    boxes, shapes = _boxes(entry, read_shapes(entry))
    columns: list[np.ndarray] = [boxes[:, :4]]
    count = len(columns[0])
    labels = plain(entry.get("labels", entry.get("class_labels", [] if not count else None)))
    texts = [id_text(label) for label in labels] if isinstance(labels, list) else [None]
    if None in texts:
        raise missing("labels")
    entry = {**entry, "scores": entry.get(score_key(entry, "scores"))}
    for key, default in _OPTIONAL.items():
        columns.append(
            np.full(count, default) if entry.get(key) is None else _floats(entry[key], key).ravel()
        )
    beside = (texts, *columns[1:], shapes.masks, shapes.keypoints)
    for key, column in zip(("labels", *_OPTIONAL, *SHAPE_KEYS), beside, strict=True):
        if column is not None and len(column) != count:
            problem = Message(
                "“boxes” has the length {count}, and “{key}” has {found}.",
                count=count,
                found=len(column),
                key=key,
            )
            raise BadRecord(problem)
    angles = boxes[:, 4] if boxes.shape[1] == 5 else np.full(count, np.nan)
    return np.column_stack([*columns, angles]), [text for text in texts if text], shapes


def _boxes(entry: Mapping[str, Any], shapes: Shapes) -> tuple[np.ndarray, Shapes]:
    """Rows of four numbers, or of a centre, a size and an angle."""
    if "boxes" not in entry:
        corners, native = boxes_around(shapes)
        return corners, replace(shapes, native=native)
    boxes = _floats(entry["boxes"], "boxes")
    if not boxes.size or boxes.shape[1:] == (4,):
        return boxes.reshape(-1, 4), shapes
    if boxes.shape[1:] == (5,) and np.isfinite(boxes[:, 4]).all():
        return boxes, replace(shapes, native="rotated")
    if boxes.shape[1:] in ((8,), (4, 2)):
        return around(boxes.reshape(-1, 4, 2)), replace(
            shapes, quads=boxes.reshape(-1, 4, 2), native="rotated"
        )
    raise BadRecord(Message("“boxes” has the shape {shape}, and not (n, 4).", shape=str(boxes.shape)))


def _floats(value: Any, key: str) -> np.ndarray:
    try:
        return as_written(_array(value)) if key == "scores" else _array(value).astype(float)
    except (TypeError, ValueError, OverflowError):
        raise missing(key) from None


def _array(value: Any) -> np.ndarray:
    """A tensor keeps its precision, which decides whether its 0.7 reaches a threshold of 0.7."""
    if isinstance(value, list | tuple) and value and hasattr(value[0], "dtype"):
        return np.array([_array(each) for each in value])
    if isinstance(value, np.ndarray | np.generic):
        return np.asarray(value)
    precision = re.search(r"\bfloat(16|32)", str(getattr(value, "dtype", "")))
    return np.asarray(plain(value), dtype=precision[0] if precision else float)
