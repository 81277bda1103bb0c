"""How a box looks for each outcome, in a whole image and in a crop."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dashboard.i18n.language import later, tr, translate
from dashboard.output.figures import style
from dashboard.output.figures.scene import Layer, scene_figure
from dashboard.output.figures.style import Figure
from dashboard.output.photos import Photo
from metrics.detection.analysis.reasons import ExplainedBox, Outcome

CROP_ASPECT = 4 / 3
CROP_MARGIN = 1.6


@dataclass(frozen=True)
class Look:
    name: str
    colour: str
    is_truth: bool
    """The truth is dotted and detections are solid."""


LOOKS: dict[Outcome, Look] = {
    "not counted": Look(later("Object, not counted"), style.NEUTRAL, True),
    "found": Look(later("Object, found"), style.TP, True),
    "fn": Look(later("Object, missed (FN)"), style.FN, True),
    "ignored": Look(later("Detection, ignored"), style.NEUTRAL, False),
    "tp": Look(later("Detection, right (TP)"), style.TP, False),
    "fp": Look(later("Detection, wrong (FP)"), style.FP, False),
}


def outcome_code(box: ExplainedBox) -> str:
    return box.outcome.upper() if box.outcome in ("tp", "fp", "fn") else ""


def box_title(box: ExplainedBox) -> str:
    score = "" if box.score is None else f"{box.score:.2f}"
    return " ".join(filter(None, (outcome_code(box), box.name or tr("any class"), score)))


def judged_figure(
    boxes: Sequence[ExplainedBox],
    size: Sequence[float],
    photo: Photo | None,
    *,
    marked: Sequence[ExplainedBox] = (),
    **frame: Any,
) -> Figure:
    glow = style.faded("#ffd54a", 0.7)
    layers = [Layer(tr("This case"), np.array([box.corners for box in marked]).reshape(-1, 4), glow, width=8)]
    for outcome, look in LOOKS.items():
        own = [box for box in boxes if box.outcome == outcome]
        layers.append(
            Layer(
                translate(look.name),
                np.array([box.corners for box in own]).reshape(-1, 4),
                look.colour,
                "dot" if look.is_truth else "solid",
                tags=[] if outcome in ("found", "ignored") else [box_title(box) for box in own],
                hover=[f"{box_title(box)}\n{box.reason.render(translate)}" for box in own],
            )
        )
    links = [(box.corners, box.partner) for box in boxes if box.partner is not None]
    return scene_figure(layers, size, photo, links=links, **frame)


def crop_window(
    boxes: Sequence[ExplainedBox], size: tuple[float, float]
) -> tuple[float, float, float, float]:
    """The left, top, width and height of a view around the boxes, inside the image as far as it fits."""
    points = np.array([box.corners for box in boxes]).reshape(-1, 2)
    low, high = points.min(axis=0), points.max(axis=0)
    across, down = high - low
    whole = max(size[0], size[1] * CROP_ASPECT)
    needed = max(across, down * CROP_ASPECT)
    width = max(min(needed * CROP_MARGIN, whole), needed, whole / 50 if needed < 1 else 48)
    window = np.array([width, width / CROP_ASPECT])
    slack = np.array(size) - window
    corner = np.where(slack > 0, np.clip((low + high - window) / 2, 0, np.maximum(slack, 0)), slack / 2)
    left, top = np.clip(corner, high - window, low).tolist()
    return left, top, *window.tolist()
