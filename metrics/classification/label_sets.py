"""Any number of labels a row, as a matrix of 0 and 1 with a column for each label."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np

from metrics.classification.labels import class_name, in_class_order
from metrics.core.arrays import Ints, is_data_frame
from metrics.messages import InputError, Message, examples


def holds_several(values: Any) -> bool:
    """Whether this is a matrix or a collection of labels for each row, and not one label a row."""
    shape: tuple[int, ...] = getattr(values, "shape", ())
    if len(shape) > 1:
        return len(shape) == 2 and shape[1] > 1
    if not isinstance(values, Collection) or not _is_row(next(iter(values), None)):
        return False
    return any(not _is_row(row) or len(row) != 1 for row in values)


def headings_of(*arrays: Any) -> list[object] | None:
    """The labels, where a DataFrame names them."""
    return next((list(each.columns) for each in arrays if is_data_frame(each)), None)


def labels_among(*sides: Any) -> tuple[str, ...]:
    """Those that the rows name, or the columns' numbers."""
    if (matrix := _as_matrix(sides[0])) is not None:
        return tuple(map(str, range(matrix.shape[1])))
    listing = [side for side in sides if side is not None and _as_matrix(side) is None]
    return in_class_order(class_name(label) for side in listing for row in _rows(side) for label in row)


def indicator_matrix(values: Any, classes: Sequence[str]) -> Ints:
    """From such a matrix, dense or sparse, or from each row's labels."""
    matrix = _as_matrix(values)
    if matrix is None:
        return marked([[class_name(label) for label in row] for row in _rows(values)], classes)
    if (odd := ~np.isin(matrix, (0, 1))).any():
        raise InputError(
            Message("The matrix of labels holds “{value}”.", value=str(matrix[odd][0])),
            Message("Give 0 or 1 for each row and label."),
            place=Message("row {row}", row=int(odd.any(axis=1).argmax()) + 1),
        )
    return matrix.astype(np.int8)


def marked(rows: Sequence[Iterable[str]], classes: Sequence[str]) -> Ints:
    index = {name: at for at, name in enumerate(classes)}
    matrix = np.zeros((len(rows), len(classes)), dtype=np.int8)
    for at, row in enumerate(rows):
        if unknown := [label for label in row if label not in index]:
            raise InputError(
                Message("These classes have no score column: {labels}.", labels=examples(unknown)),
                Message("Give a score column for every class, and name the columns' classes in order."),
                place=Message("row {row}", row=at + 1),
            )
        matrix[at, [index[label] for label in row]] = 1
    return matrix


def _is_row(value: object) -> bool:
    return isinstance(value, list | tuple | set | frozenset) or getattr(value, "ndim", 0) == 1


def _rows(values: Any) -> list[Any]:
    return [row if _is_row(row) else [row] for row in values]


def _as_matrix(values: Any) -> Any:
    """Lists of one length that hold only 0 and 1 are a matrix. Others name labels, and give None."""
    if len(getattr(values, "shape", ())) == 2:
        return values.toarray() if hasattr(values, "toarray") else np.asarray(values)
    rows = _rows(values)
    if len({len(row) for row in rows}) != 1 or any(isinstance(row, set | frozenset) for row in rows):
        return None
    matrix = np.array(rows)
    return (
        matrix
        if matrix.shape[1] > 1 and matrix.dtype.kind in "biuf" and np.isin(matrix, (0, 1)).all()
        else None
    )
