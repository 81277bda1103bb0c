"""COCO's run-length masks: made from pixels, checked, and measured.

Compiled routines may trust what they are given, so each RLE is decoded and checked here first, in NumPy.
They are imported where they are used, because the readers of plain boxes import this module.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import chain, compress
from operator import attrgetter
from typing import Annotated, Any

import msgspec
import numpy as np

from metrics.core import parallel
from metrics.core.arrays import Flags, Floats, Ints, Values, as_values, running_total

Rle = dict[str, Any]

HEIGHT, WIDTH, AREA, CORNERS = 0, 1, 2, slice(3, 7)
"""The columns of `measure_rles`."""
MOST_PIXELS = 1 << 29
_LONGEST_NUMBER = 6
"""Characters of five bits each, which hold any run of `MOST_PIXELS` with its sign."""
_BATCH = 1000
_Run = Annotated[int, msgspec.Meta(ge=0)]
_Side = Annotated[int, msgspec.Meta(gt=0, lt=MOST_PIXELS)]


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


def decoded(masks: Values | Sequence[Any]) -> list[Any]:
    """Masks of which some may still be JSON."""
    if {*map(type, masks)} == {bytes}:
        return list(msgspec.json.decode(b"[%b]" % b",".join(masks)))
    return [msgspec.json.decode(each) if isinstance(each, bytes | msgspec.Raw) else each for each in masks]


def compressed(rle: Rle) -> Rle:
    """A sound RLE in the form that the compiled routines take."""
    if type(rle["counts"]) is not list:
        return rle
    from hotcoco import mask as coco

    return dict(coco.frPyObjects([rle], *rle["size"])[0])


def runs_of(rle: Rle) -> Ints:
    """A sound RLE's run lengths, down the columns and background first."""
    counts = rle["counts"]
    return (
        np.array(counts)
        if isinstance(counts, list)
        else _runs(*_spelled([counts.decode() if type(counts) is bytes else counts]))[0]
    )


def rle_boxes(rles: Sequence[Any]) -> Floats:
    """The corners around each mask: zeros for an empty one, and NaN for one that is broken."""
    facts = measure_rles(as_values(rles))
    return np.where(facts[:, HEIGHT, None] > 0, facts[:, CORNERS], np.nan)


def measure_rles(masks: Values) -> Floats:
    """Each one's height, width, area and corners. All are NaN for what is no RLE, and 0 for a broken one."""
    batches = [masks[start : start + _BATCH] for start in range(0, len(masks), _BATCH)]
    return np.concatenate([np.zeros((0, 7)), *parallel.each(_measure, batches)])


class _Written(msgspec.Struct, gc=False):
    """An RLE as nearly every file writes it."""

    size: tuple[_Side, _Side]
    counts: str | list[_Run]


_BROKEN = _Written((1, 1), "0")
_decode_all = msgspec.json.Decoder(list[_Written]).decode


def _measure(batch: Values) -> Floats:
    facts, rows = np.full((len(batch), 7), np.nan), np.arange(len(batch))
    try:
        rles = _decode_all(b"[%b]" % b",".join(batch))
    except (TypeError, msgspec.ValidationError):
        rows = rows[[each[:1] == b"{" if type(each) is bytes else each is not None for each in batch]]
        masks = decoded(batch[rows])
        is_rle = [type(each) is dict and bool(each) for each in masks]
        rows, rles = rows[is_rle], list(map(_as_written, compress(masks, is_rle)))
    if not rles:
        return facts
    sizes = np.fromiter(chain.from_iterable(map(attrgetter("size"), rles)), np.int64).reshape(-1, 2)
    pixels = sizes[:, 0] * sizes[:, 1]
    pixels[pixels >= MOST_PIXELS] = -1
    counts = list(map(attrgetter("counts"), rles))
    for at in [at for at, each in enumerate(counts) if type(each) is list or not each]:
        adds_up = counts[at] and sum(counts[at]) == pixels[at]
        rle = {"size": sizes[at].tolist(), "counts": counts[at]}
        counts[at] = compressed(rle)["counts"].decode() if adds_up else _BROKEN.counts
    runs, first = _runs(*_spelled(counts))
    starts = np.zeros(len(runs) + 1, dtype=np.int64)
    starts[1:] = runs
    np.cumsum(starts, out=starts)
    is_sound = (np.minimum.reduceat(runs, first) >= 0) & (np.diff(starts[first], append=starts[-1]) == pixels)
    facts[rows] = np.column_stack([sizes, _extents(runs, starts, first, sizes[:, 0])]) * is_sound[:, None]
    return facts


