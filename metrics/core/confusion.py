"""The confusion matrix of any task, stored sparsely so that thousands of classes cost little."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from metrics.core import lazy_pandas as pd
from metrics.core.arrays import Floats, Ints, ratios
from metrics.core.unique_names import unlike_any

Normalise = Literal["counts", "row", "column"]
LARGEST_DENSE = 3000
"""Past this many labels, JSON and CSV list the filled cells."""


@dataclass(frozen=True, eq=False)
class ConfusionMatrix:
    """Rows are truth and columns are predictions. With `has_background`, the last of each is background."""

    classes: tuple[str, ...]
    has_background: bool
    rows: Ints
    columns: Ints
    values: Ints

    @classmethod
    def from_pairs(
        cls, truth: Ints, predicted: Ints, classes: Sequence[str], *, has_background: bool = False
    ) -> ConfusionMatrix:
        """Count pairs of class indices. Index `len(classes)` is background."""
        size = len(classes) + has_background
        cells, values = np.unique(truth.astype(np.int64) * size + predicted, return_counts=True)
        return cls(tuple(classes), has_background, cells // max(size, 1), cells % max(size, 1), values)

    @property
    def size(self) -> int:
        return len(self.classes) + self.has_background

    @property
    def labels(self) -> tuple[str, ...]:
        """The classes, then a name for background that none of them has."""
        background = unlike_any("background", self.classes)
        return (*self.classes, background) if self.has_background else self.classes

    @property
    def counts(self) -> Floats:
        """The dense matrix. Background/background is NaN: a detector has no true negatives."""
        return self.view(np.arange(self.size))

    def view(self, shown: Ints, normalise: Normalise = "counts") -> Floats:
        """The rows and columns `shown`. Shares are of the whole row or column, hidden classes included."""
        position = np.full(self.size, -1)
        position[shown] = np.arange(len(shown))
        inside = (position[self.rows] >= 0) & (position[self.columns] >= 0)
        dense = np.zeros((len(shown), len(shown)))
        np.add.at(dense, (position[self.rows[inside]], position[self.columns[inside]]), self.values[inside])
        if self.has_background and position[-1] >= 0:
            dense[position[-1], position[-1]] = np.nan
        if normalise == "row":
            return ratios(dense, self._totals(self.rows)[shown, None])
        if normalise == "column":
            return ratios(dense, self._totals(self.columns)[shown])
        return dense

    def most_confused(self, limit: int, among: Sequence[int] | None = None) -> Ints:
        """Up to `limit` classes in class order, then background.

        The classes of the largest mix-ups come first, then those with the most errors, then the largest.
        With `among`, those classes come first and the rest are what they are mixed up with.
        """
        mixed = self.mix_ups(among)[: limit * limit]
        wanted = [*(among or ()), *np.column_stack([self.rows[mixed], self.columns[mixed]]).ravel().tolist()]
        if among is None:
            wrong = np.where(self.rows != self.columns, np.abs(self.values), 0)
            errors = np.bincount(self.rows, wrong, self.size) + np.bincount(self.columns, wrong, self.size)
            totals = np.bincount(self.rows, np.abs(self.values), self.size)
            wanted += np.lexsort((-totals[: len(self.classes)], -errors[: len(self.classes)]))[
                :limit
            ].tolist()
        shown = sorted(list(dict.fromkeys(wanted))[:limit])
        return np.array(shown + [len(self.classes)] * self.has_background, dtype=int)

    def top_confusions(self, limit: int | None = None, among: Sequence[int] | None = None) -> pd.DataFrame:
        """Mix-ups between two classes, largest first: `truth`, `predicted`, `count`, `share` of the row."""
        cells = self.mix_ups(among)[:limit]
        return pd.DataFrame(
            {
                "truth": [self.classes[row] for row in self.rows[cells]],
                "predicted": [self.classes[column] for column in self.columns[cells]],
                "count": self.values[cells],
                "share": ratios(self.values[cells], self._totals(self.rows)[self.rows[cells]]),
            }
        )

    def minus(self, other: ConfusionMatrix) -> ConfusionMatrix:
        """The cell-wise difference from a matrix of the same classes."""
        if self.labels != other.labels:
            raise ValueError("Only matrices with the same classes can be subtracted.")
        keys = np.concatenate([m.rows * self.size + m.columns for m in (self, other)])
        cells, cell_of = np.unique(keys, return_inverse=True)
        values = np.bincount(cell_of, np.concatenate([self.values, -other.values])).astype(int)
        cells, values = cells[values != 0], values[values != 0]
        return ConfusionMatrix(
            self.classes, self.has_background, cells // self.size, cells % self.size, values
        )

    def with_classes(self, classes: Sequence[str]) -> ConfusionMatrix:
        """The same counts on a list of classes that holds all of this matrix's."""
        index = {name: position for position, name in enumerate(classes)}
        moved = np.array([*(index[name] for name in self.classes), len(classes)])
        return ConfusionMatrix(
            tuple(classes), self.has_background, moved[self.rows], moved[self.columns], self.values
        )

    def to_frame(self) -> pd.DataFrame:
        rows = pd.Index(self.labels, name="truth")
        return pd.DataFrame(self.counts, index=rows, columns=list(self.labels)).astype("Int64")

    def to_table(self) -> pd.DataFrame:
        """For a download: the grid, or past `LARGEST_DENSE` labels a row for each filled cell."""
        if self.size <= LARGEST_DENSE:
            return self.to_frame().reset_index(allow_duplicates=True)
        (rows, columns, counts), labels = self._filled_cells().T, np.array(self.labels, dtype=object)
        return pd.DataFrame({"truth": labels[rows], "predicted": labels[columns], "count": counts})

    def _filled_cells(self) -> Ints:
        cells = np.column_stack([self.rows, self.columns, self.values])
        cells = cells[np.lexsort((self.columns, self.rows))]
        return cells[cells[:, 2] != 0]

    def to_dict(self) -> dict[str, object]:
        """Past `LARGEST_DENSE` labels, `counts` is None and `cells` lists each row, column and count."""
        if self.size > LARGEST_DENSE:
            return {"labels": list(self.labels), "counts": None, "cells": self._filled_cells().tolist()}
        counts: list[list[int | None]] = np.nan_to_num(self.counts, copy=False).astype(int).tolist()
        if self.has_background:
            counts[-1][-1] = None
        return {"labels": list(self.labels), "counts": counts}

    def _totals(self, axis: Ints) -> Floats:
        return np.bincount(axis, self.values, self.size).astype(float)

    def mix_ups(self, among: Sequence[int] | None) -> Ints:
        """The cells between two classes, of which one is `among`, largest first."""
        count = len(self.classes)
        cells = np.flatnonzero((self.rows != self.columns) & (self.rows < count) & (self.columns < count))
        if among is not None:
            cells = cells[np.isin(self.rows[cells], among) | np.isin(self.columns[cells], among)]
        return cells[np.argsort(-np.abs(self.values[cells]), kind="stable")]


def shared_view(
    matrices: Sequence[ConfusionMatrix], limit: int, among: Sequence[int] | None = None
) -> tuple[Ints, float]:
    """For matrices of the same classes: the most confused over all of them, and the largest count there."""
    total = matrices[0]
    for matrix in matrices[1:]:
        total = total.minus(replace(matrix, values=-matrix.values))
    shown = total.most_confused(limit, among)
    return shown, max(float(np.nan_to_num(matrix.view(shown)).max(initial=0)) for matrix in matrices)
