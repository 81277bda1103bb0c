"""Text files whose every line is a word and some numbers, as columns."""

from __future__ import annotations

import io
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from metrics.core.arrays import Flags, Floats, Ints, Values, as_values
from metrics.detection.dataset import ALL_CLASSES
from metrics.detection.origin import Origin
from metrics.messages import place
from metrics.readers.detection.boxes.annotations import Annotations, Image, Label
from metrics.readers.detection.boxes.request import Request
from metrics.readers.detection.boxes.values import BadRecord, encode, labels_of
from metrics.readers.detection.lines.text_rows import (
    Row,
    check_line_count,
    expect_count,
    has_numbers,
    is_header,
    is_note,
    is_number,
    numbers_of,
    split_rows,
    trailing_numbers,
)
from metrics.readers.files import limits
from metrics.readers.parsed import ParsedFile
from metrics.readers.recognise import Files

Parser = Callable[[Row], tuple[str, list[float]]]
_BLOCK = 1 << 20
_STARTS_WITH_FRAME = re.compile(rb"\d+,")


@dataclass(frozen=True)
class Lines:
    request: Request
    files: Files
    words: list[str]
    """The distinct first words."""
    word: Ints
    numbers: Floats
    record: Ints
    file: Ints
    difficult: Flags | None

    def boxes(self, name: str | None = None, **known: Any) -> Annotations:
        """Where nothing else is `known`, each file is an image and each line's first word a class."""
        if "labels" not in known:
            known |= self.classes()
        if "images" not in known:
            known |= {"images": [Image(each.file.path) for each in self.files], "image": self.file}
        name = name or (self.files[0].name if len(self.files) == 1 else self.request.name)
        origin = Origin(name, [each.name for each in self.files], self.file, self.record, "line")
        return Annotations(origin=origin, **{"difficult": self.difficult, **known})

    def classes(self, region: str | None = None) -> dict[str, Any]:
        """`region` is the word for what is ignored for all classes."""
        limits.check_classes(len(self.words), self.request.name)
        words = [word for word in self.words if word.casefold() != region]
        codes, labels = labels_of(words)
        by_word = dict(zip(words, codes.tolist(), strict=True))
        label = np.array([by_word.get(word, ALL_CLASSES) for word in self.words], dtype=np.int32)[self.word]
        return {"labels": labels, "label": label}

    def fields(self, **columns: int) -> dict[str, Values]:
        return {name: as_values(self.numbers[:, at]) for name, at in columns.items()}


def read_lines(
    files: Files, request: Request, width: int, parse: Parser | None = None, *, has_frames: bool = False
) -> Lines:
    """`width` numbers from each line: those after its first word, or those that `parse` makes of it."""
    check_line_count(files, request.name)
    words: dict[str, int] = {}
    blocks: list[tuple[Floats, Ints]] = []
    difficult = []
    for index, file in enumerate(files):
        if has_frames and (table := _only_numbers(file.data, width)) is not None:
            distinct, first = np.unique(table[:, 0].astype(np.int64), return_inverse=True)
            own = np.array([words.setdefault(str(each), len(words)) for each in distinct.tolist()])[first]
            columns = own, np.arange(1, len(own) + 1), np.full(len(own), index)
            blocks.append((table[:, 1:], np.array(columns, dtype=np.int32)))
            continue
        for rows, places in _blocks(file.data.decode(), may_have_title=has_frames or file.syntax == "table"):
            parsed = None if parse else _regular(rows, width)
            if parsed is None:
                kept = list(_one_by_one(rows, places, parse or partial(_plain, width), file, request))
                parsed = [each[0] for each in kept], np.array([each[1] for each in kept]).reshape(-1, width)
                places = [each[2] for each in kept]
                difficult += [(index, each[2]) for each in kept if each[3]]
            codes = [words.setdefault(word, len(words)) for word in parsed[0]]
            blocks.append((parsed[1], np.array([codes, places, [index] * len(codes)], dtype=np.int32)))
    numbers = np.concatenate([numbers for numbers, _ in blocks])
    word, record, owner = np.concatenate([columns for _, columns in blocks], axis=1)
    marked = np.isin(owner + 1j * record, [complex(*each) for each in difficult]) if difficult else None
    return Lines(request, files, list(words), word, numbers, record, owner, marked)


