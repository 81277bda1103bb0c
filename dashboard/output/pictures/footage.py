"""A stretch of one video with its tracks, as `frontend/player.js` plays it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from dashboard.output.pictures.canvas import Canvas
from dashboard.state.view import View
from metrics.core.arrays import Flags, Ints, running_total
from metrics.detection.dataset import Boxes
from metrics.detection.matching.matcher import HIT, IGNORED
from metrics.detection.tracking.timelines import Timelines, predicted_timelines, true_timelines
from metrics.detection.tracking.tracks import is_tracker

MOST_BOXES = 8000
"""Of one side and model, in what the browser holds at a time. It asks for the next stretch as it plays."""
LEAST_FRAMES, FRAMES_BEHIND = 100, 30
MATCHED, UNMATCHED, SWITCHED = range(3)


@dataclass(frozen=True, eq=False)
class Footage:
    view: View
    image: str
    """The frame that is open."""

    @cached_property
    def images(self) -> Ints:
        """All of its video's, in order. The player knows a frame by its place among them."""
        videos = true_timelines(self.view.point).videos
        return videos.images_of(int(videos.video[self.view.evaluation.dataset.images.index(self.image)]))

    @cached_property
    def place(self) -> Ints:
        """By image of the data set; -1 in another video."""
        place = np.full(len(self.view.evaluation.dataset.images), -1)
        place[self.images] = np.arange(len(self.images))
        return place

    @cached_property
    def at(self) -> int:
        return int(self.place[self.view.evaluation.dataset.images.index(self.image)])

    @cached_property
    def held(self) -> range:
        dataset, start = self.view.evaluation.dataset, max(self.at - FRAMES_BEHIND, 0)
        counts = np.maximum(
            *(
                np.bincount(each.image, minlength=len(self.place))
                for each in (dataset.objects, dataset.predictions)
            )
        )
        fitting = int(np.searchsorted(running_total(counts[self.images[start:]]), MOST_BOXES))
        return range(start, min(start + max(fitting, LEAST_FRAMES), len(self.images)))

    @cached_property
    def canvas(self) -> Canvas:
        return Canvas.of(self.view, self.image)

    @property
    def size(self) -> tuple[float, float]:
        """Without a photo or a stated size it holds the whole video's boxes, so that it does not jump."""
        dataset = self.view.evaluation.dataset
        if self.canvas.photo or np.isfinite(dataset.extent(self.images[self.at])).all():
            return self.canvas.size
        corners = dataset.objects.corners[self.place[dataset.objects.image] >= 0]
        width, height = (
            np.quantile(corners[:, 2:], 0.995, axis=0).tolist() if len(corners) else self.canvas.size
        )
        return width, height

    def panel(self, view: View, case: str) -> dict[str, Any]:
        """One model's boxes, and the timeline of the track that `case` is on."""
        truth = true_timelines(view.point)
        found = predicted_timelines(view.point) if is_tracker(view.evaluation.dataset) else None
        switched = truth.partner[truth.is_switch]
        followed = truth if case[:1] == "o" else found if view is self.view else None
        return {
            "title": f"{view.short_name} · {view.at_both}",
            "truth": self._tracks(truth, truth.is_switch),
            "found": self._tracks(found, np.isin(found.row, switched)) if found else self._detections(view),
            "followed": followed and self._followed(followed, case),
        }

    def _tracks(self, lines: Timelines, is_switch: Flags) -> dict[str, Any]:
        state = np.where(is_switch, SWITCHED, np.where(lines.is_matched, MATCHED, UNMATCHED))
        boxes, is_held = self._boxes(lines.side, lines.row, state)
        tracks = lines.track[is_held].tolist()
        return boxes | {
            "track": tracks,
            "names": dict(zip(tracks, lines.name[is_held].tolist(), strict=True)),
        }

    def _detections(self, view: View) -> dict[str, Any]:
        point, ranking = view.point, view.evaluation.matcher.ranking
        ranks = point.kept_ranks[view.evaluation.selected[ranking.label[point.kept_ranks]]]
        ranks = ranks[point.matches.outcome[ranks] != IGNORED]
        state = np.where(point.matches.outcome[ranks] == HIT, MATCHED, UNMATCHED)
        return self._boxes(view.evaluation.dataset.predictions, ranking.source[ranks], state)[0]

    def _boxes(self, side: Boxes, rows: Ints, state: Ints) -> tuple[dict[str, Any], Flags]:
        place = self.place[side.image[rows]]
        is_held = (place >= self.held.start) & (place < self.held.stop)
        corners = side.corners[rows[is_held]] * np.tile(self.canvas.scale, 2)
        columns = {"at": place[is_held], "row": rows[is_held], "state": state[is_held]}
        return {name: each.tolist() for name, each in columns.items()} | {
            "corners": corners.round(1 if max(self.size) > 50 else 4).ravel().tolist()
        }, is_held

    def _followed(self, lines: Timelines, case: str) -> dict[str, Any] | None:
        row = int(case[1:]) if case[1:].isdecimal() and len(case) < 12 else -1
        own = np.flatnonzero((lines.row == row) & (self.place[lines.image] >= 0))
        if not len(own):
            return None
        track, (first, last), place = lines.track[own[0]], lines.stretches, self.place[lines.image]
        first, last = first[lines.track[first] == track], last[lines.track[first] == track]
        return {
            "isTruth": lines.is_truth,
            "track": int(track),
            "stretches": np.column_stack([place[first], place[last], lines.is_matched[first]]).tolist(),
            "switches": place[lines.is_switch & (lines.track == track)].tolist(),
        }
