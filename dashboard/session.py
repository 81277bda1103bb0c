"""The detection data that this visitor is looking at."""

from __future__ import annotations

import streamlit as st

from dashboard.language import tr
from dashboard.project import Project
from dashboard.startup import first_workspace, is_sample_workspace, sample_workspace
from dashboard.workspace import Workspace


def current_workspace() -> Workspace:
    return st.session_state.get("workspace") or first_workspace()


def current_project() -> Project:
    return current_workspace().project


def set_project(project: Project | None) -> None:
    """Show this project to this visitor alone. None goes back to the sample."""
    st.session_state["workspace"] = sample_workspace() if project is None else Workspace(project)


def is_sample() -> bool:
    return is_sample_workspace(current_workspace())


def truth_title() -> str:
    return tr("Synthetic street sample") if is_sample() else current_project().truth_name
