"""Choosing which column of a table holds what."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import streamlit as st

from dashboard.data.draft import Side
from dashboard.data.state import PageState
from dashboard.i18n.language import tr
from metrics.messages import InputError
from metrics.readers.detection.parts.table_columns import box_sheet, guess_roles, side_columns
from metrics.messages import NeedsChoice

_SHAPES = (("x1", "y1", "x2", "y2"), ("x1", "y1", "w", "h"), ("cx", "cy", "w", "h"), ("bbox",))
_ROWS_SHOWN = 3


def show_column_picker(state: PageState, sides: Sequence[Side], option: str, place: str) -> None:
    side = sides[0]
    asked = side.error.headings if isinstance(side.error, NeedsChoice) else ()
    headings = asked or next((boxes.headings for boxes in side.found.values()), ())
    if asked:
        _show_first_rows(side)
    guessed = guess_roles(headings) | side_columns(headings, is_truth=side.is_truth)
    for role, other in {"image": "image_id", "label": "class_id", "x1": "x", "y1": "y"}.items():
        guessed.setdefault(role, guessed.get(other, ""))
    if not any(guessed.values()) and len(headings) in (6, 7):
        guessed = dict(zip(("image", "label", *_SHAPES[0], "score"), headings, strict=False))
    known = guessed | dict(side.options.columns)
    titles = (
        tr("Two corners"),
        tr("Corner and size"),
        tr("Centre and size"),
        tr("Four numbers in one column"),
    )
    stated = set(side.options.columns) or {role for role, heading in known.items() if heading}
    fitting = next((at for at, roles in enumerate(_SHAPES) if set(roles) <= stated), 0)
    shape = st.radio(
        tr("A box is"),
        range(len(_SHAPES)),
        fitting,
        titles.__getitem__,
        state.key(place, "shape"),
        horizontal=True,
    )
    needed = ("image", *_SHAPES[shape])
    chosen = {}
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        for role in ("image", "label", *_SHAPES[shape], *(() if side.is_truth else ("score",))):
            picked = st.selectbox(
                _role_title(role),
                headings,
                headings.index(known[role]) if known.get(role) in headings else None,
                placeholder=tr("Choose") if role in needed else tr("None"),
                key=state.key(place, "column", role),
                width=140,
            )
            chosen[role] = picked or ""
        filled = [heading for heading in chosen.values() if heading]
        st.button(
            tr("Use these columns"),
            key=state.key(place, "use_columns"),
            on_click=state.acting(state.draft.change, sides, {option: chosen}),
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


def _show_first_rows(side: Side) -> None:
    if side.first_rows is None:
        try:
            table = read_table(side.source, box_sheet(side.options, is_truth=side.is_truth))
        except InputError:
            return
        top = table.take(np.arange(len(table)) < _ROWS_SHOWN)
        side.first_rows = {heading: top.text(heading) for heading in top.columns}
    st.dataframe(side.first_rows, hide_index=True, row_height=28)
