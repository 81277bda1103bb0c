"""Greedy matching in score order, for all images at once."""

from __future__ import annotations

import numpy as np

from metrics.arrays import Flags, Ints
from metrics.detection.overlaps import Candidates

_NOBODY = np.iinfo(np.intp).max


def assign(
    candidates: Candidates,
    rows: Ints,
    threshold: float,
    available: Flags,
    *,
    absorbing: Flags | None = None,
    best_only: bool = False,
) -> Ints:
    """The pair that each row takes, or -1. `rows` ascend, and their best overlap reaches the threshold.

    Earlier rows choose first. Instead of taking turns, every row asks for its best object, each
    object keeps the earliest row that asks, and the rest move on to their next choice. That ends
    where taking turns ends, and visits each pair at most once. An `absorbing` object keeps
    everyone. With `best_only`, a row has no next choice.
    """
    pair = candidates.start[rows]
    end = pair + 1 if best_only else candidates.start[rows + 1]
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
