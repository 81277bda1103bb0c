"""The ranked list of likely label mistakes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from metrics.core.activity import doing
from metrics.detection.audit.features import NONE, ErrorSearch, Kind
from metrics.detection.dataset import Dataset, Objects
from metrics.messages import Message

Box = tuple[float, float, float, float]
LEAST_LIKELIHOOD = 0.02
KIND_NAMES: dict[Kind, Message] = {
    "missing": Message("Missing"),
    "wrong_class": Message("Wrong class"),
    "misplaced": Message("Misplaced"),
    "duplicate": Message("Duplicate"),
    "spurious": Message("Spurious"),
}
COLUMNS = ("kind", "image", "annotation_id", "label", "box", "suggested_label", "suggested_box", "likelihood")


class Suspect(NamedTuple):
    """A missing label has the suggested box as its `box`. A label to remove has no suggestion."""

    kind: Kind
    image: str
    annotation_id: int | str | None
    label: str | None
    box: Box
    suggested_label: str | None
    suggested_box: Box | None
    likelihood: float
    """From 0 to 1. It orders the suspects, and is not a calibrated probability."""
    image_index: int
    row: int
    """Among the truth's objects; -1 for a missing label."""
    twin: int
    """The row that a duplicate repeats, or -1."""
    iou: float
    votes: tuple[int, int]
    """How many models see the suggestion, and how many there are."""

    @property
    def reason(self) -> Message:
        if self.kind == "duplicate":
            return Message("Another {name} label covers the same place (IoU {iou:.2f}).", **self._facts)
        if self.kind == "spurious":
            if self.iou:
                return Message("The models' {name} boxes hardly fit it (IoU {iou:.2f}).", **self._facts)
            return Message("No model sees {name} here.", **self._facts)
        if self.kind == "missing":
            return Message("Seen as {seen} by {who}, and no label fits.", **self._facts)
        if self.kind == "wrong_class":
            return Message(
                "Labelled {name}, but seen as {seen} by {who} (IoU {iou:.2f}).",
                **self._facts,
            )
        return Message("Seen beside its label by {who} (IoU {iou:.2f}).", **self._facts)

    @property
    def fix(self) -> Message:
        if self.kind == "missing":
            return Message("Add the label {name}.", name=self.suggested_label)
        if self.kind == "wrong_class":
            return Message("Change its class to {name}.", name=self.suggested_label)
        return Message("Move it to the models' box.") if self.suggested_box else Message("Remove the label.")

    def to_dict(self) -> dict[str, Any]:
        return {**dict(zip(COLUMNS, self, strict=False)), "reason": str(self.reason), "fix": str(self.fix)}

    @property
    def _facts(self) -> dict[str, object]:
        votes, models = self.votes
        several = Message("{votes} of {models} models", votes=votes, models=models)
        who = several if models > 1 else Message("the model")
        return {"name": self.label, "seen": self.suggested_label, "iou": self.iou, "who": who}


def annotation_ids(objects: Objects) -> list[Any]:
    ids = objects.fields.get("id")
    own = [None] * len(objects) if ids is None else ids.tolist()
    return [each if each is None or type(each) in (int, str) else str(each) for each in own]


def find_suspects(models: Mapping[str, Dataset]) -> list[Suspect]:
    """Likeliest first, with one suspect for a label and one for a thing that the models see."""
    doing(Message("Looking for label mistakes"))
    datasets = list(models.values())
    dataset, search = datasets[0], ErrorSearch(datasets)
    truth, seen, names = dataset.objects, search.unlabelled, dataset.classes
    ids, images, labels = annotation_ids(truth), truth.image.tolist(), truth.label.tolist()
    seen_boxes = seen.corners.round(2 if dataset.in_pixels else 6)
    suspects = []
    for likelihood, kind, row, detection, twin, iou in _likeliest(search):
        if kind == "misplaced" and truth.shapes.native == "keypoints":
            continue  # Such a label has no box apart from its keypoints, and those are never moved.
        said, box, votes = None, None, 0
        if detection != NONE:
            said, votes = names[seen.label[detection]], int(seen.models[detection])
            box = tuple(seen_boxes[detection].tolist())
        if row == NONE:
            image, own = int(seen.image[detection]), (None, None, box)
        else:
            image, own = images[row], (ids[row], names[labels[row]], tuple(truth.corners[row].tolist()))
        facts: Any = (*own, said, own[2] if kind == "wrong_class" else box, likelihood, image, row, twin, iou)
        suspects.append(Suspect._make((kind, dataset.images[image], *facts, (votes, len(datasets)))))
    return suspects


def _likeliest(search: ErrorSearch) -> Iterator[tuple[float, Kind, int, int, int, float]]:
    rows = np.append(search.rows, NONE)
    found: list[Any] = []
    for candidates in search.candidates():
        twin = np.full(len(candidates.object), NONE) if candidates.twin is None else candidates.twin
        columns = (
            candidates.likelihood,
            rows[candidates.object],
            candidates.detection,
            rows[twin],
            candidates.iou,
        )
        likely = columns[0] >= LEAST_LIKELIHOOD
        chances, *rest = (column[likely].tolist() for column in columns)
        found += zip(chances, [candidates.kind] * len(chances), *rest, strict=True)
    found.sort(key=lambda candidate: -candidate[0])
    labels, detections = set(), set()
    for candidate in found:
        _, _, row, detection, *_ = candidate
        if (row == NONE or row not in labels) and (detection == NONE or detection not in detections):
            labels.add(row)
            detections.add(detection)
            yield candidate
