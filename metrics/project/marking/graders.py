"""One submission's score, for each task. Only what a leaderboard and a feedback sheet need is kept."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

import numpy as np

from metrics.core.arrays import Floats
from metrics.core.fields import Where
from metrics.core.half_samples import Estimate
from metrics.core.uncertainty import Gap, mean_gap
from metrics.detection.evaluation import Evaluation
from metrics.detection.geometry.choice import protocol_for
from metrics.detection.subsets.estimates import LEAST_RESAMPLES, estimate
from metrics.detection.subsets.images import narrowed
from metrics.detection.subsets.scorers import scorer_of
from metrics.messages import InputError, Message, Notice, examples
from metrics.project.loader import load_project, read_side
from metrics.readers.detection.parts.options import ReadingOptions

if TYPE_CHECKING:
    import pandas as pd

Model = TypeVar("Model")
_OF_THE_TRUTH = ("split", "images", "image_sizes", "metadata", "skip_invalid", "encoding")


@dataclass(frozen=True, eq=False)
class Grade:
    score: float
    numbers: dict[str, float]
    """Others that describe the submission. None counts the truth's labels."""
    content: str
    """A digest of the predictions, whatever their file's name, layout or order."""
    sample: Estimate | Floats
    """The score on random halves of the images, or on each row or query."""
    notices: tuple[Notice, ...] = ()
    by_class: pd.DataFrame | None = None
    errors: pd.DataFrame | None = None

    def minus(self, other: Grade) -> Gap:
        if isinstance(self.sample, Estimate) and isinstance(other.sample, Estimate):
            return self.sample.minus(other.sample)
        return mean_gap(np.subtract(np.asarray(self.sample), np.asarray(other.sample), dtype=float))


class Grader(Protocol):
    task: str
    measure: str
    notices: tuple[Notice, ...]
    """About the truth."""

    def grade(self, source: Any, repair: dict[str, Any]) -> Grade: ...


class DetectionGrader:
    task, measure = "detection", "map"

    def __init__(
        self,
        truth: Any,
        options: ReadingOptions,
        rules: tuple[Any, ...] = ("coco", None, None, None),
        *,
        iou: float = 0.5,
        confidence: float = 0.25,
        where: Where = (),
    ) -> None:
        """`rules` are the protocol, the cap, the geometry and the sigmas."""
        self.truth = read_side(truth, options.for_truth(), is_truth=True)[""]
        self.options, self.iou, self.confidence, self.where = options, iou, confidence, where
        # Scored against no detections, so that a fault of the truth is not laid on every student.
        own = {
            key: value
            for key, value in options.given.items()
            if key in _OF_THE_TRUTH or key.startswith("truth_")
        }
        nothing = self.truth.take(np.zeros(0, dtype=int)).changed(options=ReadingOptions(), notices=())
        (blank,) = load_project(self.truth, [nothing], ReadingOptions(**own)).models.values()
        self.notices = self.truth.notices
        protocol, cap, geometry, sigmas = rules
        self.protocol = protocol_for([narrowed(blank, where)], protocol, cap, geometry, sigmas)

    def grade(self, source: Any, repair: dict[str, Any]) -> Grade:
        # The truth is read one way for all, whichever way would suit one submission.
        options = self.options.updated({k: v for k, v in repair.items() if not k.startswith("truth_")})
        project = load_project(self.truth, [source], options)
        dataset = narrowed(_only(list(project.models.values()), project.models), self.where)
        point = Evaluation(dataset, self.protocol).at(iou=self.iou, confidence=self.confidence)
        found, counts = dataset.predictions, point.counts
        rows = np.column_stack([found.image, found.label, found.corners.round(2), found.score.round(4)])
        own = next(iter(project.detections.values())).name
        notices = [
            n for n in point.notices if n.values.get("file") == own or n in point.evaluation.protocol_notices
        ]
        by_class = point.per_class.query("objects > 0")[["name", "ap", "precision", "recall"]]
        return Grade(
            point.map,
            {
                "ap50_95": point.evaluation.averages["AP"],
                "precision": counts.precision,
                "recall": counts.recall,
            },
            _digest(rows[np.lexsort(rows.T)]),
            estimate(scorer_of(point, "map"), LEAST_RESAMPLES).overall,
            tuple(notices),
            by_class,
            point.error_types[["type", "cost"]],
        )


class ClassificationGrader:
    """Accuracy, since every kind of table has it. A binary score is positive from 0.5 up."""

    task, measure = "classification", "accuracy"
    notices: tuple[Notice, ...] = ()

    def __init__(
        self, truth: Any, options: ReadingOptions, label: str | None = None, positive: str | None = None
    ) -> None:
        from metrics.readers.classification.answers import AnswerKey

        self.key, self.positive = AnswerKey(truth, label, options.encoding), positive

    def grade(self, source: Any, repair: dict[str, Any]) -> Grade:
        from metrics.classification.binary import DEFAULT_THRESHOLD
        from metrics.classification.evaluation import evaluate_classifiers

        found = self.key.beside(source, self.positive)
        data = _only(found, [each.name for each in found])
        (model,) = evaluate_classifiers(data).models
        summary, predicted = model.summary(DEFAULT_THRESHOLD), model.predicted(DEFAULT_THRESHOLD)
        numbers = {key: summary.get(key, math.nan) for key in ("precision", "recall", "f1", "roc_auc")}
        content = _digest(predicted if data.scores is None else data.scores.round(6))
        return Grade(summary["accuracy"], numbers, content, predicted == data.truth)


class RetrievalGrader:
    task, measure = "retrieval", "map"

    def __init__(self, truth: Any, options: ReadingOptions) -> None:
        from metrics.readers.retrieval.reading import read_qrels

        self.qrels, self.encoding = read_qrels(truth, encoding=options.encoding), options.encoding
        self.notices = self.qrels.notices

    def grade(self, source: Any, repair: dict[str, Any]) -> Grade:
        from metrics.readers.retrieval.reading import read_runs
        from metrics.retrieval.evaluation import evaluate_runs

        found = read_runs(source, encoding=self.encoding)
        given = _only(found, [each.name for each in found])
        (run,) = evaluate_runs(self.qrels, given).runs
        summary = run.summary()
        lines = sorted(
            zip(given.queries.tolist(), given.documents.tolist(), given.scores.tolist(), strict=True)
        )
        numbers = {key: summary[key] for key in ("mrr", "ndcg", "r_precision")}
        content = _digest(np.frombuffer(repr(lines).encode(), np.uint8))
        return Grade(summary["map"], numbers, content, run.whole_list["ap"], tuple(run.ranking.notices))


def _only(models: Sequence[Model], names: Iterable[str]) -> Model:
    if len(models) != 1:
        raise InputError(
            Message("It holds these models: {names}.", names=examples(names)), Message("Hand in one.")
        )
    return models[0]


def _digest(values: np.ndarray) -> str:
    """Empty for no predictions: two who hand in nothing have not copied."""
    return hashlib.sha256(values.tobytes()).hexdigest() if values.size else ""
