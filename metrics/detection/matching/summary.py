"""AP and recall over ten IoU thresholds, by size and by frequency."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property, partial

import numpy as np

from metrics.core.arrays import Flags, Floats, Ints, defined_mean, ratios, running_total
from metrics.detection.matching.average_precision import average_precisions
from metrics.detection.matching.matcher import Assignment, Matcher
from metrics.detection.protocols import COCO_IOUS, COCO_SUMMARY, SIZE_BANDS

AT_50, AT_75 = 0, 5
_BANDS = {name[0]: bounds for name, bounds in SIZE_BANDS.items()}
_SYNONYMS = {"mAP": "AP50", "mAP50": "AP50", "mAP75": "AP75", "mAP50-95": "AP"}


def false_positives_before(matcher: Matcher, match: Assignment, positions: Ints, label: Ints) -> Ints:
    """How many detections of class `label` that are neither hits nor ignored come before each position."""

    def false_up_to(at: Ints) -> Ints:
        return at - np.searchsorted(match.hits, at) - np.searchsorted(match.ignored, at)

    return false_up_to(positions) - false_up_to(matcher.ranking.class_start)[label]


def false_totals(matcher: Matcher, match: Assignment, kept: int | None = None) -> Ints:
    """By class: the false positives, of all detections or among the first `kept`."""
    ranking = matcher.ranking
    label = np.arange(len(ranking.class_start) - 1)
    ends = ranking.class_start[1:] if kept is None else ranking.position(label, kept)
    return false_positives_before(matcher, match, ends, label)


def class_aps(matcher: Matcher, match: Assignment) -> Floats:
    label = matcher.dataset.objects.label[match.hit_objects]
    false_before = false_positives_before(matcher, match, match.hits, label)
    totals = partial(false_totals, matcher, match)
    return average_precisions(
        label, false_before, matcher.object_counts, matcher.protocol.interpolation, totals
    )


class Summary:
    """Arrays of shape (ten IoUs, classes), each computed when first asked for."""

    def __init__(self, matcher: Matcher) -> None:
        self._matcher = matcher
        self._bands: dict[str, tuple[Floats, Floats]] = {}

    @property
    def ap(self) -> Floats:
        return self._all_sizes[0]

    def numbers(self, selected: Flags, names: Iterable[str] = COCO_SUMMARY) -> dict[str, float]:
        """Means over the selected classes, under the tools' names. AR100 is the recall at the cap."""
        return {name: defined_mean(self._values(_SYNONYMS.get(name, name))[:, selected]) for name in names}

    def _values(self, name: str) -> Floats:
        """For AP or AR, followed by an IoU, a size, a frequency, a limit or nothing."""
        is_recall, which = name.startswith("AR"), name[2:].removesuffix("@300")
        if which in _BANDS:
            if which not in self._bands:
                self._bands[which] = self._band(*_BANDS[which])
            return self._bands[which][is_recall]
        values = self._all_sizes[{"1": 1, "10": 2}.get(which, 3) if is_recall else 0]
        if which in ("r", "c", "f"):
            frequency = self._matcher.dataset.class_fields.get("frequency")
            return np.where(False if frequency is None else frequency == which, values, np.nan)
        return values[{"50": [AT_50], "75": [AT_75]}.get(which, slice(None))]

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

    def _band(self, low: float, high: float) -> tuple[Floats, Floats]:
        """AP and recall in one size band; NaN where the boxes are not in pixels."""
        matcher, truth, areas = (
            self._matcher,
            self._matcher.dataset.objects,
            self._matcher.geometry.object_area,
        )
        counted = matcher.counted & (areas >= low) & (areas <= high)
        results = self._undefined(2)
        if not (matcher.dataset.in_pixels and counted.any()):
            return results[0], results[1]
        objects = matcher.count_objects(counted)
        class_start = matcher.ranking.class_start
        # An unmatched detection is false only if its own size lies in the band.
        own, ranking = matcher.geometry.detection_area, matcher.ranking
        in_band = ((own >= low) & (own <= high)).take(ranking.source).take(ranking.by_class)
        in_band_before = running_total(in_band)
        for step, threshold in enumerate(COCO_IOUS):
            match = matcher.match(threshold, counted)
            label = truth.label[match.hit_objects]
            hits_before, ignored = running_total(in_band[match.hits]), match.ignored[in_band[match.ignored]]
            at_start = in_band_before[class_start] - np.searchsorted(ignored, class_start)
            at_start -= hits_before[np.searchsorted(match.hits, class_start)]
            at_hits = in_band_before[match.hits] - np.searchsorted(ignored, match.hits) - hits_before[:-1]
            interpolation, totals = matcher.protocol.interpolation, partial(np.diff, at_start)
            results[0, step] = average_precisions(
                label, at_hits - at_start[label], objects, interpolation, totals
            )
            results[1, step] = ratios(matcher.count_objects(match.hit_objects), objects)
        ap, recall = self._without_ranked_values(results, 1)
        return ap, recall

    def _undefined(self, rows: int) -> Floats:
        return np.full((rows, len(COCO_IOUS), len(self._matcher.dataset.classes)), np.nan)

    def _without_ranked_values(self, results: Floats, ranked_rows: int) -> Floats:
        if not self._matcher.dataset.has_scores:
            results[:ranked_rows] = np.nan
        return results
