"""A mask, a rotated box or a skeleton against its truth, beside the IoU of the boxes around them."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np
import shapely

from dashboard.i18n.language import later, tr
from dashboard.lessons.controls import Box, Choice, Corners, Slider
from dashboard.lessons.drawing.boxes import canvas, movable, rectangle
from dashboard.lessons.drawing.layout import (
    formula,
    formulas,
    fraction,
    joined,
    legend,
    match_verdict,
    meters,
    panel,
    rounded,
    row,
    term,
)
from dashboard.lessons.drawing.nodes import Node, node
from dashboard.lessons.examples.scenes import Placed, evaluate_scene
from metrics.core.arrays import Flags, Floats
from metrics.detection.geometry.keypoints import COCO_SIGMAS, KeypointMeasure
from metrics.detection.geometry.measure import OverlapRules
from metrics.detection.geometry.overlaps import pair_iou
from metrics.detection.geometry.rotated import shared_area, signed_area
from metrics.detection.geometry.shapes import Shapes, around

GRID, TRUTH, NEEDED = (22, 16), (6, 3, 16, 13), 0.5
DETECTION = Box("shape_at", (7, 3, 17, 13), GRID)
CONTROLS = (
    Choice(
        "shape",
        later("Shape"),
        {"mask": later("Masks"), "rotated": later("Rotated"), "keypoints": later("Keypoints")},
    ),
    Slider("turn", later("Turn, in degrees"), 0, 180, 5, 15),
    DETECTION,
)
# Each shape lies in a box that runs from -1 to 1.
BAR = np.array([(-1, -0.2), (1, -0.2), (1, 0.2), (-1, 0.2)])
BODY = np.array([(0, -0.9), (0, -0.45), (-0.9, -0.6), (0.9, -0.1), (0, 0.25), (-0.55, 0.9), (0.55, 0.9)])
BONES = ((0, 1), (1, 2), (1, 3), (1, 4), (4, 5), (4, 6))
SIGMAS = tuple(COCO_SIGMAS[[0, 5, 9, 10, 11, 15, 16]].tolist())

Picture = tuple[list[Node], Node, float, Floats, Floats]
"""The marks, the formula, its value, and the points of the truth and of the detection."""


def placed(points: Floats, box: Corners, degrees: float) -> Floats:
    low, high = np.reshape(box, (2, 2))
    return (points * (high - low) / 2) @ _rotation(degrees) + (low + high) / 2


def crescent(box: Corners, degrees: float) -> Flags:
    """By column and row: the squares whose centres lie in a disc with a bite out of it."""
    low, high = np.reshape(box, (2, 2))
    centres = np.moveaxis(np.indices(GRID), 0, -1) + 0.5
    x, y = np.moveaxis((centres - (low + high) / 2) @ _rotation(-degrees) / ((high - low) / 2), -1, 0)
    return (np.hypot(x, y) <= 1) & (np.hypot(x - 0.4, y) > 0.65)


def compare(shape: str, turn: float, box: Corners) -> tuple[list[Node], Node, float, float]:
    """The marks, the formula, the shapes' overlap and that of their enclosing boxes."""
    marks, sum_, value, *points = {"mask": _masks, "rotated": _bars, "keypoints": _bodies}[shape](turn, box)
    boxes = [around(each) if len(each) else np.zeros(4) for each in points]
    marks += [rectangle(each.round(2).tolist(), "line.thin.dotted.tn") for each in boxes]
    return marks, sum_, value, float(pair_iou(*boxes))


def draw(shape: str, turn: float, shape_at: Corners) -> Node:
    marks, sum_, value, of_boxes = compare(shape, turn, shape_at)
    picture = canvas(
        GRID, node("g", *marks), movable(DETECTION, shape_at, tr("Detected shape"), "model-1.grip")
    )
    own = "OKS" if shape == "keypoints" else tr("IoU of the shapes")
    return node(
        "div",
        row(
            panel(tr("Drag the detection, or one of its corners"), picture),
            panel(
                tr("What the enclosing boxes hide"),
                meters((tr("IoU of the boxes"), of_boxes, "tn"), (own, value, "tp")),
                legend((tr("True shape"), "model-0"), (tr("Detected shape"), "model-1")),
            ),
            style="wide-first.aside",
        ),
        formulas(sum_, match_verdict(value, NEEDED)),
    )


