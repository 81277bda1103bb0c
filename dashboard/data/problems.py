"""What keeps the files from being scored, each with the control or the one click that settles it."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

import streamlit as st

from dashboard.data.controls import show_control
from dashboard.data.draft import Side
from dashboard.data.state import PageState
from dashboard.i18n.language import tr
from dashboard.output.text import for_markdown, markdown_message
from dashboard.state.session import truth_title
from dashboard.widgets.notices import show_error
from metrics.messages import InputError, Message, examples
from metrics.messages import NeedsChoice

_LONGEST_FLAGS = 44


def show_problems(state: PageState) -> None:
    if state.error:
        show_error(state.error)
    groups: dict[Hashable, list[Side]] = {}
    for side in state.draft.sides:
        if side.error:
            groups.setdefault(_cause(side.error), []).append(side)
    for number, sides in enumerate(groups.values()):
        with st.container(border=True, gap="xsmall", key=f"problem_{number}"):
            _show_problem(state, sides, f"problem{number}")
    _show_next_step(state)


def _cause(error: InputError) -> Hashable:
    """Models that one choice would mend are asked about once."""
    if isinstance(error, NeedsChoice) and error.options != ("skip_invalid",):
        return error.options, error.headings, tuple(repair.flags for repair in error.repairs)
    return str(error)


def _show_problem(state: PageState, sides: Sequence[Side], place: str) -> None:
    error = sides[0].error
    if not isinstance(error, NeedsChoice):
        if error:
            show_error(error)
        return
    shown: InputError = error
    if error.repairs or error.options != ("skip_invalid",):
        shown = InputError(error.problem, Message("Settle it below."), file=error.file, place=error.place)
    show_error(shown)
    if len(sides) > 1:
        names = for_markdown(examples((side.title for side in sides), 8))
        st.caption(tr("The choice applies to: {models}.", models=names))
    for number, repair in enumerate(error.repairs):
        with st.container(horizontal=True, vertical_alignment="center", gap="small"):
            is_short = len(repair.flags) <= _LONGEST_FLAGS
            st.button(
                tr("Use {flags}", flags=for_markdown(repair.flags)) if is_short else tr("Use this"),
                key=state.key(place, "repair", number),
                on_click=state.acting(state.draft.change, sides, repair.changes),
                type="secondary" if number else "primary",
            )
            st.markdown(markdown_message(repair.evidence))
    offered = {option for repair in error.repairs for option in repair.changes}
    options = [option for option in error.options if option not in offered]
    if options == ["sides"]:
        swap = state.acting(state.draft.swap, sides[0])
        st.button(tr("Swap the two"), key=state.key(place, "swap"), on_click=swap, type="primary")
    elif options:
        for column, option in zip(st.columns(len(options)), options, strict=True):
            with column:
                show_control(state, sides, option, place)


def _show_next_step(state: PageState) -> None:
    draft = state.draft
    if draft.set_aside:
        names = for_markdown(examples(draft.set_aside, 8))
        st.caption(tr("Set aside, as they do not fit the new ground truth: {models}.", models=names))
    if draft.is_loaded and not draft.awaits_truth:
        return
    with st.container(horizontal=True, vertical_alignment="center", gap="small", key="next_step"):
        shown = for_markdown(truth_title())
        if draft.awaits_truth:
            st.info(tr("Now add the ground truth."), icon=":material/arrow_upward:")
            if draft.truth:
                st.button(tr("Use the sample's truth"), on_click=state.acting(draft.score_against_sample))
        elif not draft.models and not (draft.truth and draft.truth.error):
            st.info(tr("Now add the detections."), icon=":material/arrow_upward:")
        else:
            st.caption(tr("The other pages still show what was loaded before: {name}.", name=shown))
        st.button(tr("Discard these changes"), on_click=state.acting(state.discard))
