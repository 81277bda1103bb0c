"""What became of each box, and why."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from metrics.core import lazy_pandas as pd
from metrics.core.arrays import Floats, Ints
from metrics.detection.analysis.cases import NONE, Cases
from metrics.detection.analysis.errors import (
    BACKGROUND,
    CLASS,
    DUPLICATE,
    ERROR_TYPES,
    LOCALISATION,
    MISS,
    NO_ERROR,
)
from metrics.detection.dataset import ALL_CLASSES
from metrics.detection.matching.matcher import HIT, IGNORED, reachable
from metrics.detection.point_result import PointResult
from metrics.messages import Message

Outcome = Literal["tp", "fp", "ignored", "not kept", "found", "fn", "not counted"]


@dataclass(frozen=True, eq=False)
class ExplainedBox:
    image: int
    name: str
    """The class; empty for a region that all classes ignore."""
    corners: Floats
    outcome: Outcome
    reason: Message
    row: int
    """Among the dataset's predictions, or its objects."""
    partner: int
    """The row on the other side that it matches or comes nearest to, or `NONE`."""
    iou: float | None
    """With the partner."""
    score: float | None = None

    @property
    def is_truth(self) -> bool:
        return self.outcome in ("found", "fn", "not counted")


class Explainer:
    """Explains single boxes at one operating point."""

    def __init__(self, point: PointResult) -> None:
        self._point, self._matcher, self._dataset = point, point.evaluation.matcher, point.evaluation.dataset
        self._overlap = point.evaluation.protocol.overlap_name

    def case(self, cases: Cases, index: int) -> list[ExplainedBox]:
        """The case's own box, and then its partner where it has one."""
        paired = self.paired(cases[index : index + 1])
        sides = (self.detection, int(paired.detections[0])), (self.object, int(paired.objects[0]))
        boxes = [explain(at) for explain, at in sides if at != NONE]
        return boxes[::-1] if cases.detections[index] == NONE else boxes

    def pair(self, image: int, row: int, *, is_truth: bool) -> list[ExplainedBox]:
        """The same for a row of the objects or of the predictions. Empty where the image has no such box."""
        if is_truth:
            rows = np.flatnonzero(self._dataset.objects.image == image)
            cases = Cases(np.array([NONE]), rows[rows == row])
        else:
            cases = Cases(np.flatnonzero(self._matcher.ranking.source == row), np.array([NONE]))
        boxes = self.case(cases, 0) if len(cases.detections) == len(cases.objects) else []
        return [box for box in boxes if box.image == image]

    def paired(self, cases: Cases) -> Cases:
        """With an absent side filled in by what the other comes nearest to."""
        ranks, objects = cases.detections.copy(), cases.objects.copy()
        no_rank, no_object = ranks == NONE, objects == NONE
        objects[no_object] = self._point.matches.errors.aimed_at(ranks[no_object])
        ranks[no_rank] = self._nearest_detection[objects[no_rank]]
        return Cases(ranks, objects)

    def image(
        self, image: int, most: int, also: Sequence[ExplainedBox] = ()
    ) -> tuple[list[ExplainedBox], int]:
        """Up to `most` objects and `most` kept detections of the selected classes, and how many remain.

        The boxes in `also` are among them, whatever the limit.
        """
        selected, truth = self._point.evaluation.selected, self._dataset.objects
        objects = np.flatnonzero((truth.image == image) & (selected[truth.label] | self._matcher.is_region))
        ranks = self._kept_in(image)
        ranks = ranks[selected[self._matcher.ranking.label[ranks]]]
        boxes = [*map(self.object, objects[:most].tolist()), *map(self.detection, ranks[:most].tolist())]
        left_out = len(objects) + len(ranks) - len(boxes)
        return list({(box.is_truth, box.row): box for box in (*boxes, *also)}.values()), left_out

    def table(self, cases: Cases) -> pd.DataFrame:
        """A row per case: its outcome and error type, both sides' classes and corners, and their overlap."""
        ranking, truth, found = self._matcher.ranking, self._dataset.objects, self._dataset.predictions
        matches, paired, is_detection = self._point.matches, self.paired(cases), cases.detections != NONE
        ranks, objects = paired.detections, paired.objects
        source, own = _at(ranking.source, ranks, NONE), ranks[is_detection]
        iou, is_pair = np.full(len(cases), np.nan), (ranks != NONE) & (objects != NONE)
        iou[is_pair] = self._matcher.measure(ranks[is_pair], objects[is_pair])
        is_missed = _at(self._point.is_missed, objects, False)
        outcome, kind = np.where(is_missed, "fn", "found").astype(object), np.where(is_missed, MISS, NO_ERROR)
        outcome[is_detection] = np.where(matches.outcome[own] == HIT, "tp", "fp")
        kind[is_detection] = matches.errors.kind[ranking.position(ranking.label[own], own)]
        sides = _at(found.corners, source, np.nan), _at(truth.corners, objects, np.nan)
        first, other = (np.where(is_detection[:, None], *each) for each in (sides, sides[::-1]))
        names = np.array([*self._dataset.classes, None], dtype=object)
        image = np.where(is_detection, _at(found.image, source, 0), _at(truth.image, objects, 0))
        corners = ("x1", "y1", "x2", "y2")
        return pd.DataFrame(
            {
                "image": np.array(self._dataset.images, dtype=object)[image],
                "truth": names[_at(truth.label, objects, NONE)],
                "predicted": names[_at(found.label, source, NONE)],
                "score": _at(found.score, source, np.nan) * matches.if_scored(1.0),
                "iou": iou,
                **dict(zip(corners, first.T, strict=True)),
                "outcome": outcome,
                "error_type": np.array([*ERROR_TYPES, None], dtype=object)[kind],
                "annotation_id": _at(
                    truth.fields.get("id", np.full(len(truth), None)).astype(object), objects, None
                ),
                **{f"other_{name}": column for name, column in zip(corners, other.T, strict=True)},
            }
        )

    def detection(self, rank: int) -> ExplainedBox:
        ranking, matches = self._matcher.ranking, self._point.matches
        position = int(ranking.position(ranking.label[rank : rank + 1], rank)[0])
        outcome: Outcome
        target = NONE
        if matches.outcome[rank] == HIT:
            target = matches.match.hit_objects[np.searchsorted(matches.match.hits, position)]
            outcome, reason = (
                "tp",
                Message(
                    "Matches an object at {overlap} {iou:.2f}.",
                    overlap=self._overlap,
                    iou=self._iou(rank, target),
                ),
            )
        elif matches.outcome[rank] == IGNORED:
            outcome, reason = "ignored", Message("Lies on an object or region that is not counted.")
        else:
            mixed, objects = self._point.mix_ups
            target = [*objects[mixed == rank], *matches.errors.aimed_at(np.array([rank]))][0]
            outcome, reason = "fp", self._why_false(position, rank)
        if not self._point.keeps(np.array([rank]))[0]:
            outcome, reason = "not kept", Message("It scores under the confidence threshold.")
        return ExplainedBox(
            int(self._matcher.image[rank]),
            self._dataset.classes[ranking.label[rank]],
            self._dataset.predictions.corners[ranking.source[rank]],
            outcome,
            reason,
            int(ranking.source[rank]),
            int(target),
            None if target == NONE else self._iou(rank, target),
            float(ranking.score[rank]) if self._dataset.has_scores else None,
        )

    def object(self, index: int) -> ExplainedBox:
        truth, rank = self._dataset.objects, self._nearest_detection[index]
        iou = None if rank == NONE else self._iou(rank, index)
        outcome: Outcome
        if not self._matcher.counted[index]:
            outcome, reason = "not counted", Message("A crowd, a difficult object or an ignored region.")
        elif self._point.is_missed[index]:
            outcome, reason = "fn", self._why_missed(index)
        else:
            outcome, reason = (
                "found",
                Message("Found at {overlap} {iou:.2f}.", overlap=self._overlap, iou=iou),
            )
        name = "" if truth.label[index] == ALL_CLASSES else self._dataset.classes[truth.label[index]]
        partner = NONE if rank == NONE else int(self._matcher.ranking.source[rank])
        return ExplainedBox(
            int(truth.image[index]), name, truth.corners[index], outcome, reason, index, partner, iou
        )

    def _why_false(self, position: int, rank: int) -> Message:
        """Its error type and, where that does not name it, the object that the matrix pairs it with."""
        reason, (detections, objects) = self._error_type(position), self._point.mix_ups
        if self._point.matches.errors.kind[position] in (LOCALISATION, DUPLICATE):
            for target in objects[detections == rank]:
                name = self._dataset.classes[self._dataset.objects.label[target]]
                return Message(
                    "It fits a missed {name} ({overlap} {iou:.2f}). In its own class: {reason}",
                    overlap=self._overlap,
                    name=name,
                    iou=self._iou(rank, target),
                    reason=reason,
                )
        return reason

    def _error_type(self, position: int) -> Message:
        errors = self._point.matches.errors
        kind, same, other = errors.kind[position], errors.same.iou[position], errors.other.iou[position]
        if kind == BACKGROUND:
            return Message("No object overlaps it by more than {overlap} 0.1.", overlap=self._overlap)
        if kind == LOCALISATION and same < reachable(self._point.iou):
            return self._too_loose(same)
        if kind in (LOCALISATION, DUPLICATE):
            return Message(
                "A duplicate: an earlier detection took its object ({overlap} {iou:.2f}).",
                overlap=self._overlap,
                iou=same,
            )
        name = self._dataset.classes[self._dataset.objects.label[errors.other.object[position]]]
        if kind == CLASS:
            return Message(
                "Wrong class: the object here is {name} ({overlap} {iou:.2f}).",
                overlap=self._overlap,
                name=name,
                iou=other,
            )
        return Message(
            "Wrong class and place: the nearest object is {name} ({overlap} {iou:.2f}).",
            overlap=self._overlap,
            name=name,
            iou=other,
        )

    def _why_missed(self, index: int) -> Message:
        ranking, truth, finder = self._matcher.ranking, self._dataset.objects, self._finder[index]
        if finder != NONE:
            score, threshold = _apart(ranking.score[finder], self._point.confidences[truth.label[index]])
            return Message("Its match scores {score}, under {threshold}.", score=score, threshold=threshold)
        detections, objects = self._point.mix_ups
        for rank in detections[objects == index]:
            name, iou = self._dataset.classes[ranking.label[rank]], self._iou(rank, index)
            return Message(
                "Taken for {name} ({overlap} {iou:.2f}).", overlap=self._overlap, name=name, iou=iou
            )
        ranks = self._kept_in(truth.image[index])
        ranks = ranks[ranking.label[ranks] == truth.label[index]]
        best = float(self._matcher.measure(ranks, np.full(len(ranks), index)).max(initial=0))
        if best >= reachable(self._point.iou):
            return Message(
                "Its best detection ({overlap} {iou:.2f}) went to another object.",
                overlap=self._overlap,
                iou=best,
            )
        if best > 0:
            return self._too_loose(best)
        return Message("No kept detection of its class touches it.")

    def _too_loose(self, iou: float) -> Message:
        best, threshold = _apart(iou, self._point.iou)
        return Message(
            "Best {overlap} {best}, under {threshold}.", overlap=self._overlap, best=best, threshold=threshold
        )

    def _kept_in(self, image: int) -> Ints:
        return self._point.kept_ranks[self._matcher.image[self._point.kept_ranks] == image]

    def _iou(self, rank: int, target: int) -> float:
        return float(self._matcher.measure(np.array([rank]), np.array([target]))[0])

    @cached_property
    def _finder(self) -> Ints:
        """By object: the detection that matches it, kept or not."""
        finder = np.full(len(self._dataset.objects), NONE)
        finder[self._point.matches.match.hit_objects] = self._point.matches.hits
        return finder

    @cached_property
    def _nearest_detection(self) -> Ints:
        """By object: its finder, else what took it for another class, else its class's best kept overlap."""
        nearest = np.full(len(self._dataset.objects), NONE)
        pairs = self._matcher.same_class(self._point.iou)
        ranks = np.repeat(self._matcher.ranking.by_class[pairs.detection], np.diff(pairs.start))
        kept = np.flatnonzero(self._point.keeps(ranks) & self._point.is_missed[pairs.object])
        kept = kept[np.argsort(pairs.iou[kept])]
        nearest[pairs.object[kept]] = ranks[kept]
        nearest[self._point.mix_ups[1]] = self._point.mix_ups[0]
        return np.where(self._finder == NONE, nearest, self._finder)


def _at(column: np.ndarray, rows: Ints, blank: Any) -> np.ndarray:
    """`blank` where the row is `NONE`."""
    return np.concatenate([column, np.full((1, *column.shape[1:]), blank)])[rows]


def _apart(value: float, threshold: float) -> tuple[str, str]:
    """Both with enough decimals to look different."""
    digits = next((d for d in range(2, 17) if f"{value:.{d}f}" != f"{threshold:.{d}f}"), 17)
    return f"{value:.{digits}f}", f"{threshold:.{digits}f}"
