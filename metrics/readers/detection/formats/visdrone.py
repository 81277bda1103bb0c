"""VisDrone: lines of left, top, width, height, score, class, truncation and occlusion."""

from __future__ import annotations

import numpy as np

from metrics.detection.dataset import ALL_CLASSES
from metrics.messages import Message
from metrics.readers.detection.boxes.annotations import NORMALISED_BOUND, Hints, Label
from metrics.readers.detection.boxes.request import BoxFormat, Models, Request
from metrics.readers.detection.boxes.values import as_number
from metrics.readers.detection.lines.frames import framed
from metrics.readers.detection.lines.text_lines import read_lines
from metrics.readers.detection.lines.text_rows import (
    Row,
    by_rows,
    expect_count,
    is_number,
    numbers_of,
    sampled_rows,
    usual_count,
)
from metrics.readers.recognise import Files

_CLASSES = "pedestrian people bicycle car van truck tricycle awning-tricycle bus motor"
_NAMES = dict(enumerate(_CLASSES.split(), 1))
_IGNORED = (0, 11)
"""An ignored region, and “others”."""
_WITH_FRAMES = 9
"""A video's lines start with a frame and a track."""


def _fits(row: Row) -> bool:
    if len(row) not in (8, 10) or not all(map(is_number, row)):
        return False
    *box, score, kind, truncation, occlusion = map(as_number, row[-8:])
    is_marked = kind in range(12) and {truncation, occlusion} <= {-1, 0, 1, 2} and 0 <= score <= 1
    return is_marked and max(box) > NORMALISED_BOUND


def _read(files: Files, request: Request) -> Models:
    is_video = usual_count(sampled_rows(files), 7) == _WITH_FRAMES
    lines = (
        read_lines(files, request, _WITH_FRAMES, has_frames=True)
        if is_video
        else read_lines(files, request, 8, _parse)
    )
    box, (mark, kind) = lines.numbers[:, -8:-4], lines.numbers[:, -4:-2].T
    is_region = np.isin(kind, _IGNORED) & request.is_truth
    ids = np.unique(kind[~is_region])
    boxes = lines.boxes(
        **(framed(lines) if is_video else {}),
        labels=[Label(int(key), None) for key in ids.tolist()],
        label=np.where(is_region, ALL_CLASSES, np.searchsorted(ids, kind)).astype(np.int32),
        numbers=box,
        score=None if request.is_truth and not (mark % 1).any() else mark,
        crowd=(mark == 0) if request.is_truth else None,
        excuses=(kind == 0) if request.is_truth else None,
        fields=lines.fields(truncation=-2, occlusion=-1, **({"track_id": 0} if is_video else {})),
        hints=Hints(
            layouts=("xywh",),
            leaves_out="inside",
            own_names=_NAMES if set(ids.tolist()) <= {*_NAMES, *_IGNORED} else None,
        ),
    )
    return {"": boxes}


def _parse(row: Row) -> tuple[str, list[float]]:
    expect_count(len(row) - 1, 7)
    return "", numbers_of(row)


FORMAT = BoxFormat(
    "visdrone",
    Message("VisDrone"),
    Message("lines of four numbers, a score, a class, truncation and occlusion"),
    ("text",),
    by_rows(_fits),
    _read,
)
