"""Intervals from random halves of a test set.

A value on a random half strays from the whole set's about as far as the whole set's strays from the
truth. Unlike a draw with repeats, a half is a real, smaller test set, so it also shows how much a
metric such as AP flatters a small one.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from metrics.core.arrays import Flags, Floats, Ints
from metrics.core.groups import FEW_UNITS
from metrics.core.uncertainty import NO_INTERVAL, Gap, Interval, critical_value, wilson_interval

BIAS_FACTORS = (1.0, 1.5)
"""The bias is between these multiples of what halving adds, if it shrinks as 1/n or as n to the -0.74."""
GAP_MARGIN = 1.05
"""A few images can carry most of a gap's variance, and Student's t is then only nearly right."""


def random_halves(size: int, count: int, batch: int, seed: int) -> Iterator[Flags]:
    """`count` halves of `size` items, as arrays of shape (size, at most `batch`). `batch` changes none."""
    random = np.random.default_rng(seed)
    for start in range(0, count, batch):
        lots = random.random((min(batch, count - start), size))
        if size:
            yield np.ascontiguousarray((lots < np.partition(lots, size // 2)[:, [size // 2]]).T)
        else:
            yield np.zeros((0, len(lots)), dtype=bool)


@dataclass(frozen=True, eq=False)
class Estimate:
    """A value from 0 to 1, and the same on random halves of the images or of their groups."""

    value: float
    halves: Floats
    images: int
    """How many images bear on it."""
    parts: Floats
    """What it is the mean of, such as the classes' APs; or the value alone."""
    part_images: Ints
    part_units: Ints
    """How many images, or groups of them, each part rests on."""
    units: int
    effective_units: float
    """Fewer than `units` where groups differ in size."""
    scale: float
    """From the halves' variance to the value's. The smaller half of an odd few groups strays further."""
    is_share: bool = True
    """False for a value that is at most 1 and has no lower bound, such as MOTA."""

    @property
    def interval(self) -> Interval:
        """The 95% interval; NaN where the value is undefined or rests on too few images."""
        halves = self.halves[~np.isnan(self.halves)]
        if math.isnan(self.value) or self.units < FEW_UNITS or len(halves) < 2:
            return NO_INTERVAL
        variance, drift = self.scale * float(halves.var(ddof=1)), float(halves.mean()) - self.value
        lower, upper = np.clip(sorted(self.value - factor * drift for factor in BIAS_FACTORS), 0, 1).tolist()
        critical = critical_value(self._freedom(len(halves)))
        if not self.is_share:
            margin = critical * math.sqrt(variance + self._unseen_variance(np.ones(len(self.parts))))
            return self.value - margin, min(self.value + margin, 1.0)

        def end(centre: float, room: Floats, side: int) -> float:
            spread = variance + self._unseen_variance(room)
            # Wilson's interval for as many coin tosses as would vary this much.
            tosses = (centre * (1 - centre) + 0.5 / self.images) / spread if spread else math.inf
            return wilson_interval(centre, tosses, critical)[side]

        return min(end(lower, self.parts, 0), self.value), max(end(upper, 1 - self.parts, 1), self.value)

    def minus(self, other: Estimate) -> Gap:
        """The difference from another model's estimate on the same halves."""
        if min(self.units, other.units) < FEW_UNITS:
            return Gap(self.value - other.value)
        gaps = self.halves - other.halves
        gaps = gaps[~np.isnan(gaps)]
        fewer = min(self, other, key=lambda each: each.effective_units)
        if len(gaps) < 2:
            return Gap(self.value - other.value)
        # A gap in a part with one unit is the same in every half that has it, and may be all luck.
        unseen = float((((self.parts - other.parts) / fewer.part_units / len(self.parts)) ** 2).sum())
        error = GAP_MARGIN * math.sqrt(self.scale * float(gaps.var(ddof=1)) + unseen)
        return Gap(self.value - other.value, error, fewer._freedom(len(gaps)))

    def _unseen_variance(self, room: Floats) -> float:
        """Halves cannot show a case that the set lacks, so allow for one more image in each part.

        Among several parts, the scarce one that could move most counts again: it alone can tip the mean.
        """
        moves = (room / (self.part_images + 1) / len(room)) ** 2
        is_scarce = (self.part_images < 2 * FEW_UNITS) & (len(room) > 1)
        return float(moves.sum() / 2 + moves[is_scarce].max(initial=0))

    def _freedom(self, halves: int) -> float:
        # A mean of parts is as unsteady as its rarest ones.
        of_parts = max(len(self.parts) ** 2 / float((1 / self.part_units).sum()), FEW_UNITS)
        return 1 / (1 / max(min(self.effective_units, of_parts) - 1, 1) + 1 / (halves - 1))
