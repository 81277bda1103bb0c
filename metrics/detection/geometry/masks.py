"""The overlap of masks, and of their boundaries. They stay run-length encoded throughout.

hotcoco is imported where it is used, so that scoring boxes does not wait for it.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import pairwise
from threading import Lock
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import cached

from metrics.core import parallel
from metrics.core.arrays import Flags, Floats, Ints, run_starts, stable_order
from metrics.detection.dataset import ALL_CLASSES, Boxes, Dataset
from metrics.detection.geometry import polygons
from metrics.detection.geometry.boundaries import SLOT_BITS, Runs, boundaries_of, paired_ious
from metrics.detection.geometry.measure import Drawing, Geometry, Measure, OverlapRules
from metrics.detection.geometry.overlaps import intersection_area
from metrics.detection.geometry.packed_rles import MOST_PIXELS, Masks, Rle
from metrics.detection.geometry.rle import (
    AREA,
    CORNERS,
    HEIGHT,
    WIDTH,
    all_compressed,
    filled_runs,
    measure_rles,
)
from metrics.messages import Message, Notice

UNIT_CANVAS = 1000
"""The pixels a side on which normalised polygons are filled, where the image's size is unknown."""
_BATCH = 500
_COLUMNS_AT_ONCE = 40_000
"""Of the masks whose boundaries are made together, so that their runs stay in the cache."""
_one_thread = Lock()
"""The compiled calls are so short that threads would spend their time handing over the interpreter."""


@dataclass(frozen=True, eq=False)
class _Filled:
    """One side's masks on given canvases."""

    canvases: Ints
    rles: Masks
    """Each is a sound RLE or its JSON, unless its area is 0."""
    facts: Floats
    is_misfit: Flags
    is_box: Flags
    is_bad_polygon: Flags
    crosses_itself: Flags


# Other models, protocols and visitors share a side.
_filled: WeakKeyDictionary[Boxes, _Filled] = WeakKeyDictionary()


