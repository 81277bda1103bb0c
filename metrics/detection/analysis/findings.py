"""The few things most worth knowing about a model, as sentences."""

from __future__ import annotations

import math
import weakref
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from threading import Lock
from typing import Literal

import numpy as np
from cachetools import LRUCache, cached

from metrics.core.thresholds import BEST_F1, Goal
from metrics.detection.analysis.errors import ERROR_TYPES
from metrics.detection.analysis.object_groups import by_size
from metrics.detection.point_result import PointResult
from metrics.detection.subsets.scorers import default_metric, metric_name
from metrics.detection.subsets.weak_spots import weak_spots
from metrics.detection.tracking.missed import never_found
from metrics.detection.tracking.result import tracking_of
from metrics.detection.tracking.tracks import are_trackers, has_tracks
from metrics.messages import Message

ENOUGH_OBJECTS = 10
"""A class with fewer is called the weakest only where no class has this many."""
REMEMBERED_SEARCHES = 2000
_MISTAKES = dict(
    zip(
        ERROR_TYPES,
        (
            Message("detections that fit their object poorly"),
            Message("detections with the wrong class"),
            Message("second detections of one object"),
            Message("detections where there is no object"),
            Message("detections with both the wrong class and a poor fit"),
            Message("objects that the model misses altogether"),
        ),
        strict=True,
    )
)


@dataclass(frozen=True)
class Finding:
    kind: Literal["error", "class", "confusion", "size", "threshold", "counts", "slice", "tracks"]
    message: Message
    about: tuple[str, ...] = ()
    """The error type, the classes or the slice's fields, for a link to the evidence."""


def findings(point: PointResult, goal: Goal = BEST_F1) -> list[Finding]:
    """Up to five, as far as the data support them. The advised threshold serves `goal`."""
    finders: tuple[Callable[[PointResult], Finding | None], ...] = (
        _tracker_scores,
        _never_found,
        _weak_spot,
        _costliest_error,
        _weakest_class,
        _main_confusion,
        partial(_best_threshold, goal=goal),
        _size_gap,
        _counts,
    )
    return [finding for find in finders if (finding := find(point))][:5]


def _tracker_scores(point: PointResult) -> Finding | None:
    if not (are_trackers([point.evaluation.dataset]) and point.counts.tp + point.counts.fn):
        return None
    message = Message(
        "As a tracker it has HOTA {hota:.3f}, and it gives an object a new identity {count:,} time.",
        "As a tracker it has HOTA {hota:.3f}, and it gives an object a new identity {count:,} times.",
        hota=tracking_of(point)["hota"],
        count=tracking_of(point)["id_switches"],
    )
    return Finding("tracks", message, ("scores",))


def _never_found(point: PointResult) -> Finding | None:
    message = has_tracks(point.evaluation.dataset) and never_found(point)
    return Finding("tracks", message, ("timelines",)) if message else None


def _search_key(point: PointResult) -> Hashable:
    # The search is by far the slowest finding, and one in mAP does not depend on the confidence.
    return (
        weakref.ref(point.evaluation),
        point.iou,
        None if default_metric(point) == "map" else (point.confidence, *point.thresholds.items()),
    )


@cached(LRUCache(REMEMBERED_SEARCHES), key=_search_key, lock=Lock())
def _weak_spot(point: PointResult) -> Finding | None:
    spots = weak_spots(point, most=1)
    return Finding("slice", spots[0].message, tuple(dict(spots[0].where))) if spots else None


def _costliest_error(point: PointResult) -> Finding | None:
    costs = np.nan_to_num(point.error_costs)
    if not costs.max() > 0:
        return None
    kind = ERROR_TYPES[int(costs.argmax())]
    message = Message(
        "The costliest mistakes are {mistakes}. Without them, {metric} would be {cost:.3f} higher.",
        mistakes=_MISTAKES[kind],
        metric=metric_name("map", point.evaluation.protocol, point.iou),
        cost=costs.max(),
    )
    return Finding("error", message, (kind,))


def _weakest_class(point: PointResult) -> Finding | None:
    ap, objects = point.matches.ap, point.evaluation.matcher.object_counts
    scored = point.evaluation.selected & ~np.isnan(ap)
    if scored.sum() < 2:
        return None
    sizeable = scored & (objects >= ENOUGH_OBJECTS)
    weakest = int(np.where(sizeable if sizeable.any() else scored, ap, np.inf).argmin())
    name = point.evaluation.dataset.classes[weakest]
    values = {"name": name, "ap": ap[weakest], "count": objects[weakest]}
    if ap[scored].min() < ap[weakest]:
        message = Message(
            "Of the classes with {enough} objects or more, the weakest is “{name}”: its average "
            "precision (AP) is {ap:.3f}, on {count:,} object.",
            "Of the classes with {enough} objects or more, the weakest is “{name}”: its average "
            "precision (AP) is {ap:.3f}, on {count:,} objects.",
            enough=ENOUGH_OBJECTS,
            **values,
        )
    else:
        message = Message(
            "The weakest class is “{name}”: its average precision (AP) is {ap:.3f}, on {count:,} object.",
            "The weakest class is “{name}”: its average precision (AP) is {ap:.3f}, on {count:,} objects.",
            **values,
        )
    return Finding("class", message, (name,))


