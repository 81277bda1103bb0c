"""Differences between models, and what can be said of them."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass

from metrics.core.arrays import Floats, defined_mean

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


def critical_value(freedom: float, tests: int = 1) -> float:
    from scipy.special import ndtri, stdtrit

    tail = SIGNIFICANCE / 2 / tests
    return -float(ndtri(tail) if math.isinf(freedom) else stdtrit(freedom, tail))


def wilson_interval(share: float, size: float, critical: float) -> Interval:
    """For a share of `size` independent trials. It keeps a width at 0 and at 1."""
    spread = critical**2 / size
    margin = math.sqrt(spread * share * (1 - share) + spread**2 / 4)
    low, high = ((share + spread / 2 + side * margin) / (1 + spread) for side in (-1, 1))
    return max(low, 0.0), min(high, 1.0)


def mean_gap(gaps: Floats) -> Gap:
    """Of paired differences, for Student's t."""
    if len(gaps) < 2:
        return Gap(defined_mean(gaps))
    return Gap(defined_mean(gaps), float(gaps.std(ddof=1)) / math.sqrt(len(gaps)), len(gaps) - 1)
