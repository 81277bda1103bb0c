"""How far the order of tied scores could move AP."""

from __future__ import annotations

import numpy as np

from metrics.core.arrays import Floats, Ints, running_total
from metrics.detection.matching.matcher import Assignment, Matcher, reachable
from metrics.detection.matching.summary import class_aps, false_positives_before


def class_aps_at_tie_extremes(matcher: Matcher, match: Assignment, iou: float) -> tuple[Floats, Floats]:
    """Each class's AP with its hits last, and first, among the detections that tie with them.

    A tied duplicate cannot get ahead of its hit: it would take the object, and be the hit itself.
    """
    label = matcher.dataset.objects.label[match.hit_objects]
    tie_start = matcher.ranking.tie_start
    tie = np.searchsorted(tie_start, match.hits, side="right")
    first, last = (false_positives_before(matcher, match, tie_start[at], label) for at in (tie - 1, tie))

    # At worst, the objects with the most tied duplicates are hit first, each followed by its duplicates.
    duplicates = _tied_duplicates(matcher, match, iou)
    before = running_total(duplicates[np.lexsort((-duplicates, tie))])
    last -= before[np.searchsorted(tie, tie, side="right")] - before[:-1]
    return class_aps(matcher, match, last), class_aps(matcher, match, first)


def _tied_duplicates(matcher: Matcher, match: Assignment, iou: float) -> Ints:
    """For each hit, the false positives with its score whose best object is the one that it took."""
    ranking, claims = matcher.ranking, matcher.claims(iou)
    hit_of = np.full(len(matcher.dataset.objects), -1)
    hit_of[match.hit_objects] = np.arange(len(match.hits))
    rows = np.flatnonzero((claims.candidates.best >= reachable(iou)) & (hit_of[claims.wanted] >= 0))
    positions, hit = claims.candidates.detection[rows], hit_of[claims.wanted[rows]]
    is_false = np.ones(len(ranking), dtype=bool)
    is_false[match.hits] = is_false[match.ignored] = False
    positions, hit = positions[is_false[positions]], hit[is_false[positions]]
    is_tied = ranking.score[ranking.by_class[positions]] == ranking.score[ranking.by_class[match.hits[hit]]]
    return np.bincount(hit[is_tied], minlength=len(match.hits))
