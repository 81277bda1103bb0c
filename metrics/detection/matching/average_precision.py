"""AP for all classes at once, from the places of the hits alone."""

from __future__ import annotations

import numpy as np

from metrics.core.arrays import Floats, Ints, ratios, running_maximum
from metrics.detection.protocols import RECALL_GRIDS, Interpolation


def hit_numbers(label: Ints, classes: int) -> Ints:
    """1 for a class's first hit, 2 for its second, and so on. `label` ascends."""
    return np.arange(1, len(label) + 1) - np.searchsorted(label, np.arange(classes))[label]


def average_precisions(
    label: Ints, false_before: Ints, objects: Ints, interpolation: Interpolation
) -> Floats:
    """Each class's AP; NaN for a class without objects.

    `label` and `false_before` describe the hits, sorted by class and then by rank: each one's class,
    and how many false positives of that class outrank it.
    """
    hits = hit_numbers(label, len(objects))
    envelope = running_maximum((hits / (hits + false_before))[::-1], -label[::-1])[::-1]
    grid = RECALL_GRIDS[interpolation]
    if grid is None:
        return ratios(np.bincount(label, envelope, len(objects)), objects)
    reached = np.searchsorted(grid, hits / objects[label], side="right")
    newly_reached = np.where(hits == 1, reached, np.diff(reached, prepend=0))
    areas = np.bincount(label, envelope * newly_reached, len(objects)) / len(grid)
    return np.where(objects > 0, areas, np.nan)


def weighted_average_precision(
    tp: Floats, fp: Floats, objects: Floats, interpolation: Interpolation
) -> Floats:
    """One class's AP under many weightings. `tp` and `fp` are running totals of shape (hits, weightings)."""
    envelope = np.maximum.accumulate((tp / np.maximum(tp + fp, 1))[::-1], axis=0)[::-1]
    reached = tp / np.maximum(objects, 1)
    grid = RECALL_GRIDS[interpolation]
    if grid is not None:
        reached = np.searchsorted(grid, reached.T, side="right").T / len(grid)
    return np.where(objects > 0, (np.diff(reached, axis=0, prepend=0) * envelope).sum(axis=0), np.nan)
