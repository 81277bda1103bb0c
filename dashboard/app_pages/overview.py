"""Cause and effect on one screen: the answer, the findings, the numbers, the matrix, the curves and AP."""

from functools import partial
from html import escape

import streamlit as st

from dashboard.detection.controls import current_view
from dashboard.detection.findings import show_findings
from dashboard.detection.headline import headline_tiles
from dashboard.detection.links import open_cell, open_gallery
from dashboard.detection.own_summary import show_own_summary
from dashboard.output.answer import plain_answer
from dashboard.output.figures.detection import map_by_iou_of, matrix_of, most_confused, pr_of, roc_of
from dashboard.output.figures.matrix import cell_at
from dashboard.widgets.charts import show_chart
from dashboard.widgets.headline import show_headline
from dashboard.widgets.live import live_html, show_after_drag
from dashboard.widgets.tables import show_table

UPPER = "clamp(290px, 100vh - 430px, 380px)"
LOWER = "clamp(240px, 100vh - 820px, 520px)"

view = current_view()
live_html(lambda at: f'<p class="answer">{escape(plain_answer(at))}</p>', key="answer")
findings_place = st.container(key="findings_place")
show_headline(headline_tiles)
show_own_summary(view)
with st.container(horizontal=True, key="chart_row"):
    click = show_chart(
        lambda at: matrix_of(at, most_confused(at)), key="matrix", clickable=True, height=UPPER
    )
    show_chart(pr_of, key="pr", height=UPPER)
    show_chart(partial(roc_of, kind="roc"), key="roc", height=UPPER)
if click:
    open_cell(view, *cell_at(view.point.confusion, most_confused(view), click.index))

with st.container(horizontal=True, key="answer_row"):
    row = show_table(
        lambda at: at.point.class_rates(),
        key="class_ap",
        bars=["ap"],
        opens=True,
        height=LOWER,
        downloads=False,
    )
    show_chart(lambda at: map_by_iou_of([at]), key="map_by_iou", height=LOWER)
if row is not None:
    open_gallery(show="mistakes", of=view.point.class_rates()["name"].iloc[row])


with findings_place:
    show_after_drag(show_findings, outdates_page=lambda old, new: old.point.notices != new.point.notices)
