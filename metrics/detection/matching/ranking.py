"""Detections in score order, after the cap. The engine names a detection by its rank here."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from metrics.core.arrays import Flags, Floats, Ints, descending_ranks, run_starts, running_total, stable_order
from metrics.detection.dataset import Dataset
from metrics.detection.protocols import Protocol

Kept = int | Ints
"""The ranks below this are kept. Where classes have their own thresholds, there is one for each class."""


@dataclass(frozen=True, eq=False)
class RankedDetections:
    """A group is one image and one class. Any confidence keeps a prefix of these arrays."""

    source: Ints
    """Index into `Dataset.predictions`."""
    label: Ints
    score: Floats
    group: Ints
    """Index into `group_keys`."""
    place_in_group: Ints
    group_keys: Ints
    """image × classes + class, ascending."""
    by_class: Ints
    """The ranks sorted by class, then by rank. An index into this is a position."""
    class_start: Ints
    """Class c has positions `class_start[c] : class_start[c + 1]`."""
    dropped: int
    """How many detections the cap removed."""

    def __len__(self) -> int:
        return len(self.source)

    def are_kept(self, ranks: Ints, kept: Kept) -> Flags:
        return ranks < (kept[self.label[ranks]] if isinstance(kept, np.ndarray) else kept)

    def count_by_class(self, kept: Kept) -> Ints:
        """How many kept detections each class has."""
        return self.position(np.arange(len(self.class_start) - 1), kept) - self.class_start[:-1]

    def position(self, label: Ints, rank: Ints | int) -> Ints:
        """Where a detection of this rank would stand among those of this class."""
        return np.searchsorted(self._class_and_rank, label.astype(np.int64) * (len(self) + 1) + rank)

    @cached_property
    def tie_start(self) -> Ints:
        """The positions where a new class or score begins, and the end."""
        starts = run_starts(self.score[self.by_class]) | run_starts(self.label[self.by_class])
        return np.append(np.flatnonzero(starts), len(self)).astype(np.int32)

    @cached_property
    def _class_and_rank(self) -> Ints:
        return self.label[self.by_class].astype(np.int64) * (len(self) + 1) + self.by_class


def rank_detections(dataset: Dataset, protocol: Protocol) -> RankedDetections:
    found, classes = dataset.predictions, len(dataset.classes)
    keys = descending_ranks(found.score)
    if protocol.score_ties == "image":
        keys *= len(dataset.images)
        keys += found.image
    source = stable_order(keys).astype(np.int32)

    keys = (found.image.astype(np.int64) * classes + found.label)[source]
    by_group = stable_order(keys)
    keys = keys[by_group]
    starts = run_starts(keys)
    first = np.flatnonzero(starts).astype(np.int32)
    sorted_group = running_total(starts)[1:] - 1
    group, place = np.empty((2, len(source)), dtype=np.int32)
    group[by_group] = sorted_group
    place[by_group] = np.arange(len(source), dtype=np.int32) - first[sorted_group]

    capped = place
    if protocol.max_detections is not None and protocol.cap_scope == "image":
        by_image, capped = stable_order(found.image[source]), np.empty_like(place)
        image = found.image[source[by_image]]
        capped[by_image] = np.arange(len(image)) - running_total(np.bincount(image))[image]
    if protocol.max_detections is not None and capped.max(initial=0) >= protocol.max_detections:
        kept = capped < protocol.max_detections
        source, group, place = source[kept], group[kept], place[kept]
    label = found.label.astype(np.int32, copy=False)[source]
    return RankedDetections(
        source=source,
        label=label,
        score=found.score[source],
        group=group,
        place_in_group=place,
        group_keys=keys[first],
        # NumPy's stable sort of small integers is a radix sort.
        by_class=np.argsort(label.astype(np.min_scalar_type(classes)), kind="stable").astype(np.int32),
        class_start=running_total(np.bincount(label, minlength=classes)),
        dropped=len(found) - len(source),
    )
