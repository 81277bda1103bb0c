"""A confusion matrix with its display options, and its list of top confusions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import cast

import streamlit as st

from dashboard.i18n.language import tr
from dashboard.output.figures.matrix import matrix_figure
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
) -> tuple[int, int] | None:
    """Gives the row and column of a clicked cell or top confusion. The classes `among` stay in view."""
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
    chart, listing = st.columns([5, 3], gap="medium")
    with chart:
        figure = matrix_figure(
            matrix, shown, normalise=normalise, hide_diagonal=hide_diagonal, subtitle=subtitle
        )
        height = f"max(100vh - {pixels_above}px, {200 + 11 * len(shown)}px, 320px)"
        click = show_chart(figure, key=f"{key}_chart", clickable=True, height=height)
        if len(shown) < matrix.size:
            st.caption(tr("Some classes are hidden, so a row or a column may hold more than is shown."))
    with listing:
        st.subheader(tr("Top confusions"))
        top = matrix.top_confusions(TOP_CONFUSIONS, among)
        if top.empty:
            st.caption(tr("No class is taken for another at these settings."))
            row = None
        else:
            row = show_table(top, key=f"{key}_top", bars=["share"], opens=True, most_rows=11)
    if click:
        return int(shown[click.index[0]]), int(shown[click.index[1]])
    if row is None:
        return None
    return matrix.classes.index(top["truth"][row]), matrix.classes.index(top["predicted"][row])


def _class_limit(classes: int) -> int:
    if classes <= CLASS_LIMITS[1]:
        return classes
    limits = [limit for limit in CLASS_LIMITS if limit < classes] + [classes] * (classes <= 100)
    names = {str(limit): tr("The {count} most confused classes", count=limit) for limit in limits}
    if classes in limits:
        names[str(classes)] = tr("All {count} classes", count=classes)
    label = tr("Classes shown")
    return int(url_select(label, names, key="matrix_classes", default="15", width=250, hide_label=True))
