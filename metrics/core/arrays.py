"""Array types, and the few array idioms that every task uses."""

from __future__ import annotations

import math
from bisect import bisect_left
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Values = NDArray[np.object_]
"""Text, numbers, lists or None, as a file gave them."""


def ratio(numerator: float, denominator: float) -> float:
    """A quotient in which 0/0 is NaN."""
    return float(numerator / denominator) if denominator else math.nan


def ratios(numerator: ArrayLike, denominator: ArrayLike) -> Floats:
    """Element-wise quotients in which 0/0 is NaN."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(np.true_divide(numerator, denominator), dtype=float)


def defined_mean(values: ArrayLike) -> float:
    """The mean of the values that are not NaN, or NaN when there are none."""
    array = np.asarray(values, dtype=float)
    defined = array[~np.isnan(array)]
    return float(defined.mean()) if defined.size else math.nan


def run_starts(values: NDArray[Any]) -> Flags:
    """True where a run of equal values begins."""
    starts = np.ones(len(values), dtype=bool)
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return starts


def running_total(values: NDArray[Any]) -> Ints:
    """Cumulative sums with a leading zero, so that `total[b] - total[a]` sums `values[a:b]`."""
    total: Ints = np.zeros(len(values) + 1, dtype=np.int32 if values.dtype == bool else np.int64)
    np.cumsum(values, out=total[1:], dtype=total.dtype)
    return total


def running_maximum(values: Floats, group: Ints) -> Floats:
    """The highest value so far in each group. `group` ascends."""
    # Complex numbers compare by real part first, so the maximum restarts with each group.
    pairs = np.empty(len(values), dtype=complex)
    pairs.real, pairs.imag = group, values
    return np.maximum.accumulate(pairs).imag


def first_highest(values: Floats, group: Ints) -> Flags:
    """True at the first of each group's highest values. `group` ascends."""
    starts, chosen = np.flatnonzero(run_starts(group)), np.zeros(len(values), dtype=bool)
    if len(values):
        highest = np.repeat(np.maximum.reduceat(values, starts), np.diff(starts, append=len(values)))
        at = np.flatnonzero(values == highest)
        chosen[at[run_starts(group[at])]] = True
    return chosen


def expand_ranges(starts: Ints, lengths: Ints) -> Ints:
    """The ranges `starts[i] : starts[i] + lengths[i]`, end to end."""
    offsets = running_total(lengths)
    return np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])


def stable_order(keys: Ints) -> Ints:
    """The stable argsort of non-negative integers.

    NumPy sorts plain integers several times faster than it argsorts them, so the position
    rides in the low bits of the key where both fit.
    """
    position_bits = len(keys).bit_length()
    if not len(keys) or int(keys.max()).bit_length() + position_bits > 63:
        return np.argsort(keys, kind="stable")
    packed = keys.astype(np.int64)
    packed <<= position_bits
    packed |= np.arange(len(keys))
    packed.sort()
    packed &= (1 << position_bits) - 1
    return packed


def descending_ranks(values: Floats) -> Ints:
    """0 for the highest value, 1 for the next, and so on. Equal values share a rank."""
    order = np.argsort(values)[::-1]
    ranks = np.empty(len(values), dtype=np.int64)
    ranks[order] = running_total(run_starts(values[order]))[1:] - 1
    return ranks


def count_at_least(descending: Floats, threshold: float) -> int:
    """How many of the values, sorted high to low, reach the threshold."""
    return len(descending) - bisect_left(descending[::-1], threshold)
