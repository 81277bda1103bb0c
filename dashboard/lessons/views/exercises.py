"""The exercise generator."""

from __future__ import annotations

import streamlit as st

from dashboard.i18n.language import tr
from dashboard.lessons.exercises.sheet import exercises, printable
from dashboard.lessons.views.stage import show_picture
from dashboard.widgets.tables import download


def show_exercises(*, presented: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        seed = st.number_input(tr("Sheet number"), 1, 999_999, key="seed", bind="query-params", width=170)
        download(tr("Sheet to print"), lambda: printable(seed, worked=False), f"sheet-{seed}.html")
        download(tr("Worked key"), lambda: printable(seed, worked=True), f"key-{seed}.html")
        worked = st.toggle(tr("Show the solutions"))
    show_picture(exercises(seed, worked=worked), key="stage_exercises", presented=presented)
