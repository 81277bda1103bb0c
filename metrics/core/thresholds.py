"""Choose a threshold for a goal."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, get_args

import numpy as np

from metrics.core.arrays import Flags, Floats, Ints, ratio, ratios, run_starts, stable_order
from metrics.core.curves import Counts, Sweep
from metrics.core.groups import FEW_UNITS, Groups, group_margin
from metrics.core.uncertainty import critical_value, grouped_variance

GoalKind = Literal["f_beta", "precision", "recall", "false_positives", "cost", "youden", "count"]
PROMISES = ("precision", "recall", "false_positives")
"""The goals that say something of new data, and so can have a margin."""
FEW_POSITIVES = 30
_MEASURED = 12


@dataclass(frozen=True)
class Goal:
    """What a threshold should achieve.

    | `kind` | Best threshold | `target` |
    |---|---|---|
    | `f_beta` | highest F-beta | beta |
    | `precision` | highest recall at this precision or more | the precision |
    | `recall` | highest precision at this recall or more | the recall |
    | `false_positives` | highest recall within this many false positives per image | that many |
    | `cost` | lowest `fp_cost` × FP + `fn_cost` × FN | unused |
    | `youden` | highest recall − false positive rate | unused |
    | `count` | least mean error in the number of objects in an image | unused |

    With `margin`, a precision, a recall or a number of false positives is to hold on new data: its
    one-sided 95% bound must meet the target. Without, it need only hold on these.
    """

    kind: GoalKind = "f_beta"
    target: float = 1.0
    fp_cost: float = 1.0
    fn_cost: float = 1.0
    margin: bool = True

    def __post_init__(self) -> None:
        if self.kind not in get_args(GoalKind):
            raise ValueError(f"There is no goal {self.kind!r}. Choose from {', '.join(get_args(GoalKind))}.")

    @property
    def is_promise(self) -> bool:
        return self.margin and self.kind in PROMISES


BEST_F1 = Goal()


@dataclass(frozen=True)
class Advice:
    """The best threshold and its counts. Both are NaN or None where the goal cannot be met."""

    threshold: float
    counts: Counts | None
    bound: float = math.nan
    """For a goal with a margin, what can be promised; where it is not met, the best at any threshold."""
    threshold_on_these: float = math.nan
    """For a goal with a margin, what meets it on these data alone."""
    count_error: float = math.nan
    """For the goal `count`, in objects per image."""

    @property
    def met(self) -> bool:
        return self.counts is not None

    @property
    def f1(self) -> float:
        return math.nan if self.counts is None else self.counts.f1

    @property
    def rests_on_few(self) -> bool:
        """Whether so few true positives support it that other data may well give another threshold."""
        return self.counts is not None and self.counts.tp < FEW_POSITIVES


@dataclass(frozen=True, eq=False)
class Sample:
    """Where a sweep's scores and positives lie. A row is an image, or a classifier's row."""

    groups: Groups
    rows: Ints
    is_hit: Flags
    scores: Floats
    positives: Ints
    """By row, found or not."""

    def shares(self, kind: GoalKind, threshold: float) -> tuple[Floats, Floats]:
        """By unit, the numerator and the denominator of the goal's rate."""
        is_kept, sums = self.scores >= threshold, self.groups.sums
        if kind == "false_positives":
            return sums(is_kept & ~self.is_hit, self.rows), sums(np.ones(len(self.positives)))
        whole = sums(is_kept, self.rows) if kind == "precision" else sums(self.positives.astype(float))
        return sums(is_kept & self.is_hit, self.rows), whole

    @cached_property
    def count_errors(self) -> Floats:
        """The mean error in the rows' counts, as each score in turn is kept. The scores must descend."""
        order = stable_order(self.rows)
        first = np.flatnonzero(starts := run_starts(self.rows[order]))
        before = np.empty(len(order), dtype=int)
        before[order] = np.arange(len(order)) - first[np.cumsum(starts) - 1]
        steps = np.where(before < self.positives[self.rows], -1, 1)
        return (self.positives.sum() + np.append(0, np.cumsum(steps))) / len(self.positives)


