"""The line that says whose data is shown, with the ways in and out: upload and report."""

from __future__ import annotations

from contextvars import copy_context
from functools import partial

import streamlit as st

from dashboard.components.tables import download
from dashboard.language import tr
from dashboard.report.detection import detection_report
from dashboard.session import is_sample
from dashboard.text import for_markdown, markdown_message
from dashboard.view import View


def show_data_line(view: View) -> None:
    dataset = view.evaluation.dataset
    name = tr("Synthetic street sample") if is_sample() else for_markdown(view.workspace.project.truth_name)
    st.caption(
        tr(
            "**{name}** · {images:,} images · {objects:,} objects · {detections:,} detections",
            name=name,
            images=len(dataset.images),
            objects=len(dataset.objects),
            detections=len(dataset.predictions),
        ),
        width="stretch",
    )
    if notices := list(dict.fromkeys(map(markdown_message, view.point.notices))):
        label = tr("Notices ({count})", count=len(notices))
        with st.popover(f":orange[{label}]", type="tertiary", icon=":material/info:", key="notices"):
            st.markdown("\n".join(f"- {line}" for line in notices))
    # The report is written in another thread, which needs this visitor's language.
    write = partial(copy_context().run, detection_report, view)
    download(tr("Report"), write, "boxscore-report.html")
    if st.button(tr("Upload your own files"), icon=":material/upload:", type="primary", key="upload_own"):
        st.switch_page("app_pages/data.py")
