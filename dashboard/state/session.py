"""The detection data that this visitor is looking at."""

from __future__ import annotations

import streamlit as st

from dashboard.i18n.language import tr
from dashboard.state.project_cache import ProjectCache
from dashboard.state.startup import first_cache, is_sample_cache, sample_cache
from metrics.project.project import Project


def current_cache() -> ProjectCache:
    return st.session_state.get("cache") or first_cache()


def current_project() -> Project:
    return current_cache().project


def set_project(project: Project | None) -> None:
    """Show this project to this visitor alone. None goes back to the sample."""
    st.session_state["cache"] = sample_cache() if project is None else ProjectCache(project)


def is_sample() -> bool:
    return is_sample_cache(current_cache())


def truth_title() -> str:
    return tr("Synthetic street sample") if is_sample() else current_project().truth_name


def choose_model(name: str) -> None:
    """For the next run: a widget cannot be changed once it is drawn."""
    st.session_state["next_model"] = name
