"""One submission's score, for each task. Only what a leaderboard and a feedback sheet need is kept."""

from __future__ import annotations

import hashlib
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

import numpy as np

from metrics.core.arrays import Floats
from metrics.core.fields import Where
from metrics.core.half_samples import Estimate
from metrics.core.uncertainty import Gap, mean_gap
from metrics.detection.evaluation import Evaluation
from metrics.detection.geometry.choice import default_geometry
from metrics.detection.rule_notices import still_true
from metrics.detection.subsets.estimates import LEAST_RESAMPLES, estimate
from metrics.detection.subsets.images import narrowed
from metrics.detection.subsets.scorers import scorer_of
from metrics.detection.subsets.slices import slice_rows, slices_of
from metrics.messages import InputError, Message, Notice, examples
from metrics.project.loader import load_project, opened_if_project, read_side, saved_parts
from metrics.project.saved_view import SavedView, protocol_in
from metrics.readers.detection.parts.options import ReadingOptions

if TYPE_CHECKING:
    import pandas as pd

    from metrics.classification.data import Predictions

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
    slices: list[dict[str, Any]] = field(default_factory=list)
    own_geometry: str | None = None
    """What its detections would be scored by on their own."""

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
        slice_by: Sequence[str] = (),
    ) -> None:
        """`rules` are the protocol, the cap, the geometry and the sigmas."""
        truth, saved = opened_if_project(truth, options.encoding)
        self._view: SavedView = saved.views.get("detection", {}) if saved else {}
        if saved:
            truth, _, kept = saved_parts(saved, truth.name)
            options = kept.updated(options.given)
        self.truth = read_side(truth, options.for_truth(), is_truth=True)[""]
        self.options, self.iou, self.confidence, self.where = options, iou, confidence, where
        # Scored against no detections, so that a fault of the truth is not laid on every student.
        own = {
            key: value
            for key, value in options.given.items()
            if key in _OF_THE_TRUTH or key.startswith("truth_")
        }
        nothing = self.truth.take(np.zeros(0, dtype=int)).changed(options=ReadingOptions(), notices=())
        project = load_project(self.truth, [nothing], ReadingOptions(**own))
        self._blank = narrowed(next(iter(project.models.values())), where)
        self._rules, self._truth_notices, self.slice_by = rules, project.truth.notices, slice_by
        self._is_open = rules[2:] == (None, None) and not self._view.get("geometry")
        self._score_by("box" if self._is_open else rules[2])
        slices_of(self._blank, slice_by)  # It refuses an unknown field.

    def _score_by(self, geometry: str | None) -> None:
        name, cap, _, sigmas = self._rules
        self.protocol = protocol_in(self._view, [self._blank], name, cap, geometry, sigmas)
        Evaluation(self._blank, self.protocol)  # It refuses a truth without that geometry.
        self.notices = tuple(each for each in self._truth_notices if still_true(each, self.protocol))

    def adapt_to(self, grades: Sequence[Grade]) -> bool:
        """Where no geometry was chosen, take the one that most of the class has. True if that is a change."""
        votes = Counter(each.own_geometry for each in grades if each.content)
        usual = max(("box", *votes), key=votes.__getitem__)
        if self._is_open and usual != "box":
            self._score_by(usual)
            return True
        offers = [notice for each in grades for notice in each.notices if notice.code == "other_geometry"]
        self.notices += tuple(offers[:1])
        return False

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
            slice_rows(point, slices_of(dataset, self.slice_by)) if self.slice_by else [],
            default_geometry([dataset]),
        )


class ClassificationGrader:
    """Accuracy, since every kind of table has it. A binary score is positive from 0.5 up."""

    task, measure = "classification", "accuracy"
    notices: tuple[Notice, ...] = ()

    def __init__(
        self, truth: Any, options: ReadingOptions, label: str | None = None, positive: str | None = None
    ) -> None:
        from metrics.readers.classification.answers import AnswerKey

        truth, saved = opened_if_project(truth, options.encoding)
        if saved and (models := saved.draft_of("classification", truth.name).scored.result):
            data = models.models[0].predictions
            truth, label = _answers_in(data), None
            positive = positive or (data.classes[1] if data.binary else None)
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

        self.encoding = options.encoding
        truth, saved = opened_if_project(truth, self.encoding)
        kept = saved and saved.draft_of("retrieval", truth.name).truth
        self.qrels = kept.found[""] if kept else read_qrels(truth, encoding=self.encoding)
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


def _answers_in(data: Predictions) -> pd.DataFrame:
    import pandas as pd

    ids = {} if data.ids is None else {"id": data.ids}
    return pd.DataFrame(ids | {"label": np.array(data.classes)[data.truth]})


def _only(models: Sequence[Model], names: Iterable[str]) -> Model:
    if len(models) != 1:
        raise InputError(
            Message("It holds these models: {names}.", names=examples(names)), Message("Hand in one.")
        )
    return models[0]


def _digest(values: np.ndarray) -> str:
    """Empty for no predictions: two who hand in nothing have not copied."""
    return hashlib.sha256(values.tobytes()).hexdigest() if values.size else ""
