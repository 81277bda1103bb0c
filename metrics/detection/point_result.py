"""Everything that follows from both thresholds: the counts, the matrix and the classes' numbers."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import astuple
from functools import cached_property

import numpy as np

from metrics.core import lazy_pandas as pd
from metrics.core.arrays import Flags, Floats, Ints, count_at_least, defined_mean, ratios
from metrics.core.confusion import ConfusionMatrix
from metrics.core.curves import Counts
from metrics.detection.iou_result import IouResult, checked_iou
from metrics.detection.matching.assignment import assign
from metrics.detection.matching.matcher import FALSE, IGNORED, reachable
from metrics.detection.matching.ranking import Kept
from metrics.detection.model_result import ModelResult
from metrics.messages import Notice


class PointResult:
    """One model at one IoU and one confidence, as the analyses take it. Undefined values are NaN."""

    def __init__(
        self,
        evaluation: ModelResult,
        iou: float,
        confidence: float,
        thresholds: Mapping[str, float] | None = None,
    ) -> None:
        """The classes in `thresholds` have their own confidence. By default they are the project's."""
        self.thresholds = dict(evaluation.dataset.thresholds if thresholds is None else thresholds)
        if any(map(math.isnan, (confidence, *self.thresholds.values()))):
            raise ValueError("The confidence threshold must be a number.")
        self.evaluation, self.iou, self.confidence = evaluation, checked_iou(iou), confidence
        self._matcher = matcher = evaluation.matcher
        ranking = matcher.ranking
        self.kept: Kept = count_at_least(ranking.score, confidence)
        if not matcher.dataset.has_scores:
            self.kept = len(ranking)
        elif self.thresholds:
            self.kept = np.array(
                [count_at_least(ranking.score, each) for each in self.confidences], dtype=int
            )

    @cached_property
    def matches(self) -> IouResult:
        """Made on first use, since a tracker's scores have their own."""
        return self.evaluation.matches(self.iou)

    @cached_property
    def hits(self) -> Ints:
        return self.matches.hits[self.keeps(self.matches.hits)]

    @cached_property
    def hit_objects(self) -> Ints:
        return self.matches.match.hit_objects[self.keeps(self.matches.hits)]

    @cached_property
    def _tp(self) -> Ints:
        return self._matcher.count_objects(self.hit_objects)

    @cached_property
    def _ignored(self) -> Ints:
        return self._matcher.count_detections(self.matches.ignored[self.keeps(self.matches.ignored)])

    @cached_property
    def _fp(self) -> Ints:
        return self._matcher.ranking.count_by_class(self.kept) - self._tp - self._ignored

    @cached_property
    def _fn(self) -> Ints:
        return self._matcher.object_counts - self._tp

    @cached_property
    def confidences(self) -> Floats:
        """By class."""
        return np.array(
            [self.thresholds.get(name, self.confidence) for name in self._matcher.dataset.classes]
        )

    def keeps(self, ranks: Ints) -> Flags:
        return self._matcher.ranking.are_kept(ranks, self.kept)

    @cached_property
    def kept_ranks(self) -> Ints:
        ranks = np.arange(np.max(self.kept, initial=0))
        return ranks[self.keeps(ranks)] if self.thresholds else ranks

    @property
    def false_ranks(self) -> Ints:
        """The kept false positives, of all classes."""
        return self.kept_ranks[self.matches.outcome[self.kept_ranks] == FALSE]

    @cached_property
    def counts(self) -> Counts:
        """TP, FP and FN pooled over the classes, with their precision, recall and F1."""
        tp, fp, fn = (
            int(column[self.evaluation.selected].sum()) for column in (self._tp, self._fp, self._fn)
        )
        return Counts(tp, fp, fn)

    @property
    def ignored(self) -> int:
        """Kept detections that count neither way: they lie on a crowd or a difficult object."""
        return int(self._ignored[self.evaluation.selected].sum())

    @property
    def map(self) -> float:
        """From all detections, whatever the confidence."""
        return self.matches.map

    @property
    def map_of_kept(self) -> float:
        """What mAP would be with the detections under the confidence thrown away."""
        return self._class_mean(self.matches.ap_within(self.kept))

    @property
    def roc_auc(self) -> float:
        return self.matches.if_scored(self.matches.sweep.roc_auc)

    @property
    def image_roc_auc(self) -> float:
        return self.matches.if_scored(self.evaluation.image_sweep.roc_auc)

    @property
    def log_average_miss_rate(self) -> float:
        return self.matches.log_average_miss_rate

    @property
    def image_counts(self) -> Counts:
        """The 2×2 table of the image view, with its true negatives."""
        lowest = -np.finfo(float).max
        scored, evaluation = self._matcher.dataset.has_scores, self.evaluation
        if not (scored and self.thresholds):
            return evaluation.image_sweep.at(max(self.confidence, lowest) if scored else lowest)
        parts = (
            evaluation.image_level.sweep(evaluation.selected & (self.confidences == each)).at(
                max(each, lowest)
            )
            for each in {self.confidence, *self.thresholds.values()}
        )
        return Counts(*map(sum, zip(*map(astuple, parts), strict=True)))

    @property
    def false_positives_per_image(self) -> float:
        return float(ratios(self.counts.fp, len(self._matcher.dataset.images)))

    @property
    def mean_image_precision(self) -> float:
        return self._class_mean(self._image_precisions)

    @property
    def class_means(self) -> dict[str, tuple[float, int]]:
        """The mean precision, recall and F1 of the classes, each with how many it leaves out."""
        selected = self.evaluation.selected
        return {
            name: (self._class_mean(values), int(np.isnan(values[selected]).sum()))
            for name, values in self._rates.items()
        }

    @cached_property
    def is_missed(self) -> Flags:
        """By object: counted, and not found by a kept detection."""
        missed = self._matcher.counted.copy()
        missed[self.hit_objects] = False
        return missed

    @cached_property
    def mix_ups(self) -> tuple[Ints, Ints]:
        """The false positives that take a missed object of another class, and those objects."""
        end = int(np.max(self.kept, initial=0))
        candidates, threshold = self._matcher.other_class(self.iou, end), reachable(self.iou)
        rows = np.flatnonzero(candidates.best[: np.searchsorted(candidates.detection, end)] >= threshold)
        rows = rows[self.keeps(candidates.detection[rows])]
        rows = rows[self.matches.outcome[candidates.detection[rows]] == FALSE]
        pairs = assign(candidates, rows, threshold, self.is_missed)
        return candidates.detection[rows[pairs >= 0]], candidates.object[pairs[pairs >= 0]]

    @cached_property
    def confusion(self) -> ConfusionMatrix:
        """Of all classes, selected or not. Diagonal, column and row sums give TP, FP and FN."""
        matcher, (detections, objects) = self._matcher, self.mix_ups
        names = matcher.dataset.classes
        truth, predicted = matcher.dataset.objects.label[objects], matcher.ranking.label[detections]
        mixed = ConfusionMatrix.from_pairs(truth, predicted, names)
        each, background = np.arange(len(names)), np.full(len(names), len(names))
        unseen, unfounded = (
            self._fn - matcher.count_objects(objects),
            self._fp - matcher.count_detections(detections),
        )
        rows = np.concatenate([mixed.rows, each, each, background])
        columns = np.concatenate([mixed.columns, each, background, each])
        values = np.concatenate([mixed.values, self._tp, unseen, unfounded])
        return ConfusionMatrix(names, True, rows, columns, values)

    @property
    def error_costs(self) -> Floats:
        """The mAP gained by fixing each type alone. The costs do not add up."""
        fixed = [self._class_mean(ap) for ap in self.matches.errors.fixed_aps]
        return np.maximum(np.array(fixed) - self.map, 0)

    @property
    def ranked_aps(self) -> pd.Series:
        """The classes that have an AP, the highest first."""
        names = pd.Index(self.evaluation.classes, name="name")
        aps = pd.Series(self.matches.ap[self.evaluation.selected], names, name="ap")
        return aps.dropna().sort_values(ascending=False, kind="stable")

    @property
    def notices(self) -> tuple[Notice, ...]:
        return (*self.evaluation.notices, *self.matches.notices)

    def class_rates(self) -> pd.DataFrame:
        """A short per-class table, the most objects first. It is cheap enough for every step of a slider."""
        objects = self._matcher.object_counts
        names = np.array(self._matcher.dataset.classes, dtype=object)
        columns = {"name": names, "objects": objects, "ap": self.matches.ap, **self._rates}
        order = np.argsort(-objects, kind="stable")
        order = order[self.evaluation.selected[order]]
        return pd.DataFrame({name: each[order] for name, each in columns.items() if name != "f1"}, copy=False)

    def class_columns(self) -> dict[str, np.ndarray]:
        scored = self.matches.if_scored(1.0)
        columns: dict[str, np.ndarray] = {
            "name": np.array(self._matcher.dataset.classes, dtype=object),
            "objects": self._matcher.object_counts,
            "detections": np.diff(self._matcher.ranking.class_start),
            "ap": self.matches.ap,
            "tp": self._tp,
            "fp": self._fp,
            "fn": self._fn,
            **self._rates,
            "roc_auc": self.matches.class_aucs * scored,
            "image_roc_auc": self.evaluation.image_level.class_aucs * scored,
            "mean_image_precision": self._image_precisions,
        }
        return {name: values[self.evaluation.selected] for name, values in columns.items()}

    @property
    def _rates(self) -> dict[str, Floats]:
        tp, fp, fn = self._tp, self._fp, self._fn
        return {
            "precision": ratios(tp, tp + fp),
            "recall": ratios(tp, tp + fn),
            "f1": ratios(2 * tp, 2 * tp + fp + fn),
        }

    @cached_property
    def _image_precisions(self) -> Floats:
        ranking, image_level, classes = self._matcher.ranking, self.evaluation.image_level, len(self._tp)
        judged = ranking.group[self.kept_ranks[self.matches.outcome[self.kept_ranks] != IGNORED]]
        per_group = np.bincount(judged, minlength=len(ranking.group_keys))
        total = np.bincount(ranking.label[self.hits], 1 / per_group[ranking.group[self.hits]], classes)
        only_false = ranking.group_keys[(per_group > 0) & ~image_level.group_has_objects] % max(classes, 1)
        return ratios(total, image_level.images_with_objects + np.bincount(only_false, minlength=classes))

    def _class_mean(self, values: Floats) -> float:
        return defined_mean(values[self.evaluation.selected])
