"""What one model does otherwise than its baseline: objects fixed and broken, and false alarms."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from metrics.core import lazy_pandas as pd
from metrics.core.arrays import Flags, Ints, expand_ranges, stable_order
from metrics.detection.analysis.object_groups import by_size
from metrics.detection.geometry.overlaps import pair_iou
from metrics.detection.point_result import PointResult

SAME_ALARM_IOU = 0.5
_PAIRS_AT_A_TIME = 1 << 20


class Changes:
    """`fixed` are the objects that `other` finds and `baseline` misses, and `broken` the reverse.

    Both were joined with the truth together, so their objects are in one order.
    """

    def __init__(self, baseline: PointResult, other: PointResult) -> None:
        self._baseline, self._other = baseline, other
        self._matcher, self._dataset = baseline.evaluation.matcher, baseline.evaluation.dataset
        selected = baseline.evaluation.selected[self._dataset.objects.label]
        self.fixed: Flags = selected & baseline.is_missed & ~other.is_missed
        self.broken: Flags = selected & other.is_missed & ~baseline.is_missed

    def __repr__(self) -> str:
        return "<Changes: {:,} objects fixed, {:,} broken>".format(*self.totals)

    @property
    def totals(self) -> tuple[int, int]:
        return int(self.fixed.sum()), int(self.broken.sum())

    @property
    def alarm_totals(self) -> tuple[int, int]:
        """The false alarms that are cured, and those that are new."""
        return len(self.cured_alarms), len(self.new_alarms)

    @cached_property
    def new_alarms(self) -> Ints:
        """The ranks of `other`'s false positives where the baseline has none of that class."""
        return _own_alarms(self._other, self._baseline)

    @cached_property
    def cured_alarms(self) -> Ints:
        """The ranks of the baseline's false positives where `other` has none of that class."""
        return _own_alarms(self._baseline, self._other)

    def side_behind(self, metric: str, *, is_gain: bool) -> str:
        """Which count best explains a change in the metric: `fixed`, `broken`, `cured` or `new`."""
        at, sides = (0, ("fixed", "cured")) if is_gain else (1, ("broken", "new"))
        objects, alarms = self.totals[at], self.alarm_totals[at]
        if metric == "recall" or not alarms:
            return sides[0]
        # In AP, most false alarms score too low to matter, however many they are.
        by_alarms = metric == "precision" or not objects or (metric == "f1" and alarms > objects)
        return sides[by_alarms]

    def by_class(self) -> pd.DataFrame:
        return self._changed("name", self._dataset.classes, self._dataset.objects.label)

    def by_image(self) -> pd.DataFrame:
        return self._changed("image", self._dataset.images, self._dataset.objects.image)

    def by_size(self) -> pd.DataFrame | None:
        """A row for each of small, medium and large; None where the boxes are not in pixels."""
        size = by_size(self._matcher)
        return self._counts(size.group, len(size.names)) if self._dataset.in_pixels else None

    def alarms(self, by: str = "name") -> pd.DataFrame:
        """The `cured` and `new` false alarms of each class's `name`, or of each `image`, that has any."""
        sides = {"cured": (self._baseline, self.cured_alarms), "new": (self._other, self.new_alarms)}
        counts = {}
        for side, (point, ranks) in sides.items():
            matcher, dataset = point.evaluation.matcher, point.evaluation.dataset
            names, codes = (
                (dataset.images, matcher.image) if by == "image" else (dataset.classes, matcher.ranking.label)
            )
            counts[side] = pd.Series(np.array(names, dtype=object)[codes[ranks]]).value_counts()
        return _most_first(pd.DataFrame(counts).rename_axis(by))

    def with_alarms(self, by: str) -> pd.DataFrame:
        """`by_class` or `by_image`, beside `alarms`."""
        objects = self.by_image() if by == "image" else self.by_class()
        table = objects.drop(columns="net").merge(self.alarms(by), "outer", on=by, sort=False).set_index(by)
        return _most_first(table)

    def _changed(self, column: str, names: tuple[str, ...], group: Ints) -> pd.DataFrame:
        table = self._counts(group, len(names))
        table.insert(0, column, list(names))
        changed = (table["fixed"] + table["broken"]).sort_values(ascending=False, kind="stable")
        return table.loc[changed.index[changed > 0]].reset_index(drop=True)

    def _counts(self, group: Ints, groups: int) -> pd.DataFrame:
        fixed, broken = (np.bincount(group[side], minlength=groups) for side in (self.fixed, self.broken))
        return pd.DataFrame({"fixed": fixed, "broken": broken, "net": fixed - broken})


def _most_first(counts: pd.DataFrame) -> pd.DataFrame:
    """With 0 in the gaps, and the index as a column."""
    counts = counts.fillna(0).astype(int)
    return counts.loc[counts.sum(axis=1).sort_values(ascending=False, kind="stable").index].reset_index()


def _own_alarms(point: PointResult, rival: PointResult) -> Ints:
    classes = dict.fromkeys((*point.evaluation.dataset.classes, *rival.evaluation.dataset.classes))
    code_of = {name: code for code, name in enumerate(classes)}

    def alarms(of: PointResult) -> tuple[Ints, Ints, np.ndarray]:
        matcher, dataset, ranks = of.evaluation.matcher, of.evaluation.dataset, of.false_ranks
        ranks = ranks[of.evaluation.selected[matcher.ranking.label[ranks]]]
        label = np.array([code_of[name] for name in dataset.classes], dtype=int)[matcher.ranking.label[ranks]]
        keys = matcher.image[ranks].astype(np.int64) * len(code_of) + label
        return ranks, keys, dataset.predictions.corners[matcher.ranking.source[ranks]]

    (ranks, keys, boxes), (_, rival_keys, rival_boxes) = alarms(point), alarms(rival)
    order = stable_order(rival_keys)
    first, end = (np.searchsorted(rival_keys[order], keys, side=side) for side in ("left", "right"))
    is_shared, batches = np.zeros(len(ranks), dtype=bool), int((end - first).sum()) // _PAIRS_AT_A_TIME + 1
    for rows in np.array_split(np.arange(len(ranks)), batches):
        own, theirs = (
            np.repeat(rows, (end - first)[rows]),
            order[expand_ranges(first[rows], (end - first)[rows])],
        )
        is_alike = (pair_iou(boxes[own], rival_boxes[theirs]) >= SAME_ALARM_IOU) | (
            boxes[own] == rival_boxes[theirs]
        ).all(axis=1)
        is_shared[own[is_alike]] = True
    return ranks[~is_shared]
