"""The per-class table and the mAP charts."""

import pandas as pd
import streamlit as st

from dashboard.detection.controls import current_view
from dashboard.detection.links import open_gallery
from dashboard.i18n.language import tr
from dashboard.output.figures import detection as figures
from dashboard.output.tables.detection import class_headings
from dashboard.output.tables.shapes import summary_note, summary_table
from dashboard.output.text import for_markdown
from dashboard.state.view import View
from dashboard.widgets.charts import show_chart
from dashboard.widgets.choices import paged, url_select, url_tabs, url_text
from dashboard.widgets.headline import lesson_link
from dashboard.widgets.live import live_text
from dashboard.widgets.tables import csv_download, show_table

ROWS_PER_CHART = 25
TABLE_HEIGHT = "max(100vh - 310px, 300px)"

view = current_view()
toolbar = st.container(horizontal=True, vertical_alignment="center")
with toolbar:
    tab = url_tabs({"table": tr("Per-class table"), "charts": tr("AP charts")})

if tab == "table":
    with toolbar:
        search = url_text(
            tr("Search classes"),
            key="search",
            placeholder=tr("Search classes"),
            label_visibility="collapsed",
            width=240,
        )

    def found(at: View) -> pd.DataFrame:
        table = at.point.per_class.drop(columns=["detections", "image_roc_auc"])
        return table[table["name"].astype(str).str.contains(search.strip(), case=False, regex=False)]

    headings = class_headings()
    bars = ["ap", "precision", "recall"]
    row = show_table(found, key="per_class", headings=headings, bars=bars, opens=True, height=TABLE_HEIGHT)
    if row is not None:
        open_gallery(show="mistakes", of=found(view)["name"].iloc[row])
    live_text(
        lambda at: tr(
            "{settings}. Click a row to see that class's mistakes. A dash is 0/0: the class has no objects, "
            "no kept detections, or for AUC no right or no wrong boxes.",
            settings=at.at_both,
        ),
        key="table_note",
        quiet=True,
    )
else:
    ranked = view.point.ranked_aps
    with toolbar:
        orders = {
            "best": tr("Highest AP first"),
            "worst": tr("Lowest AP first"),
            "largest": tr("Most objects first"),
        }
        # Among many classes, the highest APs are those with an object or two.
        default = "best" if len(ranked) <= ROWS_PER_CHART else "largest"
        order = url_select(tr("Order"), orders, key="order", default=default, hide_label=True)
        rows = paged(len(ranked), ROWS_PER_CHART)

    def names(at: View) -> list[str]:
        if order == "largest":
            return [name for name in at.evaluation.largest_classes() if name in ranked][rows]
        return list(at.point.ranked_aps.index[:: 1 if order == "best" else -1][rows])

    left, right = st.columns(2, gap="medium")
    with left:
        if click := show_chart(lambda at: figures.class_ap_of(at, names(at)), key="class_ap", clickable=True):
            open_gallery(show="mistakes", of=names(view)[click.index[0]])
        csv_download(ranked.reset_index, key="ap_by_class")
        show_chart(lambda at: figures.map_by_iou_of([at], height=300), key="map_by_iou")
        csv_download(view.evaluation.map_by_iou().reset_index, key="map_by_iou")
    with right:
        show_chart(lambda at: figures.class_iou_of(at, names(at)), key="class_iou")
        csv_download(view.evaluation.ap_by_iou().reset_index, key="ap_by_class_and_iou")
        show_chart(figures.size_ap_of([view], height=300), key="size_ap")
    st.subheader(tr("The summary numbers, under {protocol}", protocol=for_markdown(view.at_rules)))
    show_table(summary_table(view), key="summary")
    if note := summary_note(view):
        st.caption(note)
with toolbar:
    lesson_link("ap" if tab == "table" else "map")
