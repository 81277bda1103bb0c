"""The rules that make one benchmark's mAP differ from another's."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from metrics.core.arrays import Floats

Interpolation = Literal["101-point", "all-point", "11-point"]

# Spelled as the reference tools spell them: their rounding decides recalls that sit on a step.
RECALL_GRIDS: dict[Interpolation, Floats | None] = {
    "101-point": np.linspace(0, 1, 101),
    "all-point": None,
    "11-point": np.arange(0, 1.1, 0.1),
}
COCO_IOUS = np.linspace(0.5, 0.95, 10)
SIZE_BANDS = {"small": (0.0, 32.0**2), "medium": (32.0**2, 96.0**2), "large": (96.0**2, 1e10)}


@dataclass(frozen=True)
class Protocol:
    name: str
    matching: Literal["best free", "best"]
    """`best free` breaks score ties by image and IoU ties by last object; `best`, both by file order."""
    plus_one: bool
    """Whether a pixel box is x2 - x1 + 1 wide."""
    ignores: Literal["crowd", "crowd and difficult"]
    """Under `crowd`, overlap with a crowd is over the detection's area."""
    max_detections: int | None
    """The cap per image and class."""
    interpolation: Interpolation
    main_metric: Literal["map", "ap50_95"] = "map"
    """What its benchmark ranks by."""


PROTOCOLS = {
    "coco": Protocol("coco", "best free", False, "crowd", 100, "101-point", "ap50_95"),
    "voc": Protocol("voc", "best", True, "crowd and difficult", None, "all-point"),
    "voc07": Protocol("voc07", "best", True, "crowd and difficult", None, "11-point"),
}


def protocol_named(name: str, max_detections: int | None = None) -> Protocol:
    """A protocol with its own cap (None), no cap (0) or the given one."""
    if name not in PROTOCOLS:
        raise ValueError(f"Unknown protocol {name!r}. Choose from {', '.join(PROTOCOLS)}.")
    if max_detections is None:
        return PROTOCOLS[name]
    if max_detections < 0:
        raise ValueError("max_detections must be positive, or 0 for no cap.")
    return replace(PROTOCOLS[name], max_detections=max_detections or None)
