"""Array types, and the few array idioms that every task uses."""

from __future__ import annotations

import math
import re
import sys
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache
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


def defined_means(values: Floats, axis: int = -1) -> Floats:
    """`defined_mean` along one axis."""
    return ratios(np.nansum(values, axis=axis), (~np.isnan(values)).sum(axis=axis))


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


def as_values(items: Sequence[Any] | NDArray[Any]) -> Values:
    """A column of objects, in which a list stays one value and whole floats become integers."""
    if isinstance(items, np.ndarray) and items.dtype != object:
        is_whole = items.dtype.kind == "f" and bool((np.abs(items) < 2.0**53).all() and not (items % 1).any())
        items = (items.astype(np.int64) if is_whole else items).tolist()
    return np.fromiter(items, dtype=object, count=len(items))


def stacked(parts: Sequence[tuple[NDArray[Any] | None, int]]) -> NDArray[Any]:
    """Parts of one column with their lengths, end to end. It holds objects where a part is None or unlike."""
    columns = [np.full(length, None) if column is None else column for column, length in parts]
    are_alike = len({(column.dtype, column.shape[1:]) for column in columns}) == 1
    return np.concatenate(columns if are_alike else [as_values(column) for column in columns])


def as_written(values: NDArray[Any]) -> Floats:
    """Doubles, in which a narrower float's 0.7 is 0.7 and so reaches that threshold. The order is kept."""
    wide = values.astype(float)
    if values.dtype in (np.float32, np.float16):
        exact = wide.copy()
        for decimals in range(7, 0, -1):
            short = exact.round(decimals)
            np.copyto(wide, short, where=short.astype(values.dtype) == values)
    return wide


@cache
def narrow_float(dtype: object) -> str | None:
    """The name of a NumPy or tensor type that is narrower than a double, or None for any other."""
    found = re.search(r"\bfloat(16|32)\b", str(dtype))
    return found[0] if found else None


def scalar_as_written(value: Any) -> Any:
    """`as_written` for a NumPy scalar or a 0-d tensor among Python's values, which stay as they are."""
    if getattr(value, "shape", None) != ():
        return value
    narrow = narrow_float(value.dtype)
    return float(str(np.dtype(narrow).type(value.tolist()))) if narrow else value.tolist()


def first_seen_codes(codes: Ints, count: int) -> tuple[Ints, Ints]:
    """Codes below `count` renumbered in order of first appearance, and the old code of each new one."""
    first = np.full(count, len(codes), dtype=np.int32)
    first[codes[::-1]] = np.arange(len(codes) - 1, -1, -1, dtype=np.int32)
    order = np.argsort(first)[: np.count_nonzero(first < len(codes))]
    new = np.zeros(count, dtype=np.int32)
    new[order] = np.arange(len(order))
    return new[codes], order


def is_data_frame(value: object) -> bool:
    return "pandas" in sys.modules and isinstance(value, sys.modules["pandas"].DataFrame)
