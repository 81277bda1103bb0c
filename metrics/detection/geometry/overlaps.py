"""How much boxes overlap, and which pairs overlap enough to be worth keeping."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from metrics.core import parallel
from metrics.core.arrays import (
    Flags,
    Floats,
    Ints,
    descending_ranks,
    expand_ranges,
    run_starts,
    running_total,
    stable_order,
)
from metrics.messages import InputError, Message

PAIRS_PER_CHUNK = 1 << 15
"""Bounds the memory that dense images take, and keeps a chunk's arrays in the processor's cache."""
MOST_PAIRS = 40_000_000
"""Of those that overlap enough to be kept."""


def intersection_area(first: Floats, second: Floats, pad: float = 0.0) -> Floats:
    """The area that two boxes share, for corners of shape (..., 4)."""
    width = np.minimum(first[..., 2], second[..., 2]) - np.maximum(first[..., 0], second[..., 0])
    height = np.minimum(first[..., 3], second[..., 3]) - np.maximum(first[..., 1], second[..., 1])
    if pad:
        width, height = width + pad, height + pad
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
    return shared / np.where((first_area > 0) & (second_area > 0), whole, np.inf)


def pair_iou(first: ArrayLike, second: ArrayLike, *, plus_one: bool = False) -> Floats:
    """The IoU of pairs of boxes.

    Parameters
    ----------
    first, second : arrays of shape (..., 4)
        x1, y1, x2, y2. They broadcast against each other.
    plus_one : bool
        Whether both edges are pixels of the box, as in VOC.

    Returns
    -------
    array of shape (...)
        0 where both boxes are empty.

    Examples
    --------
    >>> import metrics
    >>> float(metrics.pair_iou([0, 0, 10, 10], [0, 0, 10, 6]))
    0.6
    """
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

    def reaching(self, floor: float) -> Candidates:
        """Only the pairs at or above `floor`; or all of them, where a copy would be hardly smaller."""
        kept = self.iou >= floor
        if np.count_nonzero(kept) > len(kept) * 0.75:
            return self
        rows = np.flatnonzero(self.best >= floor)
        start = running_total(kept)[np.append(self.start[rows], len(kept))].astype(np.intp)
        return Candidates(self.detection[rows], start, self.object[kept], self.iou[kept])


def chunks_of(count: Ints) -> list[slice]:
    """Runs of rows that have about `PAIRS_PER_CHUNK` pairs, where row i has `count[i]`."""
    totals = running_total(count)
    cuts = np.searchsorted(totals, np.arange(PAIRS_PER_CHUNK, totals[-1], PAIRS_PER_CHUNK))
    return [slice(*ends) for ends in pairwise([0, *sorted(set(cuts.tolist())), len(count)])]


def find_candidates(
    detections: Ints,
    first: Ints,
    count: Ints,
    objects: Ints,
    measure: Callable[[Ints, Ints, Ints], Floats],
    floor: float,
) -> Candidates:
    """Measure detection i against `objects[first[i] : first[i] + count[i]]`, and keep what reaches `floor`.

    `measure` takes some detections, each pair's index into them, and each pair's object.
    Rows keep the order of `detections`, and equal overlaps the order of `objects`.
    """

    found = 0

    def search(chunk: slice) -> tuple[Ints, Ints, Ints, Floats]:
        nonlocal found
        if found > MOST_PAIRS:
            raise InputError(
                Message("More than {limit:,} pairs of a detection and an object overlap.", limit=MOST_PAIRS),
                Message("Cap the detections (--max-detections 100), or remove the boxes that are piled up."),
            )
        row = np.repeat(np.arange(chunk.stop - chunk.start), count[chunk])
        paired = objects.take(expand_ranges(first[chunk], count[chunk]))
        iou = measure(detections[chunk], row, paired)
        kept = np.flatnonzero(iou >= floor)
        row, found = row.take(kept), found + len(kept)
        kept = kept.take(stable_order(row * len(row) + descending_ranks(iou.take(kept))))
        starts = np.flatnonzero(run_starts(row))
        lengths = np.diff(starts, append=len(row))
        return row[starts] + chunk.start, lengths, paired.take(kept).astype(np.int32), iou.take(kept)

    rows, lengths, kept_objects, kept_ious = map(
        list, zip(*parallel.each(search, chunks_of(count)), strict=True)
    )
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
