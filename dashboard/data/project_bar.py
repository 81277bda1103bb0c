"""Undo, Save, and the ways out of a project."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import streamlit as st

from dashboard.data.editor import Editor
from dashboard.i18n.language import tr
from dashboard.output.text import for_markdown
from dashboard.state import url
from dashboard.state.session import current_editing
from dashboard.widgets.tables import download
from metrics.project.saved.file import project_bytes

PROJECTS_PAGE = "app_pages/projects.py"


def where_work_is_kept(*, of_project: bool = True) -> str:
    editing = current_editing()
    if of_project and editing.version and not editing.is_owner:
        return tr("This project was shared with you. Your first change makes a copy of your own.")
    if editing.store.folder is None:
        return tr("Your work is not kept on disk. It ends with the server, or a day after its last change.")
    if editing.visitor.address:
        return tr("Your work is kept on the server until you delete it.")
    return tr(
        "Your work is kept in {folder} until you delete it.", folder=for_markdown(str(editing.store.folder))
    )


def show_project_actions(editor: Editor) -> None:
    editing = current_editing()
    if editing.can_undo:
        st.button(tr("Undo"), icon=":material/undo:", key="undo", on_click=editing.ask, args=(editing.undo,))
    if editing.version:
        leave = partial(editing.ask, partial(editing.open, ""))
        st.button(tr("New project"), icon=":material/add:", key="new_project", on_click=leave)
    with st.popover(tr("Save"), icon=":material/save:", key="save"), st.container(width=380):
        _show_saving(editor)
    if st.button(tr("Projects"), icon=":material/folder_open:", key="to_projects"):
        st.switch_page(PROJECTS_PAGE)


def _show_saving(editor: Editor) -> None:
    editing = current_editing()
    work = editing.work
    saved = replace(
        work.with_draft(editor.task, editor.draft), views={**work.views, editor.task: url.current_query()}
    )
    result = saved.joined("detection")
    photos = bool(result and result.has_photos) and st.checkbox(tr("With the photos"), key="save_photos")
    st.caption(tr("It holds your original files, their options and this view. Any uploader opens it."))
    download(tr("Download the project"), lambda: project_bytes(saved, photos=photos), "project.boxscore")
    st.caption(where_work_is_kept())
    if editing.version:
        st.caption(tr("Whoever has this page's link sees this version, and no other. They cannot change it."))
