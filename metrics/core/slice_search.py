"""Search fields and their pairs for rows that do clearly worse than the rest, allowing for the search."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, combinations
from typing import TYPE_CHECKING

import numpy as np

from metrics.core.arrays import Flags, Floats, Ints, ratios
from metrics.core.fields import Field, Where
from metrics.core.groups import Groups
from metrics.core.uncertainty import SIGNIFICANCE

if TYPE_CHECKING:
    from scipy.sparse import csr_array

SHUFFLES = 199
LEAST_ROWS = 10
"""On each side of a contrast."""
MOST_PAIRED_FIELDS = 10
_CELLS_PER_BATCH = 1 << 19
_ROUNDING = 1e-9


class SliceSearch:
    """A candidate is a value of one field, or of each of two.

    A value is set against all other rows. A pair must also stand out within each of its two values, so
    that a weak value does not make all its pairs weak.
    """

    def __init__(self, fields: Sequence[Field], groups: Groups) -> None:
        from scipy.sparse import csr_array, vstack

        self._groups, size = groups, len(groups.codes)
        self._wheres: list[Where] = [()]
        blocks, parents, paired = [csr_array(np.ones((1, size)))], [(0, 0)], []
        for field in fields:
            shape = len(field.values), size
            members = csr_array((np.ones(len(field.rows)), (field.codes, field.rows)), shape=shape)
            paired.append((len(self._wheres), members))
            blocks.append(members)
            self._wheres += [((field.name, value),) for value in field.values]
            parents += [(0, 0)] * len(field.values)
        for (first_start, first), (second_start, second) in combinations(paired[:MOST_PAIRED_FIELDS], 2):
            both = (first @ second.T).toarray()
            rest = np.minimum(first.sum(axis=1)[:, None], second.sum(axis=1)) - both
            a, b = np.nonzero((both >= LEAST_ROWS) & (rest >= LEAST_ROWS))
            blocks.append(first[a].multiply(second[b]))
            parents += zip(a + first_start, b + second_start, strict=True)
        self._wheres += [self._wheres[a] + self._wheres[b] for a, b in parents[len(self._wheres) :]]
        self._members: csr_array = vstack(blocks, format="csr")
        self._parents: Ints = np.array(parents)

    def weakest(self, residuals: Floats, weights: Floats, among: Flags) -> list[Where]:
        """The candidates that are clearly weak within the rows `among`, the clearest first.

        A row's residual is its excess over what is usual for its weight. The bar is the weakest
        candidate of shuffled rows, so fields that tell nothing pass it at most 2.5% of the time.
        """
        members, residuals, weights = self._members[:, among], residuals[among], weights[among]
        rows = np.diff(members.indptr)
        eligible = (rows >= LEAST_ROWS) & (rows[self._parents].min(axis=1) - rows >= LEAST_ROWS)
        if not (eligible.any() and weights.any()):
            return []
        residuals = residuals - weights * residuals.sum() / weights.sum()
        residuals[np.abs(residuals) < _ROUNDING] = 0

        contrasts = _Contrasts(members, self._parents, eligible, weights)
        draws = (
            contrasts.flipped(residuals, self._groups, among)
            if self._groups.field
            else contrasts.shuffled(residuals)
        )
        overall, observed = (each[:, 0] for each in next(draws))
        lowest = [z for _, least_extreme in draws for z in least_extreme.min(axis=0).tolist()]
        bar = sorted(lowest)[round(SIGNIFICANCE / 2 * (SHUFFLES + 1)) - 1]
        clear = np.flatnonzero(observed < min(bar, 0) - _ROUNDING)
        found = np.flatnonzero(eligible)[clear[np.argsort(overall[clear], kind="stable")]]
        return [self._wheres[at] for at in found]


@dataclass(frozen=True)
class _Contrasts:
    """Its draws give each candidate's z against all other rows, and the least extreme of its contrasts.

    The first is of the data as they are, and the rest are batches of what chance would give.
    """

    members: csr_array
    parents: Ints
    eligible: Flags
    weights: Floats

    def shuffled(self, residuals: Floats) -> Iterator[tuple[Floats, Floats]]:
        random, rows, eligible = np.random.default_rng(0), np.arange(len(residuals)), self.eligible
        drawn = (np.column_stack([random.permutation(rows) for _ in range(n)]) for n in self._batches())
        for order in chain([rows[:, None]], drawn):
            total, squares, weight = (
                self.members @ each[order] for each in (residuals, residuals**2, self.weights)
            )
            contrasts = []
            for parent in self._against():
                share, own = ratios(weight[eligible], weight[parent]), squares[eligible]
                variance = (1 - share) ** 2 * own + share**2 * np.maximum(squares[parent] - own, 0)
                contrasts.append(_z(total[eligible] - share * total[parent], variance, share))
            yield contrasts[0], np.max(contrasts, axis=0)

    def flipped(self, residuals: Floats, groups: Groups, among: Flags) -> Iterator[tuple[Floats, Floats]]:
        """Groups differ in size and cannot change places. So chance gives each one's residuals a sign."""
        from scipy.sparse import csr_array

        units, weight = groups.units[among], self.members @ self.weights
        totals = self.members @ csr_array((residuals, (np.arange(len(units)), units)))
        own, sides = totals[self.eligible], []
        for parent in self._against():
            share = np.nan_to_num(ratios(weight[self.eligible], weight[parent]))[:, None]
            whole = totals[np.broadcast_to(parent, len(share))]
            excess = csr_array(own - whole.multiply(share))
            sides.append((excess, excess.multiply(excess).sum(axis=1)[:, None], share))
        random, count = np.random.default_rng(0), totals.shape[1]
        drawn = (random.choice([-1.0, 1.0], (n, count)).T for n in self._batches())
        for signs in chain([np.ones((count, 1))], drawn):
            contrasts = [_z(excess @ signs, variance, share) for excess, variance, share in sides]
            yield contrasts[0], np.max(contrasts, axis=0)

    def _against(self) -> list[Ints]:
        return [np.zeros(1, dtype=int), *self.parents[self.eligible].T]

    def _batches(self) -> Iterator[int]:
        batch = max(1, _CELLS_PER_BATCH // max(self.members.shape))
        return (min(batch, SHUFFLES - start) for start in range(0, SHUFFLES, batch))


def _z(excess: Floats, variance: Floats, share: Floats) -> Floats:
    z = ratios(excess, np.sqrt(variance))
    return np.where(np.isfinite(z) & (share > 0) & (share < 1), z, 0)
