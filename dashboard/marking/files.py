"""Adding and removing a class's files, which the URL's `homework` names."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from dashboard.data.editor import as_uploads
from dashboard.i18n.language import tr
from dashboard.output.text import for_markdown
from dashboard.state import url
from dashboard.state.homework import Batch, Homework
from dashboard.state.query import NotHere
from dashboard.state.store import STORE
from metrics.messages import examples

# Apart from `project`, which follows every link: a lesson that a teacher shares must not hold the grades.
KEY = "homework"


def current_homework() -> Homework | None:
    if not (name := url.read(KEY)):
        return None
    version = STORE.find(name)
    if version is None or version.homework is None:
        raise NotHere(KEY, name)
    return version.homework


def change(homework: Homework, **changes: Any) -> None:
    url.write(KEY, STORE.add_homework(replace(homework, **changes), line=url.read(KEY)).name)


def ask_for_files(label: str, place: str, receive: Callable[[Batch], None], hint: str | None = None) -> None:
    """The uploader is empty again once its files are taken."""
    state = st.session_state
    key = f"marking_{place}_{state.get('marking_drops', 0)}"

    def take() -> None:
        if files := tuple(as_uploads(state[key])):
            state["marking_drops"] = state.get("marking_drops", 0) + 1
            receive(files)

    st.file_uploader(label, accept_multiple_files=True, key=key, on_change=take, help=hint)


def show_files(homework: Homework) -> None:
    truth_place, class_place = st.columns(2)
    with truth_place.container(gap="xxsmall", key="upload_truth"):
        ask_for_files(
            f"**{tr('Ground truth')}**",
            "truth",
            lambda files: change(homework, truth=files, options={}),
            tr("All its files at once, or a zip. A new one takes the place of the last."),
        )
        if homework.truth:
            _remove_button(homework.truth, "truth", lambda: change(homework, truth=(), options={}))
    with class_place.container(gap="xxsmall", key="upload_submissions"):
        ask_for_files(
            f"**{tr('Submissions')}**",
            "class",
            lambda files: change(homework, batches=(*homework.batches, files)),
            tr("One zip of the whole class, or a file or zip for each student. Late ones can be added."),
        )
        with st.container(horizontal=True, gap="small"):
            for at, batch in enumerate(homework.batches):
                rest = homework.batches[:at] + homework.batches[at + 1 :]
                _remove_button(batch, str(at), lambda rest=rest: change(homework, batches=rest))


def show_delete() -> None:
    def delete(name: str) -> None:
        STORE.delete(name)
        url.apply_query({"task": url.read_all("task")})

    st.button(
        tr("Delete it from the server"),
        key="delete",
        type="tertiary",
        icon=":material/delete:",
        on_click=delete,
        args=(url.read(KEY),),
        help=tr("Whoever has this page's link sees the marks. The server keeps them for a day."),
    )


def _remove_button(files: Batch, key: str, remove: Callable[..., None]) -> None:
    st.button(
        for_markdown(examples((each.name for each in files), 3)),
        key=f"remove_{key}",
        type="tertiary",
        icon=":material/close:",
        icon_position="right",
        help=tr("Remove"),
        on_click=remove,
    )
