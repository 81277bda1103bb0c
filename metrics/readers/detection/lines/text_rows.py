"""Lines of a word and some numbers, and the claim of a format that is made of them."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import Any

from metrics.messages import Message
from metrics.readers.detection.boxes.image_paths import is_photo_name
from metrics.readers.detection.boxes.values import BadRecord, as_number
from metrics.readers.files import limits
from metrics.readers.files.text import split_lines
from metrics.readers.parsed import ParsedFile
from metrics.readers.recognise import Files

_SAMPLED_ROWS = 3000
_VOTING_FILES = 40
_RECORD_START = re.compile(r"\w+( [\d.]+){4}")
_NOTE = re.compile(r"(imagesource|gsd|acquisition dates?):")
_NUMPY_HEADER = re.compile(r"# (image|img|frame)(_?id)?([ ,\t][a-z]\w*){5,}", re.IGNORECASE)
_NOT_FINITE = {"nan", "inf", "-inf", "+inf", "infinity", "-infinity", "-nan"}
Row = list[str]


def split_rows(text: str) -> list[Row]:
    """The words of each line. A blank line or a comment has none."""
    lines = split_lines(text)
    if not re.search(r'[,;#"`\u200b]', text):
        return list(map(str.split, lines))
    return [_words(line.replace("\u200b", "").replace('"', " ")) for line in lines]


def _words(line: str) -> Row:
    words = line.split()
    # With spaces between the numbers, a comma is a decimal mark.
    if not is_box_row(words) or any(word.endswith((",", ";")) for word in words[-5:]):
        words = line.replace(";" if ";" in line else ",", " ").split()
    # A class or a spreadsheet's error may start with the sign too.
    is_comment = bool(words) and words[0].startswith("#") and (words[0] == "#" or not is_box_row(words))
    return [] if is_comment or line.startswith("```") else words


def is_number(word: str) -> bool:
    return not math.isnan(as_number(word)) or word.lower() in _NOT_FINITE


def trailing_numbers(row: Row) -> int:
    """The first word is the class, even where it is a number."""
    count = 0
    for word in reversed(row[1 : len(row) - (row[-1:] == ["difficult"])]):
        if not is_number(word):
            break
        count += 1
    return count


def is_box_row(row: Row) -> bool:
    return trailing_numbers(row) >= 4


def has_numbers(row: Row) -> bool:
    return sum(map(is_number, row)) >= 2


def first_rows(file: ParsedFile) -> list[Row]:
    return [row for row in split_rows("\n".join(file.first_lines)) if row]


def check_line_count(files: Files, name: str) -> None:
    if sum(each.file.size for each in files) > 2 * limits.ROWS:
        limits.check_rows(sum(each.data.count(b"\n") for each in files), name)


def sampled_rows(files: Files) -> list[Row]:
    """Lines of every length that any file has, each length about as often as it occurs."""
    check_line_count(files, files[0].name)
    by_length: defaultdict[int, list[bytes]] = defaultdict(list)
    for file in files:
        for line in file.data.splitlines() if file.syntax != "empty" else ():
            by_length[line.count(b" ") + line.count(b",") + line.count(b"\t") + line.count(b";")].append(line)
    step = sum(map(len, by_length.values())) // _SAMPLED_ROWS + 1
    sample = b"\n".join(line for length in sorted(by_length) for line in by_length[length][::step])
    return [row for row in split_rows(sample.decode()) if row]


def by_rows(fits: Callable[[Row], object]) -> Callable[[Files, Any], Files]:
    """The claim of a format of lines. Each folder is judged as a whole, so that one bad line is just that."""

    def claim(files: Files, _: Any) -> Files:
        by_folder = defaultdict(list)
        for file in files:
            by_folder[file.file.folder, file.file.suffix].append(file)
        claimed = []
        for group in by_folder.values():
            sampled = [file for file in group[:: len(group) // _VOTING_FILES + 1] if _holds_records(file)]
            rows = [row for file in sampled for row in first_rows(file)[:5] if has_numbers(row)]
            if rows and 2 * sum(bool(fits(row)) for row in rows) >= len(rows):
                claimed += [file for file in group if _holds_records(file)]
        return claimed

    return claim


def _holds_records(file: ParsedFile) -> bool:
    """As against notes, a list of names or images, or a table with a header."""
    if _RECORD_START.match(file.first_lines[0]):
        return True
    rows = [row for row in first_rows(file) if not is_note(row)]
    heading = [word.casefold() for row in rows[:3] if not has_numbers(row) for word in row]
    is_headed = len(heading) > 4 and not (is_header(heading) and heading[0] != "image" and len(heading) < 7)
    if is_headed or _NUMPY_HEADER.match(file.first_lines[0]) or any(map(is_photo_name, chain(*rows[:1]))):
        return False
    return not rows or any(map(has_numbers, rows)) or (len(rows) == 1 and len(heading) > 4)


def is_header(row: Row) -> bool:
    return not has_numbers(row) and row[0].casefold() in (
        "class",
        "label",
        "class_id",
        "cls",
        "name",
        "image",
    )


def is_note(row: Row) -> bool:
    """DOTA starts a file with lines such as `gsd:0.146`."""
    return _NOTE.match(" ".join(row[:2])) is not None


def numbers_of(words: Sequence[str]) -> list[float]:
    numbers = [as_number(word) for word in words]
    for word, number in zip(words, numbers, strict=True):
        if math.isnan(number):
            raise BadRecord(Message("“{value}” is not a finite number.", value=word[:60]))
    return numbers


def expect_count(found: int, expected: int) -> None:
    if found != expected:
        raise BadRecord(
            Message(
                "The count of numbers after the class is {found}, where {expected} are expected.",
                found=found,
                expected=expected,
            )
        )


def usual_count(rows: Iterable[Row], default: int) -> int:
    """How many numbers most rows have after their first word."""
    counts = Counter(trailing_numbers(row) for row in rows if is_box_row(row))
    return min(counts, key=lambda count: (-counts[count], count), default=default)
