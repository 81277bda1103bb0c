"""What follows the class on a YOLO line: a box, a polygon, a rotated box, or a box and keypoints."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from metrics.readers.detection.boxes.values import whole_number
from metrics.readers.detection.lines.text_rows import expect_count

Kind = Literal["box", "segment", "obb", "pose"]
Numbers = list[list[float]]


@dataclass(frozen=True)
class Variant:
    kind: Kind
    has_score: bool
    points: int = 0
    stride: int = 3
    """A keypoint has two numbers, or three with its visibility."""
    is_tracked: bool = False
    """A line ends in its track's id, once the object has one."""

    def split(self, numbers: list[float]) -> tuple[list[float], list[float], float | None]:
        """A line's box with any score, the numbers of its shape, and its track."""
        count = 4 + self.points * self.stride + self.has_score
        is_outline = self.kind in ("segment", "obb")
        has_track = self.is_tracked and (
            (len(numbers) - count) % 2 if is_outline else len(numbers) == count + 1
        )
        track = numbers.pop() if has_track and numbers else None
        shape, score = numbers[: len(numbers) - self.has_score], numbers[len(numbers) - self.has_score :]
        if self.kind == "segment" and self.has_score and len(shape) in (0, 2) and score:
            # For a mask without a contour, older versions of Ultralytics write the class and the score.
            return [0, 0, 0, 0, *score], [], track
        if not is_outline or len(shape) <= 4 or len(shape) % 2:
            expect_count(len(numbers), count if len(shape) != 4 else 4 + self.has_score)
            return shape[:4] + score, shape[4:], track
        xs, ys = shape[0::2], shape[1::2]
        box = [(min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2, max(xs) - min(xs), max(ys) - min(ys)]
        return box + score, shape, track


def kpt_shape_in(settings: Mapping[str, Any]) -> tuple[int, int] | None:
    stated = settings.get("kpt_shape")
    numbers = [whole_number(str(each)) or 0 for each in stated] if isinstance(stated, list) else []
    return (numbers[0], numbers[1]) if len(numbers) == 2 and numbers[0] > 0 and numbers[1] in (2, 3) else None


def find_variant(
    rows: Numbers, kind: Kind | None, kpt_shape: tuple[int, int] | None, *, is_truth: bool
) -> Variant:
    """By what the user or data.yaml says, and else by the one kind that the lines fit."""

    def variant_of(rows: Numbers) -> Variant:
        return _posed(rows, *kpt_shape) if kpt_shape and kind in (None, "pose") else _variant(rows, kind)

    found = variant_of(rows)
    has_id = [len(row) > 5 - is_truth and row[-1] >= (not is_truth) and row[-1].is_integer() for row in rows]
    ids = [row[-1] for row, has in zip(rows, has_id, strict=True) if has]
    if is_truth and found.kind != "pose":
        # CVAT ends a line in its track's id, which makes the count of numbers odd.
        odd = [row for row in rows if len(row) % 2]
        if odd and all(row[-1].is_integer() and row[0] != 1 for row in odd):
            return replace(variant_of([row[: len(row) // 2 * 2] for row in rows]), is_tracked=True)
    all_have_one = len(ids) == sum(len(row) > 5 for row in rows) and sum(ids) > 2
    if max(ids, default=0) <= 2 and not (all_have_one and found.kind != "pose"):
        return found
    tracked = variant_of([row[: len(row) - has] for row, has in zip(rows, has_id, strict=True)])
    return replace(tracked, is_tracked=True) if tracked.has_score or is_truth else found


def _posed(rows: Numbers, points: int, stride: int) -> Variant:
    usual = Counter(map(len, rows)).most_common(1)[0][0]
    if usual <= 5:
        return Variant("box", usual == 5)
    # A model writes a confidence for each point only where it was trained with visibilities.
    stride = stride if usual - points * stride in (4, 5, 6) else 5 - stride
    return Variant("pose", usual > 4 + points * stride, points, stride)


def _variant(rows: Numbers, kind: Kind | None) -> Variant:
    lengths = Counter(map(len, rows))
    usual = min(lengths, key=lambda length: (-lengths[length], length))
    if kind is None and max(lengths) <= 5:
        return Variant("box", usual == 5)
    # A few lines of another length are bad records, and do not make polygons of the rest.
    is_even = usual > 5 and lengths[usual] >= 0.8 * len(rows)
    if kind == "pose" or (kind is None and is_even and not _are_rectangles(rows)):
        poses = [
            Variant("pose", has_score, (usual - 4 - has_score) // stride, stride)
            for stride in (3, 2)
            for has_score in (False, True)
            if (usual - 4 - has_score) % stride == 0
        ]
        alike = [row for row in rows if len(row) == usual]
        # 34 numbers are 17 points, or 11 with their confidences and a score. In a close-up both fit,
        # and then the usual shapes count: COCO's 17 points, and three numbers to a point.
        fits = {
            pose: fit + 0.1 * (pose.points == 17) + 0.05 * (pose.stride == 3)
            for pose in poses
            if (fit := _keypoint_fit(alike, pose))
        }
        if fits or kind == "pose":
            return max(fits, key=fits.__getitem__, default=poses[0])
    has_score = 2 * sum(len(row) % 2 for row in rows) > len(rows)
    return Variant(kind or ("obb" if set(lengths) == {8 + has_score} else "segment"), has_score)


def _are_rectangles(rows: Numbers) -> bool:
    """A rotated box's diagonals halve each other, also once its two axes are scaled apart."""
    gaps = [abs(r[0] + r[4] - r[2] - r[6]) + abs(r[1] + r[5] - r[3] - r[7]) for r in rows if len(r) in (8, 9)]
    return bool(gaps) and 2 * sum(gap < 1e-4 for gap in gaps) > len(rows)


def _cross_themselves(rows: Numbers) -> bool:
    """Whether most rows, read as polygons, would have sides that cross. An object's outline has none."""
    if len(rows[0]) < 8:
        return False
    import shapely

    rings = shapely.linearrings(np.nan_to_num(rows)[:, : len(rows[0]) // 2 * 2].reshape(len(rows), -1, 2))
    return bool(shapely.is_simple(rings).mean() < 0.5)


def _keypoint_fit(rows: Numbers, pose: Variant) -> float:
    """The share of the points that lie about the box, or 0 where too few do, as with a polygon's."""
    end = 4 + pose.points * pose.stride
    marks = {value for row in rows for value in row[6:end:3]}
    if pose.stride == 3 and marks <= {0, 1, 2}:
        return math.inf if 2 in marks or pose.points > 2 else 0
    # In an outline, the third and fourth numbers are a point near the first two.
    near = sum(
        abs(row[2] - row[0]) <= 0.55 * row[2] and abs(row[3] - row[1]) <= 0.55 * row[3] for row in rows
    )
    # So they are in a close-up of a person, but long polygons differ in length.
    if near > 0.7 * len(rows) and (len(rows) < 3 or end <= 16) and not _cross_themselves(rows):
        return 0
    inside = [
        abs(x - row[0]) <= 0.75 * row[2] and abs(y - row[1]) <= 0.75 * row[3]
        for row in rows
        for x, y, *confidence in (row[at : at + pose.stride] for at in range(4, end, pose.stride))
        if (x or y) and min(confidence, default=1) >= 0.5
    ]
    fits = sum(row[0] + row[2] / 2 <= 1.05 and row[1] + row[3] / 2 <= 1.05 for row in rows)
    share = sum(inside) / max(len(inside), 1)
    return share if share >= 0.75 and fits >= 0.9 * len(rows) else 0
