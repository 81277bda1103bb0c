"""Cause and effect on one screen: the headline numbers, the matrix, the curves, AP and the findings."""

from functools import partial

import streamlit as st

from dashboard.detection.controls import current_view
from dashboard.detection.headline import headline_tiles
from dashboard.detection.links import evidence_for, open_cell, open_gallery
from dashboard.detection.own_summary import show_own_summary
from dashboard.i18n.language import tr
from dashboard.output.figures.detection import map_by_iou_of, matrix_of, most_confused, pr_of, roc_of
from dashboard.output.figures.matrix import cell_at
from dashboard.output.text import markdown_message
from dashboard.state import url
from dashboard.state.view import View
from dashboard.widgets.charts import show_chart
from dashboard.widgets.headline import show_headline
from dashboard.widgets.live import show_after_drag
from dashboard.widgets.tables import show_table
from metrics.detection.analysis.findings import findings
from metrics.detection.subsets.scorers import default_metric

UPPER = "clamp(330px, 100vh - 345px, 410px)"
LOWER = "clamp(280px, 100vh - 680px, 520px)"

view = current_view()
show_headline(headline_tiles)
show_own_summary(view)
with st.container(horizontal=True, key="chart_row"):
    click = show_chart(
        lambda at: matrix_of(at, most_confused(at)), key="matrix", clickable=True, height=UPPER
    )
    show_chart(pr_of, key="pr", height=UPPER)
    show_chart(partial(roc_of, kind="roc"), key="roc", height=UPPER)
if click:
    if cell := cell_at(view.point.confusion, most_confused(view), click.index):
        open_cell(view, *cell)
    st.switch_page("app_pages/confusion.py")

with st.container(horizontal=True, key="answer_row"):
    findings_place = st.container(gap=None, key="findings")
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


def show_findings(at: View) -> None:
    for finding in findings(at.point, at.goal):
        page, query = evidence_for(finding, default_metric(at.point))
        label = markdown_message(finding.message)
        whole = url.lasting_query() | query
        st.page_link(page, label=label, query_params=whole, icon=":material/arrow_forward:")


with findings_place:
    st.subheader(tr("Findings"))
    show_after_drag(show_findings, outdates_page=lambda old, new: old.point.notices != new.point.notices)
