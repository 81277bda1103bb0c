"""Semantic segmentation."""

import streamlit as st

from dashboard.data.table_inputs import show_inputs
from dashboard.i18n.language import tr
from dashboard.output.report.segmentation import segmentation_report
from dashboard.output.tables.segmentation import segmentation_json, settings_line
from dashboard.output.text import for_markdown
from dashboard.segmentation.views import show_segmentation
from dashboard.state import query, url
from dashboard.widgets.choices import url_select
from dashboard.widgets.live import start_frames
from dashboard.widgets.notices import notices_popover, show_warnings
from dashboard.widgets.slice_filter import forget_lost_slices, show_slice_filter
from dashboard.widgets.slider import live_slider
from dashboard.widgets.tables import download
from metrics.segmentation.scores import DEFAULT_THRESHOLD

data, extras = st.columns([7, 3])
with data:
    source, joined = show_inputs("segmentation")
fields = joined.data.fields
forget_lost_slices(fields)
where = query.where_from_query(url.parameters(), fields)
has_filter = bool(where or fields.useful)

choice, slider, about = st.columns([5 if has_filter else 3, 6, 4], gap="medium", vertical_alignment="bottom")
with choice:
    picker, *narrower = st.columns(1 + has_filter)
with picker:
    name = url_select(tr("Model"), {name: name for name in joined.models}, key="model", width=420)
if has_filter:
    with narrower[0]:
        show_slice_filter(fields, where, width=420)
threshold = DEFAULT_THRESHOLD
if any(each.scores != "none" for each in joined.models.values()):
    with slider:
        hint = tr(
            "A pixel counts as predicted where its probability, or its object's score, reaches the threshold."
        )
        threshold = live_slider(tr("Score threshold"), key="threshold", help=hint)
result = joined.result(where, threshold)
start_frames(
    joined.secret,
    {"threshold": query.number_text(threshold)},
    result,
    lambda moved: joined.result(where, query.number(moved, "threshold", threshold, 0, 1)),
)
about.caption(f"**{for_markdown(source)}**  \n{for_markdown(settings_line(result))}")

show_warnings(result.notices)
show_segmentation(result, name)

slice_by = [field.name for field in result.data.fields.useful if field.name == url.read("by")]
with extras, st.container(horizontal=True, horizontal_alignment="right"):
    notices_popover(result.notices)
    download(tr("Report"), lambda: segmentation_report(result, slice_by), "segmentation.html")
    download("JSON", lambda: segmentation_json(result, slice_by), "segmentation.json")
