"""What was understood of each detection input."""

from __future__ import annotations

from typing import Any

import streamlit as st

from dashboard.data.editor import Editor
from dashboard.data.rows import show_name, show_row_actions, shown_models
from dashboard.i18n.language import tr
from dashboard.output.text import DASH, for_markdown, markdown_message
from metrics.detection.geometry.registry import GEOMETRIES
from metrics.project.entry import SIDES, Entry

_WIDTHS = (2.5, 1.9, 3.0, 1.2, 1.0, 1.0, 1.7, 2.0)
_IN_SIGHT = 20
"""The letters of a name that its box always shows. Names that start alike are spelt out under it."""


def show_file_cards(editor: Editor) -> None:
    draft = editor.draft
    entries = [*reversed(draft.with_role("truth")), *draft.with_role("model")]
    entries += [each for each in draft.entries if each.role not in SIDES and not draft.is_sample]
    with st.container(border=True, gap="xsmall", key="understood"):
        for column, heading in zip(st.columns(_WIDTHS), (tr("Name"), *_headings()), strict=False):
            column.caption(heading)
        for number, entry in enumerate(entries):
            for position, inner in enumerate(shown_models(entry)):
                _show_row(editor, entry, inner, f"row{number}_{position}")
    truth = draft.truth.found[""] if draft.truth else None
    if truth is not None and (
        truth.origin.format == "voc" or (truth.difficult is not None and truth.difficult.any())
    ):
        st.caption(tr("Published Pascal VOC figures use the `voc` or `voc07` protocol, and not `coco`."))


def _headings() -> list[str]:
    return [tr("Format"), tr("Layout"), tr("Images joined"), tr("Boxes"), tr("Classes"), tr("Scores")]


def _show_row(editor: Editor, entry: Entry, inner: str | None, place: str) -> None:
    first, *middle, last = st.columns(_WIDTHS, vertical_alignment="center")
    with first:
        show_name(editor, entry, inner, place)
        name = "" if inner is None else entry.names[inner] or ""
        if name and sum(each[:_IN_SIGHT] == name[:_IN_SIGHT] for each in editor.draft.model_names) > 1:
            st.caption(for_markdown(name))
    badges = ("", _class_choices(entry))
    for at, (column, heading, cell) in enumerate(
        zip(middle, _headings(), _cells(editor, entry, inner), strict=False)
    ):
        # The heading is for screen readers, and for a phone, where the columns are stacked. See page.css.
        if cell:
            column.markdown(f"*{heading}* {cell}{badges[at] if at < len(badges) else ''}")
    with last.container(
        horizontal=True, horizontal_alignment="right", vertical_alignment="center", gap="small"
    ):
        show_row_actions(editor, entry, inner, place)


def _class_choices(entry: Entry) -> str:
    chosen = {name: entry.options[name] for name in ("class_offset", "class_order") if name in entry.options}
    text = ", ".join(f"{value:+d}" if name == "class_offset" else value for name, value in chosen.items())
    return f" :gray-badge[{tr('class ids {offset}', offset=for_markdown(text[:30]))}]" if chosen else ""


def _shape_badges(boxes: Any) -> str:
    names = dict.fromkeys(
        each.noun for each in GEOMETRIES.values() if each.is_in(boxes.shapes) and each.column
    )
    return "".join(f" :blue-badge[{markdown_message(name)}]" for name in names)


def _format_title(editor: Editor, key: str) -> str:
    """A saved project may have been read in a format that is no longer listed."""
    titles = (markdown_message(each.title) for each in editor.draft.task.formats if each.key == key)
    return next(titles, for_markdown(key))


def _cells(editor: Editor, entry: Entry, inner: str | None) -> list[str]:
    project, found = editor.draft.scored.result, entry.found.get(inner or "")
    if found is None:
        return [tr("Not read")]
    if entry.role not in SIDES:
        return [
            DASH,
            tr("Not used yet") if entry.role == "class_names" else DASH,
            f"{len(found):,}" * (entry.role != "class_names"),
        ]
    side = None
    if project and entry in editor.draft.in_use and entry not in editor.draft.scored.waiting:
        side = project.summary.truth if inner is None else project.summary.models[entry.names[inner]]
    if side is None:
        state = tr("Not scored yet") if entry in editor.draft.in_use else tr("Not in use")
        return [
            _format_title(editor, found.origin.format),
            state,
            DASH,
            f"{len(found):,}",
            f"{len(found.labels):,}",
            DASH,
        ]
    layout = markdown_message(side.layout)
    return [
        _format_title(editor, side.format),
        (
            tr("{layout}, normalised", layout=layout)
            if side.is_normalised
            else tr("{layout}, pixels", layout=layout)
        )
        + _shape_badges(found),
        f"{side.images:,}"
        if side.images >= side.images_read
        else tr("{part:,} of {whole:,}", part=side.images, whole=side.images_read),
        f"{side.boxes:,}",
        f"{side.classes:,}",
        DASH
        if side.scores is None
        else tr("{low:.3g} to {high:.3g}", low=side.scores[0], high=side.scores[1]),
    ]
