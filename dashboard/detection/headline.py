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
    kept = tr("{map} from kept boxes only", map=number(point.map_of_kept))
    empty = point.matches.classes_without_objects
    hint = tr(
        "mAP uses every detection, and only classes with objects. {count} class has none.",
        "mAP uses every detection, and only classes with objects. {count} classes have none.",
        count=empty,
    )
    strict = f"AP50 {number(averages['AP50'])} · AP75 {number(averages['AP75'])}"
    by_score = [
        Tile(
            "map",
            *_or_why(point.map, kept, no_ap),
            label=view.map_title,
            wide=True,
            hint=hint,
        ),
        Tile("ap50_95", *_or_why(averages["AP"], strict, no_ap), wide=True),
    ]
    precision, recall, f1 = (_rate(view, term) for term in ("precision", "recall", "f1"))
    has_scores = view.evaluation.dataset.has_scores
    return [
        *([*by_score, precision, recall, f1] if has_scores else [f1, precision, recall, *by_score]),
        Tile("tp", f"{counts.tp:,}", tr("{count:,} ignored", count=point.ignored) if point.ignored else ""),
        Tile("fp", f"{counts.fp:,}", tr("{rate} per image", rate=number(point.false_positives_per_image, 2))),
        Tile(
            "fn",
            f"{counts.fn:,}",
            tr("of {count:,} object", "of {count:,} objects", count=point.matches.objects),
        ),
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
