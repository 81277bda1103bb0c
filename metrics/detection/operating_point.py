"""What `Evaluation.at` gives: a point's result, with the documented tables and analyses."""

from __future__ import annotations

from typing import Any, Literal, get_args

import numpy as np

from metrics.core import lazy_pandas as pd
from metrics.core.display import as_html, flat, key_parts, shown
from metrics.core.estimates import estimate
from metrics.core.thresholds import Advice, Goal
from metrics.core.uncertainty import Interval
from metrics.detection.analysis.box_table import box_table
from metrics.detection.analysis.errors import ERROR_TYPES
from metrics.detection.analysis.shape_errors import box_only_columns, keypoint_rows, shape_facts
from metrics.detection.point_result import PointResult
from metrics.detection.subsets.scorers import scorer_of
from metrics.detection.subsets.slices import slice_rows, slices_of
from metrics.detection.subsets.weak_spots import WeakSpot, weak_spots
from metrics.detection.summary_rows import SummaryRow
from metrics.detection.tracking.result import Tracking, tracking_of
from metrics.detection.tracking.timelines import EventKind, events, true_timelines


class OperatingPoint(PointResult):
    """One model at one IoU and one confidence. Undefined values are NaN."""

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
        return OperatingPoint, (self.evaluation, self.iou, self.confidence, self.thresholds)

    def advice(self, goal: Goal) -> Advice:
        """The confidence that serves the goal best at this IoU, over the pooled classes."""
        return self.matches.advice(goal)

    def class_advice(self, goal: Goal) -> dict[str, Advice]:
        """The same for each class alone."""
        return self.matches.class_advice(goal)

    def interval(self, metric: str = "map", *, seed: int = 0) -> Interval:
        """The 95% interval of `map`, `ap50_95`, `precision`, `recall` or `f1`; NaN with too few images.

        For one class, ask `result.only([name]).at(…)`.
        """
        return estimate(scorer_of(self, metric), seed=seed).overall.interval

    def slices(self, *fields: str, interval_of: str | None = None) -> pd.DataFrame:
        """A row for each value of the fields, or of every useful one, with its size and its five metrics.

        `interval_of` names a metric, whose 95% interval becomes the columns `low` and `high`.
        """
        slices = slices_of(self.evaluation.dataset, fields or self.evaluation.fields)
        return pd.DataFrame(slice_rows(self, slices, interval_of=interval_of))

    def weak_spots(self, metric: str | None = None) -> list[WeakSpot]:
        """Up to three slices where the model is clearly worse than elsewhere, the clearest first."""
        return weak_spots(self, metric)

    def curve(
        self, name: Literal["pr", "roc", "image_roc", "froc", "miss_rate", "confidence"]
    ) -> pd.DataFrame:
        """Every point of a pooled curve, with the `score` that gives it. It is empty without scores."""
        matches = self.matches
        if name == "pr":
            table = matches.pr_curve.to_frame("recall", "precision").assign(envelope=matches.pr_envelope.y)
        elif name in ("roc", "image_roc"):
            sweep = matches.sweep if name == "roc" else self.evaluation.image_sweep
            table = sweep.roc_curve.to_frame("fpr", "tpr")
        elif name == "froc":
            table = matches.froc_curve.to_frame("false_positives_per_image", "recall")
        elif name == "miss_rate":
            table = matches.miss_rate_curve.to_frame("false_positives_per_image", "miss_rate")
        elif name == "confidence":
            sweep = matches.sweep
            table = sweep.pr_curve.to_frame("recall", "precision").assign(
                f1=sweep.f1, tp=sweep.tp, fp=sweep.fp
            )
        else:
            raise ValueError(
                f"There is no curve named {name!r}. Choose from pr, roc, image_roc, froc, miss_rate, "
                "confidence."
            )
        return table if self._matcher.dataset.has_scores else table[:0]

    @property
    def error_types(self) -> pd.DataFrame:
        """A row per TIDE type: its `count` among the kept detections, and its `cost` in mAP, from all."""
        errors, selected = self.matches.errors, self.evaluation.selected
        counts = errors.counts(self.kept, self.is_missed)[:, selected].sum(axis=1)
        return pd.DataFrame({"type": ERROR_TYPES, "count": counts, "cost": self.error_costs})

    def class_errors(self, measure: Literal["count", "cost"] = "count") -> pd.DataFrame:
        """A row per class and a column per type. A class error counts under the predicted class."""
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
        table = pd.DataFrame(self.class_columns())
        rows = SummaryRow("ap50", iou=0.5), SummaryRow("ap75", iou=0.75), SummaryRow("ap50_95")
        for position, row in enumerate(rows, start=4):
            aps = self.evaluation.summary.values(row)[:, self.evaluation.selected]
            table.insert(position, row.name, aps.mean(axis=0))
        return table

    def box_only(self) -> pd.DataFrame:
        """Objects whose box is found and shape is not: `image`, `name`, `score`, `box_iou`, `iou`."""
        return pd.DataFrame(box_only_columns(self))

    def keypoint_errors(self) -> pd.DataFrame:
        """A row per class and keypoint, over the matched objects on which it is `labelled`.

        `distance` is the median in pixels, `similarity` the mean of its term in OKS, and `found` the
        share of those terms that reach 0.5. It is empty for another geometry.
        """
        return pd.DataFrame(keypoint_rows(self))

    def boxes(self) -> pd.DataFrame:
        """A row for each detection, in the order given, and then for each object.

        The columns are `kind`, `image`, `name`, `x1 y1 x2 y2`, `score`, `outcome`, `partner` (the index of
        the row that it matches, or that its error is aimed at), their `iou`, and `error_type`.
        """
        return box_table(self)

    @property
    def tracking(self) -> Tracking:
        """HOTA, MOTA, IDF1 and their counts, where both sides have tracks."""
        return tracking_of(self)

    def tracks(self) -> pd.DataFrame:
        """A row for each of the truth's tracks, the most missed first. A plain detector has them too."""
        return true_timelines(self).table()

    def events(self, kind: EventKind = "gaps") -> pd.DataFrame:
        """The `gaps`, or a tracker's `ghosts`, `switches` or `fragments`, the longest first."""
        if kind not in get_args(EventKind):
            raise ValueError(f"There are no {kind!r}. Choose from {', '.join(get_args(EventKind))}.")
        lines, first, last = events(self, kind)
        return pd.DataFrame(lines.runs(first, last))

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
        columns = {name: values.tolist() for name, values in self.class_columns().items()}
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
            "log_average_miss_rate": self.log_average_miss_rate,
            "mean_image_precision": self.mean_image_precision,
            "ignored": self.ignored,
            **({"thresholds": self.thresholds} if self.thresholds else {}),
            "classes": [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)],
            "confusion": self.confusion.to_dict(),
            **shape_facts(self),
        }
