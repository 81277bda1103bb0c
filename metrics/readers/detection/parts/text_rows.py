"""Lines of a word and some numbers, in the dialects of YOLO, KITTI, the VOC devkit and plain text."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from metrics.messages import Message
from metrics.readers.detection.parts.values import BadRecord, as_number, whole_number
from metrics.readers.files.text import split_lines

_KITTI_NUMBERS = (14, 15)
_NOT_FINITE = {"nan", "inf", "-inf", "+inf", "infinity", "-infinity", "-nan"}
Row = list[str]


def split_rows(text: str) -> list[Row]:
    """The words of each line. A blank line or a comment has none."""
    lines = split_lines(text)
    if not re.search(r'[,;#"\u200b]', text):
        return list(map(str.split, lines))
    return [_words(line.replace("\u200b", "").replace('"', " ")) for line in lines]


def _words(line: str) -> Row:
    words = line.split()
    if words and words[0].startswith("#") and not (words[0] != "#" and is_box_row(words)):
        return []
    # With spaces between the numbers, a comma is a decimal mark.
    if is_box_row(words) and not any(word.endswith((",", ";")) for word in words[-5:]):
        return words
    return line.replace(";" if ";" in line else ",", " ").split()


def _is_number(word: str) -> bool:
    return not math.isnan(as_number(word)) or word.lower() in _NOT_FINITE


def trailing_numbers(row: Row) -> int:
    """The first word is the class, even where it is a number."""
    count = 0
    for word in reversed(row[1 : len(row) - (row[-1:] == ["difficult"])]):
        if not _is_number(word):
            break
        count += 1
    return count


def is_box_row(row: Row) -> bool:
    return trailing_numbers(row) >= 4


def has_numbers(row: Row) -> bool:
    return sum(map(_is_number, row)) >= 2


@dataclass(frozen=True)
class Dialect:
    kind: str
    """Either "plain", "kitti", or one of YOLO's longer rows: "polygon", "pose" and "box"."""
    width: int
    """How many numbers a row gives: four, or five with a score."""
    keypoints: int = 0
    """How many numbers of a pose row are keypoints."""
    is_tracked: bool = False
    """Ultralytics ends a row with the track's id, once the object has one."""

    def parse(self, row: Row) -> tuple[str, list[float]]:
        """The row's first field and its numbers."""
        if self.kind == "plain":
            return self._plain(row)
        if self.kind == "kitti":
            _expect(len(row) - 1, 10 + self.width)
            return row[0], _numbers(row[4:8] + row[15:])
        numbers = _numbers(row[1:])
        if self.is_tracked and numbers and self._has_track_id(len(numbers)):
            numbers.pop()
        score = numbers[len(numbers) - (self.width - 4) :]
        if self.kind != "polygon":
            _expect(len(numbers), self.width + self.keypoints)
            return row[0], numbers[:4] + score
        points = numbers[: len(numbers) - len(score)]
        if len(points) <= 4 or len(points) % 2:
            _expect(len(numbers), self.width)
            return row[0], numbers
        xs, ys = points[0::2], points[1::2]
        box = [(min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2, max(xs) - min(xs), max(ys) - min(ys)]
        return row[0], box + score

    def _has_track_id(self, count: int) -> bool:
        return count % 2 == 0 if self.kind == "polygon" else count == self.width + self.keypoints + 1

    def _plain(self, row: Row) -> tuple[str, list[float]]:
        if len(row) <= self.width:
            _expect(len(row) - 1, self.width)
        name, numbers = row[: -self.width], _numbers(row[-self.width :])
        # A name may end in a whole number, as “route 66” does.
        if len(name) > 1 and _is_number(name[-1]) and (_is_number(name[0]) or not name[-1].isdigit()):
            _expect(trailing_numbers(row), self.width)
        return " ".join(name), numbers


def _expect(found: int, expected: int) -> None:
    if found != expected:
        raise BadRecord(
            Message(
                "The count of numbers after the class is {found}, where {expected} are expected.",
                found=found,
                expected=expected,
            )
        )


def _numbers(words: Sequence[str]) -> list[float]:
    numbers = [as_number(word) for word in words]
    for word, number in zip(words, numbers, strict=True):
        if math.isnan(number):
            raise BadRecord(Message("“{value}” is not a finite number.", value=word[:60]))
    return numbers


def find_dialect(sample: Sequence[Row], *, is_truth: bool) -> Dialect:
    rows = [row for row in sample if is_box_row(row)]
    if not rows:
        return Dialect("plain", 4 if is_truth else 5)
    counts = Counter(map(trailing_numbers, rows))
    usual = min(counts, key=lambda count: (-counts[count], count))
    if all(whole_number(row[0]) is not None for row in rows):
        values = [[as_number(word) for word in row[1 : len(row) - (row[-1] == "difficult")]] for row in rows]
        long = [numbers for numbers in values if len(numbers) > 5]
        if long and sum(max(numbers[:4]) <= 1.5 for numbers in long) > len(long) / 2:
            return _tracked_dialect(values) or _yolo_dialect(values)
    if usual in _KITTI_NUMBERS:
        return Dialect("kitti", usual - 10)
    ends_in_number = all(
        not _is_number(row[0]) and row[-5].isdigit() for row in rows if trailing_numbers(row) == 5
    )
    if is_truth and usual == 5 and counts[4] and ends_in_number:
        return Dialect("plain", 4)
    return Dialect("plain", min(usual, 5))


def _tracked_dialect(rows: list[list[float]]) -> Dialect | None:
    """Where rows end in a score and then a whole number that is no coordinate or keypoint's visibility."""
    has_id = [len(row) > 5 and row[-1] >= 1 and row[-1].is_integer() for row in rows]
    ids = [row[-1] for row, has in zip(rows, has_id, strict=True) if has]
    all_have_one = len(ids) == sum(len(row) > 5 for row in rows) and sum(ids) > 2
    if max(ids, default=0) <= 2 and not (all_have_one and _yolo_dialect(rows).kind != "pose"):
        return None
    found = _yolo_dialect([row[: len(row) - has] for row, has in zip(rows, has_id, strict=True)])
    return replace(found, is_tracked=True) if found.width == 5 else None


def _yolo_dialect(rows: list[list[float]]) -> Dialect:
    lengths = {len(row) for row in rows}
    if lengths == {5}:
        return Dialect("box", 5)
    if len(lengths) == 1:
        for width, stride in ((4, 3), (5, 3), (4, 2), (5, 2)):
            count = len(rows[0]) - width
            if count % stride == 0 and _are_keypoints(rows, count, stride):
                return Dialect("pose", width, count)
    odd = sum(len(row) % 2 for row in rows)
    return Dialect("polygon", 5 if odd > len(rows) / 2 else 4)


def _are_keypoints(rows: list[list[float]], count: int, stride: int) -> bool:
    """Keypoints lie in the box that the first four numbers make. A polygon's other points seldom all do."""
    if stride == 3 and all(value in (0, 1, 2) for row in rows for value in row[6 : 4 + count : 3]):
        return any(value == 2 for row in rows for value in row[6 : 4 + count : 3]) or count > 6
    inside = [
        abs(x - row[0]) <= 0.55 * row[2] and abs(y - row[1]) <= 0.55 * row[3]
        for row in rows
        for x, y, *confidence in (row[at : at + stride] for at in range(4, 4 + count, stride))
        if (x or y) and min(confidence, default=1) >= 0.5
    ]
    # In a polygon or a rotated box, the third and fourth numbers are a point near the first two.
    fits = [row[0] + row[2] / 2 <= 1.01 and row[1] + row[3] / 2 <= 1.01 for row in rows]
    is_near = [
        abs(row[2] - row[0]) <= 0.55 * row[2] and abs(row[3] - row[1]) <= 0.55 * row[3] for row in rows
    ]
    # So they are in a close-up of a person, but long polygons differ in length.
    may_be_outlines = sum(is_near) > 0.7 * len(rows) and (len(rows) < 3 or count <= 12)
    return bool(inside) and sum(inside) >= 0.9 * len(inside) and all(fits) and not may_be_outlines
