"""Each track through time: where it is found, where it is not, and where it changes its identity."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from threading import Lock
from typing import Any, Literal
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import cached

from metrics.core import lazy_pandas as pd
from metrics.core.arrays import Flags, Ints, Values, run_starts
from metrics.detection.dataset import Boxes, Dataset
from metrics.detection.point_result import PointResult
from metrics.detection.tracking.frames import NONE, own_tracks
from metrics.detection.tracking.result import tracking_of
from metrics.detection.tracking.tracks import Videos, checked_tracks, is_tracker, videos_of

EventKind = Literal["gaps", "ghosts", "switches", "fragments"]


@dataclass(frozen=True, eq=False)
class Timelines:
    """One side's boxes, track by track and frame by frame. A place is an index into these columns."""

    dataset: Dataset
    is_truth: bool
    row: Ints
    track: Ints
    name: Values
    """The id that the file gives its track."""
    partner: Ints
    """The other side's row that it matches, or `NONE`."""
    is_switch: Flags
    is_fragment: Flags

    @property
    def side(self) -> Boxes:
        return self.dataset.objects if self.is_truth else self.dataset.predictions

    @property
    def videos(self) -> Videos:
        videos = videos_of(self.dataset)
        assert videos
        return videos

    @cached_property
    def image(self) -> Ints:
        return self.side.image[self.row]

    @cached_property
    def frame(self) -> Ints:
        return self.videos.frame[self.image]

    @cached_property
    def is_matched(self) -> Flags:
        return self.partner != NONE

    @cached_property
    def spans(self) -> tuple[Ints, Ints]:
        """The first and the last place of each track."""
        return _runs(run_starts(self.track))

    @cached_property
    def stretches(self) -> tuple[Ints, Ints]:
        """The same of each run in which a track is matched throughout, or never."""
        return _runs(run_starts(self.track) | run_starts(self.is_matched))

    @cached_property
    def unmatched(self) -> tuple[Ints, Ints]:
        """The first and the last place of each gap, or ghost, the longest first."""
        first, last = (each[~self.is_matched[each]] for each in self.stretches)
        order = np.argsort(first - last, kind="stable")
        return first[order], last[order]

    def runs(self, first: Ints, last: Ints) -> dict[str, Any]:
        """As columns. `frames` counts those that the track is in."""
        return {
            "video": np.array(self.videos.names, dtype=object)[self.videos.video[self.image[first]]],
            "track": self.name[first],
            "class": np.array(self.dataset.classes, dtype=object)[self.side.label[self.row[first]]],
            "first_frame": self.frame[first],
            "last_frame": self.frame[last],
            "frames": last - first + 1,
        }

    @cached_property
    def columns(self) -> dict[str, Any]:
        """By track. `frames_until_found` is NaN for one that never is."""
        (first, last), (start, end) = self.spans, self.unmatched
        owner, count = np.searchsorted(first, start, side="right") - 1, len(first)
        longest, wait = np.zeros(count, dtype=int), np.zeros(count)
        np.maximum.at(longest, owner, end - start + 1)
        is_first = start == first[owner]
        wait[owner[is_first]] = (end - start + 1)[is_first]
        found = last - first + 1 - np.bincount(owner, end - start + 1, count).astype(int)
        return self.runs(first, last) | {
            "found": found,
            "recall": found / (last - first + 1),
            "gaps": np.bincount(owner, minlength=count),
            "longest_gap": longest,
            "frames_until_found": np.where(found > 0, wait, np.nan),
            "id_switches": np.bincount(
                np.searchsorted(first, np.flatnonzero(self.is_switch), side="right") - 1, minlength=count
            ),
        }

    @property
    def never_found(self) -> int:
        return int(np.count_nonzero(self.columns["found"] == 0))

    def worst_first(self) -> Ints:
        """The tracks, by the frames in which they are missed."""
        return np.argsort(self.columns["found"] - self.columns["frames"], kind="stable")

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.columns).iloc[self.worst_first()].reset_index(drop=True)


@cached(WeakKeyDictionary(), key=lambda point: point, lock=Lock())
def true_timelines(point: PointResult) -> Timelines:
    """A tracker's matches are MOTA's, and a detector's are those of its counts."""
    evaluation, dataset = point.evaluation, point.evaluation.dataset
    tracks = checked_tracks(dataset, is_truth=True)
    partner, events = np.full(len(dataset.objects), NONE), np.zeros((2, len(dataset.objects)), dtype=bool)
    if is_tracker(dataset):
        frames, clear = tracking_of(point).frames, tracking_of(point).clear
        matched = frames.truth.row[clear.objects]
        partner[matched] = frames.found.row[clear.detections]
        events[:, matched] = clear.is_switch, clear.is_fragment
    else:
        partner[point.hit_objects] = evaluation.matcher.ranking.source[point.hits]
    track, names = own_tracks(tracks), np.append(tracks.names, "")
    rows = _in_order(point, dataset.objects, np.flatnonzero(evaluation.matcher.counted), track)
    return Timelines(
        dataset, True, rows, track[rows], names[tracks.of_row[rows]], partner[rows], *events[:, rows]
    )


@cached(WeakKeyDictionary(), key=lambda point: point, lock=Lock())
def predicted_timelines(point: PointResult) -> Timelines:
    dataset, tracking = point.evaluation.dataset, tracking_of(point)
    tracks, frames, clear = checked_tracks(dataset, is_truth=False), tracking.frames, tracking.clear
    partner = np.full(len(dataset.predictions), NONE)
    partner[frames.found.row[clear.detections]] = frames.truth.row[clear.objects]
    rows = _in_order(point, dataset.predictions, frames.found.row, tracks.of_row)
    track, nothing = tracks.of_row[rows], np.zeros(len(rows), dtype=bool)
    return Timelines(dataset, False, rows, track, tracks.names[track], partner[rows], nothing, nothing)


def events(point: PointResult, kind: EventKind) -> tuple[Timelines, Ints, Ints]:
    """The first and the last place of each, the longest first.

    A switch or a fragment lasts from the match before it to the match that it is counted at.
    """
    lines = predicted_timelines(point) if kind == "ghosts" else true_timelines(point)
    if kind in ("gaps", "ghosts"):
        return lines, *lines.unmatched
    matched = np.flatnonzero(lines.is_matched)
    at = np.flatnonzero((lines.is_switch if kind == "switches" else lines.is_fragment)[matched])
    first, last = matched[at - 1], matched[at]
    order = np.argsort(lines.frame[first] - lines.frame[last], kind="stable")
    return lines, first[order], last[order]


def event_rows(point: PointResult, kind: EventKind) -> list[dict[str, Any]]:
    lines, first, last = events(point, kind)
    columns = {name: each.tolist() for name, each in lines.runs(first, last).items()}
    columns["track"] = [int(name) if name.isdecimal() else name for name in columns["track"]]
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _in_order(point: PointResult, side: Boxes, rows: Ints, track: Ints) -> Ints:
    videos = videos_of(point.evaluation.dataset)
    assert videos
    rows = rows[point.evaluation.selected[side.label[rows]]]
    return rows[np.lexsort((videos.place[side.image[rows]], track[rows]))]


def _runs(starts: Flags) -> tuple[Ints, Ints]:
    first = np.flatnonzero(starts)
    return first, np.append(first[1:], len(starts))[: len(first)] - 1
