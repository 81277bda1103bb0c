"""The fixes as changes to records, and the files that hold those."""

from __future__ import annotations

import hashlib
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from metrics.core.arrays import Floats
from metrics.detection.dataset import Objects
from metrics.detection.origin import Origin
from metrics.messages import InputError, Message
from metrics.readers.detection.boxes.annotations import Annotations, Image, Reading
from metrics.readers.detection.joining.copies import first_of_copies
from metrics.readers.files.file import File
from metrics.writers.labels import ExportedLabel, Truth
from metrics.writers.originals.text_files import TextFile


class Record(NamedTuple):
    path: str
    number: int
    """From 0, as its reader counts the file's lines, objects or annotations."""


@dataclass(frozen=True)
class Change:
    record: Record | None
    """None for a new label."""
    image: int
    old: ExportedLabel | None
    new: ExportedLabel | None
    """None for a removal."""
    is_moved: bool = False
    is_reshaped: bool = False
    """Its outline changes with its box."""

    @property
    def is_relabelled(self) -> bool:
        return bool(self.old and self.new and self.old.label != self.new.label)


@dataclass(eq=False)
class Originals:
    files: Mapping[str, File]
    """By path."""
    digests: Mapping[str, str]
    """Of each file as it was read."""
    read: Annotations
    reading: Reading
    images: Sequence[Image]
    before: Objects
    after: Truth

    def __post_init__(self) -> None:
        self._opened: dict[str, TextFile] = {}

    def open(self, path: str) -> TextFile:
        """An empty one for a new path."""
        if path not in self._opened:
            file = self.files.get(path)
            self._opened[path] = TextFile.of(file, self._bytes(path)) if file else TextFile()
        return self._opened[path]

    def written(self) -> dict[str, bytes]:
        edited = {path: each.encoded() for path, each in self._opened.items() if each.edits}
        return {
            path: edited[path] if path in edited else self._bytes(path)
            for path in sorted({*self.files, *edited})
        }

    @cached_property
    def label_paths(self) -> list[str]:
        """Of the files that labels were read from, in the order of the origin's names for them."""
        by_base = defaultdict(list)
        for path in self.files:
            by_base[_backwards(path)[0]].append(path)

        def path_of(name: str) -> str:
            # A name leads with where the files lay then, which a saved project does not keep.
            parts = _backwards(name)
            return max(
                by_base.get(parts[0]) or self.files,
                key=lambda path: (_shared(parts, _backwards(path)), -len(path)),
            )

        return list(map(path_of, self.before.origin.files or [self.before.origin.name]))

    def record(self, row: int) -> Record:
        return self._record(self.before.origin, row)

    def records(self, row: int) -> list[Record]:
        """With the copies that were dropped in reading, which would bring the old label back."""
        own = self.record(row)
        return [own, *self._dropped_copies.get(own, ())]

    @cached_property
    def _dropped_copies(self) -> dict[Record, list[Record]]:
        copies, origin = defaultdict(list), self.read.origin
        if self.read.options.copies == "drop":
            first = first_of_copies(self.read)
            for row in np.flatnonzero(first != np.arange(len(first))).tolist():
                copies[self._record(origin, first[row])].append(self._record(origin, row))
        return copies

    def _record(self, origin: Origin, row: int) -> Record:
        assert origin.record is not None
        return Record(
            self.label_paths[0 if origin.file is None else origin.file[row]], int(origin.record[row]) - 1
        )

    def example(self, *, image: int | None = None, label: int | None = None) -> Record | None:
        """A label of this image or class, or any, to show how the files write one."""
        fits = np.ones(len(self.before), dtype=bool)
        for column, wanted in ((self.before.image, image), (self.before.label, label)):
            fits &= True if wanted is None else column == wanted
        return self.record(int(fits.argmax())) if fits.any() else None

    def class_id(self, label: int) -> int | None:
        return self.after.dataset.class_ids[label]

    def class_name(self, label: int) -> str:
        """Without the id that tells two classes of one name apart."""
        title, own = self.after.classes[label], self.class_id(label)
        return next((each.title for each in self.read.labels if own is not None and each.id == own), title)

    def box_numbers(self, corners: Floats, layout: str | None = None) -> list[float]:
        x1, y1, x2, y2 = corners.tolist()
        return {
            "xyxy": [x1, y1, x2, y2],
            "xywh": [x1, y1, x2 - x1, y2 - y1],
            "cxcywh": [(x1 + x2) / 2, (y1 + y2) / 2, x2 - x1, y2 - y1],
            "yxyx": [y1, x1, y2, x2],
            "lbrt": [x1, y2, x2, y1],
        }[layout or self.reading.layout]

    def _bytes(self, path: str) -> bytes:
        data = self.files[path].read()
        if path in self.digests and hashlib.sha256(data).hexdigest() != self.digests[path]:
            raise InputError(
                Message("It has changed since it was read."),
                Message("Add the truth again, or convert it to another format."),
                file=self.files[path].name,
            )
        return data


def no_place_for(image: Image) -> InputError:
    return InputError(
        Message("The truth's files have no place for a label on {image}.", image=image.title),
        Message("Take that decision back, or convert the truth to another format."),
    )


def _shared(first: list[str], second: list[str]) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False))))


def _backwards(name: str) -> list[str]:
    return [re.sub(r"(?i)\.(zip|gz)$", "", part) for part in re.split(r"[\\/]", name)][::-1]
