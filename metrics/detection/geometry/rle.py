"""COCO's run-length masks: made from pixels, checked, and measured.

Compiled routines may trust what they are given, so each RLE is decoded and checked here first, in NumPy.
They are imported where they are used, because the readers of plain boxes import this module.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import compress
from typing import Annotated, Any

import msgspec
import numpy as np

from metrics.core import parallel
from metrics.core.arrays import Flags, Floats, Ints, as_values, run_starts, running_total
from metrics.detection.geometry.packed_rles import MOST_PIXELS, Masks, PackedRles, Rle, Side, packed

HEIGHT, WIDTH, AREA, CORNERS = 0, 1, 2, slice(3, 7)
"""The columns of `measure_rles`."""
_LONGEST_NUMBER = 6
"""Characters of five bits each, which hold any run of `MOST_PIXELS` with its sign."""
_BATCH = 3000
_Run = Annotated[int, msgspec.Meta(ge=0)]


def rle_of(pixels: Flags, left: int, top: int, width: int, height: int) -> Rle:
    """A patch of an image's mask as the whole image's RLE. What lies outside the image is cut off."""
    pixels = pixels[max(-top, 0) : max(height - top, 0), max(-left, 0) : max(width - left, 0)]
    framed = np.zeros((pixels.shape[1], pixels.shape[0] + 2), dtype=bool)
    framed[:, 1:-1] = pixels.T
    columns, rows = np.divmod(np.flatnonzero(framed[:, 1:] != framed[:, :-1]), pixels.shape[0] + 1)
    edges, repeats = np.unique((columns + max(left, 0)) * height + rows + max(top, 0), return_counts=True)
    counts = np.diff(edges[repeats == 1], prepend=0, append=width * height)
    return {"size": [height, width], "counts": counts[: len(counts) - (counts[-1] == 0)].tolist()}


def rle_of_image(pixels: Flags) -> Rle:
    """A whole image's mask, compressed and fit for JSON."""
    from hotcoco import mask as coco

    rle = coco.encode(np.asfortranarray(pixels, dtype=np.uint8))
    return {"size": list(pixels.shape), "counts": rle["counts"].decode()}


def decoded(masks: Masks) -> list[Any]:
    """Masks of which some may still be JSON."""
    if isinstance(masks, PackedRles):
        return list(masks)
    if {*map(type, masks)} == {bytes}:
        return list(msgspec.json.decode(b"[%b]" % b",".join(masks)))
    return [msgspec.json.decode(each) if type(each) is bytes else each for each in masks]


def all_compressed(masks: Masks) -> list[Rle]:
    return masks.compressed() if isinstance(masks, PackedRles) else list(map(compressed, decoded(masks)))


def compressed(rle: Rle) -> Rle:
    """A sound RLE in the form that the compiled routines take."""
    height, width = rle["size"]
    if type(rle["counts"]) is not list and type(height) is type(width) is int:
        return rle
    from hotcoco import mask as coco

    rle = with_integers(rle)
    return dict(coco.frPyObjects([rle], *rle["size"])[0]) if type(rle["counts"]) is list else rle


def with_integers(rle: Rle) -> Rle:
    """The same RLE, where a tool has written its 480 as 480.0 or as text."""
    written = _as_written(rle)
    return rle if written is _BROKEN else {**rle, "size": list(written.size), "counts": written.counts}


def runs_of(rle: Rle) -> Ints:
    """A sound RLE's run lengths, down the columns and background first."""
    counts = rle["counts"]
    if isinstance(counts, list):
        return np.array(counts)
    filled, gaps, *_ = _runs(packed([_as_written(rle)]))
    return np.column_stack([filled, gaps]).ravel()[1 : None if gaps[-1] else -1].astype(np.int64)


def filled_runs(rles: Sequence[Rle]) -> tuple[Ints, Ints, Ints]:
    """Of sound RLEs: where each filled run starts and ends, and which RLE has it. Runs that touch are one."""
    filled, gaps, first, _ = _runs(packed([*map(_as_written, rles)]))
    ends = _running_totals(filled + gaps, first).astype(np.int64) - gaps
    owner, kept = np.repeat(np.arange(len(first)), np.diff(first, append=len(ends))), filled > 0
    starts, ends, owner = (ends - filled)[kept], ends[kept], owner[kept]
    opens = run_starts(owner) | (starts != np.roll(ends, 1))
    return starts[opens], ends[np.roll(opens, -1)], owner[opens]


def rle_boxes(rles: Sequence[Any]) -> Floats:
    """The corners around each mask: zeros for an empty one, and NaN for one that is broken."""
    facts = measure_rles(as_values(rles))
    return np.where(facts[:, HEIGHT, None] > 0, facts[:, CORNERS], np.nan)


def measure_rles(masks: Masks) -> Floats:
    """Each one's height, width, area and corners. All are NaN for what is no RLE, and 0 for a broken one."""
    facts = np.empty((len(masks), 7))

    def measure(start: int) -> None:
        facts[start : start + _BATCH] = _measure(masks[start : start + _BATCH])

    parallel.each(measure, range(0, len(masks), _BATCH))
    return facts


class _Written(msgspec.Struct, gc=False):
    size: tuple[Side, Side]
    counts: str | list[_Run]


_BROKEN = _Written((1, 1), "")
_decode_all = msgspec.json.Decoder(list[_Written]).decode


