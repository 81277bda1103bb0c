"""Undo, Save, and the ways out of a project."""

from __future__ import annotations

from dataclasses import replace

import streamlit as st

from dashboard.data.editor import Editor
from dashboard.i18n.language import tr
from dashboard.output.text import markdown_message
from dashboard.state import url
from dashboard.state.session import current_version, current_work
from dashboard.state.store import STORE, Version
from dashboard.widgets.tables import download
from metrics.project.saved.file import project_bytes
from metrics.project.work import Work


def show_project_actions(editor: Editor) -> None:
    version, work = current_version(), current_work()
    if version and version.before is not None:
        st.button(
            tr("Undo"),
            icon=":material/undo:",
            key="undo",
            on_click=url.write,
            args=("project", version.before or None),
        )
    if editor.task in work.drafts:
        st.button(tr("Back to the sample"), key="to_sample", on_click=editor.acting(lambda: None))
    with st.popover(tr("Save"), icon=":material/save:", key="save"), st.container(width=380):
        _show_saving(editor, work, version)


def _show_saving(editor: Editor, work: Work, version: Version | None) -> None:
    saved = replace(
        work.with_draft(editor.task, editor.draft), views={**work.views, editor.task: url.current_query()}
    )
    result = saved.joined("detection")
    photos = bool(result and result.has_photos) and st.checkbox(tr("With the photos"), key="save_photos")
    st.caption(tr("One file with the data, their options and this view. Drop it on any uploader to open it."))
    download(tr("Download the project"), lambda: project_bytes(saved, photos=photos), "project.boxscore")
    if version is None:
        return
    st.caption(
        tr("Whoever has this page's link sees the project. It is stored on the server until it is deleted.")
        if STORE.folder
        else tr(
            "Whoever has this page's link sees the project. The server keeps it for a day after its last use."
        )
    )
    st.button(
        tr("Delete it from the server"),
        key="delete",
        icon=":material/delete:",
        on_click=_delete,
        args=(version.name,),
    )


def show_storage_fault() -> None:
    if (version := current_version()) and version.unstored:
        st.warning(
            tr("The server could not store this version. {reason}", reason=markdown_message(version.unstored))
        )


def _delete(name: str) -> None:
    STORE.delete(name)
    url.write("project", None)
