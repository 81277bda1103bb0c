"""COCO's annotations, as columns of JSON values, to boxes with their shapes and other fields."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from metrics.core.arrays import Flags, Floats, Ints, Values, as_values
from metrics.detection.geometry.packed_rles import RlePacker
from metrics.detection.geometry.rle import CORNERS, HEIGHT, measure_rles
from metrics.detection.geometry.shapes import Shapes, around, around_given, padded, turned
from metrics.messages import Message, place
from metrics.readers.detection.boxes.corners import to_corners
from metrics.readers.detection.boxes.request import Request
from metrics.readers.detection.boxes.values import (
    SCORE_KEYS,
    BadRecord,
    as_flag,
    as_number,
    encode,
    finite,
    id_text,
    keypoint_numbers,
    missing,
    score_key,
)
from metrics.readers.files import limits
from metrics.readers.files.json_columns import read_columns

_ANGLE_KEYS = ("angle", "rotation")
_BOX_WIDTHS = (4, 5, 8)


class CocoRecords:
    """Each method takes the columns that it uses. Those that are left are kept as metadata."""

    def __init__(self, data: Any, name: str, request: Request) -> None:
        self.columns, self.count = read_columns(data, name, bulky={"segmentation": RlePacker})
        self.name, self.request = name, request
        self.is_bad = np.zeros(self.count, dtype=bool)
        self._first_fault: tuple[int, BadRecord] | None = None
        for key, value in self._spread("attributes").items():
            self.columns.setdefault("attributes.rotation" if key == "rotation" else key, value)

    def has(self, key: str) -> bool:
        """Whether any record has a value for it."""
        return any(each is not None for each in self.columns.get(key, ()))

    def keys(self, key: str, beside: Sequence[str], default: str | None = None) -> tuple[Ints, list[Any]]:
        """Each record's code, and the distinct pairs of an id and any name that is written beside it."""
        codes, ids = _encode_ids(self.columns.pop(key) if key in self.columns else np.full(self.count, None))
        named = next((self.columns.pop(each) for each in beside if each in self.columns), None)
        pairs: list[Any] = [(each, None if each else default) for each in ids]
        if named is not None:
            name_codes, names = _encode_ids(named)
            distinct, codes = np.unique(codes.astype(np.int64) * len(names) + name_codes, return_inverse=True)
            pairs = [(ids[at // len(names)], names[at % len(names)]) for at in distinct.tolist()]
        self._refuse(np.array([pair == (None, None) for pair in pairs], dtype=bool)[codes], missing(key))
        return codes.astype(np.int32), pairs

    def scores(self) -> Floats | None:
        try:
            filled = {key: True for key in self.columns if key.lower() in SCORE_KEYS and self.has(key)}
            key = "score" if self.request.is_truth else score_key(filled, "score")
        except BadRecord as bad:
            raise bad.at(self.name, place("record", 1)) from None
        scores = self._each(key, lambda value: math.nan if value is None else finite(value, key))
        return None if self.count and np.isnan(scores).all() else scores

    def areas(self) -> Floats | None:
        return self._each("area", as_number) if "area" in self.columns else None

    def crowds(self) -> Flags | None:
        if "iscrowd" not in self.columns:
            return None
        flags = self._each("iscrowd", lambda value: math.nan if (flag := as_flag(value)) is None else flag)
        self._refuse(np.isnan(flags), missing("iscrowd"))
        return flags > 0

    def difficult(self) -> Flags | None:
        """A VOC truth keeps this mark when it is converted. Any other text there is only metadata."""
        column = self.columns.get("difficult")
        return (
            None
            if column is None
            else np.array([bool(as_flag(each)) for each in column.tolist()], dtype=bool)
        )

    def geometry(self) -> tuple[Floats, Shapes]:
        """Left, top, width and height. A record without them gets those of its shape."""
        masks = self.columns.pop("segmentation", None)
        masks = as_values(masks) if isinstance(masks, np.ndarray) and masks.dtype != object else masks
        shapes = Shapes(masks, self._points("poly"), self._points("keypoints"))
        if masks is not None and not any(map(shapes.mask, range(self.count))):
            shapes = replace(shapes, masks=None)
        self.columns.pop("rbox", None)
        boxes = self.columns.pop("bbox") if "bbox" in self.columns else np.full((self.count, 4), np.nan)
        if boxes.ndim != 2 or boxes.shape[1] not in _BOX_WIDTHS:
            boxes = self._ragged_boxes(as_values(boxes))
        if boxes.shape[1] > 4:
            self._refuse(np.isnan(boxes[:, 0]), missing("bbox"))
        if boxes.shape[1] == 8:  # PaddleDetection's rotated models write four corners.
            quads = boxes.reshape(-1, 4, 2)
            return _as_sizes(around(quads)), replace(shapes, quads=quads, native="rotated")
        if boxes.shape[1] == 5:  # Detectron2 and MMRotate write a centre, a size and an angle.
            radians = self.request.radians(boxes[:, 4], "bbox", self.name)
            return self._turned(to_corners(boxes[:, :4], "cxcywh"), radians, shapes)
        if "bbox_mode" in self.columns:  # Detectron2 writes 0 for corners, and 1 for COCO's own layout.
            modes = self._each("bbox_mode", lambda value: 1 if value is None else as_number(value))
            self._refuse(~np.isin(modes, (0, 1)), missing("bbox_mode"))
            boxes = np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2] * (modes == 0)[:, None]])
        if (is_absent := np.isnan(boxes[:, 0]) & ~self.is_bad).any():
            shapes = self._fill_from_shapes(boxes, is_absent, shapes)
        radians = np.radians(np.nan_to_num(self._each("attributes.rotation", as_number, absent=0)))
        for key in self.columns.keys() & _ANGLE_KEYS:
            radians = radians + self.request.radians(self._each(key, as_number), key, self.name)
        return self._turned(to_corners(boxes, "xywh"), radians, shapes) if radians.any() else (boxes, shapes)

    def fields(self) -> dict[str, Values]:
        return {key: as_values(column) for key, column in self.columns.items()}

    def report_faults(self) -> None:
        if self._first_fault:
            row, bad = self._first_fault
            self.request.rejects.add(bad.at(self.name, place("record", row + 1)), int(self.is_bad.sum()))

    def _refuse(self, rows: Any, bad: BadRecord) -> None:
        rows = np.flatnonzero(rows) if isinstance(rows, np.ndarray) else [rows]
        self.is_bad[rows] = True
        if len(rows) and (self._first_fault is None or rows[0] < self._first_fault[0]):
            self._first_fault = int(rows[0]), bad

    def _each(self, key: str, read: Callable[[Any], float], absent: float = math.nan) -> Floats:
        column = self.columns.pop(key, None)
        if column is None or (column.dtype != object and column.ndim == 1):
            return np.broadcast_to(absent, self.count) if column is None else column
        values = np.full(self.count, np.nan)
        for row, value in enumerate(column.tolist()):
            try:
                values[row] = read(value)
            except BadRecord as bad:
                self._refuse(row, bad)
        return values

    def _spread(self, key: str) -> dict[str, Values]:
        column = self.columns.get(key)
        if column is None or not any(isinstance(each, dict) for each in column):
            return {}
        records = [each if isinstance(each, dict) else {} for each in self.columns.pop(key)]
        keys = dict.fromkeys(chain.from_iterable(records))
        limits.check_cells(len(keys) * self.count, self.name)
        return {inner: as_values([each.get(inner) for each in records]) for inner in keys}

    def _points(self, key: str) -> Floats | None:
        column, width = self.columns.pop(key, None), 2 if key == "poly" else 3
        if column is None:
            return None
        if column.ndim == 2 and column.shape[1] % width == 0:
            points: Floats | None = column.reshape(self.count, -1, width)
        else:
            rows: list[list[float] | None] = [None] * self.count
            for row, value in enumerate(column.tolist()):
                try:
                    rows[row] = keypoint_numbers(value, key) if isinstance(value, list) else None
                except BadRecord as bad:
                    self._refuse(row, bad)
            points = padded(rows, width)
        return points if points is not None and (width == 3 or points.shape[1] == 4) else None

    def _ragged_boxes(self, values: Values) -> Floats:
        widths = Counter(len(value) for value in values if isinstance(value, list))
        boxes = np.full((self.count, max(_BOX_WIDTHS, key=widths.__getitem__)), np.nan)
        for row, value in enumerate(values):
            try:
                if value and not (isinstance(value, list) and len(value) == boxes.shape[1]):
                    raise BadRecord(Message("“bbox” is not a list of four numbers."))
                boxes[row] = [finite(each, "bbox") for each in value] if value else np.nan
            except BadRecord as bad:
                self._refuse(row, bad)
        return boxes

    def _fill_from_shapes(self, boxes: Floats, is_absent: Flags, shapes: Shapes) -> Shapes:
        def fill(rows: Flags, corners: Floats) -> None:
            for at in (0, 1):
                np.copyto(boxes[:, at], corners[:, at], where=rows)
                np.subtract(corners[:, at + 2], corners[:, at], out=boxes[:, at + 2], where=rows)

        is_rle, has_keypoints = np.zeros(self.count, dtype=bool), False
        if shapes.masks is not None:
            shapes = replace(shapes, rle_facts=(facts := measure_rles(shapes.masks)))
            is_rle = is_absent & ~np.isnan(facts[:, HEIGHT])
            fill(is_absent & (facts[:, HEIGHT] > 0), facts[:, CORNERS])
            for row in np.flatnonzero(is_absent & ~is_rle).tolist():
                left, top, right, bottom = _around_polygons(shapes.mask(row))
                boxes[row] = left, top, right - left, bottom - top
        for points in (shapes.quads, shapes.keypoints):
            if points is not None and (wanting := is_absent & np.isnan(boxes[:, 0]) & ~is_rle).any():
                fill(wanting, corners := around_given(points))
                if has_keypoints := points is shapes.keypoints:
                    shapes = replace(shapes, around_keypoints=corners)
        is_broken = np.isnan(boxes[:, 2] + boxes[:, 3])
        broken_mask = BadRecord(Message("Its mask is broken: the runs do not add up to its size."))
        self._refuse(is_broken & is_rle, broken_mask)
        self._refuse(is_broken, BadRecord(Message("“bbox” is not a list of four numbers.")))
        return replace(shapes, native="mask" if is_rle.any() else "keypoints" if has_keypoints else "box")

    def _turned(self, corners: Floats, radians: Floats, shapes: Shapes) -> tuple[Floats, Shapes]:
        quads = turned(corners, radians)
        outer = np.where((radians != 0)[:, None], around(quads), corners)
        return _as_sizes(outer), replace(shapes, quads=quads)


