"""Two boxes, their overlap, and the same slip on a small and a large box."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from dashboard.i18n.language import later, tr
from dashboard.lessons.controls import Box, Corners, Slider
from dashboard.lessons.drawing.boxes import canvas, movable, rectangle, shared_region
from dashboard.lessons.drawing.layout import (
    formula,
    formulas,
    fraction,
    joined,
    match_verdict,
    panel,
    rounded,
    row,
    term,
)
from dashboard.lessons.drawing.nodes import Node, node
from metrics.detection.geometry.overlaps import area_of, intersection_area, pair_iou

GRID = (22, 16)
SMALL, LARGE, MOST_SLIP = 20, 100, 20
TRUTH, DETECTION = Box("truth", (3, 3, 13, 11), GRID), Box("detection", (7, 6, 17, 14), GRID)
CONTROLS = (
    Slider("needed", later("IoU threshold"), 0.05, 0.95, 0.05, 0.5),
    Slider("slip", later("Slip, in pixels"), 0, MOST_SLIP, 1, 8),
    TRUTH,
    DETECTION,
)


class Overlap(NamedTuple):
    first: int
    second: int
    shared: int
    iou: float

    @property
    def union(self) -> int:
        return self.first + self.second - self.shared


def measure(first: Corners, second: Corners) -> Overlap:
    a, b = np.array([first, second], dtype=float)
    return Overlap(int(area_of(a)), int(area_of(b)), int(intersection_area(a, b)), float(pair_iou(a, b)))


def after_slip(side: int, slip: float) -> float:
    """The IoU of a square with itself moved sideways."""
    return float(pair_iou((0, 0, side, side), (slip, 0, side + slip, side)))


def draw(needed: float, slip: float, truth: Corners, detection: Corners) -> Node:
    found = measure(truth, detection)
    boxes = canvas(
        GRID,
        shared_region(truth, detection, "shared.tp"),
        movable(TRUTH, truth, tr("True box"), "model-0.dashed"),
        movable(DETECTION, detection, tr("Detected box"), "model-1.under"),
    )
    shared = term(found.shared, "tp")
    union = joined("−", joined("+", term(found.first, "model-0"), term(found.second, "model-1")), shared)
    return node(
        "div",
        row(
            panel(tr("Drag a box, or one of its corners"), boxes),
            panel(tr("The same slip on two sizes"), _slipped(round(slip), needed), style="slip"),
            style="wide-first.aside",
        ),
        formulas(
            formula(
                "IoU",
                fraction(term(tr("intersection"), "tp"), tr("union")),
                fraction(shared, union),
                fraction(shared, str(found.union)),
                value=found.iou,
                digits=3,
            ),
            match_verdict(found.iou, needed),
        ),
    )


def _slipped(slip: int, needed: float) -> Node:
    marks = []
    for side, top in ((SMALL, 1), (LARGE, 50)):
        true, moved = (1, top, 1 + side, top + side), (1 + slip, top, 1 + side + slip, top + side)
        iou = after_slip(side, slip)
        sign, style = ("✓", "tp") if iou >= needed else ("✗", "fp")
        caption = tr("{side} px: IoU {iou} {sign}", side=side, iou=rounded(iou), sign=sign)
        marks += [
            shared_region(true, moved, "shared.tp"),
            rectangle(true, "frame.model-0.dashed"),
            rectangle(moved, "frame.model-1"),
            node(f"text.term.{style}", caption, x=1, y=top + side + 13),
        ]
    return node("svg.canvas.bare", *marks, viewBox=f"0 0 {LARGE + MOST_SLIP + 2} 168")
