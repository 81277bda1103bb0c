"""A metric on any subset of the images, from the matches that are already made.

Matching never crosses images, so a subset scores exactly as if the files held it alone. Only
outcomes are read here, never a shape or a protocol's name.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

import numpy as np

from metrics.core.arrays import Flags, Floats, Ints, ratios, running_total
from metrics.core.subset_scorer import SubsetScorer
from metrics.detection.dataset import Dataset
from metrics.detection.point_result import PointResult
from metrics.detection.protocols import Protocol
from metrics.detection.subsets.ap_scorer import ApScorer, Outcomes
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

    @property
    def pools_classes(self) -> bool:
        return True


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
    matcher, dataset = point.evaluation.matcher, point.evaluation.dataset
    scored, ranking = point.evaluation.selected & (matcher.object_counts > 0), matcher.ranking
    label = ranking.label[ranking.by_class]
    matches = [(match.hits, match.ignored) for match in map(matcher.match, ious)]
    # What is ignored at every IoU, as past a cap, need not be counted at all.
    never = np.bincount(np.concatenate([ignored for _, ignored in matches]), minlength=len(label)) == len(
        ious
    )
    counts = scored[label] & ~never
    row, place = running_total(scored), running_total(counts)

    def outcomes(side: int) -> Outcomes:
        parts = [np.sort(each[side][counts[each[side]]]) for each in matches]
        curves = [step * row[-1] + row[label[each]] for step, each in enumerate(parts)]
        return Outcomes(np.concatenate(curves), place[np.concatenate(parts)])

    return ApScorer(
        tuple(name for name, chosen in zip(dataset.classes, scored, strict=True) if chosen),
        _count_objects(point, scored),
        groups_of(dataset),
        len(ious),
        matcher.protocol.interpolation,
        dataset.has_scores,
        matcher.image[ranking.by_class[counts]].astype(np.int32),
        np.append(place[ranking.class_start[:-1][scored]], place[-1]),
        outcomes(0),
        outcomes(1),
    )


def _count_objects(point: PointResult, classes: Flags) -> csr_array:
    truth, counted = point.evaluation.dataset.objects, point.evaluation.matcher.counted
    return _count(point, classes, truth.label[counted], truth.image[counted])


def _count(point: PointResult, classes: Flags, label: Ints, image: Ints) -> csr_array:
    from scipy.sparse import csr_array

    shape = len(classes), len(point.evaluation.dataset.images)
    return csr_array((np.ones(len(label), dtype=np.int32), (label, image)), shape=shape)[classes]
