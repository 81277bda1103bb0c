"""The data that this visitor is looking at, which the URL's `project` names."""

from __future__ import annotations

import hashlib
import secrets
from typing import Any

import streamlit as st

from dashboard.i18n.language import translate
from dashboard.state import url
from dashboard.state.project_cache import ProjectCache
from dashboard.state.startup import cache_of, first_work, sample_draft
from dashboard.store.editing import Editing
from dashboard.store.projects import COOKIE, FRAME_COOKIE, SECRET, STORE, Visitor
from dashboard.task_pages import pages_of
from metrics.project.draft import Draft
from metrics.project.work import Work
from metrics.tasks.detection.project import Project


class NothingToScore(Exception):
    """The visitor's files cannot be scored yet, and nothing else may be shown in their place."""


def current_editing() -> Editing:
    if "editing" not in st.session_state:
        st.session_state["editing"] = Editing(STORE, _visitor(), first_work())
    editing: Editing = st.session_state["editing"]
    return editing


def current_work() -> Work:
    return current_editing().work


def _visitor() -> Visitor:
    """A browser that refuses cookies owns its projects for as long as its tab is open."""
    cookie = str(st.context.cookies.get(COOKIE) or st.context.cookies.get(FRAME_COOKIE))
    secret = cookie if SECRET.fullmatch(cookie) else secrets.token_hex(32)
    # A proxy on this machine adds the address that it was called from.
    address = st.context.ip_address or st.context.headers.get("X-Forwarded-For", "").rpartition(",")[2]
    return Visitor(
        hashlib.sha256(secret.encode()).hexdigest(), address.strip()[:64] if isinstance(address, str) else ""
    )


def open_at_saved_view(task: str) -> None:
    """A project that was named on the command line opens as it was saved, unless the link says otherwise."""
    view = first_work().views.get(task)
    if (
        view
        and not st.session_state.get(f"has_opened_{task}")
        and not url.read("project")
        and not url.current_query()
    ):
        url.apply_query(view)
    st.session_state[f"has_opened_{task}"] = True


def sample_name(task: str = "detection") -> str:
    samples = pages_of(task).samples
    return url.read("sample") if url.read("sample") in samples else next(iter(samples))


def current_draft(task: str = "detection") -> Draft[Any]:
    return current_work().drafts.get(task) or sample_draft(task, sample_name(task))


def current_cache() -> ProjectCache:
    project = current_draft().scored.result
    if project is None:
        raise NothingToScore
    st.session_state["cache"] = cache = cache_of(project)
    return cache


def current_project() -> Project:
    return current_cache().project


def is_sample() -> bool:
    return "detection" not in current_work().drafts


def truth_title() -> str:
    if current_draft().is_sample:
        return translate(pages_of("detection").samples[sample_name()].title)
    return current_project().truth_name
