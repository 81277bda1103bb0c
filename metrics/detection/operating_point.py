"""Everything that follows from both thresholds: counts, the matrix and the per-class table."""

from __future__ import annotations

import math
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from metrics.core.arrays import Flags, Floats, Ints, count_at_least, defined_mean, ratios
from metrics.core.confusion import ConfusionMatrix
from metrics.core.curves import Counts
from metrics.core.display import as_html, flat, key_parts, shown
from metrics.core.thresholds import Advice, Goal
from metrics.core.uncertainty import Interval
from metrics.detection.analysis.errors import ERROR_TYPES
from metrics.detection.analysis.shape_errors import box_only_columns, keypoint_rows, shape_facts
from metrics.detection.matching.assignment import assign
from metrics.detection.matching.matcher import FALSE, IGNORED, reachable
from metrics.detection.subsets.estimates import estimate
from metrics.detection.subsets.scorers import scorer_of
from metrics.detection.subsets.slices import slice_rows, slices_of
from metrics.detection.subsets.weak_spots import WeakSpot, weak_spots
from metrics.detection.summary_rows import SummaryRow
from metrics.messages import Notice

if TYPE_CHECKING:
    import pandas as pd

    from metrics.detection.evaluation import Evaluation


class OperatingPoint:
    """One model at one IoU and one confidence. Undefined values are NaN."""

    def __init__(self, evaluation: Evaluation, iou: float, confidence: float) -> None:
        if math.isnan(confidence):
            raise ValueError("The confidence threshold must be a number.")
        self.evaluation, self.iou, self.confidence = evaluation, iou, confidence
        self._matcher = matcher = evaluation.matcher
        self.matches = matches = evaluation.matches(iou)
        ranking = matcher.ranking
        self.kept = count_at_least(ranking.score, confidence) if matcher.dataset.has_scores else len(ranking)
        is_kept = matches.hits < self.kept
        self.hits: Ints = matches.hits[is_kept]
        self.hit_objects: Ints = matches.match.hit_objects[is_kept]
        self._tp = matcher.count_objects(self.hit_objects)
        self._ignored = matcher.count_detections(matches.ignored[matches.ignored < self.kept])
        self._fp = ranking.count_by_class(self.kept) - self._tp - self._ignored
        self._fn = matcher.object_counts - self._tp

    def __repr__(self) -> str:
        counts = self.counts
        return (
            f"<OperatingPoint: {self.evaluation.protocol.overlap_name} {self.iou:g}, "
            f"confidence {self.confidence:g}, mAP {shown(self.map)}, "
            f"precision {shown(counts.precision)}, recall {shown(counts.recall)}>"
        )

    def _repr_html_(self) -> str:
        columns = ["name", "objects", "ap", "tp", "fp", "fn", "precision", "recall", "f1"]
        return as_html(self, self.per_class[columns], self.notices)

    def __reduce__(self) -> tuple[Any, ...]:
        return OperatingPoint, (self.evaluation, self.iou, self.confidence)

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
    def image_counts(self) -> Counts:
        """The 2×2 table of the image view, with its true negatives."""
        lowest = -np.finfo(float).max
        scored = self._matcher.dataset.has_scores
        return self.evaluation.image_sweep.at(max(self.confidence, lowest) if scored else lowest)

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
        candidates, threshold = self._matcher.other_class(self.iou, self.kept), reachable(self.iou)
        kept_rows = np.searchsorted(candidates.detection, self.kept)
        rows = np.flatnonzero(candidates.best[:kept_rows] >= threshold)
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
    def notices(self) -> tuple[Notice, ...]:
        return (*self.evaluation.notices, *self.matches.notices)

    def advice(self, goal: Goal) -> Advice:
        """The confidence that serves the goal best at this IoU, over the pooled classes."""
        return self.matches.advice(goal)

    def interval(self, metric: str = "map", *, seed: int = 0) -> Interval:
        """The 95% interval of `map`, `ap50_95`, `precision`, `recall` or `f1`; NaN with too few images.

        For one class, ask `result.only([name]).at(…)`.
        """
        return estimate(scorer_of(self, metric), seed=seed).overall.interval

    def slices(self, *fields: str, interval_of: str | None = None) -> pd.DataFrame:
        """A row for each value of the fields, or of every useful one, with its size and its five metrics.

        `interval_of` names a metric, whose 95% interval becomes the columns `low` and `high`.
        """
        import pandas as pd

        slices = slices_of(self.evaluation.dataset, fields or self.evaluation.fields)
        return pd.DataFrame(slice_rows(self, slices, interval_of=interval_of))

    def weak_spots(self, metric: str | None = None) -> list[WeakSpot]:
        """Up to three slices where the model is clearly worse than elsewhere, the clearest first."""
        return weak_spots(self, metric)

    def curve(self, name: Literal["pr", "roc", "image_roc", "froc", "confidence"]) -> pd.DataFrame:
        """Every point of a pooled curve, with the `score` that gives it. It is empty without scores."""
        matches = self.matches
        if name == "pr":
            table = matches.pr_curve.to_frame("recall", "precision").assign(envelope=matches.pr_envelope.y)
        elif name in ("roc", "image_roc"):
            sweep = matches.sweep if name == "roc" else self.evaluation.image_sweep
            table = sweep.roc_curve.to_frame("fpr", "tpr")
        elif name == "froc":
            table = matches.froc_curve.to_frame("false_positives_per_image", "recall")
        elif name == "confidence":
            sweep = matches.sweep
            table = sweep.pr_curve.to_frame("recall", "precision").assign(
                f1=sweep.f1, tp=sweep.tp, fp=sweep.fp
            )
        else:
            raise ValueError(
                f"There is no curve named {name!r}. Choose from pr, roc, image_roc, froc, confidence."
            )
        return table if self._matcher.dataset.has_scores else table[:0]

    @property
    def ranked_aps(self) -> pd.Series:
        """The classes that have an AP, the highest first."""
        import pandas as pd

        names = pd.Index(self.evaluation.classes, name="name")
        aps = pd.Series(self.matches.ap[self.evaluation.selected], names, name="ap")
        return aps.dropna().sort_values(ascending=False, kind="stable")

    @property
    def error_types(self) -> pd.DataFrame:
        """A row per TIDE type: its `count` among the kept detections, and its `cost` in mAP, from all."""
        import pandas as pd

        errors, selected = self.matches.errors, self.evaluation.selected
        counts = errors.counts(self.kept, self.is_missed)[:, selected].sum(axis=1)
        return pd.DataFrame({"type": ERROR_TYPES, "count": counts, "cost": self.error_costs})

    @property
    def error_costs(self) -> Floats:
        """The mAP gained by fixing each type alone. The costs do not add up."""
        fixed = [self._class_mean(ap) for ap in self.matches.errors.fixed_aps]
        return np.maximum(np.array(fixed) - self.map, 0)

    def class_errors(self, measure: Literal["count", "cost"] = "count") -> pd.DataFrame:
        """A row per class and a column per type. A class error counts under the predicted class."""
        import pandas as pd

        if measure not in ("count", "cost"):
            raise ValueError(f"The measure is count or cost, not {measure!r}.")
        errors = self.matches.errors
        values = (
            errors.counts(self.kept, self.is_missed)
            if measure == "count"
            else np.maximum(errors.fixed_aps - self.matches.ap, 0)
        )
        columns = dict(zip(ERROR_TYPES, values[:, self.evaluation.selected], strict=True))
        return pd.DataFrame({"name": self.evaluation.classes, **columns})

    @property
    def per_class(self) -> pd.DataFrame:
        """A row per class: the keys of `to_dict()["classes"]`, and `ap50`, `ap75` and `ap50_95`."""
        import pandas as pd

        table = pd.DataFrame(self._class_columns())
        rows = SummaryRow("ap50", iou=0.5), SummaryRow("ap75", iou=0.75), SummaryRow("ap50_95")
        for position, row in enumerate(rows, start=4):
            aps = self.evaluation.summary.values(row)[:, self.evaluation.selected]
            table.insert(position, row.name, aps.mean(axis=0))
        return table

    def box_only(self) -> pd.DataFrame:
        """Objects whose box is found and shape is not: `image`, `name`, `score`, `box_iou`, `iou`."""
        import pandas as pd

        return pd.DataFrame(box_only_columns(self))

    def keypoint_errors(self) -> pd.DataFrame:
        """A row per class and keypoint, over the matched objects on which it is `labelled`.

        `distance` is the median in pixels, `similarity` the mean of its term in OKS, and `found` the
        share of those terms that reach 0.5. It is empty for another geometry.
        """
        import pandas as pd

        return pd.DataFrame(keypoint_rows(self))

    def boxes(self) -> pd.DataFrame:
        """A row for each detection, in the order given, and then for each object.

        The columns are `kind`, `image`, `name`, `x1 y1 x2 y2`, `score`, `outcome`, `partner` (the index of
        the row that it matches, or that its error is aimed at), their `iou`, and `error_type`.
        """
        from metrics.detection.analysis.box_table import box_table

        return box_table(self)

    def to_flat_dict(self, prefix: str = "", *, per_class: bool = True) -> dict[str, float]:
        """Names and plain numbers, for W&B, MLflow or TensorBoard. An undefined value is left out."""
        values = {"map": self.map} | {
            name: getattr(self.counts, name) for name in ("precision", "recall", "f1", "tp", "fp", "fn")
        }
        summary = self.evaluation.protocol_summary
        values |= {
            f"summary/{key}": value for key, value in zip(key_parts(summary), summary.values(), strict=True)
        }
        if per_class:
            aps = zip(
                key_parts(self.evaluation.classes), self.matches.ap[self.evaluation.selected], strict=True
            )
            values |= {f"ap/{name}": ap for name, ap in aps}
        return flat(values, prefix)

    def to_dict(self) -> dict[str, Any]:
        """The keys that `boxscore evaluate --json` gives for a model."""
        columns = {name: values.tolist() for name, values in self._class_columns().items()}
        counts = self.counts
        return {
            "map": self.map,
            "map_of_kept": self.map_of_kept,
            "coco": self.evaluation.coco,
            "summary": dict(self.evaluation.protocol_summary),
            **({"summary_confidence": rates.confidence} if (rates := self.evaluation.printed_rates) else {}),
            **{name: getattr(counts, name) for name in ("tp", "fp", "fn", "precision", "recall", "f1")},
            "roc_auc": self.roc_auc,
            "image_roc_auc": self.image_roc_auc,
            "mean_image_precision": self.mean_image_precision,
            "ignored": self.ignored,
            "classes": [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)],
            "confusion": self.confusion.to_dict(),
            **shape_facts(self),
        }

    def _class_columns(self) -> dict[str, np.ndarray]:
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
        judged = ranking.group[: self.kept][self.matches.outcome[: self.kept] != IGNORED]
        per_group = np.bincount(judged, minlength=len(ranking.group_keys))
        total = np.bincount(ranking.label[self.hits], 1 / per_group[ranking.group[self.hits]], classes)
        only_false = ranking.group_keys[(per_group > 0) & ~image_level.group_has_objects] % max(classes, 1)
        return ratios(total, image_level.images_with_objects + np.bincount(only_false, minlength=classes))

    def _class_mean(self, values: Floats) -> float:
        return defined_mean(values[self.evaluation.selected])
