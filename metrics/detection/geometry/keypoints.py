"""Object keypoint similarity (OKS): how near an object's labelled points were found, on average."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

import numpy as np

from metrics.core.arrays import Flags, Floats, Ints
from metrics.detection.dataset import ALL_CLASSES, Boxes, Dataset
from metrics.detection.geometry.measure import Drawing, Geometry, Measure, OverlapRules
from metrics.detection.geometry.shapes import around_given
from metrics.detection.summary_rows import KEYPOINT_SUMMARY
from metrics.messages import InputError, Message, Notice

COCO_SIGMAS = np.array([26, 25, 25, 35, 35, 79, 79, 72, 72, 62, 62, 107, 107, 87, 87, 89, 89]) / 100 / 10
_PAIRED = ("eye", "ear", "shoulder", "elbow", "wrist", "hip", "knee", "ankle")
COCO_NAMES = ("nose", *(f"{side}_{part}" for part in _PAIRED for side in ("left", "right")))
_HEAD = ((0, 1), (0, 2), (1, 2), (1, 3), (2, 4), (3, 5), (4, 6))
_TRUNK = ((5, 6), (5, 11), (6, 12), (11, 12))
COCO_SKELETON = (*_HEAD, *_TRUNK, *((joint, joint + 2) for joint in (5, 6, 7, 8, 11, 12, 13, 14)))
BODY_SHARE = 0.53
"""How much of its box a person fills, on average in COCO."""
_BATCH = 1024


class KeypointMeasure(Measure):
    overlap_name, threshold_title = "OKS", Message("OKS threshold")
    is_costly = True

    def __init__(self, dataset: Dataset, rules: OverlapRules) -> None:
        super().__init__(dataset, rules)
        truth, found = dataset.objects, dataset.predictions
        self._given: dict[Boxes, Ints] = {side: _count_points(side) for side in (truth, found)}
        most = max(each.max(initial=1) for each in self._given.values())
        self._truth, self._found = _points(truth, most), _points(found, most)
        has_x, has_y, has_visibility = np.moveaxis(np.isfinite(self._truth), 2, 0)
        self.is_labelled: Flags = (self._truth[..., 2] > 0) & has_x & has_y & has_visibility
        self.counts = self._count_by_class()
        """By class: how many keypoints it has."""
        self._is_usable = self._check_count(found)
        self.is_labelled &= self._check_count(truth)[:, None]
        self._labelled_points = self.is_labelled.sum(axis=1)
        self._variances = (2 * self._sigmas(rules.sigmas, most)) ** 2
        self.object_area = BODY_SHARE * truth.box_area
        if rules.shape_rules == "exact":
            self.object_area = self._area_unless_stated(self.object_area)
            self.is_blank = self._labelled_points == 0
            if "num_keypoints" in truth.fields:
                self.is_blank |= truth.fields["num_keypoints"] == 0
        known = found.shapes.around_keypoints
        self._found_reach = around_given(self._found) if known is None else known
        self._truth_reach = around_given(np.where(self.is_labelled[..., None], self._truth, np.nan))
        self._truth_reach[truth.label == ALL_CLASSES] = np.nan
        own = np.arange(most) < self.counts[:, None]
        self._widest = 2 * self._variances.max(axis=1, where=own, initial=np.spacing(1))[truth.label]
        self._widest *= self.object_area + np.spacing(1)
        if not dataset.in_pixels:
            self._note_unknown_sizes()

    def overlap(self, detections: Ints, objects: Ints, over_detection: Flags) -> Floats:
        label, result = self.dataset.objects.label[objects], np.empty(len(objects))
        points = self._labelled_points.take(objects)
        is_blank = (points == 0) & self.is_blank.take(objects)
        for pairs in _batches(~is_blank):
            similarities = self.compare(detections[pairs], objects[pairs])[1]
            result[pairs] = _total(similarities, self.is_labelled.take(objects[pairs], axis=0))
        for pairs in _batches(is_blank):
            is_found = np.isfinite(self._found[detections[pairs], :, 0])
            result[pairs] = _total(self._near_box(detections[pairs], objects[pairs]), is_found)
            points[pairs] = is_found.sum(axis=1)
        result = result / np.maximum(points, 1) * self._is_usable[detections]
        regions = np.flatnonzero(label == ALL_CLASSES)
        result[regions] = super().overlap(detections[regions], objects[regions], over_detection[regions])
        return result

    def overlap_from(self, floor: float, detections: Ints, objects: Ints, over_detection: Flags) -> Floats:
        # No two points are nearer than the boxes around them, and none is more lenient than the widest sigma.
        found, truth = self._found_reach.take(detections, axis=0), self._truth_reach.take(objects, axis=0)
        x, y = (np.maximum(found[:, a] - truth[:, a + 2], truth[:, a] - found[:, a + 2]) for a in (0, 1))
        squared = np.maximum(x, 0) ** 2 + np.maximum(y, 0) ** 2
        is_far = squared > self._widest.take(objects) * (1e-9 - math.log(floor) if floor > 0 else math.inf)
        near, result = np.flatnonzero(~is_far), np.zeros(len(objects))
        result[near] = self.overlap(detections[near], objects[near], over_detection[near])
        return result

    def compare(self, detections: Ints, objects: Ints) -> tuple[Floats, Floats]:
        """By pair and keypoint: the squared distance, and the similarity. Neither minds what is labelled."""
        gap = self._found.take(detections, axis=0)
        gap -= self._truth.take(objects, axis=0)
        squared = gap[..., 0] ** 2 + gap[..., 1] ** 2
        return squared, self._similarity(squared, objects)

    def names(self, label: int) -> tuple[str, ...]:
        return joint_names(self.dataset, label, int(self.counts[label]))

    def detection_outline(self, row: int, against: int | None = None) -> Drawing:
        outline = super().detection_outline(row)
        if against is None or outline.points is None:
            return outline
        squared, similarities = (
            np.where(self.is_labelled[against], each[0], np.nan)[: len(outline.points)]
            for each in self.compare(np.array([row]), np.array([against]))
        )
        return replace(outline, distances=np.sqrt(squared), similarities=similarities)

    def _outline(self, side: Boxes, row: int) -> Drawing:
        label, points = int(side.label[row]), self._found[:0, 0, :2]
        if label != ALL_CLASSES:
            is_truth = side is self.dataset.objects
            points = (self._truth if is_truth else self._found)[row, :, :2]
            points = np.where(self.is_labelled[row, :, None], points, np.nan) if is_truth else points
            points = points[: self.counts[label]]
        if np.isnan(points).all():
            return super()._outline(side, row)
        skeleton = skeleton_of(self.dataset, label, int(self.counts[label]))
        return Drawing(points=points, names=self.names(label), skeleton=skeleton)

    def _similarity(self, squared: Floats, objects: Ints) -> Floats:
        variances = self._variances.take(self.dataset.objects.label.take(objects), axis=0)
        return np.exp(squared / variances / (-2 * (self.object_area[objects, None] + np.spacing(1))))

    def _near_box(self, detections: Ints, objects: Ints) -> Floats:
        """An object without labelled points is near whatever lies within a box's length of its box."""
        corners, points = self.dataset.objects.corners[objects, None], self._found[detections, :, :2]
        low, high = corners[..., :2], corners[..., 2:]
        gap = np.maximum(2 * low - high - points, 0) + np.maximum(points - (2 * high - low), 0)
        return self._similarity((gap**2).sum(axis=2), objects)

    def _count_by_class(self) -> Ints:
        """The commonest count among its labelled objects, or else among its detections."""
        dataset, counts = self.dataset, np.zeros(len(self.dataset.classes) + 1, dtype=np.int64)
        for side, chosen in ((dataset.predictions, True), (dataset.objects, self.is_labelled.any(axis=1))):
            own = self._given[side] * chosen
            span = int(own.max(initial=0)) + 1
            keys, times = np.unique((side.label.astype(np.int64) * span + own)[own > 0], return_counts=True)
            label, count = np.divmod(keys[np.argsort(times, kind="stable")], span)
            counts[label] = count
        return counts

    def _check_count(self, side: Boxes) -> Flags:
        own, wanted = self._given[side], self.counts[side.label]
        is_wrong = (own > 0) & (own != wanted) & (side.label != ALL_CLASSES)
        if side is self.dataset.objects:
            is_wrong &= self.is_labelled.any(axis=1)
        if len(rows := np.flatnonzero(is_wrong)):
            problem = Message(
                "It has {count} keypoint, and the objects of its class have {wanted}.",
                "It has {count} keypoints, and the objects of its class have {wanted}.",
                count=int(own[rows[0]]),
                wanted=int(wanted[rows[0]]),
            )
            self._refuse(side, rows, problem, Message("Give x, y and a third number for every keypoint."))
        return ~is_wrong

    def _sigmas(self, given: tuple[float, ...], most: int) -> Floats:
        """By class: those given, those in the truth, COCO's for 17 points, or else 1/n as in Ultralytics."""
        sigmas, assumed = np.ones((len(self.counts), most)), set()
        counts = sorted(set(self.counts.tolist()) - {0})
        if given and counts and len(given) not in counts:
            raise InputError(
                Message(
                    "The objects have {count} keypoint, and the list of sigmas has {given}.",
                    "The objects have {count} keypoints, and the list of sigmas has {given}.",
                    given=len(given),
                    count=counts[-1],
                ),
                Message("Give one for each keypoint."),
            )
        for label in np.flatnonzero(self.counts[:-1]).tolist():
            count = int(self.counts[label])
            stated = [
                each for each in _stated(self.dataset, "sigmas", label) if type(each) is float and each > 0
            ]
            fitting = [each for each in (given, stated, COCO_SIGMAS.tolist()) if len(each) == count]
            sigmas[label, :count] = fitting[0] if fitting else 1 / count
            assumed |= set() if fitting else {count}
        if assumed:
            notice = Notice(
                "sigmas_assumed",
                "No sigmas are known for this keypoint, so its sigma is 1, as in Ultralytics. Give your "
                "data set's own (--sigmas) to compare with its published numbers.",
                "No sigmas are known for these {count} keypoints, so each is 1/{count}, as in Ultralytics. "
                "Give your data set's own (--sigmas) to compare with its published numbers.",
                count=max(assumed),
            )
            self.notices.append(notice)
        return sigmas


