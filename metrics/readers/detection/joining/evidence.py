"""How well a sample of confident detections lands on objects, under any way of reading the two sides."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from metrics.core.arrays import Floats, Ints, expand_ranges, running_total
from metrics.detection.geometry.overlaps import pair_iou
from metrics.detection.geometry.shapes import Shapes
from metrics.readers.detection.boxes.annotations import Annotations, Reading
from metrics.readers.detection.boxes.corners import corners_of

_IMAGES = 400
_MOST_BOXES = 1000
_FEWEST_BOXES = 20
_MOST_PAIRS = 400_000
_MATCH_IOU = 0.5


@dataclass(frozen=True, eq=False)
class Overlaps:
    """The pairs of a confident detection and an object that overlap enough to match."""

    labels: Ints
    """Of each confident detection."""
    detection: Ints
    object_label: Ints
    closeness: float
    """The mean of each confident detection's best IoU, whatever the class."""

    def matched(self, truth_classes: Ints, detection_classes: Ints) -> tuple[int, int]:
        """How many land on an object of their own class, and out of how many that are not dropped."""
        own = detection_classes[self.labels]
        agrees = (own[self.detection] == truth_classes[self.object_label]) & (own[self.detection] >= 0)
        return int(np.count_nonzero(np.bincount(self.detection[agrees]))), int((own >= 0).sum())


class Evidence:
    def __init__(self, truth: Annotations, model: Annotations, sizes: Floats | None) -> None:
        truth, model = truth.changed(shapes=Shapes()), model.changed(shapes=Shapes())
        usable = np.zeros((2, len(truth.images)), dtype=bool)
        usable[0, truth.image] = usable[1, model.image] = True
        candidates = np.flatnonzero(usable.all(axis=0))
        sampled = np.zeros(len(truth.images), dtype=bool)
        sampled[candidates[:: len(candidates) // _IMAGES + 1]] = True
        objects = np.flatnonzero(sampled[truth.image] & (truth.label >= 0))
        self.truth = truth.take(objects[np.argsort(truth.image[objects], kind="stable")])
        self.model = model.take(np.flatnonzero(sampled[model.image]))
        self.sizes = sizes
        self._counts = np.bincount(self.truth.image, minlength=len(truth.images))
        self._known: dict[tuple[Reading, Reading], Overlaps] = {}

    def overlaps(self, truth_reading: Reading, reading: Reading) -> Overlaps:
        if (truth_reading, reading) not in self._known:
            self._known[truth_reading, reading] = self._measure(truth_reading, reading)
        return self._known[truth_reading, reading]

    def _measure(self, truth_reading: Reading, reading: Reading) -> Overlaps:
        truth, model = self.truth.read_as(truth_reading), self._confident(self.model.read_as(reading))
        counts = self._counts[model.image]
        detection = np.repeat(np.arange(len(counts)), counts)
        paired = expand_ranges(running_total(self._counts)[model.image], counts)
        iou = pair_iou(corners_of(model, self.sizes)[detection], corners_of(truth, self.sizes)[paired])
        best = np.zeros(len(counts))
        np.maximum.at(best, detection, iou)
        close = iou >= _MATCH_IOU
        closeness = float(best.mean()) if len(best) else 0.0
        return Overlaps(model.label, detection[close], truth.label[paired[close]], closeness)

    def _confident(self, model: Annotations) -> Annotations:
        """The best boxes, half as many as there are objects: even a weak model gets most of those right."""
        most = min(max(len(self.truth.image) // 2, _FEWEST_BOXES), _MOST_BOXES)
        if model.score is None or not len(model.score):
            chosen = np.arange(0, len(model.image), len(model.image) // _MOST_BOXES + 1)
        else:
            least = np.partition(model.score, -most)[-most] if len(model.score) > most else -np.inf
            high = np.flatnonzero(~(model.score < least))
            chosen = high[np.argsort(-model.score[high], kind="stable")[:most]]
            top = model.score[chosen[0]]
            chosen = chosen[model.score[chosen] >= min(top, top / 4)]
        pairs = running_total(self._counts[model.image[chosen]])[:-1]
        return model.take(chosen[pairs < _MOST_PAIRS])
