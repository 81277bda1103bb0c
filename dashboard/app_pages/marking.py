"""A class's submissions: the leaderboard, the grade book and a sheet for each student."""

import streamlit as st

from dashboard.i18n.language import tr
from dashboard.lessons.views.marking_inputs import marked_class
from dashboard.output import marking as shown
from dashboard.output.exports import to_csv
from dashboard.output.text import for_markdown, markdown_message
from dashboard.widgets.tables import download, show_table

if marked := marked_class():
    marking, settings = marked
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(tr("Leaderboard"), width="content")
        st.caption(" · ".join(filter(None, (for_markdown(settings), shown.tier_note()))))
        download(tr("Grade book"), lambda: to_csv(shown.grade_book(marking)), "grade-book.csv")
        download(tr("Feedback sheets"), lambda: shown.feedback_zip(marking, settings), "feedback.zip")
    show_table(
        shown.leaderboard_table(marking), key="leaderboard", headings=shown.headings(marking), downloads=False
    )
    for mark in marking.marks:
        if mark.finding:
            st.markdown(f"**{for_markdown(mark.name)}** · {markdown_message(mark.finding)}")
