"""MOTChallenge's gt.txt and det.txt: lines of frame, track, left, top, width, height and confidence."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np

from metrics.core.arrays import Flags, Floats
from metrics.detection.dataset import ALL_CLASSES
from metrics.messages import Message, Notice, Repair, choose_among
from metrics.readers.detection.boxes.annotations import NORMALISED_BOUND, Hints, Label
from metrics.readers.detection.boxes.request import BoxFormat, Models, Request
from metrics.readers.detection.boxes.values import as_number
from metrics.readers.detection.lines.frames import framed
from metrics.readers.detection.lines.text_lines import Lines, read_lines
from metrics.readers.detection.lines.text_rows import (
    Row,
    by_rows,
    first_rows,
    is_number,
    split_rows,
    usual_count,
)
from metrics.readers.files.text import split_lines
from metrics.readers.parsed import ParsedFile
from metrics.readers.recognise import Files

_PEDESTRIAN = 1
_DISTRACTORS = (2, 7, 8, 12)
"""A person on a vehicle, a static person, a distractor and a reflection, on which a detection is no fault."""
_VEHICLE, _CROWD = 6, 13
"""A vehicle without a motor is a distractor in MOT20 alone, and only MOT20 has crowds."""
_NO_SCORE = -1
_HEADER = re.compile(
    r"frame id bb_left bb_top bb_width bb_height"
    r"( (conf\w*|score|flag|mark|not_?ignored)( x y z| (class|category)\w* vis\w*)?)?",
    re.IGNORECASE,
)
"""Lines are read by position, so a header in any other order is a table's."""
_SHORT = (6, 7, 8)
"""The fields of a line that ends after the box, or soon after."""
_FIRST_FILES, _SAMPLED_BYTES = 3, 1 << 15


def _is_numbered(row: Row) -> bool:
    """Whether it starts with a frame and a track."""
    return all(as_number(word) % 1 == 0 for word in row[:2])


def _fits(row: Row) -> bool:
    if len(row) not in (7, 9, 10) or not all(map(is_number, row)) or not _is_numbered(row):
        return False
    last = [as_number(word) for word in row[7:]]
    # Of ten fields, the last three are a place in the world or -1, where VisDrone has a class.
    return as_number(row[1]) == -1 if not last else len(last) == 2 or last[0] not in range(12)


def _has_own_header(file: ParsedFile) -> bool:
    """The benchmark's page names the fields, and some tools write those names first."""
    header, *rows = first_rows(file) or [[]]
    return bool(_HEADER.fullmatch(" ".join(header))) and all(len(row) == len(header) for row in rows)


def _holds_short_tracks(file: ParsedFile) -> bool:
    """Six to eight numbers could be anything. They are tracks if an id stays near its place a frame later."""
    rows = first_rows(file)
    if not rows or len(rows[0]) not in _SHORT or not _is_numbered(rows[0]):
        return False
    if not re.search("[,;\t]", "".join(file.first_lines)):
        return False  # Trackers and spreadsheets write no spaces, as other lists of boxes do.
    rows = split_rows(file.data[:_SAMPLED_BYTES].decode(errors="ignore"))[:-1]
    table = [[*map(as_number, row)] for row in rows if len(row) == len(rows[0]) >= 6]
    boxes = {(frame, track): rest for frame, track, *rest in table}
    stays = [
        abs(later[0] - box[0]) < box[2] / 2 and abs(later[1] - box[1]) < box[3] / 2
        for (frame, track), box in boxes.items()
        if (later := boxes.get((frame + 1, track)))
    ]
    # An eighth number that varies is a class, which this format has elsewhere.
    is_plain = len({tuple(row[7:]) for row in table}) == 1 and len(boxes) > 0.99 * len(table)
    # A class may also stand before the box, where it never moves, or in the place of the score.
    moves = len({row[2] for row in table}) > len({row[1] for row in table})
    marks = {mark for row in table for mark in row[6:7]}
    has_no_class = marks in (set(), {1}, {_NO_SCORE}) or any(mark % 1 for mark in marks)
    return is_plain and moves and has_no_class and sum(stays) > max(len(table) / 2, 4)


def _check_is_no_table(files: Files, request: Request) -> None:
    """Rows of image, class and box look like tracks where the photos are alike, as scans are."""
    tables = (file for file in files[:_FIRST_FILES] if file.syntax == "table")
    if request.options.format is None and (file := next(filter(_holds_short_tracks, tables), None)):
        option = request.option("format")
        repairs = [
            Repair({option: "mot"}, Message("They are a frame and a track.")),
            Repair({option: "table"}, Message("They are something else, such as an image and a class.")),
        ]
        problem = Message("It has no header to say what its first two columns are.")
        raise choose_among(problem, repairs, file=file.name)


