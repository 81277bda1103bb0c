"""Is a candidate worse than its baseline: overall, in a class or in a slice?"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from metrics.core.arrays import Ints, running_total
from metrics.core.estimates import Estimates, Progress, estimate, resamples_for, shares_of
from metrics.core.fields import Slice, scope_of
from metrics.core.groups import Groups
from metrics.core.half_samples import Estimate
from metrics.core.subset_scorer import SubsetScorer
from metrics.core.uncertainty import SIGNIFICANCE, Gap, Interval, count_tests

_ROUNDING = 1e-12
_LOST: dict[str, Any] = {
    "verdict": "worse",
    "fails": True,
    "never_found": True,
    "within_tolerance": False,
    "images_needed": None,
}


class GateSide(NamedTuple):
    """A model's metric, and the image and the class of each thing that it finds."""

    scorer: SubsetScorer
    found_image: Ints
    found_label: Ints
    labels: Sequence[str]
    known: Estimates | None = None
    """The scorer's, by class and with the gate's seed, where they have been made already."""


@dataclass(frozen=True)
class Check:
    scope: str
    """`all`, `class=NAME` or `FIELD=VALUE`."""
    baseline: float
    candidate: float
    difference: float
    interval: Interval
    """Corrected for the checks of its family; NaN where the images are too few."""
    verdict: Literal["better", "worse", "undecided"]
    fails: bool
    within_tolerance: bool
    """Whether the interval rules out a loss of more than the tolerance."""
    images: int
    """Those that bear on it."""
    images_needed: int | None
    """About how many such images would settle an open check, if its difference stayed as it is."""
    never_found: bool = False
    """The candidate finds nothing here, and the baseline too much for that to be chance."""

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
    groups: Groups

    @property
    def passed(self) -> bool:
        return not any(check.fails for check in self.checks)

    def to_dict(self) -> dict[str, Any]:
        return {"passed": self.passed, "checks": [vars(check) for check in self.checks]}


def gate_of(
    metric: str,
    sides: Sequence[GateSide],
    classes: Sequence[str],
    slices: Sequence[Slice],
    *,
    tolerance: float,
    strict: bool,
    seed: int,
    progress: Progress | None = None,
) -> Gate:
    """A check fails when its whole interval is below -`tolerance`; if `strict`, when its difference is.

    The overall check, the classes and each field's values are families, each corrected within itself.
    So a further check never rescues a candidate. The gate also fails where the overall metric is
    undefined, since nothing was then checked. `sides` are the baseline and the candidate.
    """
    if not 0 <= tolerance < 1:
        raise ValueError(f"The tolerance must be 0 or more and below 1, not {tolerance}. One point is 0.01.")
    scopes = ["all", *(scope_of(("class", name)) for name in classes), *(each.scope for each in slices)]
    families = ["all", *["classes"] * len(classes), *(f"field {each.field}" for each in slices)]
    values: list[list[Estimate]] = []
    resamples = resamples_for(sides[0].scorer)
    # All images take about as long as all the values of one field.
    steps = iter(shares_of(progress, 2 * len(sides)))
    for scorer, *_, whole in sides:
        report = next(steps)
        if whole is None or len(whole.overall.halves) != resamples:
            whole = estimate(scorer, resamples, seed, by_class=bool(classes), progress=report)
        values.append([whole.overall, *(whole.classes[name] for name in classes)])
        for each, report in zip(slices, shares_of(next(steps), len(slices)), strict=True):
            values[-1].append(estimate(scorer.within(each.chosen), resamples, seed, progress=report).overall)
    if progress:
        progress(1)
    gaps = [after.minus(before) for before, after in zip(*values, strict=True)]
    finds = [_finds(each, classes, slices) for each in sides]
    checks = {}
    for family in dict.fromkeys(families):
        places = [at for at, each in enumerate(families) if each == family]
        tests, least = count_tests(gaps[at] for at in places), _least_finds([finds[0][at] for at in places])
        for at in places:
            before, after = values[0][at], values[1][at]
            check = _check(scopes[at], before, after, gaps[at], tests, tolerance, strict=strict)
            is_lost = finds[0][at] >= least and not finds[1][at] and check.baseline > tolerance
            checks[at] = replace(check, **_LOST) if is_lost else check
    return Gate(metric, tolerance, strict, tuple(checks[at] for at in sorted(checks)), scorer.groups)


def _finds(side: GateSide, classes: Sequence[str], slices: Sequence[Slice]) -> list[int]:
    """For each check, in how many images, or groups of them, the model finds anything.

    The overall check counts images: a model that finds nothing at all is broken, however few the videos.
    """
    groups, image = side.scorer.groups, side.found_image
    of_classes = (image[side.found_label == side.labels.index(name)] for name in classes)
    in_slices = (
        groups.within(each.chosen).units[running_total(each.chosen)[image[each.chosen[image]]]]
        for each in slices
    )
    return [len(np.unique(each)) for each in (image, *(groups.units[at] for at in of_classes), *in_slices)]


def _least_finds(finds: Sequence[int]) -> int:
    """So many finds by the baseline, and none by an equal model, are as rare as that many heads in a row.

    Checks with too few finds to get there cannot be false alarms, and need no correction (Tarone, 1990).
    """
    least = 1
    while max(sum(each >= least for each in finds), 1) / 2**least > SIGNIFICANCE:
        least += 1
    return least


def _check(
    scope: str, before: Estimate, after: Estimate, gap: Gap, tests: int, tolerance: float, *, strict: bool
) -> Check:
    low, high = gap.interval(tests)
    limit, images = -tolerance - _ROUNDING, min(before.images, after.images)
    is_worse, is_safe = high < limit, low >= limit
    needed = None
    if gap.is_testable and not (is_worse or is_safe) and abs(gap.value + tolerance) > _ROUNDING:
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
