"""What every task shows beside an input: its models' names, its options, and the way to remove it."""

from __future__ import annotations

from collections.abc import Container
from typing import Any

import streamlit as st

from dashboard.data.controls import options_that_matter, show_control
from dashboard.data.editor import Editor
from dashboard.i18n.language import tr
from dashboard.output.option_titles import option_title
from dashboard.output.text import for_markdown
from metrics.project.draft import Draft
from metrics.project.entry import Entry


def shown_models(entry: Entry) -> list[str | None]:
    """A row for each model that the entry holds, or one row for the entry itself."""
    inners: list[str | None] = [
        inner for inner in entry.found if entry.role == "model" and entry.names.get(inner)
    ]
    return inners or [None]


def show_name(editor: Editor, entry: Entry, inner: str | None, place: str) -> None:
    if inner is not None:
        rename = editor.with_value(editor.key(place, "name"), Draft.renamed, entry, inner)
        st.text_input(
            tr("Model's name"), entry.names[inner], max_chars=80, label_visibility="collapsed", **rename
        )
        return
    kind = (
        ""
        if entry.role == "model"
        else tr("Ground truth")
        if entry.role == "truth"
        else option_title(entry.role)
    )
    name = for_markdown(entry.name)
    st.markdown(tr("**{kind}:** {name}", kind=kind, name=name) if kind and name else name or f"**{kind}**")


def show_row_actions(
    editor: Editor, entry: Entry, inner: str | None, place: str, shown: Container[str] = ()
) -> None:
    """`shown` are the options that have their controls elsewhere."""
    draft = editor.draft
    if entry.role == "truth" and not entry.error and entry is not draft.truth:
        st.button(
            tr("Use again"),
            key=editor.key(place, "use"),
            on_click=editor.acting(Draft.preferred, entry),
            type="tertiary",
        )
    elif entry.role in ("truth", "model") and (
        options := [each for each in options_that_matter(editor, entry) if each not in shown]
    ):
        with st.popover(tr("Options"), type="tertiary", key=f"options_{place}"), st.container(width=640):
            narrow = [option for option in options if option != "columns"]
            for start in range(0, len(narrow), 2):
                for column, option in zip(st.columns(2), narrow[start : start + 2], strict=False):
                    with column:
                        show_control(editor, [entry], option, place)
            if "columns" in options:
                show_control(editor, [entry], "columns", place)
    if entry.role == "model" or not draft.is_sample:
        st.button(
            tr("Remove"),
            key=editor.key(place, "remove"),
            on_click=editor.acting(_remove, entry, inner),
            type="tertiary",
        )


def _remove(draft: Draft[Any], entry: Entry, inner: str | None) -> Any:
    """Without any file, a task shows its sample again."""
    draft = draft.removed(entry, inner)
    return draft if draft.entries else None
