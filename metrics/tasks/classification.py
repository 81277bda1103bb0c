"""Classification: tables of true labels beside scores or predicted labels."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from metrics.classification.binary import DEFAULT_THRESHOLD
from metrics.classification.data import Predictions
from metrics.classification.evaluation import ClassificationResult, evaluate_classifiers, right_rows
from metrics.core import lazy_pandas as pd
from metrics.core.arrays import is_data_frame
from metrics.core.groups import Groups
from metrics.messages import InputError, Message, Notice, Repair, Settings, choose_among
from metrics.options import OPTIONS, Options
from metrics.project.draft import Draft
from metrics.project.entry import Entry
from metrics.project.grading import Grade, Grader, check_one_column, content_digest, only_model, which_column
from metrics.project.inputs import Given, nothing_to_score
from metrics.project.task import SavedView, Sides, Task, are_codes_of, require
from metrics.readers.classification.answers import AnswerKey, truth_among
from metrics.readers.classification.class_columns import bind_classes
from metrics.readers.classification.columns import names_a_score
from metrics.readers.classification.formats import FORMATS
from metrics.readers.classification.reading import read_classifiers
from metrics.readers.classification.spellings import with_spellings_settled
from metrics.readers.detection.tables.table_columns import guess_roles
from metrics.readers.files import limits
from metrics.readers.files.file import File
from metrics.readers.files.sources import Source, Upload, open_source
from metrics.readers.tables.score_tables import table_with_rows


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
    """Accuracy, since every kind of table has it. A probability is positive from 0.5 up."""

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
            # A question about the true labels is the teacher's, and not each student's.
            if not self.key.may_be_multilabel:
                with_spellings_settled(self.key.table, self.key.label, options.similar_classes)
            ids = {self.key.id: self.key.table.values(self.key.id)} if self.key.id else {}
            fields = ids | self.key.fields
        elif saved := [each for entry in draft.with_role("model") for each in entry.models.values()]:
            self.key, fields = AnswerKey.of(saved[0]), dict(saved[0].fields)
            if saved[0].binary and options.positive is None:
                self.options = options.updated({"positive": saved[0].classes[1]})
        else:
            raise nothing_to_score()
        self._groups = Groups.of(len(self.key.table), fields, draft.shared.get("group_by"))
        self.notices = self._groups.notices

    @property
    def settings(self) -> dict[str, Any]:
        return {"group_by": self._groups.field or None}

    def could_be_answer(self, file: File) -> bool:
        try:
            return self.key.is_answered_by(Source(file.name, (file,)), self.options)
        except InputError:
            return file.suffix in (".csv", ".tsv", ".xlsx", ".parquet")

    def grade(self, source: Any, repair: Mapping[str, Any]) -> Grade:
        options, file = self.options.updated(repair), getattr(source, "name", None)
        choices: dict[str, Sequence[str]] = {}
        found = self.key.beside(source, options, choices)
        columns = choices["score"]
        # The reader calls the answers under the truth's own heading “prediction”.
        headings = {"prediction": self.key.label} if "prediction" not in columns else {}
        check_one_column([str(headings.get(each, each)) for each in found], columns, file)
        data = only_model(found)
        self._check_joined(data, file)
        _check_numbering(data, file)
        if data.binary and data.predicted is not None:
            data = replace(data, scores=None)  # Of two classes' logits, the higher one is the answer.
        (model,) = evaluate_classifiers(data).models
        cut = _cut_for(data, options.score_scale, file)
        summary, predicted = model.summary(cut), model.predicted(cut)
        for labels in self._unused_labels(data, columns, options):
            stated = self.key.beside(source, options.updated({"score": [labels]}), {})
            if not np.array_equal(evaluate_classifiers(only_model(stated)).models[0].predicted(), predicted):
                # The student chose another threshold, or the scores are not what they seem.
                used = bind_classes(columns, data.classes).get(data.classes[1], data.name)
                raise which_column([str(headings.get(each, each)) for each in (labels, used)], file)
        keys = ("precision", "recall", "f1", "roc_auc", *["average_precision"] * data.multilabel)
        numbers = {key: summary.get(key, math.nan) for key in keys}
        content = content_digest(predicted if data.scores is None else data.scores.round(6))
        doubts = tuple(each for each in data.notices if each.casts_doubt)
        return Grade(
            summary["accuracy"], numbers, content, right_rows(model, cut), doubts, groups=self._groups
        )

    def _check_joined(self, data: Predictions, file: str | None) -> None:
        for notice in (each for each in data.notices if each.code == "joined_by_row" and self.key.id):
            raise InputError(
                Message(
                    "Its “{column}” is not in order, and matches none of the test set's ids.",
                    column=notice.values["column"],
                ),
                Message("Give each row the id of its sample."),
                file=file,
            )

    def _unused_labels(self, data: Predictions, columns: Sequence[str], options: Options) -> list[str]:
        """The columns of labels that a binary model's scores were preferred to."""
        unused = [str(each.values["column"]) for each in data.notices if each.code == "predicted_unused"]
        # Labels that are all right pass for a copy of the truth, and any numbers beside them for scores.
        is_guess = data.binary and data.name in columns and not options.score
        is_guess = is_guess and not (names_a_score(data.name) or bind_classes([data.name], data.classes))
        is_passed_over = is_guess and data.scores is not None and self.key.label in columns
        return unused or [str(self.key.label)] * is_passed_over


