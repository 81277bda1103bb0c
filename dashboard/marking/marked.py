"""A class's marks under the page's settings, remembered for as long as its files are open."""

from __future__ import annotations

from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from dashboard.store.classes import Homework
from metrics.options import OPTIONS, Options, kinds, options_of
from metrics.project import Upload
from metrics.project.grading import Grader, grader_for
from metrics.project.marking import Marker, Marking
from sample_data.submissions import STREET, sample_submissions


class MarkingChoices(NamedTuple):
    task: str
    options: dict[str, Any]


_latest: WeakKeyDictionary[Homework, tuple[MarkingChoices, Marker]] = WeakKeyDictionary()


def marker_for(homework: Homework, settings: MarkingChoices) -> Marker:
    """A reload, or a late submission, marks nothing again."""
    marker = None
    for other, (before, earlier) in list(_latest.items()):
        if other.truth is homework.truth and other.options == homework.options:
            # Each holds the truth as it was read, so one is kept for all versions of a class.
            _latest.pop(other, None)
            if before == settings:
                marker = earlier
    marker = marker or Marker(_grader(homework, settings))
    _latest[homework] = settings, marker
    return marker


def with_repairs(marking: Marking, keys: list[str]) -> Marking:
    """These students' submissions count as repaired."""
    marks = (
        replace(mark, grade=mark.repaired, error=None) if mark.student.key in keys else mark
        for mark in marking.marks
    )
    return replace(marking, marks=tuple(marks))


@cache
def sample_homework() -> Homework:
    truth = Upload("ground_truth.json", (STREET / "ground_truth.json").read_bytes())
    return Homework((truth,), (tuple(Upload(*each) for each in sample_submissions().items()),))


def _grader(homework: Homework, settings: MarkingChoices) -> Grader:
    known = options_of([settings.task])
    options = {name: value for name, value in homework.options.items() if name in known}
    for name, value in ((name, value) for name, value in settings.options.items() if value is not None):
        if (option := OPTIONS[name]).kind is kinds.HEADINGS:
            value = option.checked([each.strip() for each in value.split(",")], name, is_typed=True)
        options[name] = value
    return grader_for(settings.task, list(homework.truth), Options(**options))