def _distractors(lines: Lines, kind: Floats, is_scored: Flags) -> Flags:
    """By the rules of each sequence's own benchmark."""
    chosen, found = lines.request.options.format, np.isin(kind, _DISTRACTORS)
    for at in np.unique(lines.file[~is_scored & (kind == _VEHICLE)]).tolist():
        own, named = lines.file == at, re.findall(r"MOT(16|17|20)", lines.files[at].name, re.IGNORECASE)
        if chosen is None and not named and _CROWD not in kind[own]:
            option = lines.request.option("format")
            repairs = [
                Repair({option: "mot"}, Message("As in MOT16 and MOT17, a detection on one is false.")),
                Repair({option: "mot20"}, Message("As in MOT20, a detection on one is left out.")),
            ]
            problem = Message(
                "It has vehicles without a motor, and its name does not say which benchmark it is of."
            )
            raise choose_among(problem, repairs, file=lines.files[at].name)
        if chosen == "mot20" or (chosen is None and named[-1:] in ([], ["20"])):
            found |= own & (kind == _VEHICLE)
    return found & ~is_scored


def _scores(lines: Lines, mark: Floats) -> Floats | None:
    """A tracker writes −1 on every row for “no score”."""
    if lines.request.is_truth:
        return mark if (mark % 1).any() else None
    has_scores = np.bincount(lines.file, mark != _NO_SCORE, len(lines.files)) > 0
    return np.where(has_scores[lines.file], mark, np.nan) if has_scores.any() else None


def _read(files: Files, request: Request) -> Models:
    _check_is_no_table(files, request)
    rows = [row for file in files for row in first_rows(file)]
    width = 5 if {*map(len, rows)} == {6} else max(usual_count(rows, 9), 6)
    lines = read_lines(files, request, width, has_frames=True)
    mark = lines.numbers[:, 5] if width > 5 else np.full(len(lines.numbers), float(_NO_SCORE))
    kind = lines.numbers[:, 6] if width == 8 else np.full(len(mark), -1.0)
    kind = np.where(kind < 0, _PEDESTRIAN, kind)
    names = [each.text() for each in request.files if each.base == "labels.txt"]
    ids, label = np.unique(kind, return_inverse=True)
    named = dict(enumerate(filter(None, map(str.strip, split_lines("".join(names[:1])))), 1))
    has_own_classes = bool(named) or request.options.class_names is not None
    is_scored = (mark != 0) | (not request.is_truth)
    if not has_own_classes and (kind[is_scored] == _PEDESTRIAN).all():
        named = {_PEDESTRIAN: "pedestrian"}
    counted = [key for key in ids.tolist() if (is_scored & (kind == key)).any()]
    codes = [counted.index(key) if key in counted else ALL_CLASSES for key in ids.tolist()]
    boxes = lines.boxes(
        **framed(lines),
        labels=[Label(int(key), named.get(int(key))) for key in counted],
        label=np.where(is_scored, np.array(codes, dtype=np.int32)[label], ALL_CLASSES).astype(np.int32),
        numbers=lines.numbers[:, 1:5],
        score=_scores(lines, mark),
        fields=lines.fields(track_id=0, **({"visibility": 7} if width == 8 else {})),
        hints=Hints(layouts=("xywh",)),
    )
    if is_scored.all():
        return {"": boxes}
    notice = Notice(
        "mot_rules",
        "{file}: {count:,} row that is marked 0 is no object. A detection on a distractor is left out.",
        "{file}: {count:,} rows that are marked 0 are no objects. A detection on a distractor is left out.",
        file=boxes.name,
        count=int((~is_scored).sum()),
    )
    # In CVAT's export, the mark 0 is the annotator's “ignored”, whatever the class.
    is_custom = has_own_classes and named.get(_PEDESTRIAN) != "pedestrian"
    excuses = ~is_scored if is_custom else _distractors(lines, kind, is_scored)
    return {"": boxes.changed(excuses=excuses).hinted(leaves_out="matched").noting(notice)}


def _claim(files: Files, request: Request) -> Files:
    """A sequence has its truth in gt/ and the public detections in det/."""
    found = _by_rows(files, request)
    # Whoever has chosen its columns has said that it is a table.
    first = () if request.options.columns else files[:_FIRST_FILES]
    if first and (found or any(map(_has_own_header, first))):
        bare = set(found)
        found = [file for file in files if file in bare or _has_own_header(file)]
    elif any(map(_holds_short_tracks, first)):
        found = _short_by_rows(files, request)
    other = "det" if request.is_truth else "gt"
    return [
        file for file in found if other not in (file.file.stem, *file.file.folder.split("/")[-1:])
    ] or found


_by_rows = by_rows(lambda row: _fits(row) and max(map(as_number, row[2:6])) > NORMALISED_BOUND)
_short_by_rows = by_rows(lambda row: len(row) in _SHORT and all(map(is_number, row)))
FORMAT = BoxFormat(
    "mot",
    Message("MOTChallenge"),
    Message("a file for each video, with lines of frame, track, four numbers and confidence"),
    ("text", "table"),
    _claim,
    _read,
)
MOT20 = replace(FORMAT, key="mot20", title=Message("MOTChallenge, by MOT20's rules"), is_variant=True)
