"""The label audit's entry point."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from metrics.api.keywords import with_options
from metrics.options import Options
from metrics.project.loader import load
from metrics.tasks.detection.audit import Audit


@with_options(["detection"], "rules")
def audit(truth: Any, models: Mapping[str, Any] | Any = None, **options: Any) -> Audit:
    """Rank the truth's likely mistakes.

    Parameters
    ----------
    truth, **options
        As in `evaluate`. A saved project brings its models and its decisions. `geometry` is the one that
        the fixes and their effect are about.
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
    chosen = Options(**options)
    return Audit.of(load("detection", truth, named, chosen), chosen)
