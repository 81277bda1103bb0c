"""What the models together say of each label, and the objects that they see where no label fits."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from metrics.core.arrays import Flags, Floats, Ints, first_highest, running_total, stable_order
from metrics.detection.dataset import ALL_CLASSES, Dataset, Objects
from metrics.detection.geometry.overlaps import area_of, find_candidates, overlap

FITS = 0.5
TOUCHES = 0.1
LEAST_TRUST = 0.04
DETECTIONS_PER_OBJECT = 8
"""A model's lowest scores beyond this many say next to nothing, and would take most of the time."""


class ImageBoxes(NamedTuple):
    image: Ints
    corners: Floats


class Pairs(NamedTuple):
    first: Ints
    """Ascending, and for each from best overlap to worst."""
    second: Ints
    iou: Floats

    def where(self, kept: Flags) -> Pairs:
        return Pairs(self.first[kept], self.second[kept], self.iou[kept])


@dataclass(frozen=True, eq=False)
class UnlabelledDetections:
    """Detections that no label of their class fits."""

    image: Ints
    label: Ints
    corners: Floats
    trust: Floats
    """How often such a detection has a label; of several models, the mean, with 0 for one that is silent."""
    models: Ints
    """How many models see it."""


@dataclass(frozen=True, eq=False)
class LabelEvidence:
    """By object, and each a mean over the models."""

    support: Floats
    """The trust of the best detection of its class that fits it."""
    fit: Floats
    """The best overlap of any detection of its class."""
    attention: Floats
    """The most that any detection, of any class, is trusted and overlaps it."""
    class_seen: Floats
    """The trust of the best detection of its class anywhere on its image."""
    unlabelled: UnlabelledDetections


def touching(first: ImageBoxes, second: ImageBoxes, floor: float, *, share_of_first: bool = False) -> Pairs:
    """The pairs on one image whose IoU, or else the share of the first that is covered, reaches `floor`."""
    if not len(first.image) or not len(second.image):
        return Pairs(np.zeros(0, dtype=int), np.zeros(0, dtype=int), np.zeros(0))
    count = np.bincount(second.image, minlength=int(first.image.max()) + 1)
    own_area, other_area = area_of(first.corners), area_of(second.corners)

    def measure(rows: Ints, row: Ints, paired: Ints) -> Floats:
        own = rows.take(row)
        corners = first.corners.take(own, axis=0), second.corners.take(paired, axis=0)
        return overlap(*corners, own_area.take(own), other_area.take(paired), over_first=share_of_first)

    rows, starts = np.arange(len(first.image)), running_total(count)[first.image]
    found = find_candidates(rows, starts, count[first.image], stable_order(second.image), measure, floor)
    return Pairs(np.repeat(found.detection, np.diff(found.start)), found.object, found.iou)


def highest(index: Ints, values: Floats, size: int) -> Floats:
    """The highest of the values at each index, and 0 where there is none."""
    result = np.zeros(size)
    np.maximum.at(result, index, values)
    return result


def logit(chance: Floats) -> Floats:
    chance = np.clip(chance, 0.005, 0.995)
    return np.log(chance / (1 - chance))


def logistic(log_odds: Floats) -> Floats:
    return 1 / (1 + np.exp(-log_odds))


def size_bands(corners: Floats, bands: int = 8) -> Ints:
    """About equally full, so that they need no unit."""
    areas = area_of(corners)
    edges = np.quantile(areas, np.arange(1, bands) / bands) if len(areas) else areas
    return np.searchsorted(edges, areas)


def adjusted(expected: Floats, happened: Floats, group: Ints, prior: float = 3.0) -> Floats:
    """Chances, moved towards what happened in each group as far as the group's size warrants."""
    surplus = np.bincount(group, happened - expected)
    weight = np.bincount(group, expected * (1 - expected))
    return logistic(logit(expected) + (surplus / (weight + prior))[group])


def gather(datasets: Sequence[Dataset]) -> LabelEvidence:
    each = [_evidence_of_one(dataset) for dataset in datasets]
    means = (
        np.mean([getattr(one, name) for one in each], axis=0)
        for name in ("support", "fit", "attention", "class_seen")
    )
    return LabelEvidence(*means, unlabelled=_pooled([one.unlabelled for one in each]))  # type: ignore[misc]


