"""What a geometry is, and the simplest one: upright boxes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from metrics.core.arrays import Flags, Floats, Ints
from metrics.detection.dataset import Boxes, Dataset
from metrics.detection.geometry.overlaps import area_of, overlap
from metrics.detection.geometry.shapes import Shapes, turned
from metrics.detection.summary_rows import COCO_SUMMARY, SummaryRow
from metrics.messages import InputError, Message, Notice

ShapeRules = Literal["exact", "ultralytics"]


class OverlapRules(NamedTuple):
    """The part of a protocol that a measure needs."""

    plus_one: bool = False
    shape_rules: ShapeRules = "exact"
    sigmas: tuple[float, ...] = ()


@dataclass(frozen=True, eq=False)
class Drawing:
    """A shape to draw, in the units of its box."""

    rings: tuple[Floats, ...] = ()
    """Closed polygons of shape (corners, 2), to be filled by the even-odd rule: a ring may be a hole."""
    points: Floats | None = None
    """Shape (keypoints, 2); NaN for one that is not labelled."""
    names: tuple[str, ...] = ()
    skeleton: tuple[tuple[int, int], ...] = ()
    """Pairs of indices into `points`."""
    distances: Floats | None = None
    """Of a detection's keypoints from those of the object that it is set against; NaN where not labelled."""
    similarities: Floats | None = None
    """Each distance as a share from 0 to 1. Their mean is the OKS."""


class Measure:
    """The overlaps, areas and outlines of upright boxes. Each other geometry is a subclass."""

    overlap_name, threshold_title = "IoU", Message("IoU threshold")
    is_costly = False
    """Whether it pays to leave out the pairs whose overlap is not needed."""
    gains_by_floor = False
    """Whether `overlap_from` is quicker for a higher floor."""

    def __init__(self, dataset: Dataset, rules: OverlapRules) -> None:
        self.dataset = dataset
        self.object_area: Floats = dataset.objects.area
        self.detection_area: Floats = dataset.predictions.box_area
        """Both decide the size band."""
        self.is_blank: Flags = np.zeros(len(dataset.objects), dtype=bool)
        """The objects that are ignored because they have no shape, such as a person without keypoints."""
        self.notices: list[Notice] = []
        self._pad = float(rules.plus_one and dataset.in_pixels)
        self._areas = [
            area_of(side.corners, self._pad) if self._pad else side.box_area
            for side in (dataset.predictions, dataset.objects)
        ]

    def overlap(self, detections: Ints, objects: Ints, over_detection: Flags) -> Floats:
        """Of each pair of rows. Where `over_detection`, it is the share of the detection that is covered."""
        return overlap(
            self.dataset.predictions.corners.take(detections, axis=0),
            self.dataset.objects.corners.take(objects, axis=0),
            self._areas[0].take(detections),
            self._areas[1].take(objects),
            pad=self._pad,
            over_first=over_detection,
        )

    def overlap_from(self, floor: float, detections: Ints, objects: Ints, over_detection: Flags) -> Floats:
        """As `overlap`, but a pair that falls short of `floor` may be given as 0."""
        return self.overlap(detections, objects, over_detection)

    def object_outline(self, row: int) -> Drawing:
        return self._outline(self.dataset.objects, row)

    def detection_outline(self, row: int, against: int | None = None) -> Drawing:
        """Of a row of `Dataset.predictions`. With an object's row, keypoints get their distances from it."""
        return self._outline(self.dataset.predictions, row)

    def _outline(self, side: Boxes, row: int) -> Drawing:
        return Drawing((turned(side.corners[row], 0.0),))

    def _area_unless_stated(self, area: Floats) -> Floats:
        truth = self.dataset.objects
        return area if truth.states_area is None else np.where(truth.states_area, truth.area, area)

    def _refuse(self, side: Boxes, rows: Ints, problem: Message, remedy: Message) -> None:
        """An error at the first of these rows; or a notice, where bad records were asked to be skipped."""
        if not len(rows):
            return
        file, place = side.origin.of(int(rows[0]))
        if not side.origin.skips_invalid:
            raise InputError(problem, remedy, file=file, place=place)
        self.notices.append(
            Notice(
                "shapes_skipped",
                "{file}: {count:,} shape that cannot be used matches nothing. It is {place}: {problem}",
                "{file}: {count:,} shapes that cannot be used match nothing. The first is {place}: {problem}",
                **side.origin.first_of(rows),
                problem=problem,
            )
        )

    def _note_boxes_instead(self, side: Boxes, lacks_shape: Flags) -> None:
        if len(rows := np.flatnonzero(lacks_shape)):
            self.notices.append(
                Notice(
                    "shapes_missing",
                    "{file}: {count:,} box has no such shape, and stands for it. It is {place}.",
                    "{file}: {count:,} boxes have no such shape, and stand for it. The first is {place}.",
                    **side.origin.first_of(rows),
                )
            )

    def _note_unknown_sizes(self) -> None:
        self.notices.append(
            Notice(
                "shapes_without_sizes",
                "The image sizes are unknown, so the overlaps of these shapes are approximate. "
                "Give the images or their sizes to make them exact.",
            )
        )


@dataclass(frozen=True)
class Geometry:
    """One way to compare a detection with an object. `registry.py` lists them."""

    name: str
    title: Message
    noun: Message
    """What its column holds, in a sentence."""
    measure: type[Measure]
    """Gives the overlaps, and the outlines that the dashboard draws."""
    column: str | None = None
    """The attribute of `Shapes` that it reads; None if the boxes are enough."""
    can_derive: Callable[[Boxes], bool] = lambda side: False
    """Whether a side without that column has other shapes that give these."""
    needs_both_sides: bool = True
    is_variant: bool = False
    """Whether it is a rarer way to compare another geometry's column, and so is never suggested."""
    ultralytics_measure: type[Measure] | None = None
    uses_sigmas: bool = False
    uses_box_area: bool = True
    """Whether a box without area can match nothing."""
    coco_cap: int = 100
    coco_summary: tuple[SummaryRow, ...] = COCO_SUMMARY

    def measure_under(self, rules: ShapeRules) -> type[Measure]:
        return (self.ultralytics_measure or self.measure) if rules == "ultralytics" else self.measure

    def is_in(self, shapes: Shapes) -> bool:
        return self.column is None or getattr(shapes, self.column) is not None

    def can_score(self, side: Boxes) -> bool:
        return self.is_in(side.shapes) or self.can_derive(side)


BOX = Geometry("box", Message("Upright boxes"), Message("boxes"), Measure)
