"""The line that says whose data is shown, with the ways in and out: upload and report."""

from __future__ import annotations

from html import escape

import streamlit as st

from dashboard.i18n.language import tr, translate
from dashboard.output.report.detection import detection_report
from dashboard.state import url
from dashboard.state.session import current_work, is_sample, sample_name, truth_title
from dashboard.state.view import View
from dashboard.task_pages import pages_of
from dashboard.widgets.live import latest_view, redrawn_after_drag
from dashboard.widgets.notices import notices_popover
from dashboard.widgets.tables import download


def show_data_line(view: View) -> None:
    dataset = view.evaluation.dataset
    objects = tr("{count:,} object", "{count:,} objects", count=view.evaluation.counted_objects)
    if ignored := view.evaluation.ignored_objects:
        objects = tr("{objects} and {count:,} ignored", objects=objects, count=ignored)
    images = tr("{count:,} image", "{count:,} images", count=len(dataset.images))
    detections = tr("{count:,} detection", "{count:,} detections", count=len(dataset.predictions))
    sizes = f"{images} · {objects} · {detections}"
    name = escape(truth_title())
    st.html(f'<div class="data-line" title="{name} · {sizes}"><b><bdi>{name}</bdi></b> · {sizes}</div>')
    if is_sample():
        _show_samples()
    notices_popover(view.point.notices)
    decisions, latest = current_work().decisions, latest_view()

    def report() -> str:
        return detection_report(latest(), decisions=decisions)

    redrawn_after_drag(lambda: download(tr("Report"), report, "boxscore-report.html"), "report")
    # Someone with their own data has the Data page, and needs no invitation.
    if is_sample() and st.button(
        tr("Upload your own files"), icon=":material/upload:", type="primary", key="upload_own"
    ):
        st.switch_page("app_pages/data.py")


def _show_samples() -> None:
    with st.popover(tr("Samples"), type="tertiary", key=f"samples_{sample_name()}"):
        for name, sample in pages_of("detection").samples.items():
            st.button(
                translate(sample.label),
                key=f"sample_{name}",
                type="primary" if name == sample_name() else "secondary",
                width="stretch",
                on_click=url.apply_query,
                args=({"sample": name},),
            )
