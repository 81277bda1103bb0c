"""The checkpoints of one training run, in order: the best step, and what was learnt and then lost."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from metrics.core import lazy_pandas as pd
from metrics.core.arrays import Ints
from metrics.core.uncertainty import Interval
from metrics.detection.comparison.bootstrap import Bootstrap, bootstrap
from metrics.detection.comparison.steps import steps_of
from metrics.detection.point_result import PointResult

LEVEL = 0.02
"""A step that is further below the best is not level with it, however few the images."""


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
        """The other steps that are close to the best, and cannot be told from it."""
        values = self.bootstrap.values
        return [name for name in self._unclear if values[name] >= values[self.best or ""] - LEVEL]

    @property
    def undecided(self) -> list[str]:
        """The steps that are well below the best, though the images are too few to be sure."""
        return [name for name in self._unclear if name not in self.level_with_best]

    @property
    def unplaced(self) -> list[str]:
        """The models whose step is not known."""
        return [name for name in self.points if name not in self.steps]

    @property
    def _unclear(self) -> list[str]:
        pairs = self.bootstrap.against(self.best) if self.best else ()
        unclear = {name for pair in pairs if not pair.is_clear for name in (pair.a, pair.b)}
        return [name for name in self.steps if name in unclear and name != self.best]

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
            "undecided": self.undecided,
            "unplaced": self.unplaced,
            "lost_classes": [vars(each) for each in self.lost_classes],
            "lost_objects": len(self.lost_objects),
        }


def history(
    points: Mapping[str, PointResult], *, metric: str = "map", given: Mapping[str, int] | None = None
) -> History:
    if not (steps := steps_of(points, given)):
        raise ValueError("No three models are named by their steps, as epoch1 is. Give steps=.")
    return History(steps, dict(points), bootstrap(points, metric=metric, by_class=True))
