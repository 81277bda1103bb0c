"""COCO's run-length masks: made from pixels, checked, and enclosed in boxes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from metrics.core.arrays import Flags, Floats, Ints

_BATCH = 2000
_LONGEST_NUMBER = 7
"""Characters of five bits each."""


def rle_of(pixels: Flags, left: int, top: int, width: int, height: int) -> dict[str, Any]:
    """A patch of an image's mask as the whole image's RLE. What lies outside the image is cut off."""
    pixels = pixels[max(-top, 0) : max(height - top, 0), max(-left, 0) : max(width - left, 0)]
    columns, rows = np.nonzero(np.diff(pixels.T.astype(np.int8), prepend=0, append=0))
    edges, repeats = np.unique((columns + max(left, 0)) * height + rows + max(top, 0), return_counts=True)
    counts = np.diff(edges[repeats == 1], prepend=0, append=width * height)
    return {"size": [height, width], "counts": np.trim_zeros(counts, "b").tolist()}


def rle_boxes(rles: Sequence[Any]) -> Floats:
    """The corners around each mask: zeros for an empty one, and NaN for one that is broken."""
    batches = [_boxes(rles[start : start + _BATCH]) for start in range(0, len(rles), _BATCH)]
    return np.concatenate([np.zeros((0, 4)), *batches])


def _boxes(rles: Sequence[Any]) -> Floats:
    sizes = np.array([_size(rle) for rle in rles], dtype=np.int64)
    runs, mask = _runs(
        [rle.get("counts") if size[0] else None for rle, size in zip(rles, sizes, strict=True)]
    )
    first = np.searchsorted(mask, np.arange(len(rles)))
    total = np.cumsum(runs)
    ends = total - np.append(0, total)[first][mask]
    is_whole = np.bincount(mask, runs, len(rles)) == sizes.prod(axis=1)
    is_sound = is_whole & (sizes[:, 0] > 0) & (np.bincount(mask, runs < 0, len(rles)) == 0)
    filled = ((np.arange(len(runs)) - first[mask]) % 2 == 1) & (runs > 0) & is_sound[mask]
    owner, height = mask[filled], sizes[mask[filled], 0]
    (x1, y1), (x2, y2) = np.divmod((ends - runs)[filled], height), np.divmod(ends[filled] - 1, height)
    edges = np.column_stack([x1, y1 * (x1 == x2), x2 + 1, np.where(x1 == x2, y2 + 1, height)])
    boxes = np.where(is_sound[:, None], np.zeros(4), np.nan)
    if len(owner):
        starts = np.flatnonzero(np.diff(owner, prepend=-1))
        boxes[owner[starts], :2] = np.minimum.reduceat(edges[:, :2], starts)
        boxes[owner[starts], 2:] = np.maximum.reduceat(edges[:, 2:], starts)
    return boxes


def _size(rle: Any) -> list[int]:
    size = rle.get("size") if isinstance(rle, dict) else None
    is_size = (
        isinstance(size, list) and len(size) == 2 and all(type(n) is int and 0 < n < 1 << 20 for n in size)
    )
    return size if is_size else [0, 0]  # type: ignore[return-value]


def _runs(counts: Sequence[Any]) -> tuple[Ints, Ints]:
    """All run lengths, and the mask of each. A broken mask has none, or a negative one."""
    texts = [
        each.encode() if isinstance(each, str) else each if isinstance(each, bytes) else b""
        for each in counts
    ]
    # A last character that asks for more would run into the next mask.
    texts = [text if text and not (text[-1] - 48) & 0x20 else b"" for text in texts]
    codes = np.frombuffer(b"".join(texts), dtype=np.uint8).astype(np.int64) - 48
    last = np.flatnonzero(~codes & 0x20)
    length = np.diff(last, prepend=-1)
    start = last - length + 1
    place = np.minimum(np.arange(len(codes)) - np.repeat(start, length), _LONGEST_NUMBER)
    mask = np.searchsorted(np.cumsum([len(text) for text in texts]), last, side="right")
    values = np.diff(np.append(0, np.cumsum((codes & 0x1F) << 5 * place))[np.append(0, last + 1)])
    values -= ((codes[last] & 0x10) > 0) * (1 << 5 * np.minimum(length, _LONGEST_NUMBER))
    # From the fourth on, a value is the difference from the run two before it.
    first = np.searchsorted(mask, mask)
    number = np.arange(len(mask)) - first
    sums = np.append([0, 0], values * (number > 0))
    sums[0::2], sums[1::2] = np.cumsum(sums[0::2]), np.cumsum(sums[1::2])
    runs = np.where(number > 0, sums[2:] - sums[first + number % 2], values)
    runs[np.searchsorted(last, np.flatnonzero((codes < 0) | (codes > 63) | (place >= _LONGEST_NUMBER)))] = -1
    plain = [
        (at, each)
        for at, each in enumerate(counts)
        if isinstance(each, list) and all(type(n) is int and abs(n) < 1 << 40 for n in each)
    ]
    runs = np.concatenate([runs, *(np.array(each, dtype=np.int64) for _, each in plain)])
    mask = np.concatenate([mask, *(np.full(len(each), at) for at, each in plain)])
    order = np.argsort(mask, kind="stable")
    return runs[order], mask[order]
