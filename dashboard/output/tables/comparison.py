"""The small tables beside a recommendation."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import pandas as pd

from dashboard.i18n.language import tr, translate
from metrics.detection.comparison.models import leaderboard
from metrics.messages import Message

if TYPE_CHECKING:
    from dashboard.output.standings import Standings
    from metrics.detection.point_result import PointResult


def leaderboard_table(
    points: Mapping[str, PointResult], *, baseline: str | None = None, by: str | None = None
) -> pd.DataFrame:
    """At IoU 0.5, AP50 would repeat the mAP beside it, and so would AP75 at 0.75."""
    iou = next(iter(points.values())).iou
    repeats = [column for column, own in (("ap50", 0.5), ("ap75", 0.75)) if own == iou]
    return leaderboard(points, baseline=baseline, by=by).drop(columns=repeats)


def reversals_table(standings: Standings) -> pd.DataFrame:
    heading, *rows = (
        [each.render(translate) if isinstance(each, Message) else each for each in row]
        for row in standings.reversal_rows
    )
    return pd.DataFrame(rows, columns=heading)


def family_headings() -> dict[str, str]:
    return {
        "family": tr("Family of runs"),
        "runs": tr("Trainings"),
        "mean": tr("Mean value"),
        "deviation": tr("Standard deviation"),
    }
