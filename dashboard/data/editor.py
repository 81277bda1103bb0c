"""One task's draft on a page. Each action gives a new draft, and so a new version of the project."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from dashboard.i18n.language import tr
from dashboard.state import url
from dashboard.state.session import commit, current_draft, current_version, current_work
from dashboard.task_pages import pages_of
from dashboard.widgets.notices import show_error
from metrics.messages import InputError
from metrics.project import Upload
from metrics.project.draft import Draft
from metrics.project.inputs import Given
from metrics.project.saved.file import is_project_upload
from metrics.project.work import Work

Action = Callable[..., Draft[Any] | None]


@dataclass(frozen=True)
class Editor:
    task: str
    draft: Any

    def key(self, *parts: object) -> str:
        """Widgets only mirror the draft. New keys after each change reset them and empty the uploaders."""
        version = current_version()
        revision = st.session_state.get("data_revision", 0)
        return "_".join(map(str, ("data", *parts, revision, version.name[-6:] if version else "")))

    def acting(self, action: Action, *arguments: Any) -> Callable[[], None]:
        """A widget's callback. The work waits for the script, which can show that it is busy."""
        return partial(_queue, lambda: self._commit(action(*arguments)))

    def with_value(self, key: str, action: Callable[[Any], Draft[Any] | None]) -> dict[str, Any]:
        """The arguments of a widget that hands its new value to `action`."""
        return {"key": key, "on_change": lambda: self.acting(action, st.session_state[key])()}

    def receiving(self, read: Callable[[], Sequence[Upload]], role: str) -> Callable[[], None]:
        """The callback of an uploader. A saved project opens, wherever it is dropped."""
        return lambda: _queue(partial(self._receive, read(), role))

    def _receive(self, uploads: Sequence[Upload], role: str) -> None:
        projects = [each for each in uploads if is_project_upload(each)]
        for upload in projects:
            saved = Given.of(upload, None).saved or Work()
            commit(current_work().merged(saved))
            for task, view in saved.views.items():
                url.apply_query(view, task)
            if self.task not in saved.drafts and saved.drafts:
                st.session_state["opened_task"] = next(iter(saved.drafts))
        # After the projects, so that files that come with one are added to it.
        if rest := [each for each in uploads if each not in projects]:
            self._commit(current_draft(self.task).take(rest, role))

    def _commit(self, draft: Draft[Any] | None) -> None:
        """None goes back to the sample."""
        if draft is self.draft:
            return
        if draft is None or draft.truth is not self.draft.truth:
            url.write("level", None)
        # A classifier's threshold is on the scale of its own scores.
        for key in [key for key in url.parameters() if key.startswith("threshold")]:
            url.write(key, None)
        commit(current_work().with_draft(self.task, draft))


def open_editor(task: str) -> Editor:
    """Carry out what a widget has asked for, and give the draft as it then is."""
    # The spinner's place is kept on every run, or the widgets after it would move and be rebuilt.
    with st.container(key="data_status"):
        if "data_action" in st.session_state:
            with st.spinner(tr("Reading…")):
                try:
                    st.session_state["data_action"]()
                    _ = current_draft(task).scored
                except InputError as error:
                    st.session_state["data_error"] = error
                finally:
                    st.session_state.pop("data_action")
        if error_shown := st.session_state.pop("data_error", None):
            show_error(error_shown)
    if other := st.session_state.pop("opened_task", None):
        st.switch_page(f"app_pages/{list(pages_of(other).pages)[-1]}.py")
    return Editor(task, current_draft(task))


def as_uploads(files: Any) -> list[Upload]:
    return [
        Upload(file.name, file.getvalue()) for file in (files if isinstance(files, list) else [files]) if file
    ]


def _queue(action: Callable[[], None]) -> None:
    st.session_state["data_revision"] = st.session_state.get("data_revision", 0) + 1
    st.session_state["data_action"] = action
