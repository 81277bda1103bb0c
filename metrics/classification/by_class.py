"""Each class's counts and areas, and their means. Multiclass and multi-label models share them."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from metrics.core.arrays import Floats, Ints, defined_mean, ratio, ratios
from metrics.core.curves import Sweep
from metrics.messages import Notice, examples

AREAS = ("roc_auc", "average_precision")
MEASURES = ("precision", "recall", "f1", *AREAS)


@dataclass(frozen=True, eq=False)
class ClassScores:
    classes: tuple[str, ...]
    tp: Ints
    fp: Ints
    fn: Ints
    sweeps: Mapping[str, Sweep]
    """Empty without scores."""

    @property
    def samples(self) -> Ints:
        return self.tp + self.fn

    @cached_property
    def columns(self) -> dict[str, Floats | Ints]:
        undefined = [math.nan] * len(self.classes)
        return {
            "samples": self.samples,
            "tp": self.tp,
            "fp": self.fp,
            "fn": self.fn,
            "precision": ratios(self.tp, self.tp + self.fp),
            "recall": ratios(self.tp, self.samples),
            "f1": ratios(2 * self.tp, 2 * self.tp + self.fp + self.fn),
            **{key: np.array([getattr(s, key) for s in self.sweeps.values()] or undefined) for key in AREAS},
        }

    @property
    def macro(self) -> dict[str, float]:
        """Every class weighs the same. Undefined values stay out."""
        return {measure: defined_mean(self._for_means(measure)) for measure in MEASURES}

    @property
    def weighted(self) -> dict[str, float]:
        """Every class weighs as much as it has samples."""
        samples = self.samples
        values = {measure: self._for_means(measure) for measure in MEASURES}
        return {key: ratio(np.nansum(v * samples), samples[~np.isnan(v)].sum()) for key, v in values.items()}

    def notices(self, model: str) -> list[Notice]:
        found = []
        if never := [self.classes[at] for at in self._never_predicted]:
            found.append(
                Notice(
                    "class_never_predicted",
                    "{model} never predicts these classes, which count as precision 0 in the means: "
                    "{labels}.",
                    model=model,
                    labels=examples(never),
                )
            )
        if absent := [self.classes[at] for at in np.flatnonzero(self.samples == 0)]:
            found.append(
                Notice(
                    "class_without_samples",
                    "{model}: {count} class with no true rows is left out of the means of recall, AUC and "
                    "AP: {labels}.",
                    "{model}: {count} classes with no true rows are left out of the means of recall, AUC "
                    "and AP: {labels}.",
                    model=model,
                    count=len(absent),
                    labels=examples(absent),
                )
            )
        if (auc := self.macro["roc_auc"]) < 0.5:
            found.append(
                Notice(
                    "auc_below_chance",
                    "{model}: the mean AUC is {auc:.3f}, below chance. Check that each score column is "
                    "named after its own class.",
                    model=model,
                    auc=auc,
                )
            )
        return found

    @property
    def _never_predicted(self) -> Ints:
        return np.flatnonzero((self.tp + self.fp == 0) & (self.samples > 0))

    def _for_means(self, measure: str) -> Floats:
        values = self.columns[measure].astype(float)
        if measure == "precision":
            # Leaving these classes out would reward guessing the largest class.
            values[self._never_predicted] = 0
        return values
