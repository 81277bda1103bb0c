"""The label audit's entry point."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

from metrics.api.keywords import ReadingKeywords, with_reading_keywords
from metrics.project.audit import Audit
from metrics.project.loader import load_project, opened_if_project
from metrics.readers.detection.parts.options import ReadingOptions


@with_reading_keywords
def audit(truth: Any, models: Mapping[str, Any] | Any = None, **options: Unpack[ReadingKeywords]) -> Audit:
    """Rank the truth's likely mistakes.

    Parameters
    ----------
    truth, **options
        As in `evaluate`. A saved project brings its models and its decisions.
    models : detections, or a mapping from a name to detections

    Returns
    -------
    Audit
        Its `suspects` come likeliest first, and may be none.

    Examples
    --------
    >>> import metrics
    >>> found = metrics.audit("sample_data/street/ground_truth.json", "sample_data/street/careful.json")
    >>> found.suspects[0].likelihood >= found.suspects[-1].likelihood
    True
    """
    named = models if isinstance(models, Mapping) else [] if models is None else [models]
    return open_audit(truth, named, ReadingOptions(**options))


def open_audit(truth: Any, models: Mapping[str, Any] | Sequence[Any], options: ReadingOptions) -> Audit:
    truth, saved = opened_if_project(truth, options.encoding)
    return Audit(load_project(truth, models, options), saved.decisions if saved else ())
