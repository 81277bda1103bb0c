"""The Help menu: what this page is for, how to go on, and the samples' files."""

from __future__ import annotations

import streamlit as st

from dashboard.i18n.language import later, tr, translate
from dashboard.state.startup import zipped_samples
from dashboard.task_pages import pages_of
from dashboard.widgets.live import redrawn_after_drag
from dashboard.widgets.navigation import PAGES, script
from dashboard.widgets.tables import download
from metrics.project.task import TASKS

_TIPS = (
    later("Point at an underlined word for its meaning, and click it for its lesson."),
    later("The address holds all that you see, so you can send it, and Back undoes a step."),
)


def show_help(task: str, current: str) -> None:
    page = PAGES[current]
    menu = st.container(key="help", width="content").popover(
        tr("Help"), icon=":material/help:", type="tertiary", key=f"help_on_{current}"
    )
    with menu, st.container(width=420, gap="xsmall", key="help_menu"):
        st.markdown(f"**{translate(page.title)}**  \n{translate(page.about)}")
        if task in TASKS:
            st.markdown("\n".join(f"- {translate(tip)}" for tip in (*pages_of(task).tips, *_TIPS)))
        st.page_link(
            script("learn"),
            label=tr("What the words mean"),
            icon=":material/dictionary:",
            query_params={"lesson": "glossary"},
        )
        st.page_link(script("learn"), label=tr("Learn the metrics step by step"), icon=":material/school:")
        redrawn_after_drag(
            lambda: download(tr("The samples' files, to try or to copy"), zipped_samples, "sample_data.zip"),
            "sample_files",
        )