KEYPOINTS = Geometry(
    "keypoints",
    Message("Keypoints"),
    Message("keypoints"),
    KeypointMeasure,
    column="keypoints",
    uses_sigmas=True,
    uses_box_area=False,
    coco_cap=20,
    coco_summary=KEYPOINT_SUMMARY,
)


def joint_names(dataset: Dataset, label: int, count: int) -> tuple[str, ...]:
    if len(stated := _stated(dataset, "keypoints", label)) == count:
        return tuple(map(str, stated))
    return COCO_NAMES if count == len(COCO_NAMES) else tuple(str(at + 1) for at in range(count))


def skeleton_of(dataset: Dataset, label: int, count: int) -> tuple[tuple[int, int], ...]:
    stated = [
        each
        for each in _stated(dataset, "skeleton", label)
        if isinstance(each, list | tuple) and len(each) == 2 and all(type(end) is int for end in each)
    ]
    if not stated:
        return COCO_SKELETON if count == len(COCO_NAMES) else ()
    # COCO counts from 1, and some exports from 0.
    first = min(1, *map(min, stated))
    return tuple((a - first, b - first) for a, b in stated if max(a, b) - first < count)


def _stated(dataset: Dataset, key: str, label: int) -> list[Any]:
    column = dataset.class_fields.get(key)
    return list(column[label]) if column is not None and isinstance(column[label], list | tuple) else []


