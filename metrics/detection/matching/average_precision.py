"""AP for all classes at once, from the places of the hits alone."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal

import numpy as np

from metrics.core.arrays import (
    Floats,
    Ints,
    expand_ranges,
    ratios,
    run_starts,
    running_maximum,
    running_total,
)

Interpolation = Literal["101-point", "all-point", "11-point", "trapezoid", "trapezoid with ramp"]
# Spelled as the reference tools spell them: their rounding decides recalls that sit on a step.
RECALL_GRIDS: dict[Interpolation, Floats | None] = {
    "101-point": np.linspace(0, 1, 101),
    "all-point": None,
    "11-point": np.arange(0, 1.1, 0.1),
    "trapezoid": np.linspace(0, 1, 101),
    "trapezoid with ramp": np.linspace(0, 1, 101),
}

FalseTotals = Callable[[], Ints]
"""Gives each class's count of all its false positives. Only the ramp asks for it."""


def hit_numbers(label: Ints, classes: int) -> Ints:
    """1 for a class's first hit, 2 for its second, and so on. `label` ascends."""
    return np.arange(1, len(label) + 1) - np.searchsorted(label, np.arange(classes))[label]


def average_precisions(
    label: Ints, false_before: Ints, objects: Ints, interpolation: Interpolation, false_totals: FalseTotals
) -> Floats:
    """Each class's AP; NaN for a class without objects.

    `label` and `false_before` describe the hits, sorted by class and then by rank: each one's class,
    and how many false positives of that class outrank it.
    """
    grid = RECALL_GRIDS[interpolation]
    hits, envelope = _envelope(label, false_before, len(objects))
    if grid is None:
        return ratios(np.bincount(label, envelope, len(objects)), objects)
    if interpolation.startswith("trapezoid"):
        lines = _lines(label, false_before, objects, interpolation, false_totals, hits, envelope)
        label, first, end, level, slope = lines
        weights = np.r_[0.5, np.ones(len(grid) - 2), 0.5] / (len(grid) - 1)
        weight, moment = (np.append(0, np.cumsum(each)) for each in (weights, weights * grid))
        parts = level * (weight[end] - weight[first]) + slope * (moment[end] - moment[first])
        return np.where(objects > 0, np.bincount(label, parts, len(objects)), np.nan)
    reached = np.searchsorted(grid, hits / objects[label], side="right")
    newly_reached = np.where(hits == 1, reached, np.diff(reached, prepend=0))
    areas = np.bincount(label, envelope * newly_reached, len(objects)) / len(grid)
    return np.where(objects > 0, areas, np.nan)


def aps_of_curves(
    found: Ints, kept: Ints, objects: Ints, interpolation: Interpolation, false_totals: FalseTotals
) -> Floats:
    """As `average_precisions`, from each curve's count of hits, and by hit the detections up to it.

    Where the hits far outnumber the sampled recalls, only the best between two of those is carried on.
    """
    grid, start = RECALL_GRIDS[interpolation], running_total(found)[:-1]
    hits = np.arange(1, len(kept) + 1, dtype=np.int32) - np.repeat(start.astype(np.int32), found)
    if grid is None or interpolation.startswith("trapezoid") or len(kept) < 2 * len(grid) * len(found):
        label = np.repeat(np.arange(len(found)), found)
        return average_precisions(label, kept - hits, objects, interpolation, false_totals)
    # The first hit to reach each recall, by the same division that decides it elsewhere.
    whole = np.maximum(objects, 1)[:, None]
    needed = np.ceil(grid * whole)
    needed -= (needed - 1) / whole >= grid
    needed += needed / whole < grid
    label, step = np.nonzero(np.maximum(needed, 1) <= found[:, None])
    reaching = start[label] + np.maximum(needed[label, step], 1).astype(int) - 1
    first = np.flatnonzero(run_starts(reaching))
    best = np.maximum.reduceat(hits / kept, reaching[first])
    envelope = running_maximum(best[::-1], -label[first][::-1])[::-1]
    areas = np.bincount(label[first], envelope * np.diff(first, append=len(reaching)), len(found)) / len(grid)
    return np.where(objects > 0, areas, np.nan)


def summed_heights(
    label: Ints, false_before: Ints, objects: Ints, interpolation: Interpolation, false_totals: FalseTotals
) -> tuple[Floats, Floats]:
    """The recalls that AP samples, and at each the sum of the classes' interpolated precisions."""
    grid = RECALL_GRIDS[interpolation]
    grid = np.linspace(0, 1, 1001) if grid is None else grid
    hits, level = _envelope(label, false_before, len(objects))
    if interpolation.startswith("trapezoid"):
        lines = _lines(label, false_before, objects, interpolation, false_totals, hits, level)
        _, first, end, level, slope = lines
    else:
        end, slope = np.searchsorted(grid, hits / objects[label], side="right"), np.zeros(len(hits))
        first = np.where(hits == 1, 0, np.roll(end, 1))
    step = expand_ranges(first, end - first)
    heights = np.repeat(level, end - first) + np.repeat(slope, end - first) * grid[step]
    return grid, np.bincount(step, heights, len(grid)).astype(float)


def _envelope(label: Ints, false_before: Ints, classes: int) -> tuple[Ints, Floats]:
    hits = hit_numbers(label, classes)
    return hits, running_maximum((hits / (hits + false_before))[::-1], -label[::-1])[::-1]


def _lines(
    label: Ints,
    false_before: Ints,
    objects: Ints,
    interpolation: Interpolation,
    false_totals: FalseTotals,
    hits: Ints,
    envelope: Floats,
) -> tuple[Ints, Ints, Ints, Floats, Floats]:
    """Ultralytics' curve as straight pieces: each one's class, range of grid steps, height at 0 and slope.

    A piece runs to a hit from the detection just before it. The ramp runs from the last one to (1, 0).
    """
    start, stop = (hits - 1) / objects[label], hits / objects[label]
    opening, closing = np.maximum((hits - 1) / np.maximum(hits - 1 + false_before, 1), envelope), envelope
    if interpolation == "trapezoid with ramp":
        found = np.bincount(label, minlength=len(objects))
        short = np.flatnonzero((found > 0) & (found < objects))
        label, start = np.append(label, short), np.append(start, found[short] / objects[short])
        opening = np.append(opening, found[short] / (found + false_totals())[short])
        stop, closing = np.append(stop, np.ones(len(short))), np.append(closing, np.zeros(len(short)))
    grid, slope = np.asarray(RECALL_GRIDS[interpolation]), (closing - opening) / (stop - start)
    return label, np.searchsorted(grid, start), np.searchsorted(grid, stop), opening - slope * start, slope
