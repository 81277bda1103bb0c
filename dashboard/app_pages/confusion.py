"""The confusion matrix in full."""

import streamlit as st

from dashboard.detection.controls import current_view
from dashboard.detection.links import open_cell
from dashboard.i18n.language import tr
from dashboard.widgets.matrix import explore_matrix

view = current_view()
if cell := explore_matrix(
    view.point.confusion, key="confusion", among=view.among, live=lambda at: (at.point.confusion, at.at_both)
):
    open_cell(view, *cell)
st.caption(
    tr(
        "Click a cell to see its boxes. For each class the diagonal is TP, the rest of its column FP, and "
        "the rest of its row FN. Background against background is blank: a detector has no true negatives."
    )
)
