"""A confusion matrix with its display options, and its list of top confusions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, cast

import pandas as pd
import streamlit as st

from dashboard.i18n.language import tr
from dashboard.output.figures.matrix import MOST_LABELLED, Cell, cell_at, matrix_figure
from dashboard.output.figures.style import Figure
from dashboard.widgets.charts import show_chart
from dashboard.widgets.choices import url_select, url_tabs, url_toggle
from dashboard.widgets.tables import csv_download, show_table
from metrics.core.confusion import ConfusionMatrix, Normalise

CLASS_LIMITS = (10, 15, 25, 40, 80)
TOP_CONFUSIONS = 200


def explore_matrix(
    matrix: ConfusionMatrix,
    *,
    key: str,
    subtitle: str = "",
    among: Sequence[int] | None = None,
    pixels_above: int = 250,
    live: Callable[[Any], tuple[ConfusionMatrix, str]] | None = None,
) -> Cell | None:
    """Gives a clicked cell, or that of a top confusion. The classes `among` stay in view.

    `live` gives the matrix and subtitle of any view, so that both follow a drag.
    """
    views: dict[str, str] = {
        "counts": tr("Counts"),
        "row": tr("Share of each row"),
        "column": tr("Share of each column"),
    }
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        normalise = cast(Normalise, url_tabs(views, key="cells"))
        hide_diagonal = url_toggle(tr("Hide the diagonal"), key="hide_diagonal")
        limit = _class_limit(len(matrix.classes))
        csv_download(matrix.to_table, key=key)
    shown = matrix.most_confused(limit, among)

    def figure(matrix: ConfusionMatrix, subtitle: str) -> Figure:
        looks: dict[str, Any] = {"normalise": normalise, "hide_diagonal": hide_diagonal, "subtitle": subtitle}
        return matrix_figure(matrix, matrix.most_confused(limit, among), **looks)

    def confusions(matrix: ConfusionMatrix) -> pd.DataFrame:
        return matrix.top_confusions(TOP_CONFUSIONS, among)

    chart, listing = st.columns([5, 3], gap="medium")
    with chart:
        # A cell with a number needs room for it, even if a phone must then scroll sideways.
        has_numbers = len(shown) < MOST_LABELLED
        height = f"max(100vh - {pixels_above}px, {200 + (14 if has_numbers else 11) * len(shown)}px, 320px)"
        width = 130 + 20 * len(shown) if has_numbers else 0
        drawn = (lambda view: figure(*live(view))) if live else figure(matrix, subtitle)
        click = show_chart(drawn, key=f"{key}_chart", clickable=True, height=height, least_width=width)
    with listing:
        st.subheader(tr("Top confusions"))
        top = confusions(matrix)
        listed = (lambda view: confusions(live(view)[0])) if live else top
        row = show_table(listed, key=f"{key}_top", bars=["share"], opens=True, most_rows=12)
        if top.empty:
            st.caption(tr("No class is taken for another at these settings."))
    if click:
        return cell_at(matrix, shown, click.index)
    if row is None:
        return None
    return Cell(*([matrix.classes.index(top[side][row])] for side in ("truth", "predicted")))


def _class_limit(classes: int) -> int:
    if classes <= CLASS_LIMITS[1]:
        return classes
    limits = [limit for limit in CLASS_LIMITS if limit < classes] + [classes] * (classes <= 100)
    names = {str(limit): tr("The {count} most confused classes", count=limit) for limit in limits}
    if classes in limits:
        names[str(classes)] = tr("All {count} classes", count=classes)
    label = tr("Classes shown")
    return int(url_select(label, names, key="matrix_classes", default="15", width=250, hide_label=True))
