"""Grades in the files that Moodle and Canvas import."""

from __future__ import annotations

import codecs
import math
from collections import Counter

import pandas as pd

from dashboard.output.exports import to_csv
from metrics.messages import InputError, Message
from metrics.project.marking import Mark, Marking

PLATFORMS = {"moodle": "Moodle", "canvas": "Canvas"}


def platforms_in(marking: Marking) -> list[str]:
    return [each for each in PLATFORMS if _importable(marking, each)]


def only_platform(marking: Marking) -> str:
    if len(found := platforms_in(marking)) != 1:
        raise InputError(
            Message("Grades to import need scored students with the ids of one platform."),
            Message("Give the zip as Moodle or Canvas exports it, with its files' names unchanged."),
        )
    return found[0]


def grades_to_import(marking: Marking, platform: str, points: float) -> bytes:
    """Moodle's offline grading worksheet, or Canvas's gradebook. Neither's headings may be translated."""
    marks = _importable(marking, platform)
    names, ids = [each.student.name for each in marks], [each.student.id for each in marks]
    # Moodle skips a negative grade, which a MOTA can be.
    grades = [round(max(each.score, 0) * points, 2) for each in marks]
    if platform == "moodle":
        identifiers = [f"Participant {each}" for each in ids]
        columns = {
            "Identifier": identifiers,
            "Full name": names,
            "Grade": grades,
            "Last modified (grade)": "",
        }
    else:
        columns = {"Student": names, "ID": ids, "Section": "", "Boxscore": grades}
    return to_csv(pd.DataFrame(columns)).removeprefix(codecs.BOM_UTF8)


def _importable(marking: Marking, platform: str) -> list[Mark]:
    """An empty grade would erase one that is in Canvas already, and Canvas cannot import an anonymous id."""
    ids = Counter(mark.student.id for mark in marking.marks if mark.student.platform == platform)
    return [
        mark
        for mark in marking.marks
        if mark.student.platform == platform and (mark.student.id or "").isdecimal()
        if not math.isnan(mark.score) and ids[mark.student.id] == 1
    ]
