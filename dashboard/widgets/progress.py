"""Long work beside the page, with a progress bar."""

from __future__ import annotations

import uuid
from collections.abc import Callable, Hashable
from concurrent.futures import wait
from typing import Any, TypeVar

import streamlit as st

from dashboard.state.project_cache import Job, ProjectCache

Result = TypeVar("Result")
WORTH_WAITING_SECONDS = 0.5


def when_done(
    cache: ProjectCache,
    key: Hashable,
    work: Callable[[Callable[..., None]], Result],
    text: str,
    meanwhile: Callable[[Any], None] | None = None,
) -> Result | None:
    """The result of `work`, done once for each `key`. Until then, a bar; the page runs again at its end.

    `meanwhile` draws what the work has reported beside its progress.
    """
    job = cache.job(key, work, st.session_state.setdefault("visitor", uuid.uuid4().hex))
    if wait([job.future], WORTH_WAITING_SECONDS).done:
        result: Result = job.future.result()
        return result
    _show_progress(job, text, meanwhile)
    return None


@st.fragment(run_every=0.5)
def _show_progress(job: Job, text: str, meanwhile: Callable[[Any], None] | None) -> None:
    if job.future.done():
        st.rerun()
    st.progress(job.progress, text)
    if meanwhile and job.so_far is not None:
        meanwhile(job.so_far)
