"""From a tracker's counts to its scores. Counts add over frames and videos, and scores do not."""

from __future__ import annotations

from collections.abc import Callable, Mapping

import numpy as np

from metrics.core.arrays import Floats, ratios

HOTA_IOUS = np.arange(0.05, 0.99, 0.05)
"""Written as TrackEval writes them, whose last bits decide an overlap that sits on one."""

Counts = Mapping[str, Floats]
"""HOTA's three have a last axis for the thresholds. The others have one of length 1."""


def deta_curve(counts: Counts) -> Floats:
    return ratios(counts["hota_tp"], counts["objects"] + counts["detections"] - counts["hota_tp"])


def assa_curve(counts: Counts) -> Floats:
    return counts["association"] / np.maximum(counts["hota_tp"], 1)


def hota_curve(counts: Counts) -> Floats:
    return np.sqrt(deta_curve(counts) * assa_curve(counts))


def loca_curve(counts: Counts) -> Floats:
    """1 at a threshold that no match reaches, as in TrackEval; undefined where there is no match at all."""
    matches = counts["hota_tp"]
    without = np.where(matches.any(axis=-1, keepdims=True), 1, np.nan)
    return np.where(matches > 0, ratios(counts["hota_overlap"], matches), without)


SCORES: dict[str, Callable[[Counts], Floats]] = {
    "hota": hota_curve,
    "deta": deta_curve,
    "assa": assa_curve,
    "loca": loca_curve,
    "mota": lambda each: ratios(2 * each["tp"] - each["detections"] - each["id_switches"], each["objects"]),
    "motp": lambda each: ratios(each["overlap"], each["tp"]),
    "idf1": lambda each: ratios(2 * each["identity_tp"], each["objects"] + each["detections"]),
}


def curve_of(name: str, counts: Counts) -> Floats:
    """Undefined without objects."""
    return np.where(counts["objects"] > 0, SCORES[name](counts), np.nan)
