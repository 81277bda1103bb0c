"""The places to give files."""

from __future__ import annotations

import re

import streamlit as st

from dashboard.data.editor import Editor
from dashboard.i18n.language import tr, translate
from dashboard.output.text import for_markdown
from dashboard.task_pages import Place, pages_of
from dashboard.widgets.uploads import show_dropzone
from metrics.project import Upload
from metrics.project.draft import Draft

_CODE_FENCE = re.compile(r"^```\w*\s*$", re.MULTILINE)


def show_uploaders(editor: Editor) -> None:
    task, places = editor.draft.task, pages_of(editor.task).places
    known = ", ".join(each.title.render(translate) for each in task.formats if not each.is_variant)
    for column, place in zip(st.columns(len(places)), places, strict=True):
        with column.container(border=True, gap="xsmall", height="stretch", key=f"upload_{place.key}"):
            label = translate(place.label)
            st.markdown(f"**{label}**", help=for_markdown(known), width="content")
            show_dropzone(
                label, editor.target(place.role), key=f"drop_{place.key}", folders=not task.file_is_input
            )
            with st.container(horizontal=True, vertical_alignment="center", gap="small"):
                st.caption(translate(place.hint))
                with st.popover(tr("Paste"), type="tertiary", key=editor.key(place.key, "paste_popover")):
                    _paste_box(editor, place)


def show_uploader(editor: Editor, role: str, label: str, place: str) -> None:
    st.caption(label)
    show_dropzone(label, editor.target(role), key=f"drop_{place}_{role}")


def _paste_box(editor: Editor, place: Place) -> None:
    key, name = editor.key(place.key, "text"), tr("pasted text")

    def paste() -> None:
        if text := _CODE_FENCE.sub("", st.session_state[key]).strip("\r\n "):
            editor.acting(Draft.take, [Upload(name, text.encode(errors="replace"))], place.role)()

    with st.form(editor.key(place.key, "form"), border=False, width=460):
        st.text_area(
            tr("Cells from a spreadsheet, CSV or JSON"), placeholder=place.example, height=180, key=key
        )
        st.form_submit_button(tr("Read the text"), on_click=paste, type="primary")
