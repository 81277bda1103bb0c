"""One tracker at one IoU and one confidence: its scores overall, by video and by class."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from threading import Lock
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import LRUCache, cached

from metrics.core import lazy_pandas as pd
from metrics.core.arrays import Flags, Floats, Ints, defined_means, run_starts, stable_order
from metrics.detection.matching.matcher import Matcher
from metrics.detection.point_result import PointResult
from metrics.detection.tracking.frames import SLACK, Frames
from metrics.detection.tracking.matching import Clear, associations, clear_matches, hota_pairs, identity_pairs
from metrics.detection.tracking.scores import HOTA_IOUS, SCORES, Counts, curve_of
from metrics.detection.tracking.tracks import NO_TRACK, Videos, checked_tracks, videos_of
from metrics.messages import Notice

TALLIES = ("tp", "fp", "fn", "id_switches", "fragments", "mostly_tracked", "partly_tracked", "mostly_lost")
CURVES = ("hota", "deta", "assa", "loca")
MOSTLY, HARDLY = 0.8, 0.2
"""Of its frames: a track is mostly tracked above the first, and mostly lost under the second."""
_REMEMBERED = 3


class _KeptFrames:
    """What the confidence decides, and the IoU does not."""

    def __init__(self, frames: Frames) -> None:
        self.frames = frames

    @cached_property
    def pairs(self) -> Ints:
        return hota_pairs(self.frames)

    @cached_property
    def counts(self) -> Counts:
        return self.counts_at(HOTA_IOUS)

    def counts_at(self, ious: Floats) -> Counts:
        frames = self.frames
        columns: dict[str, list[Floats]] = {"hota_tp": [], "association": [], "hota_overlap": []}
        for iou in ious:
            pairs = self.pairs[frames.pair_iou[self.pairs] >= iou - SLACK]
            step, weights = frames.truth.step[frames.pair_object[pairs]], associations(frames, pairs)
            for column, each in zip(columns.values(), (None, weights, frames.pair_iou[pairs]), strict=True):
                column.append(_by_step(frames, step, each))
        return {name: np.hstack(each) for name, each in columns.items()} | {
            "objects": _by_step(frames, frames.truth.step),
            "detections": _by_step(frames, frames.found.step),
        }


@cached(WeakKeyDictionary(), key=lambda matcher: matcher, lock=Lock())
def _prepared(matcher: Matcher) -> tuple[Frames, LRUCache[bytes, _KeptFrames], Lock]:
    return Frames.of(matcher), LRUCache(_REMEMBERED), Lock()


class Tracking:
    """Scores are means over the selected classes that have objects, and counts are sums."""

    def __init__(self, point: PointResult, images: Flags | None = None) -> None:
        """With `images`, it is as if the files held those frames alone."""
        # The point itself is not kept, so that it can be the key of a cache that holds this.
        self.iou, self.selected = point.iou, point.evaluation.selected
        matcher, self.dataset = point.evaluation.matcher, point.evaluation.dataset
        whole, recent, lock = _prepared(matcher)
        found, rows = self.dataset.predictions, whole.found.row
        kept = (found.score[rows] >= point.confidences[found.label[rows]]) | (not self.dataset.has_scores)
        in_slice = np.ones(len(whole.step_image), dtype=bool) if images is None else images[whole.step_image]
        key = np.packbits(np.append(kept, in_slice)).tobytes()
        with lock:
            if key not in recent:
                frames = whole.only(in_slice[whole.truth.step], kept & in_slice[whole.found.step])
                recent[key] = _KeptFrames(frames.judged(matcher))
            self._kept = recent[key]
        self.frames = self._kept.frames

    def __repr__(self) -> str:
        return f"<Tracking: HOTA {self['hota']:.3f}, MOTA {self['mota']:.3f}, IDF1 {self['idf1']:.3f}>"

    def __getitem__(self, name: str) -> float:
        return self.summary[name]

    @property
    def videos(self) -> Videos:
        videos = videos_of(self.dataset)
        assert videos
        return videos

    @cached_property
    def clear(self) -> Clear:
        return clear_matches(self.frames, self.iou)

    @property
    def hota_counts(self) -> Counts:
        """By step."""
        return self._kept.counts

    @cached_property
    def counts(self) -> Counts:
        """By step. A track is counted in its first."""
        frames, clear, truth = self.frames, self.clear, self.frames.truth
        matched, order = truth.step[clear.objects], stable_order(truth.track)
        first = order[run_starts(truth.track[order])]
        found = np.bincount(truth.track[clear.objects], minlength=len(truth.lengths))
        share = found[truth.track[first]] / truth.lengths[truth.track[first]]
        steps = {
            "tp": matched,
            "id_switches": matched[clear.is_switch],
            "fragments": matched[clear.is_fragment],
            "identity_tp": truth.step[frames.pair_object[identity_pairs(frames, self.iou)]],
            "mostly_tracked": truth.step[first[share > MOSTLY]],
            "partly_tracked": truth.step[first[(share >= HARDLY) & (share <= MOSTLY)]],
            "mostly_lost": truth.step[first[share < HARDLY]],
        }
        counts = {**self.hota_counts, **{name: _by_step(frames, each) for name, each in steps.items()}}
        return counts | {
            "overlap": _by_step(frames, matched, clear.iou),
            "fp": counts["detections"] - counts["tp"],
            "fn": counts["objects"] - counts["tp"],
        }

    @cached_property
    def summary(self) -> dict[str, float]:
        return _rows(self._totals(self.counts))[0]

    @cached_property
    def video_rows(self) -> list[dict[str, Any]]:
        video, names = self.videos.video[self.frames.step_image], self.videos.names
        rows = _rows(self._totals(self.counts, video, len(names)))
        return [{"name": name, **row} for name, row in zip(names, rows, strict=True)]

    @cached_property
    def class_rows(self) -> list[dict[str, Any]]:
        rows = _rows({name: each.swapaxes(0, 1) for name, each in self._totals(self.counts).items()})
        names = np.array(self.dataset.classes, dtype=object)[self.selected]
        return [{"name": name, **row} for name, row in zip(names, rows, strict=True)]

    @property
    def per_video(self) -> pd.DataFrame:
        return pd.DataFrame(self.video_rows)

    @property
    def per_class(self) -> pd.DataFrame:
        return pd.DataFrame(self.class_rows)

    def hota_curves(self) -> dict[str, Floats]:
        """HOTA and its parts at each of the 19 IoUs that they are the means of."""
        return {"iou": HOTA_IOUS.round(2), **self._curves(self.hota_counts)}

    def hota_at_iou(self) -> dict[str, float]:
        """The point of those curves at this result's IoU."""
        curves = self._curves(self._kept.counts_at(np.array([self.iou])))
        return {name: float(each[0]) for name, each in curves.items()}

    @property
    def notices(self) -> tuple[Notice, ...]:
        tracks, origin = checked_tracks(self.dataset, is_truth=False), self.dataset.predictions.origin
        if not len(rows := np.flatnonzero(tracks.of_row == NO_TRACK)):
            return ()
        notice = Notice(
            "untracked_detections",
            "{file}: {count:,} box has no track id, and is left out of the tracking scores. It is {place}.",
            "{file}: {count:,} boxes have no track id, and are left out of the tracking scores. The first "
            "is {place}.",
            **origin.first_of(rows),
        )
        return (notice,)

    def _curves(self, counts: Counts) -> dict[str, Floats]:
        totals = self._totals(counts)
        return {name: defined_means(curve_of(name, totals), axis=0)[0] for name in CURVES}

    def _totals(self, counts: Counts, part: Ints | int = 0, parts: int = 1) -> Counts:
        """Of shape (selected classes, parts, thresholds). `part` is each step's."""
        keys, classes = self.frames.step_label * parts + part, len(self.selected)

        def total(table: Floats) -> Floats:
            return np.column_stack([np.bincount(keys, each, classes * parts) for each in table.T]).astype(
                float
            )

        return {
            name: total(table).reshape(classes, parts, -1)[self.selected] for name, table in counts.items()
        }


@cached(WeakKeyDictionary(), key=lambda point: point, lock=Lock())
def tracking_of(point: PointResult) -> Tracking:
    """It raises `InputError` where a side has no tracks, or faulty ones."""
    return Tracking(point)


def _by_step(frames: Frames, steps: Ints, weights: Floats | None = None) -> Floats:
    return np.bincount(steps, weights, len(frames.step_image)).astype(float)[:, None]


def _rows(totals: Mapping[str, Floats]) -> list[dict[str, Any]]:
    """One for each part."""
    columns = {name: defined_means(curve_of(name, totals).mean(axis=-1), axis=0).tolist() for name in SCORES}
    columns |= {name: totals[name].sum(axis=(0, 2)).astype(int).tolist() for name in TALLIES}
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
