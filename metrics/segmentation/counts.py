"""What the segmentation engine scores: each image's pixels, counted by class and score."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from metrics.core.arrays import Flags, Floats, Ints, Values, run_starts, running_total
from metrics.core.curves import Sweep
from metrics.core.fields import Fields, Where
from metrics.core.groups import Groups
from metrics.messages import Notice

NO_CLASS = -1
"""A predicted value that stands for no class. It is a miss, and nobody's false alarm."""
IGNORED = -2
"""A true pixel that counts nowhere."""
EDGE_WIDTH = 2
"""A pixel is at a boundary when the truth has another value within this many pixels, across or down."""


@dataclass(frozen=True, eq=False)
class PixelCounts:
    """One model. Each row counts the pixels of one image that agree in all the other columns."""

    image: Ints
    truth: Ints
    predicted: Ints
    score: Floats
    pixels: Ints
    at_edges: Ints
    scores: Literal["none", "probabilities", "instances"] = "none"
    below: int = 0
    """What a pixel is predicted as when its score is under the threshold."""
    areas: tuple[float, float] | None = None
    """ROC AUC and AP from finer steps, where `score` holds steps of 0.001 and not each value."""
    is_stepped: bool = False
    knows_edges: bool = True
    """False where the truth was smeared, so that its values changed everywhere."""

    def predicted_at(self, threshold: float) -> Ints:
        if self.scores == "none":
            return self.predicted
        return np.where(self.score >= threshold, self.predicted, self.below)

    def within(self, chosen: Flags) -> PixelCounts:
        rows = chosen[self.image]
        names = ("truth", "predicted", "score", "pixels", "at_edges")
        taken = {name: getattr(self, name)[rows] for name in names}
        return replace(self, image=running_total(chosen)[self.image[rows]], areas=None, **taken)

    @cached_property
    def sweep(self) -> Sweep:
        """Of class 1 against class 0."""
        return counted_sweep(self.truth == 1, np.where(self.predicted == 1, self.score, 0.0), self.pixels)


def counted_sweep(positive: Flags, scores: Floats, counts: Ints) -> Sweep:
    order = np.argsort(scores)[::-1]
    ends = np.flatnonzero(np.roll(run_starts(scores[order]), -1))
    tp, kept = (np.cumsum(each[order], dtype=np.int64)[ends] for each in (counts * positive, counts))
    return Sweep(scores[order][ends], tp, kept - tp)


@dataclass(frozen=True, eq=False)
class PixelData:
    """Models on shared images and classes."""

    images: tuple[str, ...]
    classes: tuple[str, ...]
    models: dict[str, PixelCounts]
    image_fields: Mapping[str, Values] = field(default_factory=dict)
    group_by: str | None = None
    ignored: int | None = None
    """The truth's value that counted nowhere, if any pixel had it."""
    has_valid_area: bool = False
    notices: tuple[Notice, ...] = ()

    @cached_property
    def fields(self) -> Fields:
        return Fields(len(self.images), self.image_fields, of_images=True)

    @cached_property
    def groups(self) -> Groups:
        return Groups.of(len(self.images), self.image_fields, self.group_by, self.images)

    def narrowed(self, where: Where) -> PixelData:
        """As if the files held the slice's images alone. The classes stay."""
        return self.within(self.fields.choose(where)) if where else self

    def within(self, chosen: Flags) -> PixelData:
        return replace(
            self,
            images=tuple(self.images[at] for at in np.flatnonzero(chosen)),
            models={name: each.within(chosen) for name, each in self.models.items()},
            image_fields={name: column[chosen] for name, column in self.image_fields.items()},
        )
