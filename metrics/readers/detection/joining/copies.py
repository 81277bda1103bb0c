"""Boxes that repeat another exactly, as they do when a model runs twice into one folder."""

from __future__ import annotations

import math

import numpy as np

from metrics.core.arrays import Flags, Ints
from metrics.messages import Message, Notice, Repair, choose_among
from metrics.readers.detection.boxes.annotations import Annotations

_COPIED_SHARE = 0.1
_SAMPLED_BOXES = 20_000


def without_copies(boxes: Annotations, option: str) -> Annotations:
    """Whole images that are doubled are a question. Other copies may be meant, and many get a notice."""
    choice = boxes.options.copies
    if choice != "drop" and not _has_many_copies(boxes):
        return boxes
    is_copy, is_single = _copies(boxes)
    if choice == "drop":
        return boxes.take(~is_copy)
    values = {"file": boxes.name, "count": int(is_copy.sum()), "total": len(is_copy)}
    doubled = int((is_copy & ~np.isin(boxes.image, boxes.image[is_single])).sum())
    is_doubled = doubled > _COPIED_SHARE * len(is_copy) and np.count_nonzero(~is_copy & ~is_single) > 1
    if is_doubled and choice is None and not boxes.hints.is_from_version_1:
        problem = Message(
            "{count:,} of its {total:,} boxes are exact copies of others. YOLO appends to its text files, so "
            "a second run into one folder doubles every line.",
            count=values["count"],
            total=values["total"],
        )
        repairs = [
            Repair({option: "drop"}, Message("Each box counts once.")),
            Repair({option: "keep"}, Message("Score the file as it is.")),
        ]
        raise choose_among(problem, repairs, file=boxes.name)
    notice = Notice(
        "duplicate_boxes",
        "{file}: {count:,} box of {total:,} is an exact copy of another, and each copy counts. YOLO appends "
        "to its text files, so a second run into one folder doubles every line.",
        "{file}: {count:,} boxes of {total:,} are exact copies of others, and each copy counts. YOLO "
        "appends to its text files, so a second run into one folder doubles every line.",
        **values,
    )
    return boxes.noting(notice) if is_copy.any() else boxes


def _columns(boxes: Annotations) -> list[np.ndarray]:
    return [boxes.image, boxes.label, *boxes.numbers.T, *(() if boxes.score is None else [boxes.score])]


def _has_many_copies(boxes: Annotations) -> bool:
    """On images from all through the set, by one number for each box. Sorting all rows would be slow."""
    is_sampled = np.zeros(len(boxes.images), dtype=bool)
    is_sampled[:: len(boxes.image) // _SAMPLED_BOXES + 1] = True
    rows = np.flatnonzero(is_sampled[boxes.image])
    mixed = np.sort(sum(each[rows] * math.sqrt(at + 2.5) ** 3 for at, each in enumerate(_columns(boxes))))
    return bool(np.count_nonzero(mixed[1:] == mixed[:-1]) > _COPIED_SHARE * len(rows))


def _copies(boxes: Annotations) -> tuple[Flags, Flags]:
    """The rows that repeat an earlier one, and those that nothing repeats."""
    first = first_of_copies(boxes)
    return first != np.arange(len(first)), np.bincount(first)[first] == 1


def first_of_copies(boxes: Annotations) -> Ints:
    """For each row, the first that equals it."""
    quads = () if boxes.shapes.quads is None else boxes.shapes.quads.reshape(-1, 8).T
    rows = np.nan_to_num(np.column_stack([*_columns(boxes), *quads]))
    _, first, group = np.unique(rows, return_index=True, return_inverse=True, axis=0)
    return first[group]
