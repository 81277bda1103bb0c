"""Adding and removing a class's files, which the URL's `homework` names."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from typing import Any

import streamlit as st

from dashboard.i18n.language import tr
from dashboard.output.text import for_markdown, markdown_message
from dashboard.state import url
from dashboard.state.inbox import Delivery
from dashboard.state.query import NotHere
from dashboard.state.session import current_editing
from dashboard.store.classes import Batch, Homework
from dashboard.store.projects import STORE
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
    url.write(KEY, STORE.classes.keep(replace(homework, **changes), current_editing().visitor))


def ask_for_files(label: str, place: str, hint: str | None = None) -> None:
    """`place` is `truth`, `class`, or the option that the files are."""
    st.markdown(f"**{label}**", help=hint, width="content")
    show_dropzone(label, {"marking": place}, key=f"drop_{place}")


def _named_in_url() -> Homework | None:
    if not (name := url.read(KEY)):
        return None
    if (homework := STORE.classes.find(name)) is None:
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
            tr("Moodle's or Canvas's zip, or a file or zip for each student. Late ones can be added."),
        )
        with st.container(horizontal=True, gap="small"):
            for at, batch in enumerate(homework.batches):
                rest = homework.batches[:at] + homework.batches[at + 1 :]
                _remove_button(batch, str(at), lambda rest=rest: change(homework, batches=rest))


def show_own_classes() -> None:
    """So that a teacher needs no bookmark."""
    if listed := STORE.classes.listed(current_editing().visitor.owner):
        with st.container(horizontal=True, vertical_alignment="center", key="own_classes"):
            st.markdown(f"**{tr('Your classes')}**", width="content")
            for each in listed:
                st.button(
                    f"{for_markdown(each.title)} · {datetime.fromtimestamp(each.changed):%Y-%m-%d %H:%M}",
                    key=f"open_{each.id}",
                    on_click=url.apply_query,
                    args=(each.parameters,),
                )


def keep_settings(homework: Homework) -> None:
    """A class opens from the list with the settings that gave its marks."""
    if homework.unsaved:
        problem = tr("These files are not stored, and will not outlast a restart.")
        st.warning(f"{problem} {markdown_message(homework.unsaved)}", icon=":material/warning:")
        return
    view = {key: values for key in url.lasting("marking") if key != KEY and (values := url.read_all(key))}
    STORE.classes.keep_view(url.read(KEY), current_editing().visitor.owner, view)


def show_delete(homework: Homework) -> None:
    owner = current_editing().visitor.owner

    def delete() -> None:
        STORE.classes.delete(homework.id, owner)
        _leave()

    st.button(tr("Another class"), key="another", type="tertiary", icon=":material/add:", on_click=_leave)
    if homework.owner == owner:
        label = tr("Delete it from the server")
        with st.popover(label, type="tertiary", icon=":material/delete:"), st.container(width=360):
            st.caption(tr("Whoever has this page's link sees the marks."))
            st.markdown(tr("The truth, all submissions and their marks will go."))
            st.button(tr("Delete for good"), key="delete", type="primary", on_click=delete)


def _leave() -> None:
    url.apply_query({"task": url.read_all("task")})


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
