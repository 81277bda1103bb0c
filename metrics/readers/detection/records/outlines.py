"""One drawn shape, with the upright box that encloses it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from metrics.core.arrays import Flags, Floats, as_values
from metrics.detection.geometry.rle import compressed, measure_rles, rle_of
from metrics.detection.geometry.shapes import around, turned
from metrics.messages import Message
from metrics.readers.detection.boxes.annotations import Image
from metrics.readers.detection.boxes.values import BadRecord
from metrics.readers.files import limits

_ELLIPSE_POINTS = 72


class Outline(NamedTuple):
    corners: Any
    mask: Any = None
    """COCO's `segmentation`: flat polygons, or an RLE."""
    quad: Any = None
    """Eight numbers."""

    def filled(self) -> Outline:
        """With the box as its mask, where it has no other."""
        flat = np.asarray(self.corners)[[0, 1, 2, 1, 2, 3, 0, 3]] if self.quad is None else self.quad
        return self if self.mask is not None else self._replace(mask=[list(map(float, flat))])


def united(first: Any, second: Any) -> Any:
    """The mask that covers two, each of which is polygons, an RLE or None."""
    masks = [each for each in (first, second) if each is not None]
    rles = [each for each in masks if not isinstance(each, list)]
    if len(masks) == 1 or not rles:
        return rles[0] if rles else [part for each in masks for part in each]
    from hotcoco import mask as coco

    sizes = measure_rles(as_values(rles))[:, :2]
    if not (sizes > 0).all() or (sizes != sizes[0]).any():
        raise BadRecord(Message("Its mask is broken: the runs do not add up to its size."))
    height, width = map(int, sizes[0])
    # The compiled routine walks a polygon's edges pixel by pixel, however far they lead.
    reach = 2 * max(height, width)
    drawn = [
        np.clip(p, -reach, reach).tolist() for each in masks if isinstance(each, list) for p in each if p[5:]
    ]
    parts = [*map(compressed, rles), *(coco.frPyObjects(drawn, height, width) if drawn else ())]
    counts = coco.merge(parts)["counts"]
    return {"size": [height, width], "counts": counts if isinstance(counts, str) else counts.decode()}


def rectangle(corners: Sequence[float], degrees: float = 0, pivot: Sequence[float] | None = None) -> Outline:
    """Turned clockwise about `pivot`, or about its centre."""
    if degrees % 360 == 0:
        return Outline(corners)
    return quadrilateral(turned(np.array(corners), math.radians(degrees), pivot))


def centred(x: float, y: float, width: float, height: float, degrees: float = 0) -> Outline:
    return rectangle((x - width / 2, y - height / 2, x + width / 2, y + height / 2), degrees)


def quadrilateral(points: Floats) -> Outline:
    return Outline(around(points), quad=points.ravel()) if len(points) == 4 else polygon(points)


def polygon(points: Floats) -> Outline:
    return Outline(around(points), [points.ravel().tolist()])


def ellipse(centre: Sequence[float], radii: Sequence[float], degrees: float = 0) -> Outline:
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    reach = np.array([math.hypot(radii[0] * cos, radii[1] * sin), math.hypot(radii[0] * sin, radii[1] * cos)])
    turn = np.linspace(0, math.tau, _ELLIPSE_POINTS, endpoint=False)
    rim = np.column_stack([radii[0] * np.cos(turn), radii[1] * np.sin(turn)]) @ [[cos, sin], [-sin, cos]]
    return Outline([*(centre - reach), *(centre + reach)], [(rim + centre).ravel().tolist()])


def patch(pixels: Flags | None, corners: Sequence[float], image: Image) -> Outline:
    """A mask that is stored as the pixels inside its box. It has no RLE where the image's size is unknown."""
    if pixels is None or math.isnan(image.width + image.height) or max(map(abs, corners)) > limits.PIXELS:
        return Outline(corners)
    left, top, width, height = map(int, (*corners[:2], image.width, image.height))
    return Outline(
        corners, rle_of(pixels, left, top, width, height) if width * height <= limits.PIXELS else None
    )
