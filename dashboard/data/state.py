"""The draft in this visitor's session, and its way into the project that the other pages show."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st

from dashboard.data.draft import Draft
from dashboard.i18n.language import tr
from dashboard.output.text import for_markdown
from dashboard.state.session import current_project, is_sample, set_project
from metrics.messages import InputError
from metrics.project.loader import Project


@dataclass
class PageState:
    draft: Draft
    loaded: Draft
    """The draft as it was when it last became the project."""
    project: Project
    revision: int = 0
    error: InputError | None = None
    """Of an upload that could not even be opened."""

    def key(self, *parts: object) -> str:
        """Widgets only mirror the draft. New keys after each change reset them and empty the uploaders."""
        return "_".join(map(str, ("data", *parts, self.revision)))

    def acting(self, action: Callable[..., object], *arguments: Any) -> Callable[[], None]:
        """A widget's callback."""

        def act() -> None:
            self.revision += 1
            self.error = None
            try:
                action(*arguments)
            except InputError as error:
                self.error = error

        return act

    def with_value(self, key: str, action: Callable[[Any], object]) -> dict[str, Any]:
        """The arguments of a widget that hands its new value to `action`."""
        return {"key": key, "on_change": self.acting(lambda: action(st.session_state[key]))}

    def discard(self) -> None:
        self.draft = self.loaded.copy()


def page_state() -> PageState:
    state: PageState | None = st.session_state.get("data_page")
    project = current_project()
    if state is None or state.project is not project:
        with st.spinner(tr("Reading…")):
            draft = Draft.of(project, is_sample=is_sample())
        state = PageState(draft, draft.copy(), project, state.revision + 1 if state else 0)
        st.session_state["data_page"] = state
    return state


def load_changes(state: PageState) -> None:
    """Score what has changed. What was loaded stays in place until something else can take it."""
    if not state.draft.is_stale:
        return
    bar = st.empty()

    def progress(share: float, name: str) -> None:
        bar.progress(share, tr("Reading {name}…", name=for_markdown(name)))

    project = state.draft.build(progress)
    if project is not None:
        set_project(project)
        state.project, state.loaded = project, state.draft.copy()
        state.loaded.models = [side for side in state.loaded.models if side.error is None]
    bar.empty()
