"""The rules that make one benchmark's mAP differ from another's."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from numbers import Real
from typing import Literal, NamedTuple

from metrics.detection.geometry.measure import BOX, ShapeRules
from metrics.detection.geometry.registry import GEOMETRIES
from metrics.detection.matching.average_precision import Interpolation
from metrics.detection.summary_rows import (
    COCO_IOUS,
    COCO_SIZES,
    COCO_SUMMARY,
    LVIS_SUMMARY,
    ULTRALYTICS_SUMMARY,
    VOC_SUMMARY,
    SizeBand,
    SummaryRow,
)
from metrics.messages import Message


class Rule(NamedTuple):
    """One rule of a protocol in words, with the fields that set it."""

    title: Message
    wording: Message
    fields: tuple[str, ...]


@dataclass(frozen=True)
class Protocol:
    """Every rule of one scoring, with the geometry that it compares. The defaults are COCO's.

    `rules` says what each setting means.
    """

    name: str
    tool: str = "COCO"
    matching: Literal["best free", "best"] = "best free"
    score_ties: Literal["image", "file"] = "image"
    iou_ties: Literal["last", "first"] = "last"
    is_strict: bool = False
    plus_one: bool = False
    shape_rules: ShapeRules = "exact"
    ignores: Literal["crowd", "crowd and difficult", "crowds removed", "nothing"] = "crowd"
    is_federated: bool = False
    max_detections: int | None = 100
    cap_scope: Literal["image and class", "image"] = "image and class"
    interpolation: Interpolation = "101-point"
    ious: tuple[float, ...] = COCO_IOUS
    """The thresholds that AP50:95 averages over."""
    size_bands: tuple[SizeBand, ...] = COCO_SIZES
    summary: tuple[SummaryRow, ...] = COCO_SUMMARY
    """The numbers that its tool prints."""
    main_metric: Literal["map", "ap50_95"] = "ap50_95"
    """What its benchmark ranks by."""
    geometry: str = BOX.name
    sigmas: tuple[float, ...] = ()
    """The keypoints' constants, where they were given."""

    @property
    def scores_shapes(self) -> bool:
        return self.geometry != BOX.name

    @property
    def for_boxes(self) -> Protocol:
        return replace(self, geometry=BOX.name)

    @property
    def adds_a_pixel(self) -> bool:
        return self.plus_one and not self.scores_shapes

    @property
    def uses_sigmas(self) -> bool:
        return GEOMETRIES[self.geometry].uses_sigmas

    @property
    def overlap_name(self) -> str:
        return GEOMETRIES[self.geometry].measure_under(self.shape_rules).overlap_name

    @property
    def has_coco_summary(self) -> bool:
        return self.tool == "COCO"

    def size_band(self, name: str) -> SizeBand:
        return next(band for band in self.size_bands if band.name == name)

    @property
    def rules(self) -> list[Rule]:
        """In the order in which a walk from one protocol to another changes them."""
        if self.max_detections is None:
            cap = Message("Every detection is scored.")
        elif self.cap_scope == "image":
            cap = Message("The {cap} top-scoring detections of each image count.", cap=self.max_detections)
        else:
            cap = Message(
                "The {cap} top-scoring detections of each image and class count.", cap=self.max_detections
            )
        return [
            Rule(Message("Matching"), _MATCHING[self.matching], ("matching",)),
            Rule(Message("Ties"), _TIES[self.score_ties, self.iou_ties], ("score_ties", "iou_ties")),
            Rule(Message("At the threshold"), _IS_STRICT[self.is_strict], ("is_strict",)),
            Rule(Message("+1 pixel"), _PLUS_ONE[self.plus_one], ("plus_one",)),
            Rule(Message("Overlap of shapes"), _SHAPE_RULES[self.shape_rules], ("shape_rules",)),
            Rule(Message("Difficult and crowd"), _IGNORES[self.ignores], ("ignores",)),
            Rule(Message("Unchecked classes"), _IS_FEDERATED[self.is_federated], ("is_federated",)),
            Rule(Message("Most detections"), cap, ("max_detections", "cap_scope")),
            Rule(Message("Interpolation"), _INTERPOLATION[self.interpolation], ("interpolation",)),
        ]


