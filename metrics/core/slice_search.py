"""Search fields and their pairs for rows that do clearly worse than the rest, allowing for the search."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from metrics.core.arrays import Flags, Floats, Ints, ratios
from metrics.core.fields import Field, Where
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

    def __init__(self, fields: Sequence[Field], size: int) -> None:
        from scipy.sparse import csr_array, vstack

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

        def scores(order: Ints) -> tuple[Floats, Floats]:
            """Each candidate's z against all other rows, and the least extreme of all its contrasts."""
            total, squares, weight = (members @ each[order] for each in (residuals, residuals**2, weights))
            contrasts = []
            for parent in ([0], *self._parents[eligible].T):
                share, own = ratios(weight[eligible], weight[parent]), squares[eligible]
                variance = (1 - share) ** 2 * own + share**2 * np.maximum(squares[parent] - own, 0)
                z = ratios(total[eligible] - share * total[parent], np.sqrt(variance))
                contrasts.append(np.where(np.isfinite(z) & (share > 0) & (share < 1), z, 0))
            return contrasts[0], np.max(contrasts, axis=0)

        order = np.arange(len(residuals))
        overall, observed = (each[:, 0] for each in scores(order[:, None]))
        random, lowest = np.random.default_rng(0), []
        batch = max(1, _CELLS_PER_BATCH // max(members.shape))
        for start in range(0, SHUFFLES, batch):
            shuffled = [random.permutation(order) for _ in range(min(batch, SHUFFLES - start))]
            lowest += scores(np.column_stack(shuffled))[1].min(axis=0).tolist()
        bar = sorted(lowest)[round(SIGNIFICANCE / 2 * (SHUFFLES + 1)) - 1]
        clear = np.flatnonzero(observed < min(bar, 0) - _ROUNDING)
        found = np.flatnonzero(eligible)[clear[np.argsort(overall[clear], kind="stable")]]
        return [self._wheres[at] for at in found]
