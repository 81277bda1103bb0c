"""The precision and recall that Ultralytics prints: class means, at one confidence of its own choosing."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from metrics.core.arrays import Flags
from metrics.detection.matching.matcher import Matcher

CONFIDENCES = np.linspace(0, 1, 1000)
_WINDOW = 101


class PrintedRates(NamedTuple):
    precision: float
    recall: float
    confidence: float


def at_smoothed_best_f1(matcher: Matcher, selected: Flags) -> PrintedRates:
    """At IoU 0.5, where the moving mean of the classes' mean F1 first peaks."""
    labels = np.flatnonzero(selected & (matcher.object_counts > 0))
    if not (len(labels) and matcher.dataset.has_scores):
        return PrintedRates(math.nan, math.nan, math.nan)
    ranking = matcher.ranking
    is_hit = np.zeros(len(ranking), dtype=bool)
    is_hit[matcher.match(0.5).hits] = True
    precision, recall = np.zeros((2, len(labels), len(CONFIDENCES)))
    for row, label in enumerate(labels):
        own = slice(ranking.class_start[label], ranking.class_start[label + 1])
        hits, scores = np.cumsum(is_hit[own]), ranking.score[ranking.by_class[own]]
        if len(hits):
            precision[row] = np.interp(-CONFIDENCES, -scores, hits / np.arange(1, len(hits) + 1), left=1)
            recall[row] = np.interp(-CONFIDENCES, -scores, hits / matcher.object_counts[label], left=0)
    f1 = (2 * precision * recall / (precision + recall + 1e-16)).mean(axis=0)
    smooth = np.convolve(np.pad(f1, _WINDOW // 2, mode="edge"), np.ones(_WINDOW) / _WINDOW, mode="valid")
    best = smooth.argmax()
    return PrintedRates(
        float(precision[:, best].mean()), float(recall[:, best].mean()), float(CONFIDENCES[best])
    )
