"""Several detectors in one figure, and what their curves say."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from dashboard.i18n.language import isolated, tr
from dashboard.output.figures import style
from dashboard.output.figures.bars import bars_figure, gains_figure
from dashboard.output.figures.curves import froc_figure, pr_figure, roc_figure
from dashboard.output.figures.detection import pr_line, roc_line, roc_title
from dashboard.output.figures.matrix import difference_figure, matrix_figure
from dashboard.output.figures.style import Figure
from dashboard.output.text import number
from dashboard.output.verdicts import curve_verdict
from dashboard.state.view import View, points_of
from metrics.core.confusion import shared_view
from metrics.core.curves import pr_leads, roc_leads
from metrics.detection.comparison.models import aligned_matrices, class_gains
from metrics.messages import Message

MATRIX_CLASSES = 10
MOST_GAINS = 24


def pr_overlay(views: Sequence[View]) -> Figure:
    lines = [pr_line(view, _named(view, view.point.matches.pooled_ap)) for view in _with_scores(views)]
    pooled = len(views[0].evaluation.classes) > 1
    title = tr("Precision–recall, classes pooled") if pooled else tr("Precision–recall")
    return pr_figure(lines, title=title, subtitle=views[0].at_iou, legend=True)


def roc_overlay(views: Sequence[View], kind: str) -> Figure:
    lines = []
    for view in _with_scores(views):
        line, summary = roc_line(view, kind, view.model)
        lines.append(replace(line, name=_named(view, summary)))
    draw = froc_figure if kind == "froc" else roc_figure
    return draw(lines, title=roc_title(kind), subtitle=views[0].at_iou, legend=True)


def pr_verdict(first: View, second: View) -> Message:
    if len(_with_scores([first, second])) < 2:
        return Message("Curves need scores")
    a, b = first.point.matches, second.point.matches
    leads, names = pr_leads(a.pr_curve, b.pr_curve), [first.model, second.model]
    return curve_verdict("PR", names, leads, [a.pooled_ap, b.pooled_ap], [a.best_f1.f1, b.best_f1.f1])


def roc_verdict(first: View, second: View, kind: str) -> Message:
    if len(_with_scores([first, second])) < 2:
        return Message("Curves need scores")
    (a, a_area), (b, b_area) = (roc_line(view, kind, view.model) for view in (first, second))
    return curve_verdict("ROC", [a.name, b.name], roc_leads(a.curve, b.curve), [a_area, b_area])


def class_ap_groups(table: pd.DataFrame, subtitle: str) -> Figure:
    """`table` has a row per class and a column per model."""
    frame: style.Spec = {"title": tr("AP by class, the most objects first"), "subtitle": subtitle}
    series = {name: table[name] for name in table}
    return bars_figure(list(table.index), series, tr("AP"), upright=True, **frame)  # type: ignore[arg-type]


def class_gain_bars(baseline: View, other: View) -> Figure:
    """Of many classes, the largest gains and the largest losses."""
    gains = class_gains(baseline.point, other.point)
    title = tr("{a} minus {b}", a=other.model, b=baseline.model)
    if len(gains) > MOST_GAINS:
        half = MOST_GAINS // 2
        gains = gains.iloc[[*range(half), *range(-half, 0)]]
        title = tr("{title}: the {count} top and bottom classes", title=title, count=half)
    return gains_figure(
        list(gains.index), gains, tr("Difference in AP"), title=title, subtitle=baseline.at_iou
    )


def matrices(views: Sequence[View], baseline: View, other: View, **frame: Any) -> list[Figure]:
    """Each model's matrix, on the same classes and one colour scale; then `other` minus `baseline`."""
    aligned = aligned_matrices(points_of(views))
    first = aligned[baseline.model]
    among = [first.classes.index(name) for name in baseline.classes if name in first.classes] or None
    shown, peak = shared_view(list(aligned.values()), MATRIX_CLASSES, among)
    figures = [
        matrix_figure(aligned[view.model], shown, peak=peak, title=view.model, subtitle=view.at_both, **frame)
        for view in views
    ]
    title = tr("{a} minus {b}", a=other.model, b=baseline.model)
    note = tr("Green is more hits or fewer errors")
    difference = difference_figure(
        aligned[other.model].minus(first), shown, title=title, subtitle=note, **frame
    )
    return [*figures, difference]


def _with_scores(views: Sequence[View]) -> list[View]:
    return [view for view in views if view.evaluation.dataset.has_scores]


def _named(view: View, summary: float) -> str:
    return f"{isolated(view.model[:36])} {number(summary)}"
