"""The slices where a model is clearly worse than elsewhere, found without being asked."""

from __future__ import annotations

import math
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import cached

from metrics.core.arrays import Flags, ratio
from metrics.core.fields import Where, where_text
from metrics.core.groups import FEW_UNITS
from metrics.core.slice_search import SliceSearch
from metrics.detection.dataset import Dataset
from metrics.detection.point_result import PointResult
from metrics.detection.subsets.images import groups_of, image_fields
from metrics.detection.subsets.scorers import METRIC_NAMES, SubsetScorer, default_metric, scorer_of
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

    @property
    def message(self) -> Message:
        values = {**vars(self), "slice": where_text(self.where), "metric": METRIC_NAMES[self.metric]}
        if self.baseline_value is None:
            return Message(
                "Weak spot: {slice} ({images:,} images), where {metric} is {value:.3f}. "
                "The same classes do {shortfall:.3f} better elsewhere.",
                **values,
            )
        return Message(
            "Weak spot against the baseline: {slice} ({images:,} images), where {metric} is {value:.3f} "
            "against {baseline_value:.3f}. Elsewhere the comparison is {shortfall:.3f} more favourable.",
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
    clear = _search(dataset).weakest(residuals, weights, left)
    while len(spots) < most:
        still_clear = _search(dataset).weakest(residuals, weights, left) if spots else clear
        for where in [where for where in still_clear if where in clear][:MOST_TRIED]:
            chosen = image_fields(dataset).choose(where)
            shortfall, *of_baseline = (_shortfall(scorer, chosen) for scorer in scorers)
            shortfall -= sum(of_baseline)
            if shortfall >= LEAST_SHORTFALL and np.count_nonzero(weights[chosen]) >= FEW_UNITS:
                value, *against = (float(scorer.values([chosen])[0]) for scorer in scorers)
                spots.append(WeakSpot(where, int(chosen.sum()), metric, value, shortfall, *against))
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
