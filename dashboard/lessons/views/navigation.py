"""The bar above every page of the course."""

from __future__ import annotations

import streamlit as st

from dashboard.frontend import asset
from dashboard.i18n.language import current_language, tr
from dashboard.lessons.course import LESSONS
from dashboard.lessons.prose import Prose, read_prose
from dashboard.lessons.views.lesson import STEP, is_stepwise, reset_lesson
from dashboard.lessons.views.stage import from_url
from dashboard.state import url
from dashboard.widgets.streamlit_adapter import component

CHAPTERS = (*LESSONS, "exercises", "glossary")


def is_presented() -> bool:
    return url.read("present") == "1"


def go_to(chapter: str) -> None:
    """A link holds only what is on the page, so a lesson's values wait in the session until its next turn."""
    kept = _remember_values().get(chapter, {})
    step = kept.get(STEP, "1") if is_stepwise() else []
    url.apply_query(kept | {"lesson": chapter, "present": url.read_all("present"), STEP: step})


def _remember_values() -> dict[str, dict[str, str | list[str]]]:
    """Note this chapter's parameters, and give every chapter's."""
    left: dict[str, dict[str, str | list[str]]] = st.session_state.setdefault("left_lessons", {})
    left[from_url("lesson", CHAPTERS)] = url.current_query()
    return left


def show_bar(chapter: str, prose: Prose) -> None:
    # The visitor may leave for another page, which empties the URL.
    _remember_values()
    presented, at = is_presented(), CHAPTERS.index(chapter)
    sheets = ["course.css", *["presented.css"] * presented]
    st.html(f"<style>{''.join(map(asset, sheets))}</style>")
    with st.container(horizontal=True, vertical_alignment="center", key="lesson_bar"):
        with st.container(horizontal=True, vertical_alignment="center", key="lesson_title"):
            st.header(prose.title, anchor=False, width="content")
            st.markdown(prose.idea, width="content")
            component("clicker", js=asset("clicker.js"))(key="clicker", data=chapter, height=1, width=1)
        with st.container(horizontal=True, gap="xsmall", width="content", key="lesson_buttons"):
            _step_button(tr("Previous"), "chevron_left", at - 1)
            if not presented:
                _chapter_menu(chapter)
            _step_button(tr("Next"), "chevron_right", at + 1)
            if chapter in LESSONS:
                st.button(
                    tr("Reset"),
                    icon=":material/restart_alt:",
                    key="reset",
                    on_click=reset_lesson,
                    args=(chapter,),
                )
            if presented:
                st.button(
                    tr("Leave"),
                    icon=":material/fullscreen_exit:",
                    on_click=url.write,
                    args=("present", None),
                    shortcut="Esc",
                )
            else:
                st.button(tr("Present"), icon=":material/fullscreen:", key="present_on", on_click=_present)


def _present() -> None:
    url.write("present", "1")


def _step_button(label: str, icon: str, target: int) -> None:
    exists = 0 <= target < len(CHAPTERS)
    chapter = CHAPTERS[target % len(CHAPTERS)]
    st.button(
        label,
        icon=f":material/{icon}:",
        key=icon,
        disabled=not exists,
        on_click=go_to,
        args=(chapter,),
    )


def _chapter_menu(chapter: str) -> None:
    titles = {
        name: f"{number}. " * (name in LESSONS) + read_prose(name).title
        for number, name in enumerate(CHAPTERS, start=1)
    }
    key = f"chapter_{current_language.get()}"
    st.session_state[key] = chapter
    st.selectbox(
        tr("Lesson"),
        CHAPTERS,
        format_func=titles.__getitem__,
        key=key,
        on_change=lambda: go_to(st.session_state[key]),
        label_visibility="collapsed",
        filter_mode=None,
        width=205,
    )
