"""The Marking page's settings, and the questions that its files raise."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import Any

import streamlit as st

from dashboard.i18n.language import tr, translate
from dashboard.marking.files import ask_for_files, change
from dashboard.marking.marked import MarkingChoices
from dashboard.output.option_titles import option_title
from dashboard.output.text import for_markdown, markdown_message
from dashboard.state import query, url
from dashboard.state.homework import Homework
from dashboard.task_pages import pages_of
from dashboard.widgets.choices import url_number, url_select, url_text
from dashboard.widgets.notices import show_error
from metrics.messages import InputError, Message, NeedsChoice, Repair, Settings
from metrics.options import OPTIONS, Option, Options, option_named
from metrics.project.marking import repairs_of
from metrics.project.task import TASKS


def show_settings() -> MarkingChoices:
    task = url_select(
        tr("Task"), {key: title.render(translate) for key, title in TASKS.items()}, key="task", width=170
    )
    return MarkingChoices(
        task, {name: _show_option(OPTIONS[name]) for name in pages_of(task).marking_options}
    )


def _show_option(option: Option) -> Any:
    title, key = option_title(option.name), option.name
    if option.choices:
        titles = {"auto": tr("Automatic")} | {name: name for name in option.choices}
        chosen = url_select(title, titles, key=key, width=170)
        return chosen if chosen in option.choices else None
    if option.kind.typed_as is float:
        value = query.number(url.parameters(), key, option.default, 0.05, 0.95)
        url_number(title, value, key=key, min_value=0.05, max_value=0.95, step=0.05, width=150)
        return value
    return url_text(title, key=key, placeholder=tr("Automatic"), width=170).strip() or None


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
    repairs = {
        each.flags: each
        for error in errors
        for each in repairs_of(error)
        if len(Options(**each.changes).of_truth_alone()) == len(each.changes)
    }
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
