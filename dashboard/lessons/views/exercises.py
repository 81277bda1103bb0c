"""The exercise generator, with a box for each step's answer."""

from __future__ import annotations

import uuid

import streamlit as st

from dashboard.i18n.language import tr
from dashboard.lessons.drawing.nodes import node
from dashboard.lessons.exercises.answers import Step
from dashboard.lessons.exercises.sheet import articles, printable
from dashboard.lessons.views.stage import show_picture
from dashboard.state import query, url
from dashboard.widgets.choices import url_number, url_toggle
from dashboard.widgets.saving import send_files

LAST_SHEET = 999_999


def show_exercises(*, presented: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        url_number(tr("Sheet number"), _seed(), key="seed", min_value=1, max_value=LAST_SHEET, width=170)
        for name, label in (("sheet", tr("Sheet to print")), ("key", tr("Worked key"))):
            st.button(
                label,
                key=f"print_{name}",
                type="tertiary",
                icon=":material/download:",
                on_click=_ask_for,
                args=(name,),
            )
        worked = url_toggle(tr("Show the solutions"), key="solutions")
        _send_files()
    for number, (article, steps) in enumerate(articles(_seed(), worked=worked)):
        problem, answers = st.columns([5, 4], gap="medium")
        with problem:
            show_picture(
                node("section.exercises", article), key=f"stage_exercises_{number}", presented=presented
            )
        with answers.container(horizontal=True, vertical_alignment="bottom"):
            slips = [_ask(step, f"typed_{_seed()}_{number}_{at}") for at, step in enumerate(steps)]
        answers.markdown("  \n".join(filter(None, slips)))


def _seed() -> int:
    return int(query.number(url.parameters(), "seed", 1, 1, LAST_SHEET))


def _ask(step: Step, key: str) -> str:
    """Gives what is wrong with the answer, which needs more room than there is under its box."""
    kept = st.session_state.setdefault("answers", {})
    typed = kept[key] = st.session_state.setdefault(key, kept.get(key, "")).strip()
    is_right, text = step.check(typed)
    sign = "" if not typed else " :green[✓]" if is_right else " :orange[✗]"
    st.text_input(step.name + sign, key=key, width=115, autocomplete="off")
    return f":orange[✗] **{step.name}** · {text}" if typed and not is_right else ""


def _ask_for(name: str) -> None:
    """A download button would give the sheet of the run before, where a number has only just been typed."""
    st.session_state["printed"] = [
        *st.session_state.get("printed", [])[-1:],
        {"serial": uuid.uuid4().hex, "kind": name},
    ]


def _send_files() -> None:
    files = st.session_state.get("printed", [])
    for file in files:
        if "text" not in file:
            file |= {
                "name": f"{file['kind']}-{_seed()}.html",
                "text": printable(_seed(), worked=file["kind"] == "key"),
            }
    send_files(files)
