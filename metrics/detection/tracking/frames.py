"""Both sides' boxes in the order of time, with every pair of them that overlaps."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from metrics.core.arrays import Flags, Floats, Ints, running_total, stable_order
from metrics.detection.dataset import Boxes
from metrics.detection.geometry.overlaps import find_candidates
from metrics.detection.matching.matcher import Matcher
from metrics.detection.tracking.tracks import NO_TRACK, Tracks, Videos, checked_tracks, videos_of

NONE = -1
SLACK = float(np.finfo(float).eps)
"""TrackEval lets an overlap fall this far short of a threshold."""
_IGNORED_FROM = 0.5


@dataclass(frozen=True, eq=False)
class Side:
    """Boxes sorted by step, and within one as the file has them, which settles ties as TrackEval does."""

    row: Ints
    """Among the dataset's objects or predictions."""
    step: Ints
    track: Ints

    def __len__(self) -> int:
        return len(self.row)

    def only(self, kept: Flags) -> Side:
        return Side(self.row[kept], self.step[kept], self.track[kept])

    @cached_property
    def lengths(self) -> Ints:
        """By track, its frames."""
        return np.bincount(self.track)


@dataclass(frozen=True, eq=False)
class Frames:
    """A step is one class in one frame. They go class by class, video by video, and frame by frame."""

    step_image: Ints
    step_label: Ints
    truth: Side
    found: Side
    pair_object: Ints
    pair_detection: Ints
    """Ascending. Both are places in their `Side`."""
    pair_iou: Floats

    @classmethod
    def of(cls, matcher: Matcher) -> Frames:
        """Of every tracked detection: a protocol's cap does not hold for trackers."""
        dataset, videos = matcher.dataset, videos_of(matcher.dataset)
        true, predicted = (checked_tracks(dataset, is_truth=each) for each in (True, False))
        assert videos
        sides = (
            _in_time(dataset.objects, np.flatnonzero(matcher.counted), videos),
            _in_time(dataset.predictions, np.flatnonzero(predicted.of_row != NO_TRACK), videos),
        )
        steps = np.union1d(sides[0][1], sides[1][1])
        truth, found = (
            Side(rows, np.searchsorted(steps, keys), track[rows])
            for (rows, keys), track in zip(sides, (own_tracks(true), predicted.of_row), strict=True)
        )
        count = np.bincount(truth.step, minlength=len(steps))
        pairs = find_candidates(
            np.arange(len(found)),
            running_total(count)[found.step],
            count[found.step],
            np.arange(len(truth)),
            lambda at, row, paired: matcher.geometry.overlap(
                found.row[at].take(row), truth.row.take(paired), np.zeros(len(row), dtype=bool)
            ),
            float(np.finfo(float).tiny),
        )
        label, place = np.divmod(steps, len(dataset.images))
        detection = np.repeat(pairs.detection, np.diff(pairs.start))
        return cls(videos.in_order[place], label, truth, found, pairs.object, detection, pairs.iou)

    def only(self, objects: Flags, detections: Flags) -> Frames:
        if objects.all() and detections.all():
            return self
        kept = objects[self.pair_object] & detections[self.pair_detection]
        return Frames(
            self.step_image,
            self.step_label,
            self.truth.only(objects),
            self.found.only(detections),
            running_total(objects)[self.pair_object[kept]],
            running_total(detections)[self.pair_detection[kept]],
            self.pair_iou[kept],
        )

    def judged(self, matcher: Matcher) -> Frames:
        """Without the unmatched detections that lie mostly in a crowd or an ignored region."""
        is_covered = _cover(matcher, self.found.row) > _IGNORED_FROM + SLACK
        if not is_covered.any():
            return self
        close = np.flatnonzero(self.pair_iou >= _IGNORED_FROM - SLACK)
        is_covered[self.pair_detection[self.best_pairs(close, self.pair_iou[close])]] = False
        return self.only(np.ones(len(self.truth), dtype=bool), ~is_covered)

    @cached_property
    def track_pairs(self) -> tuple[Ints, Ints, Ints]:
        """The two tracks of each couple that ever overlaps, and by pair of boxes, its couple."""
        width = max(len(self.found.lengths), 1)
        keys = self.truth.track[self.pair_object] * width + self.found.track[self.pair_detection]
        couples, of_pair = np.unique(keys, return_inverse=True)
        return *np.divmod(couples, width), of_pair

    def best_pairs(
        self, pairs: Ints, weights: Floats, bonus: Callable[[slice, Ints], Floats] | None = None
    ) -> Ints:
        """Of these ascending pairs, the one-to-one choice with the most weight in each step.

        `bonus` adds to the weights of one step's pairs, given each object's detection so far.
        """
        from hotcoco.primitives import lsap  # SciPy's solver, ties included, without its slow import.

        objects, detections = self.pair_object[pairs], self.pair_detection[pairs]
        step = self.found.step[detections]
        has_rival = (np.bincount(objects)[objects] > 1) | (np.bincount(detections)[detections] > 1)
        contested = np.unique(step[has_rival])
        partner = np.full(len(self.truth) + 1, NONE)
        partner[objects[~has_rival]] = detections[~has_rival]
        bounds = [
            np.searchsorted(steps, contested + end).tolist()
            for steps in (step, self.truth.step, self.found.step)
            for end in (0, 1)
        ]
        for start, stop, top, bottom, left, right in zip(*bounds, strict=True):
            own = slice(start, stop)
            gains = np.zeros((bottom - top, right - left))
            gain = weights[own] if bonus is None else weights[own] + bonus(own, partner)
            gains[objects[own] - top, detections[own] - left] = gain
            rows, columns = np.array(lsap(-gains), dtype=np.int64)
            partner[top + rows] = np.where(gains[rows, columns] > 0, left + columns, NONE)
        return pairs[partner[objects] == detections]


def own_tracks(truth: Tracks) -> Ints:
    """By object. One that has no id is a track of its own, of one frame."""
    is_alone = truth.of_row == NO_TRACK
    return np.where(is_alone, len(truth.names) + running_total(is_alone)[:-1], truth.of_row)


def _in_time(side: Boxes, rows: Ints, videos: Videos) -> tuple[Ints, Ints]:
    keys = side.label[rows].astype(np.int64) * len(videos.frame) + videos.place[side.image[rows]]
    order = stable_order(keys)
    return rows[order], keys[order]


def _cover(matcher: Matcher, rows: Ints) -> Floats:
    """The largest share of each detection that lies in one object which is not counted."""
    truth, found = matcher.dataset.objects, matcher.dataset.predictions
    regions = np.flatnonzero(~matcher.counted & ~matcher.is_removed)
    regions = regions[stable_order(truth.image[regions])]
    count, image = np.bincount(truth.image[regions], minlength=len(matcher.dataset.images)), found.image[rows]

    def measure(at: Ints, row: Ints, paired: Ints) -> Floats:
        own = rows[at].take(row)
        applies = matcher.is_region[paired] | (truth.label[paired] == found.label[own])
        return matcher.geometry.overlap(own, paired, np.ones(len(row), dtype=bool)) * applies

    cover = np.zeros(len(rows))
    if len(regions):
        inside = find_candidates(
            np.arange(len(rows)), running_total(count)[image], count[image], regions, measure, _IGNORED_FROM
        )
        cover[inside.detection] = inside.best
    return cover
