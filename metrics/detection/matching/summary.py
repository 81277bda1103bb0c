"""AP and recall over COCO's ten IoU thresholds and three size bands."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from metrics.core.arrays import Flags, Floats, Ints, defined_mean, ratios, running_total
from metrics.detection.matching.average_precision import average_precisions
from metrics.detection.matching.matcher import Assignment, Matcher
from metrics.detection.protocols import COCO_IOUS, SIZE_BANDS

AT_50, AT_75 = 0, 5


def false_positives_before(matcher: Matcher, match: Assignment, positions: Ints, label: Ints) -> Ints:
    """How many detections of class `label` that are neither hits nor ignored come before each position."""

    def false_up_to(at: Ints) -> Ints:
        return at - np.searchsorted(match.hits, at) - np.searchsorted(match.ignored, at)

    return false_up_to(positions) - false_up_to(matcher.ranking.class_start)[label]


def class_aps(matcher: Matcher, match: Assignment) -> Floats:
    label = matcher.dataset.objects.label[match.hit_objects]
    false_before = false_positives_before(matcher, match, match.hits, label)
    return average_precisions(label, false_before, matcher.object_counts, matcher.protocol.interpolation)


class Summary:
    """Arrays of shape (ten IoUs, classes), each computed when first asked for."""

    def __init__(self, matcher: Matcher) -> None:
        self._matcher = matcher

    @property
    def ap(self) -> Floats:
        return self._all_sizes[0]

    @cached_property
    def by_size(self) -> dict[str, tuple[Floats, Floats]]:
        """AP and recall in each size band; NaN where the boxes are not in pixels."""
        ranking = self._matcher.ranking
        areas = self._matcher.dataset.predictions.box_area[ranking.source[ranking.by_class]]
        return {name: self._band(low, high, areas) for name, (low, high) in SIZE_BANDS.items()}

    def numbers(self, selected: Flags) -> dict[str, float]:
        """COCO's twelve, as means over the selected classes. AR100 is the recall at the cap."""
        ap, *recalls = self._all_sizes
        arrays = {"AP": ap, "AP50": ap[[AT_50]], "AP75": ap[[AT_75]]}
        arrays |= {f"AP{name[0]}": band[0] for name, band in self.by_size.items()}
        arrays |= dict(zip(("AR1", "AR10", "AR100"), recalls, strict=True))
        arrays |= {f"AR{name[0]}": band[1] for name, band in self.by_size.items()}
        return {name: defined_mean(values[:, selected]) for name, values in arrays.items()}

    @cached_property
    def _all_sizes(self) -> Floats:
        """AP, then recall with 1, 10 and all detections per image and class."""
        matcher, ranking = self._matcher, self._matcher.ranking
        results = self._undefined(4)
        for step, threshold in enumerate(COCO_IOUS):
            match = matcher.match(threshold)
            place = ranking.place_in_group[ranking.by_class[match.hits]]
            for row, limit in ((1, 1), (2, 10), (3, np.inf)):
                found = matcher.count_objects(match.hit_objects[place < limit])
                results[row, step] = ratios(found, matcher.object_counts)
            results[0, step] = class_aps(matcher, match)
        return self._without_ranked_values(results, 3)

    def _band(self, low: float, high: float, detection_areas: Floats) -> tuple[Floats, Floats]:
        matcher, truth = self._matcher, self._matcher.dataset.objects
        counted = matcher.counted & (truth.area >= low) & (truth.area <= high)
        results = self._undefined(2)
        if not (matcher.dataset.in_pixels and counted.any()):
            return results[0], results[1]
        objects = matcher.count_objects(counted)
        class_start = matcher.ranking.class_start
        # An unmatched detection is false only if its own size lies in the band.
        in_band = (detection_areas >= low) & (detection_areas <= high)
        in_band_before = running_total(in_band)
        for step, threshold in enumerate(COCO_IOUS):
            match = matcher.match(threshold, counted)
            label = truth.label[match.hit_objects]
            hits_before, ignored = running_total(in_band[match.hits]), match.ignored[in_band[match.ignored]]
            at_start = in_band_before[class_start] - np.searchsorted(ignored, class_start)
            at_start -= hits_before[np.searchsorted(match.hits, class_start)]
            at_hits = in_band_before[match.hits] - np.searchsorted(ignored, match.hits) - hits_before[:-1]
            interpolation = matcher.protocol.interpolation
            results[0, step] = average_precisions(label, at_hits - at_start[label], objects, interpolation)
            results[1, step] = ratios(matcher.count_objects(match.hit_objects), objects)
        ap, recall = self._without_ranked_values(results, 1)
        return ap, recall

    def _undefined(self, rows: int) -> Floats:
        return np.full((rows, len(COCO_IOUS), len(self._matcher.dataset.classes)), np.nan)

    def _without_ranked_values(self, results: Floats, ranked_rows: int) -> Floats:
        if not self._matcher.dataset.has_scores:
            results[:ranked_rows] = np.nan
        return results