def read_class_files(
    files: Files, request: Request, width: int, class_of: Callable[[str], str]
) -> Iterator[tuple[str, Annotations]]:
    """A file for each class, with lines of an image, a score and numbers. Each folder is a model."""
    by_folder = defaultdict(list)
    for file in files:
        by_folder["" if request.is_truth else file.file.folder].append(file)
    for folder, group in by_folder.items():
        name = folder if len(by_folder) > 1 else ""
        lines = read_lines(group, request, width)
        codes, labels = encode(Label(None, class_of(each.file.stem)) for each in group)
        images = {"images": [Image(word) for word in lines.words], "image": lines.word}
        numbers, score = lines.numbers[:, 1:], lines.numbers[:, 0]
        yield (
            name,
            lines.boxes(
                name=f"{request.name}/{name}".rstrip("/"),
                **images,
                labels=labels,
                label=codes[lines.file],
                numbers=numbers,
                score=score,
            ),
        )


def _blocks(text: str, *, may_have_title: bool) -> Iterator[tuple[list[Row], list[int]]]:
    """The rows that hold something, with their line numbers, a megabyte at a time.

    A spreadsheet's file may start with a title, or with `sep=`.
    """
    start, before = 0, 0
    while start <= len(text):
        end = found if (found := text.find("\n", start + _BLOCK)) >= 0 else len(text)
        rows = split_rows(text[start:end].removesuffix("\r"))
        places = [at for at, row in enumerate(rows, before + 1) if row]
        start, before, rows = end + 1, before + len(rows), [row for row in rows if row]
        while rows and places[0] <= 3 and (is_note(rows[0]) or (places[0] == 1 and is_header(rows[0]))):
            rows, places = rows[1:], places[1:]
        while may_have_title and len(rows) > 1 and places[0] <= 3 and not has_numbers(rows[0]):
            rows, places = rows[1:], places[1:]
        yield rows, places


def _only_numbers(data: bytes, width: int) -> Floats | None:
    """A video's file as a tool wrote it: a frame, then numbers between commas. NumPy reads it much faster."""
    if not _STARTS_WITH_FRAME.match(data) or data.translate(None, b"0123456789,.-\r\n"):
        return None
    try:
        table = np.loadtxt(io.BytesIO(data), delimiter=",", ndmin=2)
    except ValueError:
        return None
    # A blank line would shift the lines that messages name.
    is_whole = table.shape == (data.rstrip().count(b"\n") + 1, width + 1) and np.isfinite(table).all()
    return table if is_whole and not (table[:, 0] % 1).any() and np.abs(table[:, 0]).max() < 1e15 else None


def _regular(rows: list[Row], width: int) -> tuple[list[str], Floats] | None:
    if set(map(len, rows)) != {width + 1}:
        return None
    words = list(chain.from_iterable(rows))
    first = words[:: width + 1]
    del words[:: width + 1]
    try:
        values = np.array(list(map(float, words))).reshape(-1, width)
    except ValueError:
        return None
    return (first, values) if np.isfinite(values).all() else None


def _one_by_one(
    rows: list[Row], places: list[int], parse: Parser, file: ParsedFile, request: Request
) -> Iterator[tuple[str, list[float], int, bool]]:
    for row, number in zip(rows, places, strict=True):
        is_difficult = row[-1] == "difficult" and len(row) > 1
        try:
            yield *parse(row[:-1] if is_difficult else row), number, is_difficult
        except BadRecord as bad:
            request.rejects.add(bad.at(file.name, place("line", number)))


def _plain(width: int, row: Row) -> tuple[str, list[float]]:
    if len(row) <= width:
        expect_count(len(row) - 1, width)
    name, numbers = row[:-width], numbers_of(row[-width:])
    # A name may end in a whole number, as “route 66” does.
    if len(name) > 1 and is_number(name[-1]) and (is_number(name[0]) or not name[-1].isdigit()):
        expect_count(trailing_numbers(row), width)
    return " ".join(name), numbers
