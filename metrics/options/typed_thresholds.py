"""The option `threshold`, whose texts name models and labels that are known only once they are read."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence

from metrics.messages import InputError, Message, Settings, examples


def typed_thresholds(
    texts: Sequence[str], usual: float, names: Collection[str], labels: Collection[str] = ()
) -> dict[str, float | None]:
    """By model or label, and under "" for the rest. None stands for the best."""
    given: dict[str, float | None] = {"": usual}
    for text in texts:
        name, _, value = text.rpartition("=")
        try:
            given[name] = number = None if value == "best" else float(value)
        except ValueError:
            number = math.nan
        if name not in ("", *names, *labels) or not math.isfinite(number or 0):
            raise InputError(
                Message("“{value}” is not a value of {option}.", value=text, option=Settings("threshold")),
                Message(
                    "Give a finite number or best, or NAME=VALUE for one of the labels or models {names}.",
                    names=examples([*labels, *names], 20),
                )
                if labels
                else Message(
                    "Give a finite number or best, or MODEL=VALUE for one of {names}.",
                    names=examples(names, 20),
                ),
            )
    return given
