"""One image's dictionary of `boxes`, `labels` and `scores`, as torchvision and torchmetrics have it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from metrics.core.arrays import Flags, Floats, narrow_float, scalar_as_written
from metrics.detection.geometry.shapes import Shapes, around
from metrics.messages import Message
from metrics.readers.detection.arrays.array_shapes import SHAPE_KEYS, as_array, boxes_around, read_shapes
from metrics.readers.detection.arrays.library_objects import IS_SETTLED, as_entry, is_library_object
from metrics.readers.detection.boxes.annotations import Image
from metrics.readers.detection.boxes.image_paths import image_name_in
from metrics.readers.detection.boxes.values import BadRecord, as_size, id_text, missing, score_key

_LABEL_KEYS = ("labels", "class_labels")
_TRACK_KEYS = ("track_ids", "track_id", "tracker_id")
_OPTIONAL = ("scores", "area", "iscrowd", "difficult")


@dataclass(frozen=True, eq=False)
class ArrayEntry:
    """Copies, so that it keeps no tensor alive."""

    image: Image
    """Without a name or an id where the entry has none."""
    boxes: Floats
    labels: np.ndarray
    """Whole numbers, or else texts."""
    columns: Mapping[str, np.ndarray]
    """Those of `_OPTIONAL` that it has, `angle` and `track_ids`. Scores keep their precision."""
    shapes: Shapes
    names: Mapping[int, str] | None = None
    """Of all the model's classes."""
    seen_names: Mapping[int, str] | None = None
    """Of the classes in this image."""
    is_settled: bool = False

    def take(self, keep: Flags) -> ArrayEntry:
        columns = {key: column[keep] for key, column in self.columns.items()}
        shapes = self.shapes.take(keep)
        return replace(self, boxes=self.boxes[keep], labels=self.labels[keep], columns=columns, shapes=shapes)


def is_image_entry(value: Any) -> bool:
    if not isinstance(value, Mapping):
        return isinstance(value, ArrayEntry) or is_library_object(value)
    return (
        "boxes" in value
        or {"segments_info", "segmentation"} <= value.keys()
        or all(any(key in value for key in keys) for keys in (SHAPE_KEYS, _LABEL_KEYS))
    )


def read_entry(value: Any, box_format: str | None, key: Any = None) -> ArrayEntry:
    """`key` is the entry's, in a mapping from image to entry."""
    if isinstance(value, ArrayEntry):
        return value
    entry = as_entry(value, box_format)
    if not is_image_entry(entry):
        raise missing("boxes")
    boxes, shapes = _boxes(entry, read_shapes(entry))
    labels = _labels(entry.get("labels", entry.get("class_labels", None if len(boxes) else [])))
    given = {name: entry.get(score_key(entry, name) if name == "scores" else name) for name in _OPTIONAL}
    columns = {name: _floats(each, name).ravel() for name, each in given.items() if each is not None}
    if (ids := next((entry[key] for key in _TRACK_KEYS if entry.get(key) is not None), None)) is not None:
        columns["track_ids"] = _floats(ids, "track_ids").ravel()
    for name, column in {
        "labels": labels,
        **columns,
        "masks": shapes.masks,
        "keypoints": shapes.keypoints,
    }.items():
        if column is not None and len(column) != len(boxes):
            problem = Message(
                "“boxes” has the length {count}, and “{key}” has {found}.",
                count=len(boxes),
                found=len(column),
                key=name,
            )
            raise BadRecord(problem)
    if boxes.shape[1] == 5:
        columns["angle"] = boxes[:, 4]
    is_settled = IS_SETTLED in entry
    names, seen = (entry.get("names"), entry.get("seen_names")) if is_settled else (None, None)
    return ArrayEntry(image_of(entry, key), boxes[:, :4], labels, columns, shapes, names, seen, is_settled)


def plain(value: Any) -> Any:
    """A tensor or an array as lists and numbers."""
    if hasattr(value, "tolist"):
        return value.tolist()
    return [plain(each) for each in value] if isinstance(value, list | tuple) else value


def image_of(entry: Mapping[str, Any], key: Any) -> Image:
    stated = plain(entry.get("image_id"))
    image_id = id_text(stated[0] if isinstance(stated, list) and len(stated) == 1 else stated)
    name = image_name_in(entry)
    if key is not None:
        name, image_id = (key, image_id) if isinstance(key, str) else (name, id_text(plain(key)) or str(key))
    size = as_size(plain(entry.get("width"))), as_size(plain(entry.get("height")))
    fields = {key: plain(entry[key]) for key in ("video", "frame") if entry.get(key) is not None}
    return Image(name, image_id, *size, fields=fields or None)


def _labels(value: Any) -> np.ndarray:
    if isinstance(value, np.ndarray) or hasattr(value, "numpy"):
        array = as_array(value)
        if array.ndim == 1 and (
            array.dtype.kind in "iu"
            or (array.dtype.kind == "f" and np.isfinite(array).all() and not (array % 1).any())
        ):
            return array.astype(np.int64)
    labels = plain(value)
    texts = [id_text(label) for label in labels] if isinstance(labels, list) else [None]
    if None in texts:
        raise missing("labels")
    return np.array(texts, dtype=object)


def _boxes(entry: Mapping[str, Any], shapes: Shapes) -> tuple[np.ndarray, Shapes]:
    """Rows of four numbers, or of a centre, a size and an angle."""
    if "boxes" not in entry:
        corners, native = boxes_around(shapes)
        return corners, replace(shapes, native=native)
    boxes = _floats(entry["boxes"], "boxes")
    if not boxes.size or boxes.shape[1:] == (4,):
        return boxes.reshape(-1, 4), shapes
    if boxes.shape[1:] == (5,):
        boxes[~np.isfinite(boxes[:, 4]), :4] = np.nan
        return boxes, replace(shapes, native="rotated")
    if boxes.shape[1:] in ((8,), (4, 2)):
        return around(boxes.reshape(-1, 4, 2)), replace(
            shapes, quads=boxes.reshape(-1, 4, 2), native="rotated"
        )
    raise BadRecord(Message("“boxes” has the shape {shape}, and not (n, 4).", shape=str(boxes.shape)))


def _floats(value: Any, key: str) -> np.ndarray:
    try:
        if key == "scores" and isinstance(value, list | tuple) and len(set(map(type, value))) > 1:
            value = [scalar_as_written(each) for each in value]
        array = _array(value)
        is_narrow = key == "scores" and array.dtype in (np.float32, np.float16)
        return array.copy() if is_narrow else array.astype(float)
    except (TypeError, ValueError, OverflowError):
        raise missing(key) from None


def _array(value: Any) -> np.ndarray:
    """A tensor keeps its precision, which decides whether its 0.7 reaches a threshold of 0.7."""
    if isinstance(value, list | tuple) and value and hasattr(value[0], "dtype"):
        return np.array([_array(each) for each in value])
    if isinstance(value, np.ndarray | np.generic) or hasattr(value, "numpy"):
        return as_array(value)
    return np.asarray(plain(value), dtype=narrow_float(getattr(value, "dtype", None)) or float)
