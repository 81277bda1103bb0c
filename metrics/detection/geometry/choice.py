"""Which geometries the data have, which is scored unless another is asked for, and its measure."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from metrics.detection.dataset import Dataset
from metrics.detection.geometry.keypoints import KEYPOINTS
from metrics.detection.geometry.measure import BOX, Measure, OverlapRules
from metrics.detection.geometry.registry import GEOMETRIES
from metrics.detection.protocols import Protocol, protocol_named
from metrics.messages import InputError, Message


def geometries_of(datasets: Iterable[Dataset]) -> list[str]:
    """The names of those that the truth and every model have."""
    sides = [side for each in datasets for side in (each.objects, each.predictions) if len(side)]
    return [
        name
        for name, geometry in GEOMETRIES.items()
        if geometry is BOX
        or (any(geometry.is_in(side.shapes) for side in sides) and all(map(geometry.can_score, sides)))
    ]


def usual_geometries(dataset: Dataset) -> list[str]:
    """Those of `geometries_of` that are worth suggesting."""
    return [name for name in geometries_of([dataset]) if not GEOMETRIES[name].is_variant]


def default_geometry(datasets: Iterable[Dataset]) -> str:
    """Boxes, unless a side has no boxes of its own and all have its shape."""
    datasets = list(datasets)
    offered = geometries_of(datasets)
    natives = [side.shapes.native for each in datasets for side in (each.predictions, each.objects)]
    return next((each for each in natives if each != BOX.name and each in offered), BOX.name)


def default_protocol(datasets: Iterable[Dataset]) -> str:
    return next((each.usual_protocol for each in datasets), "coco")


def protocol_for(
    datasets: Collection[Dataset],
    name: str | None,
    max_detections: int | None = None,
    geometry: str | None = None,
    sigmas: Iterable[float] | None = None,
) -> Protocol:
    """The rules that a caller asks for. Without a geometry, the sigmas or else the data decide."""
    if sigmas is not None and geometry in GEOMETRIES and not GEOMETRIES[geometry].uses_sigmas:
        raise InputError(
            Message("Sigmas are for keypoints, and the geometry is {geometry}.", geometry=geometry),
            Message("Leave them out, or score the keypoints."),
        )
    geometry = geometry or (default_geometry(datasets) if sigmas is None else KEYPOINTS.name)
    return protocol_named(name or default_protocol(datasets), max_detections, geometry, sigmas)


def measure_for(dataset: Dataset, protocol: Protocol) -> Measure:
    geometry, sides = GEOMETRIES[protocol.geometry], (dataset.objects, dataset.predictions)
    lacking = [side for side in sides if len(side) and not geometry.can_score(side)]
    if lacking and (geometry.needs_both_sides or len(lacking) == len(sides)):
        raise InputError(
            Message("It has no {shapes}.", shapes=geometry.noun),
            Message(
                "Choose a geometry that both sides have: {names}.", names=", ".join(geometries_of([dataset]))
            ),
            file=lacking[0].origin.name or None,
        )
    rules = OverlapRules(protocol.adds_a_pixel, protocol.shape_rules, protocol.sigmas)
    return geometry.measure_under(protocol.shape_rules)(dataset, rules)
