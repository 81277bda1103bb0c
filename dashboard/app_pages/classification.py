"""Binary, multiclass and multi-label classifiers."""

import streamlit as st

from dashboard.classification.binary import show_binary
from dashboard.classification.multiclass import show_multiclass
from dashboard.classification.multilabel import show_multilabel
from dashboard.classification.thresholds import choose_thresholds
from dashboard.data.table_inputs import show_inputs
from dashboard.i18n.language import tr
from dashboard.output.report.classification import classification_report
from dashboard.output.tables.classification import classification_json, settings_line
from dashboard.output.text import for_markdown
from dashboard.state import url
from dashboard.state.query import NotHere, where_from_query
from dashboard.tasks.classification import slider_key
from dashboard.widgets.choices import url_select
from dashboard.widgets.notices import notices_popover, show_warnings
from dashboard.widgets.slice_filter import forget_lost_slices, show_slice_filter
from dashboard.widgets.tables import download
from metrics.core.fields import where_text
from metrics.messages import InputError

data, extras = st.columns([7, 3])
with data:
    source, classifiers = show_inputs("classification")
whole = classifiers.result
names = [model.name for model in whole.models]
forget_lost_slices(whole.fields)
where = where_from_query(url.parameters(), whole.fields)
has_filter = bool(where or whole.fields.useful)

choice, slider, about = st.columns([5 if has_filter else 3, 6, 4], gap="medium", vertical_alignment="bottom")
with choice:
    picker, *narrower = st.columns(1 + has_filter)
with picker:
    index = names.index(url_select(tr("Model"), {name: name for name in names}, key="classifier", width=420))
if has_filter:
    with narrower[0]:
        show_slice_filter(whole.fields, where, width=420)
with slider:
    threshold = choose_thresholds(whole, index)
whole.fields.choose(where)  # An empty slice ends the page here, under the controls that can widen it.
try:
    result = whole.where(where)
except InputError:
    # Another model's table may lack the column.
    raise NotHere("where", where_text(where)) from None
model = result.models[index]
about.caption(
    tr(
        "**{source}**, {count:,} row  \n{settings}",
        "**{source}**, {count:,} rows  \n{settings}",
        source=for_markdown(source),
        count=len(model.predictions.truth),
        settings=for_markdown(settings_line(result, threshold)),
    )
)

show_warnings(result.notices(threshold))
if result.binary:
    show_binary(result, index, threshold, slider_key(whole, index))
elif result.multilabel:
    show_multilabel(whole, result, index, threshold)
else:
    show_multiclass(result, index)

slice_by = [field.name for field in result.fields.useful if field.name == url.read("by")]
with extras, st.container(horizontal=True, horizontal_alignment="right"):
    notices_popover(result.notices(threshold))
    download(tr("Report"), lambda: classification_report(result, threshold, slice_by), "classification.html")
    download("JSON", lambda: classification_json(result, threshold, slice_by), "classification.json")
