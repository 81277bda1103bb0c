"""How a likely label mistake looks: the label, the suggested fix, and the other labels around them."""

from __future__ import annotations

from typing import Any

import numpy as np

from dashboard.i18n.language import tr
from dashboard.output.figures import style
from dashboard.output.pictures.canvas import Canvas, Look, Shape
from dashboard.output.pictures.outcomes import shape_id
from dashboard.output.text import plain_message
from dashboard.state.view import View
from metrics.detection.audit.decisions import Decision
from metrics.detection.audit.label_shapes import LabelShape
from metrics.detection.audit.suspects import KIND_NAMES, Suspect
from metrics.detection.dataset import Dataset
from metrics.detection.geometry.keypoints import KEYPOINTS, joint_names, skeleton_of
from metrics.detection.geometry.measure import BOX, Drawing
from metrics.detection.geometry.rotated import ROTATED
from metrics.tasks.detection.audit import Audit

SUSPECT = Look("suspect", style.MIXED_UP, True)
SUGGESTION = Look("suggestion", style.usual_colour(0), False)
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


def fix_text(audit: Audit, place: int) -> str:
    """It names all that the fix changes, and what it leaves."""
    suspect, shape = audit.suspects[place], audit.fix_at(place).shape
    shapes, sentences = next(iter(audit.project.models.values())).objects.shapes, [plain_message(suspect.fix)]
    if suspect.kind == "missing" and shape:
        sentences.append(tr("It takes the model's shape, as drawn."))
    if suspect.kind == "misplaced":
        if shape or shapes.mask(suspect.row):
            sentences.append(tr("Its outline changes, as drawn.") if shape else tr("Its mask stays."))
        if shapes.keypoints is not None and (shapes.keypoints[suspect.row, :, 2] > 0).any():
            sentences.append(tr("Its keypoints stay."))
    return " ".join(sentences)


def suspect_shapes(audit: Audit, place: int, view: View, canvas: Canvas) -> list[Shape]:
    """The first is the one to look at. Each box comes with its shape in the view's geometry.

    Whatever else the fix would change is drawn too, so that nothing changes unseen.
    """
    suspect, fix, truth = audit.suspects[place], audit.fix_at(place), _dataset(view).objects
    shapes = []
    if suspect.label is not None:
        note = "" if suspect.annotation_id is None else f"id {suspect.annotation_id}"
        texts = {"name": suspect.label, "title": tr("Label: {name}", name=suspect.label), "note": note}
        own = [_outline(view, suspect.row) or Drawing()]
        if fix.shape and view.protocol.geometry in (BOX.name, KEYPOINTS.name):
            own.append(Drawing(tuple(LabelShape.of(truth, suspect.row).rings)))
        shapes.append(
            _drawn(view, canvas, shape_id(suspect.row, is_truth=True), suspect.box, SUSPECT, own) | texts
        )
    if suspect.suggested_box:
        name = suspect.suggested_label or ""
        texts = {"name": name, "title": tr("Suggested: {name}", name=name)}
        new = _drawings(fix.shape, view, name) if fix.shape else []
        shapes.append(
            _drawn(view, canvas, "suggestion", fix.box or suspect.suggested_box, SUGGESTION, new) | texts
        )
    elif suspect.kind == "duplicate":
        shapes.append(_label(view, suspect.twin, canvas))
    for shape, partner in zip(shapes, shapes[::-1], strict=True):
        shape["partner"] = partner["id"]
    return shapes


def other_labels(suspect: Suspect, view: View, canvas: Canvas) -> list[Shape]:
    """The nearest first."""
    truth = _dataset(view).objects
    rows = np.setdiff1d(np.flatnonzero(truth.image == suspect.image_index), [suspect.row, suspect.twin])
    rows = rows[np.argsort(np.abs(truth.corners[rows] - suspect.box).sum(axis=1))[:MOST_OTHERS]]
    return [_label(view, row, canvas) for row in rows.tolist()]


def suspect_card(audit: Audit, place: int, view: View) -> dict[str, Any]:
    suspect = audit.suspects[place]
    canvas = Canvas.of(view, suspect.image)
    return canvas.card(
        suspect_shapes(audit, place, view, canvas),
        title=suspect_title(suspect),
        reason=plain_message(suspect.reason),
        badge=verdict_text(audit.decided.get(place), suspect),
    )


def _drawn(view: View, canvas: Canvas, id: str, corners: Any, look: Look, drawings: list[Drawing]) -> Shape:
    """The box and its drawings as one shape, so that they light up together. A rotated box needs no other."""
    box = [] if view.protocol.geometry == ROTATED.name and drawings else [None]
    parts = [canvas.shape(id, corners, look, each) for each in (*box, *drawings)]
    path = "".join(dict.fromkeys(each["path"] for each in parts))
    return parts[0] | {"path": path, "joints": [joint for each in parts for joint in each["joints"]]}


def _dataset(view: View) -> Dataset:
    return view.cache.project.models[view.model]


def _outline(view: View, row: int) -> Drawing | None:
    """Rows count over all images, so the view's slice is left aside."""
    if not view.protocol.scores_shapes:
        return None
    return view.cache.evaluation(view.model, view.protocol).matcher.geometry.object_outline(row)


def _drawings(shape: LabelShape, view: View, name: str) -> list[Drawing]:
    drawings, dataset = [Drawing(tuple(shape.rings))], _dataset(view)
    if shape.keypoints:
        joints, label, count = np.array(shape.keypoints), dataset.classes.index(name), len(shape.keypoints)
        points = np.where(joints[:, 2:] > 0, joints[:, :2], np.nan)
        names, bones = joint_names(dataset, label, count), skeleton_of(dataset, label, count)
        drawings.append(Drawing(points=points, names=names, skeleton=bones))
    return drawings


def _label(view: View, row: int, canvas: Canvas) -> Shape:
    dataset = _dataset(view)
    truth = dataset.objects
    name = (*dataset.classes, tr("any class"))[truth.label[row]]
    texts = {"name": name, "title": name, "note": tr("ignored") if truth.crowd[row] else ""}
    return canvas.shape(shape_id(row, is_truth=True), truth.corners[row], OTHER, _outline(view, row), **texts)
