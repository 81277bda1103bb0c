"""The three ways to match a tracker: HOTA's, CLEAR's for MOTA, and one track to one for IDF1."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from metrics.core.arrays import Flags, Floats, Ints, run_starts, running_total, stable_order
from metrics.detection.tracking.frames import NONE, SLACK, Frames

_CONTINUITY = 1000
"""Keeping the last frame's match outweighs any overlap."""


def hota_pairs(frames: Frames) -> Ints:
    """One match for all thresholds, by how well the two tracks align, times the boxes' overlap."""
    iou, (true, predicted, couple) = frames.pair_iou, frames.track_pairs
    rivals = sum(np.bincount(side, iou)[side] for side in (frames.pair_detection, frames.pair_object)) - iou
    shared = np.bincount(couple, np.where(rivals > SLACK, iou / rivals, 0), len(true))
    alignment = shared / (frames.truth.lengths[true] + frames.found.lengths[predicted] - shared)
    return frames.best_pairs(np.arange(len(iou)), alignment[couple] * iou)


def associations(frames: Frames, pairs: Ints) -> Floats:
    """By matched pair: the frames in which its two tracks are matched, over those that either is in."""
    true, predicted, couple = frames.track_pairs
    shared = np.bincount(couple[pairs], minlength=len(true))
    return (shared / (frames.truth.lengths[true] + frames.found.lengths[predicted] - shared))[couple[pairs]]


@dataclass(frozen=True, eq=False)
class Clear:
    """The matches of MOTA, track by track and frame by frame."""

    objects: Ints
    detections: Ints
    iou: Floats
    is_switch: Flags
    """Its object was last matched to another track."""
    is_fragment: Flags
    """Its object is found again, after a frame in which it was not."""


def clear_matches(frames: Frames, threshold: float) -> Clear:
    pairs: Ints = np.flatnonzero(frames.pair_iou >= threshold - SLACK)
    before, track = _in_step_before(frames), np.append(frames.found.track, NONE)
    earlier, own_track = before[frames.pair_object[pairs]], track[frames.pair_detection[pairs]]
    pairs = frames.best_pairs(
        pairs,
        frames.pair_iou[pairs],
        lambda own, partner: _CONTINUITY * (track[partner[earlier[own]]] == own_track[own]),
    )
    pairs = pairs[stable_order(frames.truth.track[frames.pair_object[pairs]])]
    objects, detections = frames.pair_object[pairs], frames.pair_detection[pairs]
    goes_on = ~run_starts(frames.truth.track[objects])
    return Clear(
        objects,
        detections,
        frames.pair_iou[pairs],
        goes_on & run_starts(track[detections]),
        goes_on & (before[objects] != np.roll(objects, 1)),
    )


def _in_step_before(frames: Frames) -> Ints:
    """By object, its track's box one step earlier. As in TrackEval, steps with an empty side are skipped."""
    truth, steps = frames.truth, len(frames.step_image)
    is_shared = np.bincount(truth.step, minlength=steps) * np.bincount(frames.found.step, minlength=steps) > 0
    objects = np.flatnonzero(is_shared[truth.step])
    objects = objects[stable_order(truth.track[objects])]
    turn = running_total(is_shared)[truth.step[objects]]
    follows = (np.diff(truth.track[objects]) == 0) & (np.diff(turn) == 1)
    before = np.full(len(truth), NONE)
    before[objects[1:][follows]] = objects[:-1][follows]
    return before


def identity_pairs(frames: Frames, threshold: float) -> Ints:
    """The pairs that count once each true track has one predicted track, so that most frames agree."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    pairs, (true, predicted, couple) = np.flatnonzero(frames.pair_iou >= threshold), frames.track_pairs
    if not len(pairs):
        return pairs
    shared = np.bincount(couple[pairs], minlength=len(true))
    met, rows, width = shared > 0, np.arange(len(frames.truth.lengths)), len(frames.found.lengths)
    # A column of its own lets each true track stay alone.
    cells = (
        np.append(true[met], rows).astype(np.int32),
        np.append(predicted[met], width + rows).astype(np.int32),
    )
    costs = shared.max() + 1.0 - np.append(shared[met], 0 * rows)
    chosen = min_weight_full_bipartite_matching(csr_array((costs, cells)))[1]
    return pairs[(chosen[true] == predicted)[couple[pairs]]]
