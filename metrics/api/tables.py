"""The entry points of classification and retrieval, which take whatever their readers take."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from metrics.api.keywords import with_options
from metrics.classification.data import Predictions
from metrics.classification.evaluation import ClassificationResult
from metrics.core.arrays import is_data_frame
from metrics.options import Options
from metrics.project.digests import input_digests, option_digests
from metrics.project.loader import Models, load, read_side
from metrics.project.task import task_named
from metrics.retrieval.data import Qrels, Run
from metrics.retrieval.evaluation import RetrievalResult


@with_options(["classification"])
def read_predictions(*sources: Any, **options: Any) -> list[Predictions]:
    """Read every classifier in the given tables.

    Parameters
    ----------
    *sources : paths, saved projects or DataFrames, with a row for each sample
    label, scores : str, and str or several
        The columns of the truth and of the scores. These and the rest are inferred where left out.
    positive : the positive class
    label_separator : "semicolon", "bar", "comma", "space" or "none"
        What stands between several labels in a cell.
    sheet, format, encoding : str

    Returns
    -------
    list of Predictions
        A table with one model names it after the file; a table with several, after the columns.

    Examples
    --------
    >>> import metrics
    >>> [each.binary for each in metrics.read_predictions({"label": [0, 1], "score": [0.2, 0.7]})]
    [True]
    """
    return _read_models("classification", sources, Options(**options))


@with_options(["retrieval"])
def read_qrels(source: Any, **options: Any) -> Qrels:
    """Read relevance judgements.

    Parameters
    ----------
    source : a TREC file, a table, or `{query: {document: grade}}`
    query, document, relevance : str
        A table's columns. These and the rest are inferred where left out.
    sheet, format, encoding : str

    Returns
    -------
    Qrels
        In a table that holds scores too, a row without a grade is a document that was not judged.

    Examples
    --------
    >>> import metrics
    >>> metrics.read_qrels({"q": {"a": 2, "b": 0}}).grades.tolist()
    [2.0, 0.0]
    """
    return read_side("retrieval", "truth", [source], Options(**options)).entries[0].found[""]


@with_options(["retrieval"])
def read_runs(*sources: Any, **options: Any) -> list[Run]:
    """Read every ranked run in the given sources.

    Parameters
    ----------
    *sources : TREC files, tables, or `{query: {document: score}}`
    query, document, scores : str, and for `scores` several
        A table's columns. These and the rest are inferred where left out.
    sheet, format, encoding : str

    Returns
    -------
    list of Run
        In a table that holds grades too, a row without a score is a document that was not returned.

    Examples
    --------
    >>> import metrics
    >>> metrics.read_runs({"q": {"a": 0.9}})[0].scores.tolist()
    [0.9]
    """
    return _read_models("retrieval", sources, Options(**options))


@with_options(["classification"])
def evaluate_classifiers(predictions: Any, **options: Any) -> ClassificationResult:
    """Score one classifier or several.

    Parameters
    ----------
    predictions : `Predictions`, or anything that `read_predictions` reads
        One, a list, or a mapping by name. All are binary, all multiclass, or all multi-label.
    **options
        As in `read_predictions`.

    Returns
    -------
    ClassificationResult
        `summary(threshold)` has a row for each model, and `result[name]` is one of them.
        Multi-label models take a threshold for each label, as in `summary({"cat": 0.3})`.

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
    return _evaluated("classification", None, _models_in(predictions), Options(**options))


@with_options(["retrieval"], "rules")
def evaluate_runs(qrels: Any, runs: Any = (), **options: Any) -> RetrievalResult:
    """Score one ranked run or several.

    Parameters
    ----------
    qrels : `Qrels`, or anything that `read_qrels` reads
    runs : `Run`, or anything that `read_runs` reads
        One, a list, or a mapping by name.
    relevance_level : float
        A document is relevant from this grade up. nDCG uses the grades themselves.
    **options
        As in `read_qrels` and `read_runs`. The judgements' own are `qrels_format` and `qrels_sheet`.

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
    return _evaluated("retrieval", qrels, _models_in(runs), Options(**options))


def _evaluated(task: str, truth: Any, models: Models, options: Options) -> Any:
    """The result outlasts its files, so it notes their digests for an export's methods."""
    work = load(task, truth, models, options)
    result = task_named(task).evaluate(work.joined(task), options, work.views.get(task, {}))
    draft = work.drafts[task]
    beside = option_digests(draft)
    return replace(
        result, digests={name: input_digests(draft, [name]) + beside for name in draft.model_names}
    )


def _read_models(task: str, sources: Sequence[Any], options: Options) -> list[Any]:
    entries = read_side(task, "model", _flattened(sources), options).entries
    return [replace(model, name=name) for entry in entries for name, model in entry.models.items()]


def _models_in(given: Any) -> Models:
    if isinstance(given, Mapping) and given and all(map(_is_whole_input, given.values())):
        return given
    return _flattened([given])


def _flattened(sources: Iterable[Any]) -> list[Any]:
    return [inner for each in sources for inner in (_flattened(each) if _is_several(each) else [each])]


def _is_several(value: Any) -> bool:
    is_one = isinstance(value, str | bytes | Mapping) or is_data_frame(value) or hasattr(value, "read")
    return isinstance(value, Iterable) and not is_one


def _is_whole_input(value: Any) -> bool:
    """As against one column of a table, or one query of a run."""
    if isinstance(value, Mapping):
        return bool(value) and all(isinstance(inner, Mapping | list) for inner in value.values())
    is_file = isinstance(value, str | os.PathLike) or hasattr(value, "readline")
    return is_file or isinstance(value, Predictions | Run) or is_data_frame(value)
