"""The overlap of quadrilaterals: exact, or as Ultralytics' ProbIoU."""

from __future__ import annotations

import numpy as np

from metrics.core.arrays import Flags, Floats, Ints
from metrics.detection.dataset import Boxes, Dataset
from metrics.detection.geometry.measure import Drawing, Geometry, Measure, OverlapRules
from metrics.detection.geometry.overlaps import intersection_area
from metrics.detection.geometry.shapes import turned
from metrics.messages import Message, Notice

_BATCH = 2048
_ROUNDING = 1e-12


class RotatedMeasure(Measure):
    def __init__(self, dataset: Dataset, rules: OverlapRules) -> None:
        super().__init__(dataset, rules)
        self._truth, self._found = self._quads(dataset.objects), self._quads(dataset.predictions)
        self._truth_area, self.detection_area = (
            np.abs(signed_area(self._truth)),
            np.abs(signed_area(self._found)),
        )
        self.object_area = self._area_unless_stated(self._truth_area)

    def overlap(self, detections: Ints, objects: Ints, over_detection: Flags) -> Floats:
        found, truth = self.dataset.predictions.corners, self.dataset.objects.corners
        near = np.flatnonzero(intersection_area(found.take(detections, axis=0), truth.take(objects, axis=0)))
        result = np.zeros(len(objects))
        for start in range(0, len(near), _BATCH):
            pairs = near[start : start + _BATCH]
            first, second = detections[pairs], objects[pairs]
            shared = shared_area(self._found.take(first, axis=0), self._truth.take(second, axis=0))
            own, other = self.detection_area[first], self._truth_area[second]
            whole = np.where(over_detection[pairs], own, own + other - shared)
            iou = shared / np.where((own > 0) & (other > 0), whole, np.inf)
            result[pairs] = np.where(iou > _ROUNDING, np.minimum(iou, 1), 0)
        return result

    def _outline(self, side: Boxes, row: int) -> Drawing:
        return Drawing(((self._truth if side is self.dataset.objects else self._found)[row],))

    def _quads(self, side: Boxes) -> Floats:
        """A row without one has its polygon of four corners, or else its box."""
        quads = np.full((len(side), 4, 2), np.nan) if side.shapes.quads is None else side.shapes.quads
        if len(absent := np.flatnonzero(~np.isfinite(quads).all(axis=(1, 2)))):
            quads = quads.copy()
            quads[absent] = turned(side.corners[absent], np.zeros(len(absent)))
            is_box = np.full(len(side), side.shapes.quads is None)
            for row in absent.tolist() if side.shapes.masks is not None else ():
                if (corners := side.shapes.four_corners(row)) is not None:
                    quads[row], is_box[row] = corners, False
            self._note_boxes_instead(side, is_box)
        edges = np.roll(quads, -1, axis=1) - quads
        turns = _cross(edges, np.roll(edges, -1, axis=1))
        if len(rows := np.flatnonzero(((turns > 0).sum(axis=1) == 2) & ((turns < 0).sum(axis=1) == 2))):
            quads = quads.copy()
            x, y = np.moveaxis(quads[rows] - quads[rows].mean(axis=1, keepdims=True), -1, 0)
            quads[rows] = np.take_along_axis(quads[rows], np.argsort(np.arctan2(y, x))[..., None], axis=1)
            notice = Notice(
                "self_crossing",
                "{file}: {count:,} quadrilateral has sides that cross, so its corners are taken in order "
                "around it. It is {place}.",
                "{file}: {count:,} quadrilaterals have sides that cross, so their corners are taken in "
                "order around them. The first is {place}.",
                **side.origin.first_of(rows),
            )
            self.notices.append(notice)
        return quads


