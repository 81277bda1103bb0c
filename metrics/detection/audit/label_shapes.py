"""One label's mask, rotated box and keypoints, and which of them a fix takes from a model."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from metrics.core.arrays import Floats, as_values
from metrics.detection.audit.evidence import FITS
from metrics.detection.audit.suspects import Box, Suspect
from metrics.detection.dataset import Boxes, Dataset, Objects
from metrics.detection.geometry.overlaps import area_of, pair_iou
from metrics.detection.geometry.polygons import traced
from metrics.detection.geometry.rle import AREA, compressed, measure_rles, rle_boxes
from metrics.detection.geometry.shapes import around, parts_of

Point = tuple[float, float]
SURE_JOINT = 0.5
"""The confidence from which a model's keypoint becomes a labelled one."""


@dataclass(frozen=True)
class LabelShape:
    """Plain values, because a decision that holds them is saved."""

    polygons: tuple[tuple[Point, ...], ...] = ()
    rle: tuple[int, int, str] | None = None
    """A mask's height, width and compressed runs."""
    quad: tuple[Point, Point, Point, Point] | None = None
    keypoints: tuple[tuple[float, float, float], ...] = ()

    def __post_init__(self) -> None:
        is_broken = self.rle is not None and not rle_boxes([self.mask])[0, 2] > 0
        if is_broken or any(len(each) < 3 for each in self.polygons):
            raise ValueError("The outline encloses nothing.")

    @classmethod
    def of(cls, side: Boxes, row: int) -> LabelShape:
        """A row's outlines, without its keypoints."""
        shapes, mask, rle = side.shapes, side.shapes.mask(row), None
        if isinstance(mask, dict) and rle_boxes([mask])[0, 2] > 0:
            counts = compressed(mask)["counts"]
            rle = (mask["size"][0], mask["size"][1], counts if isinstance(counts, str) else counts.decode())
        has_quad = shapes.quads is not None and np.isfinite(shapes.quads[row]).all()
        return cls(
            tuple(_plain(np.reshape(part, (-1, 2))) for part in parts_of(mask) or ()),
            rle,
            _plain(shapes.quads[row]) if shapes.quads is not None and has_quad else None,
        )

    @property
    def mask(self) -> Any:
        """As COCO's `segmentation`, or None."""
        if self.rle:
            return {"size": list(self.rle[:2]), "counts": self.rle[2]}
        return [np.ravel(each).tolist() for each in self.polygons] or None

    @property
    def rings(self) -> list[Floats]:
        if self.rle:
            return traced(self.mask)
        return [np.array(each) for each in self.polygons or [self.quad] if each]

    @property
    def box(self) -> Box | None:
        """Around its outline, if it has one."""
        if self.quad or not self.rle:
            rings = [np.array(self.quad)] if self.quad else self.rings
            return tuple(around(np.concatenate(rings)).tolist()) if rings else None
        return tuple(rle_boxes([self.mask])[0].tolist())

    @property
    def area(self) -> float:
        if self.rle:
            return float(measure_rles(as_values([self.mask]))[0, AREA])
        sides = (ring.T for ring in self.rings)
        return float(sum(abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2 for x, y in sides))

    def carried(self, old: Floats, new: Floats) -> LabelShape:
        """Its outline in another box. A tilted one keeps its proportions, to stay a rectangle."""
        scale = (new[2:] - new[:2]) / np.maximum(old[2:] - old[:2], 1e-12)
        if self.quad and not math.isclose(LabelShape(quad=self.quad).area, area_of(old), rel_tol=1e-6):
            scale = np.sqrt(np.abs(scale.prod()))

        def moved(points: Any) -> Any:
            return _plain((points - (old[:2] + old[2:]) / 2) * scale + (new[:2] + new[2:]) / 2)

        polygons = tuple(map(moved, self.rings)) if self.mask else ()
        return LabelShape(polygons, None, self.quad and moved(self.quad))


