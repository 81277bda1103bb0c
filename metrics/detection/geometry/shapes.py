"""What a file says of an object beyond its upright box: a mask, a quadrilateral or keypoints."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import msgspec
import numpy as np

from metrics.core import parallel
from metrics.core.arrays import Flags, Floats, Ints, stacked
from metrics.detection.geometry.packed_rles import Masks, PackedRles
from metrics.detection.geometry.rle import decoded, with_integers
from metrics.messages import InputError, Message

ShapeKind = Literal["box", "mask", "rotated", "keypoints"]
Parts = list[list[float]]
"""One object's polygons, each as x, y, x, y, …"""
MOST_PADDED_POINTS = 20_000_000
_ROWS_IN_CACHE = 2048


@dataclass(frozen=True, eq=False)
class Shapes:
    """Columns beside the boxes, in the boxes' units. A column is None where no row has such a shape."""

    masks: Masks | None = None
    """Each is None, COCO's `segmentation` (flat polygons, or an RLE), or its JSON, which `mask` decodes."""
    quads: Floats | None = None
    """Shape (n, 4, 2): a rotated box's corners in order around it; NaN for a row without one."""
    keypoints: Floats | None = None
    """Shape (n, points, 3): x, y and visibility. A row with fewer points ends in NaN."""
    native: ShapeKind = "box"
    """`box` for a file that has boxes or is usually scored by them; else the shape that it has."""
    rle_facts: Floats | None = field(default=None, metadata={"derived": True})
    """What `measure_rles` gives for `masks`, if a reader needed it. Changed shapes are built without it."""
    around_keypoints: Floats | None = field(default=None, metadata={"derived": True})
    """Likewise what `around_given` gives for `keypoints`."""

    def mask(self, row: int) -> list[list[float]] | dict[str, Any] | None:
        value = None if self.masks is None else decoded(self.masks[row : row + 1])[0]
        return (with_integers(value) if isinstance(value, dict) else value) or None

    def four_corners(self, row: int) -> Floats | None:
        """The row's polygon, if it is a quadrilateral."""
        try:
            (corners,) = np.array(self.mask(row), dtype=float).reshape(1, 4, 2)
        except (TypeError, ValueError):
            return None
        return corners if np.isfinite(corners).all() else None

    def take(self, rows: Ints | Flags) -> Shapes:
        columns = {name: each for name, each in vars(self).items() if name != "native"}
        taken: dict[str, Any] = {name: each[rows] for name, each in columns.items() if each is not None}
        return replace(self, **taken)

    def scaled(self, factors: Floats) -> Shapes:
        """With each row's x and y multiplied by its factors, of shape (n, 2). An RLE is in pixels already."""
        masks, quads, keypoints = self.masks, self.quads, self.keypoints
        if not (masks is None or isinstance(masks, PackedRles)):
            masks = masks.copy()
            for row, factor in enumerate(factors):
                if polygons := parts_of(self.mask(row)):
                    masks[row] = [(np.reshape(each, (-1, 2)) * factor).ravel().tolist() for each in polygons]
        if quads is not None:
            quads = quads * factors[:, None]
        if keypoints is not None:
            keypoints = keypoints * np.column_stack([factors, np.ones(len(factors))])[:, None]
        return Shapes(masks, quads, keypoints, self.native)


def parts_of(mask: Any) -> Parts | None:
    """Its polygons that have an inside. None for an RLE, and for nonsense."""
    if not isinstance(mask, list) or not mask:
        return None
    try:
        parts: Parts = msgspec.convert(mask if isinstance(mask[0], list) else [mask], Parts, strict=False)
    except msgspec.ValidationError:
        return None
    return None if any(len(part) % 2 for part in parts) else [part for part in parts if len(part) >= 6]


def check_padding(rows: int, longest: int, given: int) -> None:
    """Every row gets room for the longest's points, so one huge record among many small ones is refused."""
    if rows * longest > max(MOST_PADDED_POINTS, 4 * given):
        raise InputError(
            Message(
                "One record has {points:,} points, far more than the rest. Room for that many in all "
                "{rows:,} passes the limit of {limit:,}.",
                points=longest,
                rows=rows,
                limit=MOST_PADDED_POINTS,
            ),
            Message("Leave that record out, or score it in a file of its own."),
        )


def padded(rows: Sequence[Any], width: int) -> Floats | None:
    """Each row's flat numbers as points of `width` numbers, with NaN after them. None if no row has any."""
    longest = max((len(row) for row in rows if row is not None), default=0)
    if not longest:
        return None
    points = -(-longest // width)
    check_padding(len(rows), points, sum(len(row) for row in rows if row is not None) // width)
    values = np.full((len(rows), points * width), np.nan)
    for at, row in enumerate(rows):
        if row is not None:
            values[at, : len(row)] = row
    return values.reshape(len(rows), points, width)


def stacked_shapes(parts: Sequence[tuple[Shapes, int]]) -> Shapes:
    """Several files' shapes, each with its count of rows, end to end."""

    def points(name: str, width: int) -> Floats | None:
        columns = [(getattr(shapes, name), count) for shapes, count in parts]
        if all(column is None for column, _ in columns):
            return None
        return padded([None if c is None else c[at].ravel() for c, n in columns for at in range(n)], width)

    own = [(None if shapes.masks is None else np.asarray(shapes.masks), count) for shapes, count in parts]
    masks = stacked(own) if any(column is not None for column, _ in own) else None
    return Shapes(masks, points("quads", 2), points("keypoints", 3), parts[0][0].native)


def turned(corners: Floats, radians: Any, pivot: Any = None) -> Floats:
    """The quadrilaterals of upright boxes after a clockwise turn about `pivot`, or about their centres."""
    points = corners[..., [0, 1, 2, 1, 2, 3, 0, 3]].reshape(*corners.shape[:-1], 4, 2)
    centre = points.mean(axis=-2, keepdims=True) if pivot is None else np.asarray(pivot)
    cos, sin = np.cos(radians)[..., None], np.sin(radians)[..., None]
    x, y = np.moveaxis(points - centre, -1, 0)
    return centre + np.stack([x * cos - y * sin, x * sin + y * cos], axis=-1)


def around(points: Floats) -> Floats:
    """The corners of the upright boxes that enclose points of shape (…, count, 2)."""
    return np.concatenate([points.min(axis=-2), points.max(axis=-2)], axis=-1)


def around_given(points: Floats) -> Floats:
    """As `around`, for shape (n, count, 2 or more), where a point that is not given is NaN."""
    corners = np.empty((len(points), 4))

    def enclose(start: int) -> None:
        rows = slice(start, start + _ROWS_IN_CACHE)
        # NumPy is slow to reduce along a short axis.
        across = points[rows, :, :2].transpose(1, 2, 0).copy()
        corners[rows, :2], corners[rows, 2:] = np.fmin.reduce(across).T, np.fmax.reduce(across).T

    parallel.each(enclose, range(0, len(points), _ROWS_IN_CACHE))
    return corners
