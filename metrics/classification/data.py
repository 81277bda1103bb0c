"""One classifier's output beside the truth."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from metrics.classification import label_sets
from metrics.classification.labels import (
    MOST_CLASSES,
    Labels,
    binary_classes,
    class_name,
    in_class_order,
    no_such_positive,
)
from metrics.core.arrays import Floats, Ints, Values, as_written, is_data_frame
from metrics.core.groups import Groups
from metrics.messages import InputError, Message, Notice, examples


@dataclass(frozen=True, eq=False)
class Predictions:
    """`truth` and `predicted` index `classes`. If binary, the negative class comes first.

    If multi-label, they have a column of 0 and 1 for each class.
    """

    name: str
    classes: tuple[str, ...]
    binary: bool
    truth: Ints
    scores: Floats | None = None
    """Shape (n,) for the positive class if binary, else (n, classes)."""
    predicted: Ints | None = None
    ids: NDArray[Any] | None = None
    """What each row is called, where the table says."""
    notices: tuple[Notice, ...] = ()
    fields: Mapping[str, Values] = field(default_factory=dict)
    """The table's other columns, with a value for each row and None where it is missing."""
    source_rows: Ints | None = None
    """For a slice, each row's place in the whole table."""
    group_by: str | None = None
    """The field that is resampled as a whole, where its user has chosen one."""

    @property
    def multilabel(self) -> bool:
        return self.truth.ndim == 2

    @cached_property
    def groups(self) -> Groups:
        return Groups.of(len(self.truth), self.fields, self.group_by)

    def only_label(self, label: str) -> Predictions:
        """One label of a multi-label model, as a binary model."""
        at = self.classes.index(label)
        return replace(
            self,
            classes=(f"not {label}", label),
            binary=True,
            truth=self.truth[:, at],
            scores=None if self.scores is None else self.scores[:, at],
            predicted=None if self.predicted is None else self.predicted[:, at],
        )

    def with_labels(self, classes: tuple[str, ...]) -> Predictions:
        """A multi-label model with its labels in this order. One that it lacks is never true or predicted."""
        if classes == self.classes:
            return self
        index = {name: at for at, name in enumerate(self.classes)}
        columns = [index.get(name, -1) for name in classes]

        def ordered(matrix: Any) -> Any:
            return None if matrix is None else np.pad(matrix, ((0, 0), (0, 1)))[:, columns]

        arrays = {key: ordered(getattr(self, key)) for key in ("truth", "scores", "predicted")}
        return replace(self, classes=classes, **arrays)

    @classmethod
    def from_arrays(
        cls,
        truth: ArrayLike | Labels,
        scores: ArrayLike | None = None,
        *,
        predicted: ArrayLike | Labels | None = None,
        classes: Sequence[object] | None = None,
        positive: object = None,
        name: str = "model",
    ) -> Predictions:
        """Labels of shape (n,), with scores, predicted labels or both.

        `scores` has shape (n,) for the positive class, or (n, k) for the `classes` in that order.
        Without `classes`, the k columns stand for the sorted labels, as in scikit-learn.

        Several labels a row are a matrix of 0 and 1 with shape (n, k), or a list of labels for each row.
        Where every row has exactly one, the model is multiclass.
        """
        if scores is None and predicted is None:
            raise InputError(
                Message("There is nothing to score."), Message("Give scores or predicted labels.")
            )
        if label_sets.holds_several(truth) or label_sets.holds_several(predicted):
            return _from_label_sets(truth, scores, predicted, classes, positive, name)
        actual = _complete_labels(truth)
        guessed = None if predicted is None else _complete_labels(predicted)
        values = None if scores is None else _finite_scores(scores)
        for column in (values, None if guessed is None else guessed.codes):
            if column is not None and len(column) != len(actual.codes):
                raise InputError(
                    Message(
                        "There is {count} prediction, and the true labels call for {labels}.",
                        "There are {count} predictions, and the true labels call for {labels}.",
                        labels=len(actual.codes),
                        count=len(column),
                    ),
                    Message("Give one prediction for each label."),
                )
        notices: list[Notice] = []
        if guessed is not None:
            guessed = _joined(guessed, actual, notices)
        seen = in_class_order((*actual.names, *(guessed.names if guessed else ())))
        columns = _column_classes(values, seen, classes) if values is not None and values.ndim == 2 else ()
        names = in_class_order((*seen, *columns))
        _check_classes(names, notices)
        pair = binary_classes(names, positive)
        if pair is None and values is not None and values.ndim == 1:
            raise InputError(
                Message(
                    "Nothing says which of the labels {labels} the scores stand for.", labels=examples(names)
                ),
                Message(
                    "Choose the positive class (--positive), or give a score column named after each class."
                ),
            )
        if pair is not None:
            if values is not None and values.ndim == 2:
                values = np.ascontiguousarray(values[:, columns.index(pair[1])])
            if len(names) > 2:
                notices.append(
                    Notice(
                        "one_against_rest",
                        "“{label}” is scored against all the other classes together.",
                        label=pair[1],
                    )
                )
            is_positive = (actual.among(pair) == 1).astype(np.int8)
            said = (
                None if guessed is None or values is not None else (guessed.among(pair) == 1).astype(np.int8)
            )
            return cls(name, pair, True, is_positive, values, said, notices=tuple(notices))
        if len(names) == 2:
            notices.append(
                Notice(
                    "no_positive_class",
                    "No positive class is chosen, so the values are means over both classes. Choose one "
                    "(--positive) for binary values.",
                )
            )
        if values is not None and columns != names:
            values = values[:, [columns.index(each) for each in names]]
        chosen = None if guessed is None else guessed.among(names)
        return cls(name, names, False, actual.among(names), values, chosen, notices=tuple(notices))


