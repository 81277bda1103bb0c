"""What the user chooses of an export."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from dashboard.write_up import chosen_among

MILLIMETRES = {"column": 80, "page": 164}
"""A little under the narrowest column and text of the usual two-column templates."""
INTERVALS = ("first", "all", "none")


@dataclass(frozen=True, kw_only=True)
class PaperChoices:
    """What is left empty is as the task suggests."""

    rows: str = ""
    """`models`, `families` of seeds, or one of the task's breakdowns."""
    only: Sequence[str] = ()
    """The rows to keep, in their order."""
    measures: Sequence[str] = ()
    fractions: bool = False
    intervals: str = "first"
    """Which measures have theirs."""
    caption: str = ""
    width: str = "column"
    examples: Sequence[str] = ()

    def __post_init__(self) -> None:
        chosen_among(INTERVALS, [self.intervals], "intervals")
        chosen_among(MILLIMETRES, [self.width], "width")

    @property
    def is_wide(self) -> bool:
        return self.width == "page"


def pixels(width: str) -> int:
    return round(MILLIMETRES[width] / 25.4 * 96)


def points(width: str) -> float:
    return MILLIMETRES[width] / 25.4 * 72.27