def _masks(turn: float, box: Corners) -> Picture:
    truth, found = crescent(TRUTH, 0), crescent(box, turn)
    parts = {"model-0": truth & ~found, "model-1": found & ~truth, "tp": truth & found}
    marks = [
        node(f"path.shared.{style}", d="".join(f"M{x} {y}h1v1h-1z" for x, y in np.argwhere(squares)))
        for style, squares in parts.items()
    ]
    shared, union = int(parts["tp"].sum()), int((truth | found).sum())
    corners = [np.vstack([np.argwhere(each), np.argwhere(each) + 1]).astype(float) for each in (truth, found)]
    return (
        marks,
        _iou_formula(str(shared), str(union), shared / union),
        shared / union,
        corners[0],
        corners[1],
    )


def _bars(turn: float, box: Corners) -> Picture:
    truth, found = placed(BAR, TRUTH, 45), placed(BAR, box, 45 + turn)
    shared = float(shared_area(truth[None], found[None])[0])
    union = float(np.abs(signed_area(np.array([truth, found]))).sum()) - shared
    region = shapely.get_coordinates(shapely.intersection(shapely.Polygon(truth), shapely.Polygon(found)))
    styles = {"shared.tp": region, "frame.model-0.dashed": truth, "frame.model-1": found}
    marks = [node(f"polygon.{style}", points=_spelled(points)) for style, points in styles.items()]
    return (
        marks,
        _iou_formula(rounded(shared, 1), rounded(union, 1), shared / union),
        shared / union,
        truth,
        found,
    )


def _bodies(turn: float, box: Corners) -> Picture:
    truth, found = placed(BODY, TRUTH, 0), placed(BODY, box, turn)
    scene = evaluate_scene([Placed("", TRUTH)], [Placed("", box)]).dataset
    own, other = (
        Shapes(keypoints=np.column_stack([each, np.ones(len(each))])[None]) for each in (truth, found)
    )
    scene = replace(
        scene,
        objects=replace(scene.objects, shapes=own),
        predictions=replace(scene.predictions, shapes=other),
    )
    measure = KeypointMeasure(scene, OverlapRules(sigmas=tuple(SIGMAS)))
    terms = measure.compare(np.array([0]), np.array([0]))[1][0]
    # Where a keypoint's similarity has fallen to one half.
    radii = 2 * np.array(SIGMAS) * math.sqrt(2 * measure.object_area[0] * math.log(2))
    marks = [
        node("circle.wash.model-0", cx=x, cy=y, r=r) for x, y, r in np.column_stack([truth, radii]).round(2)
    ]
    marks += [
        node("polyline.guide", points=_spelled(np.array(pair))) for pair in zip(truth, found, strict=True)
    ]
    for style, points in (("model-0", truth), ("model-1", found)):
        marks += [node(f"polyline.line.{style}", points=_spelled(points[list(bone)])) for bone in BONES]
        marks += [node(f"circle.bar.{style}", cx=x, cy=y, r=0.2) for x, y in points.round(2)]
    total = joined("+", *(term(rounded(each), "tp" if each >= 0.5 else "fp") for each in terms))
    value = float(terms.mean())
    return marks, formula("OKS", fraction(total, str(len(terms))), value=value, digits=3), value, truth, found


def _iou_formula(shared: str, union: str, value: float) -> Node:
    words = fraction(term(tr("intersection"), "tp"), tr("union"))
    return formula("IoU", words, fraction(term(shared, "tp"), union), value=value, digits=3)


def _rotation(degrees: float) -> Floats:
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return np.array([[cos, sin], [-sin, cos]])


def _spelled(points: Floats) -> str:
    return " ".join(f"{x:.2f},{y:.2f}" for x, y in points)
