"""Every detection and object as a row, for analyses that the product does not offer."""

from __future__ import annotations

import numpy as np

from metrics.core import lazy_pandas as pd
from metrics.core.arrays import Ints
from metrics.detection.analysis.errors import ERROR_TYPES, MISS
from metrics.detection.dataset import Boxes
from metrics.detection.matching.matcher import FALSE, HIT
from metrics.detection.point_result import PointResult

_NONE = -1


def box_table(point: PointResult) -> pd.DataFrame:
    """Detections in the order given, then objects. `partner` is the index of another row."""
    matcher, errors = point.evaluation.matcher, point.matches.errors
    found, truth, source = matcher.dataset.predictions, matcher.dataset.objects, matcher.ranking.source
    first, count = len(found), len(found) + len(truth)
    outcome, error = np.full(count, "over_cap", dtype=object), np.full(count, None, dtype=object)
    partner, iou = np.full(count, _NONE), np.full(count, np.nan)

    def link(ranks: Ints, objects: Ints, *, both_ways: bool) -> None:
        rows = source[ranks]
        partner[rows], iou[rows] = first + objects, matcher.measure(ranks, objects)
        if both_ways:
            partner[first + objects], iou[first + objects] = rows, iou[rows]

    judged = point.matches.outcome[point.kept_ranks]
    outcome[source] = "below_confidence"
    outcome[source[point.kept_ranks]] = np.select([judged == HIT, judged == FALSE], ["tp", "fp"], "ignored")
    outcome[first:] = np.select([point.is_missed, matcher.counted], ["fn", "tp"], "ignored")
    pointers = []
    for kind, name in enumerate(ERROR_TYPES[:MISS]):
        ranks = errors.ranks(kind, point.kept)
        error[source[ranks]] = name
        objects = errors.aimed_at(ranks)
        link(ranks[objects >= 0], objects[objects >= 0], both_ways=False)
        if name in ("localisation", "class"):
            pointers.append(ranks)
    # A missed object takes the type of the most confident error that is aimed at it.
    ranks = np.sort(np.concatenate(pointers))
    objects, earliest = np.unique(errors.aimed_at(ranks), return_index=True)
    ranks, objects = ranks[earliest][point.is_missed[objects]], objects[point.is_missed[objects]]
    error[first:][point.is_missed] = ERROR_TYPES[MISS]
    error[first + objects] = error[source[ranks]]
    link(ranks, objects, both_ways=True)
    link(point.hits, point.hit_objects, both_ways=True)

    sides: list[Boxes] = [found, truth]
    image, label, corners = (
        np.concatenate([getattr(side, key) for side in sides]) for key in ("image", "label", "corners")
    )
    scores = found.score if matcher.dataset.has_scores else np.full(first, np.nan)
    table = pd.DataFrame(
        {
            "kind": np.repeat(["detection", "object"], [first, len(truth)]),
            "image": np.array(matcher.dataset.images, dtype=object)[image],
            "name": np.array([*matcher.dataset.classes, None], dtype=object)[label],
            **dict(zip(("x1", "y1", "x2", "y2"), corners.T, strict=True)),
            "score": np.append(scores, np.full(len(truth), np.nan)),
            "outcome": outcome,
            "partner": pd.arrays.IntegerArray(partner, partner == _NONE),
            "iou": iou,
            "error_type": error,
        }
    )
    return table[np.append(point.evaluation.selected, True)[label]]
