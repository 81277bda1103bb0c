"""The Marking page's settings, and the questions that its files raise."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import streamlit as st

from dashboard.i18n.language import tr, translate
from dashboard.marking.files import ask_for_files, change
from dashboard.marking.marked import MarkingChoices
from dashboard.output.option_titles import option_title
from dashboard.output.text import for_markdown, markdown_message
from dashboard.state import query, url
from dashboard.store.classes import Homework
from dashboard.task_pages import pages_of
from dashboard.widgets.choices import url_number, url_select, url_text
from dashboard.widgets.notices import show_error
from metrics.messages import InputError, Message, NeedsChoice, Repair, Settings, examples
from metrics.options import OPTIONS, Option, kinds, option_named
from metrics.project.marking import EVERYONE, Mark, is_for_truth, repairs_of
from metrics.project.task import TASKS, task_named

_MOST_QUESTIONS = 8


def show_settings() -> MarkingChoices:
    task = url_select(
        tr("Task"), {key: title.render(translate) for key, title in TASKS.items()}, key="task", width=150
    )
    return MarkingChoices(
        task, {name: _show_option(OPTIONS[name], task) for name in pages_of(task).marking_options}
    )


def _show_option(option: Option, task: str) -> Any:
    """None leaves it to the files. What is typed is checked with the other options."""
    title, key = option_title(option.name), option.name
    if option.choices:
        grader: Any = task_named(task).grader
        names = grader.metrics if key == "metric" else option.choices
        chosen = url_select(title, {"auto": tr("Automatic")} | {e: e for e in names}, key=key, width=140)
        return chosen if chosen in names else None
    if option.kind is kinds.OVERLAP:
        iou = query.number(url.parameters(), key, option.default, 0.05, 0.95)
        url_number(title, iou, key=key, min_value=0.05, max_value=0.95, step=0.05, width=140)
        return iou
    if option.kind.typed_as in (int, float):
        typed = query.number(url.parameters(), key, option.default, -1e6, 1e6) if url.read(key) else None
        value = None if typed is None else option.kind.typed_as(typed)
        step = 0.05 if option.kind is kinds.NUMBER else option.kind.typed_as(1)
        url_number(title, value, key=key, step=step, placeholder=tr("Automatic"), width=140)
        return value
    hint = "x1=left, y1=top" if option.kind is kinds.HEADINGS else tr("Automatic")
    return url_text(title, key=key, placeholder=hint, width=150).strip() or None


def show_fault_of_truth(homework: Homework, task: str, error: InputError) -> None:
    repairs = repairs_of(error)
    if repairs:
        show_error(InputError(error.problem, Message("Settle it below."), file=error.file, place=error.place))
    else:
        show_error(error)
    _offer(homework, repairs)
    if not (repairs or _ask_for_side_files([error])):
        st.caption(tr("Check that the task above is the one that these files are for."))
        if task == "detection" and isinstance(error, NeedsChoice):
            st.caption(tr("Or set its options on the Data page, press Save, and give that file here."))


def show_shared_questions(homework: Homework, errors: Iterable[InputError]) -> None:
    """What the teacher can settle for everyone: how the truth is read, and files that go with it."""
    errors = list(errors)
    repairs = {each.flags: each for error in errors for each in repairs_of(error) if is_for_truth(each)}
    _offer(homework, repairs.values())
    _ask_for_side_files(errors)


def show_options_in_use(homework: Homework) -> None:
    for option in homework.options:
        rest = {key: value for key, value in homework.options.items() if key != option}
        st.button(
            option_title(option),
            key=f"remove_{option}",
            icon=":material/close:",
            icon_position="right",
            help=tr("Remove"),
            on_click=partial(change, homework, options=rest),
        )


def show_students_questions(homework: Homework, marks: Sequence[Mark]) -> None:
    """Students who raise the same question share a row."""
    asked: dict[tuple[str, ...], list[Mark]] = {}
    for mark in (each for each in marks if each.offers):
        asked.setdefault(tuple(each.flags for each in mark.offers), []).append(mark)
    if asked or homework.choices:
        st.subheader(tr("Your choices"))
    for flags, alike in list(asked.items())[:_MOST_QUESTIONS]:
        _ask(homework, alike, hashlib.sha256(repr(flags).encode()).hexdigest()[:12])
    if (more := len(asked) - _MOST_QUESTIONS) > 0:
        st.caption(
            tr("{count} more question follows these.", "{count} more questions follow these.", count=more)
        )
    names = {mark.student.key: mark.name for mark in marks} | {EVERYONE: tr("Everyone who is asked this")}
    with st.container(horizontal=True, gap="small"):
        for number, (whose, made) in enumerate(homework.choices.items()):
            for at, changes in enumerate(made):
                rest = {**homework.choices, whose: [*made[:at], *made[at + 1 :]]}
                st.button(
                    f"{for_markdown(names.get(whose, whose))} · {Settings(changes).render(for_markdown)}",
                    key=f"forget_{number}_{at}",
                    icon=":material/close:",
                    icon_position="right",
                    help=tr("Remove"),
                    on_click=partial(change, homework, choices={k: v for k, v in rest.items() if v}),
                )


def _ask(homework: Homework, alike: Sequence[Mark], key: str) -> None:
    names = {mark.student.key: mark.name for mark in alike} | {EVERYONE: tr("Everyone who is asked this")}
    with st.container(horizontal=True, vertical_alignment="bottom", key=f"question_{key}"):
        whose = st.selectbox(
            tr("For {names}", names=for_markdown(examples((each.name for each in alike), 3))),
            list(names),
            len(alike) if len(alike) > 1 else 0,
            names.__getitem__,
            key=f"whose_{key}",
            width=260,
        )
        shown = [each for each in alike if whose in (each.student.key, EVERYONE)]
        for number, repair in enumerate(shown[0].offers):
            made = [*homework.choices.get(whose, ()), dict(repair.changes)]
            st.button(
                tr("Use {choice}", choice=Settings(repair.changes).render(for_markdown)),
                key=f"choose_{key}_{number}",
                # The evidence may be one student's score.
                help=markdown_message(repair.evidence) if len(shown) == 1 else None,
                on_click=partial(change, homework, choices={**homework.choices, whose: made}),
            )


def _offer(homework: Homework, repairs: Iterable[Repair]) -> None:
    for number, repair in enumerate(repairs):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button(
                tr("Use {choice}", choice=Settings(repair.changes).render(for_markdown)),
                key=f"repair_{number}",
                on_click=partial(change, homework, options={**homework.options, **repair.changes}),
            )
            st.markdown(markdown_message(repair.evidence))


def _ask_for_side_files(errors: Iterable[InputError]) -> bool:
    asked = {option for error in errors if isinstance(error, NeedsChoice) for option in error.options}
    wanted = sorted(name for name in asked if (row := option_named(name)) and row.kind.holds)
    for column, option in zip(st.columns(max(len(wanted), 2)) if wanted else (), wanted, strict=False):
        with column.container(key=f"upload_{option}"):
            label = tr("{option}, for all submissions", option=option_title(option))
            ask_for_files(label, option)
    return bool(wanted)
