"""The Slices page's parts: weak spots, each value's metrics, and recall by attribute."""

from __future__ import annotations

from collections.abc import Sequence

import streamlit as st

from dashboard.detection.background import resampled
from dashboard.detection.links import GALLERY, open_gallery
from dashboard.i18n.language import tr
from dashboard.output.figures.estimates import slices_figure
from dashboard.output.standings import measure_of
from dashboard.output.tables.slices import (
    BY_CLASS,
    attributes_table,
    readable_slices,
    slice_headings,
    slices_table,
)
from dashboard.output.text import markdown_message, plain_message
from dashboard.state.view import View
from dashboard.widgets.charts import show_chart
from dashboard.widgets.tables import show_table
from metrics.core.fields import scope_of
from metrics.core.slice_words import field_words
from metrics.detection.subsets.weak_spots import WeakSpot


def show_weak_spots(view: View, spots: Sequence[WeakSpot]) -> None:
    for spot in spots:
        query = {"model": view.model, "where": list(map(scope_of, view.narrowed(spot.where).where))}
        st.page_link(
            GALLERY, label=markdown_message(spot.message), query_params=query, icon=":material/troubleshoot:"
        )


def show_values(views: Sequence[View], field: str) -> None:
    table = resampled(views, ("slices", field), lambda report: slices_table(views, field, report))
    if table is None:
        return
    if table.empty:
        st.info(tr("Nothing to draw"))
        return
    first = views[0]
    chart, listing = st.columns([2, 3], gap="medium")
    with chart:
        show_chart(slices_figure(table, views), key="slices")
    with listing:
        headings = slice_headings(first) | {
            "value": tr("Class") if field == BY_CLASS else plain_message(field_words(field))
        }
        row = show_table(
            readable_slices(table, first.metric), key="slice_values", headings=headings, opens=True
        )
        st.caption(
            tr(
                "Each row opens its images. Each interval is of {measure}, for that row alone.",
                measure=markdown_message(measure_of(views)),
            )
        )
    if row is not None:
        model, value = table[["model", "value"]].iloc[row]
        if field == BY_CLASS:
            open_gallery(model=model, show="mistakes", of=value)
        open_gallery(model=model, where=list(map(scope_of, first.narrowed(((field, value),)).where)))


def show_attributes(views: Sequence[View]) -> None:
    if len(table := attributes_table(views)):
        st.subheader(tr("Recall by the objects' attributes"))
        show_table(table, key="attributes", headings=slice_headings(views[0]), bars=["recall"])
