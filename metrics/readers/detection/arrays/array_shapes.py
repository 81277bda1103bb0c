"""The masks, keypoints and rotated boxes of one image's dictionary of arrays."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from metrics.core.arrays import Floats, as_values
from metrics.detection.geometry.packed_rles import MOST_PIXELS
from metrics.detection.geometry.rle import CORNERS, HEIGHT, measure_rles, rle_of_image
from metrics.detection.geometry.shapes import ShapeKind, Shapes, around
from metrics.messages import Message
from metrics.readers.detection.boxes.values import BadRecord, missing

SHAPE_KEYS = ("masks", "keypoints")


def as_array(value: Any) -> np.ndarray:
    """A tensor may be on a GPU, carry gradients, or be of a type that NumPy lacks."""
    for step in ("detach", "cpu"):
        value = getattr(value, step)() if hasattr(value, step) else value
    try:
        return np.asarray(value.numpy() if hasattr(value, "numpy") else value)
    except TypeError:
        return np.asarray(value.tolist())


def read_shapes(entry: Mapping[str, Any]) -> Shapes:
    try:
        masks = [_mask(each) for each in _given(entry, "masks")]
    except (TypeError, ValueError, AttributeError):
        raise missing("masks") from None
    return Shapes(as_values(masks) if masks else None, None, _keypoints(_given(entry, "keypoints")))


def boxes_around(shapes: Shapes) -> tuple[Floats, ShapeKind]:
    """For an entry without boxes: those of its shapes, and which kind of shape gave them."""
    if shapes.masks is not None:
        facts = measure_rles(shapes.masks)
        if not (facts[:, HEIGHT] > 0).all():
            raise BadRecord(Message("Its mask is broken: the runs do not add up to its size."))
        return facts[:, CORNERS], "mask"
    if shapes.keypoints is None:
        return np.zeros((0, 4)), "box"
    points = shapes.keypoints[..., :2]
    is_shown = (shapes.keypoints[..., 2:] > 0) & np.isfinite(points)
    inside = np.nan_to_num(np.fmin.reduce(np.where(is_shown, points, np.nan), axis=1, keepdims=True))
    return around(np.where(is_shown, points, inside)), "keypoints"


def _given(entry: Mapping[str, Any], key: str) -> Any:
    value = entry.get(key)
    if value is not None and not hasattr(value, "__len__"):
        raise missing(key)
    return () if value is None else value


def _mask(value: Any) -> Any:
    """One at a time, so that only its RLE is kept. Probabilities count from above one half."""
    if isinstance(value, Mapping):
        counts = value.get("counts")
        counts = counts.decode() if isinstance(counts, bytes) else counts
        size = as_array(value.get("size")).tolist()
        return {"size": size, "counts": counts if isinstance(counts, str) else as_array(counts).tolist()}
    pixels = as_array(value)
    pixels = pixels[0] if pixels.ndim == 3 and len(pixels) == 1 else pixels
    if pixels.ndim != 2 or not 0 < pixels.size < MOST_PIXELS:
        raise BadRecord(
            Message("A mask has the shape {shape}, and not (height, width).", shape=str(pixels.shape))
        )
    return rle_of_image(pixels if pixels.dtype == bool else pixels > 0.5)


def _keypoints(value: Any) -> Floats | None:
    if not len(value):
        return None
    try:
        points = as_array(value).astype(float)
    except (TypeError, ValueError, AttributeError):
        raise missing("keypoints") from None
    if points.ndim == 2 and points.shape[1] % 3 == 0:
        points = points.reshape(len(points), -1, 3)
    if points.ndim != 3 or points.shape[2] not in (2, 3) or not points.size:
        raise BadRecord(
            Message("“keypoints” has the shape {shape}, and not (n, points, 3).", shape=str(points.shape))
        )
    # Without visibilities, a point at the origin is one that is not labelled.
    return points if points.shape[2] == 3 else np.dstack([points, 2.0 * (points != 0).any(axis=2)])
