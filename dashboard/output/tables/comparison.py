"""The small tables beside a recommendation."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from dashboard.i18n.language import tr, translate
from metrics.messages import Message

if TYPE_CHECKING:
    from dashboard.output.standings import Standings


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
