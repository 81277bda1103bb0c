"""Renaming, merging and dropping classes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from dashboard.data.editor import Editor
from dashboard.i18n.language import tr
from metrics.project.draft import Draft
from metrics.tasks.detection.project import Project


def show_class_editor(editor: Editor, project: Project) -> None:
    titles, current = project.class_titles, project.options.class_map
    key = editor.key("classes")

    def apply() -> None:
        edits = st.session_state[key]["edited_rows"]
        editor.acting(Draft.changed, [], {"class_map": edited_map(titles, current, edits)})()

    table = pd.DataFrame(
        {
            "name": titles,
            "new": [current.get(title) or title for title in titles],
            "keep": [current.get(title, title) is not None for title in titles],
        }
    )
    with st.form(editor.key("class_form"), border=False):
        st.caption(
            tr("Classes with the same new name merge, on both sides. On the command line: `--class-map`.")
        )
        st.data_editor(
            table,
            key=key,
            hide_index=True,
            disabled=["name"],
            row_height=28,
            height=min(len(titles), 7) * 28 + 37,
            column_config={"name": tr("Class"), "new": tr("Score it as"), "keep": tr("Keep")},
        )
        st.form_submit_button(tr("Apply"), on_click=apply, type="primary")


def edited_map(
    titles: Sequence[str], current: Mapping[str, str | None], edits: Mapping[Any, Mapping[str, Any]]
) -> dict[str, str | None]:
    mapped = dict(current)
    for row, edit in edits.items():
        title = titles[int(row)]
        new = (edit.get("new", current.get(title)) or "").strip() or title
        mapped[title] = new if edit.get("keep", current.get(title, title) is not None) else None
    return {old: new for old, new in mapped.items() if old != new}
