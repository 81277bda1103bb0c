"""A detector's raw boxes, thinned by non-maximum suppression and then matched with the truth."""

from __future__ import annotations

from typing import NamedTuple

from dashboard.i18n.language import later, tr
from dashboard.lessons.controls import Corners, Slider
from dashboard.lessons.drawing import layout
from dashboard.lessons.drawing.animals import face
from dashboard.lessons.drawing.boxes import canvas, rectangle
from dashboard.lessons.drawing.layout import rounded, term
from dashboard.lessons.drawing.nodes import Node, node
from dashboard.lessons.examples.scenes import Placed, evaluate_scene
from metrics.detection.geometry.overlaps import pair_iou
from metrics.detection.iou_result import HIT
from metrics.detection.operating_point import OperatingPoint

GRID = (27, 15)
CATS: tuple[Corners, ...] = ((2, 3, 10, 13), (14, 2, 23, 12), (17, 4, 26, 14))
# From the highest score down.
RAW = tuple(
    Placed("cat", corners, score)
    for score, corners in (
        (0.95, (1, 2, 10, 13)), (0.90, (2, 3, 11, 13)), (0.85, (14, 1, 23, 12)), (0.80, (13, 2, 22, 13)),
        (0.75, (3, 4, 11, 14)), (0.70, (17, 3, 26, 14)), (0.60, (16, 4, 25, 14)),
    )
)  # fmt: skip
CONTROLS = (
    Slider("suppress", later("NMS IoU threshold"), 0.05, 1, 0.05, 0.5),
    Slider("match", later("Matching IoU threshold"), 0.05, 0.95, 0.05, 0.5),
)


class Candidate(NamedTuple):
    box: Placed
    overlap: float
    """Its largest IoU with a kept box of a higher score."""
    is_kept: bool


def suppressed(threshold: float) -> list[Candidate]:
    """Every raw box, with what NMS does to it. As in torchvision, an IoU equal to the threshold stays."""
    candidates: list[Candidate] = []
    for box in RAW:
        overlaps = (float(pair_iou(box.corners, each.box.corners)) for each in candidates if each.is_kept)
        overlap = max(overlaps, default=0.0)
        candidates.append(Candidate(box, overlap, overlap <= threshold))
    return candidates


def scored(suppress: float, match: float) -> OperatingPoint:
    kept = [each.box for each in suppressed(suppress) if each.is_kept]
    return evaluate_scene([Placed("cat", corners) for corners in CATS], kept).at(iou=match, confidence=0)


def draw(suppress: float, match: float) -> Node:
    candidates, point = suppressed(suppress), scored(suppress, match)
    kept = [each.box for each in candidates if each.is_kept]
    outcomes = {
        box: "tp" if each == HIT else "fp" for box, each in zip(kept, point.matches.outcome, strict=True)
    }
    cats = [face("cat", corners, "tn") for corners in CATS]
    raw = [_labelled(each.box, "model-0" if each.is_kept else "tn.removed") for each in candidates]
    truth = [
        node("g", face("cat", corners, style), rectangle(corners, f"frame.dashed.{style}"))
        for corners, style in zip(CATS, ("fn" if missed else "tn" for missed in point.is_missed), strict=True)
    ]
    judged = [_labelled(box, outcome) for box, outcome in outcomes.items()]
    return node(
        "div",
        layout.row(
            layout.panel(tr("NMS: boxes against each other"), canvas(GRID, *cats, *raw, style="low")),
            layout.panel(
                tr("Matching: kept boxes against the truth"),
                canvas(GRID, *truth, *judged, style="low"),
                style="evaluation",
            ),
        ),
        _table(candidates, outcomes),
        layout.formulas(
            *(term(f"{key.upper()} {getattr(point.counts, key)}", key) for key in ("tp", "fp", "fn")),
            layout.formula(tr("Precision"), value=point.counts.precision),
            layout.formula(tr("Recall"), value=point.counts.recall),
            layout.formula("AP", value=point.map),
        ).named("evaluation"),
    )


def _labelled(box: Placed, style: str) -> Node:
    x, y, *_ = box.corners
    score = node("text.term", rounded(box.score), x=x + 0.2, y=y + 0.9)
    return node(f"g.scored.{style}", rectangle(box.corners, "frame"), score)


def _table(candidates: list[Candidate], outcomes: dict[Placed, str]) -> Node:
    """A column for each raw box."""

    def column(candidate: Candidate) -> list[layout.Part]:
        box, overlap, is_kept = candidate
        if not is_kept:
            return [rounded(overlap), term("✗", "tn"), "", ""]
        fit = float(pair_iou(box.corners, CATS).max())
        return [
            rounded(overlap),
            term("✓", "model-0"),
            rounded(fit),
            term(outcomes[box].upper(), outcomes[box]),
        ]

    titles = [tr("IoU with a kept box"), tr("Kept by NMS"), tr("IoU with a cat"), tr("Outcome")]
    return layout.table(
        [tr("Score"), *(rounded(each.box.score) for each in candidates)],
        zip(titles, *map(column, candidates), strict=True),
        ["", "", "apart.evaluation", "evaluation"],
    ).named("compact")
