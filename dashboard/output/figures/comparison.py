"""Several detectors in one figure, and what their curves say."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from dashboard.i18n.language import isolated, tr
from dashboard.output.exports import stacked
from dashboard.output.figures import style
from dashboard.output.figures.bars import bars_figure, gains_figure
from dashboard.output.figures.curves import Line, froc_figure, pr_figure, roc_figure
from dashboard.output.figures.detection import pr_line, roc_line, roc_title
from dashboard.output.figures.matrix import difference_figure, matrix_figure
from dashboard.output.figures.style import Figure
from dashboard.output.tables.curves import curves_of
from dashboard.output.text import number
from dashboard.output.verdicts import curve_verdict
from dashboard.state.view import View, points_of
from metrics.core.confusion import shared_view
from metrics.core.curves import pr_leads, roc_leads
from metrics.detection.comparison.models import aligned_matrices, class_gains
from metrics.messages import Message

MATRIX_CLASSES = 10
MOST_GAINS = 24


def pr_kinds() -> dict[str, str]:
    return {"mean": tr("Mean of the classes"), "pooled": tr("All boxes pooled")}


def pr_explanation(view: View, kind: str) -> str:
    if not _has_classes(view):
        return ""
    if kind == "mean":
        return tr(
            "Every class counts the same, so each curve's area is the model's {metric}.",
            metric=view.map_title,
        )
    return tr(
        "Every box counts the same, so common classes dominate. These areas are not {metric}, "
        "and can rank the models differently.",
        metric=view.map_title,
    )


def pr_overlay(views: Sequence[View], kind: str) -> Figure:
    """`kind` is one of `pr_kinds`. For a single class, the two are the same."""
    first, lines = views[0], []
    for view in _with_scores(views):
        matches = view.point.matches
        if not _has_classes(first):
            lines.append(pr_line(view, _named(view, tr("AP"), matches.pooled_ap)))
        elif kind == "mean":
            lines.append(Line(_named(view, view.map_title, matches.map), matches.mean_pr_curve, view.index))
        else:
            lines.append(pr_line(view, _named(view, tr("pooled area"), matches.pooled_ap)))
    titles = {"mean": tr("Precision–recall, class mean"), "pooled": tr("Precision–recall, classes pooled")}
    title = titles[kind] if _has_classes(first) else tr("Precision–recall")
    return pr_figure(lines, title=title, subtitle=first.at_iou, legend=True, legend_corner=None)


def pr_table(views: Sequence[View], kind: str) -> pd.DataFrame:
    """The points of `pr_overlay`."""
    if kind == "pooled" or not _has_classes(views[0]):
        return curves_of(views, "pr")
    curves = {view.model: view.point.matches.mean_pr_curve for view in views}
    return stacked(
        "model", {name: pd.DataFrame({"recall": c.x, "precision": c.y}) for name, c in curves.items()}
    )


def roc_overlay(views: Sequence[View], kind: str) -> Figure:
    lines = []
    for view in _with_scores(views):
        line, summary = roc_line(view, kind, view.model)
        lines.append(
            replace(line, name=_named(view, tr("mean recall") if kind == "froc" else "AUC", summary))
        )
    draw = froc_figure if kind == "froc" else roc_figure
    return draw(lines, title=roc_title(kind), subtitle=views[0].at_iou, legend=True, legend_corner=None)


def pr_verdict(first: View, second: View, kind: str) -> Message:
    if len(_with_scores([first, second])) < 2:
        return Message("Curves need scores")
    a, b = first.point.matches, second.point.matches
    names = [first.model, second.model]
    if kind == "mean" and _has_classes(first):
        return curve_verdict("PR", names, pr_leads(a.mean_pr_curve, b.mean_pr_curve), [a.map, b.map])
    leads = pr_leads(a.pr_curve, b.pr_curve)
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
    title = tr("{a} minus {b}", a=other.short_name, b=baseline.short_name)
    subtitle = baseline.at_iou
    if len(gains) > MOST_GAINS:
        half = MOST_GAINS // 2
        gains = gains.iloc[[*range(half), *range(-half, 0)]]
        subtitle = tr("{title}: the {count} top and bottom classes", title=subtitle, count=half)
    return gains_figure(list(gains.index), gains, tr("Difference in AP"), title=title, subtitle=subtitle)


def matrices(views: Sequence[View], baseline: View, other: View, **frame: Any) -> list[Figure]:
    """Each model's matrix, on the same classes and one colour scale; then `other` minus `baseline`."""
    aligned = aligned_matrices(points_of(views))
    first = aligned[baseline.model]
    among = [first.classes.index(name) for name in baseline.classes if name in first.classes] or None
    shown, peak = shared_view(list(aligned.values()), MATRIX_CLASSES, among)
    figures = [
        matrix_figure(
            aligned[view.model], shown, peak=peak, title=view.short_name, subtitle=view.at_both, **frame
        )
        for view in views
    ]
    title = tr("{a} minus {b}", a=other.short_name, b=baseline.short_name)
    note = tr("Green is more hits or fewer errors")
    difference = difference_figure(
        aligned[other.model].minus(first), shown, title=title, subtitle=note, **frame
    )
    return [*figures, difference]


def _with_scores(views: Sequence[View]) -> list[View]:
    return [view for view in views if view.evaluation.dataset.has_scores]


def _has_classes(view: View) -> bool:
    return len(view.evaluation.classes) > 1


def _named(view: View, measure: str, value: float) -> str:
    return f"{isolated(view.short_name)} · {measure}: {number(value)}"
