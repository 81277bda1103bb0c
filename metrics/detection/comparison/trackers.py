"""What `metrics.evaluate_tracks` gives: trackers on one truth, at one IoU and one confidence."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from metrics.core import lazy_pandas as pd
from metrics.core.display import as_html, shown
from metrics.core.gate import Gate
from metrics.detection.comparison.bootstrap import Bootstrap, bootstrap
from metrics.detection.comparison.gate import gate
from metrics.detection.operating_point import OperatingPoint
from metrics.detection.point_result import PointResult
from metrics.detection.tracking.result import Tracking, tracking_of
from metrics.detection.tracking.timelines import event_rows, true_timelines
from metrics.messages import Notice, examples

_ABOUT_AP = ("no_scores", "prefiltered")


class Trackers:
    def __init__(self, points: Mapping[str, OperatingPoint]) -> None:
        self.points = dict(points)
        """By name, each one's results as a detector, with its `tracks()` and `events()`."""
        self.models: dict[str, Tracking] = {name: tracking_of(point) for name, point in points.items()}

    def __getitem__(self, name: str) -> Tracking:
        return self.models[name]

    def __repr__(self) -> str:
        models = (f"{name} HOTA {shown(each['hota'])}" for name, each in self.models.items())
        return f"<Trackers: {examples(models)}>"

    def _repr_html_(self) -> str:
        return as_html(self, self.leaderboard(), self.notices)

    @property
    def notices(self) -> tuple[Notice, ...]:
        return tuple(dict.fromkeys(each for point in self.points.values() for each in tracker_notices(point)))

    def leaderboard(self) -> pd.DataFrame:
        """A row for each tracker, the best HOTA first."""
        table = pd.DataFrame({"model": name, **each.summary} for name, each in self.models.items())
        return table.sort_values("hota", ascending=False, kind="stable", ignore_index=True)

    def bootstrap(self, *, metric: str = "hota", resamples: int | None = None, seed: int = 0) -> Bootstrap:
        """As `Comparison.bootstrap`, of `hota`, `mota` or `idf1`."""
        return bootstrap(self.points, metric=metric, resamples=resamples, seed=seed)

    def gate(self, baseline: str, candidate: str, *, metric: str = "hota", **checks: Any) -> Gate:
        """As `Comparison.gate`."""
        return gate(self.points[baseline], self.points[candidate], metric=metric, **checks)

    def to_dict(self) -> dict[str, Any]:
        """With the `models` of `boxscore track --json`."""
        return {"models": [{"name": name, **tracker_dict(point)} for name, point in self.points.items()]}


def tracker_dict(point: PointResult) -> dict[str, Any]:
    tracking = tracking_of(point)
    return tracking.summary | {
        "never_found": true_timelines(point).never_found,
        "videos": tracking.video_rows,
        "classes": tracking.class_rows,
        "gaps": event_rows(point, "gaps"),
        "ghosts": event_rows(point, "ghosts"),
    }


def tracker_notices(point: PointResult) -> list[Notice]:
    """Those about AP, such as its need for scores, do not bear on a tracker."""
    read = (each for each in point.evaluation.dataset.notices if each.code not in _ABOUT_AP)
    return [*read, *tracking_of(point).notices]
