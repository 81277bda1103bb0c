"""Where the model that leads in one metric is behind another."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from metrics.core.fields import Slice
from metrics.detection.analysis.object_groups import by_size
from metrics.detection.point_result import PointResult
from metrics.detection.subsets.images import image_fields
from metrics.detection.subsets.scorers import METRICS, TRACK_METRICS, scorer_of
from metrics.detection.tracking.result import tracking_of

Kind = Literal["metric", "size", "class", "slice"]

LEAST_GAP = 0.005
LEAST_SUPPORT = 10
"""The images of a class or a slice, or the objects of a size. Of fewer, some reverse by chance alone."""


@dataclass(frozen=True)
class Reversal:
    """`rival` has `value` where the leader has `leader_value`. It is an observation, not a test."""

    kind: Kind
    name: str
    """A metric's key, a size band, a class or `FIELD=VALUE`."""
    metric: str
    rival: str
    value: float
    leader_value: float


def reversals(points: Mapping[str, PointResult], leader: str, metric: str) -> list[Reversal]:
    """In another metric, then on a size, a class or a slice; within a kind, the weightiest first."""
    slices = _useful_slices(points[leader])
    measured = {name: _measures(point, metric, slices) for name, point in points.items()}
    own, found = measured.pop(leader), []
    for key, (value, support) in own.items():
        rivals = {name: each[key][0] for name, each in measured.items() if key in each}
        ahead = {name: other for name, other in rivals.items() if other - value >= LEAST_GAP}
        if ahead and support >= LEAST_SUPPORT:
            rival = max(ahead, key=ahead.__getitem__)
            weight = 0 if key[0] == "metric" else (ahead[rival] - value) * math.sqrt(support)
            found.append((-weight, Reversal(*key, rival, ahead[rival], value)))
    kinds = ["metric", "size", "class", "slice"]
    return [each for _, each in sorted(found, key=lambda item: (kinds.index(item[1].kind), item[0]))]


def vanishing_lead(leader: PointResult, rival: PointResult, metric: str) -> tuple[str, float, float] | None:
    """The largest slice where under a third of the lead is left, short of a reversal; and both values."""
    slices, first, second = _useful_slices(leader), scorer_of(leader, metric), scorer_of(rival, metric)
    subsets, weights = [each.chosen for each in slices], first.image_weights
    ahead, behind = first.values(subsets), second.values(subsets)
    support = np.array([np.count_nonzero(weights[chosen]) for chosen in subsets])
    is_level = (ahead - behind > -LEAST_GAP) & (ahead - behind < (first.whole[0] - second.whole[0]) / 3)
    if (support * is_level).max(initial=0) < LEAST_SUPPORT:
        return None
    at = int((support * is_level).argmax())
    return slices[at].scope, float(ahead[at]), float(behind[at])


def _useful_slices(point: PointResult) -> list[Slice]:
    fields = image_fields(point.evaluation.dataset)
    return fields.slices(field.name for field in fields.useful)


def _measures(
    point: PointResult, metric: str, slices: list[Slice]
) -> dict[tuple[Kind, str, str], tuple[float, float]]:
    """By kind, name and metric: the value, and how much it rests on."""
    evaluation, scorer = point.evaluation, scorer_of(point, metric)
    overall = {"map": point.map, "ap50_95": evaluation.averages["AP"]}
    measures: dict[tuple[Kind, str, str], tuple[float, float]] = {
        ("metric", key, key): (overall[key] if key in overall else getattr(point.counts, key), LEAST_SUPPORT)
        for key in METRICS
    }
    for key in TRACK_METRICS if metric in TRACK_METRICS else ():
        measures["metric", key, key] = tracking_of(point)[key], LEAST_SUPPORT
    if evaluation.dataset.in_pixels:
        objects = by_size(evaluation.matcher).recall(point)
        bands = [band.name for band in evaluation.protocol.size_bands]
        for band, count, recall in zip(bands, objects["objects"], objects["recall"], strict=True):
            if metric in overall:
                measures["size", band, "ap50_95"] = evaluation.ap_of_size(band), count
            else:
                measures["size", band, "recall"] = recall, count
    if len(scorer.classes) > 1:
        for name, value, images in zip(scorer.classes, scorer.whole[1], scorer.class_images, strict=True):
            measures["class", name, metric] = float(value), images
    weights = scorer.image_weights
    for each, value in zip(slices, scorer.values([each.chosen for each in slices]).tolist(), strict=True):
        measures["slice", each.scope, metric] = value, int(np.count_nonzero(weights[each.chosen]))
    return measures
