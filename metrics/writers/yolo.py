"""Ultralytics' layout, zipped: data.yaml, and a text file for each image."""

from __future__ import annotations

import io
import re
import zipfile
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import yaml

from metrics.core.arrays import Floats
from metrics.core.unique_names import numbered
from metrics.writers.labels import ExportedLabel, Truth, whole_ids


def write(truth: Truth) -> bytes:
    """All lines are of one kind. YOLO cannot say that a region is ignored, so crowds are left out."""
    labels = [each for each in truth.labels if not each.crowd]
    places = _class_ids(truth)
    joints = max((len(each.keypoints) for each in labels if each.keypoints is not None), default=0)
    outlined = sum(each.polygon is not None for each in labels) > len(labels) / 2
    settings: dict[str, Any] = {"train": "images", "val": "images"}
    names = {at: truth.classes[label] for label, at in places.items()}
    settings |= {"names": {at: names.get(at, str(at)) for at in range(max(names, default=-1) + 1)}}
    settings |= {"kpt_shape": [joints, 3]} if joints else {}
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("data.yaml", yaml.safe_dump(settings, allow_unicode=True, sort_keys=False))
        for at, stem in enumerate(numbered([_stem(name) for name in truth.dataset.images])):
            size = np.array(truth.dataset.extent(at))
            rows = [
                (each, _numbers(each, size, joints, outlined))
                for each in truth.by_image[at]
                if not each.crowd
            ]
            lines = [" ".join([str(places[e.label]), *(f"{n:.8g}" for n in row)]) for e, row in rows]
            archive.writestr(f"labels/{stem}.txt", "".join(f"{line}\n" for line in lines))
    return packed.getvalue()


def _class_ids(truth: Truth) -> dict[int, int]:
    """A YOLO truth keeps its ids, which its models were trained on. Others count from 0."""
    labels, dataset = [label for label in truth.classes if label >= 0], truth.dataset
    if dataset.objects.format.startswith("yolo") and dataset.class_ids:
        return dict(zip(labels, whole_ids(dataset.class_ids[label] for label in labels), strict=True))
    return {label: at for at, label in enumerate(labels)}


def _stem(name: str) -> str:
    """An image's name comes from a user's file, and must not lead out of the folder."""
    path = PurePosixPath(*(part for part in re.split(r"[\\/]", name) if part.strip(".")), "")
    is_suffix = re.fullmatch(r"\.[A-Za-z][A-Za-z0-9]{1,3}", path.suffix)
    return str(path.with_suffix("") if is_suffix else path)


def _numbers(label: ExportedLabel, size: Floats, joints: int, outlined: bool) -> Floats:
    is_polygon = outlined and not joints
    around = label.corners[[0, 1, 2, 1, 2, 3, 0, 3]].reshape(4, 2)
    outline = (label.polygon if is_polygon and label.polygon is not None else around) / size
    if _is_refused(_box_around(outline)):
        outline = outline.clip(0, 1)
    if is_polygon:
        return outline.ravel()
    points = np.zeros((joints, 3))
    if label.keypoints is not None:
        points[: len(label.keypoints)] = label.keypoints / [*size, 1]
        points[_is_refused(points[:, :2])] = 0
    return np.concatenate([_box_around(outline), points.ravel()])


def _box_around(outline: Floats) -> Floats:
    low, high = outline.min(axis=0), outline.max(axis=0)
    return np.concatenate([(low + high) / 2, high - low])


def _is_refused(fractions: Floats) -> Any:
    """By row. For one such number, Ultralytics leaves the whole image out of training."""
    return ((fractions < -0.01) | (fractions > 1.01)).any(axis=-1)
