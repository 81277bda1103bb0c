"""Why two tools give two mAPs: from one protocol to another, one rule at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from metrics.detection.evaluation import Evaluation
from metrics.detection.iou_result import IouResult
from metrics.detection.operating_point import OperatingPoint
from metrics.detection.protocols import Protocol
from metrics.messages import Message

RULES = {
    ("matching",): Message("Matching"),
    ("score_ties", "iou_ties"): Message("Ties"),
    ("is_strict",): Message("At the threshold"),
    ("plus_one",): Message("+1 pixel"),
    ("shape_rules",): Message("Overlap of shapes"),
    ("ignores",): Message("Difficult and crowd"),
    ("is_federated",): Message("Unchecked classes"),
    ("max_detections", "cap_scope"): Message("Cap"),
    ("interpolation",): Message("Interpolation"),
}
"""By the fields of a protocol that each covers."""
_SWITCHES = {
    "plus_one": (Message("A box is x2 − x1 wide."), Message("A box is x2 − x1 + 1 wide.")),
    "is_strict": (
        Message("An overlap equal to the threshold is enough."),
        Message("The overlap must be above the threshold."),
    ),
    "is_federated": (
        Message("Every class counts on every image."),
        Message("A detection is false only where all objects of its class are known to be labelled."),
    ),
}
_SETTINGS: dict[object, Message] = {
    "best free": Message("A detection takes the best free object."),
    "best": Message("A detection takes the best object, and is false if that is taken."),
    ("image", "last"): Message("Tied scores go by image; of equal overlaps, the last object is taken."),
    ("image", "first"): Message("Tied scores go by image; of equal overlaps, the first object is taken."),
    ("file", "first"): Message("Tied scores keep file order; of equal overlaps, the first object is taken."),
    "exact": Message("Rotated boxes overlap exactly, and keypoints are scaled by the object's area."),
    "ultralytics": Message("Rotated boxes overlap by ProbIoU, and keypoints are scaled by the box."),
    "crowd": Message("Crowds absorb the detections inside them; difficult objects count."),
    "crowd and difficult": Message("Crowds and difficult objects are ignored, with their matches."),
    "crowds removed": Message("Crowds and repeated labels are removed; difficult objects count."),
    "nothing": Message("Crowds and difficult objects count as ordinary ones."),
    None: Message("Every detection is scored."),
    "101-point": Message("AP samples the envelope at 101 recalls."),
    "all-point": Message("AP is the exact area under the envelope."),
    "11-point": Message("AP samples the envelope at 11 recalls."),
    "trapezoid": Message("AP joins 101 recalls by straight lines, and drops to 0 after the last."),
    "trapezoid with ramp": Message(
        "AP joins 101 recalls by straight lines, with a ramp from the last to recall 1."
    ),
}


@dataclass(frozen=True)
class Step:
    """One rule, what it has become, mAP after the change and how far it moved."""

    rule: Message
    setting: Message
    map: float
    moved: float


@dataclass(frozen=True)
class Stage:
    """One rule, what it has become, and all the rules after that change."""

    rule: Message
    setting: Message
    protocol: Protocol


def stages(start: Protocol, end: Protocol) -> list[Stage]:
    """From `start` to `end`, through each rule that differs."""
    route = [Stage(Message("Start"), Message("The {name} protocol.", name=start.name), start)]
    for fields, rule in RULES.items():
        protocol, values = route[-1].protocol, {field: getattr(end, field) for field in fields}
        if (changed := replace(protocol, **values)) != protocol:
            route.append(Stage(rule, _setting(fields[0], end), changed))
    return route


def _setting(field: str, end: Protocol) -> Message:
    value = getattr(end, field)
    if field in _SWITCHES:
        return _SWITCHES[field][value]
    if field == "max_detections" and value is not None:
        if end.cap_scope == "image":
            return Message("At most {cap} per image.", cap=value)
        return Message("At most {cap} per image and class.", cap=value)
    return _SETTINGS[(value, end.iou_ties) if field == "score_ties" else value]


def maps_by_iou(evaluation: Evaluation, ious: Iterable[float]) -> Iterator[tuple[float, float]]:
    """Each IoU with its mAP. No match is kept."""
    for iou in ious:
        yield iou, IouResult(evaluation.matcher, iou, evaluation.selected).map


def walk(route: Sequence[Stage], map_under: Callable[[Protocol], float], end: OperatingPoint) -> list[Step]:
    """Along the route, and then to `end`'s confidence cut-off. The moves depend on this order, and add up."""
    maps = [map_under(stage.protocol) for stage in route]
    steps = [
        Step(stage.rule, stage.setting, after, after - before)
        for stage, before, after in zip(route, [maps[0], *maps], maps, strict=False)
    ]
    cut = Message("Detections under {confidence:g} are thrown away first.", confidence=end.confidence)
    return [*steps, Step(Message("Confidence cut-off"), cut, end.map_of_kept, end.map_of_kept - end.map)]
