"""Classification: tables of true labels beside scores or predicted labels."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from metrics.classification.binary import DEFAULT_THRESHOLD
from metrics.classification.data import Predictions
from metrics.classification.evaluation import ClassificationResult, evaluate_classifiers
from metrics.messages import InputError, Message, Notice, Settings
from metrics.options import Options
from metrics.project.draft import Draft
from metrics.project.entry import Entry
from metrics.project.grading import Grade, Grader, content_digest, only_model
from metrics.project.inputs import nothing_to_score
from metrics.project.task import SavedView, Sides, Task, are_codes_of, require
from metrics.readers.classification.answers import AnswerKey
from metrics.readers.classification.formats import FORMATS
from metrics.readers.classification.reading import read_classifiers
from metrics.readers.files import limits


@dataclass(frozen=True, eq=False)
class Classifiers:
    models: dict[str, Predictions]

    @cached_property
    def result(self) -> ClassificationResult:
        return evaluate_classifiers(self.models.values())

    @property
    def notices(self) -> tuple[Notice, ...]:
        return tuple(dict.fromkeys(notice for each in self.models.values() for notice in each.notices))


class ClassificationGrader(Grader):
    """Accuracy, since every kind of table has it. A binary score is positive from 0.5 up."""

    measure = "accuracy"

    def __init__(self, draft: Draft[Any], options: Options, view: SavedView) -> None:
        super().__init__(draft, options, view)
        for name in options.of("point"):
            raise InputError(
                Message("Classifiers are marked without {option}.", option=Settings(name)),
                Message("Leave it out."),
            )
        if draft.truth:
            self.key = draft.truth.found[""]
            return
        saved = [each for entry in draft.with_role("model") for each in entry.models.values()]
        if not saved:
            raise nothing_to_score()
        self.key = AnswerKey.of(saved[0])
        if saved[0].binary and options.positive is None:
            self.options = options.updated({"positive": saved[0].classes[1]})

    def grade(self, source: Any, repair: Mapping[str, Any]) -> Grade:
        data = only_model(self.key.beside(source, self.options.updated(repair)))
        (model,) = evaluate_classifiers(data).models
        summary, predicted = model.summary(DEFAULT_THRESHOLD), model.predicted(DEFAULT_THRESHOLD)
        numbers = {key: summary.get(key, math.nan) for key in ("precision", "recall", "f1", "roc_auc")}
        content = content_digest(predicted if data.scores is None else data.scores.round(6))
        return Grade(summary["accuracy"], numbers, content, predicted == data.truth)


def _read(entry: Entry, source: Any, options: Options, choices: dict[str, Sequence[str]]) -> dict[str, Any]:
    """Only marking has a truth of its own."""
    return (
        {"": AnswerKey(source, options)}
        if entry.role == "truth"
        else read_classifiers(source, options, choices)
    )


def _join(sides: Sides) -> Classifiers:
    joined = Classifiers(sides.named_models())
    _ = joined.result  # It refuses models of different classes.
    return joined


def _check(saved: Predictions | Classifiers) -> None:
    if isinstance(saved, Classifiers):
        for name, each in saved.models.items():
            require(each.name == name)
            _check(each)
        _ = saved.result
        return
    rows, classes = len(saved.truth), len(saved.classes)
    limits.check_classes(classes, None)
    require(rows and classes == len(set(saved.classes)) and (classes == 2 or not saved.binary))
    require(are_codes_of(saved.truth, classes) and (saved.scores is not None or saved.predicted is not None))
    columns = (saved.predicted, saved.ids, saved.source_rows, *saved.fields.values())
    require(all(each is None or each.shape == (rows,) for each in columns))
    require(saved.predicted is None or are_codes_of(saved.predicted, classes))
    if saved.scores is not None:
        require(saved.scores.shape == ((rows,) if saved.binary else (rows, classes)))
        require(np.isfinite(saved.scores).all())


TASK = Task(
    key="classification",
    formats=FORMATS,
    roles={"model": Predictions, "truth": AnswerKey},
    joined=Classifiers,
    unnamed="model",
    read=_read,
    join=_join,
    evaluate=lambda joined, options, view: joined.result.where(options.where),
    grader=ClassificationGrader,
    check=_check,
    has_truth=False,
)
