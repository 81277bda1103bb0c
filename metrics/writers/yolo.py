"""Ultralytics' layout, zipped: data.yaml, and a text file for each image."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
import yaml

from metrics.core.arrays import Floats
from metrics.core.unique_names import numbered
from metrics.core.zips import zipped
from metrics.messages import Message
from metrics.readers.detection.boxes.image_paths import stem
from metrics.writers.labels import JOINED_PARTS, TRACED_MASKS, ExportedLabel, Truth

LineKind = Literal["box", "polygon", "rotated", "pose"]
_LARGEST_ID = 10_000
"""data.yaml must name every id up to the largest."""


def write(truth: Truth) -> bytes:
    """All lines are of one kind. YOLO cannot say that a region is ignored, so crowds are left out."""
    ids, kind, joints = _class_ids(truth), line_kind(truth), max(truth.joints.values(), default=0)
    splits = [_split_key(each) for each in truth.splits]
    folders = {each: f"/{each}" if len(set(splits)) > 1 else "" for each in splits}
    # Ultralytics wants both keys. An empty one keeps it from training on the images that it is scored on.
    settings: dict[str, Any] = {"train": None, "val": None}
    settings |= {split: f"images{folder}" for split, folder in folders.items()}
    names = {at: truth.classes[label] for label, at in ids.items()}
    settings["names"] = {at: names.get(at, str(at)) for at in range(max(names, default=-1) + 1)}
    settings |= {"kpt_shape": [joints, 3]} if joints else {}
    files = {"data.yaml": yaml.safe_dump(settings, allow_unicode=True, sort_keys=False).encode()}
    paths = [
        f"{folders[split]}/{_stem(name)}" for split, name in zip(splits, truth.dataset.images, strict=True)
    ]
    for path, labels in zip(numbered(paths), truth.by_image, strict=True):
        rows = ((ids[each.label], *numbers_of(truth, each, kind)) for each in labels if not each.crowd)
        files[f"labels{path}.txt"] = "".join(
            " ".join(f"{n:.8g}" for n in row) + "\n" for row in rows
        ).encode()
    return zipped(files)


def losses(truth: Truth) -> Iterator[Message]:
    objects, kind = truth.dataset.objects, line_kind(truth)
    if count := int(objects.crowd.sum()):
        yield Message(
            "{count:,} crowd or ignored region is left out.",
            "{count:,} crowds and ignored regions are left out.",
            count=count,
        )
    if objects.difficult.any():
        yield Message("Difficult objects become ordinary ones.")
    if objects.fields:
        yield Message("Ids and attributes are left out.")
    if objects.format.startswith("yolo") and not _keeps_ids(truth):
        yield Message("The classes are numbered anew from 0, since their ids are too large to list.")
    if kind in ("box", "pose") and (objects.shapes.masks is not None or objects.shapes.quads is not None):
        yield Message("All lines must be of one kind, so outlines become the boxes around them.")
    if kind == "polygon":
        yield from [TRACED_MASKS] * truth.has_pixel_masks + [JOINED_PARTS] * truth.has_several_parts


def line_kind(truth: Truth) -> LineKind:
    objects, shapes = truth.dataset.objects, truth.dataset.objects.shapes
    if shapes.keypoints is not None:
        return "pose"
    rows = np.flatnonzero(~objects.crowd).tolist()
    if shapes.masks is not None and 2 * sum(bool(shapes.mask(row)) for row in rows) > len(rows):
        return "polygon"
    return "box" if shapes.quads is None else "rotated"


def numbers_of(truth: Truth, label: ExportedLabel, kind: LineKind) -> Floats:
    """What follows the class on a line."""
    size = np.array(truth.dataset.extent(label.image))
    own = {"polygon": lambda: label.polygon, "rotated": lambda: label.quad}.get(kind, lambda: None)()
    outline = (label.frame if own is None else own) / size
    if _is_refused(_box_around(outline)):
        outline = outline.clip(0, 1)
    if kind in ("polygon", "rotated"):
        return outline.ravel()
    points = np.zeros((max(truth.joints.values()) if kind == "pose" else 0, 3))
    if label.keypoints is not None and kind == "pose":
        points[: len(label.keypoints)] = label.keypoints / [*size, 1]
        points[_is_refused(points[:, :2])] = 0
    return np.concatenate([_box_around(outline), points.ravel()])


def _split_key(split: str) -> str:
    return next((key for key in ("train", "test") if split.startswith(key)), "val")


def _keeps_ids(truth: Truth) -> bool:
    """A YOLO truth keeps its ids, which its models were trained on. Others count from 0."""
    ids = [each for each in truth.dataset.class_ids if each is not None]
    is_yolo = truth.dataset.objects.format.startswith("yolo")
    return is_yolo and bool(ids) and min(ids) >= 0 and max(ids) <= _LARGEST_ID


def _class_ids(truth: Truth) -> dict[int, int]:
    labels, ids = [label for label in truth.classes if label >= 0], truth.dataset.class_ids
    kept = {at: own for at in labels if (own := ids[at]) is not None} if _keeps_ids(truth) else {}
    rest = (label for label in labels if label not in kept)
    return kept | {label: at for at, label in enumerate(rest, max(kept.values(), default=-1) + 1)}


def _stem(name: str) -> str:
    """An image's name comes from a user's file, and must not lead out of the folder."""
    parts = [part for part in re.split(r"[\\/]", name) if part.strip(".")] or ["image"]
    return "/".join([*(part for part in parts[:-1] if part not in ("images", "labels")), stem(parts[-1])])


def _box_around(outline: Floats) -> Floats:
    low, high = outline.min(axis=0), outline.max(axis=0)
    return np.concatenate([(low + high) / 2, high - low])


def _is_refused(fractions: Floats) -> Any:
    """By row. For one such number, Ultralytics leaves the whole image out of training."""
    return ((fractions < -0.01) | (fractions > 1.01)).any(axis=-1)
