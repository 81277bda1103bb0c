"""Differences between models, and what can be said of them."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from metrics.core.arrays import Floats

SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Difference:
    """Model `a` minus model `b`, with its 95% interval. `p_value` is Holm-corrected over all the pairs."""

    a: str
    b: str
    difference: float
    interval: tuple[float, float]
    p_value: float

    @property
    def is_clear(self) -> bool:
        return self.p_value < SIGNIFICANCE


def holm(p_values: ArrayLike) -> Floats:
    """Holm's step-down correction for several tests. NaN stays NaN and is not counted as a test."""
    raw = np.asarray(p_values, dtype=float)
    order = np.argsort(raw)[: np.count_nonzero(~np.isnan(raw))]
    corrected = np.full(len(raw), np.nan)
    corrected[order] = np.minimum(np.maximum.accumulate(raw[order] * np.arange(len(order), 0, -1)), 1)
    return corrected


def percentile_interval(resampled: Floats) -> tuple[float, float]:
    """The central 95% of the resampled values that are defined."""
    defined = resampled[~np.isnan(resampled)]
    if not defined.size:
        return math.nan, math.nan
    low, high = np.quantile(defined, [SIGNIFICANCE / 2, 1 - SIGNIFICANCE / 2])
    return float(low), float(high)
