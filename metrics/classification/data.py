"""One classifier's output beside the truth."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from metrics.classification.labels import MOST_CLASSES, Labels, binary_classes, class_name, in_class_order
from metrics.core.arrays import Floats, Ints, Values, as_written
from metrics.core.groups import Groups
from metrics.messages import InputError, Message, Notice, examples


@dataclass(frozen=True, eq=False)
class Predictions:
    """`truth` and `predicted` index `classes`. If binary, the negative class comes first."""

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

    @cached_property
    def groups(self) -> Groups:
        return Groups.of(len(self.truth), self.fields, self.group_by)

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
        """
        if scores is None and predicted is None:
            raise InputError(
                Message("There is nothing to score."), Message("Give scores or predicted labels.")
            )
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
        raise InputError(
            Message(
                "No predicted label ({predicted}) is among the true labels ({labels}).",
                predicted=examples(joined.names),
                labels=examples(actual.names),
            ),
            Message("Write both columns with the same class names."),
        )
    return joined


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
