"""Text files of boxes: one for each image (YOLO, KITTI, plain), or one for each class (the VOC devkit)."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

import numpy as np

from metrics.core.arrays import Floats, Ints
from metrics.detection.dataset import ALL_CLASSES
from metrics.messages import Message, Notice
from metrics.readers.detection.parts.annotations import Annotations, Image, Label, Reading
from metrics.readers.detection.parts.values import BadRecord, Rejects, encode, labels_of
from metrics.readers.detection.parts.collector import rotated_notice
from metrics.readers.detection.parts.text_rows import Dialect, Row, find_dialect, has_numbers, split_rows
from metrics.readers.detection.parts.corners import corners_of, is_outside
from metrics.readers.detection.parts.options import SCORE_COLUMNS
from metrics.readers.files import limits
from metrics.readers.files.sources import File
from metrics.readers.files.text import decode, line

DEVKIT_NAME = re.compile(
    r"(?:comp\d\w*?_(?:[\w-]+_)??)?det_(?:test|val|trainval|train)\d*_(.+)|comp\d_det_[^_]+_(.+)"
)
_SAMPLE_FILES = 300
_SAMPLE_LINES = 2000
_BLOCK = 1 << 20


@dataclass
class _Lines:
    """The parsed lines of all files. A line's first field is a class or, in the devkit, an image."""

    dialect: Dialect
    rejects: Rejects
    texts: dict[str, int] = field(default_factory=dict)
    blocks: list[tuple[Ints, Floats, Ints, Ints]] = field(default_factory=list)
    difficult: list[int] = field(default_factory=list)
    count: int = 0
    rotated: int = 0

    def read(self, file: File, file_index: int) -> None:
        before = 0
        for block in _blocks(decode(file.read(), file.name)):
            rows = split_rows(block)
            numbers = [at for at, row in enumerate(rows, before + 1) if row]
            before += len(rows)
            rows = [row for row in rows if row]
            if rows and numbers[0] == 1 and _is_header(rows[0]):
                rows, numbers = rows[1:], numbers[1:]
            first, values, numbers = self._regular(rows, numbers) or self._one_by_one(rows, numbers, file)
            codes = np.array([self.texts.setdefault(text, len(self.texts)) for text in first], dtype=np.int32)
            self.blocks.append(
                (codes, values, np.array(numbers, np.int32), np.full(len(codes), file_index, np.int32))
            )
            self.count += len(codes)

    def _regular(self, rows: list[Row], numbers: list[int]) -> tuple[list[str], Floats, list[int]] | None:
        width = self.dialect.width
        if self.dialect.kind != "plain" or set(map(len, rows)) != {width + 1}:
            return None
        words = list(chain.from_iterable(rows))
        first = words[:: width + 1]
        del words[:: width + 1]
        try:
            values = np.array(list(map(float, words))).reshape(-1, width)
        except ValueError:
            return None
        return (first, values, numbers) if np.isfinite(values).all() else None

    def _one_by_one(
        self, rows: list[Row], numbers: list[int], file: File
    ) -> tuple[list[str], Floats, list[int]]:
        first, values = [], []
        kept: list[int] = []
        for row, number in zip(rows, numbers, strict=True):
            is_difficult = row[-1] == "difficult" and len(row) > 1
            try:
                text, parsed = self.dialect.parse(row[:-1] if is_difficult else row)
            except BadRecord as bad:
                self.rejects.add(bad.at(file.name, line(number)))
                continue
            self.difficult += [self.count + len(kept)] * is_difficult
            self.rotated += self.dialect.kind == "polygon" and len(row) - self.dialect.width in (5, 6)
            first.append(text)
            values.append(parsed)
            kept.append(number)
        return first, np.array(values, dtype=float).reshape(-1, self.dialect.width), kept

    def columns(self) -> list[np.ndarray]:
        return [np.concatenate(parts) for parts in zip(*self.blocks, strict=True)]


def _is_header(row: Row) -> bool:
    return not has_numbers(row) and row[0].casefold() in (
        "class",
        "label",
        "class_id",
        "cls",
        "name",
        "image",
    )


def _blocks(text: str) -> Iterator[str]:
    start = 0
    while (end := text.find("\n", start + _BLOCK)) >= 0:
        yield text[start:end].removesuffix("\r")
        start = end + 1
    yield text[start:]


def _read_lines(name: str, files: Sequence[File], dialect: Dialect, rejects: Rejects) -> _Lines:
    if sum(file.size for file in files) > 2 * limits.ROWS:
        total = 0
        for file in files:
            total += sum(chunk.count(b"\n") for chunk in file.chunks())
            limits.check_rows(total, name)
    lines = _Lines(dialect, rejects)
    for index, file in enumerate(files):
        lines.read(file, index)
    return lines


