"""One side's masks, listed and checked but not yet decoded."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from metrics.core.arrays import Floats, Ints, Values
from metrics.messages import Notice
from metrics.readers.files.file import File


@dataclass(frozen=True)
class ClassList:
    names: Mapping[int, str] = field(default_factory=dict)
    colours: Mapping[int, int] = field(default_factory=dict)
    """The class of each colour, as `colour_value` writes it."""


@dataclass(frozen=True, eq=False)
class Outlines:
    """Polygons or run-length masks of objects, by image and then from the lowest score up."""

    image: Ints
    label: Ints
    score: Floats | None
    shapes: Values
    label_ids: tuple[int | None, ...]
    label_names: tuple[str | None, ...]
    sizes: Floats
    """By image, the height and width that the files state, or NaN."""
    is_normalised: bool
    counts_from_zero: bool
    """Its class 0 is an object, as in YOLO, where a label map keeps 0 for the background."""
    lists_empty_images: bool
    sha256: str

    def rows_of(self, image: int) -> range:
        return range(*np.searchsorted(self.image, [image, image + 1]))


@dataclass(frozen=True, eq=False)
class Masks:
    names: tuple[str, ...]
    """Of the images."""
    files: Sequence[File] = ()
    """One for each image, unless it has outlines."""
    outlines: Outlines | None = None
    ids: tuple[str | None, ...] = ()
    """Of the images, in a format that has them."""
    are_named: bool = True
    """False for a list of arrays, which joins the other side by position."""
    classes: ClassList = ClassList()
    """From a list among its files."""
    photos: Sequence[File] = ()
    notices: tuple[Notice, ...] = ()

    @cached_property
    def sha256(self) -> str:
        if self.outlines:
            return self.outlines.sha256
        lines = "".join(f"{file.known_digest}  {file.path}\n" for file in self.files)
        return hashlib.sha256(lines.encode()).hexdigest()
