"""Trackers' tables, for the page and the report alike."""

from __future__ import annotations

from collections.abc import Sequence

import pandas as pd

from dashboard.i18n.language import tr
from dashboard.state.view import View, points_of
from metrics.detection.comparison.trackers import Trackers
from metrics.detection.tracking.result import tracking_of


def trackers_table(views: Sequence[View]) -> pd.DataFrame:
    return Trackers(points_of(views)).leaderboard()


def videos_table(view: View) -> pd.DataFrame:
    return tracking_of(view.point).per_video.rename(columns={"name": "video"})


def track_headings() -> dict[str, str]:
    return {"class": tr("Class"), "found": tr("Frames found"), "recall": tr("Share found")}
