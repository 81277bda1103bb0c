"""The variance of an AUC, and the paired test of two (DeLong, DeLong and Clarke-Pearson, 1988).

An AUC is the mean of each sample's placement: the share of the other class that it is ranked
correctly against, ties counting half. Its variance follows from the placements' variance.
"""

from __future__ import annotations

import math

import numpy as np

from metrics.classification.data import Predictions
from metrics.core.arrays import Flags, Floats, descending_ranks, ratios
from metrics.core.curves import Sweep
from metrics.core.groups import Groups
from metrics.core.uncertainty import NO_INTERVAL, Gap, Interval, critical_value, grouped_gap

ENOUGH_ROWS = 30
"""Of each class, for DeLong's interval."""


def _placements_by_score(sweep: Sweep) -> tuple[Floats, Floats]:
    """The placement of a positive and of a negative at each distinct score."""
    negatives_above = sweep.fp - np.diff(sweep.fp, prepend=0) / 2
    positives_above = sweep.tp - np.diff(sweep.tp, prepend=0) / 2
    return 1 - ratios(negatives_above, sweep.negatives), ratios(positives_above, sweep.positives)


def auc_variance(sweep: Sweep) -> float:
    """NaN with fewer than two samples of either class."""
    if min(sweep.positives, sweep.negatives) < 2:
        return math.nan
    variance = 0.0
    for placement, running in zip(_placements_by_score(sweep), (sweep.tp, sweep.fp), strict=True):
        squares = float((np.diff(running, prepend=0) * (placement - sweep.roc_auc) ** 2).sum())
        size = int(running[-1])
        variance += squares / (size - 1) / size
    return variance


def auc_interval(sweep: Sweep, data: Predictions) -> Interval:
    """The 95% interval: DeLong's, cut off at 0 and 1 as in pROC, where that can be trusted."""
    positive, groups = data.truth == 1, data.groups
    if groups.field and sweep.positives and sweep.negatives:
        own = _grouped(sweep.roc_auc, placements(sweep, positive, np.asarray(data.scores)), positive, groups)
    else:
        own = Gap(sweep.roc_auc, math.sqrt(auc_variance(sweep)))
    if not own.is_testable:
        return NO_INTERVAL
    if groups.field or min(sweep.positives, sweep.negatives) < ENOUGH_ROWS:
        return _score_interval(own, sweep.positives, sweep.negatives)
    low, high = np.clip(own.interval(), 0, 1)
    return float(low), float(high)


def _score_interval(auc: Gap, positives: int, negatives: int) -> Interval:
    """The AUCs from which the measured one is not too far (Newcombe, 2006), as Wilson's is for a share.

    A few rows often lack the hard cases, and then look steadier than they are. So the variance is that
    of Hanley and McNeil's model at each candidate, scaled up where the data vary more than it says.
    """
    from scipy.optimize import brentq

    others = (positives + negatives) / 2 - 1

    def variance(at: float) -> float:
        return at * (1 - at) * (1 + others * ((1 - at) / (2 - at) + at / (1 + at))) / positives / negatives

    scale = max(auc.error**2 / variance(auc.value), 1) if 0 < auc.value < 1 else 1
    critical = critical_value(auc.freedom)

    def excess(at: float) -> float:
        return abs(at - auc.value) - critical * math.sqrt(scale * variance(at))

    inside = min(max(auc.value, 1e-12), 1 - 1e-12)
    low, high = (end if end == auc.value else float(brentq(excess, inside, end)) for end in (0.0, 1.0))
    return low, high


def placements(sweep: Sweep, positive: Flags, scores: Floats) -> Floats:
    """Each sample's placement, for the samples that made the sweep."""
    of_positive, of_negative = _placements_by_score(sweep)
    step = descending_ranks(scores)
    return np.where(positive, of_positive[step], of_negative[step])


def paired_gap(difference: float, placement_gaps: Floats, positive: Flags, groups: Groups) -> Gap:
    """`placement_gaps` is one model's placements minus the other's."""
    if groups.field:
        return _grouped(difference, placement_gaps, positive, groups)
    sides = placement_gaps[positive], placement_gaps[~positive]
    if min(map(len, sides)) < 2:
        return Gap(difference)
    return Gap(difference, math.sqrt(sum(float(side.var(ddof=1)) / len(side) for side in sides)))


def _grouped(value: float, placed: Floats, positive: Flags, groups: Groups) -> Gap:
    """The placements of a group vary together (Obuchowski, 1997). The rarer class decides how surely."""
    shares = (placed - value) / np.where(positive, positive.sum(), (~positive).sum())
    gaps = (grouped_gap(value, shares, side.astype(float), groups) for side in (positive, ~positive))
    return min(gaps, key=lambda gap: (gap.is_testable, gap.freedom))
