"""A metric on any subset of the images, from the matches that are already made.

Matching never crosses images, so a subset scores exactly as if the files held it alone. Only
outcomes are read here, never a shape or a protocol's name.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from metrics.core.arrays import Flags, Floats, Ints, ratios, running_total
from metrics.core.subset_scorer import SubsetScorer
from metrics.detection.dataset import Dataset
from metrics.detection.matching.average_precision import Interpolation, average_precisions, hit_numbers
from metrics.detection.point_result import PointResult
from metrics.detection.protocols import Protocol
from metrics.detection.subsets.images import groups_of
from metrics.detection.subsets.track_scorer import track_scorer
from metrics.detection.tracking.tracks import are_trackers
from metrics.messages import Message

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Metric = Literal["map", "ap50_95", "precision", "recall", "f1", "hota", "mota", "idf1"]
METRICS: tuple[Metric, ...] = ("map", "ap50_95", "precision", "recall", "f1")
"""Those of every detector."""
TRACK_METRICS: tuple[Metric, ...] = ("hota", "mota", "idf1")
RANKED_METRICS = ("map", "ap50_95")
"""These use all detections, whatever the confidence."""
_METRIC_NAMES = {
    "precision": Message("precision"),
    "recall": Message("recall"),
    "f1": Message("F1"),
    "hota": Message("HOTA"),
    "mota": Message("MOTA"),
    "idf1": Message("IDF1"),
}


@dataclass(frozen=True, eq=False)
class RateScorer(SubsetScorer):
    """Precision, recall or F1."""

    good: csr_array
    """The numerator, where `weight` is the denominator."""

    def score(self, chosen: Flags) -> tuple[Floats, Floats]:
        good, weight = self.good @ chosen, self.weight @ chosen
        return ratios(good.sum(axis=0), weight.sum(axis=0)), ratios(good, weight)

    def within(self, chosen: Flags) -> SubsetScorer:
        weight, good = self.weight[:, chosen], self.good[:, chosen]
        return replace(self, weight=weight, groups=self.groups.within(chosen), good=good)

    def residuals(self) -> Floats:
        return np.asarray(self.good.sum(axis=0) - np.nan_to_num(self.whole[1]) @ self.weight)

    def parts(self) -> tuple[Floats, csr_array]:
        from scipy.sparse import csr_array

        return np.array([self.whole[0]]), csr_array(self.image_weights[None])


@dataclass(frozen=True, eq=False)
class ApScorer(SubsetScorer):
    """The mean AP over classes and over one or more IoUs. A curve is one class at one IoU."""

    ious: int
    interpolation: Interpolation
    has_scores: bool
    hit_curve: Ints
    """The hits are sorted by curve, and then by rank."""
    hit_image: Ints
    false_image: Ints
    next_hit: Ints
    """By false positive, ascending. One that no hit of its curve follows cannot move AP, and is left out."""
    all_false: csr_array | None
    """Shape (curves, images): every false positive, for the one kind of AP that the last ones do move."""

    @property
    def cells(self) -> int:
        return max(super().cells * self.ious, len(self.hit_curve))

    def score(self, chosen: Flags) -> tuple[Floats, Floats]:
        subsets, curves, hits = chosen.shape[1], self.ious * len(self.classes), len(self.hit_curve)
        false_so_far = np.zeros((subsets, hits + 1), dtype=np.int32)
        np.cumsum((self._false_between @ chosen).T, axis=1, out=false_so_far[:, 1:])
        subset, hit = np.nonzero(chosen.T[:, self.hit_image])
        curve = subset * curves + self.hit_curve[hit]
        at_start = false_so_far[:, self._curve_start[:-1]].ravel()
        false_before = false_so_far.ravel()[subset * (hits + 1) + hit + 1] - at_start[curve]
        objects = np.tile((self.weight @ chosen).T, self.ious).ravel()
        all_false: Any = self.all_false
        aps = average_precisions(
            curve, false_before, objects, self.interpolation, lambda: (all_false @ chosen).T.ravel()
        )
        by_class = aps.reshape(subsets, self.ious, len(self.classes)).mean(axis=1).T
        if not self.has_scores:
            by_class[:] = np.nan
        return ratios(np.nansum(by_class, axis=0), (~np.isnan(by_class)).sum(axis=0)), by_class

    def within(self, chosen: Flags) -> SubsetScorer:
        image, kept_hits = running_total(chosen), chosen[self.hit_image]
        kept = np.flatnonzero(chosen[self.false_image])
        hit_curve, next_hit = self.hit_curve[kept_hits], running_total(kept_hits)[self.next_hit[kept]]
        matters = np.append(hit_curve, -1)[next_hit] == self.hit_curve[self.next_hit[kept]]
        return replace(
            self,
            weight=self.weight[:, chosen],
            groups=self.groups.within(chosen),
            hit_curve=hit_curve,
            hit_image=image[self.hit_image[kept_hits]],
            false_image=image[self.false_image[kept[matters]]],
            next_hit=next_hit[matters],
            all_false=None if self.all_false is None else self.all_false[:, chosen],
        )

    def residuals(self) -> Floats:
        """The derivative of each curve's summed precision at its hits, by the weight of an image."""
        curves, start = self.ious * len(self.classes), self._curve_start
        tp, false_so_far = hit_numbers(self.hit_curve, curves), self._false_between.indptr
        fp = false_so_far[1:] - false_so_far[start[self.hit_curve]]
        precision = tp / (tp + fp)

        def from_here_on(values: Floats) -> Floats:
            total = np.append(0, np.cumsum(values))
            return total[start[self.hit_curve + 1]] - total[:-1]

        of_hits = precision + from_here_on((1 - precision) / (tp + fp))
        of_false = from_here_on(precision / (tp + fp)) @ self._false_between
        by_class = np.bincount(self.hit_curve % max(len(self.classes), 1), precision, len(self.classes))
        usual = np.nan_to_num(ratios(by_class, self.weight.sum(axis=1))) @ self.weight
        return (np.bincount(self.hit_image, of_hits, self.images) - of_false - usual) / self.ious

    def parts(self) -> tuple[Floats, csr_array]:
        present = self.class_images > 0
        return self.whole[1][present], self.weight[present]

    @cached_property
    def _curve_start(self) -> Ints:
        return np.searchsorted(self.hit_curve, np.arange(self.ious * len(self.classes) + 1))

    @cached_property
    def _false_between(self) -> csr_array:
        """Shape (hits, images): the false positives since the hit before."""
        from scipy.sparse import csr_array

        hits, ones = len(self.hit_curve), np.ones(len(self.next_hit), dtype=np.int32)
        starts = np.searchsorted(self.next_hit, np.arange(hits + 1, dtype=np.int32)).astype(np.int32)
        return csr_array((ones, self.false_image, starts), shape=(hits, self.images))


