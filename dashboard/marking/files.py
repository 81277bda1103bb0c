"""Adding and removing a class's files, which the URL's `homework` names."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from dashboard.i18n.language import tr
from dashboard.output.text import for_markdown
from dashboard.state import url
from dashboard.state.homework import Batch, Homework, delete_homework, find_homework, keep_homework
from dashboard.state.inbox import Delivery
from dashboard.state.query import NotHere
from dashboard.state.session import current_editing
from dashboard.widgets.uploads import current_inbox, show_dropzone
from metrics.messages import examples
from metrics.options import option_named

# Apart from `project`, which follows every link: a lesson that a teacher shares must not hold the grades.
KEY = "homework"


def current_homework() -> Homework | None:
    """With the files that have come since the last run."""
    current_inbox().take(lambda each: "marking" in each.target, _receive)
    return _named_in_url()


def change(homework: Homework, **changes: Any) -> None:
    url.write(KEY, keep_homework(replace(homework, **changes), current_editing().visitor.owner))


def ask_for_files(label: str, place: str, hint: str | None = None) -> None:
    """`place` is `truth`, `class`, or the option that the files are."""
    st.markdown(f"**{label}**", help=hint, width="content")
    show_dropzone(label, {"marking": place}, key=f"drop_{place}")


def _named_in_url() -> Homework | None:
    if not (name := url.read(KEY)):
        return None
    if (homework := find_homework(name)) is None:
        raise NotHere(KEY, name)
    return homework


def _receive(delivery: Delivery) -> None:
    homework, place, files = _named_in_url() or Homework(), delivery.target["marking"], delivery.uploads
    if place == "truth":
        change(homework, truth=files, options={})
    elif place == "class":
        change(homework, batches=(*homework.batches, files))
    elif (option := option_named(str(place))) and option.kind.holds:
        change(homework, options={**homework.options, place: files})


def show_files(homework: Homework) -> None:
    truth_place, class_place = st.columns(2)
    with truth_place.container(gap="xxsmall", key="upload_truth"):
        ask_for_files(
            tr("Ground truth"),
            "truth",
            tr("All its files at once, or a zip. A new one takes the place of the last."),
        )
        if homework.truth:
            _remove_button(homework.truth, "truth", lambda: change(homework, truth=(), options={}))
    with class_place.container(gap="xxsmall", key="upload_submissions"):
        ask_for_files(
            tr("Submissions"),
            "class",
            tr("One zip of the whole class, or a file or zip for each student. Late ones can be added."),
        )
        with st.container(horizontal=True, gap="small"):
            for at, batch in enumerate(homework.batches):
                rest = homework.batches[:at] + homework.batches[at + 1 :]
                _remove_button(batch, str(at), lambda rest=rest: change(homework, batches=rest))


def show_delete(homework: Homework) -> None:
    owner = current_editing().visitor.owner

    def delete() -> None:
        delete_homework(homework, owner)
        url.apply_query({"task": url.read_all("task")})

    if homework.owner == owner:
        label = tr("Delete it from the server")
        with st.popover(label, type="tertiary", icon=":material/delete:"), st.container(width=360):
            st.caption(tr("Whoever has this page's link sees the marks. The server keeps them for a day."))
            st.markdown(tr("The truth, all submissions and their marks will go."))
            st.button(tr("Delete for good"), key="delete", type="primary", on_click=delete)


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
