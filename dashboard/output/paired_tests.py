"""Paired tests between models, as a table."""

from __future__ import annotations

import math
from collections.abc import Sequence

import pandas as pd

from dashboard.i18n.language import tr
from dashboard.output.text import DASH, number
from dashboard.output.verdicts import p_text
from metrics.core.uncertainty import Difference, Interval


def interval_text(interval: Interval, *, signed: bool = False, of: float = math.nan) -> str:
    """`of` is the value. Where that is defined and the interval is not, the data were too few."""
    if math.isnan(interval[0]):
        return DASH if math.isnan(of) else tr("too few to say")
    low, high = (number(end, signed=signed) for end in interval)
    return tr("{low} to {high}", low=low, high=high)


def interval_heading(*, is_corrected: bool) -> str:
    return tr("95% interval, corrected") if is_corrected else tr("95% interval")


def pair_headings(pairs: Sequence[Difference] = ()) -> dict[str, str]:
    return {
        "a": "A",
        "b": "B",
        "difference": "A − B",
        "interval": interval_heading(is_corrected=any(pair.is_corrected for pair in pairs)),
        "p_value": tr("p-value"),
        "uncorrected_p_value": tr("p-value, uncorrected"),
    }


def pairs_table(pairs: Sequence[Difference]) -> pd.DataFrame:
    """With whatever else a task's tests count, such as the queries won and lost."""
    columns = (
        [name for name in vars(pairs[0]) if name != "uncorrected_interval"] if pairs else pair_headings(pairs)
    )
    table = pd.DataFrame([vars(pair) for pair in pairs], columns=list(columns))
    table["interval"] = [interval_text(pair.interval, signed=True, of=pair.difference) for pair in pairs]
    for column in ("p_value", "uncorrected_p_value"):
        table[column] = table[column].map(p_text)
    return table
