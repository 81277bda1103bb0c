"""How far a metric would move on other images, and whether models differ by more than that."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

from metrics.core.display import shown
from metrics.core.estimates import Estimates, Progress, estimate, resamples_for, shares_of
from metrics.core.groups import FEW_UNITS, Groups
from metrics.core.half_samples import Estimate
from metrics.core.uncertainty import Difference, Interval, differences
from metrics.detection.point_result import PointResult
from metrics.detection.subsets.scorers import SubsetScorer, scorer_of
from metrics.messages import Notice, examples


@dataclass(frozen=True, eq=False)
class Bootstrap:
    """Each model's `metric` with its 95% interval, and each pair's difference."""

    metric: str
    estimates: dict[str, Estimates]
    pairs: tuple[Difference, ...]
    maps: dict[str, float]
    """Each model's mAP, whatever the metric."""
    resamples: int
    notices: tuple[Notice, ...]
    groups: Groups

    def __repr__(self) -> str:
        models = (
            f"{name} {shown(self.values[name])} ({shown(low)} to {shown(high)})"
            for name, (low, high) in self.intervals.items()
        )
        return f"<Bootstrap of {self.metric}: {examples(models)}>"

    @property
    def values(self) -> dict[str, float]:
        return {name: each.overall.value for name, each in self.estimates.items()}

    @property
    def intervals(self) -> dict[str, Interval]:
        """NaN where the images are too few."""
        return {name: each.overall.interval for name, each in self.estimates.items()}

    @property
    def best(self) -> str | None:
        """None where no model has a value above 0."""
        scoring = {name: value for name, value in self.values.items() if value > 0}
        return max(scoring, key=scoring.__getitem__, default=None)

    def against(self, name: str) -> tuple[Difference, ...]:
        """The pairs of one model. They stay corrected for all pairs, since the data may have chosen it."""
        return tuple(pair for pair in self.pairs if name in (pair.a, pair.b))


def bootstrap(
    points: Mapping[str, PointResult],
    *,
    metric: str = "map",
    resamples: int | None = None,
    seed: int = 0,
    by_class: bool = False,
    progress: Progress | None = None,
) -> Bootstrap:
    """Compare models that were joined with one truth together. All see the same halves of its images.

    `progress` is told the share that is done.
    """
    if not points:
        raise ValueError("A bootstrap needs at least one model.")
    estimates, notices = {}, []
    for (name, point), report in zip(points.items(), shares_of(progress, len(points)), strict=True):
        scorer = scorer_of(point, metric)
        resamples = resamples_for(scorer) if resamples is None else resamples
        estimates[name] = estimate(scorer, resamples, seed, by_class=by_class, progress=report)
        notices += _scarcity_notices(scorer, estimates[name].overall)
    gaps = {(a, b): estimates[a].overall.minus(estimates[b].overall) for a, b in combinations(points, 2)}
    maps = {name: point.map for name, point in points.items()}
    return Bootstrap(
        metric,
        estimates,
        differences(gaps),
        maps,
        resamples or 0,
        tuple(dict.fromkeys(notices)),
        scorer.groups,
    )


def _scarcity_notices(scorer: SubsetScorer, overall: Estimate) -> list[Notice]:
    if overall.images < FEW_UNITS and not math.isnan(overall.value):
        return [
            Notice(
                "too_few_images",
                "Too few images for an interval: {count} bears on this metric, and {few} are needed.",
                "Too few images for an interval: {count} bear on this metric, and {few} are needed.",
                count=overall.images,
                few=FEW_UNITS,
            )
        ]
    counts = zip(scorer.classes, scorer.class_images, strict=True)
    rare = [name for name, images in counts if 0 < images < FEW_UNITS]
    if not rare or len(overall.parts) == 1:
        return []
    return [
        Notice(
            "rare_classes_resampled",
            "{count} class is in fewer than {few} images, which widens the intervals: {names}.",
            "{count} classes are in fewer than {few} images, which widens the intervals: {names}.",
            few=FEW_UNITS,
            count=len(rare),
            names=examples(rare),
        )
    ]