def _from_label_sets(
    truth: Any, scores: Any, predicted: Any, classes: Sequence[object] | None, positive: object, name: str
) -> Predictions:
    if headings := label_sets.headings_of(truth, scores, predicted):
        scores, predicted = (
            each[headings] if is_data_frame(each) and set(each.columns) == set(headings) else each
            for each in (scores, predicted)
        )
    given = headings if classes is None else classes
    names = label_sets.labels_among(truth, predicted) if given is None else tuple(map(class_name, given))
    values = None if scores is None else _finite_scores(scores)
    if (
        given is None
        and values is not None
        and set(names) <= set(numbers := tuple(map(str, range(values.shape[-1]))))
    ):
        names = numbers
    notices: list[Notice] = []
    _check_classes(names, notices)
    actual = label_sets.indicator_matrix(truth, names)
    said = None if predicted is None else label_sets.indicator_matrix(predicted, names)
    wanted = len(actual), len(set(names))
    for matrix in (actual, values, said):
        if matrix is not None and (matrix.shape != wanted or not matrix.size):
            raise InputError(
                Message(
                    "An array has the shape {shape}, and the rows and labels call for {wanted}.",
                    shape=str(matrix.shape),
                    wanted=str(wanted),
                ),
                Message("Give one value for each row and label."),
            )
    if all((each.sum(axis=1) == 1).all() for each in (actual, said) if each is not None):
        one, guessed = (
            None if each is None else np.array(names)[each.argmax(axis=1)] for each in (actual, said)
        )
        return Predictions.from_arrays(
            np.asarray(one), values, predicted=guessed, classes=names, positive=positive, name=name
        )
    said = said if values is None else None
    data = Predictions(name, names, False, actual, values, said, notices=tuple(notices))
    if positive is None:
        return data
    if class_name(positive) not in names:
        raise no_such_positive(class_name(positive), names)
    return data.only_label(class_name(positive))


def _complete_labels(values: ArrayLike | Labels) -> Labels:
    labels = values if isinstance(values, Labels) else Labels.of(values)
    if (labels.codes < 0).any():
        raise InputError(
            Message("A label is missing."),
            Message("Fill it in or remove the row."),
            place=Message("row {row}", row=int(labels.codes.argmin()) + 1),
        )
    return labels


def _finite_scores(scores: ArrayLike) -> Floats:
    remedy = Message("Give one finite number for each row, or one for each row and class.")
    try:
        values = as_written(np.asarray(scores))
    except (TypeError, ValueError) as error:
        raise InputError(Message("The scores are not an array of numbers."), remedy) from error
    if values.ndim not in (1, 2):
        raise InputError(Message("The scores have the shape {shape}.", shape=str(values.shape)), remedy)
    if not np.isfinite(values).all():
        row = int(np.argwhere(~np.isfinite(values))[0, 0]) + 1
        raise InputError(
            Message("A score is not a finite number."), remedy, place=Message("row {row}", row=row)
        )
    return values[:, 0] if values.ndim == 2 and values.shape[1] == 1 else values


def _joined(guessed: Labels, actual: Labels, notices: list[Notice]) -> Labels:
    joined = guessed.spelled_as(actual.names)
    if renamed := [old for old, new in zip(guessed.names, joined.names, strict=True) if old != new]:
        notices.append(
            Notice(
                "labels_joined",
                "These predicted labels differ from the true ones only in spelling, and count as the same: "
                "{labels}.",
                labels=examples(renamed),
            )
        )
    opposite = binary_classes(in_class_order((*actual.names, *joined.names))) is not None
    if actual.names and not opposite and set(joined.names).isdisjoint(actual.names) and len(actual.names) > 1:
        raise no_shared_label(joined.names, actual.names)
    return joined


def no_shared_label(predicted: Sequence[str], true: Sequence[str]) -> InputError:
    return InputError(
        Message(
            "No predicted label ({predicted}) is among the true labels ({labels}).",
            predicted=examples(predicted),
            labels=examples(true),
        ),
        Message("Write both columns with the same class names."),
    )


def _column_classes(
    scores: Floats, seen: tuple[str, ...], classes: Sequence[object] | None
) -> tuple[str, ...]:
    """The class of each score column."""
    count = scores.shape[1]
    if classes is not None:
        columns = tuple(class_name(each) for each in classes)
    else:
        columns = seen if len(seen) == count else tuple(map(str, range(count)))
    if len(set(columns)) != count or len(columns) != count or not set(seen) <= set(columns):
        raise InputError(
            Message(
                "The score column does not fit the labels {labels}.",
                "The {count} score columns do not fit the labels {labels}.",
                count=count,
                labels=examples(seen),
            ),
            Message("Give a score column for every class, and name the columns' classes in order."),
        )
    return columns


def _check_classes(names: Sequence[str], notices: list[Notice]) -> None:
    if len(names) > MOST_CLASSES:
        raise InputError(
            Message(
                "There are {count:,} different labels, and the limit is {limit:,}.",
                count=len(names),
                limit=MOST_CLASSES,
            ),
            Message("Check that the label column (--label) holds classes."),
        )
    last_spelling = {name.casefold(): name for name in names}
    if alike := [f"{name} / {last}" for name in names if (last := last_spelling[name.casefold()]) != name]:
        notices.append(
            Notice(
                "labels_alike",
                "These labels differ only in case, and count as different classes: {labels}.",
                labels=examples(alike),
            )
        )
