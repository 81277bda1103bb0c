"""The label audit's entry point."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from metrics.project.audit import Audit
from metrics.project.loader import load_project, opened_if_project
from metrics.readers.detection.parts.options import ReadingOptions


def audit(truth: Any, models: Mapping[str, Any] | Any = None, **options: Any) -> Audit:
    """Rank the truth's likely mistakes, by one model's detections or by several, given by name.

    A saved project brings its models and its decisions. `options` are reading options.
    """
    named = models if isinstance(models, Mapping) else [] if models is None else [models]
    return open_audit(truth, named, ReadingOptions(**options))


def open_audit(truth: Any, models: Mapping[str, Any] | Sequence[Any], options: ReadingOptions) -> Audit:
    truth, saved = opened_if_project(truth, options.encoding)
    return Audit(load_project(truth, models, options), saved.decisions if saved else ())
