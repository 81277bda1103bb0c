"""Models side by side: curves, classes, matrices, and the objects that changed."""

from __future__ import annotations

from functools import lru_cache, partial

import streamlit as st

from dashboard.detection.compared_models import ComparedModels
from dashboard.detection.controls import current_view
from dashboard.detection.links import open_side
from dashboard.i18n.language import tr
from dashboard.output.exports import stacked
from dashboard.output.figures import comparison as figures
from dashboard.output.figures.detection import (
    ROC_VIEWS,
    map_by_iou_of,
    roc_explanation,
    roc_title,
    size_ap_of,
)
from dashboard.output.tables.curves import curves_of
from dashboard.output.text import for_markdown, plain_message
from dashboard.state.view import View, points_of
from dashboard.widgets.charts import show_chart
from dashboard.widgets.choices import class_options, paged, url_select
from dashboard.widgets.live import live_text
from dashboard.widgets.tables import clicked_column, csv_download, show_table
from metrics.detection.comparison.changes import Changes
from metrics.detection.comparison.models import class_aps

BARS_PER_CHART = 80


def show_curves(compared: ComparedModels) -> None:
    with st.container(horizontal=True):
        options = class_options(compared.baseline.evaluation.classes, tr("All classes"))
        name = url_select(tr("Curve of"), options, key="of", hide_label=True)
        averaging = url_select(tr("Precision–recall view"), figures.pr_kinds(), key="pr", hide_label=True)
        kinds: dict[str, str] = {kind: roc_title(kind) for kind in ROC_VIEWS}
        kind = url_select(tr("ROC view"), kinds, key="roc", default="image_roc", hide_label=True)

    @lru_cache(maxsize=1)
    def each(at: View) -> list[View]:
        views = [view.at_best_f1() if compared.at_own_best else view for view in at.every_model()]
        return [view.only(name) if name else view for view in views]

    def pair(at: View) -> tuple[View, View]:
        return each(at)[compared.challenger.index], each(at)[compared.baseline.index]

    views = each(current_view())
    # Each model adds a line to the legends.
    height = f"clamp({300 + 20 * len(views)}px, 100vh - 400px, {620 + 20 * len(views)}px)"
    pr, roc, by_iou = st.columns(3, gap="medium")
    with pr:
        show_chart(lambda at: figures.pr_overlay(each(at), averaging), key="pr_overlay", height=height)
        live_text(lambda at: plain_message(figures.pr_verdict(*pair(at), averaging)), key="pr_verdict")
        live_text(lambda at: figures.pr_explanation(each(at)[0], averaging), key="pr_note", quiet=True)
        csv_download(partial(figures.pr_table, views, averaging), key="pr_curves")
    with roc:
        show_chart(lambda at: figures.roc_overlay(each(at), kind), key="roc_overlay", height=height)
        if kind != "froc":
            live_text(lambda at: plain_message(figures.roc_verdict(*pair(at), kind)), key="roc_verdict")
        st.caption(roc_explanation(kind))
        csv_download(partial(curves_of, views, kind), key="roc_curves")
    with by_iou:
        show_chart(lambda at: map_by_iou_of(each(at)), key="map_by_iou", height=height)
        tables = {view.model: view.evaluation.map_by_iou().reset_index() for view in views}
        csv_download(partial(stacked, "model", tables), key="map_by_iou")


def show_classes(compared: ComparedModels) -> None:
    table = class_aps(points_of(compared.views))
    chart = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        rows = paged(len(table), BARS_PER_CHART // len(compared.views))
        csv_download(lambda: table.reset_index(names="class", allow_duplicates=True), key="ap_by_class")
    with chart:
        show_chart(figures.class_ap_groups(table.iloc[rows], compared.baseline.at_iou), key="class_groups")
    left, right = st.columns(2, gap="medium")
    with left:
        show_chart(figures.class_gain_bars(compared.baseline, compared.challenger), key="class_gains")
    with right:
        show_chart(size_ap_of(compared.views, height=300), key="size_ap")


def show_matrices(compared: ComparedModels) -> None:
    *each, difference = figures.matrices(compared.views, compared.baseline, compared.challenger, height=400)
    with st.container(horizontal=True, key="chart_grid"):
        for index, figure in enumerate([*each, difference]):
            show_chart(figure, key=f"matrix_{index}")
    st.caption(tr("All on one colour scale. With many classes, the most confused ones are shown."))


def show_changes(compared: ComparedModels) -> None:
    baseline, other = compared.baseline, compared.challenger
    changes = Changes(baseline.point, other.point)
    names = {"a": for_markdown(other.short_name), "b": for_markdown(baseline.short_name)}
    fixed, broken = changes.totals
    labels = {
        "fixed": tr(
            "**{count:,} newly found**: {a} finds it and {b} does not",
            "**{count:,} newly found**: {a} finds them and {b} does not",
            count=fixed,
            **names,
        ),
        "broken": tr(
            "**{count:,} newly missed**: {b} finds it and {a} does not",
            "**{count:,} newly missed**: {b} finds them and {a} does not",
            count=broken,
            **names,
        ),
    }
    cured, new = changes.alarm_totals
    labels["cured"] = tr(
        "**{count:,} false alarm gone**: {b} alone has it",
        "**{count:,} false alarms gone**: {b} alone has them",
        count=cured,
        **names,
    )
    labels["new"] = tr(
        "**{count:,} new false alarm**: {a} alone has it",
        "**{count:,} new false alarms**: {a} alone has them",
        count=new,
        **names,
    )

    with st.container(horizontal=True, gap="xsmall"):
        for side, label in labels.items():
            if st.button(label, key=f"see_{side}", icon=":material/image:"):
                open_side(side, other, baseline)

    headings = {"cured": tr("False alarms gone"), "new": tr("New false alarms")}
    left, right = st.columns(2, gap="medium")
    for place, by, key, parameter, rows in (
        (left, "name", "changes_by_class", "of", 8),
        (right, "image", "changes_by_image", "image", 11),
    ):
        table = changes.with_alarms(by)
        with place:
            if (row := show_table(table, key=key, headings=headings, opens=True, most_rows=rows)) is not None:
                counts, clicked = table.iloc[row][list(labels)], clicked_column(key)
                side = clicked if counts.get(clicked) else max(labels, key=counts.__getitem__)
                open_side(side, other, baseline, **{parameter: table[by].iloc[row]})
    if (by_size := changes.by_size()) is not None:
        by_size.insert(0, "size", [plain_message(band.word) for band in other.protocol.size_bands])
        with left:
            show_table(by_size, key="changes_by_size", signed=["net"])
