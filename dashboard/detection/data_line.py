"""The line that says whose data is shown, with the ways in and out: upload and report."""

from __future__ import annotations

import streamlit as st

from dashboard.i18n.language import tr
from dashboard.output.report.detection import detection_report
from dashboard.output.text import for_markdown
from dashboard.state.session import truth_title
from dashboard.state.view import View
from dashboard.widgets.notices import notices_popover
from dashboard.widgets.tables import download


def show_data_line(view: View) -> None:
    dataset = view.evaluation.dataset
    name = for_markdown(truth_title())
    objects = tr("{count:,} objects", count=view.evaluation.counted_objects)
    if ignored := view.evaluation.ignored_objects:
        objects = tr("{objects} and {count:,} ignored", objects=objects, count=ignored)
    st.caption(
        tr(
            "**{name}** · {images:,} images · {objects} · {detections:,} detections",
            name=name,
            images=len(dataset.images),
            objects=objects,
            detections=len(dataset.predictions),
        ),
        width="stretch",
    )
    notices_popover(view.point.notices)
    download(tr("Report"), lambda: detection_report(view), "boxscore-report.html")
    if st.button(tr("Upload your own files"), icon=":material/upload:", type="primary", key="upload_own"):
        st.switch_page("app_pages/data.py")
