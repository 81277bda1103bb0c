"""Small scored samples, as the lessons on classifiers write them down."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from metrics.core.curves import Counts, Sweep, sweep
from metrics.core.thresholds import Goal, advise


@dataclass(frozen=True)
class ScoredSamples:
    positives: tuple[float, ...]
    negatives: tuple[float, ...]

    @cached_property
    def sweep(self) -> Sweep:
        truth = [True] * len(self.positives) + [False] * len(self.negatives)
        return sweep(truth, self.positives + self.negatives)


@dataclass(frozen=True)
class Ranked:
    pattern: str
    """From the highest score down: `+` for a positive and `-` for a negative."""
    copies: int = 1
    """How many times each negative occurs."""

    def __len__(self) -> int:
        return len(self.pattern)

    @property
    def hits(self) -> list[bool]:
        return [sign == "+" for sign in self.pattern]

    @cached_property
    def sweep(self) -> Sweep:
        """An item's score is minus its rank."""
        repeats = np.where(self.hits, 1, self.copies)
        return sweep(np.repeat(self.hits, repeats), np.repeat(-np.arange(1, len(self) + 1), repeats))

    def first(self, taken: int) -> Counts:
        """The counts when the first `taken` items are called positive."""
        return self.sweep.at(-taken)

    @property
    def best_f1(self) -> float:
        return self.sweep.at(advise(self.sweep, Goal("f_beta")).threshold).f1

    @property
    def break_even(self) -> float:
        """Precision equals recall once as many items are taken as there are positives."""
        return self.first(self.sweep.positives).precision
