"""A pixel metric on subsets of the images, for intervals and the gate."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from metrics.core.arrays import Flags, Floats, defined_means
from metrics.core.gate import GateSide
from metrics.core.groups import Groups
from metrics.core.subset_scorer import SubsetScorer, check_metric
from metrics.segmentation.metric_names import OF_A_CLASS, OF_THE_OBJECT, metrics_for
from metrics.segmentation.scores import PixelScores, Totals


@dataclass(frozen=True, eq=False)
class PixelScorer(SubsetScorer):
    metric: str
    by_image: Totals

    def score(self, chosen: Flags) -> tuple[Floats, Floats]:
        taken = chosen.T.astype(float)
        totals = Totals(*(taken @ each for each in self.by_image))
        by_class = getattr(totals, OF_A_CLASS[self.metric])
        return totals.accuracy if self.metric == "pixel_accuracy" else defined_means(by_class), by_class.T

    def within(self, chosen: Flags) -> SubsetScorer:
        totals = Totals(*(each[chosen] for each in self.by_image))
        return _scorer(self.classes, self.groups.within(chosen), self.metric, totals)

    def residuals(self) -> Floats:
        own = getattr(self.by_image, OF_A_CLASS[self.metric])
        return np.asarray(np.nansum((own - self.whole[1]) * self.by_image.truth, axis=1))

    @property
    def pools_classes(self) -> bool:
        return self.metric == "pixel_accuracy"


def scorer_of(model: PixelScores, metric: str) -> PixelScorer:
    check_metric(metric, metrics_for(is_binary=model.is_binary))
    first = int(metric in OF_THE_OBJECT)
    totals = Totals(*(each[:, first:] for each in model.by_image))
    return _scorer(model.data.classes[first:], model.data.groups, metric, totals)


def gate_side(model: PixelScores, metric: str) -> GateSide:
    scorer = scorer_of(model, metric)
    image, label = np.nonzero(scorer.by_image.tp)
    return GateSide(scorer, image, label, scorer.classes)


def _scorer(classes: tuple[str, ...], groups: Groups, metric: str, totals: Totals) -> PixelScorer:
    from scipy.sparse import csr_array

    return PixelScorer(classes, csr_array(totals.truth.T), groups, metric, totals)
