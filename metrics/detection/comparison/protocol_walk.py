"""Why two tools give two mAPs: from one protocol to another, one rule at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from metrics.detection.iou_result import IouResult
from metrics.detection.model_result import ModelResult
from metrics.detection.point_result import PointResult
from metrics.detection.protocols import Protocol
from metrics.messages import Message


class Stage(NamedTuple):
    """One rule, what it has become, and all the rules after that change."""

    rule: Message
    setting: Message
    protocol: Protocol


class WalkStep(NamedTuple):
    """A stage's rule and setting, with mAP after the change and how far it moved."""

    rule: Message
    setting: Message
    map: float
    moved: float


def stages(start: Protocol, end: Protocol) -> list[Stage]:
    """From `start` to `end`, through each rule that differs."""
    route = [Stage(Message("Start"), Message("The {name} protocol.", name=start.name), start)]
    for rule in end.rules:
        protocol, values = route[-1].protocol, {field: getattr(end, field) for field in rule.fields}
        if (changed := replace(protocol, **values)) != protocol:
            route.append(Stage(rule.title, rule.wording, changed))
    return route


def maps_by_iou(evaluation: ModelResult, ious: Iterable[float]) -> Iterator[tuple[float, float]]:
    """Each IoU with its mAP. No match is kept."""
    for iou in ious:
        yield iou, IouResult(evaluation.matcher, iou, evaluation.selected).map


def walk(route: Sequence[Stage], map_under: Callable[[Protocol], float], end: PointResult) -> list[WalkStep]:
    """Along the route, and then to `end`'s confidence cut-off. The moves depend on this order, and add up."""
    maps = [map_under(stage.protocol) for stage in route]
    steps = [
        WalkStep(stage.rule, stage.setting, after, after - before)
        for stage, before, after in zip(route, [maps[0], *maps], maps, strict=False)
    ]
    cut = Message("Detections under {confidence:g} are thrown away first.", confidence=end.confidence)
    if end.thresholds:
        cut = Message("Detections under their class's threshold are thrown away first.")
    return [*steps, WalkStep(Message("Confidence cut-off"), cut, end.map_of_kept, end.map_of_kept - end.map)]
