"""The slices where a model is clearly worse than elsewhere, found without being asked."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import cached

from metrics.core.arrays import Flags, ratio
from metrics.core.fields import Where, where_json
from metrics.core.groups import FEW_UNITS
from metrics.core.slice_search import SliceSearch
from metrics.core.slice_words import slice_words
from metrics.detection.dataset import Dataset
from metrics.detection.point_result import PointResult
from metrics.detection.subsets.images import groups_of, image_fields
from metrics.detection.subsets.scorers import SubsetScorer, default_metric, metric_name, scorer_of
from metrics.messages import Message

LEAST_SHORTFALL = 0.01
"""A very large set makes even a trifle clear."""
MOST_TRIED = 5


@dataclass(frozen=True)
class WeakSpot:
    where: Where
    images: int
    metric: str
    value: float
    shortfall: float
    """How much lower its classes do here than elsewhere; with a baseline, how much lower their lead is."""
    baseline_value: float | None = None
    measure: Message = field(kw_only=True, repr=False)
    """The metric's name in a sentence."""

    def to_dict(self) -> dict[str, object]:
        values = {name: value for name, value in vars(self).items() if name != "measure"}
        return values | {"where": where_json(self.where), "message": str(self.message)}

    @property
    def message(self) -> Message:
        values = {**vars(self), "slice": slice_words(self.where), "metric": self.measure}
        if self.baseline_value is None:
            return Message(
                "Weak spot: the {images:,} images with {slice}. There, {metric} is {value:.3f}, "
                "which is {shortfall:.3f} lower than the same classes get on the other images.",
                **values,
            )
        return Message(
            "Weak spot against the baseline: the {images:,} images with {slice}. There, {metric} is "
            "{value:.3f} and the baseline's is {baseline_value:.3f}. On the other images, this model "
            "stands {shortfall:.3f} better against the baseline.",
            **values,
        )


def weak_spots(
    point: PointResult, metric: str | None = None, *, baseline: PointResult | None = None, most: int = 3
) -> list[WeakSpot]:
    """The clearest first. A later one is also weak among the images that the earlier ones leave."""
    dataset, metric = point.evaluation.dataset, metric or default_metric(point)
    if not image_fields(dataset).useful:
        return []
    scorers = [scorer_of(each, metric) for each in (point, baseline) if each]
    if any(math.isnan(scorer.whole[0]) for scorer in scorers):
        return []
    weights = scorers[0].image_weights
    # On one scale, since two models' precisions are shares of different totals.
    own, *other = (each.residuals() * weights.sum() / each.image_weights.sum() for each in scorers)
    residuals, left = own - sum(other), np.ones(len(weights), dtype=bool)
    spots: list[WeakSpot] = []
    measure = metric_name(metric, point.evaluation.protocol, point.iou)
    clear = _search(dataset).weakest(residuals, weights, left)
    while len(spots) < most:
        still_clear = _search(dataset).weakest(residuals, weights, left) if spots else clear
        for where in [where for where in still_clear if where in clear][:MOST_TRIED]:
            chosen = image_fields(dataset).choose(where)
            shortfall, *of_baseline = (_shortfall(scorer, chosen) for scorer in scorers)
            shortfall -= sum(of_baseline)
            if shortfall >= LEAST_SHORTFALL and np.count_nonzero(weights[chosen]) >= FEW_UNITS:
                value, *against = (float(scorer.values([chosen])[0]) for scorer in scorers)
                spots.append(
                    WeakSpot(where, int(chosen.sum()), metric, value, shortfall, *against, measure=measure)
                )
                left &= ~chosen
                break
        else:
            break
    return spots


@cached(WeakKeyDictionary(), key=lambda dataset: dataset)
def _search(dataset: Dataset) -> SliceSearch:
    groups, fields = groups_of(dataset), image_fields(dataset).useful
    if groups.kind == "stretches":
        # Among so few videos, a field that is the same throughout each one only names them.
        fields = tuple(
            each
            for each in fields
            if len({*zip(groups.codes[each.rows], each.codes, strict=True)}) > groups.count
        )
    return SliceSearch(fields, groups)


def _shortfall(scorer: SubsetScorer, chosen: Flags) -> float:
    """Class by class, weighted as the slice mixes them."""
    inside, outside = scorer.score(np.column_stack([chosen, ~chosen]))[1].T
    weights = (scorer.weight @ chosen) * ~np.isnan(outside - inside)
    return ratio(float(np.nansum((outside - inside) * weights)), weights.sum())
