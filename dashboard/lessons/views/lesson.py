"""One lesson: its example beside its text, and its questions underneath."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from dashboard.i18n.language import current_language, tr
from dashboard.lessons.course import LESSONS
from dashboard.lessons.prose import Prose, Question
from dashboard.lessons.views.replay import show_replay
from dashboard.lessons.views.stage import from_url, reset, show_example
from dashboard.state import query, url
from dashboard.widgets.choices import bound_to_url, url_toggle

ASIDE, CASE, STEP = "aside", "case", "step"


def is_stepwise() -> bool:
    """The course starts so. A link to a lesson shows all of it, unless the link has a step."""
    return bool(url.read(STEP)) or not url.read("lesson")


def show_lesson(slug: str, prose: Prose, *, presented: bool, go_on: Callable[[], None]) -> None:
    """`go_on` opens the next lesson."""
    lesson = LESSONS[slug]
    if lesson.replay and url.read("replay"):
        show_replay(lesson.replay, presented=presented)
        return
    case = from_url(CASE, lesson.examples)
    cases = {} if lesson.aside else dict(zip(lesson.examples, prose.cases, strict=False))
    aside = prose.cases[0] if lesson.aside and prose.cases else None
    if cases:
        claims = bound_to_url({name: f"✗ {section.heading}" for name, section in cases.items()}, CASE, None)
        st.pills(tr("Claim"), required=True, label_visibility="collapsed", **claims)
    stage, words = (st.container(key="lesson_stage"), None) if presented else st.columns([15, 8], gap="large")
    paragraphs = prose.body.split("\n\n")
    last = 1 if presented or cases else len(paragraphs)
    step = round(query.number(url.parameters(), STEP, 1, 1, last)) if is_stepwise() and last > 1 else None
    hidden = {name for name, first in lesson.reveals.items() if step and step < min(first, last)}
    shows_aside = step in (None, last) and url.is_on(ASIDE)
    if lesson.aside and not shows_aside:
        hidden.add(lesson.aside)
    with stage:
        show_example(lesson.examples[case], key=f"stage_{slug}_{case}", presented=presented, hidden=hidden)
    if words is not None:
        if step:
            # Above the text, so that Continue stays under the pointer.
            with words:
                _show_step_buttons(step, last, go_on)
        with words, st.container(key="lesson_prose" if step in (None, last) else "lesson_step"):
            if case in cases:
                st.subheader(f"✗ {cases[case].heading}")
            body = paragraphs[step - 1] if step else prose.body
            if aside and shows_aside:
                body = aside.body
            st.markdown(f"{body}\n\n{cases[case].body if case in cases else ''}")
        if step and step < last:
            return
        links = words.container(horizontal=True, vertical_alignment="center")
        if not step and last > 1:
            links.button(
                tr("Step by step"),
                icon=":material/footprint:",
                type="tertiary",
                key="stepwise",
                on_click=_go_to_step,
                args=(1,),
            )
        label, icon = tr("Try this on your own data"), ":material/upload:"
        if lesson.replay:
            links.button(
                label, icon=icon, type="tertiary", key="replay", on_click=url.write, args=("replay", "1")
            )
        else:
            links.page_link(lesson.own_data_page, label=label, icon=icon)
    if aside:
        with words or st.container():
            url_toggle(aside.heading, key=ASIDE)
    _show_questions(slug, prose.questions)


def reset_lesson(slug: str) -> None:
    reset(control for example in LESSONS[slug].examples.values() for control in example.controls)
    url.write(ASIDE, None)
    answers = st.session_state.get("answers", {})
    answers |= {key: None for key in answers if key.startswith(f"answer_{slug}_")}


def _show_step_buttons(step: int, last: int, go_on: Callable[[], None]) -> None:
    def button(label: str, key: str, target: int | None, **looks: Any) -> None:
        st.button(label, key=key, on_click=_go_to_step, args=(target,), **looks)

    with st.container(horizontal=True, vertical_alignment="center"):
        button(tr("Back"), "step_back", step - 1, disabled=step == 1)
        if step < last:
            button(tr("Continue"), "step_on", step + 1, type="primary")
        else:
            st.button(tr("Next lesson"), key="next_lesson", on_click=go_on)
        st.caption(f"{step} / {last}", width="content")
        button(tr("Show everything"), "complete", None, type="tertiary")


def _go_to_step(step: int | None) -> None:
    url.write("lesson", from_url("lesson", LESSONS))
    url.write(STEP, None if step is None else str(step))


def _keep_answer(name: str, widget: str) -> None:
    st.session_state["answers"][name] = st.session_state[widget]


def _show_questions(slug: str, questions: Sequence[Question]) -> None:
    if not questions:
        return
    with st.container(key="lesson_questions"):
        st.subheader(tr("Check yourself"))
        for number, (column, question) in enumerate(
            zip(st.columns(len(questions), border=True), questions, strict=True)
        ):
            # Kept apart from the widget, which is forgotten with its lesson or its language.
            answers, name = st.session_state.setdefault("answers", {}), f"answer_{slug}_{number}"
            key = f"{name}_{current_language.get()}"
            st.session_state[key] = answers.get(name)
            answer = column.radio(
                question.text,
                range(len(question.options)),
                index=None,
                format_func=question.options.__getitem__,
                key=key,
                on_change=_keep_answer,
                args=(name, key),
            )
            if answer in question.right:
                column.success(tr("**Right** · {why}", why=question.explanation), icon=":material/check:")
            elif answer is not None:
                column.warning(tr("**Not quite** · {why}", why=question.explanation), icon=":material/close:")
