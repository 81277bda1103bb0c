"""Cause and effect on one screen: the headline numbers, the matrix and the curves."""

import streamlit as st

from dashboard.detection.controls import current_view
from dashboard.detection.headline import headline_tiles
from dashboard.detection.links import evidence_for, open_cell
from dashboard.i18n.language import tr
from dashboard.output.figures.detection import matrix_of, pr_of, roc_of
from dashboard.output.findings import findings_of
from dashboard.output.text import markdown_message
from dashboard.widgets.charts import show_chart
from dashboard.widgets.headline import show_headline
from dashboard.widgets.slider import is_dragging

HEIGHT = "clamp(340px, 100vh - 305px, 560px)"
MATRIX_CLASSES = 10

view = current_view()
shown = view.point.confusion.most_confused(MATRIX_CLASSES, view.among)
show_headline(headline_tiles(view))
with st.container(horizontal=True, key="chart_row"):
    click = show_chart(matrix_of(view, shown), key="matrix", clickable=True, height=HEIGHT)
    show_chart(pr_of(view), key="pr", height=HEIGHT)
    show_chart(roc_of(view, "roc"), key="roc", height=HEIGHT)
if click:
    open_cell(view, shown[click.index[0]], shown[click.index[1]])

st.subheader(tr("Findings"))
with st.container(gap=None, key="findings"):
    if is_dragging():
        st.caption(tr("They follow when you let go of the slider."))
    else:
        for finding in findings_of(view):
            page, query = evidence_for(finding)
            label = markdown_message(finding.message)
            st.page_link(page, label=label, query_params=query, icon=":material/arrow_forward:")
