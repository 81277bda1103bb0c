"""Masks' boundaries from their runs alone, so that the cost follows the outline and not the area."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from metrics.core.arrays import Floats, Ints, expand_ranges, ratios, running_total

BOUNDARY_SHARE = 0.02
"""The boundary's width, as a share of the image's diagonal."""
SLOT_BITS = 32
"""Many masks lie on one line of pixels, each in a slot of its own, with room to be shifted."""


class Runs(NamedTuple):
    """Stretches of that line, in order and apart. A mask's pixels are numbered down its columns."""

    start: Ints
    end: Ints

    @property
    def slot(self) -> Ints:
        return self.start >> SLOT_BITS

    def areas(self, slots: int) -> Floats:
        return np.bincount(self.slot, self.end - self.start, slots).astype(float)

    def shared_with(self, other: Runs) -> Runs:
        first = np.searchsorted(other.end, self.start, side="right")
        counts = np.searchsorted(other.start, self.end) - first
        own, others = np.repeat(np.arange(len(counts)), counts), expand_ranges(first, counts)
        return Runs(
            np.maximum(self.start[own], other.start[others]), np.minimum(self.end[own], other.end[others])
        )

    def moved(self, pixels: Ints) -> Runs:
        return Runs(self.start + pixels, self.end + pixels)

    def in_slots(self, slots: Ints) -> Runs:
        """The masks of these slots, in this order."""
        first, last = (np.searchsorted(self.start, each << SLOT_BITS) for each in (slots, slots + 1))
        rows, shifts = expand_ranges(first, last - first), np.arange(len(slots)) - slots
        return Runs(self.start[rows], self.end[rows]).moved(np.repeat(shifts << SLOT_BITS, last - first))


def boundaries_of(masks: Runs, sizes: Ints) -> Runs:
    """Each mask less its erosion by a square. `sizes` has each slot's height and width."""
    height = sizes[:, 0].astype(np.int64)
    depth = np.maximum(1, np.round(BOUNDARY_SHARE * np.hypot(*sizes.T))).astype(np.int64)
    columns = _by_column(masks, height)
    reach = depth[columns.slot]
    is_tall = columns.end - columns.start > 2 * reach
    inner = Runs((columns.start + reach)[is_tall], (columns.end - reach)[is_tall])
    # Across, by doubling: what a mask shares with itself some columns to the right is twice as far inside.
    side, covered = np.minimum(2 * depth + 1, sizes[:, 1] + 1), np.ones_like(depth)
    while len(inner.start) and (step := np.minimum(covered, side - covered)).any():
        inner, covered = inner.shared_with(inner.moved((step * height)[inner.slot])), covered + step
    inner = inner.moved(-(depth * height)[inner.slot])
    # What is inside lies strictly within a run, so the edges of both alternate.
    edges = np.sort(np.concatenate([np.column_stack(each).ravel() for each in (masks, inner)]), kind="stable")
    return Runs(edges[0::2], edges[1::2])


def paired_ious(first: Runs, second: Runs, slots: int) -> Floats:
    """Of the two masks in each slot."""
    before = running_total(second.end - second.start)

    def covered_up_to(places: Ints) -> Ints:
        run = np.searchsorted(second.start, places)
        return before[run] - np.maximum(np.append(0, second.end)[run] - places, 0)

    shared = np.bincount(first.slot, covered_up_to(first.end) - covered_up_to(first.start), slots)
    return ratios(shared, first.areas(slots) + second.areas(slots) - shared)


def _by_column(masks: Runs, heights: Ints) -> Runs:
    """A run that goes on into the next column is cut there."""
    origin, height = masks.slot << SLOT_BITS, heights[masks.slot]
    first = (masks.start - origin) // height
    counts = (masks.end - 1 - origin) // height - first + 1
    own = np.repeat(np.arange(len(counts)), counts)
    top = origin[own] + expand_ranges(first, counts) * height[own]
    return Runs(np.maximum(masks.start[own], top), np.minimum(masks.end[own], top + height[own]))
