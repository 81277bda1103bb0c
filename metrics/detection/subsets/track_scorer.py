"""HOTA, MOTA and IDF1 on subsets of the frames."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from metrics.core.arrays import Flags, Floats, Ints, defined_means, running_total
from metrics.core.subset_scorer import SubsetScorer
from metrics.detection.point_result import PointResult
from metrics.detection.subsets.images import groups_of
from metrics.detection.tracking.result import Tracking, tracking_of
from metrics.detection.tracking.scores import Counts, curve_of

_NEEDS = {
    "hota": ("hota_tp", "association"),
    "mota": ("tp", "id_switches"),
    "idf1": ("identity_tp",),
}
_NUDGE = 1e-4


@dataclass(frozen=True, eq=False)
class TrackScorer(SubsetScorer):
    """A random half adds up its frames' counts, which is exact for whole videos.

    A slice that cuts a video is matched again, as if the files held it alone.
    """

    point: PointResult
    metric: str
    among: Flags
    """Which of the data set's images it is of."""
    counts: Counts
    """By step, as are the next two."""
    step_class: Ints
    step_image: Ints

    @property
    def is_share(self) -> bool:
        return self.metric != "mota"

    def score(self, chosen: Flags) -> tuple[Floats, Floats]:
        by_class = np.empty((len(self.classes), chosen.shape[1]))
        starts = np.searchsorted(self.step_class, np.arange(len(self.classes) + 1))
        for at in range(len(self.classes)):
            own = slice(starts[at], starts[at + 1])
            taken = chosen[self.step_image[own]].T.astype(float)
            totals = {name: taken @ table[own] for name, table in self.counts.items()}
            by_class[at] = curve_of(self.metric, totals).mean(axis=-1)
        return defined_means(by_class, axis=0), by_class

    def within(self, chosen: Flags) -> SubsetScorer:
        among = self.among.copy()
        among[among] = chosen
        return track_scorer(self.point, self.metric, among)

    def values(self, subsets: Sequence[Flags]) -> Floats:
        return np.array([self.within(each).whole[0] for each in subsets])

    def residuals(self) -> Floats:
        """The derivative of its class's value by the weight of each frame, times the class's objects."""
        totals = {name: np.zeros((len(self.classes), each.shape[1])) for name, each in self.counts.items()}
        for name, total in totals.items():
            np.add.at(total, self.step_class, self.counts[name])
        nudged = {name: each[self.step_class] + _NUDGE * self.counts[name] for name, each in totals.items()}
        slopes = (curve_of(self.metric, nudged).mean(axis=-1) - self.whole[1][self.step_class]) / _NUDGE
        gains = np.nan_to_num(slopes) * totals["objects"][self.step_class, 0]
        return np.bincount(self.step_image, gains, self.images).astype(float)


def track_scorer(point: PointResult, metric: str, among: Flags | None = None) -> TrackScorer:
    from scipy.sparse import csr_array

    evaluation, tracking, groups = point.evaluation, tracking_of(point), groups_of(point.evaluation.dataset)
    if among is None:
        among = np.ones(len(evaluation.dataset.images), dtype=bool)
    else:
        groups, video = groups.within(among), tracking.videos.video
        if np.isin(video[~among], video[among]).any():
            tracking = Tracking(point, among)
    frames, scored = tracking.frames, evaluation.selected & (evaluation.matcher.object_counts > 0)
    steps = scored[frames.step_label] & among[frames.step_image]
    known = tracking.hota_counts if metric == "hota" else tracking.counts
    counts = {name: known[name][steps] for name in ("objects", "detections", *_NEEDS[metric])}
    cells = running_total(scored)[frames.step_label[steps]], running_total(among)[frames.step_image[steps]]
    weight = csr_array((counts["objects"][:, 0], cells), shape=(int(scored.sum()), int(among.sum())))
    weight.eliminate_zeros()
    names = tuple(name for name, chosen in zip(evaluation.dataset.classes, scored, strict=True) if chosen)
    return TrackScorer(names, weight, groups, point, metric, among, counts, *cells)
