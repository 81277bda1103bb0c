"""What a file says of an object beyond its upright box: a mask, a quadrilateral or keypoints."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, Literal

import msgspec
import numpy as np

from metrics.core.arrays import Flags, Floats, Ints, Values

ShapeKind = Literal["box", "mask", "rotated", "keypoints"]


@dataclass(frozen=True, eq=False)
class Shapes:
    """Columns beside the boxes, in the boxes' units. A column is None where no row has such a shape."""

    masks: Values | None = None
    """Each is None, COCO's `segmentation` (flat polygons, or an RLE), or its JSON, which `mask` decodes."""
    quads: Floats | None = None
    """Shape (n, 4, 2): a rotated box's corners in order around it; NaN for a row without one."""
    keypoints: Floats | None = None
    """Shape (n, points, 3): x, y and visibility. A row with fewer points ends in NaN."""
    native: ShapeKind = "box"
    """`box` for a file that has boxes or is usually scored by them; else the shape that it has."""

    def mask(self, row: int) -> list[list[float]] | dict[str, Any] | None:
        value = None if self.masks is None else self.masks[row]
        return (msgspec.json.decode(value) if isinstance(value, bytes | msgspec.Raw) else value) or None

    def take(self, rows: Ints | Flags) -> Shapes:
        columns = {"masks": self.masks, "quads": self.quads, "keypoints": self.keypoints}
        taken: dict[str, Any] = {name: each[rows] for name, each in columns.items() if each is not None}
        return replace(self, **taken)

    def scaled(self, factors: Floats) -> Shapes:
        """With each row's x and y multiplied by its factors, of shape (n, 2). An RLE is in pixels already."""
        masks, quads, keypoints = self.masks, self.quads, self.keypoints
        if masks is not None:
            masks = masks.copy()
            for row, factor in enumerate(factors):
                if isinstance(polygons := self.mask(row), list):
                    masks[row] = [(np.reshape(each, (-1, 2)) * factor).ravel().tolist() for each in polygons]
        if quads is not None:
            quads = quads * factors[:, None]
        if keypoints is not None:
            keypoints = keypoints * np.column_stack([factors, np.ones(len(factors))])[:, None]
        return Shapes(masks, quads, keypoints, self.native)
