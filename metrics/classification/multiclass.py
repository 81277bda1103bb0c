"""A classifier that picks one of several classes."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from metrics.classification.binary import DEFAULT_THRESHOLD, accuracy_notice, no_scores_notice
from metrics.classification.by_class import MEASURES, ClassScores
from metrics.classification.model import ClassifierEvaluation
from metrics.core import lazy_pandas as pd
from metrics.core.arrays import Ints, ratio, ratios
from metrics.core.confusion import ConfusionMatrix
from metrics.core.curves import Sweep, sweep
from metrics.core.display import shown
from metrics.messages import Notice


@dataclass(frozen=True, eq=False)
class MulticlassEvaluation(ClassifierEvaluation):
    """The prediction is the given label, or else the top score.

    Methods take a threshold, and ignore it, so that a caller can treat all kinds of model alike.
    """

    def __repr__(self) -> str:
        return f"<MulticlassEvaluation: {self.name}, accuracy {shown(self.accuracy)}>"

    def predicted(self, threshold: float = DEFAULT_THRESHOLD) -> Ints:
        return self._predicted

    def confusion(self, threshold: float = DEFAULT_THRESHOLD) -> ConfusionMatrix:
        return self._confusion

    @cached_property
    def _predicted(self) -> Ints:
        data = self.predictions
        return np.asarray(data.scores).argmax(axis=1) if data.predicted is None else data.predicted

    @cached_property
    def _confusion(self) -> ConfusionMatrix:
        return ConfusionMatrix.from_pairs(self.predictions.truth, self._predicted, self.predictions.classes)

    @cached_property
    def sweeps(self) -> dict[str, Sweep]:
        """Each class against the rest. Empty without scores."""
        data = self.predictions
        if data.scores is None:
            return {}
        return {name: sweep(data.truth == at, data.scores[:, at]) for at, name in enumerate(data.classes)}

    @cached_property
    def pooled_sweep(self) -> Sweep | None:
        """Every pair of a row and a class as one sample, for the micro means."""
        data = self.predictions
        if data.scores is None:
            return None
        return sweep((data.truth[:, None] == np.arange(len(data.classes))).ravel(), data.scores.ravel())

    @cached_property
    def _by_class(self) -> ClassScores:
        truth, classes = self.predictions.truth, self.predictions.classes
        samples, picked, tp = (
            np.bincount(codes, minlength=len(classes))
            for codes in (truth, self._predicted, truth[truth == self._predicted])
        )
        return ClassScores(classes, tp, picked - tp, samples - tp, self.sweeps)

    @property
    def per_class(self) -> pd.DataFrame:
        return pd.DataFrame({"name": self.predictions.classes, **self._by_class.columns})

    @property
    def accuracy(self) -> float:
        return ratio(self._by_class.tp.sum(), len(self.predictions.truth))

    @property
    def baseline_accuracy(self) -> float:
        """The accuracy of always guessing the largest class."""
        return ratio(self._by_class.samples.max(), len(self.predictions.truth))

    @property
    def macro(self) -> dict[str, float]:
        """Every class weighs the same. Undefined values stay out."""
        return self._by_class.macro

    @property
    def weighted(self) -> dict[str, float]:
        """Every class weighs as much as it has samples."""
        return self._by_class.weighted

    @property
    def micro(self) -> dict[str, float]:
        """Of the pooled counts. With one label a row, precision, recall and F1 all equal accuracy."""
        pooled = self.pooled_sweep
        areas = (pooled.roc_auc, pooled.average_precision) if pooled else (math.nan, math.nan)
        return dict(zip(MEASURES, (*[self.accuracy] * 3, *areas), strict=True))

    def means(self, threshold: float = DEFAULT_THRESHOLD) -> dict[str, dict[str, float]]:
        return {"macro": self.macro, "weighted": self.weighted, "micro": self.micro}

    @cached_property
    def top_k_accuracy(self) -> dict[int, float]:
        """For each k, how often the true class is among the k top scores. Empty without scores.

        Of tied scores, the later class ranks higher, as in scikit-learn.
        """
        scores, truth = self.predictions.scores, self.predictions.truth[:, None]
        if scores is None:
            return {}
        own, size = np.take_along_axis(scores, truth, axis=1), scores.shape[1]
        ahead = ((scores > own) | ((scores == own) & (np.arange(size) > truth))).sum(axis=1)
        shares = ratios(np.bincount(ahead, minlength=size).cumsum(), len(truth))
        return dict(enumerate(shares.tolist(), start=1))

    def summary(self, threshold: float = DEFAULT_THRESHOLD) -> dict[str, float]:
        """Accuracy and the macro means."""
        return {"accuracy": self.accuracy, **self.macro}

    def notices(self, threshold: float = DEFAULT_THRESHOLD) -> list[Notice]:
        classes, samples = self.predictions.classes, self._by_class.samples
        found = []
        if np.count_nonzero(samples) > 1 and self.accuracy <= self.baseline_accuracy:
            largest = classes[samples.argmax()]
            found.append(accuracy_notice(self.name, self.accuracy, largest, self.baseline_accuracy))
        found += self._by_class.notices(self.name)
        return found if self.has_scores else [*found, no_scores_notice(self.name)]
