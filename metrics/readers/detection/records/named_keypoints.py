"""Keypoints that are drawn one by one, each under its name, as in LabelMe and X-AnyLabeling."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from metrics.core.spelling import loose_form
from metrics.detection.geometry.keypoints import COCO_NAMES
from metrics.readers.detection.boxes.request import Request
from metrics.readers.files.yaml_text import load_yaml

Pose = Mapping[str, Sequence[float]]
"""The x, y and visibility of each point, in the order in which they were drawn."""
_COCO_ORDER = {loose_form(name): name for name in COCO_NAMES}


def configured_orders(request: Request) -> dict[str, list[str]]:
    """From X-AnyLabeling's pose configuration, if it lies among the labels: each class's keypoints."""
    for file in request.files:
        if file.suffix in (".yaml", ".yml"):
            settings = load_yaml(file.text(), file.name)
            classes = settings.get("classes") if isinstance(settings, dict) else None
            if isinstance(classes, dict) and all(isinstance(each, list) for each in classes.values()):
                file.is_used = True
                return {label: [*map(str, names)] for label, names in classes.items()}
    return {}


def order_of(poses: Sequence[Pose]) -> list[str] | None:
    """By their numbers, as in COCO, or in the one order that all were drawn in. None where there is none."""
    names = list(dict.fromkeys(name for pose in poses for name in pose))
    if all(name.isdecimal() for name in names):
        return sorted(names, key=int)
    own = {loose_form(name): name for name in names}
    if own.keys() <= _COCO_ORDER.keys() and len(own) > len(_COCO_ORDER) / 2:
        return [own.get(key, name) for key, name in _COCO_ORDER.items()]
    sorter: TopologicalSorter[str] = TopologicalSorter(dict.fromkeys(names, ()))
    steps = {step for pose in poses for step in pairwise(pose)}
    for before, after in steps:
        sorter.add(after, before)
    try:
        order = list(sorter.static_order())
    except CycleError:
        return None
    return order if steps.issuperset(pairwise(order)) else None
