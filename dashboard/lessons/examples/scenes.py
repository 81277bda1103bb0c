"""Small detection datasets, as the lessons write them down."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from metrics.core.arrays import Floats, Ints
from metrics.detection.dataset import Dataset, Detections, Objects
from metrics.detection.evaluation import Evaluation
from metrics.detection.geometry.overlaps import area_of
from metrics.detection.protocols import PROTOCOLS


class Placed(NamedTuple):
    """An object or, with a score, a detection."""

    label: str
    corners: Sequence[float]
    score: float = 1.0
    image: int = 0


def evaluate_scene(
    objects: Sequence[Placed], detections: Sequence[Placed], protocol: str = "coco"
) -> Evaluation:
    """Straight to the engine: the readers would offer to repair a scene that a student has pulled apart."""
    everything = (*objects, *detections)
    classes = tuple(dict.fromkeys(each.label for each in everything))
    images = 1 + max(each.image for each in everything)

    def columns(boxes: Sequence[Placed]) -> tuple[Ints, Ints, Floats, Floats]:
        corners = np.array([each.corners for each in boxes], dtype=float).reshape(-1, 4)
        labels = np.array([classes.index(each.label) for each in boxes], dtype=np.int32)
        return np.array([each.image for each in boxes], dtype=np.int32), labels, corners, area_of(corners)

    truth, unflagged = columns(objects), np.zeros(len(objects), dtype=bool)
    dataset = Dataset(
        images=tuple(map(str, range(images))),
        image_sizes=np.full((images, 2), np.nan),
        classes=classes,
        truth_classes=len(classes),
        objects=Objects(*truth, area=truth[3], crowd=unflagged, difficult=unflagged),
        predictions=Detections(*columns(detections), score=np.array([each.score for each in detections])),
    )
    return Evaluation(dataset, PROTOCOLS[protocol])


def slot(position: int) -> tuple[float, float, float, float]:
    """A box that touches no other slot, for examples in which only hit or miss matters."""
    return 200 * position, 0, 200 * position + 100, 100
