"""The upload flow of a task that has one page."""

from __future__ import annotations

from typing import Any

import streamlit as st

from dashboard.data.controls import options_that_matter, show_control
from dashboard.data.editor import Editor
from dashboard.data.next_model import show_changes_button
from dashboard.data.problems import show_problems
from dashboard.data.project_bar import show_project_actions
from dashboard.data.rows import show_name, show_row_actions, shown_models
from dashboard.data.uploaders import show_uploaders
from dashboard.i18n.language import tr, translate
from dashboard.output.text import for_markdown
from dashboard.state.session import NothingToScore, current_work, sample_name
from dashboard.task_pages import pages_of
from dashboard.widgets.choices import bound_to_url
from metrics.messages import examples
from metrics.project.entry import Entry


def show_inputs(task: str) -> tuple[str, Any]:
    """Draw the controls. Give what the data are called, and the task's join of them."""
    editor = _show_files(task)
    draft = editor.draft
    if draft.is_sample:
        return translate(pages_of(task).samples[sample_name(task)].title), draft.scored.result
    if not (draft.scored.result or draft.scored.waiting):
        wanted = pages_of(task).places[-1 if draft.truth else 0]
        st.info(tr("Still needed: {files}", files=translate(wanted.label)), icon=":material/arrow_upward:")
    if draft.scored.result is None:
        raise NothingToScore
    used = (
        [draft.truth] if draft.truth else [each for each in draft.in_use if each not in draft.scored.waiting]
    )
    return examples((each.name for each in used), 3), draft.scored.result


def _show_files(task: str) -> Editor:
    samples = {name: translate(each.title) for name, each in pages_of(task).samples.items()}
    title = tr("Load your own data, or choose a sample") if len(samples) > 1 else tr("Load your own data")
    state, own = st.session_state, current_work().drafts.get(task)
    # A link to files that wait opens at their controls. Only a new key folds an expander again.
    folds = state.get(f"folds_{task}", 0)
    is_open = state.setdefault(f"is_open_{task}", bool(own and own.scored.waiting)) and not folds
    questions = st.container()
    box = st.expander(title, is_open, icon=":material/upload:", key=f"inputs_{task}_{folds}")
    editor = Editor.of(task)
    with box:
        show_uploaders(editor)
        is_own = not editor.draft.is_sample
        for number, entry in enumerate(editor.draft.entries if is_own else ()):
            with st.container(border=True, gap="xsmall", key=f"input_{number}"):
                _show_entry(editor, entry, f"row{number}")
        with st.container(horizontal=True, horizontal_alignment="right", gap="small"):
            show_project_actions(editor)
            show_changes_button(editor)
            if is_own and editor.draft.scored.result:
                st.button(
                    tr("See the results"),
                    type="primary",
                    icon=":material/arrow_downward:",
                    on_click=state.update,
                    args=({f"folds_{task}": folds + 1},),
                )
        if not is_own and len(samples) > 1:
            st.radio(tr("Sample"), horizontal=True, **bound_to_url(samples, "sample", None))
    # Above the files, whose list would push them off the screen.
    with questions:
        show_problems(editor)
    return editor


def _show_entry(editor: Editor, entry: Entry, place: str) -> None:
    # What the table itself offers, such as its columns, is in sight. The rest is under Options.
    own = [each for each in options_that_matter(editor, entry) if each in entry.choices and each != "sheet"]
    for position, inner in enumerate(shown_models(entry)):
        with st.container(horizontal=True, vertical_alignment="center", gap="small"):
            show_name(editor, entry, inner, f"{place}_{position}")
            if inner is not None:
                st.caption(for_markdown(entry.name))
            show_row_actions(editor, entry, inner, f"{place}_{position}", own)
    if any(entry.choices[each] for each in own) and (entry.error or entry in editor.draft.in_use):
        with st.container(horizontal=True):
            for option in own:
                show_control(editor, [entry], option, place)