_MATCHING = {
    "best free": Message("A detection takes the best free object."),
    "best": Message("A detection takes the best object, and is false if that is taken."),
}
_TIES = {
    ("image", "last"): Message("Tied scores go by image; of equal overlaps, the last object is taken."),
    ("image", "first"): Message("Tied scores go by image; of equal overlaps, the first object is taken."),
    ("file", "first"): Message("Tied scores keep file order; of equal overlaps, the first object is taken."),
}
_IS_STRICT = {
    False: Message("An overlap equal to the threshold is enough."),
    True: Message("The overlap must be above the threshold."),
}
_PLUS_ONE = {False: Message("A box is x2 − x1 wide."), True: Message("A box is x2 − x1 + 1 wide.")}
_SHAPE_RULES = {
    "exact": Message("Rotated boxes overlap exactly, and keypoints are scaled by the object's area."),
    "ultralytics": Message("Rotated boxes overlap by ProbIoU, and keypoints are scaled by the box."),
}
_IGNORES = {
    "crowd": Message("Crowds absorb the detections inside them; difficult objects count."),
    "crowd and difficult": Message("Crowds and difficult objects are ignored, with their matches."),
    "crowds removed": Message("Crowds and repeated labels are removed; difficult objects count."),
    "nothing": Message("Crowds and difficult objects count as ordinary ones."),
}
_IS_FEDERATED = {
    False: Message("Every class counts on every image."),
    True: Message("A detection is false only where all objects of its class are known to be labelled."),
}
_INTERPOLATION = {
    "101-point": Message("AP samples the smoothed PR curve at 101 recalls."),
    "all-point": Message("AP is the exact area under the smoothed PR curve."),
    "11-point": Message("AP samples the smoothed PR curve at 11 recalls."),
    "trapezoid": Message("AP joins 101 recalls by straight lines, and drops to 0 after the last."),
    "trapezoid with ramp": Message(
        "AP joins 101 recalls by straight lines, with a ramp from the last to recall 1."
    ),
}

_VOC = Protocol(
    "voc",
    tool="Pascal VOC",
    matching="best",
    plus_one=True,
    ignores="crowd and difficult",
    max_detections=None,
    interpolation="all-point",
    main_metric="map",
    score_ties="file",
    iou_ties="first",
    summary=VOC_SUMMARY,
)
_ULTRALYTICS = Protocol(
    "ultralytics",
    tool="Ultralytics",
    ignores="crowds removed",
    max_detections=None,
    interpolation="trapezoid",
    cap_scope="image",
    iou_ties="first",
    shape_rules="ultralytics",
    summary=ULTRALYTICS_SUMMARY,
)
_ALL = (
    Protocol("coco"),
    _VOC,
    replace(_VOC, name="voc07", interpolation="11-point"),
    _ULTRALYTICS,
    replace(_ULTRALYTICS, name="ultralytics-8.3", matching="best", interpolation="trapezoid with ramp"),
    Protocol(
        "lvis",
        tool="LVIS",
        ignores="nothing",
        max_detections=300,
        cap_scope="image",
        is_federated=True,
        summary=LVIS_SUMMARY,
    ),
    replace(_VOC, name="dota", tool="DOTA", interpolation="11-point", plus_one=False, is_strict=True),
)
PROTOCOLS = {protocol.name: protocol for protocol in _ALL}


def protocol_named(
    name: str,
    max_detections: int | None = None,
    geometry: str = BOX.name,
    sigmas: Iterable[float] | None = None,
) -> Protocol:
    """A protocol for a geometry, with its own cap (None), no cap (0) or the given one."""
    if name not in PROTOCOLS:
        raise ValueError(f"Unknown protocol {name!r}. Choose from {', '.join(PROTOCOLS)}.")
    if geometry not in GEOMETRIES:
        raise ValueError(f"Unknown geometry {geometry!r}. Choose from {', '.join(GEOMETRIES)}.")
    if max_detections is not None and not _is_a_count(max_detections):
        raise ValueError(
            f"max_detections must be a positive whole number, or 0 for no cap, not {max_detections!r}."
        )
    rules, compared = replace(PROTOCOLS[name], geometry=geometry), GEOMETRIES[geometry]
    if compared.uses_sigmas and sigmas is not None:
        rules = replace(rules, sigmas=checked_sigmas(sigmas))
    if rules.has_coco_summary:
        rules = replace(rules, max_detections=compared.coco_cap, summary=compared.coco_summary)
    return rules if max_detections is None else replace(rules, max_detections=int(max_detections) or None)


def _is_a_count(value: object) -> bool:
    if isinstance(value, bool) or not isinstance(value, Real):
        return False
    return float(value).is_integer() and float(value) >= 0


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
