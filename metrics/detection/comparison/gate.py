"""Is a candidate worse than its baseline: overall, in a class or in a slice?"""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from metrics.core.fields import scope_of
from metrics.core.half_samples import FEW_IMAGES, Estimate
from metrics.core.uncertainty import Gap, Interval, count_tests
from metrics.detection.point_result import PointResult
from metrics.detection.subsets.estimates import Progress, estimate, resamples_for
from metrics.detection.subsets.scorers import scorer_of
from metrics.detection.subsets.slices import slices_of

_ROUNDING = 1e-12


@dataclass(frozen=True)
class Check:
    scope: str
    """`all`, `class=NAME` or `FIELD=VALUE`."""
    baseline: float
    candidate: float
    difference: float
    interval: Interval
    """Corrected for the number of checks; NaN where the images are too few."""
    verdict: Literal["better", "worse", "undecided"]
    fails: bool
    within_tolerance: bool
    """Whether the interval rules out a loss of more than the tolerance."""
    images: int
    """Those that bear on it."""
    images_needed: int | None
    """About how many such images would settle an open check, if its difference stayed as it is."""

    @property
    def is_open(self) -> bool:
        return self.verdict == "undecided" and not self.within_tolerance


@dataclass(frozen=True)
class Gate:
    metric: str
    tolerance: float
    strict: bool
    checks: tuple[Check, ...]
    """The first is of all images."""

    @property
    def passed(self) -> bool:
        return not any(check.fails for check in self.checks)

    def to_dict(self) -> dict[str, Any]:
        return {"passed": self.passed, "checks": [vars(check) for check in self.checks]}


def gate(
    baseline: PointResult,
    candidate: PointResult,
    *,
    metric: str | None = None,
    tolerance: float = 0.0,
    by_class: bool = False,
    slice_by: Iterable[str] = (),
    strict: bool = False,
    seed: int = 0,
    progress: Progress | None = None,
) -> Gate:
    """A check fails when its whole interval is below -`tolerance`; if `strict`, when its difference is.

    The gate also fails where the overall metric is undefined, since nothing was then checked.
    """
    if not 0 <= tolerance < 1:
        raise ValueError(f"The tolerance must be 0 or more and below 1, not {tolerance}. One point is 0.01.")
    metric = metric or baseline.evaluation.protocol.main_metric
    slices = slices_of(baseline.evaluation.dataset, [slice_by] if isinstance(slice_by, str) else slice_by)
    classes = baseline.evaluation.largest_classes() if by_class else []
    scopes = ["all", *(scope_of(("class", name)) for name in classes), *(each.scope for each in slices)]
    sides: list[list[Estimate]] = []
    resamples = None
    for point in (baseline, candidate):
        scorer = scorer_of(point, metric)
        resamples = resamples or resamples_for(scorer)
        whole = estimate(scorer, resamples, seed, by_class=by_class)
        sides.append([whole.overall, *(whole.classes[name] for name in classes)])
        for each in slices:
            if progress:
                progress(sum(map(len, sides)) / len(scopes) / 2)
            sides[-1].append(estimate(scorer.within(each.chosen), resamples, seed).overall)
    gaps = [after.minus(before) for before, after in zip(*sides, strict=True)]
    tests = count_tests(gaps)
    checks = (
        _check(*row, tests=tests, tolerance=tolerance, strict=strict)
        for row in zip(scopes, *sides, gaps, strict=True)
    )
    return Gate(metric, tolerance, strict, tuple(checks))


def _check(
    scope: str, before: Estimate, after: Estimate, gap: Gap, *, tests: int, tolerance: float, strict: bool
) -> Check:
    low, high = gap.interval(tests)
    limit, images = -tolerance - _ROUNDING, min(before.images, after.images)
    is_worse, is_safe = high < limit, low >= limit
    needed = None
    if not (is_worse or is_safe or math.isnan(gap.value)):
        if not gap.is_testable:
            needed = FEW_IMAGES
        elif abs(gap.value + tolerance) > _ROUNDING:
            # An interval narrows with the square root of the images.
            exact = math.ceil(images * ((high - low) / 2 / (gap.value + tolerance)) ** 2)
            step = 10 ** max(len(str(exact)) - 2, 0)
            needed = -(-exact // step) * step
    return Check(
        scope=scope,
        baseline=before.value,
        candidate=after.value,
        difference=gap.value,
        interval=(max(low, -1.0), min(high, 1.0)),
        verdict="worse" if is_worse else "better" if low > _ROUNDING else "undecided",
        fails=is_worse or (strict and gap.value < limit) or (scope == "all" and math.isnan(gap.value)),
        within_tolerance=is_safe,
        images=images,
        images_needed=needed,
    )
