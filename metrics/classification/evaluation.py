"""Several classifiers side by side."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations, compress
from typing import Any

import numpy as np

from metrics.classification import delong, label_halves
from metrics.classification.binary import DEFAULT_THRESHOLD, BinaryEvaluation
from metrics.classification.data import Predictions
from metrics.classification.multiclass import MulticlassEvaluation
from metrics.classification.multilabel import MultilabelEvaluation, unknown_label
from metrics.classification.slices import only_rows
from metrics.core import lazy_pandas as pd
from metrics.core.arrays import Floats, Ints
from metrics.core.display import as_html, flat_by_model
from metrics.core.families import Families, families_of
from metrics.core.fields import Conditions, Fields, Where, conditions_of
from metrics.core.groups import FEW_UNITS, SINGLE
from metrics.core.half_samples import Estimate
from metrics.core.uncertainty import (
    NO_INTERVAL,
    Difference,
    Gap,
    Interval,
    differences,
    mean_gap,
    mean_interval,
)
from metrics.messages import InputError, Message, Notice, examples

Classifier = BinaryEvaluation | MulticlassEvaluation | MultilabelEvaluation
Thresholds = float | Mapping[str, Any] | None
"""One for all models, one for each by name, or None for each model's own best F1.

For multi-label models a name may be a label's, and a model's value may be a mapping by label.
"""


def threshold_of(model: Classifier, thresholds: Thresholds) -> Any:
    """A number, or for a multi-label model one for each label."""
    if isinstance(model, MultilabelEvaluation):
        if not isinstance(thresholds, Mapping):
            return model.thresholds(thresholds)
        own = thresholds.get(model.name, DEFAULT_THRESHOLD)
        if model.name in model.labels and not isinstance(own, Mapping):
            own = DEFAULT_THRESHOLD
        by_label = {
            str(name): value
            for name, value in thresholds.items()
            if str(name) in model.labels and not isinstance(value, Mapping)
        }
        return model.thresholds(own) | by_label
    if thresholds is None:
        return model.best_threshold if isinstance(model, BinaryEvaluation) else DEFAULT_THRESHOLD
    return thresholds.get(model.name, DEFAULT_THRESHOLD) if isinstance(thresholds, Mapping) else thresholds


def accuracy_interval(model: Classifier, threshold: Any = DEFAULT_THRESHOLD) -> Interval:
    return mean_interval(right_rows(model, threshold), model.predictions.groups)


def right_rows(model: Classifier, threshold: Any) -> Floats:
    """1 for each row whose label, or whose every label, is right."""
    agrees = model.predicted(threshold) == model.predictions.truth
    return (agrees.all(axis=1) if agrees.ndim == 2 else agrees).astype(float)


def is_shared(thresholds: Thresholds) -> bool:
    return not (thresholds is None or isinstance(thresholds, Mapping))


@dataclass(frozen=True, eq=False)
class ClassificationResult:
    """The models in the order given, all of one kind. `result[name]` is one of them."""

    models: tuple[Classifier, ...]
    conditions: Where = ()
    """The slice that these rows are."""
    digests: Mapping[str, Sequence[tuple[str, str]]] = field(default_factory=dict)
    """By model, the name and SHA-256 of each file that it was scored from."""

    def __repr__(self) -> str:
        rows = len(self.models[0].predictions.truth)
        return f"<ClassificationResult: {examples(model.name for model in self.models)}; {rows:,} rows>"

    def _repr_html_(self) -> str:
        return as_html(self, self.summary(), self.notices())

    def to_flat_dict(
        self, prefix: str = "", *, threshold: Thresholds = DEFAULT_THRESHOLD
    ) -> dict[str, float]:
        """Names and plain numbers, for a tracker. Several models each have their name in front."""
        self._check_names(threshold)
        return flat_by_model({m.name: m.summary(threshold_of(m, threshold)) for m in self.models}, prefix)

    def __getitem__(self, name: str) -> Classifier:
        return {model.name: model for model in self.models}[name]

    @property
    def binary(self) -> bool:
        return self.models[0].predictions.binary

    @property
    def multilabel(self) -> bool:
        return self.models[0].predictions.multilabel

    @property
    def measure(self) -> str:
        """The key of what the models are ranked by."""
        has_scores = all(model.has_scores for model in self.models)
        if self.multilabel:
            return "average_precision" if has_scores else "f1"
        return "roc_auc" if self.binary and has_scores else "accuracy"

    @cached_property
    def scales_differ(self) -> bool:
        """Whether one threshold would mean different things: the scores are not all probabilities."""
        scores = (model.sweep.thresholds for model in self.models if isinstance(model, BinaryEvaluation))
        ranges = {(min(each[-1], 0), max(each[0], 1)) for each in scores if len(each)}
        return len(ranges) > 1

    def summary(self, threshold: Thresholds = DEFAULT_THRESHOLD) -> pd.DataFrame:
        """One row for each model. Binary models at thresholds of their own get a `threshold` column."""
        self._check_names(threshold)
        return pd.DataFrame([self._row(model, threshold) for model in self.models])

    def _check_names(self, thresholds: Thresholds) -> None:
        """A mistyped label would be left at 0.5."""
        if self.multilabel and isinstance(thresholds, Mapping):
            first = self.models[0].predictions
            known = {*first.classes, *(model.name for model in self.models)}
            for name, value in thresholds.items():
                if str(name) not in known and not isinstance(value, Mapping):
                    raise unknown_label(name, first)

    def _row(self, model: Classifier, thresholds: Thresholds) -> dict[str, object]:
        own = threshold_of(model, thresholds)
        shown = {"threshold": own} if self.binary and not is_shared(thresholds) else {}
        return {"model": model.name, **shown, **model.summary(own)}

    @property
    def fields(self) -> Fields:
        """The other columns of the first model's table, and of any table with the same rows."""
        return self._fields[0]

    def where(self, conditions: Conditions = (), /, **values: object) -> ClassificationResult:
        """The result of a slice's rows alone, as in `where(gender="Female", age="40..60")`."""
        if not (wanted := conditions_of(conditions, values)):
            return self
        models = (
            type(model)(only_rows(model.predictions, fields.choose(wanted)))
            for model, fields in zip(self.models, self._fields, strict=True)
        )
        return ClassificationResult(tuple(models), self.conditions + wanted, self.digests)

    def slices(self, *fields: str, threshold: Thresholds = DEFAULT_THRESHOLD) -> pd.DataFrame:
        """A row for each model and each value of the fields, or of every useful one."""
        self._check_names(threshold)
        if not is_shared(threshold):
            threshold = {model.name: threshold_of(model, threshold) for model in self.models}
        rows = []
        for each in self.fields.slices(fields or [useful.name for useful in self.fields.useful]):
            for model, own in zip(self.models, self._fields, strict=True):
                if (chosen := own[each.field].having(each.value)).any():
                    part = type(model)(only_rows(_with_groups_alone(model.predictions), chosen))
                    row = {"field": each.field, "value": each.value, "model": model.name}
                    values = {"samples": int(chosen.sum()), **self._row(part, threshold)}
                    if isinstance(part, BinaryEvaluation):
                        values["roc_auc_interval"] = part.roc_auc_interval
                    rows.append(row | values)
        return pd.DataFrame(rows)

    @cached_property
    def _fields(self) -> list[Fields]:
        found = []
        for data in (model.predictions for model in self.models):
            columns = dict(data.fields)
            for other in (model.predictions for model in self.models):
                lacking = [name for name in other.fields if name not in columns]
                if lacking and (order := _same_rows(data, other)) is not None:
                    columns |= {name: other.fields[name][order] for name in lacking}
            found.append(Fields(len(data.truth), columns))
        return found

    @cached_property
    def _row_orders(self) -> list[tuple[BinaryEvaluation, BinaryEvaluation, Ints | slice | None]]:
        scored = [model for model in self.models if isinstance(model, BinaryEvaluation) and model.has_scores]
        return [(a, b, _same_rows(a.predictions, b.predictions)) for a, b in combinations(scored, 2)]

    @cached_property
    def pairs(self) -> tuple[Difference, ...]:
        """For each two models with scores, DeLong's test of AUC if binary, or a test of mAP if multi-label.

        It is undefined for models of different rows.
        """
        if self.multilabel:
            return self._paired({name: each["average_precision"] for name, each in self._areas.items()})
        paired = {model for a, b, order in self._row_orders if order is not None for model in (a, b)}
        placed = {
            model: delong.placements(
                model.sweep, model.predictions.truth == 1, np.asarray(model.predictions.scores)
            )
            for model in paired
        }
        gaps = {}
        for a, b, order in self._row_orders:
            difference = a.roc_auc - b.roc_auc
            if order is None or math.isnan(difference):
                gaps[a.name, b.name] = Gap(difference)
            else:
                apart = placed[a] - placed[b][order]
                gaps[a.name, b.name] = delong.paired_gap(
                    difference, apart, a.predictions.truth == 1, a.predictions.groups
                )
        return differences(gaps)

    def accuracy_pairs(self, threshold: Thresholds = DEFAULT_THRESHOLD) -> tuple[Difference, ...]:
        """A paired t-test of accuracy for each two models. It is undefined for models of different rows."""
        right = {model.name: right_rows(model, threshold_of(model, threshold)) for model in self.models}
        gaps = {}
        for a, b in combinations(self.models, 2):
            order = _same_rows(a.predictions, b.predictions)
            if order is None or len(right[a.name]) < FEW_UNITS:
                gaps[a.name, b.name] = Gap(float(right[a.name].mean() - right[b.name].mean()))
            else:
                gaps[a.name, b.name] = mean_gap(right[a.name] - right[b.name][order], a.predictions.groups)
        return differences(gaps)

    def f1_pairs(self, threshold: Thresholds = DEFAULT_THRESHOLD) -> tuple[Difference, ...]:
        """A test of macro F1 for each two multi-label models."""
        return self._paired({model.name: self._f1(model, threshold) for model in self._label_models})

    def interval(self, name: str, key: str, threshold: Thresholds = DEFAULT_THRESHOLD) -> Interval:
        """The 95% interval of a value in a model's summary. It is NaN for a value that has none."""
        model = self[name]
        if key == "accuracy":
            return accuracy_interval(model, threshold_of(model, threshold))
        if isinstance(model, BinaryEvaluation) and key == "roc_auc":
            return model.roc_auc_interval
        if isinstance(model, MultilabelEvaluation) and key == "f1":
            return self._f1(model, threshold).interval
        areas = self._areas.get(name, {})
        return areas[key].interval if key in areas else NO_INTERVAL

    def families(self, threshold: Thresholds = DEFAULT_THRESHOLD) -> Families | None:
        """The `measure` of models whose names differ only in a seed or a fold."""
        if not (members := families_of(model.name for model in self.models)):
            return None
        values = {m.name: m.summary(threshold_of(m, threshold))[self.measure] for m in self.models}
        return Families.of(self.measure, values, members)

    @property
    def _label_models(self) -> list[MultilabelEvaluation]:
        return [model for model in self.models if isinstance(model, MultilabelEvaluation)]

    @cached_property
    def _units(self) -> dict[str, tuple[str, Ints]]:
        """For each model: the first that has its rows, and that one's units. So they share their halves."""
        found = {}
        for data in (model.predictions for model in self._label_models):
            orders = ((m.predictions, _same_rows(data, m.predictions)) for m in self.models)
            first, order = next(each for each in orders if each[1] is not None)
            found[data.name] = first.name, label_halves.units_of(first)[order]
        return found

    @cached_property
    def _areas(self) -> dict[str, dict[str, Estimate]]:
        scored = (model for model in self._label_models if model.has_scores)
        return {m.name: label_halves.area_estimates(m, self._units[m.name][1]) for m in scored}

    def _f1(self, model: MultilabelEvaluation, threshold: Thresholds) -> Estimate:
        return label_halves.f1_estimate(model, threshold_of(model, threshold), self._units[model.name][1])

    def _paired(self, estimates: Mapping[str, Estimate]) -> tuple[Difference, ...]:
        gaps = {}
        for (a, first), (b, second) in combinations(estimates.items(), 2):
            is_paired = self._units[a][0] == self._units[b][0] and len(first.parts) == len(second.parts)
            gaps[a, b] = first.minus(second) if is_paired else Gap(first.value - second.value)
        return differences(gaps)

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
        resampled = first.groups.notices
        found += resampled if self.binary or self.multilabel else ()
        return tuple(dict.fromkeys(found))

    def notices(self, threshold: Thresholds = DEFAULT_THRESHOLD) -> list[Notice]:
        of_models = (
            notice for model in self.models for notice in model.notices(threshold_of(model, threshold))
        )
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
        if not _are_comparable(first, other):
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
    if first.multilabel:
        labels = tuple(dict.fromkeys(name for each in given for name in each.classes))
        given = [each.with_labels(labels) for each in given]
    given = [_with_groups_of(each, given) for each in given]
    kind = (
        BinaryEvaluation
        if first.binary
        else MultilabelEvaluation
        if first.multilabel
        else MulticlassEvaluation
    )
    return ClassificationResult(tuple(kind(each) for each in given))


