"""What is known of each image or row, as a few named values that slices are made from."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from metrics.core.arrays import Flags, Floats, Ints, Values
from metrics.core.natural_order import natural_key
from metrics.messages import InputError, Message, examples

Condition = tuple[str, str]
Where = tuple[Condition, ...]
"""Fields and values. Values of one field add, and fields narrow."""
Conditions = str | Mapping[str, object] | Iterable[tuple[str, object]]

MISSING = "(none)"
MOST_UNBINNED = 12
"""Numbers with more distinct values fall into `BINS` ranges of about equal size."""
BINS = 4
MOST_USEFUL_VALUES, MOST_SLICES = 100, 1000


@dataclass(frozen=True, eq=False)
class Field:
    """Row `rows[i]` has the value `values[codes[i]]`. A row with a list has several values."""

    name: str
    size: int
    values: tuple[str, ...]
    rows: Ints
    codes: Ints
    numbers: Floats | None
    """By row, where all are numbers."""

    @classmethod
    def of(cls, name: str, column: Values, *, most_unbinned: int = MOST_UNBINNED) -> Field:
        texts = [_texts(cell) for cell in column.tolist()]
        flat = [text for each in texts for text in each]
        rows, distinct, numbers = (
            np.repeat(np.arange(len(texts)), [len(each) for each in texts]),
            set(flat),
            None,
        )
        if len(flat) == len(texts) and (parsed := _as_numbers(distinct)):
            numbers = np.array([parsed.get(text, math.nan) for text in flat])
            if len(parsed) > most_unbinned:
                ranges, codes = _binned(numbers)
                return cls(name, len(texts), (*ranges, *distinct & {MISSING}), rows, codes, numbers)
            values = sorted(parsed, key=lambda text: (parsed[text], text))
        else:
            values = sorted(distinct - {MISSING}, key=natural_key)
        index = {value: code for code, value in enumerate((*values, *distinct & {MISSING}))}
        return cls(
            name, len(texts), tuple(index), rows, np.array([index[text] for text in flat], int), numbers
        )

    @property
    def is_useful(self) -> bool:
        """Neither the same for all rows nor nearly a name for each."""
        return 1 < len(self.values) <= min(MOST_USEFUL_VALUES, max(self.size // 2, 2))

    def values_among(self, chosen: Flags) -> list[str]:
        return [self.values[code] for code in np.unique(self.codes[chosen[self.rows]])]

    def having(self, value: str) -> Flags:
        """The rows with this value. For numbers it may also be any number, or a range such as `3..9`."""
        chosen = np.zeros(self.size, dtype=bool)
        if value in self.values:
            chosen[self.rows[self.codes == self.values.index(value)]] = True
        elif self.numbers is not None:
            low, dots, high = value.partition("..")
            with suppress(ValueError):
                chosen = (self.numbers >= float(low or "-inf")) & (
                    self.numbers <= float((high or "inf") if dots else low)
                )
        return chosen


@dataclass(frozen=True, eq=False)
class Slice:
    field: str
    value: str
    chosen: Flags

    @property
    def scope(self) -> str:
        return scope_of((self.field, self.value))


class Fields:
    """The columns of one set of rows. Each is sorted into values when first asked for."""

    def __init__(
        self,
        size: int,
        columns: Mapping[str, Values],
        *,
        ready: Iterable[Field] = (),
        unlisted: Iterable[str] = (),
        of_images: bool = False,
    ) -> None:
        self.size, self._columns, self._unlisted = size, columns, set(unlisted)
        self._of_images = of_images
        self._made = {field.name: field for field in ready if field.name not in columns}
        self.names = (*columns, *self._made)

    def __getitem__(self, name: str) -> Field:
        if name not in self.names:
            raise InputError(
                Message("There is no field named “{name}”.", name=name),
                Message("Choose from: {names}.", names=examples(self.names, 20))
                if self.names
                else Message("Add it to the table as a column."),
            )
        if name not in self._made:
            self._made[name] = Field.of(name, self._columns[name])
        return self._made[name]

    @cached_property
    def useful(self) -> tuple[Field, ...]:
        """Those to offer and to search. The others still work when they are named."""
        return tuple(self[name] for name in self.names if name not in self._unlisted and self[name].is_useful)

    def matching(self, where: Where) -> Flags:
        """The rows of a slice. Each value must occur, but there may be no row that has them together."""
        by_field: dict[str, Flags] = {}
        for name, value in where:
            if not (having := self[name].having(value)).any():
                raise InputError(
                    Message("The field “{name}” has no value “{value}”.", name=name, value=value),
                    Message("Choose from: {names}.", names=examples(self[name].values, 20)),
                )
            by_field[name] = by_field.get(name, having) | having
        return np.asarray(np.logical_and.reduce([np.ones(self.size, dtype=bool), *by_field.values()]))

    def choose(self, where: Where) -> Flags:
        """The rows of a slice, of which there is at least one."""
        chosen = self.matching(where)
        if where and not chosen.any():
            raise InputError(
                Message("There are no images in the slice {slice}.", slice=where_text(where))
                if self._of_images
                else Message("There are no rows in the slice {slice}.", slice=where_text(where)),
                Message("Leave out one of its fields."),
            )
        return chosen

    def slices(self, names: Iterable[str]) -> list[Slice]:
        """One for each value of each field."""
        fields = [self[name] for name in dict.fromkeys(names)]
        for field in fields:
            if len(field.values) > MOST_SLICES:
                raise InputError(
                    Message(
                        "The field “{name}” has {count:,} values, and the limit is {limit:,}.",
                        name=field.name,
                        count=len(field.values),
                        limit=MOST_SLICES,
                    ),
                    Message("Slice by a field with fewer values."),
                )
        return [Slice(field.name, value, field.having(value)) for field in fields for value in field.values]


def conditions_of(conditions: Conditions, more: Mapping[str, object] | None = None) -> Where:
    """From `FIELD=VALUE`, pairs or a mapping, in which a value may be a list of values."""
    conditions = parse_where([conditions]) if isinstance(conditions, str) else conditions
    pairs = [*(conditions.items() if isinstance(conditions, Mapping) else conditions), *(more or {}).items()]
    return tuple((name, text) for name, value in pairs for text in _texts(value))


def parse_where(texts: Iterable[str]) -> Where:
    """From `FIELD=VALUE` texts."""
    conditions = []
    for text in texts:
        # The search starts after the first character, so that a field's name may begin with “=”.
        if (at := text.find("=", 1)) < 0:
            raise InputError(
                Message("“{text}” does not name a slice.", text=text),
                Message("Write it as FIELD=VALUE, such as weather=rain."),
            )
        conditions.append((text[:at], text[at + 1 :]))
    return tuple(dict.fromkeys(conditions))


def scope_of(condition: Condition) -> str:
    return "=".join(condition)


def where_text(where: Where) -> str:
    return ", ".join(map(scope_of, where))


def where_json(where: Where) -> dict[str, list[str]]:
    return {name: [value for field, value in where if field == name] for name, _ in where}


def name_of(cell: Any) -> str:
    """A cell as one text; empty where it is missing."""
    return "" if (texts := _texts(cell)) == [MISSING] else ", ".join(texts)


def _texts(cell: Any) -> list[str]:
    if isinstance(cell, str):
        return [cell.strip() or MISSING]
    if isinstance(cell, list | tuple | set | np.ndarray):
        return list(dict.fromkeys(text for each in cell for text in _texts(each))) or [MISSING]
    if isinstance(cell, bool | np.bool_):
        return [str(cell).lower()]
    if isinstance(cell, float | np.floating):
        return [MISSING if math.isnan(cell) else str(cell).removesuffix(".0")]
    return [MISSING if cell is None else str(cell)]


def _as_numbers(texts: set[str]) -> dict[str, float]:
    """Empty unless all are finite numbers. Codes such as 007 and 2024_01 are names."""
    numbers = {}
    for text in texts - {MISSING}:
        try:
            numbers[text] = float(text)
        except ValueError:
            return {}
        if not math.isfinite(numbers[text]) or "_" in text or (text[0] == "0" and text[1:2].isdigit()):
            return {}
    return numbers


def _binned(numbers: Floats) -> tuple[list[str], Ints]:
    """Each range is named by round bounds that hold exactly its numbers, so the name works as a filter."""
    known = np.sort(numbers[~np.isnan(numbers)])
    distinct, quantiles = np.unique(known), known[np.arange(1, BINS) * len(known) // BINS]
    # Halves, since the whole span of finite numbers can overflow.
    spread = (quantiles[-1] / 2 - quantiles[0] / 2) or (known[-1] / 2 - known[0] / 2) or 1.0
    digits = 1 - math.floor(math.log10(spread) + math.log10(2))
    starts = np.searchsorted(distinct, [round(cut, digits) for cut in quantiles.tolist()])
    starts = np.unique(starts.clip(1, len(distinct) - 1))
    padded = [-math.inf, *distinct.tolist(), math.inf]
    names = [
        f"{_bound(padded[first + 1], padded[first], digits)}..{_bound(padded[end], padded[end + 1], digits)}"
        if end - first > 1
        else _texts(padded[end])[0]
        for first, end in zip([0, *starts], [*starts, len(distinct)], strict=True)
    ]
    codes = np.searchsorted(distinct[starts], numbers, side="right")
    return names, np.where(np.isnan(numbers), len(names), codes)


def _bound(inside: float, outside: float, least_digits: int) -> str:
    """A short number from `inside` up to, but not at, `outside`."""
    for digits in range(max(least_digits, 0), 16):
        near = round(inside, digits)
        for bound in (near, round(near + math.copysign(10.0**-digits, outside - inside), digits)):
            if inside <= bound < outside or outside < bound <= inside:
                return _texts(bound + 0.0)[0]
    return repr(inside)
