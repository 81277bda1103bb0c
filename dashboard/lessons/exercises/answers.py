"""A typed answer against the right one, and against the usual slips."""

from __future__ import annotations

import math
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from dashboard.i18n.language import tr

_FEWEST_DECIMALS = 2
LONGEST = 24


@dataclass(frozen=True)
class Step:
    name: str
    value: float
    slips: Mapping[str, float] = field(default_factory=dict)
    """What to tell a student, with the value that the slip gives."""

    def check(self, typed: str) -> tuple[bool, str]:
        """Whether it is right, and otherwise what to say."""
        if (answer := _read(typed)) is None:
            return False, tr("Type a number, such as 3/8 or 0.38.")
        value, tolerance = answer
        if abs(value - self.value) <= tolerance:
            return True, ""
        told = (text for text, slip in self.slips.items() if abs(value - slip) <= tolerance)
        if math.isclose(value, round(self.value, 1)) and not float(self.value).is_integer():
            return False, next(told, tr("Not yet. Give a fraction, or at least two decimals."))
        return False, next(told, tr("Not yet. Try again."))


def _read(typed: str) -> tuple[float, float] | None:
    """The value, and how far its rounding may have moved it."""
    text = unicodedata.normalize("NFKC", typed).replace("。", ".").replace(",", ".").replace(" ", "")
    number, scale = text.removesuffix("%"), 100 if text.endswith("%") else 1
    if len(number) > LONGEST or "e" in number.lower():
        return None
    try:
        value = math.prod(
            Fraction(part) ** power for part, power in zip(number.split("/", 1), (1, -1), strict=False)
        )
    except (ValueError, ZeroDivisionError):
        return None
    decimals = len(number.partition(".")[2]) + 2 * (scale == 100)
    is_rounded = "/" not in number and decimals >= _FEWEST_DECIMALS
    return float(value) / scale, 0.5 * 10**-decimals * is_rounded + 1e-9
