"""The marks, their downloads, and why a submission has none."""

from __future__ import annotations

import streamlit as st

from dashboard.i18n.language import tr
from dashboard.marking.choices import show_fault_of_truth, show_shared_questions
from dashboard.marking.marked import MarkingChoices, marked, with_repairs
from dashboard.output import marking as shown
from dashboard.output.exports import to_csv
from dashboard.output.text import for_markdown, markdown_message, plain_message
from dashboard.state import url
from dashboard.state.homework import Homework
from dashboard.widgets.choices import url_multiselect
from dashboard.widgets.notices import show_warnings
from dashboard.widgets.tables import download, show_table
from metrics.messages import InputError, examples
from metrics.project.marking import Marking


def show_marks(homework: Homework, settings: MarkingChoices) -> None:
    if not homework.truth:
        st.info(tr("Add the ground truth."), icon=":material/pending:")
        return
    try:
        found = marked(homework, settings)
    except InputError as error:
        show_fault_of_truth(homework, settings.task, error)
        return
    show_warnings(found.grader.notices)
    if not homework.batches:
        st.info(tr("Add the submissions."), icon=":material/pending:")
        return
    bar = st.empty()
    as_given = found.marking(homework, lambda share: bar.progress(share, tr("Marking…")))
    bar.empty()
    repairable = {mark.name: mark.name for mark in as_given.marks if mark.repaired}
    marking = with_repairs(as_given, url.names("repaired", repairable))
    rules = plain_message(found.grader.rules) if found.grader.rules else ""
    show_shared_questions(homework, (mark.error for mark in marking.marks if mark.error))
    _show_leaderboard(marking, rules)
    if repairable:
        url_multiselect(
            tr("Count the repaired score for"),
            repairable,
            key="repaired",
            placeholder=tr("Nobody"),
            width=420,
        )


def _show_leaderboard(marking: Marking, rules: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(tr("Leaderboard"), width="content")
        st.caption(for_markdown(rules))
        download(tr("Grade book"), lambda: to_csv(shown.grade_book(marking)), "grade-book.csv")
        download(tr("Feedback sheets"), lambda: shown.feedback_zip(marking, rules), "feedback.zip")
    show_table(
        shown.leaderboard_table(marking), key="leaderboard", headings=shown.headings(marking), downloads=False
    )
    if len(marking.ranked) > 1:
        st.caption(shown.tier_note())
    # A fault of the truth is everyone's, and is said once.
    by_finding: dict[str, list[str]] = {}
    for mark in marking.marks:
        if mark.finding:
            by_finding.setdefault(markdown_message(mark.finding), []).append(mark.name)
    if lines := [f"- **{for_markdown(examples(names))}** · {text}" for text, names in by_finding.items()]:
        st.markdown("\n".join(lines))