def _evidence_of_one(dataset: Dataset) -> LabelEvidence:
    truth, found, count = dataset.objects, dataset.predictions, len(dataset.objects)
    rows = np.flatnonzero(found.label < dataset.truth_classes)
    rows = rows[np.argsort(-found.score[rows], kind="stable")[: DETECTIONS_PER_OBJECT * count + 1000]]
    boxes, label = ImageBoxes(found.image[rows], found.corners[rows]), found.label[rows]
    pairs = touching(boxes, ImageBoxes(truth.image, truth.corners), TOUCHES)
    pairs = pairs.where(~truth.crowd[pairs.second])
    own = pairs.where(label[pairs.first] == truth.label[pairs.second])
    fitting = own.where(own.iou >= FITS)
    aimed = fitting.where(first_highest(fitting.iou, fitting.first))
    is_hit, is_placed = np.zeros((2, len(rows)), dtype=bool)
    is_hit[aimed.first[np.unique(aimed.second, return_index=True)[1]]] = True
    is_placed[aimed.first] = True
    is_free = ~is_placed & ~_in_crowds(boxes, label, truth)
    trust = _trust(found.score[rows], label, boxes.corners, is_hit, is_hit | is_free)

    classes = len(dataset.classes) + 1
    keys = np.append(boxes.image.astype(np.int64) * classes + label, truth.image * np.int64(classes))
    keys[len(rows) :] += truth.label % classes
    _, group = np.unique(keys, return_inverse=True)
    free = is_free & (trust >= LEAST_TRUST)
    return LabelEvidence(
        support=highest(aimed.second, trust[aimed.first], count),
        fit=highest(own.second, own.iou, count),
        attention=highest(pairs.second, trust[pairs.first] * pairs.iou, count),
        class_seen=highest(group[: len(rows)], trust, len(keys))[group[len(rows) :]],
        unlabelled=UnlabelledDetections(
            boxes.image[free], label[free], boxes.corners[free], trust[free], np.ones(free.sum(), dtype=int)
        ),
    )


def _in_crowds(boxes: ImageBoxes, label: Ints, truth: Objects) -> Flags:
    crowds = np.flatnonzero(truth.crowd)
    pairs = touching(boxes, ImageBoxes(truth.image[crowds], truth.corners[crowds]), FITS, share_of_first=True)
    theirs = truth.label[crowds][pairs.second]
    inside = np.zeros(len(label), dtype=bool)
    inside[pairs.first[(theirs == label[pairs.first]) | (theirs == ALL_CLASSES)]] = True
    return inside


def _trust(score: Floats, label: Ints, corners: Floats, is_hit: Flags, is_judged: Flags) -> Floats:
    """Descending scores of any scale as the chance of having a label, for that class and size."""
    judged = np.flatnonzero(is_judged)
    if not len(judged):
        return np.zeros(len(score))
    # Equal scores share a place, and the bins are narrowest at the top, where the suspects are.
    place = np.sqrt(np.searchsorted(-score, -score) / len(score))
    bins = (place[judged] * np.clip(np.sqrt(len(judged)) / 2, 1, 40)).astype(int)
    sizes = np.bincount(bins)
    used = sizes > 0
    rates = (np.bincount(bins, is_hit[judged])[used] + 0.5) / (sizes[used] + 1)
    falling = (np.minimum.accumulate(rates) + np.maximum.accumulate(rates[::-1])[::-1]) / 2
    trust = np.interp(place, np.bincount(bins, place[judged])[used] / sizes[used], falling)
    for group in (label, size_bands(corners)):
        trust = adjusted(trust, np.where(is_judged, is_hit, trust), group)
    return trust


def _pooled(each: Sequence[UnlabelledDetections]) -> UnlabelledDetections:
    """One for each thing that is seen, with the trust-weighted mean of the boxes on it."""
    image, label, corners, trust = (
        np.concatenate([getattr(one, name) for one in each])
        for name in ("image", "label", "corners", "trust")
    )
    model, count = np.repeat(np.arange(len(each)), [len(one.image) for one in each]), len(image)
    pairs = touching(ImageBoxes(image, corners), ImageBoxes(image, corners), FITS)
    alike = pairs.where(label[pairs.first] == label[pairs.second])
    votes = highest(alike.first * len(each) + model[alike.second], trust[alike.second], count * len(each))
    votes = votes.reshape(count, len(each))
    pooled, weight = votes.mean(axis=1), trust[alike.second] ** 2
    order = np.argsort(np.lexsort((trust, pooled))).astype(float)
    is_best = (highest(pairs.first, order[pairs.second], count) == order) & (pooled > 0)
    sums = [np.bincount(alike.first, weight * side, count) for side in (*corners[alike.second].T, 1)]
    mean_box = np.column_stack(sums[:4])[is_best] / sums[4][is_best, None]
    return UnlabelledDetections(
        image[is_best], label[is_best], mean_box, pooled[is_best], (votes[is_best] > 0).sum(axis=1)
    )
