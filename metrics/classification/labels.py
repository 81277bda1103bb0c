"""Class labels as names: their spelling, their order and which of two is positive."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from metrics.core import lazy_pandas as pd
from metrics.core.arrays import Ints
from metrics.messages import InputError, Message, examples

MOST_CLASSES = 20_000
NEGATIVE_AND_POSITIVE = (
    ("0", "1"),
    ("-1", "1"),
    ("false", "true"),
    ("no", "yes"),
    ("negative", "positive"),
    ("否", "是"),
    ("阴性", "阳性"),
)
_YES_OR_NO_WORDS = {word for pair in NEGATIVE_AND_POSITIVE for word in pair}
_WHOLE_NUMBER = re.compile(r"\+?(-?(?:0|[1-9]\d*))(?:[.,]0+)?")


@dataclass(frozen=True, eq=False)
class Labels:
    """One label a row, as an index into `names`. A blank is -1."""

    names: tuple[str, ...]
    codes: Ints

    @classmethod
    def of(cls, values: Any) -> Labels:
        column = values if isinstance(values, pd.Series) else pd.Series(_one_a_row(values))
        codes, distinct = pd.factorize(column)
        spelled = [class_name(value) for value in distinct.tolist()]
        # "Yes" and "yes" are one answer. Other names that differ in case may be two classes.
        first_spelling: dict[str, str] = {}
        spelled = [
            first_spelling.setdefault(name.casefold(), name) if name.casefold() in _YES_OR_NO_WORDS else name
            for name in spelled
        ]
        names = in_class_order(name for name in spelled if name)
        return cls(names, _positions(spelled, names)[codes])

    def among(self, classes: Sequence[str]) -> Ints:
        """Each row's index in another list of classes, or -1."""
        return _positions(self.names, classes)[self.codes]

    def spelled_as(self, classes: Sequence[str]) -> Labels:
        """The same labels, with `Cat` renamed `cat` where neither side has both, and `True` renamed `1`."""
        ours, theirs = _conventional_pair(self.names), _conventional_pair(classes)
        # Between two sets of numbers, -1 may be an outlier or no answer, and not the other's 0.
        if ours and theirs and classes and not ours[1] == theirs[1] == "1":
            return Labels(tuple(theirs[ours.index(name)] for name in self.names), self.codes)
        known, own = set(classes), set(self.names)
        spare = {name.casefold(): name for name in classes if name not in own}
        renamed = (name if name in known else spare.get(name.casefold(), name) for name in self.names)
        return Labels(tuple(renamed), self.codes)


def _one_a_row(values: Any) -> Any:
    array = np.asarray(values, dtype=object) if isinstance(values, list | tuple) else np.asarray(values)
    if array.ndim == 2 and array.shape[1] == 1:
        return array[:, 0]
    if array.ndim != 1:
        raise InputError(
            Message("The labels have the shape {shape}.", shape=str(array.shape)),
            Message("Give one label for each row."),
        )
    return array


def _positions(names: Sequence[str], classes: Sequence[str]) -> Ints:
    """The trailing -1 keeps a blank's code a blank."""
    index = {name: position for position, name in enumerate(classes)}
    return np.array([*(index.get(name, -1) for name in names), -1], dtype=np.int32)


def class_name(value: object) -> str:
    """`2`, `2.0` and `" 2"` are one class; `007` and `7` are two."""
    text = str(value).replace("−", "-").strip()
    whole = _WHOLE_NUMBER.fullmatch(text)
    return whole[1] if whole else str(value).strip()


def in_class_order(names: Iterable[str]) -> tuple[str, ...]:
    """Distinct names, by value where all are whole numbers and else as text."""
    ordered = sorted(set(names))
    if all(re.fullmatch(r"-?\d{1,18}", name) for name in ordered):
        ordered.sort(key=int)
    return tuple(ordered)


def binary_classes(names: Sequence[str], positive: object = None) -> tuple[str, str] | None:
    """The negative and the positive class, or None where nothing says which is positive.

    With more than two classes, all but `positive` make the negative class.
    """
    if positive is None:
        return _conventional_pair(names)
    wanted = class_name(positive)
    spellings = [name for name in names if name.casefold() == wanted.casefold()]
    if wanted not in names and len(spellings) == 1:
        wanted = spellings[0]
    others = [name for name in names if name != wanted]
    if wanted not in names and len(names) > 1:
        raise no_such_positive(wanted, names)
    if wanted not in names and names and wanted.casefold() not in _YES_OR_NO_WORDS:
        raise InputError(
            Message(
                "Every row has the label “{found}”, and none has “{label}”.", found=names[0], label=wanted
            ),
            Message("Check the label column (--label) and the positive class (--positive)."),
        )
    return (others[0] if len(others) == 1 else f"not {wanted}"), wanted


def no_such_positive(wanted: str, names: Sequence[str]) -> InputError:
    return InputError(
        Message("No row has the label “{label}”.", label=wanted),
        Message("Set the positive class (--positive) to one of: {labels}.", labels=examples(names, 10)),
    )


def _conventional_pair(names: Sequence[str]) -> tuple[str, str] | None:
    spelling = {name.casefold(): name for name in names}
    for negative, positive in NEGATIVE_AND_POSITIVE:
        if set(spelling) <= {negative, positive}:
            return spelling.get(negative, negative), spelling.get(positive, positive)
    return None
