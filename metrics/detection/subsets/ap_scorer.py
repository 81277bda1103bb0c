"""mAP on many subsets of the images at once."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from metrics.core import parallel
from metrics.core.arrays import Flags, Floats, Ints, defined_means, ratios, running_total
from metrics.core.subset_scorer import CELLS_PER_BATCH, SubsetScorer
from metrics.detection.matching.average_precision import Interpolation, aps_of_curves, hit_numbers

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Outcomes(NamedTuple):
    """Some of the detections at each IoU, by curve and then by rank. A curve is one class at one IoU."""

    curve: Ints
    place: Ints
    """In `ApScorer.image`."""


@dataclass(frozen=True, eq=False)
class ApScorer(SubsetScorer):
    """The mean AP over classes and over one or more IoUs.

    A false positive is whatever is neither a hit nor ignored, so detections are counted once for all IoUs.
    """

    ious: int
    interpolation: Interpolation
    has_scores: bool
    image: Ints
    """Of each detection, by class and then by rank."""
    class_start: Ints
    hits: Outcomes
    ignored: Outcomes

    @property
    def cells(self) -> int:
        return max(super().cells * self.ious, len(self.hits.curve))

    def score(self, chosen: Flags) -> tuple[Floats, Floats]:
        between, objects = self._between @ chosen, np.tile((self.weight @ chosen).T, self.ious)
        step = max(CELLS_PER_BATCH // 4 // self.cells, 1)

        def some(start: int) -> Floats:
            own = slice(start, start + step)
            return self._aps(np.ascontiguousarray(chosen.T[own]), between.T[own], objects[own].ravel())

        aps = np.concatenate(parallel.each(some, range(0, chosen.shape[1], step)))
        by_class = aps.reshape(chosen.shape[1], self.ious, len(self.classes)).mean(axis=1).T
        if not self.has_scores:
            by_class[:] = np.nan
        return defined_means(by_class, axis=0), by_class

    def within(self, chosen: Flags) -> SubsetScorer:
        kept = chosen[self.image]
        place = running_total(kept)
        hits, ignored = (
            Outcomes(each.curve[kept[each.place]], place[each.place[kept[each.place]]])
            for each in (self.hits, self.ignored)
        )
        return replace(
            self,
            weight=self.weight[:, chosen],
            groups=self.groups.within(chosen),
            image=running_total(chosen)[self.image[kept]],
            class_start=place[self.class_start],
            hits=hits,
            ignored=ignored,
        )

    def residuals(self) -> Floats:
        """The derivative of each curve's summed precision at its hits, by the weight of an image."""
        (curve, place), start, classes = self.hits, self._hit_start, max(len(self.classes), 1)
        tp, ignored = hit_numbers(curve, len(start) - 1), self._hits_before_ignored
        skipped = np.searchsorted(ignored, np.arange(len(curve)), side="right")
        skipped -= np.searchsorted(self.ignored.curve, curve)
        kept = place + 1 - self.class_start[curve % classes] - skipped
        precision = tp / kept

        def up_to_end(values: Floats | Ints, first: Ints, end: Ints) -> Floats:
            total = np.append(0, np.cumsum(values))
            return total[end] - total[first]

        # Unless it is ignored, a detection lowers the precision of the hits from it on. A hit also raises it.
        lowered, own = precision / kept, np.arange(len(curve))
        so_far = np.cumsum(np.bincount(place + 1, lowered, len(self.image) + 1), dtype=float)
        of_all = np.repeat(so_far[self.class_start[1:]], np.diff(self.class_start))
        of_all -= so_far[:-1]
        of_hits = precision + up_to_end(1 / kept, own, start[curve + 1])
        of_ignored = up_to_end(lowered, ignored, start[self.ignored.curve + 1])
        by_class = np.bincount(curve % classes, precision, len(self.classes))
        usual = np.nan_to_num(ratios(by_class, self.weight.sum(axis=1))) @ self.weight
        gains = np.bincount(self._hit_image, of_hits, self.images) - np.bincount(
            self.image, of_all, self.images
        )
        return (
            gains + np.bincount(self.image[self.ignored.place], of_ignored, self.images) - usual
        ) / self.ious

    def _aps(self, chosen: Flags, between: Ints, objects: Ints) -> Floats:
        """By subset and curve. The subsets are in rows, and their curves are scored as one long list."""
        subsets, curves, hits = len(chosen), self.ious * len(self.classes), len(self.hits.curve)
        rows, (hit_mark, class_mark) = np.arange(subsets)[:, None], self._marks[1:]
        seen = np.zeros((subsets, between.shape[1] + 1), dtype=np.int32)
        np.cumsum(between, axis=1, out=seen[:, 1:])
        taken = np.flatnonzero(chosen.take(self._hit_image, axis=1))
        found = np.diff(
            np.searchsorted(taken, (rows * hits + self._hit_start[:-1]).ravel()), append=len(taken)
        )
        marks = hit_mark if subsets == 1 else (rows * seen.shape[1] + hit_mark).ravel()
        subset, ignored = np.nonzero(chosen.take(self.image[self.ignored.place], axis=1))
        skipped = np.bincount(subset * curves + self.ignored.curve[ignored], minlength=len(found))
        before = np.tile(seen[:, class_mark[:-1]], self.ious).ravel() - running_total(skipped)[:-1]
        kept = seen.take(marks.take(taken)) - np.repeat(before.astype(np.int32), found)
        if len(ignored):
            next_hit = np.searchsorted(taken, subset * hits + self._hits_before_ignored[ignored])
            stretches = np.diff(next_hit, prepend=0, append=len(taken))
            kept -= np.repeat(np.arange(len(stretches), dtype=np.int32), stretches)
        in_all = np.tile(np.diff(seen[:, class_mark]), self.ious).ravel()
        return aps_of_curves(found, kept, objects, self.interpolation, lambda: in_all - found - skipped)

    @cached_property
    def _hit_image(self) -> Ints:
        return self.image[self.hits.place].astype(np.intp)

    @cached_property
    def _hit_start(self) -> Ints:
        return np.searchsorted(self.hits.curve, np.arange(self.ious * len(self.classes) + 1))

    @cached_property
    def _hits_before_ignored(self) -> Ints:
        hits, ignored = (each.curve.astype(np.int64) << 32 | each.place for each in (self.hits, self.ignored))
        return np.searchsorted(hits, ignored)

    @cached_property
    def _marks(self) -> tuple[Ints, Ints, Ints]:
        """The places where a count is needed; and which of them is after each hit, and at each class."""
        is_marked = np.zeros(len(self.image) + 1, dtype=bool)
        is_marked[self.hits.place + 1] = is_marked[self.class_start] = True
        number = running_total(is_marked)
        return np.flatnonzero(is_marked), number[self.hits.place + 1], number[self.class_start]

    @cached_property
    def _between(self) -> csr_array:
        """With a column for each image: the detections from one mark to the next."""
        from scipy.sparse import csr_array

        marks, ones = self._marks[0].astype(np.int32), np.ones(len(self.image), dtype=np.int32)
        return csr_array((ones, self.image, marks), shape=(len(marks) - 1, self.images))
