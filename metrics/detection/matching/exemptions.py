"""The objects that a protocol removes, and the detections that it never calls false."""

from __future__ import annotations

import numpy as np

from metrics.core.arrays import Flags, Ints
from metrics.detection.dataset import Dataset, Objects

ABSENT, NOT_EXHAUSTIVE = "neg_category_ids", "not_exhaustive_category_ids"


def repeated(truth: Objects) -> Flags:
    """The objects whose image, class and box an earlier one has. Crowds are no match for any."""
    rows = np.column_stack([truth.image, truth.label, truth.crowd, truth.corners])
    if truth.shapes.quads is not None:
        rows = np.column_stack([rows, np.nan_to_num(truth.shapes.quads.reshape(-1, 8))])
    order = np.lexsort(rows.T)
    is_repeat = np.zeros(len(truth), dtype=bool)
    is_repeat[order[1:]] = (rows[order[1:]] == rows[order[:-1]]).all(axis=1)
    return is_repeat


def lists_checked_classes(dataset: Dataset) -> bool:
    """Whether the truth says, as LVIS does, which classes were looked for on each image."""
    return bool({ABSENT, NOT_EXHAUSTIVE} & dataset.image_fields.keys())


def unverifiable(dataset: Dataset, group_keys: Ints, object_keys: Ints) -> Flags:
    """By image and class: it was not looked for there, or not all of its objects were labelled."""
    is_checked = np.isin(group_keys, np.append(object_keys, _listed(dataset, ABSENT)))
    return ~is_checked | np.isin(group_keys, _listed(dataset, NOT_EXHAUSTIVE))


def known_absent(dataset: Dataset, object_keys: Ints) -> Ints:
    """The images and classes, as keys, that were looked for and not found."""
    return np.setdiff1d(_listed(dataset, ABSENT), object_keys)


def _listed(dataset: Dataset, field: str) -> Ints:
    label_of = {class_id: label for label, class_id in enumerate(dataset.class_ids)}
    keys = [
        image * len(dataset.classes) + label_of[class_id]
        for image, listed in enumerate(dataset.image_fields.get(field, ()))
        if isinstance(listed, list | tuple)
        for class_id in listed
        if isinstance(class_id, int) and class_id in label_of
    ]
    return np.array(keys, dtype=np.int64)
