"""The checkpoints of one training run, in order: the best step, and what was learnt and then lost."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from metrics.core import lazy_pandas as pd
from metrics.core.arrays import Ints
from metrics.core.natural_order import split_at_numbers
from metrics.core.uncertainty import Interval
from metrics.detection.comparison.bootstrap import Bootstrap, bootstrap
from metrics.detection.point_result import PointResult

LEAST_STEPS, LEAST_UNNAMED_STEPS = 3, 6
"""Without a word such as `epoch`, a few numbers are more often sizes: resnet18, resnet34, resnet50."""
_STEP_WORD = r"(?:epochs?|ep|e|steps?|iters?|iterations?|it|ckpt|checkpoint)"
_BEFORE_A_STEP = re.compile(rf"(?:^|(?<![a-z]){_STEP_WORD}[-_=. ]?)$", re.IGNORECASE)
_AFTER_A_STEP = re.compile(rf"k?[-_ ]?{_STEP_WORD}(?![a-z])", re.IGNORECASE)


def steps_of(names: Iterable[str]) -> dict[str, int]:
    """The largest family of names that count steps, in step order; empty where there is none.

    What follows a named step may vary, as in `epoch=3-loss=0.41`.
    """
    families: defaultdict[tuple[str, str | None], dict[str, int]] = defaultdict(dict)
    for name in names:
        parts = split_at_numbers(name)
        for at in range(1, len(parts), 2):
            before, after = "".join(parts[:at]), "".join(parts[at + 1 :])
            is_named = _BEFORE_A_STEP.search(before) if before else not after
            is_step = is_named or _AFTER_A_STEP.match(after) or len(parts[at]) > 4
            families[before, None if is_step else after][name] = int(parts[at])
    runs = (
        steps
        for (_, after), steps in families.items()
        if len(set(steps.values())) == len(steps) >= (LEAST_STEPS if after is None else LEAST_UNNAMED_STEPS)
    )
    return dict(sorted(max(runs, key=len, default={}).items(), key=lambda item: item[1]))


@dataclass(frozen=True)
class LostClass:
    """A class that is clearly worse at the last step than at its best."""

    name: str
    best_model: str
    best: float
    last: float
    interval: Interval
    """Of last minus best, corrected for every class and every earlier step."""


@dataclass(frozen=True, eq=False)
class History:
    steps: dict[str, int]
    points: Mapping[str, PointResult]
    bootstrap: Bootstrap
    """With the classes' estimates."""

    @property
    def best(self) -> str | None:
        values = self.bootstrap.values
        return max((name for name in self.steps if values[name] > 0), key=values.__getitem__, default=None)

    @property
    def level_with_best(self) -> list[str]:
        """The other steps that cannot be told from the best."""
        pairs = self.bootstrap.against(self.best) if self.best else ()
        level = {name for pair in pairs if not pair.is_clear for name in (pair.a, pair.b)}
        return [name for name in self.steps if name in level and name != self.best]

    @property
    def table(self) -> pd.DataFrame:
        """A row per step: its `model`, and the metric's `value`, `low` and `high`."""
        estimates = {name: self.bootstrap.estimates[name].overall for name in self.steps}
        rows = [(self.steps[name], name, each.value, *each.interval) for name, each in estimates.items()]
        return pd.DataFrame(rows, columns=["step", "model", "value", "low", "high"])

    @cached_property
    def lost_classes(self) -> list[LostClass]:
        """The largest loss first."""
        *earlier, last = self.steps
        of_step = {name: self.bootstrap.estimates[name].classes for name in self.steps}
        classes, lost = self.points[last].evaluation.largest_classes(), []
        for name in classes:
            values = {step: value for step in earlier if (value := of_step[step][name].value) > 0}
            if best := max(values, key=values.__getitem__, default=None):
                end = of_step[last][name]
                interval = end.minus(of_step[best][name]).interval(len(classes) * len(earlier))
                if interval[1] < 0:
                    lost.append(LostClass(name, best, values[best], end.value, interval))
        return sorted(lost, key=lambda each: each.last - each.best)

    @cached_property
    def lost_objects(self) -> pd.DataFrame:
        """Those found at two steps in a row and missed at the last: `image`, `name` and `last_found`."""
        names, evaluation = list(self.steps), self.points[next(iter(self.steps))].evaluation
        dataset, truth = evaluation.dataset, evaluation.dataset.objects
        last_found: Ints = np.full(len(truth), -1)
        learnt = np.zeros(len(truth), dtype=bool)
        for at, name in enumerate(names):
            found = self.points[name].hit_objects
            learnt[found] |= (last_found[found] == at - 1) & (at > 0)
            last_found[found] = at
        lost = np.flatnonzero(learnt & (last_found < len(names) - 1))
        lost = lost[evaluation.selected[truth.label[lost]]]
        return pd.DataFrame(
            {
                "image": [dataset.images[at] for at in truth.image[lost]],
                "name": [dataset.classes[at] for at in truth.label[lost]],
                "last_found": [names[at] for at in last_found[lost]],
            }
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "steps": self.table.to_dict("records"),
            "best": self.best,
            "level_with_best": self.level_with_best,
            "lost_classes": [vars(each) for each in self.lost_classes],
            "lost_objects": len(self.lost_objects),
        }


def history(points: Mapping[str, PointResult], *, metric: str = "map") -> History:
    if not (steps := steps_of(points)):
        raise ValueError("No three models are named by their steps, as epoch1, epoch2 and epoch3 are.")
    return History(steps, dict(points), bootstrap(points, metric=metric, by_class=True))
