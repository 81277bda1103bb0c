"""Four numbers to corners."""

from __future__ import annotations

import numpy as np

from metrics.core.arrays import Flags, Floats
from metrics.messages import Message
from metrics.readers.detection.boxes.annotations import Annotations, Reading


def to_corners(numbers: Floats, layout: str) -> Floats:
    if layout == "xyxy":
        return np.ascontiguousarray(numbers)
    if layout in ("yxyx", "lbrt"):
        return np.ascontiguousarray(numbers[:, [1, 0, 3, 2] if layout == "yxyx" else [0, 3, 2, 1]])
    corners = np.array(numbers, order="C")
    for axis in (0, 1):
        start, extent = numbers[:, axis], numbers[:, axis + 2]
        if layout == "cxcywh":
            corners[:, axis], corners[:, axis + 2] = start - extent / 2, start + extent / 2
        else:
            corners[:, axis + 2] += start
    return corners


def corners_of(boxes: Annotations, sizes: Floats | None) -> Floats:
    """The corners of boxes whose reading is settled: in pixels, unless `sizes` is None."""
    corners = to_corners(boxes.numbers, boxes.hints.layouts[0])
    if sizes is None or not boxes.is_normalised:
        return corners
    scale = np.tile(sizes, 2)[boxes.image]
    pixels = corners * scale
    # Whole pixels that were saved to six decimals come back whole, or an IoU of exactly 0.5 might not.
    whole = np.rint(pixels)
    is_whole = (np.abs(pixels - whole) <= np.minimum(scale * 1e-6, 0.02)).all(axis=1)
    return np.where(is_whole[:, None], whole, pixels) if 2 * is_whole.sum() > len(is_whole) else pixels


def is_inverted(corners: Floats) -> Flags:
    return (corners[:, 2] < corners[:, 0]) | (corners[:, 3] < corners[:, 1])


def box_areas(boxes: Annotations, corners: Floats) -> Floats:
    if boxes.hints.layouts[0] == "xywh" and not boxes.is_normalised:
        width, height = boxes.numbers[:, 2], boxes.numbers[:, 3]
    else:
        width, height = corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1]
    areas = width * height
    areas[(width < 0) | (height < 0)] = 0
    return areas


def is_outside(corners: Floats, width: Floats | float, height: Floats | float, slack: float) -> Flags:
    """Whether a box crosses the image's edge by more than `slack`. An unknown size has no far edge."""
    before = (corners[:, 0] < -slack) | (corners[:, 1] < -slack)
    return before | (corners[:, 2] > width + slack) | (corners[:, 3] > height + slack)


def describe(reading: Reading) -> Message:
    layout = {
        "xyxy": Message("corners (xyxy)"),
        "xywh": Message("corner and size (xywh)"),
        "cxcywh": Message("centre and size (cxcywh)"),
        "yxyx": Message("corners with y first (yxyx)"),
        "lbrt": Message("left, bottom, right, top (lbrt)"),
    }[reading.layout]
    if reading.score_column == "last":
        return Message("{layout}, score last", layout=layout)
    return Message("{layout}, score second", layout=layout) if reading.score_column else layout


def is_bottom_first(numbers: Floats) -> bool:
    """Whether every one of several boxes would be upright as left, bottom, right and top."""
    return len(numbers) > 2 and bool(
        ((numbers[:, 2] > numbers[:, 0]) & (numbers[:, 3] < numbers[:, 1])).all()
    )