class MaskMeasure(Measure):
    is_costly = gains_by_floor = True

    def __init__(self, dataset: Dataset, rules: OverlapRules) -> None:
        super().__init__(dataset, rules)
        self._scale = 1 if dataset.in_pixels else UNIT_CANVAS
        self._canvases = self._find_canvases()
        self._truth, self._found = self._checked(dataset.objects), self._checked(dataset.predictions)
        self.object_area = self._area_unless_stated(self._truth.facts[:, AREA])
        found = dataset.predictions
        # pycocotools sizes a result by its box where it has one, even when it scores the mask.
        if not (found.format.startswith("coco") and found.shapes.native == "box"):
            self.detection_area = self._found.facts[:, AREA]

    def overlap(self, detections: Ints, objects: Ints, over_detection: Flags) -> Floats:
        return self.overlap_from(0.0, detections, objects, over_detection)

    def overlap_from(self, floor: float, detections: Ints, objects: Ints, over_detection: Flags) -> Floats:
        found, truth = self._found.facts.take(detections, axis=0), self._truth.facts.take(objects, axis=0)
        # Masks share no more than their boxes do, nor than the smaller of them.
        own, other = found[:, AREA], truth[:, AREA]
        most = np.minimum(intersection_area(found[:, CORNERS], truth[:, CORNERS]), np.minimum(own, other))
        whole = np.where(over_detection, own, own + other - most)
        pairs, result = np.flatnonzero((most > 0) & (most + 0.5 >= floor * whole)), np.zeros(len(objects))
        pairs = pairs[stable_order(objects[pairs])]
        for start in range(0, len(pairs), _BATCH):
            batch = pairs[start : start + _BATCH]
            with _one_thread:
                result[batch] = self._overlap_of_near(
                    detections[batch], objects[batch], over_detection[batch]
                )
        return result

    def _overlap_of_near(self, detections: Ints, objects: Ints, over_detection: Flags) -> Floats:
        found, truth = (
            all_compressed(side.rles[rows])
            for side, rows in ((self._found, detections), (self._truth, objects[run_starts(objects)]))
        )
        return _ious(found, truth, objects, over_detection)

    def _outline(self, side: Boxes, row: int) -> Drawing:
        filled, mask = self._truth if side is self.dataset.objects else self._found, side.shapes.mask(row)
        if not filled.facts[row, AREA]:
            return super()._outline(side, row)
        if isinstance(mask, dict):
            return Drawing(tuple(ring / self._scale for ring in polygons.traced(mask)))
        return Drawing(tuple(np.reshape(part, (-1, 2)) for part in polygons.of_row(side, row, mask) or ()))

    def _find_canvases(self) -> Ints:
        """Each image's height and width: as stated, or those of an RLE on it, or enough for its boxes."""
        dataset = self.dataset
        canvases = np.round(dataset.image_sizes[:, ::-1]) * (1 if dataset.in_pixels else np.nan)
        reach = np.ones_like(canvases)
        for side in (dataset.objects, dataset.predictions):
            facts = _facts(side)
            rows = np.flatnonzero(np.isnan(canvases[:, 0])[side.image])[::-1]
            rows = rows[facts[rows, HEIGHT] > 0]
            canvases[side.image[rows]] = facts[rows, :AREA]
        if (is_unknown := np.isnan(canvases).any(axis=1)).any():
            for side in (dataset.objects, dataset.predictions):
                np.maximum.at(reach, side.image, np.ceil(side.corners[:, [3, 2]]) + 1)
            canvases[is_unknown] = reach[is_unknown] if dataset.in_pixels else UNIT_CANVAS
            if is_unknown[dataset.objects.image].any() and self._needs_sizes():
                self._note_unknown_sizes()
        return canvases.clip(1, MOST_PIXELS).astype(np.int64)

    def _needs_sizes(self) -> bool:
        return not self.dataset.in_pixels

    def _checked(self, side: Boxes) -> _Filled:
        if side not in _filled or not np.array_equal(_filled[side].canvases, self._canvases):
            _filled[side] = _fill(side, self._canvases, self.dataset.in_pixels)
        filled, facts = _filled[side], _facts(side)
        again = Message("Export it again, or go on without it (--skip-invalid).")
        broken = Message("Its mask is broken: the runs do not add up to its size.")
        self._refuse(side, np.flatnonzero(facts[:, HEIGHT] == 0), broken, again)
        problem = Message("Its polygon is not a list of x and y in or near an image of a usable size.")
        self._refuse(side, np.flatnonzero(filled.is_bad_polygon), problem, again)
        if len(rows := np.flatnonzero(filled.is_misfit)):
            height, width = self._canvases[side.image[rows[0]]].tolist()
            problem = Message(
                "Its mask is {found}, and its image is {wanted}.",
                found=f"{facts[rows[0], WIDTH]:.0f}×{facts[rows[0], HEIGHT]:.0f}",
                wanted=f"{width}×{height}",
            )
            self._refuse(
                side, rows, problem, Message("Resize the masks to their images before encoding them.")
            )
        self._note_boxes_instead(side, filled.is_box & (side.label != ALL_CLASSES))
        if len(rows := np.flatnonzero(filled.crosses_itself)):
            notice = Notice(
                "self_crossing",
                "{file}: {count:,} polygon that crosses or touches itself is filled by the even-odd rule, "
                "as pycocotools fills it. It is {place}.",
                "{file}: {count:,} polygons that cross or touch themselves are filled by the even-odd rule, "
                "as pycocotools fills them. The first is {place}.",
                **side.origin.first_of(rows),
            )
            self.notices.append(notice)
        return filled


class BoundaryMeasure(MaskMeasure):
    """The lower of the masks' IoU and their boundaries' (Cheng et al., CVPR 2021). Crowds keep the masks'."""

    def _needs_sizes(self) -> bool:
        return True

    def overlap_from(self, floor: float, detections: Ints, objects: Ints, over_detection: Flags) -> Floats:
        result = super().overlap_from(floor, detections, objects, over_detection)
        # The lower of the two cannot reach the floor unless the masks' IoU does.
        result[result < floor] = 0
        pairs = np.flatnonzero((result > 0) & ~over_detection)
        pairs = pairs[stable_order(objects[pairs])]
        widths = np.diff(self._truth.facts[objects[pairs]][:, CORNERS][:, ::2])[:, 0]
        batch = np.cumsum(widths + 1) // _COLUMNS_AT_ONCE

        def measure(own: Ints) -> None:
            found, truth = (
                _boundaries(side, rows[own])
                for side, rows in ((self._found, detections), (self._truth, objects))
            )
            result[own] = np.minimum(result[own], paired_ious(found, truth, len(own)))

        parallel.each(measure, np.split(pairs, np.flatnonzero(run_starts(batch)))[1:])
        return result


