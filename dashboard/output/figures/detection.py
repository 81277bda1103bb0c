"""One detector's figures, as the pages and the report both show them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

from dashboard.i18n.language import isolated, tr, translate
from dashboard.output.error_names import error_names
from dashboard.output.figures import style
from dashboard.output.figures.bars import bars_figure, grid_figure
from dashboard.output.figures.curves import (
    Line,
    froc_figure,
    miss_rate_figure,
    pr_figure,
    roc_figure,
    series_figure,
    threshold_figure,
)
from dashboard.output.figures.matrix import matrix_figure
from dashboard.output.figures.style import Figure
from dashboard.output.standings import setting_of
from dashboard.output.text import number, plain_message
from dashboard.state.view import View
from metrics.core.arrays import Ints
from metrics.core.unique_names import shortened
from metrics.detection.analysis.object_groups import Grouping

ROC_VIEWS: tuple[Literal["roc", "image_roc", "froc"], ...] = ("roc", "image_roc", "froc")


def most_confused(view: View, limit: int = 10) -> Ints:
    return view.point.confusion.most_confused(limit, view.among)


def matrix_of(view: View, shown: Ints, **frame: Any) -> Figure:
    matrix = view.point.confusion
    if len(shown) < matrix.size and not view.classes:
        frame.setdefault("title", tr("Confusion matrix, most confused classes"))
    return matrix_figure(matrix, shown, **{"subtitle": view.at_both, **frame})


def pr_line(view: View, name: str) -> Line:
    """The envelope, with the operating point."""
    counts = view.point.counts
    return Line(
        name, view.point.matches.pr_envelope, view.index, (counts.recall, counts.precision), steps=True
    )


def pr_of(view: View, **frame: Any) -> Figure:
    """Raw and envelope. Several classes are pooled, and their mean curve, whose area is mAP, is added."""
    matches = view.point.matches
    area, is_pooled = number(matches.pooled_ap), len(view.evaluation.classes) > 1
    name = (
        tr("All boxes pooled: area {area}", area=area)
        if is_pooled
        else tr("Smoothed: area (AP) {area}", area=area)
    )
    envelope = pr_line(view, name)
    lines = [
        replace(envelope, shaded=True, dash="solid"),
        Line(tr("Before smoothing"), matches.pr_curve, view.index, faint=True, dash="solid"),
    ]
    if is_pooled:
        name = tr("Class mean: {metric} = {value}", metric=view.map_title, value=number(matches.map))
        lines.append(Line(name, matches.mean_pr_curve, colour=style.NEUTRAL, dash="dash"))
    return pr_figure(**scored(view, lines), subtitle=view.at_both, **frame)


def class_pr_of(view: View, names: Sequence[str]) -> Figure:
    """An envelope for each class."""
    lines, short = [], shortened(names)
    for index, name in enumerate(names):
        label = view.evaluation.dataset.classes.index(name)
        sweep = view.point.matches.class_sweep(label)
        counts, title = (
            sweep.at(view.point.confidences[label]),
            f"{isolated(short[name])} · AP {number(view.point.matches.ap[label])}",
        )
        curve = view.point.matches.class_pr_curve(label).envelope()
        point, colour = (counts.recall, counts.precision), style.usual_colour(index)
        lines.append(Line(title, curve, index, point, steps=True, colour=colour, dash="solid"))
    return pr_figure(
        **scored(view, lines),
        legend_corner="beside",
        title=tr("Precision–recall by class"),
        subtitle=view.at_both,
        legend=True,
    )


def roc_line(view: View, kind: str, name: str) -> tuple[Line, float]:
    """One of `ROC_VIEWS` and its summary number."""
    point = view.point
    if kind == "froc":
        marker = point.false_positives_per_image, point.counts.recall
        return Line(name, point.matches.froc_curve, view.index, marker), point.matches.froc_score
    sweep = point.matches.sweep if kind == "roc" else view.evaluation.image_sweep
    area = point.roc_auc if kind == "roc" else point.image_roc_auc
    counts = point.counts if kind == "roc" else point.image_counts
    return Line(name, sweep.roc_curve, view.index, sweep.roc_point(counts)), area


def roc_title(kind: str) -> str:
    return {"roc": tr("ROC over boxes"), "image_roc": tr("ROC over images"), "froc": tr("FROC")}[kind]


def roc_explanation(kind: str) -> str:
    return {
        "roc": tr(
            "How well the score separates right boxes from wrong. It cannot see missed objects, "
            "and junk boxes raise it, so do not rank models by it."
        ),
        "image_roc": tr(
            "Does this image hold this class? It has real true negatives and the same samples "
            "for every model, but cannot see where the boxes are."
        ),
        "froc": tr(
            "Recall against false positives per image. It sees both misses and location. "
            "Its summary is the mean recall at 1/8, 1/4, 1/2, 1, 2, 4 and 8 per image."
        ),
    }[kind]


def roc_of(view: View, kind: str) -> Figure:
    line, summary = roc_line(view, kind, view.model)
    lines = [replace(line, shaded=kind != "froc", dash="solid")]
    measure = tr("mean recall") if kind == "froc" else "AUC"
    draw = froc_figure if kind == "froc" else roc_figure
    title = f"{roc_title(kind)}, {measure} {number(summary)}"
    return draw(**scored(view, lines), title=title, subtitle=view.at_both)


def miss_rate_of(views: Sequence[View], **frame: Any) -> Figure:
    lines = [
        Line(
            tr(
                "{model}: log-average {value}",
                model=view.short_name,
                value=number(view.point.log_average_miss_rate),
            ),
            view.point.matches.miss_rate_curve,
            view.index,
            (view.point.false_positives_per_image, 1 - view.point.counts.recall),
        )
        for view in views
        if view.evaluation.dataset.has_scores
    ]
    return miss_rate_figure(lines, subtitle=setting_of(views), empty_note=tr("Curves need scores"), **frame)


def thresholds_of(view: View, **frame: Any) -> Figure:
    view = view.at_one_confidence()
    return threshold_figure(view.point.matches.sweep, view.confidence, subtitle=view.at_both, **frame)


def scored(view: View, lines: Sequence[Line]) -> dict[str, Any]:
    """A curve figure's lines, or the reason why there are none."""
    if view.evaluation.dataset.has_scores:
        return {"lines": lines}
    return {"lines": [], "empty_note": tr("Curves need scores")}


