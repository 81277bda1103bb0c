"""Paired tests between models, as a table."""

from __future__ import annotations

import math
from collections.abc import Sequence

import pandas as pd

from dashboard.i18n.language import tr
from dashboard.output.text import DASH, number
from metrics.core.uncertainty import Difference


def interval_text(interval: tuple[float, float], *, signed: bool = False) -> str:
    low, high = (number(end, signed=signed) for end in interval)
    return DASH if math.isnan(interval[0]) else tr("{low} to {high}", low=low, high=high)


def pair_headings() -> dict[str, str]:
    return {
        "a": "A",
        "b": "B",
        "difference": "A − B",
        "interval": tr("95% interval"),
        "p_value": tr("p (Holm)"),
    }


def pairs_table(pairs: Sequence[Difference]) -> pd.DataFrame:
    """With whatever else a task's tests count, such as the queries won and lost."""
    columns = [name for name in vars(pairs[0]) if name != "uncorrected_p_value"] if pairs else pair_headings()
    table = pd.DataFrame([vars(pair) for pair in pairs], columns=list(columns))
    table["interval"] = [interval_text(pair.interval, signed=True) for pair in pairs]
    return table
