"""Several models on one truth: the leaderboard, per-class gains, and the ways to compare them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from metrics.core import lazy_pandas as pd
from metrics.core.confusion import ConfusionMatrix
from metrics.core.display import as_html
from metrics.core.families import Families, families_of
from metrics.core.fields import Conditions, conditions_of
from metrics.core.gate import Gate
from metrics.core.natural_order import natural_key
from metrics.detection.comparison.bootstrap import Bootstrap, bootstrap
from metrics.detection.comparison.changes import Changes
from metrics.detection.comparison.costs import Costs, TradeOff
from metrics.detection.comparison.gate import gate
from metrics.detection.comparison.history import History, history
from metrics.detection.evaluation import Evaluation
from metrics.detection.operating_point import OperatingPoint
from metrics.detection.point_result import PointResult
from metrics.detection.subsets.scorers import scorer_of
from metrics.detection.subsets.weak_spots import WeakSpot, weak_spots
from metrics.detection.tracking.result import tracking_of
from metrics.detection.tracking.tracks import are_trackers
from metrics.messages import examples

Confidence = float | Mapping[str, float] | None
_AVERAGES = {
    "ap50_95": "AP",
    "ap50": "AP50",
    "ap75": "AP75",
    "ap_small": "APs",
    "ap_medium": "APm",
    "ap_large": "APl",
}
_TRACKING = ("hota", "deta", "assa", "mota", "idf1", "id_switches")


class Comparison:
    """Several models' evaluations of one truth. `confidence=None` puts each at its own best F1."""

    def __init__(self, models: Mapping[str, Evaluation]) -> None:
        self.models = dict(models)

    def __repr__(self) -> str:
        return f"<Comparison: {examples(self.models)}>"

    def _repr_html_(self) -> str:
        notices = dict.fromkeys(notice for model in self.models.values() for notice in model.notices)
        return as_html(self, self.leaderboard(), notices)

    def leaderboard(
        self, *, iou: float = 0.5, confidence: Confidence = 0.25, baseline: str | None = None
    ) -> pd.DataFrame:
        """A row per model, best mAP first; with a `baseline`, the differences from that model."""
        baseline = None if baseline is None else self._known(baseline)
        return leaderboard(self._points(iou, confidence), baseline=baseline)

    def where(self, conditions: Conditions = (), /, **values: object) -> Comparison:
        """The same models on a slice's images alone, as in `Evaluation.where`."""
        wanted = conditions_of(conditions, values)
        return Comparison({name: model.where(wanted) for name, model in self.models.items()})

    def bootstrap(
        self,
        *,
        metric: str = "map",
        iou: float = 0.5,
        confidence: Confidence = 0.25,
        resamples: int | None = None,
        seed: int = 0,
    ) -> Bootstrap:
        """Each model's 95% interval of the metric, and whether each pair's difference is more than chance."""
        return bootstrap(self._points(iou, confidence), metric=metric, resamples=resamples, seed=seed)

    def gate(
        self,
        baseline: str,
        candidate: str,
        *,
        iou: float = 0.5,
        confidence: Confidence = 0.25,
        metric: str | None = None,
        tolerance: float = 0.0,
        by_class: bool = False,
        slice_by: Iterable[str] = (),
        strict: bool = False,
        seed: int = 0,
    ) -> Gate:
        """Whether the candidate is worse than the baseline by more than `tolerance`."""
        points = self._at(baseline, iou, confidence), self._at(candidate, iou, confidence)
        return gate(
            *points,
            metric=metric,
            tolerance=tolerance,
            by_class=by_class,
            slice_by=slice_by,
            strict=strict,
            seed=seed,
        )

    def weak_spots(
        self,
        baseline: str,
        other: str,
        *,
        metric: str | None = None,
        iou: float = 0.5,
        confidence: Confidence = 0.25,
    ) -> list[WeakSpot]:
        """The slices where `other` does clearly worse against the baseline than it does elsewhere."""
        return weak_spots(
            self._at(other, iou, confidence), metric, baseline=self._at(baseline, iou, confidence)
        )

    def history(
        self,
        *,
        metric: str = "map",
        iou: float = 0.5,
        confidence: Confidence = 0.25,
        steps: Mapping[str, int] | None = None,
    ) -> History:
        """The models whose names count steps, or that `steps` places, as one training run."""
        return history(self._points(iou, confidence), metric=metric, given=steps or self._option("steps"))

    def families(
        self,
        members: Mapping[str, Sequence[str]] | None = None,
        *,
        metric: str = "map",
        iou: float = 0.5,
        confidence: Confidence = 0.25,
    ) -> Families:
        """Seeds or folds of one model, by their names unless `members` lists each family's models."""
        if not (members := members or families_of(self.models)):
            raise ValueError("No two models are named as runs of one, as small-seed1 and small-seed2 are.")
        names = [name for each in members.values() for name in each]
        values = {name: scorer_of(self._at(name, iou, confidence), metric).whole[0] for name in names}
        return Families.of(metric, values, members)

    def trade_off(
        self,
        cost: str | None = None,
        *,
        costs: Costs | None = None,
        metric: str = "map",
        iou: float = 0.5,
        confidence: Confidence = 0.25,
    ) -> TradeOff:
        """The metric against one kind of cost. `costs` are by model, and else those given to `compare`."""
        tested = self.bootstrap(metric=metric, iou=iou, confidence=confidence)
        return TradeOff.of(tested, costs or self._option("costs"), cost)

    def changes(
        self, baseline: str, other: str, *, iou: float = 0.5, confidence: Confidence = 0.25
    ) -> Changes:
        """The objects that `other` fixes and breaks, and the false alarms that it cures and adds."""
        return Changes(self._at(baseline, iou, confidence), self._at(other, iou, confidence))

    def _option(self, name: str) -> Any:
        project = next(iter(self.models.values())).provenance.project
        return (project and getattr(project.options, name)) or {}

    def _known(self, name: str) -> str:
        if str(name) not in self.models:
            raise KeyError(f"There is no model named {name!r}. Choose from {examples(self.models, 20)}.")
        return str(name)

    def _points(self, iou: float, confidence: Confidence) -> dict[str, OperatingPoint]:
        return {name: self._at(name, iou, confidence) for name in self.models}

    def _at(self, name: str, iou: float, confidence: Confidence) -> OperatingPoint:
        model = self.models[self._known(name)]
        return at_best_f1(model, iou=iou) if confidence is None else model.at(iou=iou, confidence=confidence)