def class_ap_of(view: View, names: Sequence[str], part: str = "") -> Figure:
    series = {view.model: view.point.ranked_aps[list(names)]}
    frame: style.Spec = {
        "title": tr("AP by class"),
        "subtitle": view.at_iou + _share_shown(view, names, part),
    }
    return bars_figure(names, series, tr("AP"), first_index=view.index, most=1, **frame)


def class_iou_of(view: View, names: Sequence[str], part: str = "") -> Figure:
    table = view.evaluation.ap_by_iou().loc[list(names)]
    subtitle = view.at_rules + _share_shown(view, names, part)
    title = tr("AP by class and {threshold}", threshold=view.threshold_title)
    return grid_figure(
        names, table.columns, table, view.threshold_title, tr("AP"), title=title, subtitle=subtitle
    )


def _share_shown(view: View, names: Sequence[str], part: str) -> str:
    """Where classes are left out, how many are shown. `part` says which they are."""
    total = len(view.evaluation.largest_classes())
    if not 0 < len(names) < total:
        return ""
    return " · " + tr("{part} {count} of {total:,} classes", part=part, count=len(names), total=total).strip()


def map_by_iou_of(views: Sequence[View], **frame: Any) -> Figure:
    curves = {view.model: view.evaluation.map_by_iou() for view in views}
    series = {name: (curve.index, curve) for name, curve in curves.items()}
    frame |= {
        "title": tr("mAP at each {overlap} threshold", overlap=views[0].protocol.overlap_name),
        "subtitle": views[0].at_rules,
        "marked": views[0].iou,
    }
    return series_figure(series, views[0].threshold_title, tr("mAP"), first_index=views[0].index, **frame)


def size_ap_of(views: Sequence[View], **frame: Any) -> Figure:
    bands = views[0].protocol.size_bands
    names = [band.word.render(translate) for band in bands]
    series = {view.model: [view.evaluation.ap_of_size(band.name) for band in bands] for view in views}
    frame |= {
        "title": tr("AP by object size"),
        "subtitle": f"{views[0].at_rules} · {views[0].protocol.overlap_name} 0.50:0.95",
    }
    if not views[0].evaluation.dataset.in_pixels:
        frame["annotations"] = [style.middle_note(tr("Size bands need the images' sizes"))]
    return bars_figure(
        names,
        series,
        plain_message(views[0].name_of("ap50_95")),
        first_index=views[0].index,
        upright=True,
        **frame,
    )


def errors_of(views: Sequence[View], measure: str) -> Figure:
    """Each error type's `cost` or `count`."""
    names = list(error_names().values())
    series = {view.model: view.point.error_types[measure] for view in views}
    frame: style.Spec = {"height": max(300, 130 + 6 * (8 + 13 * len(views)))}
    if measure == "cost":
        frame |= {"title": tr("What each error type costs"), "subtitle": views[0].at_iou}
        return bars_figure(
            names, series, tr("Gain in {metric} if it alone is fixed", metric=views[0].map_title), **frame
        )
    frame |= {"title": tr("How often each occurs"), "subtitle": setting_of(views)}
    return bars_figure(names, series, tr("Count"), digits=0, **frame)


def slice_recall_of(views: Sequence[View], slicing: Grouping) -> Figure:
    tables = {view.model: slicing.recall(view.point) for view in views}
    sizes = next(iter(tables.values()))["objects"]
    names = [f"{name.render(translate)} · {n:,}" for name, n in zip(slicing.names, sizes, strict=True)]
    frame: style.Spec = {
        "title": slicing.title.render(translate),
        "subtitle": setting_of(views),
    }
    return bars_figure(
        names,
        {name: table["recall"] for name, table in tables.items()},
        tr("Recall (group · its objects)"),
        **frame,
    )
