"""One scene, matched a detection at a time."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from dashboard.i18n.language import later, tr, translate
from dashboard.lessons.controls import Box, Corners, Slider
from dashboard.lessons.drawing import layout
from dashboard.lessons.drawing.animals import face
from dashboard.lessons.drawing.boxes import canvas, movable, rectangle
from dashboard.lessons.drawing.layout import rounded
from dashboard.lessons.drawing.nodes import Node, node
from dashboard.lessons.examples.scenes import Placed, evaluate_scene
from metrics.detection.geometry.overlaps import pair_iou
from metrics.detection.iou_result import HIT
from metrics.detection.operating_point import OperatingPoint

GRID = (28, 22)
CLASSES = {"cat": later("cat"), "dog": later("dog")}
OBJECTS: tuple[tuple[str, Corners], ...] = (
    ("cat", (2, 3, 10, 10)),
    ("dog", (17, 2, 26, 10)),
    ("cat", (3, 14, 10, 20)),
    ("dog", (21, 15, 27, 21)),
)
DETECTIONS = (
    ("cat", 0.9, Box("first", (1, 2, 10, 10), GRID)),
    ("dog", 0.8, Box("second", (16, 2, 25, 11), GRID)),
    ("cat", 0.7, Box("third", (3, 4, 11, 11), GRID)),
    ("dog", 0.6, Box("fourth", (2, 14, 10, 21), GRID)),
    ("cat", 0.5, Box("fifth", (12, 14, 18, 19), GRID)),
)
REASONS = {
    "hit": later("TP: hit"),
    "duplicate": later("FP: duplicate"),
    "class": later("FP: wrong class"),
    "loose": later("FP: too loose"),
    "background": later("FP: nothing there"),
}
CONTROLS = (
    Slider("judged", later("Detections judged"), 0, len(DETECTIONS), 1, 3),
    Slider("fit", later("IoU threshold"), 0.05, 0.95, 0.05, 0.5),
    *(box for _, _, box in DETECTIONS),
)


class Judgement(NamedTuple):
    reason: str
    iou: float
    """With the object that explains the reason."""


def judge(boxes: Sequence[Corners], iou: float, count: int) -> tuple[OperatingPoint, list[Judgement]]:
    """The counts after the first `count` detections, and why each of those fares as it does."""
    detections = [Placed(label, box, score) for (label, score, _), box in zip(DETECTIONS, boxes, strict=True)]
    evaluation = evaluate_scene([Placed(*each) for each in OBJECTS], detections)
    point = evaluation.at(iou=iou, confidence=detections[count - 1].score if count else 1)
    taken = dict(zip(point.hits.tolist(), point.hit_objects.tolist(), strict=True))
    judgements = []
    for rank, detection in enumerate(detections[:count]):
        overlaps = pair_iou(detection.corners, [corners for _, corners in OBJECTS])
        is_own = [label == detection.label for label, _ in OBJECTS]
        own, any_class = float(overlaps[is_own].max()), float(overlaps.max())
        if point.matches.outcome[rank] == HIT:
            judgements.append(Judgement("hit", float(overlaps[taken[rank]])))
        elif own >= iou:
            judgements.append(Judgement("duplicate", own))
        elif any_class >= iou:
            judgements.append(Judgement("class", any_class))
        else:
            judgements.append(Judgement("loose" if own else "background", own))
    return point, judgements


def draw(judged: float, fit: float, **boxes: Corners) -> Node:
    count, placed = round(judged), [boxes[box.key] for _, _, box in DETECTIONS]
    point, judgements = judge(placed, fit, count)
    is_done = count == len(DETECTIONS)
    marks: list[Node] = []
    rows: list[list[layout.Part]] = []
    for (label, corners), missed in zip(OBJECTS, point.is_missed, strict=True):
        style = "fn" if missed and is_done else "tn"
        marks += [rectangle(corners, f"frame.dashed.{style}"), face(label, corners, style)]
    for rank, ((label, score, box), corners) in enumerate(zip(DETECTIONS, placed, strict=True)):
        name = f"{rank + 1} {translate(CLASSES[label])} {score}"
        if rank < count:
            reason, iou = judgements[rank]
            style = "tp" if reason == "hit" else "fp"
            rows.append([name, rounded(iou), layout.term(translate(REASONS[reason]), style)])
        else:
            style = "model-0.later"
            rows.append([name, "", "…"])
        marks.append(movable(box, corners, name, style))
    left_over = (
        layout.verdict(
            tr(
                "FN: {count} object that nothing took",
                "FN: {count} objects that nothing took",
                count=point.counts.fn,
            ),
            "fn",
        )
        if is_done
        else layout.verdict(
            tr("{count} object still free", "{count} objects still free", count=point.counts.fn), "tn"
        )
    )
    styles = ["current" * (rank + 1 == count) for rank in range(len(rows))]
    return node(
        "div",
        layout.row(
            layout.panel(tr("Dashed boxes are the truth. Drag the detections."), canvas(GRID, *marks)),
            layout.panel(
                tr("In score order"), layout.table([tr("Detected box"), "IoU", ""], rows, styles), left_over
            ),
            style="wide-first",
        ),
        layout.formulas(layout.precision_formula(point.counts), layout.recall_formula(point.counts)),
    )
