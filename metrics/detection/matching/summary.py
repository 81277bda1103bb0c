"""AP and recall over a protocol's IoU thresholds, by size and by frequency."""

from __future__ import annotations

from functools import cached_property, partial

import numpy as np

from metrics.core.arrays import Flags, Floats, Ints, defined_mean, ratios, running_total
from metrics.detection.matching.average_precision import average_precisions
from metrics.detection.matching.matcher import Assignment, Matcher
from metrics.detection.matching.ranking import Kept
from metrics.detection.summary_rows import COCO_SUMMARY, SummaryRow


def false_positives_before(matcher: Matcher, match: Assignment, positions: Ints, label: Ints) -> Ints:
    """How many detections of class `label` that are neither hits nor ignored come before each position."""

    def false_up_to(at: Ints) -> Ints:
        return at - np.searchsorted(match.hits, at) - np.searchsorted(match.ignored, at)

    return false_up_to(positions) - false_up_to(matcher.ranking.class_start)[label]


def false_totals(matcher: Matcher, match: Assignment, kept: Kept | None = None) -> Ints:
    """By class: the false positives, of all detections or among the kept ones."""
    ranking = matcher.ranking
    label = np.arange(len(ranking.class_start) - 1)
    ends = ranking.class_start[1:] if kept is None else ranking.position(label, kept)
    return false_positives_before(matcher, match, ends, label)


def class_aps(matcher: Matcher, match: Assignment, false_before: Ints | None = None) -> Floats:
    """`false_before` is for each hit, where they are to be ranked otherwise than they are."""
    label = matcher.dataset.objects.label[match.hit_objects]
    if false_before is None:
        false_before = false_positives_before(matcher, match, match.hits, label)
    totals = partial(false_totals, matcher, match)
    return average_precisions(
        label, false_before, matcher.object_counts, matcher.protocol.interpolation, totals
    )


class SummaryArrays:
    """Arrays of shape (the protocol's IoUs, classes), each computed when first asked for."""

    def __init__(self, matcher: Matcher) -> None:
        self._matcher, self._ious = matcher, matcher.protocol.ious
        self._bands: dict[str, tuple[Floats, Floats]] = {}

    def mean(self, row: SummaryRow, selected: Flags) -> float:
        return defined_mean(self.values(row)[:, selected])

    def values(self, row: SummaryRow) -> Floats:
        """The AP or the recall that the row averages."""
        if row.size is None:
            ap, recalls = self._all_sizes
            recall = recalls[row.limit]
        else:
            if row.size not in self._bands:
                band = self._matcher.protocol.size_band(row.size)
                self._bands[row.size] = self._band(band.low, band.high)
            ap, recall = self._bands[row.size]
        values = ap if row.quantity == "ap" else recall
        if not self._matcher.dataset.has_scores and (row.quantity == "ap" or row.limit):
            values = values * np.nan
        if row.frequency:
            values = np.where(
                self._matcher.dataset.class_fields.get("frequency") == row.frequency, values, np.nan
            )
        return values if row.iou is None else values[[self._ious.index(row.iou)]]

    @cached_property
    def _all_sizes(self) -> tuple[Floats, dict[int | None, Floats]]:
        """AP, and the recall by the limit on detections per image and class."""
        matcher, ranking = self._matcher, self._matcher.ranking
        limits = {row.limit for row in (*COCO_SUMMARY, *matcher.protocol.summary)}
        ap, recalls = self._undefined(), {limit: self._undefined() for limit in limits}
        for step, threshold in enumerate(self._ious):
            match = matcher.match(threshold)
            place = ranking.place_in_group[ranking.by_class[match.hits]]
            for limit, recall in recalls.items():
                found = matcher.count_objects(match.hit_objects[place < (limit or np.inf)])
                recall[step] = ratios(found, matcher.object_counts)
            ap[step] = class_aps(matcher, match)
        return ap, recalls

    def _band(self, low: float, high: float) -> tuple[Floats, Floats]:
        """AP and recall in one size band; NaN where the boxes are not in pixels."""
        matcher, truth = self._matcher, self._matcher.dataset.objects
        areas = matcher.geometry.object_area
        counted = matcher.counted & (areas >= low) & (areas <= high)
        ap, recall = self._undefined(), self._undefined()
        if not (matcher.dataset.in_pixels and counted.any()):
            return ap, recall
        objects = matcher.count_objects(counted)
        class_start = matcher.ranking.class_start
        # An unmatched detection is false only if its own size lies in the band.
        own, ranking = matcher.geometry.detection_area, matcher.ranking
        in_band = ((own >= low) & (own <= high)).take(ranking.source).take(ranking.by_class)
        in_band_before = running_total(in_band)
        for step, threshold in enumerate(self._ious):
            match = matcher.match(threshold, counted)
            label = truth.label[match.hit_objects]
            hits_before, ignored = running_total(in_band[match.hits]), match.ignored[in_band[match.ignored]]
            at_start = in_band_before[class_start] - np.searchsorted(ignored, class_start)
            at_start -= hits_before[np.searchsorted(match.hits, class_start)]
            at_hits = in_band_before[match.hits] - np.searchsorted(ignored, match.hits) - hits_before[:-1]
            interpolation, totals = matcher.protocol.interpolation, partial(np.diff, at_start)
            ap[step] = average_precisions(label, at_hits - at_start[label], objects, interpolation, totals)
            recall[step] = ratios(matcher.count_objects(match.hit_objects), objects)
        return ap, recall

    def _undefined(self) -> Floats:
        return np.full((len(self._ious), len(self._matcher.dataset.classes)), np.nan)
