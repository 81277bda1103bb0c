"""The exercise generator."""

from __future__ import annotations

import streamlit as st

from dashboard.i18n.language import tr
from dashboard.lessons.exercises.sheet import exercises, printable
from dashboard.lessons.views.stage import show_picture
from dashboard.state import query, url
from dashboard.widgets.choices import url_number, url_toggle
from dashboard.widgets.tables import download

LAST_SHEET = 999_999


def show_exercises(*, presented: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        seed = int(query.number(url.parameters(), "seed", 1, 1, LAST_SHEET))
        url_number(tr("Sheet number"), seed, key="seed", min_value=1, max_value=LAST_SHEET, width=170)
        download(tr("Sheet to print"), lambda: printable(seed, worked=False), f"sheet-{seed}.html")
        download(tr("Worked key"), lambda: printable(seed, worked=True), f"key-{seed}.html")
        worked = url_toggle(tr("Show the solutions"), key="solutions")
    show_picture(exercises(seed, worked=worked), key="stage_exercises", presented=presented)
