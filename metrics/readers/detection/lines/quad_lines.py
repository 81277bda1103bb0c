"""Lines that hold a rotated box as its four corners."""

from __future__ import annotations

import re
from dataclasses import replace

from metrics.detection.geometry.shapes import Shapes, around
from metrics.readers.detection.boxes.annotations import Annotations

DOTA_RESULTS_NAME = re.compile(r"Task[12]_(.+)", re.IGNORECASE)


def with_quads(boxes: Annotations) -> Annotations:
    quads = boxes.numbers[:, :8].reshape(-1, 4, 2)
    shapes = Shapes(quads=quads, native="rotated")
    return replace(boxes, numbers=around(quads), shapes=shapes).hinted(layout_is_fixed=True)