def _check_numbering(data: Predictions, file: str | None) -> None:
    """Classes that are counted from 1 in place of 0, or the reverse, would all be wrong."""
    if data.multilabel or not all(each.isdecimal() and len(each) < 10 for each in data.classes):
        return
    numbers = np.array(list(map(int, data.classes)))
    if data.predicted is not None:
        said = numbers[data.predicted]
    elif data.binary and data.scores is not None and set(np.unique(data.scores)) == {1, 2}:
        said = data.scores.astype(int)
    else:
        return
    true = numbers[data.truth]
    for shift in () if np.isin(said, true).all() else (-1, 1):
        if np.isin(said + shift, true).all() and (said + shift == true).sum() > (said == true).sum():
            raise InputError(
                Message(
                    "Its classes are numbered from {own}, and the test set's from {theirs}.",
                    own=int(true.min()) - shift,
                    theirs=int(true.min()),
                ),
                Message("Number them as the test set does."),
                file=file,
            )


def _cut_for(data: Predictions, scale: str | None, file: str | None) -> float:
    """A scale counts only for scores that it fits, since a class hands in several kinds."""
    if data.scores is None or not (data.binary or data.multilabel):
        return DEFAULT_THRESHOLD
    low, high = float(data.scores.min()), float(data.scores.max())
    if low >= -0.001 and high <= 1.001:
        return DEFAULT_THRESHOLD
    is_percent = low >= 0 and 50 <= high <= 100
    cuts = {
        **({"plain": DEFAULT_THRESHOLD} if low >= -0.5 and 0.5 <= high <= 1.5 else {}),
        **({"log": math.log(DEFAULT_THRESHOLD)} if high <= 0 else {}),
        **({"percent": 50.0} if is_percent else {"logits": 0.0}),
    }
    if scale in cuts:
        return cuts[scale]
    titles: Any = OPTIONS["score_scale"].choices
    repairs = [Repair({"score_scale": each}, Message("{scale}.", scale=titles[each])) for each in cuts]
    problem = Message(
        "Its scores run from {low:.3g} to {high:.3g}, so they are no probabilities.", low=low, high=high
    )
    raise choose_among(problem, repairs, file=file)