def metric_name(metric: str, protocol: Protocol, iou: float) -> Message:
    """mAP has its threshold with it, since tools mean different ones by the bare word."""
    if metric == "ap50_95":
        return Message("mAP at {overlap} 0.5 to 0.95", overlap=protocol.overlap_name)
    if metric != "map":
        return _METRIC_NAMES[metric]
    return Message("mAP at {overlap} {iou:g}", overlap=protocol.overlap_name, iou=iou)


def metrics_of(datasets: Iterable[Dataset]) -> tuple[Metric, ...]:
    """Those that all of these models have."""
    return (*TRACK_METRICS, *METRICS) if are_trackers(datasets) else METRICS


def default_metric(point: PointResult) -> Metric:
    """mAP, or F1 for detections without scores, which have no AP."""
    return "map" if point.evaluation.dataset.has_scores else "f1"


def scorer_of(point: PointResult, metric: str) -> SubsetScorer:
    """For the point's thresholds and its evaluation's selected classes."""
    if metric in TRACK_METRICS:
        return track_scorer(point, metric)
    if metric not in METRICS:
        raise ValueError(f"Unknown metric {metric!r}. Choose from {', '.join(METRICS + TRACK_METRICS)}.")
    if metric in RANKED_METRICS:
        return _ap_scorer(point, [point.iou] if metric == "map" else point.evaluation.protocol.ious)
    matcher, selected = point.evaluation.matcher, point.evaluation.selected
    tp, fp = (
        _count(point, selected, matcher.ranking.label[ranks], matcher.image[ranks])
        for ranks in (point.hits, point.false_ranks)
    )
    objects = _count_objects(point, selected)
    good, weight = {"precision": (tp, tp + fp), "recall": (tp, objects), "f1": (2 * tp, tp + fp + objects)}[
        metric
    ]
    return RateScorer(tuple(point.evaluation.classes), weight, groups_of(point.evaluation.dataset), good)


def _ap_scorer(point: PointResult, ious: Sequence[float]) -> ApScorer:
    from scipy.sparse import vstack

    matcher, dataset = point.evaluation.matcher, point.evaluation.dataset
    scored, ranking = point.evaluation.selected & (matcher.object_counts > 0), matcher.ranking
    label, image = ranking.label[ranking.by_class], matcher.image[ranking.by_class].astype(np.int32)
    row, is_scored, hits_before, columns = running_total(scored), scored[label], 0, []
    all_false = []
    for step, iou in enumerate(ious):
        match = matcher.match(iou)
        if matcher.protocol.interpolation == "trapezoid with ramp":
            others = np.delete(np.arange(len(label)), np.append(match.hits, match.ignored))
            all_false.append(_count(point, scored, label[others], image[others]))
        hits = match.hits[is_scored[match.hits]]
        last_hit = np.zeros(len(scored), dtype=np.int64)
        np.maximum.at(last_hit, label[hits], hits)
        matters = np.arange(len(label)) < np.repeat(last_hit, np.diff(ranking.class_start))
        matters[hits] = matters[match.ignored] = False
        false = np.flatnonzero(matters)
        numbers = np.arange(hits_before, hits_before + len(hits), dtype=np.int32)
        next_hit = np.repeat(numbers, np.diff(np.searchsorted(false, hits), prepend=0))
        columns.append((step * row[-1] + row[label[hits]], image[hits], image[false], next_hit))
        hits_before += len(hits)
    hit_curve, hit_image, false_image, next_hit = map(np.concatenate, zip(*columns, strict=True))
    return ApScorer(
        tuple(name for name, chosen in zip(dataset.classes, scored, strict=True) if chosen),
        _count_objects(point, scored),
        groups_of(dataset),
        len(ious),
        matcher.protocol.interpolation,
        dataset.has_scores,
        hit_curve,
        hit_image,
        false_image,
        next_hit,
        vstack(all_false, format="csr") if all_false else None,
    )


def _count_objects(point: PointResult, classes: Flags) -> csr_array:
    truth, counted = point.evaluation.dataset.objects, point.evaluation.matcher.counted
    return _count(point, classes, truth.label[counted], truth.image[counted])


def _count(point: PointResult, classes: Flags, label: Ints, image: Ints) -> csr_array:
    from scipy.sparse import csr_array

    shape = len(classes), len(point.evaluation.dataset.images)
    return csr_array((np.ones(len(label), dtype=np.int32), (label, image)), shape=shape)[classes]
