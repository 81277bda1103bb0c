"""Binary and multiclass classifiers."""

import streamlit as st

from dashboard.classification.binary import show_binary, threshold_slider
from dashboard.classification.multiclass import show_multiclass
from dashboard.data.classification import load_classifiers
from dashboard.i18n.language import tr
from dashboard.output.report.classification import classification_report
from dashboard.output.tables.classification import classification_json, settings_line
from dashboard.output.text import for_markdown
from dashboard.widgets.choices import url_select
from dashboard.widgets.notices import notices_popover
from dashboard.widgets.tables import download
from metrics.classification.binary import DEFAULT_THRESHOLD, BinaryEvaluation

data, extras = st.columns([7, 3])
with data, st.expander(tr("Load your own data, or choose a sample"), icon=":material/upload:"):
    loaded = load_classifiers()
result = loaded.result
names = [model.name for model in result.models]

choice, slider, about = st.columns([3, 6, 5], gap="medium", vertical_alignment="bottom")
with choice:
    options = {name: name for name in names}
    index = names.index(url_select(tr("Model"), options, key="classifier", width=420))
model = result.models[index]
with slider:
    threshold = threshold_slider(model) if isinstance(model, BinaryEvaluation) else DEFAULT_THRESHOLD
about.caption(
    tr(
        "**{source}**, {rows:,} rows  \n{settings}",
        source=for_markdown(loaded.source),
        rows=len(model.predictions.truth),
        settings=for_markdown(settings_line(result, threshold)),
    )
)

if result.binary:
    show_binary(result, index, threshold)
else:
    show_multiclass(result, index)

with extras, st.container(horizontal=True, horizontal_alignment="right"):
    notices_popover(result.notices(threshold))
    download(tr("Report"), lambda: classification_report(result, threshold), "classification.html")
    download("JSON", lambda: classification_json(result, threshold), "classification.json")
