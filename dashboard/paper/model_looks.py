"""The models' names, order and colours. They are kept in the project, and hold on every page."""

from __future__ import annotations

from typing import Any

import streamlit as st

from dashboard.data.editor import Editor
from dashboard.data.rows import show_name
from dashboard.i18n.language import tr
from dashboard.output.figures.style import colours_of
from dashboard.output.text import for_markdown
from metrics.project.draft import Draft


def show_model_looks(editor: Editor) -> None:
    colours = colours_of(editor.draft)
    places = {name: (entry, inner) for entry in editor.draft.in_use for inner, name in entry.names.items()}
    for at, (name, colour) in enumerate(colours.items()):
        entry, inner = places[name]
        with st.container(horizontal=True, vertical_alignment="center", gap="small", width=520):
            st.color_picker(
                tr("Colour of {name}", name=for_markdown(name)),
                colour,
                label_visibility="collapsed",
                **editor.with_value(editor.key(at, "colour"), _recolour, name),
            )
            show_name(editor, entry, inner, f"looks{at}")
            st.button(
                tr("Move up"),
                key=editor.key(at, "up"),
                icon=":material/arrow_upward:",
                type="tertiary",
                disabled=not at,
                on_click=editor.acting(Draft.moved_up, entry, inner),
            )
    st.caption(tr("They are kept in the project, and hold on every page."))


def _recolour(draft: Draft[Any], name: str, colour: str) -> Draft[Any]:
    return draft.with_colours({name: colour}) if name in draft.model_names else draft
