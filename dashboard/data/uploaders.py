"""The places to give files."""

from __future__ import annotations

import re
from typing import Any

import streamlit as st

from dashboard.data.editor import Editor, as_uploads
from dashboard.i18n.language import tr, translate
from dashboard.output.text import for_markdown
from dashboard.task_pages import Place, pages_of
from metrics.project import Upload

_CODE_FENCE = re.compile(r"^```\w*\s*$", re.MULTILINE)


def show_uploaders(editor: Editor) -> None:
    """The main uploaders come first in the page, before those inside the popovers."""
    task, places = editor.draft.task, pages_of(editor.task).places
    known = ", ".join(each.title.render(translate) for each in task.formats if not each.is_variant)
    rows = []
    for column, place in zip(st.columns(len(places)), places, strict=True):
        with column.container(border=True, gap="xsmall", height="stretch", key=f"upload_{place.key}"):
            show_uploader(
                editor, place.role, f"**{translate(place.label)}**", place.key, help=for_markdown(known)
            )
            rows.append(st.container(horizontal=True, vertical_alignment="center", gap="small"))
            rows[-1].caption(translate(place.hint))
    for row, place in zip(rows, places, strict=True):
        if not task.file_is_input:
            with row.popover(tr("Folder"), type="tertiary", key=editor.key(place.key, "folder_popover")):
                label = tr("A folder. Zip it if it has over 1,000 files.")
                show_uploader(editor, place.role, label, f"{place.key}_folder", many="directory")
        with row.popover(tr("Paste"), type="tertiary", key=editor.key(place.key, "paste_popover")):
            _paste_box(editor, place)


def show_uploader(
    editor: Editor, role: str, label: str, place: str, *, many: Any = True, help: str | None = None
) -> None:
    key = editor.key(place, role)
    receive = editor.receiving(lambda: as_uploads(st.session_state[key]), role)
    st.file_uploader(label, accept_multiple_files=many, key=key, help=help, on_change=receive)


def _paste_box(editor: Editor, place: Place) -> None:
    key, name = editor.key(place.key, "text"), tr("pasted text")

    def pasted() -> list[Upload]:
        text = _CODE_FENCE.sub("", st.session_state[key]).strip("\r\n ")
        return [Upload(name, text.encode(errors="replace"))] if text else []

    with st.form(editor.key(place.key, "form"), border=False, width=460):
        st.text_area(
            tr("Cells from a spreadsheet, CSV or JSON"), placeholder=place.example, height=180, key=key
        )
        st.form_submit_button(
            tr("Read the text"), on_click=editor.receiving(pasted, place.role), type="primary"
        )
