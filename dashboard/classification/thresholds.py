"""The threshold slider, and the thresholds of single labels, or of models whose scores differ in scale."""

from __future__ import annotations

import numpy as np
import streamlit as st

from dashboard.i18n.language import tr
from dashboard.state import query, url
from dashboard.state.view import Scale
from dashboard.tasks.classification import label_key, slider_key
from dashboard.widgets.choices import url_toggle
from dashboard.widgets.slider import live_slider, set_slider
from metrics.classification.binary import DEFAULT_THRESHOLD, BinaryEvaluation
from metrics.classification.evaluation import ClassificationResult, Thresholds, threshold_of
from metrics.classification.multilabel import MultilabelEvaluation
from metrics.core.arrays import Floats


def choose_thresholds(result: ClassificationResult, index: int) -> Thresholds:
    """Draw the slider of the model at `index`. `result` is of all rows, so that a slice keeps the scale."""
    if result.multilabel:
        return _label_thresholds(result, index)
    scales = [
        _scale(model.sweep.thresholds) for model in result.models if isinstance(model, BinaryEvaluation)
    ]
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


def _label_thresholds(result: ClassificationResult, index: int) -> Thresholds:
    """A label's own threshold comes first, then its best F1 if that is asked for, and then the slider."""
    scale, given, is_best = _shared_scale(result), url.parameters(), url.is_on("own_best")
    shared = live_slider(
        tr("Threshold of all labels"),
        key="threshold",
        help=tr("A label is predicted when its score is at or above this, unless it has its own threshold."),
        disabled=is_best or not result.models[index].has_scores,
        **scale,
    )
    own = {
        label: query.number(given, label_key(at), shared, scale["low"], scale["high"])
        for at, label in enumerate(result.models[0].predictions.classes)
        if label_key(at) in given
    }
    rest = None if is_best else shared
    return (
        {model.name: threshold_of(model, rest) | own for model in result.models} if own or is_best else shared
    )


def label_slider(result: ClassificationResult, at: int, value: float) -> None:
    """`value` is the label's threshold until this is moved."""
    scale = _shared_scale(result)
    scale["default"] = value
    live_slider(tr("Threshold of this label"), key=label_key(at), **scale)


def show_own_thresholds(model: MultilabelEvaluation) -> None:
    given = url.parameters()
    keys = [key for key in map(label_key, range(len(model.labels))) if key in given]

    def reset() -> None:
        for key in keys:
            set_slider(key, None)

    with st.container(horizontal=True, vertical_alignment="center"):
        hint = tr("Thresholds that are chosen on these rows do a little worse on new ones.")
        url_toggle(tr("Each at its own best F1"), key="own_best", help=hint)
        if keys:
            st.button(
                tr("Reset the labels' own thresholds"),
                on_click=reset,
                type="tertiary",
                icon=":material/undo:",
            )


def _shared_scale(result: ClassificationResult) -> Scale:
    scored = [each for model in result.models if (each := model.predictions.scores) is not None]
    high, low = (
        max((each.max() for each in scored), default=1),
        min((each.min() for each in scored), default=0),
    )
    return _scale(np.array([high, (high + low) / 2, low]))


def _scale(scores: Floats) -> Scale:
    """Of scores from high to low."""
    low, high, step = query.score_range(float(scores[-1]), float(scores[0]))
    default = DEFAULT_THRESHOLD if low < DEFAULT_THRESHOLD < high else float(scores[len(scores) // 2])
    return Scale(low=low, high=high, step=step, default=default)
