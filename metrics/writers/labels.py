"""A truth as plain records, for the writers."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple

import msgspec
import numpy as np

from metrics.core.arrays import Floats, Values
from metrics.detection.dataset import ALL_CLASSES, Dataset
from metrics.detection.geometry.polygons import traced
from metrics.detection.geometry.rle import rle_boxes
from metrics.detection.geometry.shapes import parts_of
from metrics.messages import InputError, Message, examples

IGNORED_REGION = "DontCare"


class Turned(NamedTuple):
    """A rectangle that is turned clockwise about its first corner."""

    corner: Floats
    width: float
    height: float
    degrees: float


@dataclass(frozen=True, eq=False)
class ExportedLabel:
    id: Any
    image: int
    label: int
    corners: Floats
    area: float
    crowd: bool
    mask: Any
    quad: Floats | None
    keypoints: Floats | None
    attributes: dict[str, Any]

    @cached_property
    def rings(self) -> list[Floats]:
        """Its outline's parts and holes; none for a plain box. A mask of pixels is traced."""
        if isinstance(self.mask, dict):
            return traced(self.mask) if np.isfinite(rle_boxes([self.mask])).all() else []
        if self.mask:
            return [np.reshape(part, (-1, 2)) for part in parts_of(self.mask) or ()]
        return [] if self.quad is None else [self.quad]

    @cached_property
    def polygon(self) -> Floats | None:
        """Its outline as one polygon, in which further rings hang on the first by lines without area."""
        if len(self.rings) < 2:
            return next(iter(self.rings), None)
        return np.concatenate([np.concatenate([ring, ring[:1], self.rings[0][:1]]) for ring in self.rings])

    @property
    def turned(self) -> Turned | None:
        """Its quadrilateral, where that is a rectangle."""
        if self.quad is None:
            return None
        first, second, third, fourth = self.quad
        along, down = second - first, fourth - first
        if along[0] * down[1] < along[1] * down[0]:
            along, down = down, along
        width, height = math.hypot(*along), math.hypot(*down)
        slack = 1e-6 * (width + height)
        if abs(along @ down) > slack * width or math.dist(third, first + along + down) > slack:
            return None
        return Turned(first, width, height, math.degrees(math.atan2(along[1], along[0])) % 360)


@dataclass(frozen=True, eq=False)
class Truth:
    dataset: Dataset
    names: Sequence[str]
    """Each image's name as its file gave it."""

    @cached_property
    def classes(self) -> dict[int, str]:
        """Those that the truth declares or uses. Regions that all classes ignore come last, as a class."""
        used = {*range(self.dataset.truth_classes), *self.dataset.objects.label.tolist()}
        named = {at: name for at, name in enumerate(self.dataset.classes) if at in used}
        return named | ({ALL_CLASSES: IGNORED_REGION} if ALL_CLASSES in used else {})

    @cached_property
    def labels(self) -> list[ExportedLabel]:
        objects, shapes = self.dataset.objects, self.dataset.objects.shapes
        labels = []
        for row in range(len(objects)):
            said = fields_at(objects.fields, row) | ({"difficult": True} if objects.difficult[row] else {})
            quad, points = (_points(column, row) for column in (shapes.quads, shapes.keypoints))
            image, label = int(objects.image[row]), int(objects.label[row])
            about = float(objects.area[row]), bool(objects.crowd[row]), shapes.mask(row)
            labels.append(
                ExportedLabel(
                    said.pop("id", None), image, label, objects.corners[row], *about, quad, points, said
                )
            )
        return labels

    @cached_property
    def by_image(self) -> list[list[ExportedLabel]]:
        found: list[list[ExportedLabel]] = [[] for _ in self.names]
        for label in self.labels:
            found[label.image].append(label)
        return found

    def size(self, image: int) -> dict[str, int | float]:
        """Empty where it is unknown."""
        width, height = map(short, self.dataset.image_sizes[image])
        return {"width": width, "height": height} if width > 0 and height > 0 else {}

    def check_sizes(self, *, as_fractions: bool) -> None:
        """Pixels and fractions of the image turn into each other only where its size is known."""
        if as_fractions != self.dataset.in_pixels:
            return
        images = np.unique(self.dataset.objects.image).tolist()
        if unknown := [self.names[at] for at in images if not (self.dataset.in_pixels and self.size(at))]:
            raise InputError(
                Message(
                    "This format needs the images' sizes, and some are unknown: {names}.",
                    names=examples(unknown),
                ),
                Message("Give the photos (--images) or a table of sizes (--image-sizes)."),
            )


def short(value: Any) -> int | float:
    """Without the noise that arithmetic leaves in the last digits."""
    rounded = round(float(value), 9)
    return int(rounded) if rounded.is_integer() else rounded


def fields_at(fields: Mapping[str, Values], row: int) -> dict[str, Any]:
    values = ((name, _plain(column[row])) for name, column in fields.items())
    return {name: value for name, value in values if value is not None}


def whole_ids(own: Iterable[Any]) -> list[Any]:
    """Each keeps its own id. One without an id, or with that of an earlier one, gets the next number."""
    ids = list(own)
    fresh = count(max((each for each in ids if type(each) is int), default=0) + 1)
    first = {each: at for at, each in reversed(list(enumerate(ids))) if type(each) in (int, str)}
    kept = set(first.values())
    return [each if at in kept else next(fresh) for at, each in enumerate(ids)]


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else as_json(value).decode()


def as_json(value: Any) -> bytes:
    return msgspec.json.encode(value, enc_hook=lambda each: each.tolist())


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def _points(column: Floats | None, row: int) -> Floats | None:
    points = None if column is None else column[row][~np.isnan(column[row]).any(axis=1)]
    return points if points is not None and len(points) else None