class ProbIouMeasure(RotatedMeasure):
    """Each box is a Gaussian, and the overlap is one minus their Hellinger distance."""

    overlap_name = "ProbIoU"

    def __init__(self, dataset: Dataset, rules: OverlapRules) -> None:
        super().__init__(dataset, rules)
        self._gaussians = _gaussians(self._found), _gaussians(self._truth)
        if not dataset.in_pixels:
            self._note_unknown_sizes()

    def overlap(self, detections: Ints, objects: Ints, over_detection: Flags) -> Floats:
        first, second = self._gaussians[0].take(detections, axis=1), self._gaussians[1].take(objects, axis=1)
        (x, y), (xx, yy, xy) = first[:2] - second[:2], first[2:5] + second[2:5]
        spread, own = xx * yy - xy**2, first[5] * second[5]
        with np.errstate(divide="ignore", invalid="ignore"):
            distance = (yy * x**2 + xx * y**2 - 2 * xy * x * y) / (4 * spread) + np.log(
                spread / (4 * own)
            ) / 2
            similarity = 1 - np.sqrt(1 - np.exp(-distance.clip(1e-7, 100)) + 1e-7)
        return np.where((own > 0) & (similarity > 0), similarity, 0)


def _has_polygons_of_four_corners(side: Boxes) -> bool:
    return all(side.shapes.four_corners(row) is not None for row in range(min(len(side), 20)))


ROTATED = Geometry(
    "rotated",
    Message("Rotated"),
    Message("rotated boxes"),
    RotatedMeasure,
    column="quads",
    can_derive=_has_polygons_of_four_corners,
    needs_both_sides=False,  # An upright box is a rotated box too.
    ultralytics_measure=ProbIouMeasure,
)


def signed_area(quads: Floats) -> Floats:
    return _cross(quads[:, 2] - quads[:, 0], quads[:, 3] - quads[:, 1]) / 2


def shared_area(first: Floats, second: Floats) -> Floats:
    """Of pairs of simple polygons of shape (pairs, corners, 2), convex or not.

    A polygon is the signed sum of the strips under its edges, so the intersection is the signed sum, over
    pairs of edges, of the strip under the lower one. That is their mean less half the gap between them, and
    the means cancel. No case is special, so shared edges and corners cost no accuracy.
    """
    origin = first[:, :1]
    low, high, level, slope, sign = (each[:, None] for each in _edges(first - origin))
    other_low, other_high, other_level, other_slope, other_sign = _edges(second - origin)
    left = np.maximum(low, other_low)
    width = np.maximum(np.minimum(high, other_high) - left, 0)
    opening = level + slope * (left - low) - other_level - other_slope * (left - other_low)
    closing = opening + (slope - other_slope) * width
    span = np.abs(opening) + np.abs(closing)
    # Where the edges cross, the gap is two triangles and not a trapezoid.
    span += 2 * np.minimum(opening * closing, 0) / np.maximum(span, np.finfo(float).tiny)
    return np.abs((span * width * sign * other_sign).sum(axis=(0, 1))) / 4


def _edges(polygons: Floats) -> tuple[Floats, ...]:
    """By edge and polygon: its x from and to, its y at the first of these, its slope and its direction."""
    x, y = np.ascontiguousarray(polygons.T)
    next_x, next_y = np.roll(x, -1, axis=0), np.roll(y, -1, axis=0)
    run = next_x - x
    slope = (next_y - y) / np.where(run == 0, np.inf, run)
    return np.minimum(x, next_x), np.maximum(x, next_x), np.where(run > 0, y, next_y), slope, np.sign(run)


def _gaussians(quads: Floats) -> Floats:
    """Of each one's smallest rectangle: x, y, the three covariances, and their determinant's root."""
    result, least = np.zeros((6, len(quads))), np.full(len(quads), np.inf)
    x, y = quads.T
    for start, end in ((0, 1), (1, 2), (2, 3), (3, 0), (0, 2), (1, 3)):
        angle = np.arctan2(y[end] - y[start], x[end] - x[start])
        cos, sin = np.cos(angle), np.sin(angle)
        along, across = x * cos + y * sin, y * cos - x * sin
        u, v = ((each.max(axis=0) + each.min(axis=0)) / 2 for each in (along, across))
        a, b = np.ptp(along, axis=0) ** 2 / 12, np.ptp(across, axis=0) ** 2 / 12
        moments = a * cos**2 + b * sin**2, a * sin**2 + b * cos**2, (a - b) * cos * sin, np.sqrt(a * b)
        result = np.where(a * b < least, [u * cos - v * sin, u * sin + v * cos, *moments], result)
        least = np.minimum(least, a * b)
    return result


def _cross(first: Floats, second: Floats) -> Floats:
    return first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0]
