"""What four or five bare numbers mean, where the data rule out all readings but one."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product

import numpy as np

from metrics.core.arrays import Floats
from metrics.messages import Message, NeedsChoice, Notice, Repair, Settings, choose_among
from metrics.readers.detection.joining.evidence import Evidence
from metrics.readers.detection.parts.annotations import Annotations, Reading
from metrics.readers.detection.parts.corners import (
    describe,
    is_bottom_first,
    is_inverted,
    is_outside,
    to_corners,
)
from metrics.readers.detection.parts.options import SCORE_COLUMNS

_SAMPLE = 5000
_GOOD_CLOSENESS = 0.35
_RIVAL_CLOSENESS = 0.75
_TELLING_ROWS = 10


def possible_readings(boxes: Annotations) -> list[Reading]:
    """What the format and the options allow, without readings that give the same boxes as an earlier one."""
    chosen = boxes.options.box_format
    layouts = boxes.hints.layouts if chosen is None or boxes.hints.layout_is_fixed else (chosen,)
    readings = [Reading(layout, column) for column in _score_columns(boxes) for layout in layouts]
    if len(layouts) > 1:
        readings = [r for r in readings if r.layout != "lbrt" or is_bottom_first(boxes.read_as(r).numbers)]
    if len(readings) == 1:
        return readings
    sample = _sample(boxes)
    distinct: dict[bytes, Reading] = {}
    for reading in readings:
        read = sample.read_as(reading)
        scores = b"" if read.score is None else read.score.tobytes()
        distinct.setdefault(to_corners(read.numbers, reading.layout).tobytes() + scores, reading)
    return list(distinct.values())


def settle_truth(
    truth: Annotations, models: Sequence[tuple[Annotations, Evidence]], sizes: Floats
) -> Reading:
    possible = possible_readings(truth)
    if len(possible) == 1:
        return possible[0]
    plausible = _plausible(truth, possible, sizes)
    for model, evidence in models:
        theirs = _plausible(model, possible_readings(model), sizes)
        # Two sides that are misread in the same way agree with each other, so agreement is no proof.
        is_open = len(possible_readings(model)) > 1
        if is_open and Reading("lbrt") in plausible and len(plausible) > 1:
            raise _ambiguous(truth, plausible, ["truth_box_format", "box_format"], None)
        ours = plausible if is_open else possible
        closeness = [max(evidence.overlaps(a, b).closeness for b in theirs) for a in ours]
        if (winner := _clear_winner(closeness)) is not None:
            return ours[winner]
    if len(plausible) > 1:
        raise _ambiguous(truth, plausible, ["truth_box_format"], None)
    return plausible[0]


def settle_detections(
    model: Annotations, truth_reading: Reading, evidence: Evidence, sizes: Floats
) -> Reading:
    possible = possible_readings(model)
    if len(possible) == 1:
        return possible[0]
    closeness = {reading: evidence.overlaps(truth_reading, reading).closeness for reading in possible}
    if (winner := _clear_winner(list(closeness.values()))) is not None:
        return possible[winner]
    plausible = _plausible(model, possible, sizes)
    if (winner := _clear_winner([closeness[reading] for reading in plausible])) is not None:
        return plausible[winner]
    if len(plausible) > 1:
        raise _ambiguous(model, plausible, ["box_format"], closeness)
    return plausible[0]


def inference_notices(boxes: Annotations, reading: Reading, option: str) -> list[Notice]:
    """Say what was inferred, and where an option overrules what the format says."""
    chosen = boxes.options.box_format
    open_options = [option] * (chosen is None and len(boxes.hints.layouts) > 1)
    open_options += ["score_column"] * (reading.score_column is not None and not boxes.options.score_column)
    if open_options and len(boxes.image):
        changes = {name: reading.layout if name == option else reading.score_column for name in open_options}
        notice = Notice(
            "layout_inferred",
            "{file}: the boxes are read as {reading}, which the data single out. To be sure, set {flags}.",
            file=boxes.name,
            reading=describe(reading),
            flags=Settings(changes),
        )
        return [notice]
    if chosen is not None and boxes.hints.layout_is_fixed and chosen != reading.layout:
        notice = Notice(
            "layout_fixed",
            "{file}: the format names each coordinate, so the box format that was set does not apply to it.",
            file=boxes.name,
        )
        return [notice]
    return []


def _sample(boxes: Annotations) -> Annotations:
    return boxes.take(np.arange(0, len(boxes.image), len(boxes.image) // _SAMPLE + 1))


def _score_columns(boxes: Annotations) -> Sequence[str | None]:
    if boxes.numbers.shape[1] == 4:
        return [None]
    if boxes.options.score_column:
        return [boxes.options.score_column]
    values = dict(zip(SCORE_COLUMNS, (boxes.numbers[:, 0], boxes.numbers[:, 4]), strict=True))
    columns = [column for column in SCORE_COLUMNS if values[column].any()] or list(SCORE_COLUMNS)
    fractions = [column for column in columns if ((values[column] >= 0) & (values[column] <= 1)).all()]
    # Beside normalised boxes, the column that is not a fraction can only be the score.
    if boxes.is_normalised and (large := [c for c in columns if np.median(np.abs(values[c])) > 1.5]):
        return large
    return columns if boxes.is_normalised else fractions or columns


def _clear_winner(closeness: Sequence[float]) -> int | None:
    best, *rest = np.argsort(closeness)[::-1].tolist()
    is_alone = not rest or closeness[rest[0]] < _RIVAL_CLOSENESS * closeness[best]
    return best if is_alone and closeness[best] >= _GOOD_CLOSENESS else None


def _plausible(boxes: Annotations, readings: Sequence[Reading], sizes: Floats) -> list[Reading]:
    """The readings under which the boxes are upright and inside their images about as often as under any."""
    if len(readings) == 1:
        return list(readings)
    sample = _sample(boxes)
    width, height = (1.0, 1.0) if boxes.is_normalised else sizes[sample.image].T
    inverted, outside = {}, {}
    for reading in readings:
        corners = to_corners(sample.read_as(reading).numbers, reading.layout)
        inverted[reading] = is_inverted(corners).mean()
        outside[reading] = is_outside(corners, width, height, 0.01 if boxes.is_normalised else 2).mean()
    corner_readings = [
        r for r in readings if r.layout == "xyxy" and _must_be_corners(sample.read_as(r).numbers)
    ]
    if corner_readings:
        return corner_readings
    upright = [reading for reading in readings if inverted[reading] <= min(inverted.values()) + 0.01]
    fewest = min(outside[reading] for reading in upright)
    return [reading for reading in upright if outside[reading] <= 2 * fewest + 0.03]


def _must_be_corners(numbers: Floats) -> bool:
    """Were the last two a size, some would fall below the first two, of the many that come close."""
    start, end = numbers[:, :2], numbers[:, 2:]
    close = ((end >= start) & (end < 1.5 * start)).sum()
    return bool(close >= _TELLING_ROWS and (end < start).any(axis=1).sum() <= close / 20)


def _ambiguous(
    boxes: Annotations,
    readings: Sequence[Reading],
    options: Sequence[str],
    closeness: dict[Reading, float] | None,
) -> NeedsChoice:
    layouts, columns = ({getattr(each, part) for each in readings} for part in Reading._fields)
    repairs = []
    for layout, column in product(sorted(layouts, reverse=True), sorted(columns, key=str)):
        reading = Reading(layout, column)
        if reading not in readings:
            continue
        changes = dict.fromkeys(options, layout) if len(layouts) > 1 else {}
        changes |= {"score_column": column} if len(columns) > 1 else {}
        evidence = Message("Read the boxes as {reading}.", reading=describe(reading))
        if closeness is not None:
            evidence = Message(
                "As {reading}, confident boxes overlap the truth by {iou:.2f} on average.",
                reading=describe(reading),
                iou=closeness[reading],
            )
        repairs.append(Repair(changes, evidence))
    return choose_among(Message("Its numbers can be read in more than one way."), repairs, file=boxes.name)
