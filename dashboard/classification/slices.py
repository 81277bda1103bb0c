"""Classifiers on each value of the table's other columns."""

from __future__ import annotations

import streamlit as st

from dashboard.i18n.language import tr
from dashboard.output.tables.classification import own_headings, slices_table
from dashboard.widgets.choices import url_select
from dashboard.widgets.tables import show_table
from metrics.classification.evaluation import ClassificationResult, Thresholds


def slices_tab(result: ClassificationResult) -> dict[str, str]:
    """Only where there is something to slice by."""
    return {"slices": tr("Slices")} if result.fields.useful else {}


def show_slices(result: ClassificationResult, thresholds: Thresholds) -> None:
    options = {field.name: tr("By {field}", field=field.name) for field in result.fields.useful}
    with st.container(horizontal=True):
        field = url_select(tr("Slice by"), options, key="by", width=240, hide_label=True)
    table = slices_table(result, [field], thresholds).drop(columns="field")
    show_table(table, key="slice_values", headings=own_headings() | {"value": field})
