"""Boxes and scores that cannot be right."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from metrics.core.arrays import Flags, Floats, as_values
from metrics.detection.dataset import ALL_CLASSES
from metrics.messages import InputError, Message, NeedsChoice, Notice, Repair, Settings, choose_among
from metrics.readers.detection.boxes.annotations import Annotations, Reading
from metrics.readers.detection.boxes.corners import is_inverted, to_corners
from metrics.readers.detection.boxes.request import Rejects

_INVERTED_SHARE = 0.01
_NOT_NORMALISED = 3


def check_sides(truth: Annotations, model: Annotations) -> None:
    """Labels that a model began keep its scores. Naming their format says that they are the truth."""
    if has_real_scores(truth) and len(model.image) and not (has_real_scores(model) or truth.options.format):
        confirmed = {"truth_format": truth.origin.format}
        raise NeedsChoice(
            Message(
                "The ground truth has scores and the detections ({other}) have none, so they look swapped.",
                other=model.name,
            ),
            Message(
                "Give the ground truth first, and then the detections. If they are in that order, set "
                "{option}.",
                option=Settings(confirmed),
            ),
            options=["sides"],
            file=truth.name,
        )


def with_crowds_settled(truth: Annotations) -> Annotations:
    """CVAT's COCO export marks every mask as a crowd, and writes `occluded` among the attributes."""
    is_object = truth.label != ALL_CLASSES
    if truth.crowd is None or not (is_crowd := truth.crowd & is_object).any():
        return truth
    if truth.options.crowds == "objects":
        return truth.changed(crowd=truth.crowd & ~is_object)
    is_from_cvat = (
        truth.origin.format == "coco" and "occluded" in truth.fields and truth.shapes.masks is not None
    )
    if (
        truth.options.crowds
        or truth.hints.is_from_version_1
        or not (is_from_cvat or is_crowd[is_object].all())
    ):
        return truth
    problem = Message(
        "{count:,} of its {total:,} objects is marked as a crowd, which is never to be found. CVAT marks "
        "every mask so.",
        "{count:,} of its {total:,} objects are marked as crowds, which are never to be found. CVAT marks "
        "every mask so.",
        count=int(is_crowd.sum()),
        total=int(is_object.sum()),
    )
    repairs = [
        Repair({"crowds": "objects"}, Message("Each is one object.")),
        Repair({"crowds": "ignored"}, Message("Score the file as it is.")),
    ]
    raise choose_among(problem, repairs, file=truth.name)


def without_track_ids(model: Annotations, reading: Reading) -> Annotations:
    """Ultralytics ends a line in its track's id, which is in the score's place where no score is saved."""
    score, chosen = model.score, model.options.score_column
    if score is None or not len(score):
        return model
    if chosen == "none":
        return model.changed(score=None, fields={**model.fields, "track_id": as_values(score)})
    is_last = reading.score_column == "last" or (
        model.origin.format.startswith("yolo") and not reading.score_column
    )
    if chosen or not is_last or score.max() <= 1 or (score % 1).any():
        return model
    problem = Message(
        "Its lines end in whole numbers from {lowest:g} to {highest:g}, which may be track ids or scores.",
        lowest=float(score.min()),
        highest=float(score.max()),
    )
    if model.hints.is_from_version_1:
        return model.noting(Notice("scores_are_whole", "{file}: {problem}", file=model.name, problem=problem))
    repairs = [
        Repair(
            {"score_column": "none"}, Message("They are track ids. For AP, export again with save_conf=True.")
        ),
        Repair({"score_column": "last"}, Message("They are scores.")),
    ]
    raise choose_among(problem, repairs, file=model.name)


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
