"""Which geometries the data have, which is scored unless another is asked for, and its measure."""

from __future__ import annotations

from collections.abc import Iterable

from metrics.detection.dataset import Boxes, Dataset
from metrics.detection.geometry.measure import Measure
from metrics.detection.protocols import GEOMETRIES, Geometry, Protocol, protocol_named
from metrics.messages import InputError, Message

GEOMETRY_NAMES = {
    "box": Message("boxes"),
    "mask": Message("masks"),
    "boundary": Message("mask boundaries"),
    "rotated": Message("rotated boxes"),
    "keypoints": Message("keypoints"),
}


def geometries_of(datasets: Iterable[Dataset]) -> list[Geometry]:
    """Those that the truth and every model have."""
    sides = [side for each in datasets for side in (each.objects, each.predictions) if len(side)]
    return [
        geometry
        for geometry in GEOMETRIES
        if geometry == "box"
        or (any(_has(side, geometry) for side in sides) and all(_serves(side, geometry) for side in sides))
    ]


def default_geometry(datasets: Iterable[Dataset]) -> Geometry:
    """Boxes, unless a side has no boxes of its own and all have its shape."""
    datasets = list(datasets)
    offered = geometries_of(datasets)
    natives = [side.shapes.native for each in datasets for side in (each.predictions, each.objects)]
    return next((each for each in natives if each != "box" and each in offered), "box")


def protocol_for(
    datasets: Iterable[Dataset],
    name: str,
    max_detections: int | None = None,
    geometry: str | None = None,
    sigmas: Iterable[float] | None = None,
) -> Protocol:
    """The rules that a caller asks for. Without a geometry, the sigmas or else the data decide."""
    if sigmas is not None and geometry not in (None, "keypoints"):
        raise InputError(
            Message("Sigmas are for keypoints, and the geometry is {geometry}.", geometry=geometry),
            Message("Leave them out, or score the keypoints."),
        )
    geometry = geometry or (default_geometry(datasets) if sigmas is None else "keypoints")
    return protocol_named(name, max_detections, geometry, sigmas)


def measure_for(dataset: Dataset, protocol: Protocol) -> Measure:
    """Each is imported when first needed, so that boxes wait for no library of shapes."""
    geometry, sides = protocol.geometry, (dataset.objects, dataset.predictions)
    if geometry == "box":
        return Measure(dataset, protocol)
    lacking = [side for side in sides if len(side) and not _serves(side, geometry)]
    # An upright box is a rotated one, so one side's are enough.
    if len(lacking) > (geometry == "rotated"):
        raise InputError(
            Message(
                "It has no {shapes}.", shapes=GEOMETRY_NAMES["mask" if geometry == "boundary" else geometry]
            ),
            Message(
                "Choose a geometry that both sides have: {names}.", names=", ".join(geometries_of([dataset]))
            ),
            file=lacking[0].origin.name or None,
        )
    if geometry == "keypoints":
        from metrics.detection.geometry.keypoints import KeypointMeasure

        return KeypointMeasure(dataset, protocol)
    if geometry == "rotated":
        from metrics.detection.geometry.rotated import ProbIouMeasure, RotatedMeasure

        return (RotatedMeasure if protocol.shape_rules == "exact" else ProbIouMeasure)(dataset, protocol)
    from metrics.detection.geometry.masks import BoundaryMeasure, MaskMeasure

    return (MaskMeasure if geometry == "mask" else BoundaryMeasure)(dataset, protocol)


def _has(side: Boxes, geometry: Geometry) -> bool:
    shapes = side.shapes
    return {"rotated": shapes.quads, "keypoints": shapes.keypoints}.get(geometry, shapes.masks) is not None


def _serves(side: Boxes, geometry: Geometry) -> bool:
    """A quadrilateral is also a mask, and a polygon of four corners is also a rotated box."""
    if _has(side, geometry):
        return True
    if geometry == "rotated":
        return all(side.shapes.four_corners(row) is not None for row in range(min(len(side), 20)))
    return geometry != "keypoints" and _has(side, "rotated")
