"""The candidates for each kind of label mistake, and the features that make one likelier than another."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from metrics.core.arrays import Floats, Ints, run_starts
from metrics.detection.audit.class_statistics import ClassStatistics
from metrics.detection.audit.evidence import (
    FITS,
    ImageBoxes,
    Pairs,
    gather,
    highest,
    logistic,
    logit,
    touching,
)
from metrics.detection.dataset import Dataset

Kind = Literal["missing", "wrong_class", "misplaced", "duplicate", "spurious"]
NONE = -1
NEAR = 0.15
DUPLICATE_IOU = 0.7

# Log odds for each unit of a feature. To fit them again, run benchmarks/audit_weights.py.
WEIGHTS: dict[Kind, dict[str, float]] = {
    "missing": {"base": -3.2, "trust": 1.4, "on_an_unseen_label": -5.9, "part_of_a_label": -1.8},
    "wrong_class": {
        "base": -0.9,
        "trust": 0.9,
        "support": -5.9,
        "fit": -3.3,
        "class_seen": -2.3,
        "strange_company": 2.7,
        "common_mix_up": -4.0,
        "class_is_there": 0.6,
    },
    "misplaced": {"base": 0.9, "trust": 0.6, "support": -3.6, "fit": -8.4, "iou": -2.7, "other_size": -2.5},
    "duplicate": {"base": -12.5, "iou": 17.5},
    "spurious": {
        "base": -3.8,
        "usually_seen": 0.9,
        "fit": -5.6,
        "attention": -4.3,
        "odd_place": 1.0,
        "odd_shape": -0.7,
        "strange_company": 1.9,
    },
}


@dataclass(frozen=True, eq=False)
class CandidateErrors:
    """Candidates of one kind."""

    kind: Kind
    object: Ints
    detection: Ints
    """Among the unlabelled detections."""
    iou: Floats
    """With the detection, or with the label that it repeats."""
    features: Mapping[str, Any]
    twin: Ints | None = None

    @property
    def likelihood(self) -> Floats:
        weights = WEIGHTS[self.kind]
        terms = (weights[name] * feature for name, feature in self.features.items())
        return logistic(sum(terms, np.full(len(self.object), weights["base"])))


class ErrorSearch:
    """Objects are counted among `rows`, which leaves out crowds and ignored regions."""

    def __init__(self, datasets: Sequence[Dataset]) -> None:
        truth, evidence = datasets[0].objects, gather(datasets)
        self.rows = rows = np.flatnonzero(~truth.crowd)
        self.unlabelled = seen = evidence.unlabelled
        self._labels, self._label = ImageBoxes(truth.image[rows], truth.corners[rows]), truth.label[rows]
        self._support, self._fit = evidence.support[rows], evidence.fit[rows]
        self._attention, self._class_seen = evidence.attention[rows], evidence.class_seen[rows]
        self._statistics = ClassStatistics(datasets[0], rows)
        self._odd_shape, self._odd_place = self._statistics.oddness(self._label, self._labels.corners)
        self._strangeness = self._statistics.strangeness()
        self._seen = ImageBoxes(seen.image, seen.corners)
        self._near = touching(self._seen, self._labels, NEAR)
        self._is_own = seen.label[self._near.first] == self._label[self._near.second]

    def candidates(self) -> list[CandidateErrors]:
        return [self._missing(), self._wrong_class(), self._misplaced(), self._duplicate(), self._spurious()]

    def _missing(self) -> CandidateErrors:
        seen, near, count = self.unlabelled, self._near, len(self.unlabelled.image)
        inside = touching(self._seen, self._labels, FITS, share_of_first=True)
        inside = inside.where(seen.label[inside.first] == self._label[inside.second])
        unclaimed = np.where(self._is_own | (near.iou >= FITS), near.iou, 0) * (
            1 - self._support[near.second]
        )
        features = {
            "trust": logit(seen.trust),
            "on_an_unseen_label": highest(near.first, unclaimed, count),
            "part_of_a_label": highest(inside.first, inside.iou, count),
        }
        return CandidateErrors("missing", np.full(count, NONE), np.arange(count), np.zeros(count), features)

    def _wrong_class(self) -> CandidateErrors:
        detection, label, _ = pairs = self._near.where(~self._is_own & (self._near.iou >= FITS))
        said = self.unlabelled.label[detection]
        _, mix_up, repeats = np.unique(
            self._label[label].astype(np.int64) << 32 | said, return_inverse=True, return_counts=True
        )
        features = {
            "class_seen": self._class_seen[label],
            "strange_company": self._strangeness[label],
            "common_mix_up": repeats[mix_up] / (np.bincount(self._label)[self._label[label]] + 10),
            "class_is_there": self._statistics.others_of_class(self._seen.image[detection], said) > 0,
        }
        return self._against("wrong_class", pairs, features)

    def _misplaced(self) -> CandidateErrors:
        detection, label, iou = pairs = self._near.where(self._is_own)
        seen, drawn = (
            np.maximum(box[:, 2:] - box[:, :2], 1e-9)
            for box in (self._seen.corners[detection], self._labels.corners[label])
        )
        features = {
            "iou": np.minimum(iou, 0.35),
            "other_size": np.minimum(np.abs(np.log(seen / drawn)).sum(axis=1), 1.5),
        }
        return self._against("misplaced", pairs, features)

    def _against(self, kind: Kind, pairs: Pairs, features: Mapping[str, Any]) -> CandidateErrors:
        shared = {
            "trust": logit(self.unlabelled.trust[pairs.first]),
            "support": np.sqrt(self._support[pairs.second]),
            "fit": np.maximum(self._fit[pairs.second] - FITS, 0),
        }
        return CandidateErrors(kind, pairs.second, pairs.first, pairs.iou, {**shared, **features})

    def _duplicate(self) -> CandidateErrors:
        """Of two labels on one place, the later in the file is the suspect."""
        later, earlier, _ = pairs = touching(self._labels, self._labels, DUPLICATE_IOU)
        pairs = pairs.where((later > earlier) & (self._label[later] == self._label[earlier]))
        pairs = pairs.where(run_starts(pairs.first))
        nothing = np.full(len(pairs.iou), NONE)
        return CandidateErrors(
            "duplicate", pairs.first, nothing, pairs.iou, {"iou": pairs.iou}, twin=pairs.second
        )

    def _spurious(self) -> CandidateErrors:
        unseen = np.flatnonzero(self._fit < FITS)
        features = {
            "usually_seen": logit(self._statistics.usual(np.minimum(self._fit / FITS, 1) ** 2)),
            "fit": self._fit,
            "attention": self._attention,
            "odd_place": self._odd_place,
            "odd_shape": self._odd_shape,
            "strange_company": self._strangeness,
        }
        features = {name: feature[unseen] for name, feature in features.items()}
        return CandidateErrors("spurious", unseen, np.full(len(unseen), NONE), self._fit[unseen], features)
