"""Compressed RLEs as one text. A results file has half a million, which as objects take seconds to visit."""

from __future__ import annotations

import re
import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from metrics.core.arrays import Flags, Ints, Values, expand_ranges, running_total

Rle = dict[str, Any]

MOST_PIXELS = 1 << 29
Side = Annotated[int, msgspec.Meta(gt=0, lt=MOST_PIXELS)]


@dataclass(frozen=True, eq=False)
class PackedRles:
    """A column that gives dictionaries, and as an array their JSON. The runs are unchecked."""

    text: NDArray[np.uint8]
    """Each RLE's counts after a "0", which spells an empty run, so that many decode as one."""
    starts: Ints
    """Where each one's "0" is."""
    ends: Ints
    sizes: Ints
    """Shape (n, 2): height and width."""

    def own_text(self) -> NDArray[np.uint8]:
        """Of its own rows alone, in their order. `text` is shared with the column that it was taken from."""
        if len(self) and (self.starts[1:] == self.ends[:-1]).all():
            return self.text[self.starts[0] : self.ends[-1]]
        return self.text[expand_ranges(self.starts, self.ends - self.starts)]

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, rows: Ints | Flags | slice) -> PackedRles:
        return PackedRles(self.text, self.starts[rows], self.ends[rows], self.sizes[rows])

    def compressed(self) -> list[Rle]:
        """In the form that the compiled routines take."""
        text, sizes = self.text.data, zip(*self.sizes.T.tolist(), strict=True)
        spans = zip(sizes, (self.starts + 1).tolist(), self.ends.tolist(), strict=True)
        return [{"size": size, "counts": text[start:end].tobytes()} for size, start, end in spans]

    def __iter__(self) -> Iterator[Rle]:
        return ({"size": list(each["size"]), "counts": each["counts"].decode()} for each in self.compressed())

    def __array__(self, dtype: object = None, copy: object = None) -> Values:
        return np.fromiter(map(msgspec.json.encode, self), dtype=object, count=len(self))


Masks = Values | PackedRles


class _Entry(msgspec.Struct, gc=False, forbid_unknown_fields=True):
    """An RLE as nearly every file writes it."""

    size: tuple[Side, Side]
    counts: str


class RlePacker:
    entry: type = _Entry

    def __init__(self, most_bytes: int) -> None:
        self._text, self._used = np.empty(most_bytes, dtype=np.uint8), 0
        self._lengths, self._sides = bytearray(), bytearray()

    def add(self, entries: Sequence[Any]) -> None:
        counts, sides = [each.counts for each in entries], [side for each in entries for side in each.size]
        # A foreign character stays foreign, and one byte long.
        text = "0".join(["", *counts])
        text = text if text.isascii() else re.sub(r"[^\x00-\x7f]", "!", text)
        start, self._used = self._used, self._used + len(text)
        self._text.data[start : self._used] = text.encode()
        self._lengths += struct.pack(f"{len(counts)}q", *map(len, counts))
        self._sides += struct.pack(f"{len(sides)}i", *sides)

    def column(self) -> PackedRles:
        self._text.resize(self._used, refcheck=False)
        bounds, sides = running_total(np.frombuffer(self._lengths, "q") + 1), np.frombuffer(self._sides, "i")
        return PackedRles(self._text, bounds[:-1], bounds[1:], sides.reshape(-1, 2))


def packed(entries: Sequence[Any]) -> PackedRles:
    packer = RlePacker(sum(len(each.counts) + 1 for each in entries))
    packer.add(entries)
    return packer.column()
