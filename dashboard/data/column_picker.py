"""Choosing which column of a table holds what."""

from __future__ import annotations

from collections.abc import Sequence

import streamlit as st

from dashboard.data.editor import Editor
from dashboard.i18n.language import tr
from metrics.project.draft import Draft
from metrics.project.entry import Entry
from metrics.tasks.detection.inputs import first_rows_of, guessed_columns

_SHAPES = (("x1", "y1", "x2", "y2"), ("x1", "y1", "w", "h"), ("cx", "cy", "w", "h"), ("bbox",))
_ROWS_SHOWN = 3


def show_column_picker(editor: Editor, entries: Sequence[Entry], option: str, place: str) -> None:
    entry, headings = entries[0], entries[0].choices.get("columns", ())
    if entry.error and (rows := first_rows_of(entry, _ROWS_SHOWN)):
        st.dataframe(rows, hide_index=True, row_height=28)
    known = guessed_columns(entry) | dict(entry.options.get("columns", {}))
    titles = (
        tr("Two corners"),
        tr("Corner and size"),
        tr("Centre and size"),
        tr("Four numbers in one column"),
    )
    stated = set(entry.options.get("columns", ())) or {role for role, heading in known.items() if heading}
    fitting = next((at for at, roles in enumerate(_SHAPES) if set(roles) <= stated), 0)
    shape = st.radio(
        tr("A box is"),
        range(len(_SHAPES)),
        fitting,
        titles.__getitem__,
        editor.key(place, "shape"),
        horizontal=True,
    )
    needed = ("image", *_SHAPES[shape])
    chosen = {}
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        for role in ("image", "label", *_SHAPES[shape], *(() if entry.role == "truth" else ("score",))):
            picked = st.selectbox(
                _role_title(role),
                headings,
                headings.index(known[role]) if known.get(role) in headings else None,
                placeholder=tr("Choose") if role in needed else tr("None"),
                key=editor.key(place, "column", role),
                width=140,
            )
            chosen[role] = picked or ""
        filled = [heading for heading in chosen.values() if heading]
        st.button(
            tr("Use these columns"),
            key=editor.key(place, "use_columns"),
            on_click=editor.acting(Draft.changed, list(entries), {option: chosen}),
            disabled=not all(chosen[role] for role in needed) or len(set(filled)) < len(filled),
            type="primary",
        )


def _role_title(role: str) -> str:
    return {
        "image": tr("Image"),
        "label": tr("Class"),
        "x1": tr("Left"),
        "y1": tr("Top"),
        "x2": tr("Right"),
        "y2": tr("Bottom"),
        "cx": tr("Centre x"),
        "cy": tr("Centre y"),
        "w": tr("Width"),
        "h": tr("Height"),
        "bbox": tr("Box"),
        "score": tr("Score"),
    }[role]
