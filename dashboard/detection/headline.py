"""A detector's headline numbers."""

from __future__ import annotations

import math

from dashboard.i18n.language import tr
from dashboard.output.text import number
from dashboard.state.view import View
from dashboard.widgets.headline import Tile


def headline_tiles(view: View) -> list[Tile]:
    point, counts, averages = view.point, view.point.counts, view.evaluation.averages
    no_ap = tr("no objects") if view.evaluation.dataset.has_scores else tr("needs scores")
    kept = (
        tr("{map} with the classes' thresholds", map=number(point.map_of_kept))
        if point.thresholds
        else tr("{map} without scores under {cut:g}", map=number(point.map_of_kept), cut=view.confidence)
    )
    empty = point.matches.classes_without_objects
    hint = tr(
        "mAP uses every detection, whatever the confidence threshold, and only classes with objects. "
        "{count} class has none.",
        "mAP uses every detection, whatever the confidence threshold, and only classes with objects. "
        "{count} classes have none.",
        count=empty,
    )
    strict = tr(
        "{loose} at 0.5 · {strict} at 0.75", loose=number(averages["AP50"]), strict=number(averages["AP75"])
    )
    over_all = tr("mAP at {overlap} 0.5 to 0.95", overlap=view.protocol.overlap_name)
    by_score = [
        Tile(
            "map",
            *_or_why(point.map, kept, no_ap),
            label=view.map_title,
            wide=True,
            hint=hint,
        ),
        Tile("ap50_95", *_or_why(averages["AP"], strict, no_ap), label=over_all, wide=True),
    ]
    precision, recall, f1 = (_rate(view, term) for term in ("precision", "recall", "f1"))
    has_scores = view.evaluation.dataset.has_scores
    ignored = tr("{count:,} ignored", count=point.ignored) if point.ignored else ""
    why_ignored = tr("Detections on what the truth does not judge, such as a crowd, count neither way.")
    return [
        *([*by_score, precision, recall, f1] if has_scores else [f1, precision, recall, *by_score]),
        Tile("tp", f"{counts.tp:,}", ignored, label=tr("Found (TP)"), hint=why_ignored, is_count=True),
        Tile("fp", f"{counts.fp:,}", label=tr("False alarms (FP)"), is_count=True),
        Tile("fn", f"{counts.fn:,}", label=tr("Missed (FN)"), is_count=True),
    ]


def _rate(view: View, term: str) -> Tile:
    mean, left_out = view.point.class_means[term]
    counted = int(view.evaluation.selected.sum()) - left_out
    note = tr("mean of {count:,} classes: {mean}", count=counted, mean=number(mean)) if counted > 1 else ""
    hint = tr(
        "The large number pools all boxes. The mean gives each class the same weight, and leaves out those "
        "for which it is 0/0. Here that is {count:,} class.",
        "The large number pools all boxes. The mean gives each class the same weight, and leaves out those "
        "for which it is 0/0. Here that is {count:,} classes.",
        count=left_out,
    )
    why = tr("nothing is kept") if term == "precision" else tr("no objects")
    return Tile(term, *_or_why(getattr(view.point.counts, term), note, why), wide=True, hint=hint)


def _or_why(value: float, note: str, why: str) -> tuple[str, str]:
    return number(value), why if math.isnan(value) else note
