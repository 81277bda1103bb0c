"""What was understood of each file, beside the means to rename, remove or read it otherwise."""

from __future__ import annotations

from functools import partial

import streamlit as st

from dashboard.data.controls import options_that_matter, show_control
from dashboard.data.draft import Side
from dashboard.data.state import PageState
from dashboard.i18n.language import tr
from dashboard.output.text import DASH, for_markdown, markdown_message
from dashboard.state.session import choose_model
from metrics.readers.detection.parts.annotations import Annotations
from metrics.readers.detection.joining.datasets import SideSummary

_WIDTHS = (2.4, 1.9, 3.2, 1.3, 0.9, 0.8, 1.6, 1.9)


def show_understood(state: PageState) -> None:
    draft = state.draft
    headings = (
        tr("Name"),
        tr("Format"),
        tr("Layout"),
        tr("Images joined"),
        tr("Boxes"),
        tr("Classes"),
        tr("Scores"),
    )
    with st.container(border=True, gap="xsmall", key="understood"):
        for column, heading in zip(st.columns(_WIDTHS), headings, strict=False):
            column.caption(heading)
        for number, side in enumerate(draft.sides):
            inners = [inner for inner in side.found if side.is_truth or side.names.get(inner)]
            for position, inner in enumerate(inners or [None]):
                _show_row(state, side, inner, f"row{number}_{position}")
    if draft.truth and any(map(_is_like_voc, draft.truth.found.values())):
        st.caption(tr("Published Pascal VOC figures use the `voc` or `voc07` protocol, and not `coco`."))


def _is_like_voc(truth: Annotations) -> bool:
    return "VOC" in truth.format.template or (truth.difficult is not None and bool(truth.difficult.any()))


def _show_row(state: PageState, side: Side, inner: str | None, place: str) -> None:
    draft, summary = state.draft, state.project.summary
    first, *middle, last = st.columns(_WIDTHS, vertical_alignment="center")
    name = None if inner is None else side.names.get(inner)
    if inner is not None and name:
        rename = state.with_value(state.key(place, "name"), partial(_rename, state, side, inner))
        first.text_input(tr("Model's name"), name, max_chars=80, label_visibility="collapsed", **rename)
    else:
        title = state.project.truth_name if side.is_truth and draft.is_loaded else side.source.name
        first.markdown(
            tr("**Truth:** {name}", name=for_markdown(title)) if side.is_truth else for_markdown(title)
        )
    is_scored = draft.is_loaded and side.error is None and (side.is_sample or not draft.awaits_truth)
    understood = (summary.truth if side.is_truth else summary.models.get(name or "")) if is_scored else None
    cells = (
        _cells(understood) if understood else _unscored_cells(None if inner is None else side.found[inner])
    )
    for column, cell in zip(middle, cells, strict=True):
        column.markdown(cell + _class_choices(side) if column is middle[1] else cell)
    with last.container(
        horizontal=True, horizontal_alignment="right", vertical_alignment="center", gap="small"
    ):
        if options := options_that_matter(state, side):
            with st.popover(tr("Options"), type="tertiary", key=f"options_{place}"), st.container(width=640):
                _show_options(state, side, options, place)
        if not side.is_truth:
            st.button(
                tr("Remove"),
                key=state.key(place, "remove"),
                on_click=state.acting(draft.remove, side, inner),
                type="tertiary",
            )


def _rename(state: PageState, side: Side, inner: str, name: str) -> None:
    is_selected = side.names[inner] == st.session_state.get("next_model", st.session_state.get("model"))
    state.draft.rename(side, inner, name)
    if is_selected and (renamed := side.names[inner]):
        choose_model(renamed)


def _show_options(state: PageState, side: Side, options: list[str], place: str) -> None:
    narrow = [option for option in options if not option.endswith("columns")]
    for start in range(0, len(narrow), 2):
        for column, option in zip(st.columns(2), narrow[start : start + 2], strict=False):
            with column:
                show_control(state, [side], option, place)
    for option in options[len(narrow) :]:
        show_control(state, [side], option, place)


def _class_choices(side: Side) -> str:
    chosen = {name: getattr(side.options, name) for name in ("class_offset", "class_order")}
    flags = as_flags({name: value for name, value in chosen.items() if value is not None})
    return f" :gray-badge[{for_markdown(flags[:40])}]" if flags else ""


def _cells(side: SideSummary) -> list[str]:
    layout = markdown_message(side.layout)
    is_whole = side.images >= side.images_read
    return [
        markdown_message(side.format),
        tr("{layout}, normalised", layout=layout)
        if side.is_normalised
        else tr("{layout}, pixels", layout=layout),
        f"{side.images:,}"
        if is_whole
        else tr("{part:,} of {whole:,}", part=side.images, whole=side.images_read),
        f"{side.boxes:,}",
        f"{side.classes:,}",
        DASH
        if side.scores is None
        else tr("{low:.3g} to {high:.3g}", low=side.scores[0], high=side.scores[1]),
    ]


def _unscored_cells(boxes: Annotations | None) -> list[str]:
    if boxes is None:
        return [tr("Not read"), *[DASH] * 5]
    return [
        markdown_message(boxes.format),
        tr("Not scored yet"),
        DASH,
        f"{len(boxes):,}",
        f"{len(boxes.labels):,}",
        DASH,
    ]
