"""The loaders of classification and retrieval, for which a saved project may stand too."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from metrics.classification.data import Predictions
from metrics.core.unique_names import numbered
from metrics.messages import InputError, Message
from metrics.project.loader import opened_if_project
from metrics.readers.classification import reading as classification
from metrics.readers.retrieval import reading as retrieval
from metrics.retrieval.data import Qrels, Run


def read_predictions(
    *sources: Any,
    label: str | None = None,
    scores: str | Sequence[str] = (),
    positive: object = None,
    sheet: str | None = None,
    format: str | None = None,
    encoding: str | None = None,
) -> list[Predictions]:
    """Read every classifier in the given tables.

    Parameters
    ----------
    *sources : paths, saved projects or DataFrames, with a row for each sample
    label, scores : str, and str or several
        The columns of the truth and of the scores. These and the rest are inferred where left out.
    positive : the positive class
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
    saved, rest = _apart(sources, "classification", encoding)
    models = [
        replace(m, name=n) for draft in saved for e in draft.with_role("model") for n, m in e.models.items()
    ]
    options: dict[str, Any] = {"sheet": sheet, "format": format, "encoding": encoding}
    return _numbered(
        models
        + classification.read_predictions(*rest, label=label, scores=scores, positive=positive, **options)
    )


def read_collection(qrels: Any, runs: Sequence[Any], **options: Any) -> tuple[Qrels, list[Run]]:
    """Judgements and runs. With no runs, one table or a saved project holds both."""
    saved, rest = _apart([qrels], "retrieval", options.get("encoding"))
    if not saved:
        return retrieval.read_collection(rest, runs, **options)
    collection = saved[0].scored.result
    if collection is None:
        raise InputError(
            Message("There is nothing to score."), Message("Give at least one run too."), file=str(qrels)
        )
    own = {name: value for name, value in options.items() if not name.startswith(("qrels_", "relevance"))}
    return collection.qrels, _numbered([*collection.runs, *retrieval.read_runs(*runs, **own)])


def _apart(sources: Sequence[Any], task: str, encoding: str | None) -> tuple[list[Any], list[Any]]:
    """The drafts of the saved projects, and the other sources."""
    flat = [each for source in sources for each in (source if isinstance(source, list | tuple) else [source])]
    opened = [opened_if_project(source, encoding) for source in flat]
    return [work.draft_of(task, each.name) for each, work in opened if work], [
        each for each, work in opened if not work
    ]


def _numbered(models: list[Any]) -> list[Any]:
    return [
        replace(each, name=name) for each, name in zip(models, numbered(m.name for m in models), strict=True)
    ]
