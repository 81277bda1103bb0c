"""Detection seen as classification: does this image hold this class?"""

from __future__ import annotations

from functools import cached_property

import numpy as np

from metrics.core.arrays import Flags, Floats, Ints, running_total, stable_order
from metrics.core.curves import Sweep, sweep_ranked
from metrics.detection.matching.exemptions import known_absent
from metrics.detection.matching.matcher import Matcher


class ImageLevel:
    """One sample for each image and class of the truth, scored by its best detection. IoU plays no part."""

    def __init__(self, matcher: Matcher) -> None:
        self._matcher = matcher

    @cached_property
    def _present(self) -> Ints:
        return np.unique(self._matcher.object_keys[self._matcher.counted])

    @cached_property
    def images_with_objects(self) -> Ints:
        return self._count_by_class(self._present)

    @cached_property
    def group_has_objects(self) -> Flags:
        return np.isin(self._matcher.ranking.group_keys, self._present)

    def sweep(self, selected: Flags) -> Sweep:
        """Pool the selected classes' samples. Those without a detection share the last threshold, -inf."""
        label, positive, score, negatives = self._samples
        chosen = selected[label]
        totals = self.images_with_objects[selected].sum(), negatives[selected].sum()
        return _with_unscored(sweep_ranked(positive[chosen], score[chosen]), *totals)

    @cached_property
    def class_aucs(self) -> Floats:
        label, positive, score, negatives = self._samples
        order = stable_order(label)
        bounds = running_total(np.bincount(label, minlength=len(negatives)))
        parts = zip(np.split(order, bounds[1:-1]), self.images_with_objects, negatives, strict=False)
        return np.array(
            [_with_unscored(sweep_ranked(positive[at], score[at]), p, n).roc_auc for at, p, n in parts]
        )

    @cached_property
    def _samples(self) -> tuple[Ints, Flags, Floats, Ints]:
        """The scored samples' class, truth and score, best first; and each class's number of negatives."""
        matcher, ranking, dataset = self._matcher, self._matcher.ranking, self._matcher.dataset
        labelled = np.unique(matcher.object_keys[~(matcher.is_region | matcher.is_removed)])
        if matcher.is_excused is None:
            negatives = len(dataset.images) - self._count_by_class(labelled)
            is_negative = ~np.isin(ranking.group_keys, labelled)
        else:
            # Where nobody looked for a class, the truth does not say that it is absent.
            absent = known_absent(dataset, labelled)
            negatives, is_negative = self._count_by_class(absent), np.isin(ranking.group_keys, absent)
        negatives[dataset.truth_classes :] = 0
        best = np.flatnonzero((ranking.place_in_group == 0) & (ranking.label < dataset.truth_classes))
        best = best[(self.group_has_objects | is_negative)[ranking.group[best]]]
        return (
            ranking.label[best],
            self.group_has_objects[ranking.group[best]],
            ranking.score[best],
            negatives,
        )

    def _count_by_class(self, keys: Ints) -> Ints:
        classes = len(self._matcher.dataset.classes)
        return np.bincount(keys % max(classes, 1), minlength=classes)


def _with_unscored(scored: Sweep, positives: int, negatives: int) -> Sweep:
    if (scored.positives, scored.negatives) == (positives, negatives):
        return scored
    return Sweep(
        np.append(scored.thresholds, -np.inf),
        np.append(scored.tp, positives),
        np.append(scored.fp, negatives),
    )
