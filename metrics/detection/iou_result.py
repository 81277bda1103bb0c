"""Everything that follows from one IoU threshold: AP and the curves."""

from __future__ import annotations

import math
from functools import cached_property, partial

import numpy as np
from numpy.typing import ArrayLike

from metrics.core.arrays import Flags, Floats, Ints, defined_mean, ratio, ratios
from metrics.core.curves import Curve, Sweep, sweep_ranked
from metrics.core.thresholds import Advice, Goal, Sample, advise
from metrics.detection.analysis.errors import ErrorTypes
from metrics.detection.analysis.ties import class_aps_at_tie_extremes
from metrics.detection.matching.average_precision import FalseTotals, average_precisions, summed_heights
from metrics.detection.matching.matcher import FALSE, HIT, IGNORED, Matcher
from metrics.detection.matching.ranking import Kept
from metrics.detection.matching.summary import false_positives_before, false_totals
from metrics.detection.subsets.images import groups_of
from metrics.messages import Notice

FROC_RATES = (1 / 8, 1 / 4, 1 / 2, 1, 2, 4, 8)
MISS_RATE_RATES = np.array([10 ** (step / 4) for step in range(-8, 1)])
TIE_TOLERANCE = 0.005


def checked_iou(iou: float) -> float:
    if not 0 < iou <= 1:
        raise ValueError(f"The IoU threshold must be above 0 and at most 1, not {iou}.")
    return iou


