"""Relevance judgements and runs, as columns."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from metrics.core.arrays import Floats
from metrics.messages import InputError, Message, Notice

Names = NDArray[np.object_]


@dataclass(frozen=True, eq=False)
class Qrels:
    """How relevant each judged document is to a query."""

    queries: Names
    documents: Names
    grades: Floats
    notices: tuple[Notice, ...] = ()

    @classmethod
    def from_arrays(cls, queries: ArrayLike, documents: ArrayLike, grades: ArrayLike) -> Qrels:
        """Three columns of one length. Ids are compared as text."""
        return cls(*_columns(queries, documents, grades))

    @cached_property
    def levels(self) -> list[float]:
        """The relevance levels worth choosing: the usual 1 first, then each other grade above 0."""
        return list(dict.fromkeys([1.0, *np.unique(self.grades[self.grades > 0]).tolist()]))


@dataclass(frozen=True, eq=False)
class Run:
    """The documents that one system returns for each query, in any order. A higher score ranks first."""

    name: str
    queries: Names
    documents: Names
    scores: Floats
    notices: tuple[Notice, ...] = ()

    @classmethod
    def from_arrays(
        cls, queries: ArrayLike, documents: ArrayLike, scores: ArrayLike, *, name: str = "run"
    ) -> Run:
        """Three columns of one length. Ids are compared as text."""
        return cls(name, *_columns(queries, documents, scores))


def _columns(queries: Any, documents: Any, values: ArrayLike) -> tuple[Names, Names, Floats]:
    remedy = Message("Give a query, a document and a finite number for each row.")
    try:
        numbers = np.array(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(Message("The scores or grades are not numbers."), remedy) from error
    if numbers.shape != (len(queries),) or len(documents) != len(queries):
        raise InputError(Message("The columns differ in length."), remedy)
    if not np.isfinite(numbers).all():
        place = Message("row {row}", row=int(np.isfinite(numbers).argmin()) + 1)
        raise InputError(Message("A score or grade is not a finite number."), remedy, place=place)
    return _as_text(queries), _as_text(documents), numbers


def _as_text(ids: Any) -> Names:
    return np.array([str(each) for each in np.asarray(ids, dtype=object).tolist()], dtype=object)
