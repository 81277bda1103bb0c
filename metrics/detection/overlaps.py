"""How much boxes overlap, and which pairs overlap enough to be worth keeping."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from metrics.arrays import (
    Flags,
    Floats,
    Ints,
    descending_ranks,
    expand_ranges,
    run_starts,
    running_total,
    stable_order,
)

PAIRS_PER_CHUNK = 1 << 16
"""Bounds the memory that dense images take, and keeps a chunk's arrays in the processor's cache."""


def intersection_area(first: Floats, second: Floats, pad: float = 0.0) -> Floats:
    """The area that two boxes share, for corners of shape (..., 4)."""
    width = np.minimum(first[..., 2], second[..., 2]) - np.maximum(first[..., 0], second[..., 0]) + pad
    height = np.minimum(first[..., 3], second[..., 3]) - np.maximum(first[..., 1], second[..., 1]) + pad
    return np.maximum(width, 0) * np.maximum(height, 0)


def area_of(corners: Floats, pad: float = 0.0) -> Floats:
    """Width times height; 0 for an inverted box."""
    width, height = corners[..., 2] - corners[..., 0], corners[..., 3] - corners[..., 1]
    return np.where((width < 0) | (height < 0), 0.0, (width + pad) * (height + pad))


def overlap(
    first: Floats,
    second: Floats,
    first_area: Floats,
    second_area: Floats,
    *,
    pad: float = 0.0,
    over_first: Flags | bool = False,
) -> Floats:
    """Intersection over union, or over the first box's area where `over_first`. 0 for a box without area."""
    shared = intersection_area(first, second, pad)
    whole = np.where(over_first, first_area, first_area + second_area - shared)
    touching = (shared > 0) & (first_area > 0) & (second_area > 0)
    return np.divide(shared, whole, out=np.zeros(np.shape(shared)), where=touching)


def pair_iou(first: ArrayLike, second: ArrayLike, *, plus_one: bool = False) -> Floats:
    """The IoU of x1, y1, x2, y2 boxes. Shapes (..., 4) broadcast against each other."""
    a, b, pad = np.asarray(first, dtype=float), np.asarray(second, dtype=float), float(plus_one)
    return overlap(a, b, area_of(a, pad), area_of(b, pad), pad=pad)


@dataclass(frozen=True, eq=False)
class Candidates:
    """For each detection that touches something (a row), its objects from best overlap to worst."""

    detection: Ints
    start: Ints
    """Row r's pairs are `start[r] : start[r + 1]`."""
    object: Ints
    iou: Floats

    @cached_property
    def best(self) -> Floats:
        return self.iou[self.start[:-1]]


def pairs_in_chunks(first: Ints, count: Ints) -> Iterator[tuple[int, Ints, Ints]]:
    """Pair row i with `first[i] : first[i] + count[i]`. Yields a first row, rows from it, and columns."""
    totals = running_total(count)
    cuts = np.searchsorted(totals, np.arange(PAIRS_PER_CHUNK, totals[-1], PAIRS_PER_CHUNK))
    for begin, end in pairwise([0, *sorted(set(cuts.tolist())), len(count)]):
        rows = np.repeat(np.arange(end - begin), count[begin:end])
        yield begin, rows, expand_ranges(first[begin:end], count[begin:end])


def find_candidates(
    detections: Ints,
    first: Ints,
    count: Ints,
    objects: Ints,
    measure: Callable[[Ints, Ints], Floats],
    floor: float,
) -> Candidates:
    """Measure detection i against `objects[first[i] : first[i] + count[i]]`, and keep what reaches `floor`.

    Rows keep the order of `detections`, and equal overlaps the order of `objects`.
    """
    rows, lengths, kept_objects, kept_ious = [], [], [], []
    for begin, row, column in pairs_in_chunks(first, count):
        paired = objects[column]
        iou = measure(detections[begin:][row], paired)
        kept = np.flatnonzero(iou >= floor)
        row, paired, iou = row[kept], paired[kept], iou[kept]
        order = stable_order(row * len(row) + descending_ranks(iou))
        starts = np.flatnonzero(run_starts(row))
        rows.append(row[starts] + begin)
        lengths.append(np.diff(starts, append=len(row)))
        kept_objects.append(paired[order].astype(np.int32))
        kept_ious.append(iou[order])
    return Candidates(
        detections[np.concatenate(rows)],
        running_total(np.concatenate(lengths)),
        _drain(kept_objects),
        _drain(kept_ious),
    )


def _drain(chunks: list[np.ndarray]) -> np.ndarray:
    """Concatenate, freeing each chunk as it is copied, so that a dense image is never held twice."""
    joined = np.empty(sum(map(len, chunks)), dtype=chunks[0].dtype)
    end = len(joined)
    while chunks:
        chunk = chunks.pop()
        joined[end - len(chunk) : end] = chunk
        end -= len(chunk)
    return joined
