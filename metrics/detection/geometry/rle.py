"""COCO's run-length masks: made from pixels, checked, and measured.

pycocotools trusts what it is given, and loops or reads out of bounds on a broken RLE. So each is
decoded and checked here first, in NumPy.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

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
    from pycocotools import mask as coco

    rle = coco.encode(np.asfortranarray(pixels, dtype=np.uint8))
    return {"size": list(pixels.shape), "counts": rle["counts"].decode()}


def decoded(masks: Values | Sequence[Any]) -> list[Any]:
    """Masks of which some may still be JSON."""
    if all(type(each) is bytes for each in masks):
        return list(msgspec.json.decode(b"[%b]" % b",".join(masks)))
    return [msgspec.json.decode(each) if isinstance(each, bytes | msgspec.Raw) else each for each in masks]


def compressed(rle: Rle) -> Rle:
    """A sound RLE in the form that pycocotools' routines take."""
    from pycocotools import mask as coco

    return coco.frPyObjects(rle, *rle["size"]) if isinstance(rle["counts"], list) else rle


def runs_of(rle: Rle) -> Ints:
    """A sound RLE's run lengths, down the columns and background first."""
    counts = rle["counts"]
    return np.array(counts) if isinstance(counts, list) else _runs([_text(counts)])[0]


def rle_boxes(rles: Sequence[Any]) -> Floats:
    """The corners around each mask: zeros for an empty one, and NaN for one that is broken."""
    facts = measure_rles(as_values(rles))
    return np.where(facts[:, HEIGHT, None] > 0, facts[:, CORNERS], np.nan)


def measure_rles(masks: Values) -> Floats:
    """Each one's height, width, area and corners. All are NaN for what is no RLE, and 0 for a broken one."""
    batches = [masks[start : start + _BATCH] for start in range(0, len(masks), _BATCH)]
    return np.concatenate([np.zeros((0, 7)), *parallel.each(_measure, batches)])


def _measure(batch: Values) -> Floats:
    from pycocotools import mask as coco

    masks, facts = decoded(batch), np.full((len(batch), 7), np.nan)
    rows = np.flatnonzero([type(each) is dict and bool(each) for each in masks])
    if not len(rows):
        return facts
    rles = [masks[row] for row in rows.tolist()]
    sizes = np.array([_size(rle.get("size")) for rle in rles])
    counts = [rle.get("counts") for rle in rles]
    for at in [at for at, each in enumerate(counts) if type(each) is list]:
        pixels = sizes[at].prod()
        if pixels and all(type(n) is int and n >= 0 for n in counts[at]) and sum(counts[at]) == pixels:
            rles[at] = compressed(rles[at])
            counts[at] = rles[at]["counts"]
    total, area = _totals(list(map(_text, counts)))
    sound = np.flatnonzero((total == sizes.prod(axis=1)) & (total > 0))
    facts[rows] = 0
    if len(sound):
        boxes = coco.toBbox([rles[at] for at in sound.tolist()])
        boxes[:, 2:] += boxes[:, :2]
        facts[rows[sound]] = np.column_stack([sizes[sound], area[sound], boxes])
    return facts


def _size(size: Any) -> Sequence[int]:
    if type(size) is list and len(size) == 2:
        height, width = size
        if type(height) is type(width) is int and height > 0 and 0 < height * width < MOST_PIXELS:
            return size
    return 0, 0


def _text(counts: Any) -> bytes:
    """What cannot be an RLE's text becomes one empty run. So does one whose last number does not end."""
    text = counts.encode(errors="replace") if type(counts) is str else counts
    return text if type(text) is bytes and text and 48 <= text[-1] < 80 else b"0"


def _totals(texts: Sequence[bytes]) -> tuple[Ints, Ints]:
    """Each mask's pixels, or -1 where a run is negative or misspelt; and how many of them are filled."""
    runs, first = _runs(texts)
    is_sound = np.minimum.reduceat(runs, first) >= 0
    total = np.add.reduceat(runs, first, dtype=np.int64)
    runs[::2] = 0
    at_odd_places = np.add.reduceat(runs, first, dtype=np.int64)
    return np.where(is_sound, total, -1), np.where(first % 2, total - at_odd_places, at_odd_places)


def _runs(texts: Sequence[bytes]) -> tuple[Ints, Ints]:
    """All masks' run lengths end to end, and where each mask begins. A misspelt mask has a negative run."""
    codes = np.frombuffer(b"".join(texts), dtype=np.uint8) - np.uint8(48)
    text_start = running_total(np.fromiter(map(len, texts), np.int64, len(texts)))[:-1]
    # Most numbers are one character. Those before a number's last hold its lower bits.
    is_last = codes < 32
    lower = np.flatnonzero(~is_last)
    values = ((codes[is_last] << 3).view(np.int8) >> 3).astype(np.int32)
    first = text_start - np.searchsorted(lower, text_start)
    misspelt = [lower[codes[lower] > 63]]
    number, at = lower - np.arange(len(lower)), np.flatnonzero(is_last[lower + 1])
    for _ in range(_LONGEST_NUMBER - 1):
        values[number[at]] = values[number[at]] << 5 | codes[lower[at]] & 31
        at = at[(at > 0) & (lower[at - 1] == lower[at] - 1)] - 1
    misspelt.append(lower[at])
    # From the fourth on, a value is the difference from the run two before it.
    opening = values[first]
    values[first] = 0
    for parity in (0, 1):
        chain = values[parity::2]
        starts = np.unique((first + 1 - parity) // 2)
        starts = starts[starts < len(chain)]
        if len(starts):
            chain[starts[1:]] -= np.add.reduceat(chain, starts, dtype=np.int32)[:-1]
            np.cumsum(chain, out=chain)
    values[first] = opening
    values[first[np.searchsorted(text_start, np.concatenate(misspelt), side="right") - 1]] = -1
    return values, first
