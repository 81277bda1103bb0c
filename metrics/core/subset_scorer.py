"""What intervals, slices and the gate need of a metric: its value on any subset of the images."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from metrics.core.arrays import Flags, Floats, Ints
from metrics.core.groups import Groups
from metrics.messages import InputError, Message, Settings

if TYPE_CHECKING:
    from scipy.sparse import csr_array

CELLS_PER_BATCH = 1 << 20


def check_metric(metric: str, known: Sequence[str]) -> None:
    if metric not in known:
        raise InputError(
            Message("“{value}” is not a value of {option}.", value=metric, option=Settings("metric")),
            Message("Choose among: {choices}.", choices=", ".join(known)),
        )


@dataclass(frozen=True, eq=False)
class SubsetScorer(ABC):
    """One model's metric. It is a mean of the classes' values, or pools their counts."""

    classes: tuple[str, ...]
    weight: csr_array
    """Shape (classes, images): what a class's value is a share of, such as its objects."""
    groups: Groups

    @property
    def images(self) -> int:
        return int(self.weight.shape[1])

    @property
    def is_share(self) -> bool:
        """False for a metric that may fall below 0."""
        return True

    @property
    def cells(self) -> int:
        """About how many numbers one subset takes."""
        return max(1, self.images, len(self.classes))

    @abstractmethod
    def score(self, chosen: Flags) -> tuple[Floats, Floats]:
        """For `chosen` of shape (images, subsets): the metric by subset, and by class and subset."""

    @abstractmethod
    def within(self, chosen: Flags) -> SubsetScorer:
        """The same scorer for these images alone."""

    @abstractmethod
    def residuals(self) -> Floats:
        """By image: how much better it does than is usual for its classes, in units of `weight`."""

    @property
    def pools_classes(self) -> bool:
        return False

    def parts(self) -> tuple[Floats, csr_array]:
        """The values whose mean is the metric, and the weight of each image in each."""
        from scipy.sparse import csr_array

        if self.pools_classes:
            return np.array([self.whole[0]]), csr_array(self.image_weights[None])
        present = self.class_images > 0
        return self.whole[1][present], self.weight[present]

    @cached_property
    def whole(self) -> tuple[float, Floats]:
        """The metric on all images, and by class."""
        overall, by_class = self.score(np.ones((self.images, 1), dtype=bool))
        return float(overall[0]), by_class[:, 0]

    @property
    def class_images(self) -> Ints:
        return np.diff(self.weight.indptr)

    @property
    def image_weights(self) -> Floats:
        return np.asarray(self.weight.sum(axis=0), dtype=float)

    def values(self, subsets: Sequence[Flags]) -> Floats:
        """The metric on each subset."""
        batch = max(1, 4 * CELLS_PER_BATCH // self.cells)
        batches = (np.column_stack(subsets[at : at + batch]) for at in range(0, len(subsets), batch))
        return np.concatenate([np.empty(0), *(self.score(chosen)[0] for chosen in batches)])
