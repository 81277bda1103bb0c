"""Boxes and scores that cannot be right."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from metrics.core.arrays import Flags, Floats
from metrics.messages import InputError, Message, NeedsChoice, Notice, Repair, Settings
from metrics.readers.detection.boxes.annotations import Annotations
from metrics.readers.detection.boxes.corners import is_inverted, to_corners
from metrics.readers.detection.boxes.request import Rejects

_INVERTED_SHARE = 0.01
_NOT_NORMALISED = 3


def check_sides(truth: Annotations, model: Annotations) -> None:
    if has_real_scores(truth) and len(model.image) and not has_real_scores(model):
        raise NeedsChoice(
            Message(
                "The ground truth has scores and the detections ({other}) have none, so they look swapped.",
                other=model.name,
            ),
            Message("Give the ground truth first, and then the detections."),
            options=["sides"],
            file=truth.name,
        )


def has_real_scores(boxes: Annotations) -> bool:
    """Open Images and some labelling tools give every object a confidence of 1."""
    if boxes.numbers.shape[1] == 5:
        return not ((boxes.numbers[:, 0] == 1).all() or _are_flags(boxes.numbers[:, 4]))
    return boxes.score is not None and bool(np.isfinite(boxes.score).all()) and not _are_flags(boxes.score)


def _are_flags(values: Floats) -> bool:
    return bool(((values == 0) | (values == 1)).all())


def without_bad_boxes(
    boxes: Annotations, find_repair: Callable[[Annotations], Repair | None], *, is_truth: bool
) -> Annotations:
    """Refuse inverted boxes, or skip them. A few inverted detections are what real models emit, and stay.

    `find_repair` looks for a layout under which none is inverted.
    """
    rejects = Rejects()
    if boxes.is_normalised:
        stray = np.abs(boxes.numbers).max(axis=1, initial=0) > _NOT_NORMALISED
        problem = Message("The box is in pixels, and most of the others are normalised.")
        boxes = rejects.without(boxes, stray, problem)
    layout = boxes.hints.layouts[0]
    is_sized = layout.endswith("wh")
    inverted = (
        (boxes.numbers[:, 2] < 0) | (boxes.numbers[:, 3] < 0)
        if is_sized
        else is_inverted(to_corners(boxes.numbers, layout))
    )
    count = int(inverted.sum())
    if count > (0 if is_truth else _INVERTED_SHARE * len(inverted)):
        error = _inverted_error(boxes, inverted)
        if repair := find_repair(boxes):
            remedy = Message(
                "{evidence} Accept this with {flags}, or correct the boxes.",
                evidence=repair.evidence,
                flags=Settings(repair.changes),
            )
            raise NeedsChoice(
                error.problem,
                remedy,
                options=[*repair.changes],
                repairs=[repair],
                file=error.file,
                place=error.place,
            )
        rejects.add(error, count)
        boxes = boxes.take(~inverted)
    elif count:
        inside, where = boxes.origin.of(int(inverted.argmax()))
        if inside != boxes.name:
            where = Message("{file}, {place}", file=inside.removeprefix(f"{boxes.name}/"), place=where)
        notice = Notice(
            "inverted_boxes",
            "{file}: {count:,} box ends before it starts, in {place}. It is kept and matches nothing.",
            "{file}: {count:,} boxes end before they start, the first in {place}. They are kept and match "
            "nothing.",
            file=boxes.name,
            count=count,
            place=where,
        )
        boxes = boxes.noting(notice)
    return boxes.noting(*rejects.settle(skip=boxes.options.skip_invalid, left=len(boxes.image)))


def _inverted_error(boxes: Annotations, inverted: Flags) -> InputError:
    at = int(inverted.argmax())
    problem = Message(
        "The box {numbers} is inverted: read as {layout}, it ends before it starts. Of {total:,} in all, "
        "{count:,} box is inverted.",
        "The box {numbers} is inverted: read as {layout}, it ends before it starts. Of {total:,} in all, "
        "{count:,} boxes are inverted.",
        numbers=", ".join(f"{value:g}" for value in boxes.numbers[at]),
        layout=boxes.hints.layouts[0],
        count=int(inverted.sum()),
        total=len(inverted),
    )
    return boxes.error_at(at, problem, Message("Correct it or remove it."))