def _as_sizes(corners: Floats) -> Floats:
    return np.hstack([corners[:, :2], corners[:, 2:] - corners[:, :2]])


def _around_polygons(mask: Any) -> list[float]:
    is_polygons = isinstance(mask, list) and all(isinstance(part, list) for part in mask)
    values = np.array([as_number(value) for part in mask for value in part] if is_polygons else [])
    return (
        around(values.reshape(-1, 2)).tolist()
        if len(values) >= 4 and len(values) % 2 == 0
        else [math.nan] * 4
    )


def _encode_ids(values: np.ndarray) -> tuple[Ints, list[str | None]]:
    if values.dtype == object or values.ndim > 1 or not len(values):
        try:
            codes, distinct = encode(values.tolist())
        except TypeError:
            codes, distinct = encode(map(id_text, values.tolist()))
        merged, texts = encode(map(id_text, distinct))
        return merged[codes], texts
    # Records come grouped by image and have few classes, so this spares a sort of them all.
    lowest, highest = values.min(), values.max()
    if highest - lowest < 1 << 22 and ((ids := (values - lowest).astype(np.int32)) + lowest == values).all():
        used = np.bincount(ids) > 0
        return (np.cumsum(used, dtype=np.int32) - 1)[ids], [
            *map(id_text, (np.flatnonzero(used) + lowest).tolist())
        ]
    numbers, codes = np.unique(values, return_inverse=True)
    return codes.astype(np.int32), [*map(id_text, numbers.tolist())]
