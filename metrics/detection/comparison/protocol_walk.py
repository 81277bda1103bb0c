"""Why two tools give two mAPs: from one protocol to another, one rule at a time."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from metrics.detection.evaluation import Evaluation
from metrics.detection.protocols import Protocol
from metrics.messages import Message

RULES = {
    "matching": Message("Matching"),
    "plus_one": Message("+1 pixel"),
    "ignores": Message("Difficult and crowd"),
    "max_detections": Message("Cap"),
    "interpolation": Message("Interpolation"),
}
_SETTINGS: dict[object, Message] = {
    "best free": Message("A detection takes the best free object."),
    "best": Message("A detection takes the best object, and is false if that is taken."),
    True: Message("A box is x2 − x1 + 1 wide."),
    False: Message("A box is x2 − x1 wide."),
    "crowd": Message("Crowds absorb the detections inside them; difficult objects count."),
    "crowd and difficult": Message("Crowds and difficult objects are ignored, with their matches."),
    None: Message("Every detection is scored."),
    "101-point": Message("AP samples the envelope at 101 recalls."),
    "all-point": Message("AP is the exact area under the envelope."),
    "11-point": Message("AP samples the envelope at 11 recalls."),
}


@dataclass(frozen=True)
class Step:
    """One rule, what it has become, mAP after the change and how far it moved."""

    rule: Message
    setting: Message
    map: float
    moved: float


def walk(
    evaluate: Callable[[Protocol], Evaluation],
    start: Protocol,
    end: Protocol,
    *,
    iou: float,
    confidence: float,
) -> list[Step]:
    """From `start` to `end`, and then to a confidence cut-off. The moves depend on this order, and add up."""
    protocol, point = start, evaluate(start).at(iou=iou, confidence=confidence)
    steps = [Step(Message("Start"), Message("The {name} protocol.", name=start.name), point.map, 0.0)]
    for field, rule in RULES.items():
        value = getattr(end, field)
        if value == getattr(protocol, field):
            steps.append(Step(rule, Message("The same in both."), point.map, 0.0))
            continue
        protocol = replace(protocol, name=end.name, **{field: value})
        point = evaluate(protocol).at(iou=iou, confidence=confidence)
        is_cap = field == "max_detections" and value is not None
        setting = Message("At most {cap} per image and class.", cap=value) if is_cap else _SETTINGS[value]
        steps.append(Step(rule, setting, point.map, point.map - steps[-1].map))
    cut = Message("Detections under {confidence:g} are thrown away first.", confidence=confidence)
    return [
        *steps,
        Step(Message("Confidence cut-off"), cut, point.map_of_kept, point.map_of_kept - point.map),
    ]
