"""One model's pixels at one threshold."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from metrics.core import lazy_pandas as pd
from metrics.core.arrays import Flags, Floats, Ints, defined_mean, defined_means, ratio, ratios
from metrics.core.confusion import ConfusionMatrix
from metrics.core.curves import Counts
from metrics.core.display import as_html, key_parts, shown
from metrics.core.unique_names import unlike_any
from metrics.segmentation.counts import NO_CLASS, PixelCounts, PixelData

DEFAULT_THRESHOLD = 0.5
CLASS_MEASURES = ("iou", "dice", "precision", "recall")


class Totals(NamedTuple):
    """Pixels by class, along the last axis."""

    tp: Floats
    truth: Floats
    predicted: Floats

    @property
    def iou(self) -> Floats:
        return ratios(self.tp, self.truth + self.predicted - self.tp)

    @property
    def dice(self) -> Floats:
        return ratios(2 * self.tp, self.truth + self.predicted)

    @property
    def precision(self) -> Floats:
        return ratios(self.tp, self.predicted)

    @property
    def recall(self) -> Floats:
        return ratios(self.tp, self.truth)

    @property
    def accuracy(self) -> Floats:
        return ratios(self.tp.sum(axis=-1), self.truth.sum(axis=-1))


class EdgeShares(NamedTuple):
    """How much lies at the truth's boundaries."""

    of_errors: float
    of_pixels: float


