"""Ranked retrieval."""

import streamlit as st

from dashboard.data.table_inputs import show_inputs
from dashboard.i18n.language import tr
from dashboard.output.report.retrieval import retrieval_report
from dashboard.output.tables.retrieval import retrieval_json
from dashboard.output.text import for_markdown
from dashboard.retrieval.views import show_retrieval
from dashboard.widgets.choices import url_select
from dashboard.widgets.notices import notices_popover
from dashboard.widgets.slider import live_slider
from dashboard.widgets.tables import download
from metrics.retrieval.measures import DEFAULT_K

data, extras = st.columns([7, 3])
with data:
    source, collection = show_inputs("retrieval")

choice, grade, slider, about = st.columns([3, 2.2, 6, 3], gap="medium", vertical_alignment="bottom")
with choice:
    name = url_select(tr("Run"), {name: name for name in collection.models}, key="run", width=420)
with grade:
    levels = {str(level).removesuffix(".0"): f"{level:g}" for level in collection.qrels.levels}
    level = url_select(tr("Relevant from grade"), levels, key="level")
    result = collection.result(float(level))
with slider:
    deepest = max(DEFAULT_K, *(run.depth for run in result.runs))
    k = round(
        live_slider(
            tr("Cut-off k"),
            key="k",
            low=1,
            high=deepest,
            step=1,
            default=DEFAULT_K,
            is_whole=True,
            most_typed=1_000_000,
        )
    )
about.caption(
    tr(
        "**{source}**  \n{count:,} judged query",
        "**{source}**  \n{count:,} judged queries",
        source=for_markdown(source),
        count=len(result.topics.names),
    )
)

show_retrieval(result, result[name], k)

with extras, st.container(horizontal=True, horizontal_alignment="right"):
    notices_popover(result.notices)
    download(tr("Report"), lambda: retrieval_report(result, k), "retrieval.html")
    download("JSON", lambda: retrieval_json(result, k), "retrieval.json")
