"""How good a detector is, in words that need no manual."""

from __future__ import annotations

import math

from dashboard.i18n.language import tr
from dashboard.state.view import View


def percent(share: float) -> str:
    """Rounding never makes it all or none."""
    if 0.995 <= share < 1 or 0 < share <= 0.005:
        return tr("over 99%") if share > 0.5 else tr("under 1%")
    return f"{share:.0%}"


def plain_answer(view: View) -> str:
    counts = view.point.counts
    objects, rate = counts.tp + counts.fn, view.point.false_positives_per_image
    if not objects:
        return tr(
            "There is no object to find here, and “{model}” raises {count:,} false alarm.",
            "There is no object to find here, and “{model}” raises {count:,} false alarms.",
            model=view.model,
            count=counts.fp,
        )
    if math.isnan(counts.precision):
        if not len(view.point.matches.sweep.thresholds):
            return tr("“{model}” finds nothing here, at any confidence.", model=view.model)
        return tr("“{model}” finds nothing at these thresholds. Try a lower confidence.", model=view.model)
    found = tr(
        "“{model}” finds {recall} of the objects, and {precision} of its detections are right.",
        model=view.model,
        recall=percent(counts.recall),
        precision=percent(counts.precision),
    )
    if not counts.fp:
        alarms = tr("It raises no false alarm.")
    elif rate < 0.5:
        alarms = tr("It raises a false alarm about every {images:,.0f} images.", images=1 / rate)
    else:
        alarms = tr("It raises {rate:,.1f} false alarms an image.", rate=rate)
    return tr("{sentence} {next}", sentence=found, next=alarms)
