"""Uploads that replace a page's sample. They stay in the visitor's session, and an error loses nothing."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

import streamlit as st

from dashboard.i18n.language import tr
from dashboard.output.text import for_markdown
from metrics.messages import InputError, examples
from metrics.readers.files.sources import Upload

Value = TypeVar("Value")


@dataclass(eq=False)
class Attempt(Generic[Value]):
    """The last value that could be made, and the error of the latest try."""

    value: Value | None = None
    error: InputError | None = None
    _inputs: Hashable = field(default_factory=object)

    def update(self, inputs: Hashable, make: Callable[[], Value]) -> bool:
        """Try again only if the inputs changed. Says whether there is a new value."""
        # The spinner's place is kept on every run, or the widgets after it would move and be rebuilt.
        place = st.empty()
        if inputs == self._inputs:
            return False
        try:
            with place, st.spinner(tr("Reading…")):
                self.value, self.error, self._inputs = make(), None, inputs
        except InputError as error:
            self.error, self._inputs = error, inputs
            return False
        return True


@dataclass(frozen=True, eq=False)
class Files:
    """One choice of files. It is equal only to itself, so no bytes are ever compared."""

    uploads: tuple[Upload, ...] = ()
    serial: int = 0
    is_pasted: bool = False

    @property
    def names(self) -> str:
        return examples((upload.name for upload in self.uploads), 3)


def kept_files(
    label: str, *, page: str, key: str, help: str, paste: bool = False, adds: bool = False
) -> Files:
    """An uploader whose files outlast a change of page, which empties the widget.

    With `adds`, new files join those from before that change. Otherwise they take their place.
    """
    state = page_state(page)
    widget = f"{page}_{key}_{state['round']}"
    files: Files = state.setdefault(key, Files())

    def keep(uploads: Iterable[Upload], *, is_pasted: bool = False) -> None:
        state[key] = Files(tuple(uploads), state[key].serial + 1, is_pasted)

    def keep_files() -> None:
        new = [Upload(file.name, file.getvalue()) for file in st.session_state[widget] or ()]
        replaced = {upload.name for upload in new}
        staying = [each for each in earlier if adds and not files.is_pasted and each.name not in replaced]
        keep([*staying, *new])

    def keep_text() -> None:
        if text := st.session_state[f"{widget}_text"].strip("\r\n"):
            keep([Upload(tr("pasted table"), text.encode(errors="replace"))], is_pasted=True)

    shown = st.file_uploader(label, accept_multiple_files=True, key=widget, help=help, on_change=keep_files)
    listed = {file.name for file in shown or ()}
    earlier = [upload for upload in files.uploads if upload.name not in listed]
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        if earlier:
            st.caption(tr("In use:"), width="content")
        for at, upload in enumerate(earlier):
            st.button(
                for_markdown(upload.name),
                key=f"{widget}_remove_{at}",
                icon=":material/close:",
                help=tr("Remove"),
                on_click=keep,
                args=([each for each in files.uploads if each is not upload],),
            )
    if paste:
        st.text_area(
            tr("Or paste a table, with its header"), key=f"{widget}_text", height=68, on_change=keep_text
        )
    return files


def page_state(page: str) -> dict:
    state: dict = st.session_state.setdefault(f"{page}_data", {"round": 0})
    return state


def forget_uploads(page: str) -> None:
    """A new round gives the uploaders and pickers new keys, which is the one way to empty them."""
    st.session_state[f"{page}_data"] = {"round": page_state(page)["round"] + 1}


def column_picker(label: str, options: Sequence[str], *, key: str) -> str | None:
    return st.selectbox(
        label, options, index=None, placeholder=tr("Automatic"), key=key, persist_state="session"
    )


def columns_picker(label: str, options: Sequence[str], *, key: str) -> tuple[str, ...]:
    return tuple(
        st.multiselect(label, options, placeholder=tr("Automatic"), key=key, persist_state="session")
    )
