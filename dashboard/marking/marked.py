"""A class's marks under the page's settings, kept for as long as its files are."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

from dashboard.state.homework import Batch, Homework
from metrics.core.natural_order import natural_key
from metrics.core.unique_names import numbered
from metrics.messages import InputError
from metrics.project import ReadingOptions, Upload
from metrics.project.marking.graders import ClassificationGrader, DetectionGrader, Grader, RetrievalGrader
from metrics.project.marking.marks import Mark, Marking, mark_all
from sample_data.submissions import STREET, sample_submissions


class Settings(NamedTuple):
    task: str
    protocol: str = "coco"
    iou: float = 0.5
    label: str | None = None
    positive: str | None = None


@dataclass
class Marked:
    settings: Settings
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
        return Marking(self.grader.task, self.grader.measure, tuple(in_order))


_latest: WeakKeyDictionary[Homework, Marked] = WeakKeyDictionary()


def marked(homework: Homework, settings: Settings) -> Marked:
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


def _grader(homework: Homework, settings: Settings) -> Grader:
    truth, options = list(homework.truth), ReadingOptions(**homework.options)
    if settings.task == "detection":
        return DetectionGrader(truth, options, (settings.protocol, None, None, None), iou=settings.iou)
    if settings.task == "classification":
        return ClassificationGrader(truth, options, settings.label, settings.positive)
    return RetrievalGrader(truth, options)
