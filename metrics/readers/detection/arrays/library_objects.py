"""What other libraries hold for one image, as a dictionary of arrays. Each is known by its attributes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from metrics.readers.detection.arrays.array_shapes import as_array
from metrics.readers.detection.boxes.annotations import NORMALISED_BOUND
from metrics.readers.detection.boxes.corners import to_corners

IS_SETTLED = "boxes_are_pixel_corners"
"""An entry's key which says that its library fixes the layout."""


def is_library_object(value: Any) -> bool:
    return _is_ultralytics(value) or _is_supervision(value) or _is_rows_of_six(value)


def as_entry(value: Any, box_format: str | None) -> Any:
    if isinstance(value, Mapping):
        if "segments_info" in value and "segmentation" in value:
            return _hugging_face_segments(value)
        is_processed = "class_labels" in value and "orig_size" in value and "boxes" in value
        return _hugging_face(value) if is_processed and box_format in (None, "cxcywh") else value
    if _is_ultralytics(value):
        return _ultralytics(value)
    if _is_supervision(value):
        return _supervision(value)
    if _is_rows_of_six(value):
        rows = as_array(value)
        return {"boxes": rows[:, :4], "scores": rows[:, 4], "labels": rows[:, 5]}
    return value


def unwrapped(value: Any) -> Any:
    """A whole side as a list or a mapping, where it comes as pycocotools' `COCO`, a stream or a batch."""
    if hasattr(value, "getAnnIds") and isinstance(getattr(value, "dataset", None), Mapping):
        return value.dataset
    if is_library_object(value):
        return [value]
    shape: Any = getattr(value, "shape", ())
    is_batch = len(shape) == 3 and shape[2] == 6
    return list(value) if is_batch or (isinstance(value, Iterator) and not hasattr(value, "read")) else value


def _is_ultralytics(value: Any) -> bool:
    return hasattr(value, "orig_shape") and hasattr(value, "names") and hasattr(value, "boxes")


def _is_supervision(value: Any) -> bool:
    return hasattr(value, "xyxy") and hasattr(value, "class_id")


def _is_rows_of_six(value: Any) -> bool:
    shape: Any = getattr(value, "shape", ())
    return len(shape) == 2 and shape[1] == 6 and not hasattr(value, "columns")


def _ultralytics(result: Any) -> dict[str, Any]:
    height, width = result.orig_shape
    entry: dict[str, Any] = {"names": result.names, "width": width, "height": height, IS_SETTLED: True}
    # It makes up such names, again in each batch, for images that come from memory.
    if result.path and not re.fullmatch(r"image\d+\.jpg", str(result.path)):
        entry["file_name"] = str(result.path)
    is_rotated = getattr(result, "obb", None) is not None
    if (found := result.obb if is_rotated else result.boxes) is None:
        return entry
    entry |= {
        "boxes": found.xyxyxyxy if is_rotated else found.xyxy,
        "scores": found.conf,
        "labels": found.cls,
        "track_ids": getattr(found, "id", None),
    }
    if getattr(result, "masks", None) is not None:
        entry["masks"] = _without_letterbox(as_array(result.masks.data), height, width)
    if getattr(result, "keypoints", None) is not None and len(found.cls):
        entry["keypoints"] = result.keypoints.data
    return entry


def _without_letterbox(masks: np.ndarray, height: int, width: int) -> list[np.ndarray]:
    """Masks of the network's padded input, at the photo's size, as its `scale_masks` makes them."""
    if masks.shape[1:] == (height, width):
        return list(masks > 0.5)
    gain = min(masks.shape[1] / height, masks.shape[2] / width)
    rows, columns = _samples(height, masks.shape[1], gain), _samples(width, masks.shape[2], gain)
    scaled = []
    for mask in masks:
        # Only the rows and the columns that touch the mask are worked out.
        touched = [
            np.flatnonzero(filled[before] | filled[after])
            for filled, (before, after, _) in ((mask.any(axis=1), rows), (mask.any(axis=0), columns))
        ]
        values = mask.astype(np.float32)
        for (before, after, share), at in zip((rows, columns), touched, strict=True):
            values = (values[before[at]] * (1 - share[at, None]) + values[after[at]] * share[at, None]).T
        scaled.append(np.zeros((height, width), dtype=bool))
        scaled[-1][np.ix_(*touched)] = values > 0.5
    return scaled


def _samples(size: int, padded: int, gain: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each pixel along a side: the network's two that it lies between, and the second's share."""
    inner = max(round(size * gain), 1)
    start = round((padded - inner) / 2 - 0.1)
    place = ((np.arange(size) + 0.5) * inner / size - 0.5).clip(0, inner - 1)
    before = place.astype(int)
    return start + before, start + np.minimum(before + 1, inner - 1), (place - before).astype(np.float32)


def _supervision(found: Any) -> dict[str, Any]:
    data = getattr(found, "data", None) or {}
    labels, names = found.class_id, data.get("class_name")
    entry = {"boxes": data.get("xyxyxyxy", found.xyxy), "scores": found.confidence, IS_SETTLED: True}
    if labels is not None and names is not None:
        entry["seen_names"] = dict(zip(labels.tolist(), map(str, names), strict=True))
    elif labels is None:
        labels = names if names is not None else np.zeros(len(found.xyxy), dtype=int)
    tracks = getattr(found, "tracker_id", None)
    return entry | {"labels": labels, "masks": getattr(found, "mask", None), "track_ids": tracks}


def _hugging_face(labels: Mapping[str, Any]) -> Mapping[str, Any]:
    """An image processor gives normalised centres and sizes, and areas of the resized image."""
    boxes, size = as_array(labels["boxes"]), as_array(labels["orig_size"])
    if size.shape != (2,) or boxes.dtype.kind != "f" or boxes.shape[1:] != (4,):
        return labels
    if np.abs(boxes).max(initial=0) > NORMALISED_BOUND:
        return labels
    height, width = size.tolist()
    corners = to_corners(boxes.astype(float), "cxcywh") * [width, height, width, height]
    area = None
    if "area" in labels and "size" in labels:
        area = as_array(labels["area"]) * (height * width / as_array(labels["size"]).prod())
    kept = {key: labels[key] for key in ("class_labels", "image_id", "iscrowd") if key in labels}
    if "masks" in labels and (masks := as_array(labels["masks"])).ndim == 3:
        rows, columns = (
            ((np.arange(own) + 0.5) * resized / own).astype(int)
            for own, resized in zip((height, width), masks.shape[1:], strict=True)
        )
        kept["masks"] = [mask[rows][:, columns] for mask in masks]
    return kept | {"boxes": corners, "area": area, "width": width, "height": height, IS_SETTLED: True}


def _hugging_face_segments(found: Mapping[str, Any]) -> dict[str, Any]:
    """Instance segmentation gives a map of segment ids, or a stack with a binary map for each."""
    segments = found["segments_info"]
    maps = as_array(found["segmentation"]) if segments else np.zeros((0, 1, 1))
    return {
        "masks": maps if maps.ndim == 3 else [maps == each["id"] for each in segments],
        "labels": [each["label_id"] for each in segments],
        "scores": [each["score"] for each in segments],
    }
