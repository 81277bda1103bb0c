"""The other ways in which a side could be read: its layouts, its score's column and its classes."""

from __future__ import annotations

import csv
import io
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from metrics.core.arrays import Floats
from metrics.options import Options
from metrics.readers.detection.boxes.annotations import Annotations, Names, Reading
from metrics.readers.detection.boxes.corners import is_bottom_first, is_inverted, is_outside, to_corners
from metrics.readers.detection.boxes.options import LAYOUTS, SCORE_COLUMNS
from metrics.readers.detection.joining.classes import ClassLinks, TruthClasses
from metrics.readers.detection.joining.evidence import Overlaps

Changes = dict[str, Any]
"""Options with their new values."""

_SAMPLED_BOXES = 5000
_FEWEST_CLOSE_CORNERS = 10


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


def plausible_readings(boxes: Annotations, readings: Sequence[Reading], sizes: Floats) -> list[Reading]:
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


def upright_readings(boxes: Annotations, reading: Reading) -> list[Reading]:
    """For boxes of which `reading` inverts some, the readings that invert none."""
    if boxes.hints.layout_is_fixed or reading.layout.endswith("wh"):
        return []
    if is_bottom_first(boxes.numbers):
        return [reading._replace(layout="lbrt")] if reading.layout == "xyxy" else []
    may_be_sizes = (boxes.numbers[:, 2:] >= 0).all() and not boxes.options.skip_invalid
    return [reading._replace(layout=layout) for layout in ("xywh", "cxcywh") if may_be_sizes]


def layout_changes(
    truth: Annotations, truth_reading: Reading, model: Annotations, reading: Reading
) -> Iterator[Changes]:
    """Every other reading of one side, whatever its format says, after no change at all."""
    yield {}
    for column in SCORE_COLUMNS if reading.score_column else (None,):
        for layout in (reading.layout,) if model.hints.layout_is_fixed else LAYOUTS:
            changes: Changes = {"box_format": layout} if layout != reading.layout else {}
            changes |= {"score_column": column} if column != reading.score_column else {}
            yield from [changes] if changes else ()
    if not truth.hints.layout_is_fixed:
        yield from ({"truth_box_format": each} for each in LAYOUTS if each != truth_reading.layout)


def class_changes(
    classes: TruthClasses, model: Annotations, names: Names | None, options: Options
) -> Iterator[Changes]:
    """The usual ways in which a model's class ids differ from the truth's."""
    ids = [label.id for label in model.labels if label.id is not None]
    if not ids or len(ids) < len(model.labels):
        return
    offset = options.class_offset or 0
    if names is not None or not (classes.has_names and model.labels[0].name):
        known = names or [key for key in classes.by_id if key is not None] or [0]
        offsets = dict.fromkeys([0, -1, 1, min(known) - min(ids), -2, 2])
        yield from ({"class_offset": each} for each in offsets if each != offset)
    for order in ("coco80", "coco91", "listed", "alphabetical", "as-written"):
        if not order.startswith("coco") or classes.of_coco or len(classes.order) > 11:
            yield {"class_order": order} | ({"class_offset": 0} if offset else {})
            yield {"class_order": order, "class_offset": -1}


def learned_class_changes(
    classes: TruthClasses, model: Annotations, options: Options, overlaps: Overlaps, links: ClassLinks
) -> Changes:
    """Pair each class of the detections with the truth's class that it lands on most, one to one."""
    votes = Counter(
        zip(overlaps.labels[overlaps.detection].tolist(), overlaps.object_label.tolist(), strict=True)
    )
    pairs: dict[int, str] = {}
    for (ours, theirs), _ in votes.most_common():
        title = classes.titles.get(theirs)
        if title and ours not in pairs and title not in pairs.values():
            pairs[ours] = title
    if not pairs or len(overlaps.detection) < 3 * len(pairs):
        return {}
    labels = model.labels
    if any(label.id is None for label in labels) or (labels[0].name and classes.has_names):
        strays = [at for at in pairs if links.detections[at] >= links.truth_classes]
        renamed = {labels[at].title: pairs[at] for at in strays}
        return {"class_map": {**options.class_map, **renamed}} if renamed else {}
    by_id = {(labels[at].id or 0) + (options.class_offset or 0): title for at, title in pairs.items()}
    if min(by_id) < 0 or max(by_id) > 2000:
        return {}
    row = io.StringIO()
    csv.writer(row, lineterminator="").writerow([by_id.get(key, "") for key in range(max(by_id) + 1)])
    return {"class_order": row.getvalue()}


def _sample(boxes: Annotations) -> Annotations:
    return boxes.take(np.arange(0, len(boxes.image), len(boxes.image) // _SAMPLED_BOXES + 1))


def _score_columns(boxes: Annotations) -> Sequence[str | None]:
    if boxes.numbers.shape[1] == 4:
        return [None]
    if boxes.options.score_column:
        return ["second" if boxes.options.score_column == "second" else "last"]
    values = dict(zip(SCORE_COLUMNS, (boxes.numbers[:, 0], boxes.numbers[:, 4]), strict=True))
    columns = [column for column in SCORE_COLUMNS if values[column].any()] or list(SCORE_COLUMNS)
    fractions = [column for column in columns if ((values[column] >= 0) & (values[column] <= 1)).all()]
    # Beside normalised boxes, the column that is not a fraction can only be the score.
    if boxes.is_normalised and (large := [c for c in columns if np.median(np.abs(values[c])) > 1.5]):
        return large
    return columns if boxes.is_normalised else fractions or columns


def _must_be_corners(numbers: Floats) -> bool:
    """Were the last two a size, some would fall below the first two, of the many that come close."""
    start, end = numbers[:, :2], numbers[:, 2:]
    close = ((end >= start) & (end < 1.5 * start)).sum()
    return bool(close >= _FEWEST_CLOSE_CORNERS and (end < start).any(axis=1).sum() <= close / 20)
