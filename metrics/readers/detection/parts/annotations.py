"""One side's boxes as its files gave them, before anything that needs the other side is settled."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from metrics.core.arrays import Flags, Floats, Ints, Values, stacked
from metrics.detection.dataset import ALL_CLASSES
from metrics.detection.geometry.shapes import Shapes, stacked_shapes
from metrics.messages import InputError, Message, Notice
from metrics.readers.detection.parts.options import ReadingOptions
from metrics.readers.files.file import File

NORMALISED_BOUND = 1.5
"""Normalised boxes may stick out of the image a little."""

Names = Mapping[Any, str]
"""The name of each class id, or of each code such as Open Images' `/m/01yrx`."""
_PER_BOX = ("image", "label", "numbers", "score", "area", "crowd", "difficult", "file", "record")


class Image(NamedTuple):
    name: str | None
    id: str | None = None
    width: float = math.nan
    height: float = math.nan
    alias: str | None = None
    """A second name, such as the one inside an XML file that has been renamed."""
    splits: tuple[str, ...] = ()
    fields: Mapping[str, Any] | None = None
    """What else the file says of it."""

    @property
    def title(self) -> str:
        return self.name or self.id or ""


class Label(NamedTuple):
    id: int | None
    name: str | None

    @property
    def title(self) -> str:
        return str(self.id) if self.name is None else self.name


