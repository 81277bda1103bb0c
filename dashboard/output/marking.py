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
from dashboard.output.text import number, plain_message
from metrics.core.unique_names import numbered
from metrics.project.marking import Mark, Marking

MOST_CLASSES = 12
"""So that a sheet stays one page."""


def headings(marking: Marking) -> dict[str, str]:
    score = "MAP" if marking.task == "retrieval" else heading(marking.measure)
    if marking.measure_name:
        score = plain_message(marking.measure_name)
    return {
        "rank": tr("Rank"),
        "tier": tr("Tier"),
        "name": tr("Submission"),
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
    table = marking.leaderboard().drop(columns="message")
    table["status"] = table["status"].map(status_name)
    return table.loc[:, (table.notna() & table.ne("")).any()]


def tier_note() -> str:
    return tr("Submissions in one tier are not clearly behind its best one on this test set (95% interval).")


def feedback_sheet(marking: Marking, mark: Mark, settings: str) -> str:
    """It shows rates alone: no label, no count of labels, and no other student."""
    report, titles = Report(tr("Feedback for {name}", name=mark.name)), headings(marking)
    report.paragraph(settings)
    facts: dict[str, object] = {tr("Status"): status_name(mark.status)}
    if mark.grade:
        facts[titles[marking.measure]] = number(mark.score)
        facts |= {heading(key): number(value) for key, value in mark.grade.numbers.items()}
    if mark.repaired:
        facts[tr("With the repair")] = number(mark.repaired.score)
    report.facts(facts)
    if mark.error and mark.finding:
        report.paragraph(mark.finding)
    grade = mark.grade or mark.repaired
    if grade and grade.errors is not None and grade.by_class is not None:
        if not mark.grade:
            report.paragraph(tr("The tables are for the repaired file."))
        report.heading(tr("What each error type costs"))
        errors = grade.errors.assign(type=grade.errors["type"].map(error_names()))
        report.table(
            errors.sort_values("cost", ascending=False),
            {"cost": tr("Gain in {metric} if it alone is fixed", metric=titles[marking.measure])},
        )
        report.heading(tr("Your weakest classes"))
        report.table(grade.by_class.sort_values("ap").head(MOST_CLASSES))
    report.notices(grade.notices if grade else ())
    return report.html()


def feedback_files(marking: Marking, settings: str) -> dict[str, str]:
    stems = numbered(re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", mark.name)[:60] for mark in marking.marks)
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
    table = marking.leaderboard().set_index("name").loc[[mark.name for mark in marking.marks]].reset_index()
    return table.assign(
        message=[plain_message(mark.message) if mark.message else "" for mark in marking.marks]
    )
