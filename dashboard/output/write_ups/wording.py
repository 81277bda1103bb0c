"""What every task's summary and methods say alike."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

from dashboard.output.text import number
from dashboard.output.verdicts import difference_verdict, recommendation
from metrics.core.uncertainty import Difference, Interval
from metrics.messages import Message


def leader(values: Mapping[str, float]) -> str:
    """The first model, where none has a value."""
    return max(values, key=lambda name: -math.inf if math.isnan(values[name]) else values[name])


def of_100(share: float) -> float:
    """Rounding never makes it all or none."""
    return min(max(100 * share, 1), 99) if 0 < share < 1 else 100 * share


def choice(values: Mapping[str, float], pairs: Sequence[Difference], measure: Message) -> Message:
    if len(values) > 1:
        return recommendation(values, pairs, measure)
    ((name, value),) = values.items()
    return Message(
        "The {measure} of {name} is {value}. There is no other model to compare it with.",
        name=name,
        measure=measure,
        value=number(value),
    )


def certainty(name: str, interval: Interval, pairs: Sequence[Difference], measure: Message) -> list[Message]:
    """How far a model's value may move, and its test against the nearest rival."""
    if math.isnan(interval[0]):
        lines = [Message("The data are too few to say how {name} would do on other such data.", name=name)]
    else:
        lines = [
            Message(
                "On other such data, the {measure} of {name} is likely to be {low:.3f} to {high:.3f} "
                "(95% interval).",
                name=name,
                measure=measure,
                low=interval[0],
                high=interval[1],
            )
        ]
    own = [pair for pair in pairs if name in (pair.a, pair.b) and not math.isnan(pair.difference)]
    nearest = min(own, key=lambda pair: abs(pair.difference), default=None)
    return lines + ([difference_verdict(nearest, measure)] if nearest else [])


def correction(pairs: Sequence[Difference]) -> list[Message]:
    tested = sum(not math.isnan(pair.p_value) for pair in pairs)
    sentence = Message(
        "The differences' p-values and intervals have Bonferroni's correction for {pairs} pairs.",
        pairs=tested,
    )
    return [sentence] * (tested > 1)
