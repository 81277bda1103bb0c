"""What a person made of the suspects. A decision names its label by image and box, and holds its own fix.

So it outlasts a new model, which changes the suspects, and a merge of classes, which changes the rows.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from metrics.core.arrays import Ints, running_total, stable_order
from metrics.detection.audit.evidence import FITS
from metrics.detection.audit.features import NONE, Kind
from metrics.detection.audit.label_shapes import LabelShape
from metrics.detection.audit.suspects import Box, Suspect, annotation_ids
from metrics.detection.dataset import Dataset
from metrics.detection.geometry.overlaps import pair_iou

Verdict = Literal["accepted", "rejected"]


@dataclass(frozen=True)
class Decision:
    verdict: Verdict
    kind: Kind
    image: str
    annotation_id: int | str | None
    label: str | None
    box: Box
    new_label: str | None
    """None keeps the class."""
    new_box: Box | None
    """None keeps the box. An accepted decision with neither removes the label."""
    copy: int = 0
    """Which of the image's labels it is, where several have that very box and no id."""
    new_shape: LabelShape | None = None
    """What the label takes from a model beyond the box."""


class Locator:
    """Finds the label that a decision is about."""

    def __init__(self, dataset: Dataset) -> None:
        self._truth, self._ids = dataset.objects, annotation_ids(dataset.objects)
        self.images = {name: at for at, name in enumerate(dataset.images)}

    def decide(self, suspect: Suspect, verdict: Verdict, label: str | None = None) -> Decision:
        """`label` is a class to give instead of the suggested one. A label that gets one is kept."""
        kind, image, annotation_id, old, box = suspect[:5]
        new_label = label or (None if kind == "misplaced" else suspect.suggested_label)
        new_box = suspect.suggested_box if kind in ("missing", "misplaced") else None
        copy = 0 if kind == "missing" else self._copies(image, annotation_id, box).index(suspect.row)
        return Decision(verdict, kind, image, annotation_id, old, box, new_label, new_box, copy)

    def row(self, decision: Decision) -> int:
        """`NONE` for a missing label, and for one that this truth does not have."""
        if decision.kind == "missing" or decision.image not in self.images:
            return NONE
        copies = self._copies(decision.image, decision.annotation_id, decision.box)
        return copies[decision.copy] if 0 <= decision.copy < len(copies) else NONE

    def of_each(self, suspects: Sequence[Suspect], decisions: Sequence[Decision]) -> dict[int, Decision]:
        """By the suspect's place. A missing label is known by its overlap, since its box is the models'."""
        by_row = {self.row(each): each for each in decisions}
        added = defaultdict(list)
        for each in decisions:
            if each.kind == "missing":
                added[each.image].append(each)
        found: dict[int, Decision] = {}
        for at, suspect in enumerate(suspects if decisions else ()):
            if suspect.row != NONE:
                found |= {at: by_row[suspect.row]} if suspect.row in by_row else {}
            elif rivals := added.get(suspect.image):
                overlaps = pair_iou([each.box for each in rivals], suspect.box)
                if overlaps.max() >= FITS:
                    found[at] = rivals[int(overlaps.argmax())]
        return found

    def _copies(self, image: str, annotation_id: object, box: Box) -> list[int]:
        order, starts = self._by_image
        rows = order[starts[self.images[image]] : starts[self.images[image] + 1]]
        is_there = np.abs(self._truth.corners[rows] - box).max(axis=1, initial=0) < 1e-6
        return [row for row in rows[is_there].tolist() if self._ids[row] == annotation_id]

    @cached_property
    def _by_image(self) -> tuple[Ints, Ints]:
        image = self._truth.image
        return stable_order(image), running_total(np.bincount(image, minlength=len(self.images)))
