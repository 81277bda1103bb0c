"""Seeds or folds of one model: their mean, and whether two such families differ."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from metrics.core import lazy_pandas as pd
from metrics.core.natural_order import natural_key
from metrics.core.uncertainty import Difference, Gap, differences

_RUN = re.compile(r"[-_. ]*(?<![a-z])(?:seed|fold|rep|repeat|trial|run)[-_=. ]?\d+", re.IGNORECASE)


def families_of(names: Iterable[str]) -> dict[str, list[str]]:
    """Names that differ only in a seed, a fold or the like, by what is left of them."""
    families = defaultdict(list)
    for name in sorted(names, key=natural_key):
        if _RUN.search(name):
            families[_RUN.sub("", name).strip("-_. ") or "model"].append(name)
    return {family: members for family, members in families.items() if len(members) > 1}


@dataclass(frozen=True)
class Families:
    """The test covers the luck of training, on these images."""

    metric: str
    runs: Mapping[str, Mapping[str, float]]
    """By family, each model's value."""

    @classmethod
    def of(cls, metric: str, values: Mapping[str, float], members: Mapping[str, Sequence[str]]) -> Families:
        return cls(
            metric, {family: {name: values[name] for name in each} for family, each in members.items()}
        )

    @property
    def means(self) -> dict[str, float]:
        return {family: float(np.mean(list(each.values()))) for family, each in self.runs.items()}

    @property
    def deviations(self) -> dict[str, float]:
        """Of the sample; NaN for one run."""
        return {
            family: float(np.std(list(each.values()), ddof=1)) if len(each) > 1 else math.nan
            for family, each in self.runs.items()
        }

    @property
    def table(self) -> pd.DataFrame:
        """A row per `family`, the best first, with its `runs`, `mean` and `deviation`."""
        return pd.DataFrame(self._rows()).drop(columns="models")

    @property
    def pairs(self) -> tuple[Difference, ...]:
        """Welch's test of each two, corrected for the number of pairs."""
        return differences({pair: self._gap(*pair) for pair in combinations(self.runs, 2)})

    def to_dict(self) -> dict[str, Any]:
        return {"families": self._rows(), "pairs": self.pairs}

    def _rows(self) -> list[dict[str, Any]]:
        means, deviations = self.means, self.deviations
        return [
            {"family": name, "runs": len(each), "mean": means[name], "deviation": deviations[name]}
            | {"models": list(each)}
            for name, each in sorted(self.runs.items(), key=lambda item: -np.nan_to_num(means[item[0]]))
        ]

    def _gap(self, a: str, b: str) -> Gap:
        runs = np.array([len(self.runs[a]), len(self.runs[b])])
        variances = np.array([self.deviations[a], self.deviations[b]]) ** 2 / runs
        total, difference = float(variances.sum()), self.means[a] - self.means[b]
        if not total > 0:  # Runs that are all alike say nothing of chance.
            return Gap(difference)
        return Gap(difference, math.sqrt(total), total**2 / float((variances**2 / (runs - 1)).sum()))