def _as_written(rle: Rle) -> _Written:
    counts = rle.get("counts")
    try:
        return msgspec.convert(
            {**rle, "counts": counts.decode() if type(counts) is bytes else counts}, _Written
        )
    except (msgspec.ValidationError, UnicodeError):
        return _BROKEN


def _extents(runs: Ints, starts: Ints, first: Ints, height: Ints) -> Floats:
    """Each mask's area and corners. A filled run that goes on into the next column spans every row."""
    count = np.diff(first, append=len(runs)) // 2
    filled = np.repeat(first + 1 - 2 * running_total(count)[:-1], count) + np.arange(0, 2 * count.sum(), 2)
    length = runs.take(filled)
    if not length.all():
        count = np.diff(running_total(length != 0)[running_total(count)])
        filled, length = filled[length != 0], length[length != 0]
    result, has_any = np.zeros((len(first), 5)), count > 0
    count, height, origin = count[has_any], height[has_any], starts[first[has_any]]
    if len(count):
        own = running_total(count)[:-1]
        start = (starts.take(filled) - np.repeat(origin, count)).astype(np.uint32)
        top = start % np.repeat(height.astype(np.uint32), count)
        bottom = np.maximum.reduceat(top + length.view(np.uint32), own)
        left, right = (
            start[own] // height,
            ((start + length.view(np.uint32))[own + count - 1] - 1) // height + 1,
        )
        top = np.minimum.reduceat(top, own) * (bottom <= height)
        area = np.add.reduceat(length, own, dtype=np.int32)
        result[has_any] = np.column_stack([area, left, top, right, np.minimum(bottom, height)])
    return result


def _spelled(counts: list[str]) -> tuple[Ints, Ints]:
    """The codes of all texts end to end, and their bounds."""
    text = "".join(counts)
    text = text if text.isascii() else re.sub(r"[^\x00-\x7f]", "!", text)
    bounds = running_total(np.fromiter(map(len, counts), np.int64, len(counts)))
    return np.frombuffer(text.encode(), dtype=np.uint8) - np.uint8(48), bounds


def _runs(codes: Ints, bounds: Ints) -> tuple[Ints, Ints]:
    """All masks' run lengths end to end, and where each mask begins. A misspelt mask has a negative run."""
    # Most numbers are one character. Those before a number's last hold its lower bits.
    is_last, text_start, text_end = codes < 32, bounds[:-1], bounds[1:] - 1
    unfinished = text_end[~is_last[text_end]]
    is_last[text_end] = True
    lower = np.flatnonzero(~is_last)
    values = ((codes.compress(is_last) << 3).view(np.int8) >> 3).astype(np.int32)
    first = text_start - np.searchsorted(lower, text_start)
    misspelt = [unfinished, lower[codes[lower] > 63]]
    number, at = lower - np.arange(len(lower)), np.flatnonzero(is_last[lower + 1])
    for _ in range(_LONGEST_NUMBER - 1):
        values[number[at]] = values[number[at]] << 5 | codes[lower[at]] & 31
        at = at[(at > 0) & (lower[at - 1] == lower[at] - 1)] - 1
    misspelt.append(lower[at])
    # From the fourth on, a value is the difference from the run two before it.
    opening = values[first]
    values[first] = 0
    for parity in (0, 1):
        alternate = values[parity::2]
        starts = np.unique((first + 1 - parity) // 2)
        starts = starts[starts < len(alternate)]
        if len(starts):
            alternate[starts[1:]] -= np.add.reduceat(alternate, starts, dtype=np.int32)[:-1]
            np.cumsum(alternate, out=alternate)
    values[first] = opening
    values[first[np.searchsorted(text_start, np.concatenate(misspelt), side="right") - 1]] = -1
    return values, first
