"""The threshold slider, and the threshold of each model where their scores differ in scale."""

from __future__ import annotations

from dashboard.i18n.language import tr
from dashboard.state import query, url
from dashboard.state.view import Scale
from dashboard.tasks.classification import slider_key
from dashboard.widgets.slider import live_slider
from metrics.classification.binary import DEFAULT_THRESHOLD, BinaryEvaluation
from metrics.classification.evaluation import ClassificationResult, Thresholds


def choose_thresholds(result: ClassificationResult, index: int) -> Thresholds:
    """Draw the slider of the model at `index`. `result` is of all rows, so that a slice keeps the scale."""
    scales = [_scale(model) for model in result.models if isinstance(model, BinaryEvaluation)]
    if not scales:
        return DEFAULT_THRESHOLD
    shown = live_slider(
        tr("Score threshold"),
        key=slider_key(result, index),
        help=tr("A row is predicted positive when its score is at or above this."),
        disabled=not result.models[index].has_scores,
        **scales[index],
    )
    if not result.scales_differ:
        return shown
    return {
        model.name: query.number(
            url.parameters(), slider_key(result, at), own["default"], own["low"], own["high"]
        )
        for at, (model, own) in enumerate(zip(result.models, scales, strict=True))
    }


def _scale(model: BinaryEvaluation) -> Scale:
    scores = model.sweep.thresholds
    low, high, step = query.score_range(float(scores[-1]), float(scores[0]))
    default = DEFAULT_THRESHOLD if low < DEFAULT_THRESHOLD < high else float(scores[len(scores) // 2])
    return Scale(low=low, high=high, step=step, default=default)
