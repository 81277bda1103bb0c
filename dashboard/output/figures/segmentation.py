"""Figures of pixels, for the page and the report."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from dashboard.i18n.language import tr
from dashboard.output.column_titles import heading
from dashboard.output.figures import style
from dashboard.output.figures.bars import bars_figure, intervals_figure
from dashboard.output.figures.curves import Line, curves_figure, pr_figure, roc_figure, upright
from dashboard.output.figures.matrix import counts_figure, matrix_figure
from dashboard.output.figures.style import Figure
from dashboard.output.text import for_plotly
from metrics.core.arrays import Ints, ratio
from metrics.core.unique_names import shortened
from metrics.segmentation.result import SegmentationResult
from metrics.segmentation.scores import PixelScores

MOST_CLASSES, MOST_IMAGES = 25, 200


def pixel_matrix_figure(model: PixelScores, most_classes: int = 15, **frame: Any) -> Figure:
    frame.setdefault("subtitle", tr("Pixels"))
    if model.is_binary:
        return counts_figure(model.object_counts, model.data.classes[::-1], **frame)
    return matrix_figure(model.confusion, model.confusion.most_confused(most_classes), **frame)


def curve_figures(models: Sequence[PixelScores], first_index: int = 0) -> tuple[Figure, Figure, Figure]:
    """PR, ROC and Dice of binary models, each marked at its threshold. A mask is its mark alone."""
    pr_lines, roc_lines, dice_lines, alone = [], [], [], len(models) == 1
    short = shortened(model.name for model in models)
    for index, model in enumerate(models, start=first_index):
        sweep, counts, name = model.counts.sweep, model.object_counts, short[model.name]
        looks: dict[str, Any] = {"dash": "solid" if alone else None}
        pr_lines.append(
            Line(name, sweep.pr_curve, index, (counts.recall, counts.precision), alone, steps=True, **looks)
        )
        roc_lines.append(Line(name, sweep.roc_curve, index, sweep.roc_point(counts), alone, **looks))
        if model.has_scores:
            dice_lines.append(
                Line(name, sweep.threshold_curves["f1"], index, (model.threshold, counts.f1), **looks)
            )
    sweep = models[0].counts.sweep
    frame: style.Spec = {"subtitle": tr("Pixels"), "height": 360 if alone else 420}
    marks = [upright(each) for each in {model.threshold for model in models if model.has_scores}]
    axes = style.axis(tr("Score threshold")), style.axis(heading("dice"), range=[0, 1.03])
    return (
        pr_figure(pr_lines, baseline=ratio(sweep.positives, sweep.positives + sweep.negatives), **frame),
        roc_figure(roc_lines, **frame),
        curves_figure(dice_lines, *axes, title=tr("Dice by threshold"), shapes=marks, **frame),
    )


def classes_figure(model: PixelScores) -> Figure:
    shown, totals = _weakest(model), model.totals
    series = {heading("iou"): totals.iou[shown], heading("dice"): totals.dice[shown]}
    figure = _by_class(model, shown, series, "", tr("IoU and Dice by class"))
    for trace, colour in zip(figure["data"], (style.TP, style.TN), strict=False):
        trace["marker"]["color"] = colour
    return figure


def class_iou_figure(models: Sequence[PixelScores]) -> Figure:
    shown = _weakest(models[0])
    series = {each.name: each.totals.iou[shown] for each in models}
    return _by_class(models[0], shown, series, heading("iou"), tr("IoU by class"))


def spread_figure(model: PixelScores, index: int = 0) -> Figure:
    """Of many images, evenly spaced ones stand for all."""
    order = model.worst_images[~np.isnan(model.image_scores[model.worst_images])]
    ranks = np.unique(np.linspace(0, len(order) - 1, min(len(order), MOST_IMAGES)).round().astype(int))
    trace = {
        "type": "bar",
        "x": (ranks + 1).tolist(),
        "y": style.drawable(model.image_scores[order[ranks]]),
        "customdata": [for_plotly(model.data.images[at]) for at in order[ranks]],
        "marker": {"color": style.model_colour(index)},
        "hovertemplate": "%{customdata}: %{y:.3f}<extra></extra>",
    }
    return style.figure(
        [trace],
        title=tr("The spread over images"),
        xaxis=style.axis(tr("Images, the worst first"), showgrid=False),
        yaxis=style.axis(heading("dice" if model.is_binary else "miou"), range=[0, 1.03]),
        bargap=0.1,
    )


def standings_figure(result: SegmentationResult) -> Figure:
    values, title = result.values(), tr("Values with their 95% intervals")
    return intervals_figure(
        [*values], [*values.values()], [*result.intervals().values()], heading(result.metric), title=title
    )


def _weakest(model: PixelScores) -> Ints:
    """In class order, so that the bars keep their places during a drag."""
    if len(model.data.classes) <= MOST_CLASSES:
        return np.arange(len(model.data.classes))
    return np.sort(np.argsort(model.totals.iou, kind="stable")[:MOST_CLASSES])


def _by_class(model: PixelScores, shown: Ints, series: dict[str, Any], measure: str, title: str) -> Figure:
    is_cut = len(shown) < len(model.data.classes)
    subtitle = (
        tr("The {count} weakest classes of {name}", count=len(shown), name=model.name) if is_cut else ""
    )
    names = [model.data.classes[at] for at in shown]
    return bars_figure(names, series, measure, most=1, title=title, subtitle=subtitle)
