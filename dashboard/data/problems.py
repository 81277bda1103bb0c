"""What keeps files from being scored, each with the control or the one click that settles it."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import partial
from typing import Any

import streamlit as st

from dashboard.data.controls import show_control
from dashboard.data.editor import Editor
from dashboard.data.next_model import show_earlier_options
from dashboard.i18n.language import tr
from dashboard.output.text import for_markdown, markdown_message
from dashboard.widgets.notices import show_error
from metrics.messages import InputError, Message, NeedsChoice, Settings, examples
from metrics.project.draft import Draft
from metrics.project.entry import Entry

_LONGEST_LABEL = 56
_OF_ONE_FILE = ("skip_invalid", "role", "format", "truth_format")


def waiting_groups(editor: Editor) -> list[tuple[InputError, list[Entry]]]:
    """Models that one choice would mend are asked about once."""
    groups: dict[Hashable, tuple[InputError, list[Entry]]] = {}
    entries, truth = editor.draft.entries, editor.draft.truth
    # A wrong file that the right truth has followed stays in the list, and needs no answer.
    replaced = [each for each in entries[: entries.index(truth)] if each.role == "truth"] if truth else []
    for entry in entries:
        if entry not in replaced and (error := editor.draft.scored.waiting.get(entry)):
            cause: Hashable = entry
            if isinstance(error, NeedsChoice) and (error.repairs or error.options[0] not in _OF_ONE_FILE):
                cause = entry.role, error.options, error.headings, tuple(each.flags for each in error.repairs)
            groups.setdefault(cause, (error, []))[1].append(entry)
    return list(groups.values())


def show_problems(editor: Editor) -> None:
    show_earlier_options(editor)
    for number, (error, entries) in enumerate(waiting_groups(editor)):
        with st.container(border=True, gap="xsmall", key=f"problem_{number}"):
            _show_problem(editor, error, entries, f"problem{number}")


def _show_problem(editor: Editor, error: InputError, entries: Sequence[Entry], place: str) -> None:
    if not isinstance(error, NeedsChoice) or entries[0].role not in ("truth", "model"):
        show_error(error)
        return
    is_plain = not error.repairs and error.options[0] in _OF_ONE_FILE and error.options != ("role",)
    show_error(
        error
        if is_plain
        else InputError(error.problem, Message("Settle it below."), file=error.file, place=error.place)
    )
    if len(entries) > 1:
        st.caption(
            tr(
                "The choice applies to: {models}.",
                models=for_markdown(examples((e.title for e in entries), 8)),
            )
        )
    for number, repair in enumerate(error.repairs):
        with st.container(horizontal=True, vertical_alignment="center", gap="small"):
            label = Settings(repair.changes)
            st.button(
                tr("Use {choice}", choice=label.render(for_markdown))
                if len(label.render()) <= _LONGEST_LABEL
                else tr("Use this"),
                key=editor.key(place, "repair", number),
                on_click=editor.acting(Draft.changed, list(entries), repair.changes),
                type="secondary" if number else "primary",
            )
            st.markdown(markdown_message(repair.evidence))
    offered = {option for repair in error.repairs for option in repair.changes}
    options = [option for option in error.options if option not in offered]
    if options in (["sides"], ["role"]):
        _ask_about_sides(editor, entries[0], place)
    elif options:
        for column, option in zip(
            st.columns(max(len(options), 1 + ("columns" not in options[0]))), options, strict=False
        ):
            with column:
                show_control(editor, entries, option, place)


def _swapped(draft: Any, model: Entry, truth: Entry) -> Any:
    return draft.moved(truth, "model").moved(model, "truth")


def _ask_about_sides(editor: Editor, entry: Entry, place: str) -> None:
    draft = editor.draft
    unscored = [
        each for each in draft.with_role("model") if any(not b.has_scores for b in each.found.values())
    ]
    answers = {tr("Swap the two"): editor.acting(_swapped, entry, draft.truth)}
    if entry.role == "truth":
        answers = {tr("Swap the two"): editor.acting(_swapped, unscored[-1], entry)} if unscored else {}
        answers[tr("It is a model")] = editor.acting(Draft.moved, entry, "model")
        answers[tr("It is the truth")] = editor.acting(partial(Draft.read_again, is_confirmed=True), entry)
    elif draft.truth and draft.truth.found:
        named = {"truth_format": draft.truth.found[""].origin.format}
        answers[tr("Keep them as they are")] = editor.acting(Draft.changed, [draft.truth], named)
    with st.container(horizontal=True, gap="small"):
        for number, (label, action) in enumerate(answers.items()):
            kind: Any = "secondary" if number else "primary"
            st.button(label, key=editor.key(place, "side", number), on_click=action, type=kind)