def _read(entry: Entry, source: Any, options: Options, choices: dict[str, Sequence[str]]) -> dict[str, Any]:
    """Only marking has a truth as an input. Elsewhere a file of true labels is an option of each model."""
    if entry.role == "truth":
        return {"": AnswerKey(source, options)}
    if options.true_labels is None:
        found = read_classifiers(source, options, choices)
    else:
        key = AnswerKey(options.true_labels, options.updated({"sheet": None}))
        found = key.beside(source, options, choices)
    choices["group_by"] = [*dict.fromkeys(name for each in found.values() for name in each.fields)]
    return found


def _with_labels_opened(options: Mapping[str, Any]) -> Mapping[str, Any]:
    """The table is kept as a file, so that a project can save it."""
    table = options.get("true_labels")
    if table is None or isinstance(table, Upload):
        return options
    if isinstance(table, Mapping) or is_data_frame(table):
        read = table_with_rows(table)
        text = pd.DataFrame({each: read.text(each) for each in read.columns}).to_csv(index=False)
        return {**options, "true_labels": Upload("true labels.csv", text.encode())}
    file = open_source(table, options.get("encoding")).only_file()
    return {**options, "true_labels": Upload(file.base, file.read())}


def _with_truth_apart(given: Sequence[Given], options: Options) -> tuple[Sequence[Given], Options]:
    """A table of true labels among the models' files serves them all."""
    if len(given) == 1 and isinstance(source := given[0].value, Source) and not given[0].saved:
        tables = [Given(Source(file.name, (file,))) for file in source.files]
    else:
        tables = list(given)
    if len(tables) < 2 or options.true_labels is not None or any(each.saved for each in tables):
        return given, options
    if (at := truth_among([each.value for each in tables], options)) is None:
        return given, options
    return [*tables[:at], *tables[at + 1 :]], options.updated({"true_labels": tables[at].value})


def _take(draft: Draft[Any], uploads: Sequence[Upload], role: str) -> Draft[Any]:
    """A table of true labels goes to the tables that wait, whichever is dropped first."""
    draft = draft.with_each(uploads, role)
    models = draft.with_role("model")
    waiting = [each for each in models if each.error and each.files and "true_labels" not in each.options]
    if not waiting:
        return draft
    known = [each.options["true_labels"] for each in models if "true_labels" in each.options]
    if known:
        return draft.changed(waiting, {"true_labels": known[-1]})
    with suppress(InputError):
        tables = [each for each in models if each.files]
        sources = [each.opened() for each in tables]
        if len(tables) > 1 and (at := truth_among(sources, Options())) is not None:
            truth = tables[at]
            paired = draft.removed(truth).changed(
                [each for each in waiting if each is not truth], {"true_labels": sources[at]}
            )
            # A truth with a column of features reads as a model, and stays one unless it serves the others.
            if truth.error or not any(each.error for each in paired.entries):
                return paired
    return draft


def _has_no_boxes(entry: Entry) -> bool:
    return len(guess_roles(entry.choices.get("label", ()), ("x1", "y1", "x2", "y2", "cx", "cy", "bbox"))) < 2


def _join(sides: Sides) -> Classifiers:
    chosen = sides.shared.get("group_by")
    joined = Classifiers(
        {name: replace(each, group_by=chosen) for name, each in sides.named_models().items()}
    )
    _ = joined.result.input_notices  # It refuses models of different classes, and an unknown group.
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
    require(saved.scores is not None or saved.predicted is not None)
    shape, codes = ((rows, classes), 2) if saved.multilabel and not saved.binary else ((rows,), classes)
    for labels in (saved.truth, saved.predicted):
        require(labels is None or (labels.shape == shape and are_codes_of(labels.ravel(), codes)))
    columns = (saved.ids, saved.source_rows, *saved.fields.values())
    require(all(each is None or each.shape == (rows,) for each in columns))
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
    take=_take,
    looks_own=_has_no_boxes,
    opened=_with_labels_opened,
    sorted_out=_with_truth_apart,
    needless=lambda entry: ["similar_classes", *["true_labels"] * (entry.error is None)],
)