def advise(sweep: Sweep, goal: Goal, sample: Callable[[], Sample] | None = None) -> Advice:
    """Search every distinct score. Of equally good thresholds, the highest wins.

    For `cost` and `count`, keeping nothing is a candidate too; its threshold is just above the top score.
    `sample` is needed for a goal with a margin, and for those that are per image.
    """
    if not len(sweep.thresholds) or not (sweep.positives or goal.kind in ("cost", "count")):
        return Advice(math.nan, None)
    tp, fp, fn = sweep.tp, sweep.fp, sweep.positives - sweep.tp
    if goal.kind == "f_beta":
        weight = goal.target**2
        return _best(sweep, ratios((1 + weight) * tp, (1 + weight) * tp + weight * fn + fp))
    if goal.kind == "youden":
        gain = tp * sweep.negatives - fp * sweep.positives
        return _best(sweep, ratios(gain, sweep.positives * sweep.negatives))
    if goal.kind == "cost":
        return _best(sweep, -(goal.fp_cost * fp + goal.fn_cost * fn), -goal.fn_cost * sweep.positives)
    assert sample
    if goal.kind == "count":
        errors = sample().count_errors
        least = min(errors[0], errors[tp + fp].min())
        return replace(_best(sweep, -errors[tp + fp], -errors[0]), count_error=float(least))
    return _promise(sweep, goal, sample())


def _best(sweep: Sweep, merit: Floats, of_nothing: float = -math.inf) -> Advice:
    if np.isnan(merit).all():
        return Advice(math.nan, None)
    best = int(np.nanargmax(merit))
    threshold = float(sweep.thresholds[best])
    if merit[best] <= of_nothing:
        threshold = math.nextafter(float(sweep.thresholds[0]), math.inf)
    return Advice(threshold, sweep.at(threshold))


def _promise(sweep: Sweep, goal: Goal, sample: Sample) -> Advice:
    rates: dict[str, tuple[Ints, Ints | int]] = {
        "precision": (sweep.tp, sweep.tp + sweep.fp),
        "recall": (sweep.tp, sweep.positives),
        "false_positives": (sweep.fp, len(sample.positives)),
    }
    part, whole = rates[goal.kind]
    side = -1 if goal.kind == "false_positives" else 1
    merit = sweep.precision if goal.kind == "recall" else sweep.recall

    def meeting(rate: Floats) -> Advice:
        return _best(sweep, np.where(side * rate >= side * goal.target, merit, np.nan))

    plain = meeting(ratios(part, whole))
    if not goal.margin:
        return plain
    near = plain.threshold if plain.met else float(sweep.thresholds[-1])
    bounds = _bounds(part, whole, _spreads(sweep, sample, goal.kind, near), is_count=side < 0)
    advice = meeting(bounds)
    bound = bounds[sweep.thresholds == advice.threshold][0] if advice.met else side * (side * bounds).max()
    return replace(advice, bound=float(bound), threshold_on_these=plain.threshold)


def _spreads(sweep: Sweep, sample: Sample, kind: GoalKind, near: float) -> Floats:
    """By threshold: the squared critical value, times how much more the rate varies than with lone boxes.

    That is measured at a few thresholds. Where a strict one leaves too few errors to show how they hang
    together, they are taken to do so as at `near`.
    """
    factor, freedom = _clustering(sample, kind, near)
    kept, at_near = sweep.tp + sweep.fp, sweep.at(near)
    places = np.unique(np.searchsorted(kept, np.linspace(0, kept[-1], _MEASURED)))
    measured = [_clustering(sample, kind, sweep.thresholds[at])[0] for at in places]
    expected = 1 + (factor - 1) * np.minimum(kept / (at_near.tp + at_near.fp), 1)
    factors = np.maximum(np.interp(kept, kept[places], np.nan_to_num(measured)), expected)
    return critical_value(freedom, tests=0.5) ** 2 * factors


def _clustering(sample: Sample, kind: GoalKind, threshold: float) -> tuple[float, float]:
    """The rate's variance over that of lone boxes, and its degrees of freedom."""
    part, whole = sample.shares(kind, threshold)
    if (units := int(np.count_nonzero(whole))) < (FEW_UNITS if sample.groups.field else 2):
        return math.nan, math.nan
    rate = ratio(float(part.sum()), float(whole.sum()))
    varies, freedom = grouped_variance(part - rate * whole, whole)
    independent = float(part.sum()) * (1 if kind == "false_positives" else 1 - rate)
    factor = max(varies / independent, 1) if independent else 1
    # The margin counts twice, since a lucky set is also the one in which a goal looks safe.
    return (factor * group_margin(freedom + 1) ** 2, freedom) if sample.groups.field else (factor, units - 1)


def _bounds(part: Ints, whole: Ints | int, spread: Floats, *, is_count: bool) -> Floats:
    """Score bounds with a continuity correction: Wilson's lower one for a share, the upper for a count."""
    if is_count:
        return (part + 0.5 + spread / 2 + np.sqrt(spread * (part + 0.5) + spread**2 / 4)) / whole
    less = np.maximum(part - 0.5, 0)
    return (less + spread / 2 - np.sqrt(spread * less * (1 - less / whole) + spread**2 / 4)) / (
        whole + spread
    )
