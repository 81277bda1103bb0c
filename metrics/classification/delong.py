"""The variance of an AUC, and the paired test of two (DeLong, DeLong and Clarke-Pearson, 1988).

An AUC is the mean of each sample's placement: the share of the other class that it is ranked
correctly against, ties counting half. Its variance follows from the placements' variance.
"""

from __future__ import annotations

import math

import numpy as np

from metrics.core.arrays import Flags, Floats, descending_ranks, ratios
from metrics.core.curves import Sweep
from metrics.core.uncertainty import Gap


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


def auc_interval(sweep: Sweep) -> tuple[float, float]:
    """The 95% interval, cut off at 0 and 1 as in pROC."""
    low, high = np.clip(Gap(sweep.roc_auc, math.sqrt(auc_variance(sweep))).interval(), 0, 1)
    return float(low), float(high)


def placements(sweep: Sweep, positive: Flags, scores: Floats) -> Floats:
    """Each sample's placement, for the samples that made the sweep."""
    of_positive, of_negative = _placements_by_score(sweep)
    step = descending_ranks(scores)
    return np.where(positive, of_positive[step], of_negative[step])


def paired_gap(difference: float, placement_gaps: Floats, positive: Flags) -> Gap:
    """`placement_gaps` is one model's placements minus the other's."""
    groups = placement_gaps[positive], placement_gaps[~positive]
    if min(map(len, groups)) < 2:
        return Gap(difference)
    return Gap(difference, math.sqrt(sum(float(group.var(ddof=1)) / len(group) for group in groups)))