def at_best_f1(evaluation: Evaluation, *, iou: float = 0.5) -> OperatingPoint:
    """The model at its own best confidence, since scores do not compare between models."""
    threshold = evaluation.matches(iou).best_f1.threshold
    return OperatingPoint(evaluation, iou, 0.0 if math.isnan(threshold) else threshold, {})


def leaderboard(
    points: Mapping[str, PointResult], *, baseline: str | None = None, by: str | None = None
) -> pd.DataFrame:
    """A row per model, the best first: by mAP, or by F1 where one has no scores.

    With a `baseline`, every value is the difference from that model's.
    """
    has_scores = all(point.evaluation.dataset.has_scores for point in points.values())
    by = by or ("map" if has_scores else "f1")
    tracked = _TRACKING if are_trackers(point.evaluation.dataset for point in points.values()) else ()
    rows = {
        name: {
            **{column: tracking_of(point)[column] for column in tracked},
            "map": point.map,
            **{column: point.evaluation.averages[key] for column, key in _AVERAGES.items()},
            "confidence": float(point.confidence),
            **{rate: getattr(point.counts, rate) for rate in ("precision", "recall", "f1")},
            "roc_auc": point.roc_auc,
            "image_roc_auc": point.image_roc_auc,
        }
        for name, point in sorted(points.items(), key=lambda item: natural_key(item[0]))
    }
    table = pd.DataFrame.from_dict(rows, orient="index").sort_values(by, ascending=False, kind="stable")
    if not has_scores:
        first = [*tracked, "f1", "precision", "recall"]
        table = table[[*first, *table.columns.drop(first)]]
    if baseline is not None:
        table -= table.loc[baseline]
    return table.rename_axis("model").reset_index()


def class_aps(points: Mapping[str, PointResult]) -> pd.DataFrame:
    """AP with a column per model and a row per class that has objects, the most objects first."""
    table = pd.DataFrame({name: point.ranked_aps for name, point in points.items()})
    by_objects = next(iter(points.values())).evaluation.largest_classes()
    return table.loc[[name for name in by_objects if name in table.index]]


def class_gains(baseline: PointResult, other: PointResult) -> pd.Series:
    """Each class's AP minus the baseline's, the largest gain first."""
    table = class_aps({"baseline": baseline, "other": other})
    return (table["other"] - table["baseline"]).dropna().sort_values(ascending=False, kind="stable")


def aligned_matrices(points: Mapping[str, PointResult]) -> dict[str, ConfusionMatrix]:
    """The confusion matrices on one list of classes."""
    classes = list(dict.fromkeys(name for point in points.values() for name in point.confusion.classes))
    return {name: point.confusion.with_classes(classes) for name, point in points.items()}
