"""The entry points of classification and retrieval, which take whatever their readers take."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from metrics.classification import evaluation as classification
from metrics.classification.data import Predictions
from metrics.core.arrays import is_data_frame
from metrics.project.loader import opened_if_project
from metrics.project.tables import read_collection, read_predictions
from metrics.readers.retrieval.reading import read_qrels, read_runs
from metrics.retrieval import evaluation as retrieval
from metrics.retrieval.data import Qrels, Run


def evaluate_classifiers(predictions: Any) -> classification.ClassificationResult:
    """Evaluate `Predictions` or anything that `read_predictions` reads: one, a list, or several by name."""
    models: list[Predictions] = []
    for name, each in _entries(predictions):
        models += _named([each] if isinstance(each, Predictions) else read_predictions(each), name)
    return classification.evaluate_classifiers(models)


def evaluate_runs(qrels: Any, runs: Any = (), *, relevance_level: float = 1) -> retrieval.RetrievalResult:
    """Evaluate a `Run` or anything that `read_runs` reads: one, a list, or several by name.

    A document is relevant from the grade `relevance_level` up. nDCG uses the grades themselves.
    """
    found: list[Run] = []
    if not isinstance(qrels, Qrels):
        qrels, saved = opened_if_project(qrels)
        if saved or (isinstance(runs, tuple) and not runs):
            qrels, found = read_collection(qrels, ())
    for name, each in _entries(runs):
        found += _named([each] if isinstance(each, Run) else read_runs(each), name)
    judged = qrels if isinstance(qrels, Qrels) else read_qrels(qrels)
    return retrieval.evaluate_runs(judged, found, relevance_level=relevance_level)


def _entries(given: Any) -> list[tuple[str | None, Any]]:
    if isinstance(given, Mapping):
        is_by_name = bool(given) and all(map(_is_whole_input, given.values()))
        return [(str(name), each) for name, each in given.items()] if is_by_name else [(None, given)]
    if (
        isinstance(given, str)
        or is_data_frame(given)
        or hasattr(given, "read")
        or not hasattr(given, "__iter__")
    ):
        return [(None, given)]
    items = list(given)
    read = [each for each in items if isinstance(each, Predictions | Run)]
    # Unread inputs go to the reader together, so that it names them apart.
    return [(None, each) for each in items] if read or not items else [(None, items)]


def _is_whole_input(value: Any) -> bool:
    """As against one column of a table, or one query of a run."""
    if isinstance(value, Mapping):
        return bool(value) and all(isinstance(inner, Mapping | list) for inner in value.values())
    return isinstance(value, Predictions | Run) or is_data_frame(value)


def _named(models: list[Any], name: str | None) -> list[Any]:
    if name is None:
        return models
    return [replace(each, name=name if len(models) == 1 else f"{name}: {each.name}") for each in models]
