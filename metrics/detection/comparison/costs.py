"""The metric against what a model costs, such as its latency or size. A lower cost is better."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from metrics.core import lazy_pandas as pd
from metrics.detection.comparison.bootstrap import Bootstrap

Costs = Mapping[str, Mapping[str, float]]
"""By model, each number that is known of it."""
_SPEED = re.compile(r"(?<![a-z])(fps|throughput)(?![a-z])|(/|per[-_ ])s(ec(ond)?)?\b|帧率", re.IGNORECASE)


def cost_names(costs: Costs) -> list[str]:
    return list(dict.fromkeys(name for each in costs.values() for name in each))


def is_speed(cost: str) -> bool:
    """Of frames a second, more is better, and a budget is the least that will do."""
    return bool(_SPEED.search(cost))


@dataclass(frozen=True)
class TradeOff:
    cost: str
    costs: Mapping[str, float]
    """Of the models that have one."""
    bootstrap: Bootstrap

    @classmethod
    def of(cls, bootstrap: Bootstrap, costs: Costs, cost: str | None = None) -> TradeOff:
        """By default, of the first kind of cost."""
        known = cost_names({name: costs.get(name, {}) for name in bootstrap.values})
        if (cost := cost or next(iter(known), "")) not in known:
            raise ValueError(f"No model has the cost {cost!r}. Give costs=, or choose from {known}.")
        having = (name for name in bootstrap.values if cost in costs.get(name, ()))
        return cls(cost, {name: costs[name][cost] for name in having}, bootstrap)

    @property
    def unbeaten(self) -> list[str]:
        """Those that no other beats on both, the cheapest first."""
        places = {name: (price, -self.bootstrap.values[name]) for name, price in self._prices.items()}
        return [
            name
            for name, own in sorted(places.items(), key=lambda item: item[1])
            if not any(each != own and each[0] <= own[0] and each[1] <= own[1] for each in places.values())
        ]

    @property
    def table(self) -> pd.DataFrame:
        """A row per `model`, with its `cost`, the metric's `value`, `low` and `high`, and `unbeaten`."""
        return pd.DataFrame(self._rows(), columns=["model", "cost", "value", "low", "high", "unbeaten"])

    def within(self, budget: float) -> list[str]:
        """The models that keep to it, the best first, and of equals the cheapest."""
        prices, limit = self._prices, -budget if is_speed(self.cost) else budget
        allowed = (name for name in prices if prices[name] <= limit)
        return sorted(allowed, key=lambda name: (-self.bootstrap.values[name], prices[name]))

    def best_within(self, budget: float) -> str | None:
        return next(iter(self.within(budget)), None)

    def to_dict(self, budget: float | None = None) -> dict[str, Any]:
        best = None if budget is None else self.best_within(budget)
        return {"name": self.cost, "models": self._rows(), "budget": budget, "best_within_budget": best}

    @property
    def _prices(self) -> dict[str, float]:
        sign, values = -1 if is_speed(self.cost) else 1, self.bootstrap.values
        return {name: sign * cost for name, cost in self.costs.items() if not math.isnan(values[name])}

    def _rows(self) -> list[dict[str, Any]]:
        values, intervals, unbeaten = self.bootstrap.values, self.bootstrap.intervals, self.unbeaten
        return [
            {"model": name, "cost": cost, "value": values[name]}
            | dict(zip(("low", "high"), intervals[name], strict=True))
            | {"unbeaten": name in unbeaten}
            for name, cost in sorted(self.costs.items(), key=lambda item: item[1])
        ]
