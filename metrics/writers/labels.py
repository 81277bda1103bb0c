"""A truth as plain records, for the writers."""

from __future__ import annotations

import math
import re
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
from metrics.detection.geometry.rle import HEIGHT, measure_rles, rle_boxes
from metrics.detection.geometry.shapes import parts_of, turned
from metrics.messages import InputError, Message, examples

IGNORED_REGION = "DontCare"
JOINED_PARTS = Message("A polygon of several parts is joined into one outline.")
TRACED_MASKS = Message("A mask of pixels becomes a polygon, true to about a pixel.")


class Turned(NamedTuple):
    """A rectangle that is turned clockwise about its centre."""

    centre: Floats
    width: float
    height: float
    degrees: float

    @property
    def upright(self) -> Floats:
        """Its x1, y1, x2 and y2 before the turn."""
        half = np.array([self.width, self.height]) / 2
        return np.concatenate([self.centre - half, self.centre + half])

    @property
    def points(self) -> Floats:
        return turned(self.upright, math.radians(self.degrees))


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
    def is_tilted(self) -> bool:
        """It has a quadrilateral that is not simply its box."""
        if self.quad is None:
            return False
        return not all(np.abs(self.quad - point).sum(axis=1).min() < 1e-5 for point in self.frame)

    @property
    def frame(self) -> Floats:
        """Its upright box's four corners."""
        return turned(self.corners, 0.0)

    @cached_property
    def rectangle(self) -> Turned:
        """The one that is nearest to its quadrilateral, or else its box."""
        quad = self.quad if self.quad is not None and self.is_tilted else self.frame
        along, down = (quad[1] - quad[0] + quad[2] - quad[3]) / 2, (quad[3] - quad[0] + quad[2] - quad[1]) / 2
        if along[0] * down[1] < along[1] * down[0]:
            along, down = down, along
        width, height = math.hypot(*along), math.hypot(*down)
        # The longer side gives the surer angle.
        angle = math.atan2(along[1], along[0]) if width >= height else math.atan2(-down[0], down[1])
        return Turned(quad.mean(axis=0), width, height, round(math.degrees(angle), 9) % 360)

    @property
    def is_rotated(self) -> bool:
        """It is a tilted rectangle, but for the rounding of its corners to whole pixels."""
        if self.quad is None or not self.is_tilted:
            return False
        gaps = np.linalg.norm(self.quad[:, None] - self.rectangle.points, axis=2).min(axis=1)
        return bool(gaps.max() <= min(1, 0.05 * math.hypot(self.rectangle.width, self.rectangle.height)))


@dataclass(frozen=True, eq=False)
class Truth:
    dataset: Dataset
    names: Sequence[str]
    """Each image's file name."""
    splits: Sequence[str]
    """Each image's split, or nothing."""

    @cached_property
    def classes(self) -> dict[int, str]:
        """Those that the truth declares or uses. Regions that all classes ignore come last, as a class."""
        used = {*range(self.dataset.truth_classes), *self.dataset.objects.label.tolist()}
        named = {at: name for at, name in enumerate(self.dataset.classes) if at in used}
        return named | ({ALL_CLASSES: IGNORED_REGION} if ALL_CLASSES in used else {})

    @cached_property
    def labels(self) -> list[ExportedLabel]:
        return list(map(self.label, range(len(self.dataset.objects))))

    def label(self, row: int) -> ExportedLabel:
        objects, shapes = self.dataset.objects, self.dataset.objects.shapes
        said = fields_at(objects.fields, row) | ({"difficult": True} if objects.difficult[row] else {})
        quad, points = (_points(column, row) for column in (shapes.quads, shapes.keypoints))
        place = int(objects.image[row]), int(objects.label[row]), objects.corners[row]
        about = float(objects.area[row]), bool(objects.crowd[row]), shapes.mask(row)
        return ExportedLabel(said.pop("id", None), *place, *about, quad, points, said)

    @cached_property
    def joints(self) -> dict[int, int]:
        """How many keypoints each class has."""
        objects, counts = self.dataset.objects, np.zeros(len(self.dataset.classes) + 1, dtype=int)
        if objects.shapes.keypoints is not None:
            np.maximum.at(counts, objects.label, np.isfinite(objects.shapes.keypoints[..., 0]).sum(axis=1))
        return {at: int(counts[at]) for at in self.classes}

    def joint_names(self, label: int) -> list[str]:
        count = self.joints[label]
        own = fields_at(self.dataset.class_fields, label).get("keypoints", ()) if count else ()
        return [*map(str, own if len(own) == count else range(1, count + 1))]

    @cached_property
    def has_pixel_masks(self) -> bool:
        masks = self.dataset.objects.shapes.masks
        return masks is not None and bool((measure_rles(masks)[:, HEIGHT] > 0).any())

    @cached_property
    def has_several_parts(self) -> bool:
        shapes = self.dataset.objects.shapes
        rows = range(0 if shapes.masks is None else len(shapes.masks))
        return any(len(parts_of(shapes.mask(row)) or ()) > 1 for row in rows)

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
            raise lacks_sizes(unknown)


def lacks_sizes(images: Sequence[str]) -> InputError:
    return InputError(
        Message(
            "This format needs the images' sizes, and some are unknown: {names}.", names=examples(images)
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


def whole_ids(own: Iterable[Any]) -> list[int]:
    """Each keeps an id that is a whole number from 1, unless an earlier one has it. The rest get new ones.

    pycocotools takes the id 0 for “unmatched”, and stores ids in arrays of numbers.
    """
    ids = [int(each) if re.fullmatch(r"[1-9][0-9]{0,14}", str(each)) else 0 for each in own]
    fresh = count(max(ids, default=0) + 1)
    first = {each: at for at, each in reversed(list(enumerate(ids))) if each}
    return [each if first.get(each) == at else next(fresh) for at, each in enumerate(ids)]


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else as_json(value).decode()


def as_json(value: Any) -> bytes:
    return msgspec.json.encode(value, enc_hook=lambda each: each.tolist())


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def _points(column: Floats | None, row: int) -> Floats | None:
    points = None if column is None else column[row][~np.isnan(column[row]).any(axis=1)]
    return points if points is not None and len(points) else None
