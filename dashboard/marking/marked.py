"""A class's marks under the page's settings, kept for as long as its files are."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from dashboard.state.homework import Batch, Homework
from metrics.core.natural_order import natural_key
from metrics.core.unique_names import numbered
from metrics.messages import InputError
from metrics.options import Options, options_of
from metrics.project import Upload
from metrics.project.grading import Grader, grader_for
from metrics.project.marking import Mark, Marking, mark_all
from sample_data.submissions import STREET, sample_submissions


class MarkingChoices(NamedTuple):
    task: str
    options: dict[str, Any]


@dataclass
class Marked:
    settings: MarkingChoices
    grader: Grader
    by_batch: dict[Batch, tuple[Mark, ...]] = field(default_factory=dict)

    def marking(self, homework: Homework, progress: Callable[[float], object]) -> Marking:
        """Only the batches that are new are read."""
        marks: list[Mark] = []
        for batch in homework.batches:
            if batch not in self.by_batch:
                try:
                    self.by_batch[batch] = mark_all(self.grader, batch, progress=progress).marks
                except InputError as error:
                    self.by_batch[batch] = (Mark(batch[0].name, error=error.with_traceback(None)),)
            marks += self.by_batch[batch]
        names = numbered(mark.name for mark in marks)
        named = (replace(mark, name=name) for mark, name in zip(marks, names, strict=True))
        in_order = sorted(named, key=lambda mark: natural_key(mark.name))
        return Marking(self.settings.task, self.grader.measure, tuple(in_order), self.grader.measure_name)


_latest: WeakKeyDictionary[Homework, Marked] = WeakKeyDictionary()


def marked(homework: Homework, settings: MarkingChoices) -> Marked:
    """A reload, or a late submission, marks nothing again."""
    for other, found in list(_latest.items()):
        if other.truth is homework.truth and other.options == homework.options:
            # Each holds the truth as it was read, so one is kept for all versions of a class.
            _latest.pop(other, None)
            if found.settings == settings:
                _latest[homework] = found
                return found
    found = _latest[homework] = Marked(settings, _grader(homework, settings))
    return found


def with_repairs(marking: Marking, names: list[str]) -> Marking:
    """The named submissions count as repaired."""
    marks = (
        replace(mark, grade=mark.repaired, error=None) if mark.name in names else mark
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
    return grader_for(settings.task, list(homework.truth), Options(**options).updated(settings.options))
