"""Detectors' metrics by slice, by class and by attribute, for the page and the report alike."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import pandas as pd

from dashboard.i18n.language import tr, translate
from dashboard.output.paired_tests import interval_text
from dashboard.output.tables.detection import score_headings
from dashboard.state.view import View
from metrics.core.estimates import Progress, shares_of
from metrics.core.slice_words import value_words
from metrics.detection.subsets.slices import class_rows, recall_by_attribute, slice_rows, slices_of

BY_CLASS = "(class)"


def slice_headings(view: View) -> dict[str, str]:
    return score_headings(view) | {
        "field": tr("Field"),
        "value": tr("Value"),
        "images": tr("Images"),
        "interval": tr("95% interval"),
    }


def slices_table(views: Sequence[View], field: str, progress: Progress | None = None) -> pd.DataFrame:
    """A row for each value and model, with the `low` and `high` of the chosen metric."""
    slices = [] if field == BY_CLASS else slices_of(views[0].evaluation.dataset, [field])
    by_model = [
        class_rows(view.point, views[0].evaluation.largest_classes(), interval_of=view.metric)
        if field == BY_CLASS
        else slice_rows(view.point, slices, interval_of=view.metric, progress=report)
        for view, report in zip(views, shares_of(progress, len(views)), strict=True)
    ]
    return _interleaved(views, by_model)


def readable_slices(table: pd.DataFrame, metric: str) -> pd.DataFrame:
    """The chosen metric first, beside its interval."""
    intervals = [
        interval_text((low, high), of=of) for of, low, high in table[[metric, "low", "high"]].to_numpy()
    ]
    values = [value_words(value).render(translate) for value in table["value"]]
    first = ["value", *["model"] * (table["model"].nunique() > 1), "images", "objects", metric, "interval"]
    rest = [column for column in table if column not in (*first, "model", "field", "low", "high")]
    return table.assign(interval=intervals, value=values)[first + rest]


def attributes_table(views: Sequence[View]) -> pd.DataFrame:
    table = _interleaved(views, [recall_by_attribute(view.point) for view in views])
    return table if len(views) > 1 else table.drop(columns="model", errors="ignore")


def _interleaved(views: Sequence[View], by_model: list[list[dict[str, Any]]]) -> pd.DataFrame:
    return pd.DataFrame(
        {"field": row["field"], "value": row["value"], "model": view.model} | row
        for rows in zip(*by_model, strict=True)
        for view, row in zip(views, rows, strict=True)
    )
