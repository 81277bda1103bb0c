"""Tests between models that were scored on the same rows or queries."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from metrics.core.uncertainty import Difference, holm


@dataclass(frozen=True)
class PairedTest(Difference):
    """A difference that also keeps its own p-value, which is what other tools print for one pair."""

    uncorrected_p_value: float


Test = TypeVar("Test", bound=PairedTest)


def holm_corrected(tests: Sequence[Test]) -> tuple[Test, ...]:
    corrected = holm([test.uncorrected_p_value for test in tests])
    return tuple(replace(test, p_value=float(p)) for test, p in zip(tests, corrected, strict=True))
