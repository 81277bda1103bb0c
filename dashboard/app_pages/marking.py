"""A class's submissions: the leaderboard, the grade book and a sheet for each student."""

import streamlit as st

from dashboard.i18n.language import tr
from dashboard.marking.choices import show_options_in_use, show_settings
from dashboard.marking.files import current_homework, keep_settings, show_delete, show_files, show_own_classes
from dashboard.marking.leaderboard import show_marks
from dashboard.marking.marked import sample_homework
from dashboard.store.classes import Homework

homework = current_homework()
with st.container(horizontal=True, vertical_alignment="bottom"):
    settings = show_settings()
if homework:
    with st.container(horizontal=True, vertical_alignment="center"):
        show_options_in_use(homework)
        show_delete(homework)
    keep_settings(homework)
else:
    show_own_classes()
    if settings.task == "detection":
        st.caption(tr("Until you add files, this is a synthetic class on the street sample."))
show_files(homework or Homework())
show_marks(homework or (sample_homework() if settings.task == "detection" else Homework()), settings)
