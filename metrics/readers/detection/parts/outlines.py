"""One drawn shape, with the upright box that encloses it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from metrics.core.arrays import Flags, Floats
from metrics.detection.geometry.rle import rle_of
from metrics.detection.geometry.shapes import around, turned
from metrics.readers.detection.parts.annotations import Image
from metrics.readers.files import limits

_ELLIPSE_POINTS = 72


class Outline(NamedTuple):
    corners: Any
    mask: Any = None
    """COCO's `segmentation`: flat polygons, or an RLE."""
    quad: Any = None
    """Eight numbers."""

    @property
    def polygons(self) -> list[list[float]]:
        if isinstance(self.mask, list):
            return self.mask
        flat = np.asarray(self.corners)[[0, 1, 2, 1, 2, 3, 0, 3]] if self.quad is None else self.quad
        return [list(map(float, flat))]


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