class Reading(NamedTuple):
    """One way to read a row of numbers."""

    layout: str
    score_column: str | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Annotations:
    """The truth, or one model's detections. `len` leaves out the regions ignored for all classes."""

    name: str
    images: Sequence[Image]
    labels: Sequence[Label]
    image: Ints
    label: Ints
    numbers: Floats
    """Shape (n, 4), or (n, 5) while it is open whether the score comes first or last."""
    files: Sequence[str]
    file: Ints
    record: Ints
    format: str = ""
    """The format's key."""
    unit: str = "record"
    """What `record` counts: lines, rows, objects or records."""
    score: Floats | None = None
    area: Floats | None = None
    crowd: Flags | None = None
    difficult: Flags | None = None
    shapes: Shapes = field(default_factory=Shapes)
    fields: Mapping[str, Values] = field(default_factory=dict)
    """What else the file says of each box. `id` is the annotation's own id."""
    class_fields: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """What else it says of each class, by the class's title."""
    normalised: bool | None = None
    """None leaves the units to the numbers."""
    says_pixels: bool = False
    """Its boxes are pixels however small, unless the other side shows otherwise."""
    layouts: tuple[str, ...] = ("xyxy",)
    """The layouts that the format allows. With one, it is the format's own."""
    layout_is_fixed: bool = False
    """The format names each number, so that no option can change the layout."""
    lists_empty_images: bool = True
    """False for YOLO, where an image without objects needs no file."""
    other_splits: Sequence[Image] = ()
    """The images that the choice of a split left out."""
    is_list: bool = False
    """The images are the entries of a list, which can join another by position."""
    is_unnamed: bool = False
    numbers_may_be_names: bool = False
    """A table's label 7 may be the class named “7”; YOLO's is always an id."""
    headings: tuple[str, ...] = ()
    """All columns, where the file is a table."""
    own_names: Names | None = None
    """From a names file among the detections' files. They apply after the class offset."""
    sheets: tuple[str, ...] = ()
    photos: Sequence[File] = ()
    source: str = ""
    """The file, folder or zip that was given."""
    sha256: str = ""
    """Of the bytes that were read."""
    notices: tuple[Notice, ...] = ()
    options: ReadingOptions = field(default_factory=ReadingOptions)

    def __len__(self) -> int:
        return int(np.count_nonzero(self.label != ALL_CLASSES))

    def __repr__(self) -> str:
        return (
            f"<{self.format}: {len(self):,} boxes, {len(self.images):,} images, {len(self.labels):,} classes>"
        )

    @property
    def has_scores(self) -> bool:
        return self.score is not None or self.numbers.shape[1] == 5

    @property
    def shared_numbers(self) -> Floats:
        """The columns that are coordinates wherever the score is."""
        return self.numbers[:, 1:4] if self.numbers.shape[1] == 5 else self.numbers

    @cached_property
    def is_normalised(self) -> bool:
        if self.normalised is not None:
            return self.normalised
        sample = self.shared_numbers[:: len(self.numbers) // 2000 + 1]
        largest = np.abs(sample).max(axis=1, initial=0)
        # Some models pad their output with rows of zeros.
        small = (largest > 0) & (largest <= NORMALISED_BOUND)
        is_whole = not (sample[small] % 1).any() and self.layouts != ("cxcywh",)
        return bool(small.sum() > (largest > NORMALISED_BOUND).sum()) and not is_whole

    @cached_property
    def is_label_used(self) -> Flags:
        return np.bincount(self.label + 1, minlength=len(self.labels) + 1)[1:] > 0

    def read_as(self, reading: Reading) -> Annotations:
        numbers, score = self.numbers, self.score
        if numbers.shape[1] == 5:
            is_last = reading.score_column == "last"
            numbers, score = (numbers[:, :4], numbers[:, 4]) if is_last else (numbers[:, 1:], numbers[:, 0])
        return self.changed(numbers=numbers, score=score, layouts=(reading.layout,))

    def take(self, keep: Flags | Ints) -> Annotations:
        columns = {name: getattr(self, name) for name in _PER_BOX}
        taken = {name: column[keep] for name, column in columns.items() if column is not None}
        fields = {name: column[keep] for name, column in self.fields.items()}
        return self.changed(**taken, shapes=self.shapes.take(keep), fields=fields)

    def changed(self, **fields: Any) -> Annotations:
        """A copy that keeps the units, which a few rows alone could not tell."""
        return replace(self, **{"normalised": self.is_normalised, **fields})

    def noting(self, *notices: Notice) -> Annotations:
        return self.changed(notices=(*self.notices, *notices)) if notices else self

    def on_images(self, images: Sequence[Image], index: Ints) -> Annotations:
        """Move to another list of images. The boxes of an image with index -1 are left out."""
        moved = self.changed(images=images, image=index.astype(np.int32)[self.image])
        return moved.take(moved.image >= 0) if (index < 0).any() else moved

    def error_at(self, box: int, problem: Message, remedy: Message) -> InputError:
        where = place(self.unit, int(self.record[box]))
        return InputError(problem, remedy, file=self.files[self.file[box]], place=where)


def place(unit: str, number: int) -> Message:
    return {
        "line": Message("line {number}", number=number),
        "row": Message("row {number}", number=number),
        "object": Message("object {number}", number=number),
        "record": Message("record {number}", number=number),
    }[unit]


def concatenate(parts: Sequence[Annotations], name: str) -> Annotations:
    """Several files of one format as one. Images stay apart, and equal classes merge."""
    if len(parts) == 1:
        return parts[0]
    filled = [part for part in parts if len(part.image)] or parts[:1]
    for part in filled:
        if (part.has_scores, part.layouts) != (filled[0].has_scores, filled[0].layouts):
            raise InputError(
                Message("Its columns differ from those of {other}.", other=filled[0].name),
                Message("Give files of one kind together."),
                file=part.name,
            )
    labels: dict[Label, int] = {}
    images: list[Image] = []
    files: list[str] = []
    moved = []
    for part in parts:
        codes = [labels.setdefault(label, len(labels)) for label in part.labels]
        label = np.array([*codes, ALL_CLASSES], dtype=np.int32)[part.label]
        moved.append(replace(part, image=part.image + len(images), label=label, file=part.file + len(files)))
        images += part.images
        files += part.files
    return replace(
        filled[0],
        name=name,
        images=images,
        labels=list(labels),
        files=files,
        shapes=stacked_shapes([(part.shapes, len(part.image)) for part in parts]),
        fields={
            key: stacked([(part.fields.get(key), len(part.image)) for part in parts])
            for key in dict.fromkeys(key for part in parts for key in part.fields)
        },
        notices=tuple(dict.fromkeys(notice for part in parts for notice in part.notices)),
        **{column: _stacked(moved, column) for column in _PER_BOX},
    )


def _stacked(parts: Sequence[Annotations], name: str) -> Any:
    columns = [(getattr(part, name), len(part.image)) for part in parts]
    if all(column is None for column, count in columns if count) and getattr(parts[0], name) is None:
        return None
    missing = np.nan if name in ("area", "score") else False
    return np.concatenate(
        [np.full(count, missing) if column is None else column for column, count in columns]
    )
