"""Greedy matching in score order, for all images at once."""

from __future__ import annotations

import numpy as np

from metrics.core.arrays import Flags, Ints, run_starts, running_maximum, stable_order
from metrics.detection.geometry.overlaps import Candidates, chunks_of

_NOBODY = np.iinfo(np.intp).max


class Claims:
    """Which detection takes which object, at any threshold. A row is a detection in `Candidates`.

    Most objects are wanted only by rows that have no other choice. Such a row wins when it reaches
    the threshold and no earlier one does, which is two comparisons. Only the rest need `assign`.
    """

    def __init__(self, candidates: Candidates, absorbing: Flags, *, best_only: bool) -> None:
        self.candidates, self._absorbing = candidates, absorbing
        self.wanted = wanted = candidates.object[candidates.start[:-1]].astype(np.intp)
        is_disputed = np.zeros(len(absorbing), dtype=bool)
        choices = np.diff(candidates.start)
        for chunk in [] if best_only else chunks_of(choices):
            objects = candidates.object[candidates.start[chunk.start] : candidates.start[chunk.stop]]
            is_disputed[objects[np.repeat(choices[chunk] > 1, choices[chunk])]] = True
        self._disputing = np.flatnonzero(is_disputed[wanted])

        order = stable_order(wanted)
        earlier = np.roll(running_maximum(candidates.best[order], wanted[order]), 1)
        self._best_earlier = np.empty(len(wanted))
        self._best_earlier[order] = np.where(run_starts(wanted[order]), 0, earlier)
        self._best_earlier[absorbing[wanted]] = 0
        self._best_earlier[self._disputing] = np.inf

    def settle(self, threshold: float, preferred: Flags) -> tuple[Ints, Ints]:
        """The detections that take an object, and those objects. A row tries the `preferred` first."""
        candidates = self.candidates
        takes = (candidates.best >= threshold) & (self._best_earlier < threshold)
        rows = self._disputing[candidates.best[self._disputing] >= threshold]
        pairs = assign(candidates, rows, threshold, preferred)
        if not preferred.all():
            left = np.flatnonzero(pairs < 0)
            pairs[left] = assign(candidates, rows[left], threshold, ~preferred, absorbing=self._absorbing)
        rows, pairs = rows[pairs >= 0], pairs[pairs >= 0]
        takes[rows] = True
        takers = np.flatnonzero(takes)
        objects = self.wanted.take(takers)
        objects[np.searchsorted(takers, rows)] = candidates.object[pairs]
        return candidates.detection.take(takers), objects


def assign(
    candidates: Candidates,
    rows: Ints,
    threshold: float,
    available: Flags,
    *,
    absorbing: Flags | None = None,
) -> Ints:
    """The pair that each row takes, or -1. `rows` ascend, and their best overlap reaches the threshold.

    Earlier rows choose first. Instead of taking turns, every row asks for its best object, each
    object keeps the earliest row that asks, and the rest move on to their next choice. That ends
    where taking turns ends, and visits each pair at most once. An `absorbing` object keeps everyone.
    """
    pair = candidates.start[rows]
    end = candidates.start[rows + 1]
    holder = np.where(available, _NOBODY, -1)
    asking = np.arange(len(rows))
    while len(asking):
        wanted = candidates.object[pair[asking]]
        if absorbing is not None:
            contested = np.flatnonzero(~absorbing[wanted])
            asking, wanted = asking[contested], wanted[contested]
        before = holder[wanted]
        np.minimum.at(holder, wanted, asking)
        won = holder[wanted] == asking
        asking = np.concatenate([asking[~won], before[won & (before != _NOBODY)]])
        following = pair[asking] + 1
        pair[asking] = -1
        has_more = np.flatnonzero(following < end[asking])
        has_more = has_more[candidates.iou[following[has_more]] >= threshold]
        asking = asking[has_more]
        pair[asking] = following[has_more]
    return pair
