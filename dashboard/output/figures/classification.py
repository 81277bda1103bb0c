"""Figures of classifiers, for the page and the report."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from dashboard.i18n.language import tr
from dashboard.output.figures import style
from dashboard.output.figures.bars import bars_figure, intervals_figure
from dashboard.output.figures.curves import Line, pr_figure, roc_figure, upright
from dashboard.output.figures.matrix import counts_figure
from dashboard.output.figures.style import Figure
from dashboard.output.text import number
from metrics.classification.binary import BinaryEvaluation
from metrics.classification.evaluation import Thresholds, is_shared, threshold_of
from metrics.classification.multiclass import MulticlassEvaluation
from metrics.core.arrays import ratios
from metrics.core.unique_names import shortened

MOST_COMPARED_CLASSES = 30


def distributions_figure(model: BinaryEvaluation, threshold: float) -> Figure:
    """Positives above the axis and negatives below, as shares of their class, so that a rare class shows."""
    histogram, counts = model.histogram, model.at(threshold)
    edges, traces, corners = histogram.edges, [], []
    for kind, rows in histogram.by_outcome(counts).items():
        is_positive, is_kept = kind in ("tp", "fn"), kind in ("tp", "fp")
        total = model.sweep.positives if is_positive else -model.sweep.negatives
        traces.append(
            {
                "type": "bar",
                "name": kind.upper(),
                "x": edges[:-1] / 2 + edges[1:] / 2,
                "y": style.drawable(ratios(rows, total)),
                "customdata": np.column_stack([rows, edges[:-1], edges[1:]]).tolist(),
                "marker": {"color": style.OUTCOME_COLOURS[kind]},
                "hovertemplate": "%{customdata[1]:.3~g} – %{customdata[2]:.3~g}: %{customdata[0]:,}",
            }
        )
        corners.append(
            {
                "text": f"<b>{kind.upper()} {getattr(counts, kind):,}</b>",
                "font": {"color": style.OUTCOME_COLOURS[kind]},
                **{"xref": "paper", "yref": "paper", "x": int(is_kept), "y": int(is_positive)},
                "showarrow": False,
            }
        )
    peak = 1.2 * max(bins.max() / max(bins.sum(), 1) for bins in (histogram.positives, histogram.negatives))
    sides: style.Spec = {
        "tickvals": [peak / 2, -peak / 2],
        "ticktext": [tr("positives"), tr("negatives")],
        "tickangle": -90,
    }
    line = {"color": style.NEUTRAL, "width": 2}
    return style.figure(
        traces,
        title=tr("Scores"),
        subtitle=tr("As shares of each class"),
        xaxis=style.axis(tr("Score")),
        yaxis=style.axis(
            range=[-peak, peak], showgrid=False, zeroline=True, zerolinecolor=style.NEUTRAL, **sides
        ),
        margin={"l": 24},
        barmode="relative",
        bargap=0.08,
        annotations=corners,
        shapes=[upright(threshold) | {"line": line}],
    )


def two_by_two_figure(model: BinaryEvaluation, threshold: float, **frame: Any) -> Figure:
    subtitle = (
        tr("Score ≥ {threshold:g}", threshold=threshold) if model.has_scores else tr("Predicted labels")
    )
    return counts_figure(model.at(threshold), model.predictions.classes[::-1], subtitle=subtitle, **frame)


def binary_curve_figures(
    models: Sequence[BinaryEvaluation], threshold: Thresholds, first_index: int = 0
) -> tuple[Figure, Figure]:
    """The PR and ROC curves of the models with scores, marked at the threshold or each one's best."""
    pr_lines, roc_lines, alone = [], [], len(models) == 1
    dash, short = "solid" if alone else None, shortened(model.name for model in models)
    for index, model in enumerate(models, start=first_index):
        if model.has_scores:
            own = threshold_of(model, threshold)
            sweep, counts = model.sweep, model.at(own)
            point = counts.recall, counts.precision
            pr_lines.append(
                Line(short[model.name], sweep.pr_curve, index, point, alone, steps=True, dash=dash)
            )
            roc_lines.append(
                Line(
                    short[model.name],
                    sweep.roc_curve,
                    index,
                    sweep.roc_point(sweep.at(own)),
                    alone,
                    dash=dash,
                )
            )
    marked = tr("Each at its own best F1") if threshold is None else tr("Each at its own threshold")
    if is_shared(threshold):
        marked = tr("Marked at score ≥ {threshold:g}", threshold=threshold)
    height = 360 if alone else 420
    return (
        pr_figure(pr_lines, baseline=models[0].prevalence, subtitle=marked, height=height),
        roc_figure(roc_lines, subtitle=marked, height=height),
    )


def auc_figure(models: Sequence[BinaryEvaluation]) -> Figure:
    return intervals_figure(
        [model.name for model in models],
        [model.roc_auc for model in models],
        [model.roc_auc_interval for model in models],
        tr("ROC AUC"),
        title=tr("AUC"),
        subtitle=tr("With its 95% interval"),
    )


def class_curve_figures(
    model: MulticlassEvaluation, classes: Sequence[str], *, of: str = ""
) -> tuple[Figure, Figure]:
    """`of` names the model in the subtitles."""
    pr_lines, roc_lines, prefix = [], [], f"{of} · " * bool(of)
    for index, name in enumerate(classes):
        sweep, colour = model.sweeps[name], style.usual_colour(index)
        ap, auc = number(sweep.average_precision), number(sweep.roc_auc)
        pr_lines.append(Line(f"{name} · {ap}", sweep.pr_curve, index, steps=True, colour=colour))
        roc_lines.append(Line(f"{name} · {auc}", sweep.roc_curve, index, colour=colour))
    frame: style.Spec = {"height": 420, "legend": True}
    return (
        pr_figure(pr_lines, subtitle=prefix + tr("Each class against the rest, with its AP"), **frame),
        roc_figure(roc_lines, subtitle=prefix + tr("Each class against the rest, with its AUC"), **frame),
    )


def weakest_classes(model: MulticlassEvaluation, most: int) -> list[str]:
    """Those with the lowest F1, in class order."""
    return model.per_class.nsmallest(most, "f1").sort_index()["name"].tolist()


def class_f1_figure(models: Sequence[MulticlassEvaluation]) -> Figure:
    classes = weakest_classes(models[0], MOST_COMPARED_CLASSES)
    series = {model.name: model.per_class.set_index("name")["f1"].reindex(classes) for model in models}
    is_cut = len(models[0].predictions.classes) > MOST_COMPARED_CLASSES
    subtitle = tr("The first model's {count} weakest classes", count=len(classes)) if is_cut else ""
    return bars_figure(classes, series, tr("F1"), title=tr("F1 by class"), subtitle=subtitle)
