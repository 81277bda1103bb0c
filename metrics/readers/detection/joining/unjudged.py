"""What a benchmark's truth says not to judge: MOT's distractors and VisDrone's ignored regions."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from metrics.core.arrays import Flags, Floats, Ints
from metrics.detection.dataset import ALL_CLASSES
from metrics.detection.geometry.overlaps import pair_iou
from metrics.messages import Notice
from metrics.readers.detection.boxes.annotations import Annotations
from metrics.readers.detection.boxes.corners import corners_of
from metrics.readers.files import limits

_MATCH_IOU = 0.5 - np.finfo(float).eps
_INSIDE = 0.5


def judged_objects(truth: Annotations, scale: Floats | None) -> Annotations:
    if truth.excuses is None:
        return truth
    if truth.hints.leaves_out == "matched":
        return truth.take(truth.label != ALL_CLASSES)
    is_left_out = _inside(truth, truth, scale) & (truth.label != ALL_CLASSES)
    notice = Notice(
        "objects_left_out",
        "{file}: {count:,} object lies half or more in an ignored region, and is left out.",
        "{file}: {count:,} objects lie half or more in an ignored region, and are left out.",
        file=truth.name,
        count=int(is_left_out.sum()),
    )
    return truth.take(~is_left_out).noting(notice) if is_left_out.any() else truth


def judged_detections(truth: Annotations, model: Annotations, scale: Floats | None) -> Annotations:
    if truth.excuses is None:
        return model
    is_left_out = (_on_distractors if truth.hints.leaves_out == "matched" else _inside)(truth, model, scale)
    notice = Notice(
        "detections_left_out",
        "{file}: {count:,} detection on a distractor or in an ignored region is left out.",
        "{file}: {count:,} detections on distractors or in ignored regions are left out.",
        file=model.name,
        count=int(is_left_out.sum()),
    )
    return model.take(~is_left_out).noting(notice) if is_left_out.any() else model


def _by_image(truth: Annotations, boxes: Annotations) -> Iterator[tuple[Ints, Ints]]:
    """Both sides' rows, on each image that has something to leave out."""
    images = np.unique(truth.image[truth.excuses])
    sides = []
    for side in (truth, boxes):
        order = np.argsort(side.image, kind="stable")
        starts, ends = (np.searchsorted(side.image[order], images + step) for step in (0, 1))
        sides.append([order[start:end] for start, end in zip(starts, ends, strict=True)])
    for ours, theirs in zip(*sides, strict=True):
        limits.check_cells(len(ours) * max(len(theirs), 4 * len(ours)), truth.name)
        yield ours, theirs


def _on_distractors(truth: Annotations, model: Annotations, scale: Floats | None) -> Flags:
    """As TrackEval: each frame's detections are matched one to one against all of its rows."""
    from hotcoco.primitives import lsap  # SciPy's solver, ties included, without its slow import.

    assert truth.excuses is not None
    objects, found = corners_of(truth, scale), corners_of(model, scale)
    is_left_out = np.zeros(len(found), dtype=bool)
    for ours, theirs in _by_image(truth, model):
        pairs = objects[np.repeat(ours, len(theirs))], found[np.tile(theirs, len(ours))]
        iou = pair_iou(*pairs).reshape(len(ours), len(theirs))
        iou[iou < _MATCH_IOU] = 0
        rows, columns = lsap(-iou)
        is_left_out[theirs[columns]] = (iou[rows, columns] > 0) & truth.excuses[ours[rows]]
    return is_left_out


def _inside(truth: Annotations, boxes: Annotations, scale: Floats | None) -> Flags:
    """As VisDrone's toolkit: by the regions' union in whole pixels, with both edges of each counted."""
    assert truth.excuses is not None
    regions, corners = (_whole_pixels(corners_of(side, scale)) for side in (truth, boxes))
    regions[:, :2] -= 1
    is_inside = np.zeros(len(corners), dtype=bool)
    for ours, theirs in _by_image(truth, boxes):
        own, found = regions[ours[truth.excuses[ours]]], corners[theirs]
        # The regions' edges cut the image into cells, each of which is wholly covered or not at all.
        edges = [np.unique(own[:, axis::2]) for axis in (0, 1)]
        is_covered = _lengths(own, 0, edges[0]).T @ _lengths(own, 1, edges[1]) > 0
        covered = ((_lengths(found, 0, edges[0]) @ is_covered) * _lengths(found, 1, edges[1])).sum(axis=1)
        is_inside[theirs] = covered >= _INSIDE * (found[:, 2:] - found[:, :2]).prod(axis=1)
    return is_inside


def _whole_pixels(corners: Floats) -> Floats:
    start, size = (
        np.maximum(np.floor(each + 0.5), 1) for each in (corners[:, :2], corners[:, 2:] - corners[:, :2])
    )
    return np.hstack([start, start + size])


def _lengths(corners: Floats, axis: int, edges: Floats) -> Floats:
    """How much of each box lies between each two edges, along one axis."""
    return np.diff(edges.clip(corners[:, axis, None], corners[:, axis + 2, None]), axis=1)
