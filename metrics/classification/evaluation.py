"""Several classifiers side by side."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from metrics.classification import delong
from metrics.classification.binary import DEFAULT_THRESHOLD, BinaryEvaluation
from metrics.classification.data import Predictions
from metrics.classification.multiclass import MulticlassEvaluation
from metrics.core.arrays import Ints
from metrics.core.paired_tests import PairedTest, holm_corrected
from metrics.messages import InputError, Message, Notice, examples

if TYPE_CHECKING:
    import pandas as pd

Classifier = BinaryEvaluation | MulticlassEvaluation


@dataclass(frozen=True, eq=False)
class ClassificationResult:
    """The models in the order given, all binary or all multiclass. `result[name]` is one of them."""

    models: tuple[Classifier, ...]

    def __getitem__(self, name: str) -> Classifier:
        return {model.name: model for model in self.models}[name]

    @property
    def binary(self) -> bool:
        return self.models[0].predictions.binary

    def summary(self, threshold: float | None = DEFAULT_THRESHOLD) -> pd.DataFrame:
        """One row for each model. With None, a binary one stands at its own best F1, given as `threshold`."""
        import pandas as pd

        def row(model: Classifier) -> dict[str, object]:
            if threshold is None and isinstance(model, BinaryEvaluation):
                return {"threshold": model.best_threshold, **model.summary(model.best_threshold)}
            return {**model.summary(DEFAULT_THRESHOLD if threshold is None else threshold)}

        return pd.DataFrame([{"model": model.name, **row(model)} for model in self.models])

    @cached_property
    def _row_orders(self) -> list[tuple[BinaryEvaluation, BinaryEvaluation, Ints | slice | None]]:
        scored = [model for model in self.models if isinstance(model, BinaryEvaluation) and model.has_scores]
        return [(a, b, _same_rows(a.predictions, b.predictions)) for a, b in combinations(scored, 2)]

    @cached_property
    def pairs(self) -> tuple[PairedTest, ...]:
        """DeLong's test of AUC for each two binary models. It is undefined for models of different rows."""
        paired = {model for a, b, order in self._row_orders if order is not None for model in (a, b)}
        placed = {
            model: delong.placements(
                model.sweep, model.predictions.truth == 1, np.asarray(model.predictions.scores)
            )
            for model in paired
        }
        tests = []
        for a, b, order in self._row_orders:
            difference = a.roc_auc - b.roc_auc
            if order is None or math.isnan(difference):
                tests.append(delong.untested(a.name, b.name, difference))
            else:
                gaps = placed[a] - placed[b][order]
                tests.append(delong.paired_test(a.name, b.name, difference, gaps, a.predictions.truth == 1))
        return holm_corrected(tests)

    @cached_property
    def input_notices(self) -> tuple[Notice, ...]:
        """What reading and pairing the models found. These hold at every threshold."""
        found = [notice for model in self.models for notice in model.predictions.notices]
        first, *others = (model.predictions for model in self.models)
        if apart := [other.name for other in others if _same_rows(first, other) is None]:
            found.append(
                Notice(
                    "different_rows",
                    "These models were not scored on the same rows as {first}, so their values may not be "
                    "comparable and have no paired test against it: {models}.",
                    first=first.name,
                    models=examples(apart),
                )
            )
        return tuple(dict.fromkeys(found))

    def notices(self, threshold: float = DEFAULT_THRESHOLD) -> list[Notice]:
        of_models = (notice for model in self.models for notice in model.notices(threshold))
        return list(dict.fromkeys((*self.input_notices, *of_models)))


def evaluate_classifiers(predictions: Predictions | Iterable[Predictions]) -> ClassificationResult:
    """Evaluate one model or several. Each value is computed when it is first asked for."""
    given = [predictions] if isinstance(predictions, Predictions) else list(predictions)
    names = [each.name for each in given]
    if not given or len(set(names)) < len(names):
        raise InputError(
            Message("The models are missing or share a name: {models}.", models=examples(names)),
            Message("Give at least one model, and a different name to each."),
        )
    first = given[0]
    for other in given[1:]:
        if other.binary != first.binary or (
            first.binary and other.classes[1].casefold() != first.classes[1].casefold()
        ):
            raise InputError(
                Message(
                    "{first} has the classes {first_classes}, and {other} has {other_classes}.",
                    first=first.name,
                    first_classes=examples(first.classes),
                    other=other.name,
                    other_classes=examples(other.classes),
                ),
                Message("Compare models of one task, with the same class names."),
            )
    kind = BinaryEvaluation if first.binary else MulticlassEvaluation
    return ClassificationResult(tuple(kind(each) for each in given))


def rows_in_cell(
    model: Classifier, truth: int, predicted: int, threshold: float = DEFAULT_THRESHOLD
) -> pd.DataFrame:
    """The rows behind one cell of the matrix, the model's surest first. `row` counts data rows from 1."""
    import pandas as pd

    data = model.predictions
    rows = np.flatnonzero((data.truth == truth) & (model.predicted(threshold) == predicted))
    scores = {}
    if data.scores is not None and data.binary:
        rows = rows[np.argsort(data.scores[rows] * (-1 if predicted else 1), kind="stable")]
        scores = {"score": data.scores[rows]}
    elif data.scores is not None:
        rows = rows[np.argsort(-data.scores[rows, predicted], kind="stable")]
        scores = {"predicted_score": data.scores[rows, predicted], "truth_score": data.scores[rows, truth]}
    ids = {} if data.ids is None else {"id": data.ids[rows]}
    labels = {"truth": data.classes[truth], "predicted": data.classes[predicted]}
    return pd.DataFrame({"row": rows + 1, **ids, **labels, **scores})


def _same_rows(a: Predictions, b: Predictions) -> Ints | slice | None:
    """The index that puts b's rows in a's order: by id where both have unique ids, else as they stand."""
    if len(a.truth) != len(b.truth):
        return None
    order: Ints | slice = slice(None)
    if a.ids is not None and b.ids is not None and a.ids is not b.ids and not np.array_equal(a.ids, b.ids):
        import pandas as pd

        index = pd.Index(b.ids)
        if not (index.is_unique and pd.Index(a.ids).is_unique):
            return None
        order = index.get_indexer(pd.Index(a.ids))
        if (order < 0).any():
            return None
    if a.binary or a.classes == b.classes:
        return order if np.array_equal(a.truth, b.truth[order]) else None
    return order if (np.array(a.classes)[a.truth] == np.array(b.classes)[b.truth[order]]).all() else None
