"""Choose a threshold for a goal."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from metrics.core.arrays import ratios
from metrics.core.curves import Counts, Sweep

GoalKind = Literal["f_beta", "precision", "recall", "false_positives", "cost", "youden"]
FEW_POSITIVES = 30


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
    """

    kind: GoalKind = "f_beta"
    target: float = 1.0
    fp_cost: float = 1.0
    fn_cost: float = 1.0


BEST_F1 = Goal()


@dataclass(frozen=True)
class Advice:
    """The best threshold and its counts. Both are NaN or None where the goal cannot be met."""

    threshold: float
    counts: Counts | None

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


def advise(sweep: Sweep, goal: Goal, *, images: int = 1) -> Advice:
    """Search every distinct score. Of equally good thresholds, the highest wins.

    For `cost`, keeping nothing is a candidate too; its threshold is just above the top score.
    """
    if not len(sweep.thresholds):
        return Advice(math.nan, None)
    tp, fp, fn = sweep.tp, sweep.fp, sweep.positives - sweep.tp
    if goal.kind == "f_beta":
        weight = goal.target**2
        merit = ratios((1 + weight) * tp, (1 + weight) * tp + weight * fn + fp)
    elif goal.kind == "precision":
        merit = np.where(sweep.precision >= goal.target, sweep.recall, np.nan)
    elif goal.kind == "recall":
        merit = np.where(sweep.recall >= goal.target, sweep.precision, np.nan)
    elif goal.kind == "false_positives":
        merit = np.where(ratios(fp, images) <= goal.target, sweep.recall, np.nan)
    elif goal.kind == "cost":
        merit = -(goal.fp_cost * fp + goal.fn_cost * fn)
    else:
        merit = ratios(tp * sweep.negatives - fp * sweep.positives, sweep.positives * sweep.negatives)
    if np.isnan(merit).all() or (not sweep.positives and goal.kind != "cost"):
        return Advice(math.nan, None)
    best = int(np.nanargmax(merit))
    threshold = float(sweep.thresholds[best])
    if goal.kind == "cost" and -merit[best] >= goal.fn_cost * sweep.positives:
        threshold = math.nextafter(float(sweep.thresholds[0]), math.inf)
    return Advice(threshold, sweep.at(threshold))
