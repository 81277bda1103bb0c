"""Differences between models, and what can be said of them."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from metrics.core.arrays import Floats, defined_mean
from metrics.core.groups import FEW_UNITS, Groups, effective_count, group_margin

SIGNIFICANCE = 0.05

Interval = tuple[float, float]
NO_INTERVAL: Interval = (math.nan, math.nan)


@dataclass(frozen=True)
class Difference:
    """Model `a` minus model `b`.

    The 95% `interval` and `p_value` share one correction for the number of pairs, so the interval
    excludes 0 exactly when p < 0.05. The uncorrected ones are what other tools print for one pair.
    """

    a: str
    b: str
    difference: float
    interval: Interval
    p_value: float
    uncorrected_p_value: float
    uncorrected_interval: Interval

    @property
    def is_corrected(self) -> bool:
        return self.interval[0] < self.uncorrected_interval[0]

    @property
    def is_clear(self) -> bool:
        return self.p_value < SIGNIFICANCE


@dataclass(frozen=True)
class Gap:
    """A difference with its standard error, which is NaN where the data cannot give one."""

    value: float
    error: float = math.nan
    freedom: float = math.inf
    """The degrees of freedom of Student's t."""

    @property
    def is_testable(self) -> bool:
        return not math.isnan(self.value + self.error)

    def interval(self, tests: int = 1) -> Interval:
        """The intervals of all `tests` hold together 95% of the time (Bonferroni)."""
        margin = self.error * critical_value(self.freedom, tests)
        return self.value - margin, self.value + margin

    @property
    def p_value(self) -> float:
        """Two-sided, for this test alone."""
        from scipy.special import stdtr

        if not self.is_testable:
            return math.nan
        if not self.error:
            return float(self.value == 0)
        return 2 * float(stdtr(self.freedom, -abs(self.value) / self.error))

    def between(self, a: str, b: str, tests: int) -> Difference:
        p_value = self.p_value
        return Difference(
            a, b, self.value, self.interval(tests), min(p_value * tests, 1.0), p_value, self.interval()
        )


def count_tests(gaps: Iterable[Gap]) -> int:
    """How many tests to correct for."""
    return max(1, sum(gap.is_testable for gap in gaps))


def differences(gaps: dict[tuple[str, str], Gap]) -> tuple[Difference, ...]:
    """Each pair of names with its gap, corrected for all of them."""
    tests = count_tests(gaps.values())
    return tuple(gap.between(a, b, tests) for (a, b), gap in gaps.items())


def critical_value(freedom: float, tests: float = 1) -> float:
    """Of a two-sided test. A one-sided one counts as half a test."""
    from scipy.special import ndtri, stdtrit

    tail = SIGNIFICANCE / 2 / tests
    return -float(ndtri(tail) if math.isinf(freedom) else stdtrit(freedom, tail))


def wilson_interval(share: float, size: float, critical: float) -> Interval:
    """For a share of `size` independent trials. It keeps a width at 0 and at 1."""
    spread = critical**2 / size
    margin = math.sqrt(spread * share * (1 - share) + spread**2 / 4)
    low, high = ((share + spread / 2 + side * margin) / (1 + spread) for side in (-1, 1))
    return max(low, 0.0), min(high, 1.0)


def grouped_gap(value: float, shares: Floats, weights: Floats, groups: Groups) -> Gap:
    """`shares` are what each row adds to the value beyond its due, and `weights` its part in it."""
    sizes = groups.sums(weights)
    if np.count_nonzero(sizes) < FEW_UNITS:
        return Gap(value)
    variance, freedom = grouped_variance(groups.sums(shares), sizes)
    return Gap(value, math.sqrt(variance * group_margin(freedom + 1)), freedom)


def grouped_variance(excess: Floats, sizes: Floats) -> tuple[float, float]:
    """Of the sum of some groups' excess over their due, with its degrees of freedom.

    A large group pulls its own due toward itself, which is undone as a jackknife would. And the variance
    is as unsure as the few groups that make up most of it (Satterthwaite).
    """
    squares = (excess / (1 - sizes / sizes.sum())) ** 2 * (1 - 1 / np.count_nonzero(sizes))
    unevenness = 1 / max(effective_count(squares), 1) - 1 / np.count_nonzero(sizes) if squares.any() else 0
    return float(squares.sum()), max(min(effective_count(sizes) - 1, 2 / max(unevenness, 1e-12)), 1)


def mean_gap(gaps: Floats, groups: Groups | None = None) -> Gap:
    """Of paired differences, for Student's t."""
    if groups and groups.field:
        return grouped_gap(float(gaps.mean()), (gaps - gaps.mean()) / len(gaps), np.ones(len(gaps)), groups)
    if len(gaps) < 2:
        return Gap(defined_mean(gaps))
    return Gap(defined_mean(gaps), float(gaps.std(ddof=1)) / math.sqrt(len(gaps)), len(gaps) - 1)


def mean_interval(shares: Floats, groups: Groups | None = None) -> Interval:
    """Of the mean of values from 0 to 1: Wilson's, for as many coin tosses as would vary this much."""
    mean = mean_gap(shares, groups)
    if not mean.is_testable or len(shares) < FEW_UNITS:
        return NO_INTERVAL
    units = groups.effective(np.ones(len(shares))) if groups else len(shares)
    tosses = mean.value * (1 - mean.value) / mean.error**2 if np.ptp(shares) and mean.error else units
    return wilson_interval(mean.value, tosses, critical_value(mean.freedom))