def _are_comparable(a: Predictions, b: Predictions) -> bool:
    if (a.binary, a.multilabel) != (b.binary, b.multilabel):
        return False
    if a.multilabel:
        # A model of predicted labels need not name one that it never predicts and that is never true.
        return all(
            set(other.classes) <= set(own.classes)
            if own.scores is not None
            else set(compress(other.classes, other.truth.max(axis=0))) <= set(own.classes)
            for own, other in ((a, b), (b, a))
        )
    return not a.binary or a.classes[1].casefold() == b.classes[1].casefold()


def _with_groups_of(data: Predictions, others: list[Predictions]) -> Predictions:
    """Where only another model's table of the same rows says who the patients are."""
    for other in others:
        name = other.group_by or other.groups.field
        is_lacking = name in other.fields and name not in data.fields
        if is_lacking and (order := _same_rows(data, other)) is not None:
            return replace(data, fields={**data.fields, name: other.fields[name][order]})
    return data


def rows_in_cell(
    model: BinaryEvaluation | MulticlassEvaluation,
    truth: int | Sequence[int],
    predicted: int | Sequence[int],
    threshold: float = DEFAULT_THRESHOLD,
) -> pd.DataFrame:
    """The rows behind a cell of the matrix or a block of cells, the surest first. `row` counts from 1."""
    data, answers = model.predictions, model.predicted(threshold)
    rows = np.flatnonzero(np.isin(data.truth, truth) & np.isin(answers, predicted))
    scores = {}
    if data.scores is not None and data.binary:
        rows = rows[np.argsort(data.scores[rows] * np.where(answers[rows], -1, 1), kind="stable")]
        scores = {"score": data.scores[rows]}
    elif data.scores is not None:
        rows = rows[np.argsort(-data.scores[rows, answers[rows]], kind="stable")]
        scores = {
            "predicted_score": data.scores[rows, answers[rows]],
            "truth_score": data.scores[rows, data.truth[rows]],
        }
    ids = {} if data.ids is None else {"id": data.ids[rows]}
    names = np.array(data.classes, dtype=object)
    labels = {"truth": names[data.truth[rows]], "predicted": names[answers[rows]]}
    return pd.DataFrame(
        {"row": (rows if data.source_rows is None else data.source_rows[rows]) + 1, **ids, **labels, **scores}
    )


def _with_groups_alone(data: Predictions) -> Predictions:
    """Without the other fields, which every slice would copy."""
    kept = {name: column for name, column in data.fields.items() if name == data.groups.field}
    return replace(data, fields=kept, group_by=data.groups.field or SINGLE)


def _same_rows(a: Predictions, b: Predictions) -> Ints | slice | None:
    """The index that puts b's rows in a's order: by id where both have unique ids, else as they stand."""
    if len(a.truth) != len(b.truth):
        return None
    order: Ints | slice = slice(None)
    if a.ids is not None and b.ids is not None and a.ids is not b.ids and not np.array_equal(a.ids, b.ids):
        index = pd.Index(b.ids)
        if not (index.is_unique and pd.Index(a.ids).is_unique):
            return None
        order = index.get_indexer(pd.Index(a.ids))
        if (order < 0).any():
            return None
    if a.binary or a.classes == b.classes:
        return order if np.array_equal(a.truth, b.truth[order]) else None
    return order if (np.array(a.classes)[a.truth] == np.array(b.classes)[b.truth[order]]).all() else None
