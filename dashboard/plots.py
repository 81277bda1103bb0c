"""The dashboard's charts as ordinary Plotly figures, without Streamlit.

Each takes an operating point, a result (at IoU 0.5 and confidence 0.25), a comparison, or a mapping from
a name to points or results. Where it makes sense, it also takes a result of classification or retrieval.

>>> import dashboard, metrics
>>> result = metrics.evaluate("sample_data/street/ground_truth.json", "sample_data/street/eager.json")
>>> type(dashboard.plots.pr_curve(result.at(iou=0.75))).__name__
'Figure'
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, cast

import plotly.graph_objects as go

from dashboard.i18n.language import tr
from dashboard.output.figures import classification, comparison, detection, retrieval, style
from dashboard.output.figures.matrix import MOST_LABELLED, matrix_figure
from dashboard.state.view import View
from metrics.classification.binary import DEFAULT_THRESHOLD, BinaryEvaluation
from metrics.classification.evaluation import ClassificationResult, Classifier, Thresholds, threshold_of
from metrics.classification.multilabel import MultilabelEvaluation
from metrics.core import lazy_pandas as pd
from metrics.core.unique_names import shortened
from metrics.detection.comparison.models import Comparison
from metrics.detection.evaluation import Evaluation
from metrics.detection.operating_point import OperatingPoint
from metrics.retrieval.evaluation import RetrievalResult
from metrics.retrieval.measures import DEFAULT_K

__all__ = ["ap_by_class", "confusion_matrix", "map_by_iou", "pr_curve", "roc_curve"]

Detectors = OperatingPoint | Evaluation | Comparison | Mapping[str, OperatingPoint | Evaluation]
Classifiers = ClassificationResult | Classifier
_NAME_PIXELS, _BAR_PIXELS, _NARROW_PAGE = 18, 5, 600


def confusion_matrix(
    result: Detectors | Classifiers, *, most: int = MOST_LABELLED, threshold: Thresholds = DEFAULT_THRESHOLD
) -> go.Figure:
    """One model's matrix, of its `most` confused classes. Of two detectors, the second minus the first.

    `threshold` is a binary or multi-label classifier's. The latter has a row of four counts for each label.
    """
    if models := _classifiers(result):
        if isinstance(model := _one(models), BinaryEvaluation):
            return _figure(classification.two_by_two_figure(model, threshold_of(model, threshold)))
        if isinstance(model, MultilabelEvaluation):
            figure = classification.label_counts_figure(model, threshold, most)
        else:
            figure = matrix_figure(model.confusion(), model.confusion().most_confused(most))
    elif len(views := _views(result)) == 2:
        figure = comparison.matrices(views, *views)[-1]
        figure = _captioned(figure, views, "at_both", tr("Green is more hits or fewer errors"))
    else:
        figure = detection.matrix_of(_one(views), detection.most_confused(views[0], most))
    layout = figure["layout"]
    needed = layout["margin"]["t"] + layout["margin"]["b"] + _NAME_PIXELS * len(layout["yaxis"]["tickvals"])
    return _figure(figure).update_layout(height=max(layout["height"], needed))


def pr_curve(
    result: Detectors | Classifiers | RetrievalResult,
    *,
    threshold: Thresholds = DEFAULT_THRESHOLD,
    k: int = DEFAULT_K,
) -> go.Figure:
    """Precision against recall, marked at the point, a classifier's `threshold` or a run's cut-off `k`."""
    if isinstance(result, RetrievalResult):
        return _figure(retrieval.raw_pr_figure(result.runs, k))
    if models := _classifiers(result):
        return _figure(_classifier_curves(models, threshold)[0])
    if len(views := _views(result)) == 1:
        return _figure(detection.pr_of(views[0]))
    return _figure(_captioned(comparison.pr_overlay(views, "pooled"), views, "at_both"))


def roc_curve(
    result: Detectors | Classifiers,
    *,
    kind: Literal["roc", "image_roc", "froc"] = "roc",
    threshold: Thresholds = DEFAULT_THRESHOLD,
) -> go.Figure:
    """A detector's ROC over boxes or over images, or its FROC. A classifier's is marked at `threshold`."""
    if kind not in detection.ROC_VIEWS:
        raise ValueError(f"The kind is one of {', '.join(detection.ROC_VIEWS)}.")
    if models := _classifiers(result):
        return _figure(_classifier_curves(models, threshold)[1])
    if len(views := _views(result)) == 1:
        return _figure(detection.roc_of(views[0], kind))
    return _figure(_captioned(comparison.roc_overlay(views, kind), views, "at_both"))


def ap_by_class(result: Detectors, *, most: int | None = None) -> go.Figure:
    """A bar for each class that has objects, or for the `most` that have the most."""
    views = _views(result)
    names = views[0].evaluation.largest_classes(most)
    if len(views) == 1:
        ranked = views[0].point.ranked_aps.index
        return _figure(detection.class_ap_of(views[0], ranked[ranked.isin(names)].tolist()))
    table = pd.DataFrame({view.model: view.point.ranked_aps.reindex(names) for view in views})
    figure = _figure(_captioned(comparison.class_ap_groups(table, views[0].at_iou), views, "at_iou"))
    needed = len(names) * max(_NAME_PIXELS, _BAR_PIXELS * (len(views) + 1))
    return figure.update_layout(width=needed + 80 if needed > _NARROW_PAGE else None)


def map_by_iou(result: Detectors) -> go.Figure:
    """mAP at each IoU from 0.05 to 0.95, with a line for each model."""
    views = _views(result)
    return _figure(_captioned(detection.map_by_iou_of(views), views, "at_rules"))


@dataclass(frozen=True, kw_only=True)
class _PointView(View):
    """A view that is handed its point, and so needs no project."""

    given: OperatingPoint
    label: str = ""
    place: int

    @property
    def short_name(self) -> str:
        return self.label

    @cached_property
    def evaluation(self) -> Evaluation:
        return cast(Evaluation, self.given.evaluation)

    @cached_property
    def point(self) -> OperatingPoint:
        return self.given

    @property
    def index(self) -> int:
        return self.place


def _views(result: object) -> list[View]:
    given = result.models if isinstance(result, Comparison) else result
    views: list[_PointView] = []
    for name, each in given.items() if isinstance(given, Mapping) and given else [(None, given)]:
        point = each.at() if isinstance(each, Evaluation) else each
        if not isinstance(point, OperatingPoint):
            raise TypeError(f"This chart cannot be drawn from a {type(each).__name__}.")
        whole = point.evaluation
        model = whole.provenance.model if name is None else str(name)
        classes = () if whole.selected.all() else tuple(whole.classes)
        settings = model, whole.protocol, point.iou, point.confidence, classes
        views.append(
            _PointView(
                cast(Any, None), *settings, where=whole.provenance.where, given=point, place=len(views)
            )
        )
    short = shortened(view.model for view in views)
    return [replace(view, label=short[view.model]) for view in views]


def _captioned(figure: style.Figure, views: list[View], settings: str, *notes: str) -> style.Figure:
    """On a page all models share their settings. Here each may have its own, and then each is named."""
    said = {view.model: getattr(view, settings) for view in views}
    lines = list(dict.fromkeys(said.values()))
    lines = lines if len(lines) == 1 else [f"{model}: {text}" for model, text in said.items()]
    *first, last = (style.figure([], subtitle=line)["layout"]["title"]["text"] for line in (*lines, *notes))
    layout = figure["layout"]
    layout["title"]["text"] = "<br>".join([layout["title"]["text"].partition("<br>")[0], *first, last])
    layout["margin"]["t"] += _NAME_PIXELS * len(first)
    layout["height"] += _NAME_PIXELS * len(first)
    return figure


def _classifiers(result: object) -> list[Classifier]:
    if isinstance(result, ClassificationResult):
        return list(result.models)
    return [result] if isinstance(result, Classifier) else []


def _classifier_curves(models: list[Classifier], threshold: Thresholds) -> tuple[style.Figure, style.Figure]:
    if binary := [model for model in models if isinstance(model, BinaryEvaluation)]:
        return classification.binary_curve_figures(binary, threshold)
    if not (model := _one(models)).has_scores:
        raise ValueError("Curves need scores.")
    return classification.class_curve_figures(model, classification.weakest_classes(model, 10), threshold)


def _one(models: list[Any]) -> Any:
    if len(models) > 1:
        raise ValueError(
            "This chart shows one model. Choose it, as in comparison.models[name] or result[name]."
        )
    return models[0]


def _figure(figure: style.Figure) -> go.Figure:
    # A page lends its own background; a notebook or a saved picture has none to lend.
    return go.Figure(figure).update_layout(template="plotly_white", paper_bgcolor=None, plot_bgcolor=None)
