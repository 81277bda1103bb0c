"""How a model does on each kind of image, and where it is weak."""

import streamlit as st

from dashboard.detection.compared_models import choose_metric
from dashboard.detection.controls import current_view
from dashboard.detection.slices import show_attributes, show_values, show_weak_spots
from dashboard.i18n.language import tr
from dashboard.output.tables.slices import BY_CLASS
from dashboard.output.text import markdown_message, plain_message
from dashboard.state import url
from dashboard.widgets.choices import url_select, url_toggle
from metrics.core.slice_words import field_words
from metrics.detection.subsets.images import has_metadata

view = current_view()
spots = [] if url.is_dragging() else view.point.weak_spots(view.metric)
with st.container(gap=None, key="findings"):
    show_weak_spots(view, spots)
    if not (spots or url.is_dragging()):
        st.markdown(tr("No kind of image is clearly harder than the rest, allowing for its mix of classes."))

with st.container(horizontal=True, vertical_alignment="center"):
    options = {
        name: tr("By {field}", field=plain_message(field_words(name))) for name in view.evaluation.fields
    } | {BY_CLASS: tr("By class")}
    field = url_select(tr("Slice by"), options, key="by", width=240, hide_label=True)
    choose_metric(view)
    together = len(view.cache.project.models) > 1 and url_toggle(tr("All models"), key="all_models")
views = view.every_model() if together else [view]
show_values(views, field)
if view.groups.message:
    st.caption(markdown_message(view.groups.message))
show_attributes(views)
if not (view.where or has_metadata(view.evaluation.dataset)):
    label = tr("Add a table with a row for each image, to slice by camera, weather or anything else")
    st.page_link("app_pages/data.py", label=label, icon=":material/upload:")
