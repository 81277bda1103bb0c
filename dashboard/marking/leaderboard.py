"""The marks, their downloads, and why a submission has none."""

from __future__ import annotations

from functools import partial

import streamlit as st

from dashboard.i18n.language import tr
from dashboard.marking.choices import show_fault_of_truth, show_shared_questions, show_students_questions
from dashboard.marking.marked import MarkingChoices, marker_for, with_repairs
from dashboard.output import marking as shown
from dashboard.output.exports import to_csv
from dashboard.output.platform_grades import PLATFORMS, grades_to_import, platforms_in
from dashboard.output.text import for_markdown, markdown_message, plain_message, sentences
from dashboard.state import query, url
from dashboard.store.classes import Homework
from dashboard.widgets.choices import url_multiselect, url_number
from dashboard.widgets.notices import show_error, show_warnings
from dashboard.widgets.tables import download, show_table
from metrics.messages import InputError, examples
from metrics.project.marking import Marking


def show_marks(homework: Homework, settings: MarkingChoices) -> None:
    if not homework.truth:
        st.info(tr("Add the ground truth."), icon=":material/pending:")
        return
    try:
        found = marker_for(homework, settings)
    except InputError as error:
        show_fault_of_truth(homework, settings.task, error)
        return
    show_warnings(found.grader.notices)
    if not homework.batches:
        st.info(tr("Add the submissions."), icon=":material/pending:")
        return
    bundles, errors = found.listed(homework.batches)
    for fault in errors:
        show_error(fault)
    if not bundles:
        return
    bar = st.empty()
    as_given = found.marking(bundles, homework.choices, lambda share: bar.progress(share, tr("Marking…")))
    bar.empty()
    repairable = {mark.student.key: mark.name for mark in as_given.marks if mark.repaired}
    marking = with_repairs(as_given, url.names("repaired", repairable))
    rules = plain_message(found.grader.rules) if found.grader.rules else ""
    show_shared_questions(homework, (mark.error for mark in marking.marks if mark.error))
    _show_leaderboard(marking, rules)
    if homework.id:  # A choice would store the sample's students, and mix them with the teacher's.
        show_students_questions(homework, marking.marks)
    if repairable:
        url_multiselect(
            tr("Count the repaired score for"),
            repairable,
            key="repaired",
            placeholder=tr("Nobody"),
            width=420,
        )


def _show_imports(marking: Marking) -> None:
    if not (platforms := platforms_in(marking)):
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        points = query.number(url.parameters(), "points", 100.0, 0.0, 1e6)
        url_number(
            tr("Points for a score of 1"),
            points,
            key="points",
            min_value=0.0,
            step=1.0,
            format="%g",
            width=170,
        )
        for each in platforms:
            label = tr("Grades for {platform}", platform=PLATFORMS[each])
            # A click can come before the typed points do, so the file's name says which it has.
            name = f"grades-{each}-out-of-{points:g}.csv"
            download(label, partial(grades_to_import, marking, each, points), name)
        notes = [tr("Students without a score are left out.")] * (len(marking.ranked) < len(marking.marks))
        notes += [tr("It is not for Moodle's group submissions.")] * ("moodle" in platforms)
        st.caption(sentences(notes))


def _show_leaderboard(marking: Marking, rules: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(tr("Leaderboard"), width="content")
        st.caption(for_markdown(rules))
        download(tr("Grade book"), lambda: to_csv(shown.grade_book(marking)), "grade-book.csv")
        download(tr("Feedback sheets"), lambda: shown.feedback_zip(marking, rules), "feedback.zip")
    _show_imports(marking)
    if replaced := [mark.name for mark in marking.marks if mark.replaces_earlier]:
        st.info(
            tr(
                "The later submission has replaced the earlier one for {count} student: {names}.",
                "The later submission has replaced the earlier one for {count} students: {names}.",
                count=len(replaced),
                names=for_markdown(examples(replaced)),
            ),
            icon=":material/history:",
        )
    show_table(
        shown.leaderboard_table(marking), key="leaderboard", headings=shown.headings(marking), downloads=False
    )
    if len(marking.ranked) > 1:
        st.caption(shown.tier_note())
    for notice in marking.other_geometry:
        st.caption(markdown_message(notice))
    # A fault of the truth is everyone's, and is said once.
    by_finding: dict[str, list[str]] = {}
    for mark in marking.marks:
        if mark.finding:
            by_finding.setdefault(markdown_message(mark.finding), []).append(mark.name)
    if lines := [f"- **{for_markdown(examples(names))}** · {text}" for text, names in by_finding.items()]:
        st.markdown("\n".join(lines))
