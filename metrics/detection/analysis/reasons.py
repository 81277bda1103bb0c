"""What became of each box, and why."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np

from metrics.core.arrays import Floats, Ints
from metrics.detection.analysis.cases import NONE, Cases
from metrics.detection.analysis.errors import BACKGROUND, CLASS, DUPLICATE, LOCALISATION
from metrics.detection.dataset import ALL_CLASSES
from metrics.detection.matching.matcher import HIT, IGNORED, reachable
from metrics.detection.operating_point import OperatingPoint
from metrics.messages import Message

if TYPE_CHECKING:
    import pandas as pd

Outcome = Literal["tp", "fp", "ignored", "found", "fn", "not counted"]


@dataclass(frozen=True, eq=False)
class ExplainedBox:
    image: int
    name: str
    """The class; empty for a region that all classes ignore."""
    corners: Floats
    outcome: Outcome
    reason: Message
    score: float | None = None
    partner: Floats | None = None
    """The corners of the object that a true positive matches."""


class Explainer:
    """Explains single boxes at one operating point."""

    def __init__(self, point: OperatingPoint) -> None:
        self._point, self._matcher, self._dataset = point, point.evaluation.matcher, point.evaluation.dataset

    def case(self, cases: Cases, index: int) -> list[ExplainedBox]:
        """The detection, and then its object or the one that it comes nearest to, where there are such."""
        rank, target = int(cases.detections[index]), int(cases.objects[index])
        if target == NONE:
            target = int(self._point.matches.errors.aimed_at(np.array([rank]))[0])
        return [explain(at) for explain, at in ((self.detection, rank), (self.object, target)) if at != NONE]

    def image(self, image: int, most: int) -> tuple[list[ExplainedBox], int]:
        """Up to `most` objects and `most` kept detections of the selected classes, and how many remain."""
        selected, truth = self._point.evaluation.selected, self._dataset.objects
        objects = np.flatnonzero((truth.image == image) & (selected[truth.label] | self._matcher.is_region))
        ranks = self._kept_in(image)
        ranks = ranks[selected[self._matcher.ranking.label[ranks]]]
        boxes = [*map(self.object, objects[:most].tolist()), *map(self.detection, ranks[:most].tolist())]
        return boxes, len(objects) + len(ranks) - len(boxes)

    def table(self, cases: Cases) -> pd.DataFrame:
        """A row per case: `image`, `truth`, `predicted`, `score`, `iou` and the corners of its first box."""
        import pandas as pd

        ranking, truth, found = self._matcher.ranking, self._dataset.objects, self._dataset.predictions
        has_detection, has_object = cases.detections != NONE, cases.objects != NONE
        source, objects = ranking.source[cases.detections[has_detection]], cases.objects[has_object]
        image, corners = np.zeros(len(cases), dtype=int), np.zeros((len(cases), 4))
        image[has_object], corners[has_object] = truth.image[objects], truth.corners[objects]
        image[has_detection], corners[has_detection] = found.image[source], found.corners[source]
        labels, (score, iou) = np.full((2, len(cases)), NONE), np.full((2, len(cases)), np.nan)
        labels[0, has_object], labels[1, has_detection] = truth.label[objects], found.label[source]
        score[has_detection] = found.score[source] * self._point.matches.if_scored(1.0)
        paired = has_detection & has_object
        iou[paired] = self._matcher.measure(cases.detections[paired], cases.objects[paired])
        names = np.array([*self._dataset.classes, None], dtype=object)
        return pd.DataFrame(
            {
                "image": np.array(self._dataset.images, dtype=object)[image],
                **{"truth": names[labels[0]], "predicted": names[labels[1]], "score": score, "iou": iou},
                **dict(zip(("x1", "y1", "x2", "y2"), corners.T, strict=True)),
            }
        )

    def detection(self, rank: int) -> ExplainedBox:
        ranking, matches = self._matcher.ranking, self._point.matches
        position = int(ranking.position(ranking.label[rank : rank + 1], rank)[0])
        outcome: Outcome
        partner = None
        if matches.outcome[rank] == HIT:
            target = matches.match.hit_objects[np.searchsorted(matches.match.hits, position)]
            iou, partner = self._iou(rank, target), self._dataset.objects.corners[target]
            outcome, reason = "tp", Message("Matches an object at IoU {iou:.2f}.", iou=iou)
        elif matches.outcome[rank] == IGNORED:
            outcome, reason = "ignored", Message("Lies on an object or region that is not counted.")
        else:
            outcome, reason = "fp", self._why_false(position, rank)
        return ExplainedBox(
            int(self._matcher.image[rank]),
            self._dataset.classes[ranking.label[rank]],
            self._dataset.predictions.corners[ranking.source[rank]],
            outcome,
            reason,
            float(ranking.score[rank]) if self._dataset.has_scores else None,
            partner,
        )

    def object(self, index: int) -> ExplainedBox:
        truth, finder = self._dataset.objects, self._finder[index]
        outcome: Outcome
        if not self._matcher.counted[index]:
            outcome, reason = "not counted", Message("A crowd, a difficult object or an ignored region.")
        elif self._point.is_missed[index]:
            outcome, reason = "fn", self._why_missed(index)
        else:
            outcome, reason = "found", Message("Found at IoU {iou:.2f}.", iou=self._iou(finder, index))
        name = "" if truth.label[index] == ALL_CLASSES else self._dataset.classes[truth.label[index]]
        return ExplainedBox(int(truth.image[index]), name, truth.corners[index], outcome, reason)

    def _why_false(self, position: int, rank: int) -> Message:
        """Its error type and, where that does not name it, the object that the matrix pairs it with."""
        reason, (detections, objects) = self._error_type(position), self._point.mix_ups
        if self._point.matches.errors.kind[position] in (LOCALISATION, DUPLICATE):
            for target in objects[detections == rank]:
                name = self._dataset.classes[self._dataset.objects.label[target]]
                return Message(
                    "It fits a missed {name} (IoU {iou:.2f}). In its own class: {reason}",
                    name=name,
                    iou=self._iou(rank, target),
                    reason=reason,
                )
        return reason

    def _error_type(self, position: int) -> Message:
        errors = self._point.matches.errors
        kind, same, other = errors.kind[position], errors.same.iou[position], errors.other.iou[position]
        if kind == BACKGROUND:
            return Message("No object overlaps it by more than IoU 0.1.")
        if kind == LOCALISATION and same < reachable(self._point.iou):
            return self._too_loose(same)
        if kind in (LOCALISATION, DUPLICATE):
            return Message("A duplicate: an earlier detection took its object (IoU {iou:.2f}).", iou=same)
        name = self._dataset.classes[self._dataset.objects.label[errors.other.object[position]]]
        if kind == CLASS:
            return Message("Wrong class: the object here is {name} (IoU {iou:.2f}).", name=name, iou=other)
        return Message(
            "Wrong class and place: the nearest object is {name} (IoU {iou:.2f}).", name=name, iou=other
        )

    def _why_missed(self, index: int) -> Message:
        ranking, truth, finder = self._matcher.ranking, self._dataset.objects, self._finder[index]
        if finder != NONE:
            score, threshold = _apart(ranking.score[finder], self._point.confidence)
            return Message("Its match scores {score}, under {threshold}.", score=score, threshold=threshold)
        detections, objects = self._point.mix_ups
        for rank in detections[objects == index]:
            name, iou = self._dataset.classes[ranking.label[rank]], self._iou(rank, index)
            return Message("Taken for {name} (IoU {iou:.2f}).", name=name, iou=iou)
        ranks = self._kept_in(truth.image[index])
        ranks = ranks[ranking.label[ranks] == truth.label[index]]
        best = float(self._matcher.measure(ranks, np.full(len(ranks), index)).max(initial=0))
        if best >= reachable(self._point.iou):
            return Message("Its best detection (IoU {iou:.2f}) went to another object.", iou=best)
        if best > 0:
            return self._too_loose(best)
        return Message("No kept detection of its class touches it.")

    def _too_loose(self, iou: float) -> Message:
        best, threshold = _apart(iou, self._point.iou)
        return Message("Best IoU {best}, under {threshold}.", best=best, threshold=threshold)

    def _kept_in(self, image: int) -> Ints:
        return np.flatnonzero(self._matcher.image[: self._point.kept] == image)

    def _iou(self, rank: int, target: int) -> float:
        return float(self._matcher.measure(np.array([rank]), np.array([target]))[0])

    @cached_property
    def _finder(self) -> Ints:
        """By object: the detection that matches it, kept or not."""
        finder = np.full(len(self._dataset.objects), NONE)
        finder[self._point.matches.match.hit_objects] = self._point.matches.hits
        return finder


def _apart(value: float, threshold: float) -> tuple[str, str]:
    """Both with enough decimals to look different."""
    digits = next((d for d in range(2, 17) if f"{value:.{d}f}" != f"{threshold:.{d}f}"), 17)
    return f"{value:.{digits}f}", f"{threshold:.{digits}f}"
