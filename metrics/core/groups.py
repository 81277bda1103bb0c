"""What is resampled as a whole. Frames of one video, or images of one patient, are not independent."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np

from metrics.core.arrays import Flags, Floats, Ints, Values, ratio
from metrics.core.fields import Fields, name_of
from metrics.core.natural_order import natural_key
from metrics.messages import Message, Notice

if TYPE_CHECKING:
    from scipy.sparse import csr_array

SINGLE = "none"
"""The value of `group_by` that takes every row alone."""
FEW_UNITS = 5
"""A value that rests on fewer has no interval."""
LEAST_EFFECTIVE = 2.5
"""Many groups are as good as few where one of them holds nearly all."""
MOST_STRETCHES, SHORTEST_STRETCH = 10, 25
"""Few long stretches stay nearly independent where errors last for longer than objects do."""
_VIDEO = "video|vid|sequence|seq|clip|recording|视频|序列"
_PERSON = "patient|subject|participant|患者|病人|受试者"
_NAMES = [
    re.compile(rf"({words})[-_ ]?(id|name|no|number|uid|file|path|编号|名称)?", re.IGNORECASE)
    for words in (_PERSON, _VIDEO)
]
_FRAME = re.compile(r"(.*?)(?<![a-z])frame[-_ ]?\d+(\.\w+)?", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Groups:
    """The group of each image or row. Without a `field`, each is alone."""

    codes: Ints
    field: str = ""
    frames: Values | None = None
    """For videos: the name of each frame, which gives their order."""
    lifetime: float = 0
    """For how many frames an object usually stays."""

    @classmethod
    def of(
        cls, size: int, columns: Mapping[str, Values], chosen: str | None, names: Sequence[str] = ()
    ) -> Groups:
        """By the chosen field; else by one that is named as groups are; else by names such as frame_07."""
        if chosen and chosen != SINGLE and chosen not in columns:
            Fields(size, columns)[chosen]  # It refuses the name, and lists those that there are.
        usual = (name for pattern in _NAMES for name in columns if pattern.fullmatch(name))
        field = chosen or next(usual, "")
        if field and field != SINGLE:
            keys = [name_of(cell) for cell in columns[field].tolist()]
        elif not field and names and all(map(_FRAME.fullmatch, names)):
            field, keys = "video", [_FRAME.sub(r"/\1", name) for name in names]
        else:
            return cls(np.arange(size))
        index: dict[object, int] = {}
        codes = np.array([index.setdefault(key or row, len(index)) for row, key in enumerate(keys)], int)
        if len(index) == size:
            return cls(codes)
        return cls(codes, field, np.array(names, dtype=object) if names and is_video(field) else None)

    def within(self, chosen: Flags) -> Groups:
        codes = np.unique(self.codes[chosen], return_inverse=True)[1]
        return replace(self, codes=codes, frames=None if self.frames is None else self.frames[chosen])

    @property
    def count(self) -> int:
        return int(self.codes.max(initial=-1)) + 1

    @cached_property
    def kind(self) -> Literal["single", "groups", "stretches", "too few"]:
        if not self.field:
            return "single"
        if self.count >= FEW_UNITS and effective_count(np.bincount(self.codes)) >= LEAST_EFFECTIVE:
            return "groups"
        return "stretches" if self._stretches.sum() >= self.count + FEW_UNITS - 1 else "too few"

    @cached_property
    def units(self) -> Ints:
        """By row, what it is resampled with. Groups that are too few are one unit, and give no interval."""
        if self.kind != "stretches":
            return self.codes * (self.kind != "too few")
        assert self.frames is not None
        units, first, order = np.empty_like(self.codes), 0, [*map(natural_key, self.frames.tolist())]
        for code, parts in enumerate(self._stretches.tolist()):
            rows = sorted(np.flatnonzero(self.codes == code).tolist(), key=order.__getitem__)
            units[rows] = first + np.arange(len(rows)) * parts // len(rows)
            first += parts
        return units

    @cached_property
    def unit_count(self) -> int:
        return int(self.units.max(initial=-1)) + 1

    def sums(self, values: Floats | Flags, rows: Ints | slice = slice(None)) -> Floats:
        """By unit, the total of values that belong to these rows."""
        return np.bincount(self.units[rows], values, self.unit_count).astype(float)

    def by_unit(self, table: csr_array) -> csr_array:
        """A table with a column for each row, summed into one for each unit."""
        from scipy.sparse import csr_array

        size, shape = len(self.codes), (len(self.codes), self.unit_count)
        return (
            table @ csr_array((np.ones(size), (np.arange(size), self.units)), shape) if self.field else table
        )

    def effective(self, weights: Floats | Flags) -> float:
        """How many units of equal weight would say as much. Single rows count as they are."""
        sums = self.sums(weights)
        return effective_count(sums) if self.field else float(np.count_nonzero(sums))

    @property
    def message(self) -> Message | None:
        """What was resampled, unless that is single rows."""
        values = {"field": self.field, "count": self.count}
        if self.kind == "groups":
            return Message("Whole groups are resampled: the {count:,} values of “{field}”.", **values)
        if self.kind == "stretches":
            return Message(
                "There is {count} video, so {parts} stretches of its frames are resampled. The result "
                "speaks for this video alone.",
                "The {count} videos are too few or too unequal, so {parts} stretches of their frames are "
                "resampled. The result speaks for these videos alone.",
                count=self.count,
                parts=int(self._stretches.sum()),
            )
        if self.kind == "too few":
            return Message(
                "There is no interval or test: “{field}” has only {count} value, and what shares a value "
                "is not independent. Add more, or choose another field (--group-by).",
                "There is no interval or test: the {count} values of “{field}” are too few or too unequal, "
                "and what shares a value is not independent. Add more, or choose another field (--group-by).",
                **values,
            )
        return None

    @property
    def notices(self) -> tuple[Notice, ...]:
        return (Notice("groups_resampled", "{text}", text=self.message),) if self.message else ()

    @cached_property
    def _stretches(self) -> Ints:
        """How many each video is cut into."""
        sizes = np.bincount(self.codes)
        length = max(SHORTEST_STRETCH, self.lifetime, len(self.codes) // MOST_STRETCHES)
        return np.maximum(sizes // length * (self.frames is not None), 1).astype(int)


def is_video(field: str) -> bool:
    return bool(_NAMES[1].fullmatch(field))


def group_margin(effective: float, allowance: float = 3) -> float:
    """A factor on a variance. A few bad groups carry much of it, and a small set often has none of them."""
    return 1.1 + allowance / max(effective, 1)


def effective_count(weights: Floats | Ints) -> float:
    """Kish's: how many equal weights would give a mean that is as steady."""
    return ratio(float(weights.sum()) ** 2, float((weights.astype(float) ** 2).sum())) if weights.any() else 0