def _batches(chosen: Flags) -> list[Ints]:
    pairs = np.flatnonzero(chosen)
    return [pairs[start : start + _BATCH] for start in range(0, len(pairs), _BATCH)]


def _total(similarities: Floats, counted: Flags) -> Floats:
    """A point that was not found is NaN, and adds nothing."""
    return np.vecdot(np.fmax(similarities, 0), counted)


def _count_points(side: Boxes) -> Ints:
    """Up to the last that has a number. A point that was not found may be NaN in its place."""
    if side.shapes.keypoints is None or not len(side):
        return np.zeros(len(side), dtype=np.int64)
    points = side.shapes.keypoints
    counts, short = np.full(len(side), points.shape[1]), np.flatnonzero(np.isnan(points[:, -1, 0]))
    is_given = ~(np.isnan(points[short, :, 0]) & np.isnan(points[short, :, 2]))
    counts[short] = (is_given.shape[1] - is_given[:, ::-1].argmax(axis=1)) * is_given.any(axis=1)
    return counts


def _points(side: Boxes, most: int) -> Floats:
    points = np.zeros((len(side), 0, 3)) if side.shapes.keypoints is None else side.shapes.keypoints
    if points.shape[1] >= most:
        return points[:, :most]
    return np.pad(points, ((0, 0), (0, most - points.shape[1]), (0, 0)), constant_values=np.nan)
