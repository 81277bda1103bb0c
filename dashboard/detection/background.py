"""Resampling, which runs beside the page so that the controls stay live."""

from __future__ import annotations

import uuid
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import wait
from typing import TypeVar

import streamlit as st

from dashboard.i18n.language import tr
from dashboard.state import url
from dashboard.state.project_cache import Job
from dashboard.state.view import View
from metrics.detection.subsets.estimates import Progress

Result = TypeVar("Result")

WORTH_WAITING_SECONDS = 0.4


def resampled(
    views: Sequence[View], key: Hashable, work: Callable[[Progress], Result], *, any_confidence: bool = False
) -> Result | None:
    """What `work` gives for these views and this `key`; or None, with a line that says why not yet."""
    if url.is_dragging():
        st.info(tr("The verdict follows when you let go of the slider."), icon=":material/hourglass_top:")
        return None
    visitor = st.session_state.setdefault("visitor", uuid.uuid4().hex)
    settings = [
        (
            view.model,
            view.protocol,
            view.classes,
            view.where,
            view.metric,
            view.iou,
            None if any_confidence else view.confidence,
        )
        for view in views
    ]
    job = views[0].cache.job((key, *settings), work, visitor)
    if wait([job.future], WORTH_WAITING_SECONDS).done:
        result: Result = job.future.result()
        return result
    _show_progress(job)
    return None


@st.fragment(run_every=0.5)
def _show_progress(job: Job) -> None:
    if job.future.done():
        st.rerun()
    st.progress(job.progress, tr("Resampling the images to see which differences are real…"))
