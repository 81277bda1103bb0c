"""A practice sheet with a box for each step's answer, and under it the solutions and the class set."""

from __future__ import annotations

from typing import Any

import streamlit as st

from dashboard.i18n.language import tr
from dashboard.lessons.drawing.nodes import node
from dashboard.lessons.exercises import MOST_SHEETS
from dashboard.lessons.exercises.answers import LONGEST, Step
from dashboard.lessons.exercises.class_set import class_set
from dashboard.lessons.exercises.problems import practice_problems
from dashboard.lessons.exercises.sheet import printable, worded
from dashboard.lessons.views.stage import show_picture
from dashboard.state import query, url
from dashboard.widgets.choices import url_number, url_toggle
from dashboard.widgets.saving import save_button, send_files
from metrics.core.zips import zipped

LAST_SHEET = 999_999


def show_exercises(*, presented: bool) -> None:
    seed = int(query.number(url.parameters(), "seed", 1, 1, LAST_SHEET))
    problems = practice_problems(seed)

    def download(label: str, kind: str) -> list[dict[str, Any]]:
        def content() -> bytes:
            return printable({str(seed): problems}, worked=kind == "key").encode()

        return save_button(label, content, f"{kind}-{seed}.html", key=f"print_{kind}")

    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        url_number(tr("Sheet number"), seed, key="seed", min_value=1, max_value=LAST_SHEET, width=170)
        files = download(tr("Sheet to print"), "sheet")
    for number, each in enumerate(worded(problems), start=1):
        problem, answers = st.columns([5, 4], gap="medium")
        with problem:
            picture = node("section.exercises", each.article(worked=url.is_on("solutions")))
            show_picture(picture, key=f"stage_exercises_{number}", presented=presented)
        with answers.container(horizontal=True, vertical_alignment="bottom"):
            steps = enumerate(each.problem.steps, start=1)
            slips = [_ask(step, f"typed_{seed}_{number}_{at}") for at, step in steps]
        answers.markdown("  \n".join(filter(None, slips)))
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        url_toggle(tr("Show the solutions"), key="solutions")
        files += download(tr("Worked key"), "key")
    send_files(files + _offer_class_set())


def _ask(step: Step, key: str) -> str:
    """Gives what is wrong with the answer, which needs more room than there is under its box."""
    typed, widget = url.read(key)[:LONGEST], url.widget_key(key)
    # Set on every run, it could undo an answer that is typed while the last one is checked.
    if st.session_state.get(widget, "") != typed:
        st.session_state[widget] = typed
    is_right, text = step.check(typed)
    sign = "" if not typed else " :green[✓]" if is_right else " :orange[✗]"
    st.text_input(
        step.name + sign,
        key=widget,
        width=115,
        autocomplete="off",
        on_change=lambda: url.write(key, st.session_state[widget].strip()[:LONGEST] or None),
    )
    return f":orange[✗] **{step.name}** · {text}" if typed and not is_right else ""


def _offer_class_set() -> list[dict[str, Any]]:
    count = int(query.number(url.parameters(), "students", 30, 1, MOST_SHEETS))
    with st.container(border=True):
        st.subheader(tr("Homework for a class"), anchor=False)
        st.markdown(
            tr(
                "A different sheet for each student, the keys apart, and the same set as a Moodle quiz. "
                "Each download is a new set that cannot be made again, so keep the file."
            )
        )
        with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
            url_number(tr("Students"), count, key="students", min_value=1, max_value=MOST_SHEETS, width=170)
            return save_button(tr("Make a class set"), lambda: zipped(class_set(count)), "class-set.zip")
