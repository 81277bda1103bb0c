"""A class's leaderboard, and each student's sheet of feedback."""

from __future__ import annotations

import io
import re
import zipfile

import pandas as pd

from dashboard.i18n.language import tr
from dashboard.output.column_titles import heading
from dashboard.output.error_names import error_names
from dashboard.output.report.document import Report
from dashboard.output.text import number, plain_message, sentences
from metrics.core.unique_names import numbered
from metrics.messages import InputError, Message, option_wording
from metrics.project.marking import Mark, Marking, repairs_of

MOST_CLASSES = 12
"""So that a sheet stays one page."""
_FOR_THE_TEACHER = ("other_geometry", "other_protocol", "lvis_lists_missing", "sigmas_assumed")
_AN_OPTION = "\0"
_SENTENCE_END = re.compile(r"(?<=\. )|(?<=。)")


def headings(marking: Marking) -> dict[str, str]:
    score = "MAP" if marking.task == "retrieval" else heading(marking.measure)
    if marking.measure_name:
        score = plain_message(marking.measure_name)
    return {
        "rank": tr("Rank"),
        "tier": tr("Tier"),
        "name": tr("Student"),
        "student_id": tr("Id"),
        "file": tr("File"),
        "status": tr("Status"),
        marking.measure: score,
        f"{marking.measure}_with_repair": tr("With the repair"),
        "identical_to": tr("Identical to"),
    }


def status_name(status: str) -> str:
    return {"scored": tr("scored"), "needs_choice": tr("needs a choice"), "unreadable": tr("unreadable")}[
        status
    ]


def leaderboard_table(marking: Marking) -> pd.DataFrame:
    """For reading: without the messages and the columns that are empty."""
    table = marking.leaderboard().drop(columns=["message", "replaces_earlier"], errors="ignore")
    table = table.fillna({"student_id": "", "file": ""})
    table["status"] = table["status"].map(status_name)
    return table.loc[:, (table.notna() & table.ne("")).any()]


def tier_note() -> str:
    return tr(
        "Students in one tier are not clearly behind its best one on this test set (95% intervals that allow "
        "for the size of the class)."
    )


def for_student(message: Message) -> str:
    """Without its sentences about options, which only the teacher can set."""
    before = option_wording.set(lambda *_: _AN_OPTION)
    try:
        text = plain_message(message)
    finally:
        option_wording.reset(before)
    return "".join(each for each in _SENTENCE_END.split(text) if _AN_OPTION not in each).strip()


def _advice(mark: Mark) -> str:
    assert mark.error
    if mark.status != "needs_choice":
        step = "" if for_student(mark.error.remedy) else tr("Hand in a corrected file, or ask your teacher.")
        return sentences([for_student(mark.error.as_message()), step])
    if not mark.offers and repairs_of(mark.error):
        return tr("Your mark waits for a choice of your teacher's. You need not change anything.")
    if any("answer" in each.changes or "score" in each.changes for each in mark.offers):
        step = tr("Hand in only the one that should count, or tell your teacher which it is.")
    else:
        step = tr("Hand in a corrected file, or ask your teacher.")
    error = mark.error
    remedy = mark.repair.evidence if mark.repair else error.remedy
    told = InputError(error.problem, remedy, file=error.file, place=error.place)
    return sentences([for_student(told.as_message()), step])


def feedback_sheet(marking: Marking, mark: Mark, settings: str) -> str:
    """It shows rates alone: no label, no count of labels, and no other student."""
    report, titles = Report(tr("Feedback for {name}", name=mark.student.name)), headings(marking)
    if settings:
        report.paragraph(settings)
    facts: dict[str, object] = {tr("Id"): mark.student.id} if mark.student.id else {}
    facts[tr("Status")] = status_name(mark.status)
    if mark.grade and mark.grade.file:
        facts[tr("File")] = mark.grade.file
    if mark.grade:
        facts[titles[marking.measure]] = number(mark.score)
        facts |= {heading(key): number(value) for key, value in mark.grade.numbers.items()}
    if mark.repaired:
        facts[tr("With the repair")] = number(mark.repaired.score)
    report.facts(facts)
    if mark.error:
        report.paragraph(_advice(mark))
    grade = mark.grade or mark.repaired
    if grade and grade.by_class is not None and not mark.grade:
        report.paragraph(tr("The tables are for the repaired file."))
    if grade and grade.errors is not None:
        report.heading(tr("What each error type costs"))
        errors = grade.errors.assign(type=grade.errors["type"].map(error_names()))
        report.table(
            errors.sort_values("cost", ascending=False),
            {"cost": tr("Gain in {metric} if it alone is fixed", metric=titles[marking.measure])},
        )
    if grade and grade.by_class is not None:
        report.heading(tr("Your weakest classes"))
        report.table(grade.by_class.sort_values(grade.by_class.columns[1]).head(MOST_CLASSES))
    notices = (for_student(e) for e in (grade.notices if grade else ()) if e.code not in _FOR_THE_TEACHER)
    if told := list(filter(None, notices)):
        report.heading(tr("Notices"))
        report.bullets(told)
    return report.html()


def feedback_files(marking: Marking, settings: str) -> dict[str, str]:
    students = (mark.student for mark in marking.marks)
    names = ("_".join(filter(None, (each.name[:60], each.id))) for each in students)
    stems = numbered(re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", name) for name in names)
    return {
        f"{stem}.html": feedback_sheet(marking, mark, settings)
        for stem, mark in zip(stems, marking.marks, strict=True)
    }


def feedback_zip(marking: Marking, settings: str) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, sheet in feedback_files(marking, settings).items():
            archive.writestr(name, sheet)
    return packed.getvalue()


def grade_book(marking: Marking) -> pd.DataFrame:
    """In name order, with the messages in the reader's language."""
    table = marking.leaderboard(by_rank=False)
    table = table[["name", *table.columns.drop("name")]]
    return table.assign(
        message=[plain_message(mark.message) if mark.message else "" for mark in marking.marks]
    )
