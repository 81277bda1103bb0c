"""COCO's run-length masks: made from pixels, checked, and measured.

Compiled routines may trust what they are given, so each RLE is decoded and checked here first, in NumPy.
They are imported where they are used, because the readers of plain boxes import this module too.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import chain, compress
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
    return np.array(counts) if isinstance(counts, list) else _runs(*_spelled([counts]))[0]


def rle_boxes(rles: Sequence[Any]) -> Floats:
    """The corners around each mask: zeros for an empty one, and NaN for one that is broken."""
    facts = measure_rles(as_values(rles))
    return np.where(facts[:, HEIGHT, None] > 0, facts[:, CORNERS], np.nan)


def measure_rles(masks: Values) -> Floats:
    """Each one's height, width, area and corners. All are NaN for what is no RLE, and 0 for a broken one."""
    batches = [masks[start : start + _BATCH] for start in range(0, len(masks), _BATCH)]
    return np.concatenate([np.zeros((0, 7)), *parallel.each(_measure, batches)])


def _measure(batch: Values) -> Floats:
    from hotcoco import mask as coco

    rows = np.flatnonzero([each[:1] == b"{" if type(each) is bytes else each is not None for each in batch])
    masks, facts = decoded(batch[rows]), np.full((len(batch), 7), np.nan)
    is_rle = [type(each) is dict and bool(each) for each in masks]
    rows, rles = rows[is_rle], list(compress(masks, is_rle))
    if not rles:
        return facts
    sizes, counts = _sizes([rle.get("size") for rle in rles]), [rle.get("counts") for rle in rles]
    for at in [at for at, each in enumerate(counts) if type(each) is list]:
        pixels = sizes[at].prod()
        if pixels and all(type(n) is int and n >= 0 for n in counts[at]) and sum(counts[at]) == pixels:
            rles[at] = compressed(rles[at])
            counts[at] = rles[at]["counts"]
    total, area = _totals(*_spelled(counts))
    sound = np.flatnonzero((total == sizes.prod(axis=1)) & (total > 0))
    facts[rows] = 0
    if len(sound):
        boxes = np.array(coco.toBbox([rles[at] for at in sound.tolist()]))
        boxes[:, 2:] += boxes[:, :2]
        facts[rows[sound]] = np.column_stack([sizes[sound], area[sound], boxes])
    return facts


def _sizes(stated: list[Any]) -> Ints:
    """Zeros for what is not a usable height and width."""
    try:
        pairs = msgspec.convert(stated, list[tuple[_Side, _Side]])
    except msgspec.ValidationError:
        return (
            np.vstack([_sizes([each]) for each in stated]) if len(stated) > 1 else np.zeros((1, 2), np.int64)
        )
    sizes = np.fromiter(chain.from_iterable(pairs), np.int64).reshape(-1, 2)
    return sizes * (sizes.prod(axis=1, keepdims=True) < MOST_PIXELS)


def _spelled(counts: list[Any]) -> tuple[Ints, Ints]:
    """The codes of all texts end to end, and their bounds. What is no text becomes one empty run."""
    if {*map(type, counts)} != {str} or not all(counts):
        texts = (each.decode("latin-1") if type(each) is bytes else each for each in counts)
        counts = [each if type(each) is str and each else "0" for each in texts]
    text = "".join(counts)
    text = text if text.isascii() else re.sub(r"[^\x00-\x7f]", "!", text)
    bounds = running_total(np.fromiter(map(len, counts), np.int64, len(counts)))
    return np.frombuffer(text.encode(), dtype=np.uint8) - np.uint8(48), bounds


def _totals(codes: Ints, bounds: Ints) -> tuple[Ints, Ints]:
    """Each mask's pixels, or -1 where a run is negative or misspelt; and how many of them are filled."""
    runs, first = _runs(codes, bounds)
    is_sound = np.minimum.reduceat(runs, first) >= 0
    total = np.add.reduceat(runs, first, dtype=np.int64)
    runs[::2] = 0
    at_odd_places = np.add.reduceat(runs, first, dtype=np.int64)
    return np.where(is_sound, total, -1), np.where(first % 2, total - at_odd_places, at_odd_places)


def _runs(codes: Ints, bounds: Ints) -> tuple[Ints, Ints]:
    """All masks' run lengths end to end, and where each mask begins. A misspelt mask has a negative run."""
    # Most numbers are one character. Those before a number's last hold its lower bits.
    is_last, text_start, text_end = codes < 32, bounds[:-1], bounds[1:] - 1
    unfinished = text_end[~is_last[text_end]]
    is_last[text_end] = True
    lower = np.flatnonzero(~is_last)
    values = ((codes[is_last] << 3).view(np.int8) >> 3).astype(np.int32)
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
