"""The top line, with the task and the questions that it answers, and a question's pages under it."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

import streamlit as st

from dashboard.frontend import asset
from dashboard.i18n.language import later, tr, translate
from dashboard.state.session import current_draft
from dashboard.task_pages import QUESTIONS, Page, pages_of
from metrics.project.task import TASKS

TEACHING = {
    "learn": Page(
        later("Learn"), later("Lessons with pictures that you can move, exercises and a glossary.")
    ),
    "marking": Page(later("Marking"), later("Score a class's submissions against one truth.")),
}
SECTIONS: dict[str, Mapping[str, Page]] = {
    **{task: pages_of(task).pages for task in TASKS},
    **{name: {name: page} for name, page in TEACHING.items()},
    "": {"projects": Page(later("Projects"), later("Your uploads, to open, rename or delete."))},
}
"""By the task whose view the URL holds there."""
PAGES = {name: page for section in SECTIONS.values() for name, page in section.items()}


def script(name: str) -> str:
    return str(Path("app_pages", f"{name}.py"))


def address_of(name: str) -> str:
    """Streamlit serves the first page at the root alone."""
    return "" if name == next(iter(PAGES)) else name


def show_top_line(task: str, current: str) -> None:
    st.logo(asset("icon.svg"))
    st.html('<b class="brand">Boxscore</b>')
    with st.container(
        horizontal=True, gap="xxsmall", vertical_alignment="center", key="top", width="content"
    ):
        _show_tasks(task, current)
        with st.container(horizontal=True, gap="xxsmall", key="questions", width="content"):
            for question, title in QUESTIONS.items():
                if names := _answering(task, question):
                    _link(names[0], translate(title), is_current=current in names)
        with st.container(horizontal=True, gap="xxsmall", key="teaching", width="content"):
            for name in TEACHING if current in TEACHING else ["learn"]:
                _link(name, translate(TEACHING[name].title), is_current=name == current)


def show_pages(task: str, current: str) -> None:
    """Those that answer the same question as this one."""
    with st.container(horizontal=True, gap=None, key="pages", width="content"):
        for name in _answering(task, PAGES[current].question):
            suits = PAGES[name].suits
            if not suits or name == current or ((data := current_draft(task).scored.result) and suits(data)):
                _link(name, translate(PAGES[name].title), is_current=name == current)


def _show_tasks(task: str, current: str) -> None:
    label = TASKS[task].render(translate) if task in TASKS else tr("Choose a task")
    # A new key for each page, or the menu would stay open over the page that it led to.
    menu = st.container(key="task_menu", width="content").popover(label, key=f"tasks_on_{current}")
    with menu, st.container(key="tasks", gap=None, width=330):
        for key, title in TASKS.items():
            _link(next(iter(SECTIONS[key])), title.render(translate), is_current=key == task)
            st.caption(translate(pages_of(key).about))
        st.divider()
        for name in ("marking", "projects"):
            _link(name, translate(PAGES[name].title), is_current=name == current)
            st.caption(translate(PAGES[name].about))


def _answering(task: str, question: str) -> list[str]:
    return [name for name, page in SECTIONS[task].items() if question and page.question == question]


def _link(name: str, label: str, *, is_current: bool) -> None:
    st.page_link(script(name), label=f"**{label}**" if is_current else label)
