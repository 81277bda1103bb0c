"""Long work beside the page, which shows its progress."""

from __future__ import annotations

import uuid
from collections.abc import Callable, Hashable
from concurrent.futures import wait
from contextvars import copy_context
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from dashboard.i18n.language import tr
from dashboard.output.text import markdown_message
from dashboard.state.project_cache import Job, ProjectCache
from metrics.core import parallel
from metrics.messages import Message

Result = TypeVar("Result")
WORTH_WAITING_SECONDS = 0.5
_NEWS_SECONDS = 0.25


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


def wait_for(work: Callable[[], None], activity: Callable[[], Message], stop: Callable[[], None]) -> None:
    """For work that the page cannot be drawn without. It has its own thread, since a click ends this one."""
    running = parallel.aside(partial(copy_context().run, work))
    if not wait([running], WORTH_WAITING_SECONDS).done:
        place = st.empty()
        with place.container(horizontal=True, vertical_alignment="center", key="long_work"):
            st.button(tr("Stop"), icon=":material/stop_circle:", key="stop_work", on_click=stop)
            line = st.empty()
        while not running.done():
            line.caption(markdown_message(activity()))
            wait([running], _NEWS_SECONDS)
        place.empty()
    running.result()


@st.fragment(run_every=0.5)
def _show_progress(job: Job, text: str, meanwhile: Callable[[Any], None] | None) -> None:
    if job.future.done():
        st.rerun()
    st.progress(job.progress, text)
    if meanwhile and job.so_far is not None:
        meanwhile(job.so_far)