@dataclass(frozen=True, eq=False)
class PixelScores:
    data: PixelData
    name: str
    threshold: float = DEFAULT_THRESHOLD

    def __repr__(self) -> str:
        return f"<{self.name}: mIoU {shown(self.miou)} on {len(self.data.images):,} images>"

    def _repr_html_(self) -> str:
        return as_html(self, self.per_class)

    @property
    def counts(self) -> PixelCounts:
        return self.data.models[self.name]

    @property
    def is_binary(self) -> bool:
        return len(self.data.classes) == 2

    @property
    def has_scores(self) -> bool:
        return self.counts.scores != "none"

    @cached_property
    def predicted(self) -> Ints:
        return self.counts.predicted_at(self.threshold)

    @cached_property
    def by_image(self) -> Totals:
        """Each of shape (images, classes)."""
        counts, shape = self.counts, (len(self.data.images), len(self.data.classes))

        def total(label: Ints, rows: Flags | slice) -> Floats:
            cells = counts.image[rows].astype(np.int64) * shape[1] + label[rows]
            return np.bincount(cells, counts.pixels[rows], math.prod(shape)).astype(float).reshape(shape)

        return Totals(
            total(counts.truth, counts.truth == self.predicted),
            total(counts.truth, slice(None)),
            total(self.predicted, self.predicted != NO_CLASS),
        )

    @cached_property
    def totals(self) -> Totals:
        return Totals(*(each.sum(axis=0) for each in self.by_image))

    @property
    def miou(self) -> float:
        return defined_mean(self.totals.iou)

    @property
    def baseline_accuracy(self) -> float:
        """Of always guessing the largest class."""
        return ratio(self.totals.truth.max(), self.totals.truth.sum())

    def class_mean(self, measure: str) -> float:
        return defined_mean(getattr(self.totals, measure))

    @property
    def object_counts(self) -> Counts:
        """Of class 1, where there are two."""
        tp, truth, predicted = (int(each[1]) for each in self.totals)
        return Counts(tp, predicted - tp, truth - tp, int(self.totals.truth[0]) - predicted + tp)

    @property
    def areas(self) -> tuple[float, float]:
        """ROC AUC and AP, where there are two classes. A mask is a model with two scores."""
        return self.counts.areas or (self.counts.sweep.roc_auc, self.counts.sweep.average_precision)

    @property
    def best_threshold(self) -> float:
        """Where Dice peaks, of a binary model with scores. Any other keeps its threshold."""
        if not (self.is_binary and self.has_scores and self.counts.sweep.positives):
            return self.threshold
        sweep = self.counts.sweep
        return sweep.shortest_threshold(float(sweep.thresholds[np.nanargmax(sweep.f1)]))

    def summary(self) -> dict[str, float]:
        totals = self.totals
        found = {
            "miou": self.miou,
            "mean_dice": defined_mean(totals.dice),
            "pixel_accuracy": float(totals.accuracy),
            "mean_accuracy": defined_mean(totals.recall),
            "frequency_weighted_iou": ratio(np.nansum(totals.truth * totals.iou), totals.truth.sum()),
            "mean_image_miou": defined_mean(defined_means(self.by_image.iou)),
        }
        if not self.is_binary:
            return found
        own = {key: float(getattr(totals, key)[1]) for key in ("dice", "iou", "precision", "recall")}
        own["mean_image_dice"] = defined_mean(self.by_image.dice[:, 1])
        own["roc_auc"], own["average_precision"] = self.areas
        return own | found | vars(self.object_counts)

    def class_rows(self) -> list[dict[str, Any]]:
        columns = {key: getattr(self.totals, key).tolist() for key in CLASS_MEASURES}
        columns["pixels"] = self.totals.truth.astype(int).tolist()
        return [
            {"name": name, **{key: values[at] for key, values in columns.items()}}
            for at, name in enumerate(self.data.classes)
        ]

    @property
    def per_class(self) -> pd.DataFrame:
        return pd.DataFrame(self.class_rows())

    @cached_property
    def image_scores(self) -> Floats:
        """The object's Dice where there are two classes, and else the mIoU."""
        return self.by_image.dice[:, 1] if self.is_binary else defined_means(self.by_image.iou)

    @cached_property
    def wrong_pixels(self) -> Ints:
        """By image."""
        return (self.by_image.truth - self.by_image.tp).sum(axis=1).astype(np.int64)

    @property
    def worst_images(self) -> Ints:
        """Those with nothing to score come last."""
        return np.argsort(self.image_scores, kind="stable")

    @property
    def per_image(self) -> pd.DataFrame:
        """The worst first."""
        columns = {
            "image": self.data.images,
            "dice" if self.is_binary else "miou": self.image_scores,
            "pixel_accuracy": self.by_image.accuracy,
            "wrong_pixels": self.wrong_pixels,
        }
        return pd.DataFrame(columns).iloc[self.worst_images].reset_index(drop=True)

    @property
    def no_class_label(self) -> str:
        return unlike_any("no class", self.data.classes)

    @cached_property
    def confusion(self) -> ConfusionMatrix:
        """The truth is in rows. Predicted values that are no class get a last column, where there are any."""
        classes = self.data.classes
        if (self.predicted == NO_CLASS).any():
            classes = (*classes, self.no_class_label)
        keys = self.counts.truth.astype(np.int64) * len(classes) + self._columns
        cells, cell_of = np.unique(keys, return_inverse=True)
        values = np.bincount(cell_of, self.counts.pixels, len(cells)).astype(np.int64)
        return ConfusionMatrix(classes, False, *np.divmod(cells, len(classes)), values)

    def images_with(self, rows: Sequence[int], columns: Sequence[int]) -> tuple[Ints, Ints]:
        """The images with pixels in these cells of the matrix, the most first; and by image, how many."""
        chosen = np.isin(self.counts.truth, rows) & np.isin(self._columns, columns)
        pixels = np.bincount(self.counts.image[chosen], self.counts.pixels[chosen], len(self.data.images))
        return np.argsort(-pixels, kind="stable")[: np.count_nonzero(pixels)], pixels.astype(np.int64)

    def cells_of(self, image: str) -> list[tuple[int, int, int]]:
        """One image's matrix: each true and predicted class, with its pixels."""
        own = self.counts.image == self.data.images.index(image)
        pairs = np.column_stack([self.counts.truth[own], self.predicted[own]])
        cells, cell_of = np.unique(pairs, axis=0, return_inverse=True)
        pixels = np.bincount(cell_of.ravel(), self.counts.pixels[own]).astype(int).tolist()
        return [(row, column, count) for (row, column), count in zip(cells.tolist(), pixels, strict=True)]

    @property
    def edge_shares(self) -> EdgeShares:
        counts, is_wrong = self.counts, self.counts.truth != self.predicted
        if not counts.knows_edges:
            return EdgeShares(math.nan, math.nan)
        return EdgeShares(
            ratio(counts.at_edges[is_wrong].sum(), counts.pixels[is_wrong].sum()),
            ratio(counts.at_edges.sum(), counts.pixels.sum()),
        )

    def to_flat_dict(self) -> dict[str, float]:
        by_class = zip(key_parts(self.data.classes), self.totals.iou.tolist(), strict=True)
        return self.summary() | {f"iou/{name}": value for name, value in by_class}

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "threshold": self.threshold if self.has_scores else None,
            **self.summary(),
            "errors_at_boundaries": self.edge_shares.of_errors,
            "classes": self.class_rows(),
            "confusion": self.confusion.to_dict(),
        }

    @property
    def _columns(self) -> Ints:
        return np.where(self.predicted == NO_CLASS, len(self.data.classes), self.predicted)
