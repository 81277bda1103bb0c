"""The one pass over the pixels. It counts values as they are written, so a new reading decodes nothing."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from metrics.core import parallel
from metrics.core.activity import doing
from metrics.core.arrays import Flags, Floats, Ints, as_written, run_starts
from metrics.messages import InputError, Message, Repair, choose_among
from metrics.readers.segmentation.decoding import Map, Pixels
from metrics.readers.segmentation.pairing import Side, pixels_of
from metrics.readers.segmentation.pixel_bits import changes, near_edges, run_starts_in

FINE_BITS = 23
_FARTHEST_LOGIT = 110
_TAIL = 1 / (1 + np.exp(np.arange(4, 30, 0.1)))
STEPS = np.unique(np.concatenate([np.arange(1001) / 1000, _TAIL, 1 - _TAIL[_TAIL > 1e-7]]))
"""An image's scores are held in these steps, which shrink toward 0 and 1, where most pixels crowd."""
_MOST_EXACT = 1024
_AT_ONCE = 64
_THIN, _EVERY_ROW = 4, 16


class Rows(NamedTuple):
    truth: Ints
    predicted: Pixels
    pixels: Ints
    at_edges: Ints


class Traits(NamedTuple):
    """What is kept of one side's file, beside its values."""

    palette: Ints | None
    top: int
    is_lossy: bool
    is_missing: bool
    runs: tuple[int, int, int]
    """In some rows: all runs, and thin ones whose value lies between their neighbours' or outside them."""


@dataclass(frozen=True, eq=False)
class Tally:
    """Of one image."""

    rows: Rows
    truth: Traits
    model: Traits
    scores: Floats | None = None
    """By row, for painted objects."""
    is_stepped: bool = False


class Counted(NamedTuple):
    tallies: list[Tally]
    fine: tuple[Ints, Ints]
    """Over the images that are held in steps: keys of a true value and a fine step, and their pixels."""


def count(truth: Side, model: Side, valid: Side | None) -> Counted:
    def one(image: int) -> tuple[Tally, tuple[Ints, Ints] | None]:
        actual, found, area = pixels_of(image, truth, model, valid)
        _refuse_odd_scores(actual, found, truth.file_name(image), model.file_name(image))
        rows = _rows(actual.values, found.values, area)
        tally = Tally(rows, _traits(actual), _traits(found))
        if found.objects:
            labels, scores = (each[rows.predicted.astype(int)] for each in found.objects)
            return replace(tally, rows=rows._replace(predicted=labels), scores=scores), None
        top = 1 if found.values.dtype.kind == "f" else 65535
        is_16_bit = found.top == top and len(rows.truth) > _MOST_EXACT and len(np.unique(rows.truth)) < 4
        if not (is_16_bit or (top == 1 and len(rows.truth) > _MOST_EXACT)):
            return replace(tally, rows=rows._replace(predicted=as_written(rows.predicted))), None
        keys = rows.truth.astype(np.int64) << FINE_BITS | fine_steps(rows.predicted.astype(float) / top)
        return replace(tally, rows=_in_steps(rows, top), is_stepped=True), _summed(keys, rows.pixels)

    # Once glibc has freed a large block, it keeps smaller ones for reuse, and no image waits for fresh pages.
    np.empty(24 << 20, dtype=np.uint8)
    tallies: list[Tally] = []
    fine: tuple[Ints, Ints] = np.zeros(0, dtype=np.int64), np.zeros(0, dtype=np.int64)
    # A few images at a time, so that their fine steps are pooled before the next are decoded.
    for start in range(0, len(truth.index), _AT_ONCE):
        doing(Message("Counting pixels: image {at:,} of {all:,}", at=start + 1, all=len(truth.index)))
        done = parallel.each(one, range(start, min(start + _AT_ONCE, len(truth.index))))
        tallies += [tally for tally, _ in done]
        if parts := [part for _, part in done if part]:
            keys, pixels = (np.concatenate(each) for each in zip(fine, *parts, strict=True))
            order = np.argsort(keys, kind="stable")
            fine = _summed(keys[order], pixels[order])
    return Counted(tallies, fine)


def fine_steps(scores: Floats) -> Ints:
    """About 1.5 million, finer than a 16-bit file's values, and finest around 0.5."""
    with np.errstate(divide="ignore"):
        logits = np.log(scores) - np.log1p(-scores)
    from_middle = 100_000 * np.log1p(20 * np.abs(logits).clip(max=_FARTHEST_LOGIT))
    return np.floor(np.copysign(from_middle, logits)).astype(np.int64) + (1 << FINE_BITS - 1)