def outline_is_box(truth: Objects, row: int) -> bool:
    """Whether the file has no box apart from the label's outline, so that neither can move alone."""
    shape = LabelShape.of(truth, row)
    if shape.quad or not shape.box:
        return bool(shape.quad)
    if truth.format == "voc":  # Its polygon may or may not stand beside a box.
        return bool(np.allclose(shape.box, truth.corners[row]))
    return not truth.format.startswith("coco")


def seen_by(models: Mapping[str, Dataset], suspect: Suspect) -> tuple[str, int] | None:
    """The model and the detection that are nearest to the suggestion, of those that have shapes."""
    found = []
    for name, dataset in models.items():
        side, shapes = dataset.predictions, dataset.predictions.shapes
        if any(column is not None for column in (shapes.masks, shapes.quads, shapes.keypoints)):
            rows = np.flatnonzero(side.image == suspect.image_index)
            rows = rows[side.label[rows] == dataset.classes.index(suspect.suggested_label or "")]
            overlaps = pair_iou(side.corners[rows], suspect.suggested_box or suspect.box) if len(rows) else ()
            found += [(iou, name, int(row)) for iou, row in zip(overlaps, rows, strict=True) if iou >= FITS]
    return max(found)[1:] if found else None


def suggested_shape(models: Mapping[str, Dataset], suspect: Suspect, column: str | None) -> LabelShape | None:
    """What a fix takes from a model, beyond the box. `column` holds the shapes that are under review.

    A new label takes each kind that the truth has. A misplaced one takes the outline that is under
    review, or that its box depends on, and keeps its keypoints.
    """
    truth = next(iter(models.values())).objects
    has_masks, has_quads = truth.shapes.masks is not None, truth.shapes.quads is not None
    has_joints = truth.shapes.keypoints is not None and suspect.kind == "missing"
    if suspect.kind == "misplaced":
        own, is_bound = LabelShape.of(truth, suspect.row), outline_is_box(truth, suspect.row)
        has_masks = bool(own.mask) and (is_bound or column in ("masks", "quads"))
        has_quads = bool(own.quad) or (has_quads and column == "quads" and not own.mask)
    elif suspect.kind != "missing":
        return None
    if not (has_masks or has_quads or has_joints) or not (source := seen_by(models, suspect)):
        return None
    dataset, row = models[source[0]], source[1]
    seen = LabelShape.of(dataset.predictions, row)
    if seen.rle and not dataset.in_pixels:
        size = seen.rle[1], seen.rle[0]
        seen = LabelShape(tuple(_plain(ring / size) for ring in seen.rings))
    quad = seen.quad or (seen.polygons[0] if [*map(len, seen.polygons)] == [4] else None)
    shape = LabelShape(quad=quad if has_quads else None)  # type: ignore[arg-type]
    if has_masks and seen.mask:
        shape = replace(shape, polygons=seen.polygons, rle=seen.rle)
    elif has_masks and seen.quad and (suspect.kind == "misplaced" or not has_quads):
        shape = replace(shape, polygons=(seen.quad,))
    shape = replace(shape, keypoints=_joints(dataset, row)) if has_joints else shape
    return None if shape == LabelShape() else shape


def _joints(dataset: Dataset, row: int) -> Any:
    """A detection's keypoints as a label's, if the labels of its class have as many."""
    truth, found = dataset.objects, dataset.predictions
    if found.shapes.keypoints is None or truth.shapes.keypoints is None:
        return ()
    counts = np.isfinite(truth.shapes.keypoints[truth.label == found.label[row], :, 0]).sum(axis=1)
    count, points = int(counts.max(initial=0)), found.shapes.keypoints[row]
    if len(points) < count or np.isfinite(points[count:, 0]).any():
        return ()
    points, confidence = points[:count, :2], points[:count, 2]
    # Some models write 0 in place of every confidence.
    is_sure = (confidence >= SURE_JOINT) | ~(confidence > 0).any()
    is_sure &= np.isfinite(points).all(axis=1) & points.any(axis=1)
    return _plain(np.where(is_sure[:, None], np.column_stack([points, np.full(count, 2)]), 0))


def _plain(points: Floats) -> Any:
    return tuple(map(tuple, np.round(points, 6).astype(float).tolist()))
