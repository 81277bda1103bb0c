"""One submission's score. Only what a leaderboard and a feedback sheet need is kept."""

from __future__ import annotations

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from metrics.core.arrays import Floats, Ints
from metrics.core.groups import Groups
from metrics.core.half_samples import Estimate
from metrics.core.subset_scorer import check_metric
from metrics.core.uncertainty import Gap, mean_gap
from metrics.messages import InputError, Message, Notice, Repair, choose_among, examples
from metrics.options import Options
from metrics.project.draft import Draft
from metrics.project.inputs import Given
from metrics.project.loader import with_models, with_others, with_shared, with_truth
from metrics.project.task import SavedView, task_named
from metrics.readers.files.file import File

if TYPE_CHECKING:
    import pandas as pd

Model = TypeVar("Model")


@dataclass(frozen=True, eq=False)
class Grade:
    score: float
    numbers: dict[str, float]
    """Others that describe the submission. None counts the truth's labels."""
    content: str
    """A digest of the predictions, whatever their file's name, layout or order."""
    sample: Estimate | Floats
    """The score on random halves of the images, or on each row or query."""
    notices: tuple[Notice, ...] = ()
    by_class: pd.DataFrame | None = None
    errors: pd.DataFrame | None = None
    slices: list[dict[str, Any]] = field(default_factory=list)
    covers: Ints = field(default_factory=lambda: np.zeros(0, dtype=int))
    """Codes of what it answers for, such as images. Two files that share one are rivals, and not halves."""
    file: str = ""
    """The one that was marked, where there were several."""
    groups: Groups | None = None
    """Of the rows in `sample`."""

    def minus(self, other: Grade) -> Gap:
        if isinstance(self.sample, Estimate) and isinstance(other.sample, Estimate):
            return self.sample.minus(other.sample)
        return mean_gap(
            np.subtract(np.asarray(self.sample), np.asarray(other.sample), dtype=float), self.groups
        )


class Grader(ABC):
    """A task's way of scoring submissions against one truth."""

    measure: str
    """The key of the score."""
    metrics: Sequence[str] = ()
    """What else the score can be."""
    measure_name: Message | None = None
    """Where the key does not say all, as of mAP, which has a threshold."""
    notices: tuple[Notice, ...] = ()
    """About the truth."""
    rules: Message | None = None
    """How the scores were made, where there is a choice."""

    def __init__(self, draft: Draft[Any], options: Options, view: SavedView) -> None:
        """The draft has the truth, and any models of a saved project."""
        self.draft = replace(draft, entries=tuple(each for each in draft.entries if each.role != "model"))
        self.options, self.view = options, view
        if options.metric:
            check_metric(options.metric, self.metrics)

    @abstractmethod
    def grade(self, source: Any, repair: Mapping[str, Any]) -> Grade:
        """It depends on the truth, the options and this source, and never on another submission."""

    @abstractmethod
    def could_be_answer(self, file: File) -> bool:
        """Whether one of several files may be the answer or a part of it, though perhaps a faulty one."""

    def without_strays(self, files: list[File]) -> list[File]:
        """Without those that its reader would take for a part of the answer, such as a screenshot."""
        return files

    @property
    def settings(self) -> dict[str, Any]:
        """For the JSON."""
        return {}

    def joined(self, source: Any, repair: Mapping[str, Any]) -> Any:
        """The truth is read one way for all, whichever way would suit one submission."""
        options = Options(**self.options.of_models()).updated(repair)
        given = Given.of(source, options.encoding)
        draft = with_models(with_shared(self.draft, options), [given], options)
        for entry in draft.with_role("model"):
            check_one_column(entry.found, entry.choices.get("score", ()), entry.name)
        return draft.join(draft.with_role("model"))


def grader_for(task: str, truth: Any, options: Options) -> Grader:
    """A saved project gives its truth, with the options and the inputs that go with it."""
    kind = task_named(task)
    options.check_task(task)
    given = Given.of(truth, options.encoding, is_truth=True)
    draft = given.draft(kind) if given.saved else Draft(kind)
    draft = replace(draft, entries=tuple(draft.in_use))
    draft = with_others(with_truth(with_shared(draft, options), given, options), options)
    grader: Grader = kind.grader(draft, options, given.saved.views.get(task, {}) if given.saved else {})
    return grader


def check_one_column(models: Collection[str], columns: Collection[str], file: str | None) -> None:
    """A table with a column for each of several models is a question."""
    if len(models) > 1 and set(models) <= set(columns):
        raise which_column(models, file)


def which_column(names: Collection[str], file: str | None) -> InputError:
    repairs = [
        Repair({"score": [each]}, Message("Read the column “{column}”.", column=each)) for each in names
    ]
    problem = Message("Each of these columns could be the answer: {names}.", names=examples(names))
    return choose_among(problem, repairs, file=file)


def only_model(models: Mapping[str, Model]) -> Model:
    if len(models) != 1:
        raise InputError(
            Message("It holds these models: {names}.", names=examples(models)), Message("Hand in one.")
        )
    return next(iter(models.values()))


def content_digest(values: np.ndarray) -> str:
    """Empty for no predictions: two who hand in nothing have not copied."""
    return hashlib.sha256(values.tobytes()).hexdigest() if values.size else ""
