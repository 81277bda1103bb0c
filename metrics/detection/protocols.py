"""The rules that make one benchmark's mAP differ from another's."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np

from metrics.core.arrays import Floats

Geometry = Literal["box", "mask", "boundary", "rotated", "keypoints"]
GEOMETRIES: tuple[Geometry, ...] = get_args(Geometry)
ProtocolName = Literal["coco", "voc", "voc07", "ultralytics", "ultralytics-8.3", "lvis", "dota"]
Interpolation = Literal["101-point", "all-point", "11-point", "trapezoid", "trapezoid with ramp"]

# Spelled as the reference tools spell them: their rounding decides recalls that sit on a step.
RECALL_GRIDS: dict[Interpolation, Floats | None] = {
    "101-point": np.linspace(0, 1, 101),
    "all-point": None,
    "11-point": np.arange(0, 1.1, 0.1),
    "trapezoid": np.linspace(0, 1, 101),
    "trapezoid with ramp": np.linspace(0, 1, 101),
}
COCO_IOUS = np.linspace(0.5, 0.95, 10)
SIZE_BANDS = {"small": (0.0, 32.0**2), "medium": (32.0**2, 96.0**2), "large": (96.0**2, 1e10)}

COCO_SUMMARY = ("AP", "AP50", "AP75", "APs", "APm", "APl", "AR1", "AR10", "AR100", "ARs", "ARm", "ARl")
KEYPOINT_SUMMARY = ("AP", "AP50", "AP75", "APm", "APl", "AR", "AR50", "AR75", "ARm", "ARl")
LVIS_SUMMARY = (*COCO_SUMMARY[:6], "APr", "APc", "APf", "AR@300", "ARs@300", "ARm@300", "ARl@300")
KEYPOINT_CAP = 20


@dataclass(frozen=True)
class Protocol:
    """Every rule of one scoring, with the geometry that it compares. The defaults are COCO's."""

    name: str
    matching: Literal["best free", "best"] = "best free"
    """Under `best`, a detection whose best object is taken does not try another."""
    plus_one: bool = False
    """Whether a pixel box is x2 - x1 + 1 wide."""
    ignores: Literal["crowd", "crowd and difficult", "crowds removed", "nothing"] = "crowd"
    """Under `crowd`, overlap with a crowd is over the detection's area. Repeated labels go with the crowds
    that are removed."""
    max_detections: int | None = 100
    interpolation: Interpolation = "101-point"
    main_metric: Literal["map", "ap50_95"] = "ap50_95"
    """What its benchmark ranks by."""
    cap_scope: Literal["image and class", "image"] = "image and class"
    score_ties: Literal["image", "file"] = "image"
    iou_ties: Literal["last", "first"] = "last"
    """Which object is taken, of several that overlap alike."""
    is_strict: bool = False
    """Whether the overlap must be above the threshold, and not merely reach it."""
    is_federated: bool = False
    """Whether a detection can be false only where all objects of its class are known to be labelled."""
    shape_rules: Literal["exact", "ultralytics"] = "exact"
    """Ultralytics compares rotated boxes by ProbIoU, and scales keypoints by their box."""
    summary: tuple[str, ...] = COCO_SUMMARY
    """The names of the numbers that its tool prints."""
    geometry: Geometry = "box"
    sigmas: tuple[float, ...] = ()
    """The keypoints' constants, where they were given."""

    @property
    def overlap_name(self) -> str:
        if self.geometry == "rotated" and self.shape_rules == "ultralytics":
            return "ProbIoU"
        return "OKS" if self.geometry == "keypoints" else "IoU"

    @property
    def has_coco_summary(self) -> bool:
        return self.summary in (COCO_SUMMARY, KEYPOINT_SUMMARY)


_VOC = Protocol(
    "voc",
    matching="best",
    plus_one=True,
    ignores="crowd and difficult",
    max_detections=None,
    interpolation="all-point",
    main_metric="map",
    score_ties="file",
    iou_ties="first",
    summary=("mAP",),
)
_ULTRALYTICS = Protocol(
    "ultralytics",
    ignores="crowds removed",
    max_detections=None,
    interpolation="trapezoid",
    cap_scope="image",
    iou_ties="first",
    shape_rules="ultralytics",
    summary=("P", "R", "mAP50", "mAP75", "mAP50-95"),
)
_ALL = (
    Protocol("coco"),
    _VOC,
    replace(_VOC, name="voc07", interpolation="11-point"),
    _ULTRALYTICS,
    replace(_ULTRALYTICS, name="ultralytics-8.3", matching="best", interpolation="trapezoid with ramp"),
    Protocol(
        "lvis",
        ignores="nothing",
        max_detections=300,
        cap_scope="image",
        is_federated=True,
        summary=LVIS_SUMMARY,
    ),
    replace(_VOC, name="dota", interpolation="11-point", plus_one=False, is_strict=True),
)
PROTOCOLS = {protocol.name: protocol for protocol in _ALL}


def protocol_named(
    name: str,
    max_detections: int | None = None,
    geometry: str = "box",
    sigmas: Iterable[float] | None = None,
) -> Protocol:
    """A protocol for a geometry, with its own cap (None), no cap (0) or the given one."""
    if name not in PROTOCOLS:
        raise ValueError(f"Unknown protocol {name!r}. Choose from {', '.join(PROTOCOLS)}.")
    if geometry not in GEOMETRIES:
        raise ValueError(f"Unknown geometry {geometry!r}. Choose from {', '.join(GEOMETRIES)}.")
    if max_detections is not None and (max_detections < 0 or max_detections % 1 > 0):
        raise ValueError("max_detections must be a positive whole number, or 0 for no cap.")
    rules = replace(PROTOCOLS[name], geometry=geometry)
    if geometry == "keypoints":
        rules = replace(rules, sigmas=checked_sigmas(() if sigmas is None else sigmas))
        if rules.has_coco_summary:
            rules = replace(rules, max_detections=KEYPOINT_CAP, summary=KEYPOINT_SUMMARY)
    return rules if max_detections is None else replace(rules, max_detections=max_detections or None)


def checked_sigmas(sigmas: Iterable[float] | str) -> tuple[float, ...]:
    """From numbers, or from their text with commas or spaces between."""
    try:
        given = sigmas.strip("[]() ").replace(",", " ").split() if isinstance(sigmas, str) else sigmas
        numbers = tuple(map(float, given))
    except (TypeError, ValueError):
        numbers = (math.nan,)
    if not all(0 < each < math.inf for each in numbers):
        raise ValueError("The sigmas must be positive numbers, one for each keypoint, such as 0.026,0.025.")
    return numbers
