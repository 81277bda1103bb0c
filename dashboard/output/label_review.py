"""What the accepted label fixes do to the models, in a table and in words."""

from __future__ import annotations

from collections import Counter

import pandas as pd

from dashboard.i18n.language import tr
from dashboard.output.text import plain_message
from dashboard.state.view import View
from metrics.detection.dataset import Dataset
from metrics.detection.evaluation import Evaluation
from metrics.detection.geometry.registry import GEOMETRIES
from metrics.detection.operating_point import OperatingPoint
from metrics.detection.subsets.images import image_fields
from metrics.tasks.detection.audit import Audit


def suspects_in_view(audit: Audit, view: View) -> list[int]:
    """The places of those in the view's slice and classes."""
    in_slice = image_fields(view.cache.project.models[view.model]).choose(view.where)
    classes = set(view.classes)
    return [
        at
        for at, each in enumerate(audit.suspects)
        if in_slice[each.image_index] and (not classes or classes & {each.label, each.suggested_label})
    ]


def progress_sentence(audit: Audit) -> str:
    verdicts = Counter(each.verdict for each in audit.decisions)
    return tr(
        "{accepted:,} accepted, {rejected:,} rejected and {left:,} undecided.",
        accepted=verdicts["accepted"],
        rejected=verdicts["rejected"],
        left=len(audit.suspects) - len(audit.decided),
    )


def effect_table(audit: Audit, view: View) -> pd.DataFrame:
    def score(dataset: Dataset) -> OperatingPoint:
        evaluation = Evaluation(dataset, view.protocol)
        chosen = evaluation.only(set(view.classes) & set(dataset.classes)) if view.classes else evaluation
        return view.point_of(chosen)

    return audit.effect(score, view.where)


def effect_headings(view: View) -> dict[str, str]:
    geometry = plain_message(GEOMETRIES[view.protocol.geometry].title)
    return {
        "model": tr("Model"),
        "map_before": tr("{metric} before ({geometry})", metric=view.map_title, geometry=geometry),
        "map_after": tr("{metric} after", metric=view.map_title),
        "change": tr("Change"),
        "place_before": tr("Rank before"),
        "place_after": tr("Rank after"),
    }


def order_sentence(effect: pd.DataFrame) -> str:
    if len(effect) < 2:
        return ""
    order = ", ".join(effect.sort_values("place_after")["model"])
    if effect["place_before"].equals(effect["place_after"]):
        return tr("The models' order stays the same: {order}.", order=order)
    return tr("The fixes change the models' order to: {order}.", order=order)
