"""Why detections fail, and what each kind of failure costs (TIDE: Bolya et al., ECCV 2020)."""

from __future__ import annotations

from functools import cached_property, partial

import numpy as np

from metrics.core.arrays import Flags, Floats, Ints, stable_order
from metrics.detection.matching.average_precision import average_precisions
from metrics.detection.matching.matcher import Assignment, Matcher, reachable
from metrics.detection.matching.ranking import Kept
from metrics.detection.matching.summary import false_positives_before, false_totals
from metrics.messages import Message

ERROR_TYPES = ("localisation", "class", "duplicate", "background", "both", "miss")
LOCALISATION, CLASS, DUPLICATE, BACKGROUND, BOTH, MISS = range(len(ERROR_TYPES))
NO_ERROR = -1
BACKGROUND_IOU = 0.1
ERROR_NAMES = {
    "localisation": Message("Poor fit"),
    "class": Message("Wrong class"),
    "duplicate": Message("Duplicate"),
    "background": Message("Background"),
    "both": Message("Class and place"),
    "miss": Message("Missed altogether"),
}


class ErrorTypes:
    """The type of every false positive of one match. A higher confidence keeps a prefix, with its types."""

    def __init__(self, matcher: Matcher, match: Assignment, iou: float) -> None:
        self._matcher, self._match = matcher, match
        self.same, self.other = matcher.nearest(iou)
        same, other, threshold = self.same.iou, self.other.iou, reachable(iou)
        # From the last rule to the first, so that the first that fits remains.
        kind = np.full(len(same), BOTH, dtype=np.int8)
        kind[(same <= BACKGROUND_IOU) & (other <= BACKGROUND_IOU)] = BACKGROUND
        kind[same >= threshold] = DUPLICATE
        kind[other >= threshold] = CLASS
        kind[(same >= BACKGROUND_IOU) & (same <= threshold)] = LOCALISATION
        kind[match.hits] = kind[match.ignored] = NO_ERROR
        self.kind: Ints = kind
        """By position."""

    def ranks(self, kind: int, kept: Kept) -> Ints:
        """The kept false positives of one type."""
        ranks = self._matcher.ranking.by_class[self.kind == kind]
        return ranks[self._matcher.ranking.are_kept(ranks, kept)]

    def aimed_at(self, ranks: Ints) -> Ints:
        """The object that gives each of these false positives its type; -1 for background."""
        ranking = self._matcher.ranking
        at = ranking.position(ranking.label[ranks], ranks)
        objects = np.where(np.isin(self.kind[at], (CLASS, BOTH)), self.other.object[at], self.same.object[at])
        return np.where(self.kind[at] == BACKGROUND, -1, objects)

    def misses(self, kept: Kept, unmatched: Flags) -> Flags:
        """The unmatched objects that no kept localisation or class error points at."""
        if not isinstance(kept, np.ndarray):
            return unmatched & (self._first_pointer[0] >= kept)
        missed = unmatched.copy()
        missed[self.aimed_at(np.append(self.ranks(LOCALISATION, kept), self.ranks(CLASS, kept)))] = False
        return missed

    def counts(self, kept: Kept, unmatched: Flags) -> Ints:
        """Shape (types, classes)."""
        false = [self._matcher.count_detections(self.ranks(kind, kept)) for kind in range(MISS)]
        return np.array([*false, self._matcher.count_objects(self.misses(kept, unmatched))])

    @cached_property
    def fixed_aps(self) -> Floats:
        """Shape (types, classes): AP with one type fixed. NaN where no object is left."""
        matcher, match, ranking = self._matcher, self._match, self._matcher.ranking
        truth_label, interpolation = matcher.dataset.objects.label, matcher.protocol.interpolation
        unmatched = matcher.counted.copy()
        unmatched[match.hit_objects] = False
        first_rank, first_kind = self._first_pointer
        aps, totals = [], false_totals(matcher, match)
        for kind in range(len(ERROR_TYPES)):
            label, position = truth_label[match.hit_objects], match.hits
            gained = np.flatnonzero(unmatched & (first_kind == kind))
            if len(gained):
                label = np.append(label, truth_label[gained])
                position = np.append(position, ranking.position(truth_label[gained], first_rank[gained]))
                order = stable_order(label.astype(np.int64) * (len(ranking) + 1) + position)
                label, position = label[order], position[order]
            removed = np.flatnonzero(self.kind == kind)
            false_before = false_positives_before(matcher, match, position, label)
            false_before -= np.searchsorted(removed, position)
            false_before += np.searchsorted(removed, ranking.class_start)[label]
            objects = matcher.object_counts
            if kind == MISS:
                objects = objects - matcher.count_objects(self.misses(len(ranking), unmatched))
            left = partial(np.subtract, totals, np.diff(np.searchsorted(removed, ranking.class_start)))
            aps.append(average_precisions(label, false_before, objects, interpolation, left))
        return np.array(aps)

    @cached_property
    def _first_pointer(self) -> tuple[Ints, Ints]:
        """By object: the rank and type of the top-scoring localisation or class error that points at it."""
        ranking, objects = self._matcher.ranking, len(self._matcher.dataset.objects)
        first = np.full(objects, len(ranking), dtype=ranking.by_class.dtype)
        first_kind = np.full(objects, NO_ERROR, dtype=np.int8)
        for kind, nearest in ((LOCALISATION, self.same), (CLASS, self.other)):
            positions = np.flatnonzero(self.kind == kind)
            before = first.copy()
            np.minimum.at(first, nearest.object[positions], ranking.by_class[positions])
            first_kind[first < before] = kind
        return first, first_kind
