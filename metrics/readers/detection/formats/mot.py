"""MOTChallenge's gt.txt and det.txt: lines of frame, track, left, top, width, height and confidence."""

from __future__ import annotations

import numpy as np

from metrics.detection.dataset import ALL_CLASSES
from metrics.messages import Message, Notice
from metrics.readers.detection.boxes.annotations import NORMALISED_BOUND, Hints, Label
from metrics.readers.detection.boxes.request import BoxFormat, Models, Request
from metrics.readers.detection.boxes.values import as_number, whole_number
from metrics.readers.detection.lines.frames import framed
from metrics.readers.detection.lines.text_lines import read_lines
from metrics.readers.detection.lines.text_rows import Row, by_rows, is_number, sampled_rows, usual_count
from metrics.readers.files.text import split_lines
from metrics.readers.recognise import Files

_PEDESTRIAN = 1
_DISTRACTORS = (2, 7, 8, 12)
"""A person on a vehicle, a static person, a distractor and a reflection, on which a detection is no fault."""


def _fits(row: Row) -> bool:
    if len(row) not in (7, 9, 10) or not all(map(is_number, row)) or None in map(whole_number, row[:2]):
        return False
    last = [as_number(word) for word in row[7:]]
    # Of ten fields, the last three are a place in the world or -1, where VisDrone has a class.
    return row[1] == "-1" if not last else len(last) == 2 or last[0] not in range(12)


def _read(files: Files, request: Request) -> Models:
    width = max(usual_count(sampled_rows(files), 9), 6)
    lines = read_lines(files, request, width)
    mark = lines.numbers[:, 5]
    kind = lines.numbers[:, 6] if width == 8 else np.full(len(mark), -1.0)
    kind = np.where(kind < 0, _PEDESTRIAN, kind)
    names = [each.text() for each in request.files if each.base == "labels.txt"]
    ids, label = np.unique(kind, return_inverse=True)
    named = dict(enumerate(filter(None, map(str.strip, split_lines("".join(names[:1])))), 1))
    is_scored = (mark != 0) | (not request.is_truth)
    if not named and (kind[is_scored] == _PEDESTRIAN).all() and request.options.class_names is None:
        named = {_PEDESTRIAN: "pedestrian"}
    counted = [key for key in ids.tolist() if (is_scored & (kind == key)).any()]
    codes = [counted.index(key) if key in counted else ALL_CLASSES for key in ids.tolist()]
    boxes = lines.boxes(
        **framed(lines),
        labels=[Label(int(key), named.get(int(key))) for key in counted],
        label=np.where(is_scored, np.array(codes, dtype=np.int32)[label], ALL_CLASSES).astype(np.int32),
        numbers=lines.numbers[:, 1:5],
        score=None if request.is_truth and not (mark % 1).any() else mark,
        fields=lines.fields(track_id=0, **({"visibility": 7} if width == 8 else {})),
        hints=Hints(layouts=("xywh",)),
    )
    if is_scored.all():
        return {"": boxes}
    notice = Notice(
        "mot_rules",
        "{file}: {count:,} row that is marked 0 is no object. If it is a person's, it is an ignored region.",
        "{file}: {count:,} rows that are marked 0 are no objects. Those of people are ignored regions.",
        file=boxes.name,
        count=int((~is_scored).sum()),
    )
    return {"": boxes.take(is_scored | np.isin(kind, [*_DISTRACTORS, _PEDESTRIAN, *counted])).noting(notice)}


def _claim(files: Files, request: Request) -> Files:
    """A sequence has its truth in gt/ and the public detections in det/."""
    found = _by_rows(files, request)
    other = "det" if request.is_truth else "gt"
    return [
        file for file in found if other not in (file.file.stem, *file.file.folder.split("/")[-1:])
    ] or found


_by_rows = by_rows(lambda row: _fits(row) and max(map(as_number, row[2:6])) > NORMALISED_BOUND)
FORMAT = BoxFormat(
    "mot",
    Message("MOTChallenge"),
    Message("a file for each video, with lines of frame, track, four numbers and confidence"),
    ("text", "table"),
    _claim,
    _read,
)
