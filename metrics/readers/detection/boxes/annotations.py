"""One side's boxes as its files gave them, before anything that needs the other side is settled."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from metrics.core.arrays import Flags, Floats, Ints
from metrics.detection.dataset import ALL_CLASSES
from metrics.detection.origin import Origin
from metrics.messages import InputError, Message, Notice
from metrics.options import Options
from metrics.readers.detection.boxes.columns import Columns, stacked_columns
from metrics.readers.files.file import File

NORMALISED_BOUND = 1.5
"""Normalised boxes may stick out of the image a little."""

Names = Mapping[Any, str]
"""The name of each class id, or of each code such as Open Images' `/m/01yrx`."""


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


@dataclass(frozen=True)
class Hints:
    """What a format knows that the join needs. None of it reaches the engine."""

    layouts: tuple[str, ...] = ("xyxy",)
    """The layouts that the format allows. With one, it is the format's own."""
    layout_is_fixed: bool = False
    """The format names each number, so that no option can change the layout."""
    normalised: bool | None = None
    """None leaves the units to the numbers."""
    says_pixels: bool = False
    """Its boxes are pixels however small, unless the other side shows otherwise."""
    lists_empty_images: bool = True
    """False for YOLO, where an image without objects needs no file."""
    other_splits: Sequence[Image] = ()
    """The images that the choice of a split left out."""
    is_list: bool = False
    """The images are the entries of a list, which can join another by position."""
    is_unnamed: bool = False
    numbers_may_be_names: bool = False
    """A table's label 7 may be the class named “7”; YOLO's is always an id."""
    own_names: Names | None = None
    """From a names file among the detections' files. They apply after the class offset."""
    headings: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    """All columns and sheets, where the file is a table."""
    is_classless: bool = False
    """The files name no class, so its one class is the other side's, if that has only one."""
    omits_keypoints: bool = False
    """A detection that has fewer keypoints than its class did not find the last ones."""
    scales: tuple[str, ...] = ()
    """The values of `box_scale` that the format allows, where it is not simply pixels or fractions."""
    leaves_out: str = ""
    """What the rows marked `excuses` leave out: "matched" detections, or all boxes "inside" them."""
    is_from_version_1: bool = False
    """It was saved without its join. So that its numbers stay, no later rule or question applies to it."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Annotations(Columns):
    """The truth, or one model's detections. `len` leaves out the regions ignored for all classes."""

    images: Sequence[Image]
    labels: Sequence[Label]
    origin: Origin
    hints: Hints = Hints()
    class_fields: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """What else the file says of each class, by the class's title."""
    photos: Sequence[File] = ()
    notices: tuple[Notice, ...] = ()
    options: Options = field(default_factory=Options)

    def __len__(self) -> int:
        return int(np.count_nonzero(self.label != ALL_CLASSES))

    def __repr__(self) -> str:
        counts = f"{len(self):,} boxes, {len(self.images):,} images, {len(self.labels):,} classes"
        return f"<{self.origin.format}: {counts}>"

    @property
    def name(self) -> str:
        return self.origin.name

    @property
    def has_scores(self) -> bool:
        return self.score is not None or self.numbers.shape[1] == 5

    @property
    def shared_numbers(self) -> Floats:
        """The columns that are coordinates wherever the score is."""
        return self.numbers[:, 1:4] if self.numbers.shape[1] == 5 else self.numbers

    @cached_property
    def is_normalised(self) -> bool:
        if self.hints.normalised is not None:
            return self.hints.normalised
        sample = self.shared_numbers[:: len(self.numbers) // 2000 + 1]
        largest = np.abs(sample).max(axis=1, initial=0)
        # Some models pad their output with rows of zeros.
        small = (largest > 0) & (largest <= NORMALISED_BOUND)
        is_whole = not (sample[small] % 1).any() and self.hints.layouts != ("cxcywh",)
        return bool(small.sum() > (largest > NORMALISED_BOUND).sum()) and not is_whole

    @cached_property
    def is_label_used(self) -> Flags:
        return np.bincount(self.label + 1, minlength=len(self.labels) + 1)[1:] > 0

    def read_as(self, reading: Reading) -> Annotations:
        numbers, score = self.numbers, self.score
        if numbers.shape[1] == 5:
            is_last = reading.score_column == "last"
            numbers, score = (numbers[:, :4], numbers[:, 4]) if is_last else (numbers[:, 1:], numbers[:, 0])
        return self.changed(numbers=numbers, score=score).hinted(layouts=(reading.layout,))

    def take(self, keep: Flags | Ints) -> Annotations:
        return self.changed(**self.rows(keep), origin=self.origin.take(keep))

    def changed(self, **fields: Any) -> Annotations:
        """A copy that keeps the units, which a few rows alone could not tell."""
        return replace(self, **{"hints": replace(self.hints, normalised=self.is_normalised), **fields})

    def hinted(self, **hints: Any) -> Annotations:
        return replace(self, hints=replace(self.hints, **hints))

    def traced(self, **origin: Any) -> Annotations:
        return self.changed(origin=replace(self.origin, **origin))

    def noting(self, *notices: Notice) -> Annotations:
        return self.changed(notices=(*self.notices, *notices)) if notices else self

    def on_images(self, images: Sequence[Image], index: Ints) -> Annotations:
        """Move to another list of images. The boxes of an image with index -1 are left out."""
        moved = self.changed(images=images, image=index.astype(np.int32)[self.image])
        return moved.take(moved.image >= 0) if (index < 0).any() else moved

    def error_at(self, box: int, problem: Message, remedy: Message) -> InputError:
        file, where = self.origin.of(box)
        return InputError(problem, remedy, file=file, place=where)


def concatenate(parts: Sequence[Annotations], name: str) -> Annotations:
    """Several files of one format as one. Images stay apart, and equal classes merge."""
    if len(parts) == 1:
        return parts[0]
    filled = [part for part in parts if len(part.image)] or parts[:1]
    for part in filled:
        if (part.has_scores, part.hints.layouts) != (filled[0].has_scores, filled[0].hints.layouts):
            raise InputError(
                Message("Its columns differ from those of {other}.", other=filled[0].name),
                Message("Give files of one kind together."),
                file=part.name,
            )
    labels: dict[Label, int] = {}
    images: list[Image] = []
    moved = []
    for part in parts:
        codes = [labels.setdefault(label, len(labels)) for label in part.labels]
        label = np.array([*codes, ALL_CLASSES], dtype=np.int32)[part.label]
        moved.append(replace(part, image=part.image + len(images), label=label))
        images += part.images
    return replace(
        filled[0],
        **stacked_columns(moved),
        images=images,
        labels=list(labels),
        origin=Origin.of_several(name, [part.origin for part in parts]),
        notices=tuple(dict.fromkeys(notice for part in parts for notice in part.notices)),
    )