def _measure(batch: Masks) -> Floats:
    if isinstance(batch, PackedRles):
        return _measure_packed(batch)
    facts, rows = np.full((len(batch), 7), np.nan), np.arange(len(batch))
    try:
        rles = _decode_all(b"[%b]" % b",".join(batch))
    except (TypeError, msgspec.ValidationError):
        rows = rows[[each[:1] == b"{" if type(each) is bytes else each is not None for each in batch]]
        masks = decoded(batch[rows])
        is_rle = [type(each) is dict and bool(each) for each in masks]
        rows, rles = rows[is_rle], list(map(_as_written, compress(masks, is_rle)))
    if rles:
        facts[rows] = _measure_packed(packed(list(map(_spelled, rles))))
    return facts


def _measure_packed(rles: PackedRles) -> Floats:
    pixels = rles.sizes.prod(axis=1, dtype=np.int64)
    pixels[pixels >= MOST_PIXELS] = -1
    filled, gaps, first, is_sound = _runs(rles)
    ends = _running_totals(filled + gaps, first)
    # A negative run is a huge one here, and no total can wrap around without first passing the size.
    is_sound &= np.maximum.reduceat(np.maximum(np.maximum(filled, gaps), ends), first) <= pixels
    is_sound &= ends[np.append(first[1:], len(ends)) - 1] == pixels
    extents = _extents(filled, ends - gaps, first, rles.sizes[:, 0].astype(np.uint32))
    return np.column_stack([rles.sizes, extents]) * is_sound[:, None].astype(float)


def _spelled(rle: _Written) -> _Written:
    if isinstance(rle.counts, str):
        return rle
    if not sum(rle.counts) == rle.size[0] * rle.size[1] < MOST_PIXELS:
        return _BROKEN
    return _Written(rle.size, compressed({"size": list(rle.size), "counts": rle.counts})["counts"].decode())


def _as_written(rle: Rle) -> _Written:
    counts = rle.get("counts")
    try:
        return msgspec.convert(
            {**rle, "counts": counts.decode() if type(counts) is bytes else counts}, _Written, strict=False
        )
    except (msgspec.ValidationError, UnicodeError):
        return _BROKEN


def _extents(lengths: Ints, ends: Ints, first: Ints, height: Ints) -> Floats:
    """Each mask's area and corners, from its filled runs. One that changes column spans every row."""
    starts = ends - lengths
    tops = starts % np.repeat(height, np.diff(first, append=len(starts)))
    bottoms, empty = tops + lengths, np.flatnonzero(lengths == 0)
    starts[empty], tops[empty], ends[empty], bottoms[empty] = MOST_PIXELS, MOST_PIXELS, 0, 0
    area, bottom = np.add.reduceat(lengths, first, dtype=np.uint32), np.maximum.reduceat(bottoms, first)
    left = np.minimum.reduceat(starts, first) // height
    right = (np.maximum.reduceat(ends, first) - 1) // height + 1
    top = np.minimum.reduceat(tops, first) * (bottom <= height)
    return np.column_stack([area, left, top, right, np.minimum(bottom, height)]) * (area > 0)[:, None]


def _runs(rles: PackedRles) -> tuple[Ints, Ints, Ints, Flags]:
    """All filled runs, the gap after each, where each mask begins, and whether it is well spelt.

    A mask begins with an empty filled run, and one that ends filled gets an empty gap.
    """
    values, first, is_well_spelt = _numbers(rles)
    ends = np.append(first[1:], len(values))
    is_short = (ends - first) % 2 == 1
    added = running_total(is_short)
    if added[-1]:
        values = np.insert(values, ends[is_short], 0)
    first, last = (first + added[:-1]) // 2, (ends + added[1:]) // 2 - 1
    # A value is the difference from the run two before it, but the opening gap stands alone.
    filled, gaps = values[0::2].copy(), values[1::2].copy()
    opening, gaps[first] = gaps[first], 0
    filled, gaps = _running_totals(filled, first), _running_totals(gaps, first)
    gaps[first] = opening
    gaps[last[is_short]] = 0
    return filled, gaps, first, is_well_spelt


def _numbers(rles: PackedRles) -> tuple[Ints, Ints, Flags]:
    """The numbers that the texts spell, each text's after a 0; where each begins; and if it is well spelt."""
    bounds = running_total(rles.ends - rles.starts)
    codes = np.zeros(bounds[-1] + 1, dtype=np.uint8)
    np.subtract(rles.own_text(), ord("0"), out=codes[:-1])
    # Most numbers are one character. Those before a number's last hold its lower bits.
    is_last = codes < 32
    lower = np.flatnonzero(~is_last)
    values = ((codes[is_last] ^ 16) - 16).view(np.int8).astype(np.uint32)
    bits, number = codes.take(lower), lower - np.arange(len(lower))
    goes_on = np.diff(number, prepend=-1) == 0
    at = np.flatnonzero(~np.roll(goes_on, -1))
    for _ in range(_LONGEST_NUMBER - 1):
        own = number.take(at)
        values[own] = values.take(own) << 5 | bits.take(at) & 31
        at = at.compress(goes_on.take(at)) - 1
    first = bounds[:-1] - np.searchsorted(lower, bounds[:-1])
    values[first] = 0
    is_well_spelt = is_last[bounds[1:] - 1]
    is_well_spelt[np.searchsorted(bounds, np.append(lower[at], lower[bits > 63])) - 1] = False
    return values[:-1], first, is_well_spelt


def _running_totals(values: Ints, first: Ints) -> Ints:
    """Totals that start afresh at each of `first`. `values` is spoilt."""
    values[first[1:]] -= np.add.reduceat(values, first, dtype=np.uint32)[:-1]
    return np.cumsum(values, dtype=np.uint32)
