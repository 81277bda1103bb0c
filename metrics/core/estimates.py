"""A scorer's metric on random halves of its images, overall and by class."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from metrics.core.arrays import Floats
from metrics.core.groups import FEW_UNITS, group_margin
from metrics.core.half_samples import Estimate, random_halves
from metrics.core.subset_scorer import CELLS_PER_BATCH, SubsetScorer
from metrics.core.uncertainty import NO_INTERVAL, Interval

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Progress = Callable[[float], None]

RESAMPLES, LEAST_RESAMPLES, MOST_RESAMPLES = 1000, 200, 100_000
_CELLS_IN_ALL = 10_000_000
_ALLOWANCE = 1
"""Less than a formula's variance needs, since halves of few groups stray far already."""


@dataclass(frozen=True, eq=False)
class Estimates:
    overall: Estimate
    classes: dict[str, Estimate]
    """Empty unless asked for."""

    def class_interval(self, name: str) -> Interval:
        return self.classes[name].interval if name in self.classes else NO_INTERVAL


def resamples_for(scorer: SubsetScorer) -> int:
    """Fewer for a large set. The intervals allow for the number."""
    return min(max(_CELLS_IN_ALL // scorer.cells // 100 * 100, LEAST_RESAMPLES), RESAMPLES)


def estimate(
    scorer: SubsetScorer,
    resamples: int | None = None,
    seed: int = 0,
    *,
    by_class: bool = False,
    progress: Progress | None = None,
) -> Estimates:
    """Scorers of the same images see the same halves for one seed, so their estimates can be subtracted."""
    resamples = resamples_for(scorer) if resamples is None else resamples
    if not 2 <= resamples <= MOST_RESAMPLES:
        raise ValueError(f"The number of resamples must be from 2 to {MOST_RESAMPLES:,}, not {resamples:,}.")
    units = scorer.groups.units
    enough = np.flatnonzero((scorer.class_images >= FEW_UNITS) & by_class)
    overall, classes, done = np.empty(resamples), np.empty((len(enough), resamples)), 0
    count, at_once = scorer.groups.unit_count, max(CELLS_PER_BATCH // scorer.cells, 8)
    for chosen in random_halves(count, resamples, at_once, seed):
        batch = slice(done, done := done + chosen.shape[1])
        overall[batch], of_classes = scorer.score(chosen[units] if scorer.groups.field else chosen)
        classes[:, batch] = of_classes[enough]
        if progress:
            progress(done / resamples)
    value, values = scorer.whole
    halves = dict(zip(enough.tolist(), classes, strict=True))
    return Estimates(
        _estimate(value, overall, *scorer.parts(), scorer),
        {
            name: _estimate(
                float(values[at]),
                halves.get(at, np.empty(0)),
                values[[at]],
                scorer.weight[[at]],
                scorer,
            )
            for at, name in enumerate(scorer.classes if by_class else ())
        },
    )


def _estimate(
    value: float, halves: Floats, parts: Floats, weight: csr_array, scorer: SubsetScorer
) -> Estimate:
    groups = scorer.groups
    weights, half = np.asarray(weight.sum(axis=0), dtype=float), groups.unit_count // 2
    effective = groups.effective(weights)
    return Estimate(
        value,
        halves,
        int(np.count_nonzero(weights)),
        parts,
        np.diff(weight.indptr),
        np.diff(groups.by_unit(weight).indptr),
        int(np.count_nonzero(groups.sums(weights))),
        effective,
        group_margin(effective, _ALLOWANCE) * half / (groups.unit_count - half) if groups.field else 1,
        scorer.is_share,
    )


def shares_of(progress: Progress | None, steps: int) -> Iterable[Progress | None]:
    """A reporter for each of several equal steps."""
    for step in range(steps):
        yield progress and (lambda share, step=step: progress((step + share) / steps))  # type: ignore[misc]
