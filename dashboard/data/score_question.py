"""Asking which columns are scores, where a table's headings and values do not say."""

from __future__ import annotations

import streamlit as st

from dashboard.data.editor import Editor
from dashboard.i18n.language import tr
from dashboard.output.text import for_markdown
from metrics.project.draft import Draft
from metrics.project.entry import Entry


def unsure_entries(editor: Editor) -> list[Entry]:
    return [] if editor.draft.is_sample else list(filter(_is_guessed, editor.draft.with_role("model")))


def ask_about_scores(editor: Editor) -> None:
    """An age or a grade would otherwise be scored as a model."""
    for number, entry in enumerate(unsure_entries(editor)):
        with st.container(border=True, gap="xsmall", key=f"score_question_{number}"):
            chosen = st.pills(
                tr("**{file}: which columns are scores?** Each is one model.", file=for_markdown(entry.name)),
                list(entry.found),
                selection_mode="multi",
                format_func=for_markdown,
                key=editor.key("scores", number),
            )
            st.button(
                tr("Use these columns"),
                key=editor.key("use_scores", number),
                on_click=editor.acting(Draft.changed, [entry], {"score": chosen}),
                disabled=not chosen,
                type="primary",
            )


def _is_guessed(entry: Entry) -> bool:
    codes = {notice.code for model in entry.found.values() for notice in model.notices}
    is_by_column = len(entry.found) > 1 and set(entry.found) <= set(entry.choices.get("score", ()))
    return bool(entry.files) and is_by_column and "score_columns_inferred" in codes