def _boundaries(side: _Filled, rows: Ints) -> Runs:
    """A slot for each row. A mask that is in several pairs is eroded once."""
    distinct, places = np.unique(rows, return_inverse=True)
    start, end, slot = filled_runs(all_compressed(side.rles[distinct]))
    masks = Runs(start, end).moved(slot << SLOT_BITS)
    return boundaries_of(masks, side.facts[distinct][:, [HEIGHT, WIDTH]].astype(np.int64)).in_slots(places)


MASK = Geometry(
    "mask",
    Message("Masks"),
    Message("masks"),
    MaskMeasure,
    column="masks",
    can_derive=lambda side: side.shapes.quads is not None,
)
BOUNDARY = replace(
    MASK, name="boundary", title=Message("Boundaries"), measure=BoundaryMeasure, is_variant=True
)


def _ious(found: list[Rle], truth: list[Rle], objects: Ints, over_detection: Flags) -> Floats:
    """`found` has a mask for each pair, and `truth` one for each run of equal `objects`."""
    from hotcoco.primitives import mask_iou

    starts = np.flatnonzero(run_starts(objects))
    runs = zip(
        truth, pairwise([*starts.tolist(), len(objects)]), over_detection[starts].tolist(), strict=True
    )
    columns = [mask_iou(found[start:end], [rle], [is_crowd]) for rle, (start, end), is_crowd in runs]
    return np.concatenate([np.zeros((0, 1)), *columns])[:, 0]


@cached(WeakKeyDictionary(), key=lambda side: side)
def _facts(side: Boxes) -> Floats:
    masks, facts = side.shapes.masks, side.shapes.rle_facts
    if facts is not None:
        return facts
    return np.full((len(side), 7), np.nan) if masks is None else measure_rles(masks)


def _fill(side: Boxes, canvases: Ints, in_pixels: bool) -> _Filled:
    """Turn polygons, quadrilaterals and bare boxes into RLEs. What cannot be used gets no area."""
    from hotcoco import mask as coco

    facts, own = _facts(side), canvases.take(side.image, axis=0)
    height, width = facts[:, HEIGHT].copy(), facts[:, WIDTH]
    is_misfit = (height > 0) & ((height != own[:, 0]) | (width != own[:, 1]))
    rles: Any = np.full(len(side), None) if side.shapes.masks is None else side.shapes.masks
    if len(drawn := np.flatnonzero(np.isnan(height))):
        rles = rles.copy()
    if len(drawn) or is_misfit.any():
        facts = np.where(is_misfit[:, None], 0.0, np.nan_to_num(facts))
    is_box, is_bad, crosses = np.zeros((3, len(side)), dtype=bool)
    for start in range(0, len(drawn), _BATCH):
        rows = drawn[start : start + _BATCH]
        parts, is_box[rows] = polygons.of_rows(side, rows, rles[rows])
        made, crosses[rows] = polygons.filled(parts, own[rows], is_normalised=not in_pixels)
        is_bad[rows] = [rle is None for rle in made]
        if sound := [rle for rle in made if rle is not None]:
            rows, boxes = rows[~is_bad[rows]], coco.toBbox(sound)
            rles[rows] = sound
            areas = coco.area(sound)
            facts[rows] = np.column_stack([own[rows], areas, boxes[:, :2], boxes[:, :2] + boxes[:, 2:]])
    if side.shapes.quads is not None:
        is_box &= np.isnan(side.shapes.quads[:, 0, 0])
    return _Filled(canvases, rles, facts, is_misfit, is_box, is_bad, crosses)