def first_rows(file: File, most: int = 1 << 16) -> list[Row]:
    rows = split_rows(decode(file.read(most), file.name))
    whole = rows[:-1] if file.size > most and len(rows) > 1 else rows
    return [row for row in whole if row]


def read_per_image(name: str, files: Sequence[File], rejects: Rejects, *, is_truth: bool) -> Annotations:
    filled = [file for file in files if file.size]
    sampled = filled[:: len(filled) // _SAMPLE_FILES + 1]
    dialect = find_dialect([row for file in sampled for row in first_rows(file)[:20]], is_truth=is_truth)
    lines = _read_lines(name, files, dialect, rejects)
    first, numbers, record, file = lines.columns()
    limits.check_classes(len(lines.texts), name)
    is_kitti = dialect.kind == "kitti"
    texts = [text for text in lines.texts if not (is_kitti and text.casefold() == "dontcare")]
    codes, labels = labels_of(texts)
    by_text = dict(zip(texts, codes.tolist(), strict=True))
    has_last_score = dialect.kind != "plain" and dialect.width == 5
    boxes = Annotations(
        name=files[0].name if len(files) == 1 else name,
        format=Message("KITTI") if is_kitti else Message("Text files"),
        images=[Image(each.path) for each in files],
        labels=labels,
        image=file,
        label=np.array([by_text.get(text, ALL_CLASSES) for text in lines.texts], dtype=np.int32)[first],
        numbers=numbers[:, :4] if has_last_score else numbers,
        files=[each.name for each in files],
        file=file,
        record=record,
        unit="line",
        score=numbers[:, 4] if has_last_score else None,
        difficult=np.isin(np.arange(len(file)), lines.difficult) if lines.difficult else None,
        layouts=("xyxy",) if is_kitti else ("xyxy", "xywh", "cxcywh"),
        layout_is_fixed=dialect.kind != "plain",
    )
    if is_kitti or any(label.id is None for label in labels):
        return _without_stray_numbers(boxes, rejects)
    yolo = replace(boxes, format=Message("YOLO"), layouts=("cxcywh",), lists_empty_images=False)
    if len(file) and not yolo.is_normalised:
        return boxes
    if not yolo.layout_is_fixed and not _fits_yolo(yolo):
        return yolo.changed(format=boxes.format, layouts=boxes.layouts)
    return yolo.noting(*_yolo_notices(name, lines))


def _fits_yolo(boxes: Annotations) -> bool:
    """Normalised corners look like YOLO's rows, but as a centre and a size many would leave the image."""
    sample = boxes.take(np.arange(0, len(boxes.image), len(boxes.image) // _SAMPLE_LINES + 1))
    readings = (sample.read_as(Reading("cxcywh", column)) for column in SCORE_COLUMNS)
    outside = min(is_outside(corners_of(each, None), 1, 1, 0.02).sum() for each in readings)
    return bool(outside <= max(0.2 * len(sample.image), 2))


def _without_stray_numbers(boxes: Annotations, rejects: Rejects) -> Annotations:
    """Beside the class “cat”, “cat 0” is a line with a number too many."""
    names = {label.title for label in boxes.labels}
    parts = [label.title.rpartition(" ") for label in boxes.labels]
    strays = [at for at, (start, _, end) in enumerate(parts) if end.isdigit() and start in names]
    problem = Message("The line has more numbers than the others.")
    return rejects.without(boxes, np.isin(boxes.label, strays), problem)


def _yolo_notices(name: str, lines: _Lines) -> list[Notice]:
    if lines.dialect.kind == "pose":
        return [
            Notice("keypoints_unused", "{file}: the lines are read as a box and its keypoints.", file=name)
        ]
    if lines.rotated == lines.count > 0:
        return [rotated_notice(name, lines.rotated)]
    polygons = Notice(
        "polygons_as_boxes", "{file}: polygons are scored as the boxes that enclose them.", file=name
    )
    return [polygons] if lines.dialect.kind == "polygon" else []


def read_devkit(name: str, files: Sequence[File], rejects: Rejects) -> Annotations:
    """`comp4_det_test_<class>.txt`, with lines of image, score and four corners."""
    lines = _read_lines(name, files, Dialect("plain", 5), rejects)
    image, numbers, record, file = lines.columns()
    matches = [DEVKIT_NAME.fullmatch(each.stem) for each in files]
    codes, labels = encode(Label(None, match[1] or match[2]) for match in matches if match)
    return Annotations(
        name=name,
        format=Message("VOC devkit results"),
        images=[Image(text) for text in lines.texts],
        labels=labels,
        image=image,
        label=codes[file],
        numbers=numbers[:, 1:],
        files=[each.name for each in files],
        file=file,
        record=record,
        unit="line",
        score=numbers[:, 0],
    )
