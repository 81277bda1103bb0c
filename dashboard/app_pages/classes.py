"""The per-class table and the mAP charts."""

import pandas as pd
import streamlit as st

from dashboard.detection.controls import current_view
from dashboard.detection.links import open_gallery
from dashboard.i18n.language import tr
from dashboard.output.figures import detection as figures
from dashboard.widgets.charts import show_chart
from dashboard.widgets.choices import paged, url_select, url_tabs, url_text
from dashboard.widgets.headline import lesson_link
from dashboard.widgets.tables import csv_download, show_table

ROWS_PER_CHART = 25

view = current_view()
toolbar = st.container(horizontal=True, vertical_alignment="center")
with toolbar:
    tab = url_tabs({"table": tr("Per-class table"), "charts": tr("mAP charts")})

if tab == "table":
    with toolbar:
        search = url_text(
            tr("Search classes"),
            key="search",
            placeholder=tr("Search classes"),
            label_visibility="collapsed",
            width=240,
        )
    table = view.point.per_class.drop(columns=["detections", "image_roc_auc"])
    table = table[table["name"].astype(str).str.contains(search.strip(), case=False, regex=False)]
    headings = {"roc_auc": tr("Box AUC")}
    bars = ["ap", "precision", "recall"]
    row = show_table(table, key="per_class", headings=headings, bars=bars, opens=True, most_rows=12)
    if row is not None:
        open_gallery(show="mistakes", of=table["name"].iloc[row])
    st.caption(
        tr(
            "{settings}. Click a row to see that class's mistakes. A dash or a blank is 0/0: "
            "the class has no objects, no kept detections, or for AUC "
            "no right or no wrong boxes.",
            settings=view.at_both,
        )
    )
else:
    ranked = view.point.ranked_aps
    with toolbar:
        orders = {
            "best": (tr("Highest AP first"), list(ranked.index)),
            "worst": (tr("Lowest AP first"), list(ranked.index[::-1])),
            "largest": (
                tr("Most objects first"),
                [n for n in view.evaluation.largest_classes() if n in ranked],
            ),
        }
        # Among many classes, the highest APs are those with an object or two.
        default = "best" if len(ranked) <= ROWS_PER_CHART else "largest"
        titles = {key: title for key, (title, _) in orders.items()}
        order = url_select(tr("Order"), titles, key="order", default=default, hide_label=True)
        names = orders[order][1][paged(len(ranked), ROWS_PER_CHART)]
    left, right = st.columns(2, gap="medium")
    with left:
        if click := show_chart(figures.class_ap_of(view, names), key="class_ap", clickable=True):
            open_gallery(show="mistakes", of=names[click.index[0]])
        csv_download(ranked.reset_index, key="ap_by_class")
        show_chart(figures.map_by_iou_of([view], height=300), key="map_by_iou")
        csv_download(view.evaluation.map_by_iou().reset_index, key="map_by_iou")
    with right:
        show_chart(figures.class_iou_of(view, names), key="class_iou")
        csv_download(view.evaluation.ap_by_iou().reset_index, key="ap_by_class_and_iou")
        show_chart(figures.size_ap_of([view], height=300), key="size_ap")
    st.subheader(tr("The twelve summary numbers, under {protocol}", protocol=view.protocol.name))
    show_table(pd.DataFrame([view.evaluation.averages]), key="summary")
with toolbar:
    lesson_link("ap" if tab == "table" else "map")
