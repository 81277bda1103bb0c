"""A classifier that gives each row any number of labels. Each label is a binary problem."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from metrics.classification.binary import DEFAULT_THRESHOLD, BinaryEvaluation, no_scores_notice
from metrics.classification.by_class import MEASURES, ClassScores
from metrics.classification.data import Predictions
from metrics.classification.model import ClassifierEvaluation
from metrics.core import lazy_pandas as pd
from metrics.core.arrays import Ints
from metrics.core.curves import Counts, Sweep, sweep
from metrics.core.display import shown
from metrics.messages import InputError, Message, Notice, examples

LabelThresholds = float | Mapping[str, float] | None
"""One for all labels, some by name with 0.5 for the rest, or None for each label's own best F1."""


@dataclass(frozen=True, eq=False)
class MultilabelEvaluation(ClassifierEvaluation):
    """A label is predicted where its score ≥ its threshold."""

    def __repr__(self) -> str:
        return f"<MultilabelEvaluation: {self.name}, mAP {shown(self.summary()['average_precision'])}>"

    @cached_property
    def labels(self) -> dict[str, BinaryEvaluation]:
        """Each label as a binary model, with its curves, 2×2 table and threshold advice."""
        return {
            name: BinaryEvaluation(self.predictions.only_label(name)) for name in self.predictions.classes
        }

    @cached_property
    def sweeps(self) -> dict[str, Sweep]:
        """Empty without scores."""
        return {label: each.sweep for label, each in self.labels.items() if self.has_scores}

    @cached_property
    def pooled_sweep(self) -> Sweep | None:
        """Every pair of a row and a label as one sample, for the micro means."""
        data = self.predictions
        return None if data.scores is None else sweep(data.truth.ravel(), data.scores.ravel())

    def thresholds(self, threshold: LabelThresholds = DEFAULT_THRESHOLD) -> dict[str, float]:
        """Every label's threshold."""
        if threshold is None:
            return {label: each.best_threshold for label, each in self.labels.items()}
        if not isinstance(threshold, Mapping):
            return dict.fromkeys(self.labels, threshold)
        given = {str(label): value for label, value in threshold.items()}
        if unknown := [label for label in given if label not in self.labels]:
            raise unknown_label(unknown[0], self.predictions)
        return {label: given.get(label, DEFAULT_THRESHOLD) for label in self.labels}

    def at(self, threshold: LabelThresholds = DEFAULT_THRESHOLD) -> dict[str, Counts]:
        """Each label's four counts."""
        return {label: self.labels[label].at(own) for label, own in self.thresholds(threshold).items()}

    def predicted(self, threshold: LabelThresholds = DEFAULT_THRESHOLD) -> Ints:
        """0 or 1 for each row and label."""
        data, limits = self.predictions, np.array([*self.thresholds(threshold).values()])
        return np.asarray(data.predicted if data.scores is None else data.scores >= limits, dtype=np.int8)

    def class_scores(self, threshold: LabelThresholds = DEFAULT_THRESHOLD) -> ClassScores:
        tp, fp, fn = np.array([(each.tp, each.fp, each.fn) for each in self.at(threshold).values()]).T
        return ClassScores(self.predictions.classes, tp, fp, fn, self.sweeps)

    def per_label(self, threshold: LabelThresholds = DEFAULT_THRESHOLD) -> pd.DataFrame:
        scores = self.class_scores(threshold)
        table = pd.DataFrame({"name": scores.classes, **scores.columns})
        table.insert(5, "tn", len(self.predictions.truth) - scores.samples - scores.fp)
        if self.has_scores:
            table.insert(2, "threshold", [*self.thresholds(threshold).values()])
        return table

    def means(self, threshold: LabelThresholds = DEFAULT_THRESHOLD) -> dict[str, dict[str, float]]:
        """The `macro`, `weighted` and `micro` means."""
        scores, pooled = self.class_scores(threshold), self.pooled_sweep
        total = Counts(*(int(each.sum()) for each in (scores.tp, scores.fp, scores.fn)))
        areas = (pooled.roc_auc, pooled.average_precision) if pooled else (math.nan, math.nan)
        micro = dict(zip(MEASURES, (total.precision, total.recall, total.f1, *areas), strict=True))
        return {"macro": scores.macro, "weighted": scores.weighted, "micro": micro}

    @cached_property
    def baseline_accuracy(self) -> float:
        """The accuracy of always guessing the commonest set of labels, which is often the empty one."""
        packed = np.ascontiguousarray(np.packbits(self.predictions.truth, axis=1))
        _, counts = np.unique(packed.view(f"V{packed.shape[1]}"), return_counts=True)
        return float(counts.max() / len(packed))

    def summary(self, threshold: LabelThresholds = DEFAULT_THRESHOLD) -> dict[str, float]:
        """The share of rows with every label right, and the macro means."""
        is_right = (self.predicted(threshold) == self.predictions.truth).all(axis=1)
        return {"accuracy": float(is_right.mean()), **self.class_scores(threshold).macro}

    def notices(self, threshold: LabelThresholds = DEFAULT_THRESHOLD) -> list[Notice]:
        found, scores = self.class_scores(threshold).notices(self.name), self.predictions.scores
        if scores is None:
            return [*found, no_scores_notice(self.name)]
        if (scores.min() < 0 or scores.max() > 1) and DEFAULT_THRESHOLD in self.thresholds(
            threshold
        ).values():
            found.append(
                Notice(
                    "scores_not_probabilities",
                    "{model}: the scores run from {low:g} to {high:g}, so a threshold of 0.5 may not suit "
                    "them. For logits, the usual one is 0.",
                    model=self.name,
                    low=float(scores.min()),
                    high=float(scores.max()),
                )
            )
        return found


def unknown_label(name: object, data: Predictions) -> InputError:
    return InputError(
        Message("There is a threshold for “{name}”, which is no label.", name=str(name)),
        Message("Choose among: {choices}.", choices=examples(data.classes, 20)),
    )
