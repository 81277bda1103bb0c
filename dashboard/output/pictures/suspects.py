"""How a likely label mistake looks: the label, the suggested fix, and the other labels around them."""

from __future__ import annotations

from typing import Any

import numpy as np

from dashboard.i18n.language import tr
from dashboard.output.figures import style
from dashboard.output.pictures.canvas import Canvas, Look, Shape
from dashboard.output.pictures.outcomes import shape_id
from dashboard.output.text import plain_message
from metrics.detection.audit.decisions import Decision
from metrics.detection.audit.suspects import KIND_NAMES, Suspect
from metrics.detection.dataset import Dataset

SUSPECT = Look("suspect", style.MIXED_UP, True)
SUGGESTION = Look("suggestion", style.model_colour(0), False)
OTHER = Look("other", style.NEUTRAL, True)
MOST_OTHERS = 300


def suspect_title(suspect: Suspect) -> str:
    return f"{plain_message(KIND_NAMES[suspect.kind])}: {suspect.label or suspect.suggested_label}"


def verdict_text(decision: Decision | None, suspect: Suspect) -> str:
    if decision is None:
        return ""
    if decision.verdict == "rejected":
        return tr("Rejected")
    is_own = decision.new_label not in (None, suspect.suggested_label)
    return tr("Accepted as {name}", name=decision.new_label) if is_own else tr("Accepted")


def suspect_shapes(suspect: Suspect, dataset: Dataset, canvas: Canvas) -> list[Shape]:
    """The first is the one to look at, and the second is its partner."""
    shapes = []
    if suspect.label is not None:
        note = "" if suspect.annotation_id is None else f"id {suspect.annotation_id}"
        texts = {"name": suspect.label, "title": tr("Label: {name}", name=suspect.label), "note": note}
        shapes.append(canvas.shape(shape_id(suspect.row, is_truth=True), suspect.box, SUSPECT, **texts))
    if suspect.suggested_box:
        texts = {
            "name": suspect.suggested_label or "",
            "title": tr("Suggested: {name}", name=suspect.suggested_label),
        }
        shapes.append(canvas.shape("suggestion", suspect.suggested_box, SUGGESTION, **texts))
    elif suspect.kind == "duplicate":
        shapes.append(_label(dataset, suspect.twin, canvas))
    for shape, partner in zip(shapes, shapes[::-1], strict=True):
        shape["partner"] = partner["id"]
    return shapes


def other_labels(suspect: Suspect, dataset: Dataset, canvas: Canvas) -> list[Shape]:
    """The nearest first."""
    truth = dataset.objects
    rows = np.setdiff1d(np.flatnonzero(truth.image == suspect.image_index), [suspect.row, suspect.twin])
    rows = rows[np.argsort(np.abs(truth.corners[rows] - suspect.box).sum(axis=1))[:MOST_OTHERS]]
    return [_label(dataset, row, canvas) for row in rows.tolist()]


def suspect_card(
    suspect: Suspect, dataset: Dataset, canvas: Canvas, decision: Decision | None
) -> dict[str, Any]:
    return canvas.card(
        suspect_shapes(suspect, dataset, canvas),
        title=suspect_title(suspect),
        reason=plain_message(suspect.reason),
        badge=verdict_text(decision, suspect),
    )


def _label(dataset: Dataset, row: int, canvas: Canvas) -> Shape:
    truth = dataset.objects
    name = (*dataset.classes, tr("any class"))[truth.label[row]]
    note = tr("ignored") if truth.crowd[row] else ""
    return canvas.shape(
        shape_id(row, is_truth=True), truth.corners[row], OTHER, name=name, title=name, note=note
    )
