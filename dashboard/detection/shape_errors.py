"""What a box hides: right boxes around wrong shapes, and the error of each keypoint."""

from __future__ import annotations

import streamlit as st

from dashboard.detection.links import open_gallery
from dashboard.i18n.language import tr
from dashboard.output.tables.shapes import box_only_sentence, keypoint_figure, shape_headings
from dashboard.state.view import View
from dashboard.widgets.charts import show_chart
from dashboard.widgets.choices import url_select
from dashboard.widgets.tables import show_table


def show_shape_errors(view: View) -> None:
    table, headings = view.point.box_only(), shape_headings(view)
    errors = view.point.keypoint_errors()
    st.markdown(box_only_sentence(view, len(table)))
    if len(table):
        row = show_table(
            table,
            key="box_only",
            headings=headings,
            bars=["box_iou", "iou"],
            opens=True,
            most_rows=6 if len(errors) else 14,
        )
        if row is not None:
            open_gallery(show="box_only", image=table["image"].iloc[row])
    if not len(errors):
        return
    names = {name: name for name in errors["name"]}
    name = url_select(tr("Class"), names, key="of") if len(names) > 1 else next(iter(names))
    left, right = st.columns(2, gap="medium")
    with left:
        show_chart(keypoint_figure(view.every_model(), name), key="keypoints")
    with right:
        own = errors[errors["name"] == name].drop(columns="name")
        show_table(own, key="keypoint_errors", headings=headings, most_rows=17)
        st.caption(
            tr("Over the matched objects that have the keypoint. Lower the threshold to include more.")
        )
