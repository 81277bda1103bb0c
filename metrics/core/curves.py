"""One tie-aware count behind every PR, ROC and threshold curve."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from metrics.core import lazy_pandas as pd
from metrics.core.arrays import Flags, Floats, Ints, count_at_least, ratio, ratios, run_starts

DRAWING_CELLS = 500


@dataclass(frozen=True)
class Counts:
    """The outcome of one threshold. `tn` is None where there are no true negatives."""

    tp: int
    fp: int
    fn: int
    tn: int | None = None

    @property
    def precision(self) -> float:
        return ratio(self.tp, self.tp + self.fp)

    @property
    def recall(self) -> float:
        return ratio(self.tp, self.tp + self.fn)

    @property
    def f1(self) -> float:
        return ratio(2 * self.tp, 2 * self.tp + self.fp + self.fn)

    @property
    def false_positive_rate(self) -> float:
        return math.nan if self.tn is None else ratio(self.fp, self.fp + self.tn)

    @property
    def specificity(self) -> float:
        return math.nan if self.tn is None else ratio(self.tn, self.fp + self.tn)

    @property
    def accuracy(self) -> float:
        if self.tn is None:
            return math.nan
        return ratio(self.tp + self.tn, self.tp + self.fp + self.fn + self.tn)

    @property
    def mcc(self) -> float:
        if self.tn is None:
            return math.nan
        margins = (self.tp + self.fp) * (self.tp + self.fn) * (self.tn + self.fp) * (self.tn + self.fn)
        return ratio(self.tp * self.tn - self.fp * self.fn, math.sqrt(margins))


@dataclass(frozen=True, eq=False)
class Curve:
    """Points in drawing order, each with the score (or cut-off) that gives it."""

    x: Floats
    y: Floats
    scores: Floats

    def envelope(self) -> Curve:
        """Each y raised to the highest y at or after it."""
        return Curve(self.x, np.fmax.accumulate(self.y[::-1])[::-1], self.scores)

    def up_to(self, x: float) -> Curve:
        """The points up to the first one past `x`, on a curve whose x ascends."""
        end = int(np.searchsorted(self.x, x, side="right")) + 1
        return Curve(self.x[:end], self.y[:end], self.scores[:end])

    @cached_property
    def thinned(self) -> Curve:
        """For drawing: a line that stays within 1/500 of each axis of the full one."""
        if len(self.x) <= DRAWING_CELLS:
            return self
        # In each thin column the line enters, reaches a top and a bottom, and leaves. Cells of
        # the same size along y keep enough points on a steep stretch for its hover scores.
        column, row = _cells(self.x, DRAWING_CELLS), _cells(self.y, DRAWING_CELLS)
        first = np.flatnonzero(run_starts(column))
        keep = np.zeros(len(column), dtype=bool)
        keep[first] = keep[first - 1] = True
        turns = np.flatnonzero(run_starts(row) | keep)
        cells, at = np.unique(column[turns] * (DRAWING_CELLS + 2) + row[turns], return_index=True)
        ends = run_starts(cells // (DRAWING_CELLS + 2))
        keep[turns[at[ends | np.roll(ends, -1) | (row[turns[at]] % 10 == 0)]]] = True
        return Curve(self.x[keep], self.y[keep], self.scores[keep])

    def to_frame(self, x: str, y: str, scores: str = "score") -> pd.DataFrame:
        return pd.DataFrame({scores: self.scores, x: self.x, y: self.y})


def _cells(values: Floats, count: int) -> Ints:
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    if not high > low:
        return np.zeros(len(values), dtype=np.int32)
    return np.fmax((values - low) * (count / (high - low)), 0).astype(np.int32)


@dataclass(frozen=True, eq=False)
class Sweep:
    """Running totals as the threshold falls through the distinct scores."""

    thresholds: Floats
    """High to low."""
    tp: Ints
    fp: Ints
    missed: int = 0
    """Positives that have no score, so that no threshold finds them."""

    @property
    def scored_positives(self) -> int:
        return int(self.tp[-1]) if len(self.tp) else 0

    @property
    def positives(self) -> int:
        return self.scored_positives + self.missed

    @property
    def negatives(self) -> int:
        return int(self.fp[-1]) if len(self.fp) else 0

    @property
    def precision(self) -> Floats:
        return ratios(self.tp, self.tp + self.fp)

    @property
    def recall(self) -> Floats:
        return ratios(self.tp, self.positives)

    @property
    def f1(self) -> Floats:
        return ratios(2 * self.tp, self.tp + self.fp + self.positives)

    def at(self, threshold: float) -> Counts:
        """The counts when scores at or above the threshold are kept."""
        steps = count_at_least(self.thresholds, threshold)
        tp, fp = (int(self.tp[steps - 1]), int(self.fp[steps - 1])) if steps else (0, 0)
        return Counts(tp, fp, self.positives - tp, self.negatives - fp)

    def shortest_threshold(self, threshold: float) -> float:
        """The number with the fewest decimals that keeps the same scores."""
        if math.isnan(threshold):
            return threshold
        steps = count_at_least(self.thresholds, threshold)
        for digits in range(2, 16):
            shorter = round(threshold, digits)
            for candidate in (shorter, round(shorter - 10.0**-digits, digits)):
                if count_at_least(self.thresholds, candidate) == steps:
                    return candidate
        return threshold

    def roc_point(self, counts: Counts) -> tuple[float, float]:
        """Where these counts sit, on the axes of `roc_curve`."""
        return ratio(counts.fp, self.negatives), ratio(counts.tp, self.scored_positives)

    @cached_property
    def pr_curve(self) -> Curve:
        return Curve(self.recall, self.precision, self.thresholds)

    @cached_property
    def roc_curve(self) -> Curve:
        """From (0, 0) to (1, 1), over the scored samples."""
        return Curve(
            ratios(np.append(0, self.fp), self.negatives),
            ratios(np.append(0, self.tp), self.scored_positives),
            np.append(np.inf, self.thresholds),
        )

    @cached_property
    def threshold_curves(self) -> dict[str, Curve]:
        """Precision, recall and F1 against the threshold."""
        values = {"precision": self.precision, "recall": self.recall, "f1": self.f1}
        return {name: Curve(self.thresholds, y, self.thresholds) for name, y in values.items()}

    @cached_property
    def roc_auc(self) -> float:
        """The chance that a scored positive outscores a negative, ties counting half. NaN without both."""
        tp, fp = np.append(0.0, self.tp), np.append(0.0, self.fp)
        return ratio(
            float((np.diff(fp) * (tp[1:] + tp[:-1])).sum()), 2 * self.scored_positives * self.negatives
        )

    @cached_property
    def average_precision(self) -> float:
        """The step sum of precision over recall, with ties grouped. NaN without positives."""
        return ratio(float((np.diff(self.tp, prepend=0) * self.precision).sum()), self.positives)


def sweep(positive: ArrayLike, scores: ArrayLike, *, missed: int = 0) -> Sweep:
    """Count true and false positives at every distinct score.

    `positive` and `scores` have shape (n,), in any order. Tied scores are one threshold.
    Empty input gives a sweep with no thresholds.
    """
    values = np.asarray(scores, dtype=float)
    order = np.argsort(values)[::-1]
    return sweep_ranked(np.asarray(positive, dtype=bool)[order], values[order], missed=missed)


def sweep_ranked(positive: Flags, scores: Floats, *, missed: int = 0) -> Sweep:
    """As `sweep`, for samples in descending score order."""
    ends = np.flatnonzero(np.roll(run_starts(scores), -1))
    tp = np.searchsorted(np.flatnonzero(positive), ends, side="right")
    return Sweep(scores[ends], tp, ends + 1 - tp, missed)


@dataclass(frozen=True)
class Stretch:
    """A range of x over which one of two curves is the higher: 0 for the first, 1 for the second."""

    start: float
    end: float
    leader: int


def pr_leads(first: Curve, second: Curve) -> list[Stretch]:
    """Which PR envelope is higher along recall. Past its last recall, a curve counts as 0."""
    edges = np.unique(np.concatenate([[0.0], first.x, second.x]))
    edges = edges[~np.isnan(edges)]
    heights = [np.append(c.envelope().y, 0.0)[np.searchsorted(c.x, edges[1:])] for c in (first, second)]
    return _stretches(edges, heights[0] - heights[1])


def roc_leads(first: Curve, second: Curve) -> list[Stretch]:
    """Which ROC curve is higher along the false positive rate. Undefined curves have no stretches."""
    if any(np.isnan(c.x).any() or np.isnan(c.y).any() for c in (first, second)):
        return []

    def gap(x: Floats) -> Floats:
        return np.interp(x, first.x, first.y) - np.interp(x, second.x, second.y)

    # Between corners the gap is linear, so two inner samples locate a crossing.
    edges = np.union1d(first.x, second.x)
    widths = np.diff(edges)
    early, late = gap(edges[:-1] + widths / 4), gap(edges[1:] - widths / 4)
    share = 0.25 + 0.5 * ratios(early, early - late)
    inside = (share > 1e-9) & (share < 1 - 1e-9)
    edges = np.union1d(edges, edges[:-1][inside] + widths[inside] * share[inside])
    return _stretches(edges, gap((edges[:-1] + edges[1:]) / 2))


def _stretches(edges: Floats, gap: Floats) -> list[Stretch]:
    """Merge the intervals between edges by leader. One stretch means that its leader encloses the other."""
    apart = np.flatnonzero(np.abs(gap) > 1e-12)
    leader = (gap[apart] < 0).astype(int)
    bounds = [*np.flatnonzero(run_starts(leader)), len(apart)]
    return [
        Stretch(float(edges[apart[begin]]), float(edges[apart[end - 1] + 1]), int(leader[begin]))
        for begin, end in pairwise(bounds)
    ]
