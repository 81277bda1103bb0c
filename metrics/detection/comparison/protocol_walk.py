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


@dataclass(frozen=True)
class Stage:
    """One rule, what it has become, and all the rules after that change."""

    rule: Message
    setting: Message
    protocol: Protocol


def stages(start: Protocol, end: Protocol) -> list[Stage]:
    """From `start` to `end`, one rule at a time."""
    route = [Stage(Message("Start"), Message("The {name} protocol.", name=start.name), start)]
    for field, rule in RULES.items():
        protocol, value = route[-1].protocol, getattr(end, field)
        if value == getattr(protocol, field):
            route.append(Stage(rule, Message("The same in both."), protocol))
            continue
        is_cap = field == "max_detections" and value is not None
        setting = Message("At most {cap} per image and class.", cap=value) if is_cap else _SETTINGS[value]
        route.append(Stage(rule, setting, replace(protocol, name=end.name, **{field: value})))
    return route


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
