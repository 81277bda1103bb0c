"""Boxes as columns: one array for each thing that a file says of a box."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from metrics.core.arrays import Flags, Floats, Ints, Values, stacked
from metrics.detection.geometry.shapes import Shapes, stacked_shapes

_ARRAYS = ("image", "label", "numbers", "score", "area", "crowd", "difficult", "excuses")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Columns:
    image: Ints
    label: Ints
    numbers: Floats
    """Shape (n, 4), or (n, 5) while it is open whether the score comes first or last."""
    score: Floats | None = None
    area: Floats | None = None
    crowd: Flags | None = None
    difficult: Flags | None = None
    excuses: Flags | None = None
    """The truth's rows that say what not to judge, such as MOT's distractors. See `Hints.leaves_out`."""
    shapes: Shapes = field(default_factory=Shapes)
    fields: Mapping[str, Values] = field(default_factory=dict)
    """What else the file says of each box. `id` is the annotation's own id."""

    def __post_init__(self) -> None:
        lengths = {len(column) for column in (*self._arrays().values(), *self.fields.values())}
        if len(lengths) > 1 or self.numbers.ndim != 2:
            raise ValueError("The columns of boxes differ in length.")

    def rows(self, keep: Flags | Ints) -> dict[str, Any]:
        """Each column at these rows."""
        return {name: column[keep] for name, column in self._arrays().items()} | {
            "shapes": self.shapes.take(keep),
            "fields": {name: column[keep] for name, column in self.fields.items()},
        }

    def _arrays(self) -> dict[str, np.ndarray]:
        return {name: column for name in _ARRAYS if (column := getattr(self, name)) is not None}


def stacked_columns(parts: Sequence[Columns]) -> dict[str, Any]:
    """Each column of several sets of boxes, end to end."""
    keys = dict.fromkeys(key for part in parts for key in part.fields)
    return {name: _stacked(parts, name) for name in _ARRAYS} | {
        "shapes": stacked_shapes([(part.shapes, len(part.image)) for part in parts]),
        "fields": {key: stacked([(part.fields.get(key), len(part.image)) for part in parts]) for key in keys},
    }


def _stacked(parts: Sequence[Columns], name: str) -> Any:
    columns = [(getattr(part, name), len(part.image)) for part in parts]
    if all(column is None for column, count in columns if count) and getattr(parts[0], name) is None:
        return None
    missing = np.nan if name in ("area", "score") else False
    return np.concatenate(
        [np.full(count, missing) if column is None else column for column, count in columns]
    )
