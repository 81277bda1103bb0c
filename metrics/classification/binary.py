"""A classifier with one positive class. The scores are sorted once; a threshold is a look-up."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from metrics.classification.delong import auc_interval
from metrics.classification.model import ClassifierEvaluation
from metrics.core.arrays import Floats, Ints, ratio
from metrics.core.confusion import ConfusionMatrix
from metrics.core.curves import Counts, Sweep, sweep
from metrics.core.display import shown
from metrics.core.thresholds import Advice, Goal, Sample, advise
from metrics.messages import Notice

DEFAULT_THRESHOLD = 0.5


@dataclass(frozen=True, eq=False)
class ScoreHistogram:
    """How many positives and negatives score from each edge up to the next."""

    edges: Floats
    positives: Ints
    negatives: Ints

    def by_outcome(self, counts: Counts) -> dict[str, Ints]:
        """Each bin split into `tp`, `fn`, `fp` and `tn`. A threshold keeps the highest scores first."""
        tp, fp = (
            np.diff(np.minimum(np.cumsum(bins[::-1]), kept), prepend=0)[::-1]
            for bins, kept in ((self.positives, counts.tp), (self.negatives, counts.fp))
        )
        return {"tp": tp, "fn": self.positives - tp, "fp": fp, "tn": self.negatives - fp}


@dataclass(frozen=True, eq=False)
class BinaryEvaluation(ClassifierEvaluation):
    """Every method that takes a threshold predicts positive where score ≥ threshold."""

    def __repr__(self) -> str:
        return f"<BinaryEvaluation: {self.name}, AUC {shown(self.roc_auc)}>"

    @cached_property
    def sweep(self) -> Sweep:
        """Predicted labels alone count as scores of 0 and 1."""
        data = self.predictions
        return sweep(data.truth, np.asarray(data.predicted if data.scores is None else data.scores))

    def at(self, threshold: float = DEFAULT_THRESHOLD) -> Counts:
        """The four counts, with precision, recall and the rest. Predicted labels ignore the threshold."""
        return self.sweep.at(threshold if self.has_scores else 1)

    def predicted(self, threshold: float = DEFAULT_THRESHOLD) -> Ints:
        data = self.predictions
        return np.asarray(data.predicted if data.scores is None else data.scores >= threshold, dtype=np.int8)

    def confusion(self, threshold: float = DEFAULT_THRESHOLD) -> ConfusionMatrix:
        counts = self.at(threshold)
        cells = np.array([counts.tn, counts.fp, counts.fn, counts.tp])
        filled = np.flatnonzero(cells)
        return ConfusionMatrix(self.predictions.classes, False, filled // 2, filled % 2, cells[filled])

    @property
    def roc_auc(self) -> float:
        return self.sweep.roc_auc if self.has_scores else math.nan

    @cached_property
    def roc_auc_interval(self) -> tuple[float, float]:
        """The 95% interval."""
        return auc_interval(self.sweep, self.predictions) if self.has_scores else (math.nan, math.nan)

    @property
    def average_precision(self) -> float:
        return self.sweep.average_precision if self.has_scores else math.nan

    @property
    def prevalence(self) -> float:
        """The share of positives, which is the AP of a score that knows nothing."""
        return ratio(self.sweep.positives, len(self.predictions.truth))

    @property
    def baseline_accuracy(self) -> float:
        """The accuracy of always guessing the larger class."""
        return ratio(max(self.sweep.positives, self.sweep.negatives), len(self.predictions.truth))

    @cached_property
    def histogram(self) -> ScoreHistogram:
        """Forty bins over 0 to 1 where the scores fit in that, and else over their range."""
        scores = self.sweep.thresholds
        low, high = (float(scores[-1]), float(scores[0])) if len(scores) else (0.0, 1.0)
        if low >= 0 and high <= 1:
            low, high = 0.0, 1.0
        elif low == high:
            low, high = low - abs(low) / 2, high + abs(high) / 2
        share = np.arange(41) / 40
        edges = low * (1 - share) + high * share
        bin_of = np.searchsorted(edges[1:-1], scores, side="right")
        positives, negatives = (
            np.bincount(bin_of, np.diff(running, prepend=0), len(edges) - 1).astype(int)
            for running in (self.sweep.tp, self.sweep.fp)
        )
        return ScoreHistogram(edges, positives, negatives)

    def advice(self, goal: Goal) -> Advice:
        """The threshold that serves the goal best."""
        return advise(self.sweep, goal, self._sample)

    def _sample(self) -> Sample:
        data = self.predictions
        scores = np.asarray(data.predicted if data.scores is None else data.scores, dtype=float)
        rows = np.argsort(-scores, kind="stable")
        return Sample(data.groups, rows, data.truth[rows] == 1, scores[rows], data.truth)

    @cached_property
    def best_threshold(self) -> float:
        """Where F1 peaks; the default where there is no peak, or there are no scores."""
        advice = advise(self.sweep, Goal())
        return advice.threshold if advice.met and self.has_scores else DEFAULT_THRESHOLD

    def summary(self, threshold: float = DEFAULT_THRESHOLD) -> dict[str, float]:
        counts = self.at(threshold)
        at_threshold = ("accuracy", "precision", "recall", "specificity", "f1", "mcc", "tp", "fp", "fn", "tn")
        return {
            **{key: getattr(counts, key) for key in at_threshold},
            "roc_auc": self.roc_auc,
            "average_precision": self.average_precision,
        }

    def notices(self, threshold: float = DEFAULT_THRESHOLD) -> list[Notice]:
        """What to know of this model's numbers at this threshold."""
        found = []
        totals = self.sweep
        if not (totals.positives and totals.negatives):
            found.append(
                Notice(
                    "single_class",
                    "The rows do not hold both classes, so the ROC curve and AUC are undefined.",
                )
            )
        elif (accuracy := self.at(threshold).accuracy) <= self.baseline_accuracy:
            largest = self.predictions.classes[totals.positives > totals.negatives]
            found.append(accuracy_notice(self.name, accuracy, largest, self.baseline_accuracy))
        if not self.has_scores:
            return [*found, no_scores_notice(self.name)]
        if self.roc_auc < 0.5:
            found.append(
                Notice(
                    "auc_below_chance",
                    "{model}: the AUC is {auc:.3f}, below chance. The score may stand for the other class, "
                    "or a low score may mean positive. It is reported as it is.",
                    model=self.name,
                    auc=self.roc_auc,
                )
            )
        scores = totals.thresholds
        if len(scores) and (scores[0] > 1 or scores[-1] < 0) and not scores[-1] < threshold <= scores[0]:
            found.append(
                Notice(
                    "threshold_outside_scores",
                    "{model}: the scores run from {low:g} to {high:g}, so the threshold {threshold:g} puts "
                    "every row in one class.",
                    model=self.name,
                    low=float(scores[-1]),
                    high=float(scores[0]),
                    threshold=threshold,
                )
            )
        return found


def accuracy_notice(model: str, accuracy: float, largest: str, baseline: float) -> Notice:
    return Notice(
        "accuracy_below_baseline",
        "{model}: an accuracy of {accuracy:.1%} does not beat always guessing “{label}”, which gets "
        "{baseline:.1%}.",
        model=model,
        accuracy=accuracy,
        label=largest,
        baseline=baseline,
    )


def no_scores_notice(model: str) -> Notice:
    return Notice(
        "no_scores", "{model} has predicted labels only. Curves, AUC and AP need scores.", model=model
    )
