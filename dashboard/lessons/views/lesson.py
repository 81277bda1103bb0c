"""One lesson: its example beside its text, and its questions underneath."""

from __future__ import annotations

from collections.abc import Sequence

import streamlit as st

from dashboard.i18n.language import current_language, tr
from dashboard.lessons.course import LESSONS
from dashboard.lessons.prose import Prose, Question
from dashboard.lessons.views.replay import show_replay
from dashboard.lessons.views.stage import from_url, reset, show_example
from dashboard.state import url
from dashboard.widgets.choices import bound_to_url

CASE = "case"


def show_lesson(slug: str, prose: Prose, *, presented: bool) -> None:
    lesson = LESSONS[slug]
    if lesson.replay and url.read("replay"):
        show_replay(lesson.replay, presented=presented)
        return
    case = from_url(CASE, lesson.examples)
    cases = dict(zip(lesson.examples, prose.cases, strict=False))
    if cases:
        claims = bound_to_url({name: f"✗ {section.heading}" for name, section in cases.items()}, CASE, None)
        st.pills(tr("Claim"), required=True, label_visibility="collapsed", **claims)
    stage, words = (st.container(key="lesson_stage"), None) if presented else st.columns([15, 8], gap="large")
    with stage:
        show_example(lesson.examples[case], key=f"stage_{slug}_{case}", presented=presented)
    if words is not None:
        with words, st.container(key="lesson_prose"):
            if case in cases:
                st.subheader(f"✗ {cases[case].heading}")
            st.markdown(f"{prose.body}\n\n{cases[case].body if case in cases else ''}")
        label, icon = tr("Try this on your own data"), ":material/upload:"
        if lesson.replay:
            words.button(
                label, icon=icon, type="tertiary", key="replay", on_click=url.write, args=("replay", "1")
            )
        else:
            words.page_link(lesson.own_data_page, label=label, icon=icon)
    _show_questions(slug, prose.questions)


def reset_lesson(slug: str) -> None:
    reset(control for example in LESSONS[slug].examples.values() for control in example.controls)
    answers = st.session_state.get("answers", {})
    answers |= {key: None for key in answers if key.startswith(f"answer_{slug}_")}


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
