"""Flags of an image's pixels, packed eight to a byte along each row, which makes passes over them cheap."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from metrics.core.arrays import Flags, Ints
from metrics.readers.segmentation.decoding import Pixels
from metrics.segmentation.counts import EDGE_WIDTH

Bits = NDArray[np.uint8]


def changes(values: Pixels, room: Flags, *, down: bool = False) -> Bits:
    """Where a value differs from the one to its left, or above it. `room` is written over."""
    flat, step = values.ravel(), values.shape[1] if down else 1
    np.not_equal(flat[step:], flat[:-step], out=room.ravel()[step:])
    room[0 if down else (slice(None), 0)] = False
    return np.packbits(room, axis=1)


def near_edges(across: Bits, down: Bits) -> Bits:
    """From the truth's changes: where the square around a pixel holds more than one value."""
    sideways = across.copy()
    for step in (*range(1 - EDGE_WIDTH, 0), *range(1, EDGE_WIDTH + 1)):
        sideways |= _from_the_right(across, step)
    near = np.zeros_like(across)
    for bits, first in ((sideways, -EDGE_WIDTH), (down, 1 - EDGE_WIDTH)):
        for step in range(first, EDGE_WIDTH + 1):
            rows = max(len(bits) - abs(step), 0)
            near[max(-step, 0) :][:rows] |= bits[max(step, 0) :][:rows]
    return near


def run_starts_in(near: Bits, others: list[Bits], width: int) -> tuple[Ints, Flags]:
    """The pixels that start a row, or where `near` or any other changes; and `near` at each."""
    starts = near ^ _from_the_right(near, -1)
    for each in others:
        starts |= each
    starts[:, 0] |= 128
    starts[:, -1] &= 255 << -width % 8 & 255
    places = np.flatnonzero(starts.ravel() != 0)
    bits = np.flatnonzero(np.unpackbits(starts.ravel()[places]).view(bool))
    place, bit = places[bits >> 3], bits & 7
    pixel = 8 * place + bit - place // starts.shape[1] * (-width % 8)
    return pixel, near.ravel()[place] << bit.astype(np.uint8) >= 128


def _from_the_right(bits: Bits, step: int) -> Bits:
    """Each flag as it is `step` pixels to the right, by fewer than eight."""
    # NumPy multiplies and divides bytes far faster than it shifts them.
    if step > 0:
        moved = bits * np.uint8(1 << step)
        moved[:, :-1] |= bits[:, 1:] // np.uint8(1 << 8 - step)
    else:
        moved = bits // np.uint8(1 << -step)
        moved[:, 1:] |= bits[:, :-1] * np.uint8(1 << 8 + step)
    return moved