def _main_confusion(point: PointResult) -> Finding | None:
    matrix = point.confusion
    cells = matrix.mix_ups(np.flatnonzero(point.evaluation.selected).tolist())
    if not len(cells):
        return None
    row, column = matrix.rows[cells[0]], matrix.columns[cells[0]]
    confused, objects = matrix.values[cells[0]], point.evaluation.matcher.object_counts[row]
    if confused == 1 and objects >= ENOUGH_OBJECTS:
        return None  # One slip among many is no pattern, and would crowd out a finding that is.
    message = Message(
        "The main confusion is “{truth}” mistaken for “{predicted}”, "
        "in {confused:,} of its {count:,} object.",
        "The main confusion is “{truth}” mistaken for “{predicted}”, "
        "in {confused:,} of its {count:,} objects.",
        truth=matrix.classes[row],
        predicted=matrix.classes[column],
        confused=confused,
        count=objects,
    )
    return Finding("confusion", message, (matrix.classes[row], matrix.classes[column]))


def _best_threshold(point: PointResult, goal: Goal) -> Finding | None:
    if not (point.matches.best_f1.met and point.evaluation.dataset.has_scores):
        return None
    return Finding("threshold", _advice(point, goal))


def _advice(point: PointResult, goal: Goal) -> Message:
    advice = point.matches.advice(goal)
    if advice.counts is None and not math.isnan(advice.threshold_on_these):
        return Message("No confidence can promise {goal} on new images.", goal=_goal_name(goal))
    if advice.counts is None:
        return Message("No confidence meets the goal of {goal}.", goal=_goal_name(goal))
    threshold = point.matches.sweep.shortest_threshold(advice.threshold)
    if goal == BEST_F1 and math.isclose(advice.f1, point.counts.f1):
        return Message(
            "The present confidence already best balances false alarms and misses: F1 is {now:.3f}.",
            now=point.counts.f1,
        )
    if goal == BEST_F1:
        return Message(
            "A confidence threshold of {threshold} best balances false alarms and misses: "
            "F1 would be {best:.3f}, and is {now:.3f} now.",
            best=advice.f1,
            threshold=threshold,
            now=point.counts.f1,
        )
    return Message(
        "For {goal}, use confidence {threshold}: precision is then {precision:.3f} and recall {recall:.3f}.",
        goal=_goal_name(goal),
        threshold=threshold,
        precision=advice.counts.precision,
        recall=advice.counts.recall,
    )


def _goal_name(goal: Goal) -> Message:
    return {
        "f_beta": Message("the best F-beta with beta {target:g}", target=goal.target),
        "precision": Message("a precision of {target:g} or more", target=goal.target),
        "recall": Message("a recall of {target:g} or more", target=goal.target),
        "false_positives": Message("at most {target:g} false positives per image", target=goal.target),
        "count": Message("the least error in objects per image"),
        "cost": Message(
            "the lowest cost, at {fp:g} a false positive and {fn:g} a miss", fp=goal.fp_cost, fn=goal.fn_cost
        ),
    }[goal.kind]


def _size_gap(point: PointResult) -> Finding | None:
    if not point.evaluation.dataset.in_pixels:
        return None
    size = by_size(point.evaluation.matcher)
    objects, found = size.counts(point)
    recall = {at: found[at] / objects[at] for at in np.flatnonzero(objects >= ENOUGH_OBJECTS).tolist()}
    if not recall or max(recall.values()) - min(recall.values()) < 0.05:
        return None
    bands = point.evaluation.protocol.size_bands
    worst, best = min(recall, key=recall.__getitem__), max(recall, key=recall.__getitem__)
    message = Message(
        "The model finds {low:.0%} of the {worst} objects, but {high:.0%} of the {best} ones.",
        low=recall[worst],
        worst=bands[worst].word,
        high=recall[best],
        best=bands[best].word,
    )
    return Finding("size", message)


def _counts(point: PointResult) -> Finding:
    counts = point.counts
    message = Message(
        "The model finds {tp:,} of {count:,} object, with {rate:.2f} false positives per image.",
        "The model finds {tp:,} of {count:,} objects, with {rate:.2f} false positives per image.",
        tp=counts.tp,
        count=counts.tp + counts.fn,
        rate=point.false_positives_per_image,
    )
    return Finding("counts", message)
