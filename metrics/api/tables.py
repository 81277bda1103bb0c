"""The entry points of classification and retrieval, which take whatever their readers take."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from metrics.api.keywords import with_checked_keywords
from metrics.classification import evaluation as classification
from metrics.classification.data import Predictions
from metrics.core.arrays import is_data_frame
from metrics.project import tables
from metrics.project.loader import opened_if_project
from metrics.readers.retrieval import reading
from metrics.retrieval import evaluation as retrieval
from metrics.retrieval.data import Qrels, Run

read_predictions = with_checked_keywords(tables.read_predictions)
read_qrels = with_checked_keywords(reading.read_qrels)
read_runs = with_checked_keywords(reading.read_runs)


@with_checked_keywords
def evaluate_classifiers(predictions: Any) -> classification.ClassificationResult:
    """Score one classifier or several.

    Parameters
    ----------
    predictions : `Predictions`, or anything that `read_predictions` reads
        One, a list, or a mapping by name. All are binary, or all multiclass.

    Returns
    -------
    ClassificationResult
        `summary(threshold)` has a row for each model, and `result[name]` is one of them.

    Notes
    -----
    Equal scores are one point of a curve. AUC is NaN where a class has no rows.

    Examples
    --------
    >>> import metrics
    >>> table = {"label": [0, 0, 1, 1], "score": [0.1, 0.4, 0.35, 0.8]}
    >>> metrics.evaluate_classifiers(table).models[0].roc_auc
    0.75
    """
    models: list[Predictions] = []
    for name, each in _entries(predictions):
        models += _named([each] if isinstance(each, Predictions) else read_predictions(each), name)
    return classification.evaluate_classifiers(models)


@with_checked_keywords
def evaluate_runs(qrels: Any, runs: Any = (), *, relevance_level: float = 1) -> retrieval.RetrievalResult:
    """Score one ranked run or several.

    Parameters
    ----------
    qrels : `Qrels`, or anything that `read_qrels` reads
    runs : `Run`, or anything that `read_runs` reads
        One, a list, or a mapping by name.
    relevance_level : float
        A document is relevant from this grade up. nDCG uses the grades themselves.

    Returns
    -------
    RetrievalResult
        `summary(k)` has a row for each run, and `result[name]` is one of them.

    Notes
    -----
    Equal scores are ordered as trec_eval orders them. A query with nothing relevant scores 0.

    Examples
    --------
    >>> import metrics
    >>> metrics.evaluate_runs({"q": {"b": 1}}, {"q": {"a": 0.9, "b": 0.5}}).runs[0].summary(10)["map"]
    0.5
    """
    found: list[Run] = []
    if not isinstance(qrels, Qrels):
        qrels, saved = opened_if_project(qrels)
        if saved or (isinstance(runs, tuple) and not runs):
            qrels, found = tables.read_collection(qrels, ())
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
