"""Figures of classifiers, for the page and the report."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from dashboard.i18n.language import tr
from dashboard.output.figures import style
from dashboard.output.figures.bars import bars_figure, intervals_figure
from dashboard.output.figures.curves import Line, pr_figure, roc_figure, upright
from dashboard.output.figures.matrix import counts_figure, counts_rows_figure
from dashboard.output.figures.style import Figure
from dashboard.output.tables.classification import class_table, measure_heading
from dashboard.output.text import number
from metrics.classification.binary import DEFAULT_THRESHOLD, BinaryEvaluation
from metrics.classification.evaluation import (
    ClassificationResult,
    Classifier,
    Thresholds,
    is_shared,
    threshold_of,
)
from metrics.classification.multiclass import MulticlassEvaluation
from metrics.classification.multilabel import MultilabelEvaluation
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


def ranking_figure(result: ClassificationResult, thresholds: Thresholds) -> Figure:
    """The measure that the models are ranked by."""
    names, key = [model.name for model in result.models], result.measure
    return intervals_figure(
        names,
        [model.summary(threshold_of(model, thresholds))[key] for model in result.models],
        [result.interval(name, key, thresholds) for name in names],
        measure_heading(result, key),
        title=tr("Values with their 95% intervals"),
    )


def class_curve_figures(
    model: MulticlassEvaluation | MultilabelEvaluation,
    classes: Sequence[str],
    thresholds: Thresholds = DEFAULT_THRESHOLD,
    *,
    of: str = "",
) -> tuple[Figure, Figure]:
    """A label's curves are marked at its threshold. `of` names the model in the subtitles."""
    pr_lines, roc_lines, prefix = [], [], f"{of} · " * bool(of)
    marked = model.at(threshold_of(model, thresholds)) if isinstance(model, MultilabelEvaluation) else {}
    for index, name in enumerate(classes):
        sweep, colour, counts = model.sweeps[name], style.usual_colour(index), marked.get(name)
        ap, auc = number(sweep.average_precision), number(sweep.roc_auc)
        on_pr, on_roc = (
            ((counts.recall, counts.precision), sweep.roc_point(counts)) if counts else (None, None)
        )
        pr_lines.append(Line(f"{name} · {ap}", sweep.pr_curve, index, on_pr, steps=True, colour=colour))
        roc_lines.append(Line(f"{name} · {auc}", sweep.roc_curve, index, on_roc, colour=colour))
    of_pr, of_roc = (
        (tr("Each label, with its AP"), tr("Each label, with its AUC"))
        if marked
        else (tr("Each class against the rest, with its AP"), tr("Each class against the rest, with its AUC"))
    )
    frame: style.Spec = {"height": 420, "legend": True}
    return pr_figure(pr_lines, subtitle=prefix + of_pr, **frame), roc_figure(
        roc_lines, subtitle=prefix + of_roc, **frame
    )


def label_counts_figure(
    model: MultilabelEvaluation, thresholds: Thresholds, most: int, **frame: Any
) -> Figure:
    """The 2×2 tables of the weakest labels, one to a row."""
    counts, labels = model.at(threshold_of(model, thresholds)), weakest_classes(model, most)
    if len(labels) < len(counts):
        frame["subtitle"] = tr("The {count} weakest labels", count=len(labels))
    frame.setdefault("title", tr("Outcomes by label"))
    return counts_rows_figure({label: counts[label] for label in labels}, **frame)


def weakest_classes(model: Classifier, most: int) -> list[str]:
    """In class order. Labels with scores go by AP, so that a moving threshold keeps the same ones."""
    key = "average_precision" if model.predictions.multilabel and model.has_scores else "f1"
    return class_table(model).nsmallest(most, key).sort_index()["name"].tolist()


def class_f1_figure(models: Sequence[Classifier], thresholds: Thresholds = DEFAULT_THRESHOLD) -> Figure:
    classes = weakest_classes(models[0], MOST_COMPARED_CLASSES)
    series = {
        each.name: class_table(each, thresholds).set_index("name")["f1"].reindex(classes) for each in models
    }
    is_cut = len(models[0].predictions.classes) > MOST_COMPARED_CLASSES
    subtitle = tr("The first model's {count} weakest classes", count=len(classes)) if is_cut else ""
    title = tr("F1 by label") if models[0].predictions.multilabel else tr("F1 by class")
    return bars_figure(classes, series, tr("F1"), title=title, subtitle=subtitle)
