"""The data that this visitor is looking at, which the URL's `project` names."""

from __future__ import annotations

from typing import Any

import streamlit as st

from dashboard.i18n.language import translate
from dashboard.state import url
from dashboard.state.project_cache import ProjectCache
from dashboard.state.query import NotHere
from dashboard.state.startup import cache_of, first_work, sample_draft
from dashboard.state.store import STORE, Version
from dashboard.task_pages import pages_of
from metrics.project.draft import Draft
from metrics.project.work import Work
from metrics.tasks.detection.project import Project


class NothingToScore(Exception):
    """The visitor's files cannot be scored yet, and nothing else may be shown in their place."""


def current_version() -> Version | None:
    """None without a project in the URL."""
    name = url.read("project")
    if not name:
        return None
    own: Version | None = st.session_state.get("version")
    # An open tab keeps its project, even where the server has had to make room.
    version = STORE.hold(own) if own and own.name == name and not own.is_deleted else STORE.find(name)
    if version is None:
        raise NotHere("project", name)
    st.session_state["version"] = version
    return version


def current_work() -> Work:
    version = current_version()
    return version.work if version else first_work()


def commit(work: Work) -> None:
    """Make it this visitor's project. Whoever holds the link to the one before still sees that."""
    before = current_version()
    version = STORE.add(work, before=before.name if before else "", line=st.session_state.get("line", ""))
    for task, draft in before.work.drafts.items() if before else ():
        if draft not in (work.drafts.get(task), first_work().drafts.get(task)):
            draft.forget_scores()
    st.session_state["line"], st.session_state["version"] = version.name, version
    url.write("project", version.name)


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
