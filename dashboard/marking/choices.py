"""The Marking page's settings, and the questions that its files raise."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import fields
from functools import partial
from typing import Any

import streamlit as st

from dashboard.i18n.language import tr
from dashboard.marking.files import ask_for_files, change
from dashboard.marking.marked import Settings
from dashboard.output.option_titles import option_title
from dashboard.output.text import for_markdown, markdown_message
from dashboard.state import query, url
from dashboard.state.homework import Homework
from dashboard.widgets.choices import url_number, url_select, url_text
from dashboard.widgets.notices import show_error
from metrics import messages
from metrics.detection.protocols import PROTOCOLS
from metrics.messages import InputError, Message, NeedsChoice, Repair
from metrics.project import ReadingOptions

_OPTIONS = {each.name for each in fields(ReadingOptions)}
_SIDE_FILES = ("class_names", "truth_class_names", "images", "image_sizes")
_OF_THE_TRUTH = ("truth_", "split")


def show_settings() -> Settings:
    tasks = {
        "detection": tr("Detection"),
        "classification": tr("Classification"),
        "retrieval": tr("Retrieval"),
    }
    task = url_select(tr("Task"), tasks, key="task", width=170)
    if task == "detection":
        protocol = url_select(tr("Protocol"), {name: name for name in PROTOCOLS}, key="protocol", width=170)
        iou = query.number(url.parameters(), "iou", 0.5, 0.05, 0.95)
        url_number("IoU", iou, key="iou", min_value=0.05, max_value=0.95, step=0.05, width=150)
        return Settings(task, protocol, iou)
    if task == "classification":
        label, positive = (
            url_text(option_title(key), key=key, placeholder=tr("Automatic"), width=170).strip() or None
            for key in ("label", "positive")
        )
        return Settings(task, label=label, positive=positive)
    return Settings(task)


def show_fault_of_truth(homework: Homework, task: str, error: InputError) -> None:
    repairs = [each for each in _repairs(error) if _OPTIONS.issuperset(each.changes)]
    if repairs:
        show_error(InputError(error.problem, Message("Settle it below."), file=error.file, place=error.place))
    else:
        show_error(error)
    _offer(homework, repairs)
    if not (repairs or _ask_for_side_files(homework, [error])):
        st.caption(tr("Check that the task above is the one that these files are for."))
        if task == "detection" and isinstance(error, NeedsChoice):
            st.caption(tr("Or set its options on the Data page, press Save, and give that file here."))


def show_shared_questions(homework: Homework, errors: Iterable[InputError]) -> None:
    """What the teacher can settle for everyone: how the truth is read, and files that go with it."""
    errors = list(errors)
    repairs = {
        each.flags: each
        for error in errors
        for each in _repairs(error)
        if all(option.startswith(_OF_THE_TRUTH) for option in each.changes)
    }
    _offer(homework, repairs.values())
    _ask_for_side_files(homework, errors)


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


def _repairs(error: InputError) -> tuple[Repair, ...]:
    if not isinstance(error, NeedsChoice):
        return ()
    if error.options == ("skip_invalid",):
        return (Repair({"skip_invalid": True}, Message("The bad records are left out.")),)
    return error.repairs


def _offer(homework: Homework, repairs: Iterable[Repair]) -> None:
    for number, repair in enumerate(repairs):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button(
                tr("Use {choice}", choice=messages.Settings(repair.changes).render(for_markdown)),
                key=f"repair_{number}",
                on_click=partial(change, homework, options={**homework.options, **repair.changes}),
            )
            st.markdown(markdown_message(repair.evidence))


def _ask_for_side_files(homework: Homework, errors: Iterable[InputError]) -> bool:
    def receive(option: str, files: Any) -> None:
        change(homework, options={**homework.options, option: files})

    asked = {option for error in errors if isinstance(error, NeedsChoice) for option in error.options}
    wanted = [option for option in _SIDE_FILES if option in asked]
    for column, option in zip(st.columns(max(len(wanted), 2)) if wanted else (), wanted, strict=False):
        with column.container(key=f"upload_{option}"):
            label = tr("{option}, for all submissions", option=option_title(option))
            ask_for_files(label, option, partial(receive, option))
    return bool(wanted)
