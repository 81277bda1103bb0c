"""Paired tests between classifiers or runs, as a table."""

from __future__ import annotations

import math
from collections.abc import Sequence

import pandas as pd

from dashboard.language import tr
from dashboard.text import DASH, number
from metrics.uncertainty import Difference


def interval_text(interval: tuple[float, float], *, signed: bool = False) -> str:
    low, high = (number(end, signed=signed) for end in interval)
    return DASH if math.isnan(interval[0]) else tr("{low} to {high}", low=low, high=high)


def pairs_table(pairs: Sequence[Difference]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "A": [pair.a for pair in pairs],
            "B": [pair.b for pair in pairs],
            "A − B": [pair.difference for pair in pairs],
            tr("95% interval"): [interval_text(pair.interval, signed=True) for pair in pairs],
            tr("p (Holm)"): [pair.p_value for pair in pairs],
        }
    )
