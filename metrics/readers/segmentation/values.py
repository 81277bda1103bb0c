"""The values that one side's masks hold, over all its images."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from metrics.core.arrays import Flags, Floats, Ints
from metrics.readers.segmentation.colours import COLOURED
from metrics.readers.segmentation.counting import Traits

MOST_COLOURS = 256
_FEWEST_THIN = 50


@dataclass(frozen=True, eq=False)
class SideValues:
    """The lists have an item for each image."""

    written: Sequence[Floats | Ints]
    row_pixels: Ints
    traits: Sequence[Traits]
    wants_colours: bool = False
    """The other side has colours, so a palette is read for its own."""

    @cached_property
    def by_palette(self) -> bool:
        """An optimiser gives each file a palette of its own, and then only the colours are the classes."""
        pairs = self._palette_pairs
        are_mixed = all(len({pair[side] for pair in pairs}) < len(pairs) for side in (0, 1))
        return bool(pairs) and (self.wants_colours or are_mixed)

    @cached_property
    def by_row(self) -> Floats:
        def own(values: Floats | Ints, palette: Ints | None) -> Floats | Ints:
            return palette[values.astype(int)] if self.by_palette and palette is not None else values

        parts = (own(values, each.palette) for values, each in zip(self.written, self.traits, strict=True))
        return np.concatenate([*parts], dtype=float)

    @cached_property
    def is_missing(self) -> Flags:
        return self.for_rows([each.is_missing for each in self.traits])

    @cached_property
    def distinct(self) -> Floats:
        return np.unique(self.by_row[~self.is_missing])

    @cached_property
    def pixels(self) -> Floats:
        """Of each distinct value."""
        there = ~self.is_missing
        places = np.searchsorted(self.distinct, self.by_row[there])
        return np.bincount(places, self.row_pixels[there], len(self.distinct)).astype(float)

    @property
    def is_whole(self) -> bool:
        return not (self.distinct % 1).any()

    @property
    def is_coloured(self) -> bool:
        return bool(self.distinct.max(initial=0) >= COLOURED)

    @property
    def is_lossy(self) -> bool:
        return any(each.is_lossy for each in self.traits)

    @property
    def palette(self) -> dict[int, int]:
        """The index of each colour, where the indices are the classes."""
        first = next((each.palette for each in self.traits if each.palette is not None), None)
        if first is None or self.by_palette:
            return {}
        listed = {colour: index for index, colour in reversed([*enumerate(first.tolist())])}
        return listed | dict(sorted(self._palette_pairs, reverse=True))

    @property
    def top(self) -> int:
        """What stands for certainty, in a file that does not say."""
        largest = self.distinct.max(initial=0)
        stated = max(each.top for each in self.traits)
        return stated if stated >= largest else 1 if largest <= 1 else 255 if largest <= 255 else 65535

    @property
    def is_smeared(self) -> bool:
        """By compression, or by resizing that blends neighbours. Only for what should hold classes."""
        values = set(self.distinct.tolist())
        runs, between, outside = np.sum([each.runs for each in self.traits], axis=0)
        # A blend always lies between its neighbours, where a thin object's class is as often outside them.
        is_blended = between > max(_FEWEST_THIN, runs / 8, 5 * outside)
        is_noisy = {253, 254, 255} <= values and 256 not in values and len(values) < 250
        return len(values) > 2 and bool(
            self.is_lossy or is_blended or is_noisy or (self.is_coloured and len(values) > MOST_COLOURS)
        )

    @property
    def is_two_tone(self) -> bool:
        """Of a smeared side: whether it looks like one object on black."""
        brightness = self.distinct if not self.is_coloured else np.zeros_like(self.distinct)
        dim = self.pixels[(brightness >= (16 if self.is_lossy else 4)) & (brightness < 128)].sum()
        return bool(self.pixels[brightness >= 128].sum() > dim / 2)

    @property
    def has_two_scales(self) -> bool:
        """Whether some masks mark an object with 1 and the others with 255, as two tools would."""
        if self.by_palette or {*self.distinct.tolist()} - {0} != {1, 255}:
            return False
        return not any(1 in each and 255 in each for each in self.written)

    def for_rows(self, by_image: Sequence[object]) -> np.ndarray:
        return np.repeat(np.array(by_image), [len(each) for each in self.written])

    @cached_property
    def _palette_pairs(self) -> set[tuple[int, int]]:
        """Each colour with each index that it has where it is used."""
        return {
            (int(each.palette[index]), index)
            for values, each in zip(self.written, self.traits, strict=True)
            if each.palette is not None
            for index in np.unique(values).astype(int).tolist()
        }
