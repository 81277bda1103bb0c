"""Recall by what an object is like: its size, its shape and how crowded it is."""

from __future__ import annotations

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import cached

from metrics.core import lazy_pandas as pd
from metrics.core.arrays import Floats, Ints, expand_ranges, ratios, running_total, stable_order
from metrics.detection.dataset import ALL_CLASSES, Dataset
from metrics.detection.geometry.overlaps import chunks_of, pair_iou
from metrics.detection.matching.matcher import Matcher
from metrics.detection.point_result import PointResult
from metrics.messages import Message


@dataclass(frozen=True, eq=False)
class Grouping:
    """A division of the objects into a few groups."""

    title: Message
    names: tuple[Message, ...]
    group: Ints
    """By object."""

    def recall(self, point: PointResult) -> pd.DataFrame:
        """A row per group: `objects`, `tp` and `recall`, over the selected classes."""
        objects, found = self.counts(point)
        return pd.DataFrame({"objects": objects, "tp": found, "recall": ratios(found, objects)})

    def counts(self, point: PointResult) -> tuple[Ints, Ints]:
        """By group: its objects, and how many of them are found."""
        evaluation = point.evaluation
        counted = evaluation.matcher.counted & evaluation.selected[evaluation.dataset.objects.label]
        objects, found = (
            np.bincount(self.group[chosen], minlength=len(self.names))
            for chosen in (counted, counted & ~point.is_missed)
        )
        return objects, found


def groupings(matcher: Matcher) -> dict[str, Grouping]:
    """By `size`, `shape`, `overlap` and `company`. The first two need boxes in pixels."""
    dataset = matcher.dataset
    in_pixels = {"size": by_size(matcher), "shape": _by_shape(dataset)} if dataset.in_pixels else {}
    return in_pixels | {"overlap": _by_overlap(dataset), "company": _by_company(dataset)}


def by_size(matcher: Matcher) -> Grouping:
    bands = matcher.protocol.size_bands
    group = np.digitize(matcher.dataset.objects.area, [band.low for band in bands[1:]])
    return Grouping(Message("Size in pixels"), tuple(band.title for band in bands), group)


def _by_shape(dataset: Dataset) -> Grouping:
    width, height = (dataset.objects.corners[:, 2:] - dataset.objects.corners[:, :2]).T
    names = (Message("tall (> 1:2)"), Message("about square"), Message("wide (> 2:1)"))
    return Grouping(Message("Shape"), names, 1 + (width > 2 * height).astype(int) - (height > 2 * width))


@cached(WeakKeyDictionary(), key=lambda dataset: dataset)
def _by_overlap(dataset: Dataset) -> Grouping:
    names = (Message("no overlap"), Message("IoU < 0.3"), Message("IoU ≥ 0.3"))
    overlap = _closest_neighbour(dataset)
    return Grouping(Message("Overlap with a neighbour"), names, (overlap > 0).astype(int) + (overlap >= 0.3))


def _by_company(dataset: Dataset) -> Grouping:
    truth = dataset.objects
    per_image = np.bincount(truth.image[truth.label != ALL_CLASSES], minlength=len(dataset.images))
    names = (Message("1 or 2"), Message("3 to 9"), Message("10 or more"))
    return Grouping(Message("Objects in the image"), names, np.digitize(per_image[truth.image], (3, 10)))


def _closest_neighbour(dataset: Dataset) -> Floats:
    """Each object's largest IoU with another object."""
    truth = dataset.objects
    objects = np.flatnonzero(truth.label != ALL_CLASSES)
    objects = objects[stable_order(truth.image[objects])]
    image, corners = truth.image[objects], truth.corners[objects]
    later = np.arange(1, len(objects) + 1)
    ends = running_total(np.bincount(image, minlength=len(dataset.images)))[image + 1]
    closest = np.zeros(len(truth))
    count = ends - later
    for chunk in chunks_of(count):
        row, column = np.repeat(later[chunk] - 1, count[chunk]), expand_ranges(later[chunk], count[chunk])
        iou = pair_iou(corners.take(row, axis=0), corners.take(column, axis=0))
        np.maximum.at(closest, objects[row], iou)
        np.maximum.at(closest, objects[column], iou)
    return closest