def _rows(truth: Pixels, found: Pixels, valid: Flags | None) -> Rows:
    room, width = np.empty(truth.shape, dtype=bool), truth.shape[1]
    across = changes(truth, room)
    near, inside = (
        near_edges(across, changes(truth, room, down=True)),
        None if valid is None else valid.ravel(),
    )
    if found.dtype.kind == "f":
        flags = np.unpackbits(near, axis=1, count=width).view(bool)
        return _score_rows(truth.ravel(), found.ravel(), flags.ravel(), inside)
    # Masks are mostly long runs, so the runs are counted and not the pixels.
    others = [changes(each, room) for each in (found, valid) if each is not None]
    starts, is_near = run_starts_in(near, [across, *others], width)
    truth, found, lengths = truth.ravel(), found.ravel(), np.diff(starts, append=truth.size)
    if inside is not None:
        kept = inside[starts]
        starts, lengths, is_near = starts[kept], lengths[kept], is_near[kept]
    are_bytes = truth.dtype == found.dtype == np.uint8
    bits = 8 if are_bytes else 32
    keys = truth[starts].astype(np.int64) << bits | found[starts].astype(np.int64) & (1 << bits) - 1
    cells, keys = (None, keys) if are_bytes else np.unique(keys, return_inverse=True)
    pixels, at_edges = (np.bincount(keys, each) for each in (lengths, lengths * is_near))
    filled = np.flatnonzero(pixels)
    cells = filled if cells is None else cells
    predicted = (cells & (1 << bits) - 1).astype(np.int32)
    return Rows(cells >> bits, predicted, pixels[filled].astype(np.int64), at_edges[filled].astype(np.int64))


def _score_rows(truth: Pixels, scores: Pixels, near: Flags, inside: Flags | None) -> Rows:
    """Sorted by score, within each true value and each side of the boundary."""
    scores, parts = (
        scores.clip(0, 1),
        [Rows(*np.zeros((4, 0), dtype=np.int64))._replace(predicted=scores[:0])],
    )
    for value in np.unique(truth[run_starts(truth)]).tolist():
        own = (truth == value) if inside is None else (truth == value) & inside
        for is_near in (False, True):
            ordered = np.sort(scores[own & (near == is_near)])
            starts = np.flatnonzero(run_starts(ordered))
            pixels = np.diff(starts, append=len(ordered))
            parts.append(Rows(np.full(len(starts), value), ordered[starts], pixels, pixels * is_near))
    return Rows(*map(np.concatenate, zip(*parts, strict=True)))


def _in_steps(rows: Rows, top: int) -> Rows:
    # In the scores' own type, so that a float32's 0.7 reaches the step 0.7.
    edges = STEPS.astype(rows.predicted.dtype) if top == 1 else np.ceil(STEPS * top - 1e-6)
    step = np.searchsorted(edges, rows.predicted, side="right") - 1
    keys = rows.truth * len(STEPS) + step
    runs = np.flatnonzero(run_starts(keys))
    cells, cell_of = np.unique(keys[runs], return_inverse=True)
    pixels, at_edges = (
        np.bincount(cell_of, np.add.reduceat(each, runs)).astype(np.int64) for each in rows[2:]
    )
    truth, step = np.divmod(cells, len(STEPS))
    return Rows(truth, STEPS[step] if top == 1 else edges[step], pixels, at_edges)


def _summed(keys: Ints, pixels: Ints) -> tuple[Ints, Ints]:
    """Over each run of equal keys."""
    starts = np.flatnonzero(run_starts(keys))
    return keys[starts], np.add.reduceat(pixels, starts)


def _traits(found: Map) -> Traits:
    runs = (0, 0, 0)
    if found.values.dtype.kind != "f" and not found.objects:
        line = found.values[:: min(_EVERY_ROW, len(found.values) // 64 + 1)].ravel()
        starts = np.flatnonzero(run_starts(line))
        values, is_thin = line[starts].astype(np.int64), np.diff(starts)[1:] <= _THIN
        before, own, after = values[:-2], values[1:-1], values[2:]
        is_between = (before < own) == (own < after)
        outside = is_thin & ~is_between & (before != after)
        runs = len(starts), int((is_thin & is_between).sum()), int(outside.sum())
    return Traits(found.palette, found.top, found.is_lossy, found.is_missing, runs)


def _refuse_odd_scores(truth: Map, found: Map, truth_file: str, file: str) -> None:
    if truth.values.dtype.kind == "f":
        raise choose_among(
            Message("The truth has values that are not whole numbers, as a resized mask has."),
            [Repair({"truth_mask_values": "nearest"}, Message("Each pixel takes the class nearest to it."))],
            file=truth_file,
        )
    if found.values.dtype.kind != "f":
        return
    low, high = float(found.values.min()), float(found.values.max())
    if low < -1e-5 or high > 1 + 1e-5:
        raise choose_among(
            Message(
                "Its values run from {low:.3g} to {high:.3g}, so they are no probabilities.",
                low=low,
                high=high,
            ),
            [
                Repair({"mask_values": "logits"}, Message("The sigmoid turns them into probabilities.")),
                Repair({"mask_values": "nearest"}, Message("Each pixel takes the class nearest to it.")),
            ],
            file=file,
        )
    if len(np.unique(truth.values[::_EVERY_ROW])) > 256:
        problem = Message("It has too many different values for a mask, as a photo has.")
        raise InputError(problem, Message("Check that it is the file that you mean."), file=truth_file)