class IouResult:
    """One match of all detections. Means and pooled curves cover the `selected` classes."""

    def __init__(self, matcher: Matcher, iou: float, selected: Flags) -> None:
        self.matcher, self.iou, self.selected = matcher, checked_iou(iou), selected
        self.match = matcher.match(iou)
        self.hits: Ints = matcher.ranking.by_class[self.match.hits]
        self.ignored: Ints = matcher.ranking.by_class[self.match.ignored]
        self.hit_labels: Ints = matcher.dataset.objects.label[self.match.hit_objects]
        self.objects = int(matcher.object_counts[selected].sum())

    @cached_property
    def outcome(self) -> Ints:
        """By rank: `FALSE`, `HIT` or `IGNORED`."""
        outcome = np.full(len(self.matcher.ranking), FALSE, dtype=np.int8)
        outcome[self.hits], outcome[self.ignored] = HIT, IGNORED
        return outcome

    @cached_property
    def false_before(self) -> Ints:
        """For each hit, the false positives of its class that outrank it."""
        return false_positives_before(self.matcher, self.match, self.match.hits, self.hit_labels)

    @cached_property
    def ap(self) -> Floats:
        """By class."""
        return self.ap_within(len(self.matcher.ranking))

    def ap_within(self, kept: Kept) -> Floats:
        """Each class's AP from the kept detections alone."""
        inside = self.matcher.ranking.are_kept(self.hits, kept)
        totals = partial(false_totals, self.matcher, self.match, kept)
        return self._aps(
            self.hit_labels[inside], self.false_before[inside], self.matcher.object_counts, totals
        )

    @property
    def map(self) -> float:
        return defined_mean(self.ap[self.selected])

    @property
    def classes_without_objects(self) -> int:
        """How many selected classes the mean leaves out."""
        return int((self.matcher.object_counts[self.selected] == 0).sum())

    @cached_property
    def sweep(self) -> Sweep:
        """The pooled detections that are not ignored, positive where matched."""
        return sweep_ranked(*self._pooled, missed=self.objects - len(self._pooled_hits))

    def class_sweep(self, label: int) -> Sweep:
        is_hit, scores = self._of_class(label)
        return sweep_ranked(is_hit, scores, missed=int(self.matcher.object_counts[label] - is_hit.sum()))

    def class_pr_curve(self, label: int) -> Curve:
        return _pr_corners(*self._of_class(label), self.matcher.object_counts[label])

    @cached_property
    def class_aucs(self) -> Floats:
        return np.array([self.class_sweep(label).roc_auc for label in range(len(self.selected))])

    @cached_property
    def pr_curve(self) -> Curve:
        """The pooled curve, one detection at a time as AP takes them. Only its corners are listed."""
        return _pr_corners(*self._pooled, self.objects)

    @cached_property
    def pr_envelope(self) -> Curve:
        return self.pr_curve.envelope()

    @cached_property
    def pooled_ap(self) -> float:
        """The protocol's area under `pr_curve`. For one class it is that class's AP."""
        false_before = self._pooled_hits - np.arange(len(self._pooled_hits))
        objects, false = np.array([[self.objects], [len(self._pooled[0]) - len(false_before)]])
        return float(self._aps(np.zeros_like(false_before), false_before, objects, lambda: false)[0])

    @cached_property
    def mean_pr_curve(self) -> Curve:
        """The mean of the classes' envelopes at the protocol's recall steps. Its mean height is mAP."""
        objects, chosen = self.matcher.object_counts, self.selected[self.hit_labels]
        grid, total = summed_heights(
            self.hit_labels[chosen],
            self.false_before[chosen],
            objects,
            self.matcher.protocol.interpolation,
            partial(false_totals, self.matcher, self.match),
        )
        return Curve(
            grid, ratios(total, np.count_nonzero(objects[self.selected])), np.full(len(grid), np.nan)
        )

    @cached_property
    def froc_curve(self) -> Curve:
        """Recall against false positives per image."""
        rates = ratios(self.sweep.fp, len(self.matcher.dataset.images))
        return Curve(rates, self.sweep.recall, self.sweep.thresholds)

    @property
    def froc_score(self) -> float:
        """The mean of the best recall within each of `FROC_RATES`."""
        return self.if_scored(ratio(float(self._found_within(FROC_RATES).mean()), self.objects))

    @property
    def miss_rate_curve(self) -> Curve:
        """1 − recall against false positives per image."""
        return Curve(self.froc_curve.x, 1 - self.froc_curve.y, self.froc_curve.scores)

    @property
    def log_average_miss_rate(self) -> float:
        """The geometric mean of 1 − recall within each of `MISS_RATE_RATES`."""
        missed = 1 - ratios(self._found_within(MISS_RATE_RATES), self.objects)
        return self.if_scored(float(missed.prod() ** (1 / len(missed))))

    def _found_within(self, rates: ArrayLike) -> Ints:
        """The true positives at the last point that has at most each rate of false positives per image."""
        return np.append(0, self.sweep.tp)[np.searchsorted(self.froc_curve.x, rates, side="right")]

    @cached_property
    def best_f1(self) -> Advice:
        """The confidence with the highest pooled F1."""
        return self.advice(Goal())

    def advice(self, goal: Goal) -> Advice:
        """The one confidence that serves the goal best over the pooled classes."""
        return advise(self.sweep, goal, self._sample)

    def class_advice(self, goal: Goal) -> dict[str, Advice]:
        names = self.matcher.dataset.classes
        return {
            names[label]: advise(self.class_sweep(label), goal, partial(self._sample, label))
            for label in np.flatnonzero(self.selected).tolist()
        }

    def _sample(self, label: int | None = None) -> Sample:
        """Of one class, or of all the selected ones."""
        matcher, ranking, dataset = self.matcher, self.matcher.ranking, self.matcher.dataset
        classes = self.selected if label is None else np.arange(len(self.selected)) == label
        ranks = np.flatnonzero(self._is_pooled) if label is None else self._ranks_of_class(label)
        objects = dataset.objects.image[matcher.counted & classes[dataset.objects.label]]
        positives = np.bincount(objects, minlength=len(dataset.images))
        is_hit, scores = self.outcome[ranks] == HIT, ranking.score[ranks]
        return Sample(groups_of(dataset), matcher.image[ranks], is_hit, scores, positives)

    @cached_property
    def errors(self) -> ErrorTypes:
        return ErrorTypes(self.matcher, self.match, self.iou)

    @cached_property
    def notices(self) -> tuple[Notice, ...]:
        if not self.matcher.dataset.has_scores:
            return ()
        extremes = class_aps_at_tie_extremes(self.matcher, self.match, self.iou)
        worst, best = (defined_mean(ap[self.selected]) for ap in extremes)
        if not best - worst > TIE_TOLERANCE:
            return ()
        notice = Notice(
            "tied_scores",
            "Some scores are tied. In another order, mAP at IoU {iou:g} could be anything from {worst:.4f} "
            "to {best:.4f}. Export scores with more decimals to settle it.",
            iou=self.iou,
            worst=worst,
            best=best,
        )
        return (notice,)

    def if_scored(self, value: float) -> float:
        """What depends on a ranking is undefined for detections without scores."""
        return value if self.matcher.dataset.has_scores else math.nan

    @property
    def _is_pooled(self) -> Flags:
        included = self.outcome != IGNORED
        if not self.selected.all():
            included &= self.selected[self.matcher.ranking.label]
        return included

    @cached_property
    def _pooled(self) -> tuple[Flags, Floats]:
        included = self._is_pooled
        return self.outcome[included] == HIT, self.matcher.ranking.score[included]

    @cached_property
    def _pooled_hits(self) -> Ints:
        return np.flatnonzero(self._pooled[0])

    def _ranks_of_class(self, label: int) -> Ints:
        ranking = self.matcher.ranking
        ranks = ranking.by_class[ranking.class_start[label] : ranking.class_start[label + 1]]
        return ranks[self.outcome[ranks] != IGNORED]

    def _of_class(self, label: int) -> tuple[Flags, Floats]:
        ranks = self._ranks_of_class(label)
        return self.outcome[ranks] == HIT, self.matcher.ranking.score[ranks]

    def _aps(self, label: Ints, false_before: Ints, objects: Ints, totals: FalseTotals) -> Floats:
        areas = average_precisions(label, false_before, objects, self.matcher.protocol.interpolation, totals)
        return areas * self.if_scored(1.0)


def _pr_corners(is_hit: Flags, scores: Floats, objects: int) -> Curve:
    is_corner = is_hit.copy()
    is_corner[:-1] |= is_hit[1:]
    is_corner[-1:] = True
    corners = np.flatnonzero(is_corner)
    tp = np.cumsum(is_hit[corners])
    return Curve(ratios(tp, objects), tp / (corners + 1), scores[corners])
