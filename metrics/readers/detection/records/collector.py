"""For formats that describe one shape at a time: collects them as columns."""

from __future__ import annotations

import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from metrics.core.arrays import as_values
from metrics.detection.dataset import ALL_CLASSES
from metrics.detection.geometry.shapes import ShapeKind, Shapes, around, padded
from metrics.detection.origin import Origin
from metrics.messages import InputError, Message, Notice, examples, place
from metrics.readers.detection.boxes.annotations import Annotations, Hints, Image, Label
from metrics.readers.detection.boxes.image_paths import base_name, stem
from metrics.readers.detection.boxes.request import Request
from metrics.readers.detection.boxes.values import (
    BadRecord,
    as_number,
    as_size,
    class_name,
    encode,
    finite,
    id_text,
    labels_of,
    whole_number,
)
from metrics.readers.detection.records.outlines import Outline, united
from metrics.readers.files import limits
from metrics.readers.files.file import File
from metrics.readers.parsed import ParsedFile

ONE_CLASS = "object"
_NUMBERS = 11


class Collector:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.images: list[Image] = []
        self.skipped: Counter[str] = Counter()
        self._files: list[str] = []
        self._classes: dict[tuple[str, int | None], int] = {}
        self._named: dict[str, int] = {}
        self._numbers = array("d")
        self._shapes: dict[str, dict[int, Any]] = {"masks": {}, "quads": {}, "keypoints": {}}
        self._fields: defaultdict[str, dict[int, Any]] = defaultdict(dict)
        self._groups: dict[Any, int] = {}
        self._record = 0

    def __len__(self) -> int:
        return len(self._numbers) // _NUMBERS

    @contextmanager
    def file(self, file: ParsedFile) -> Iterator[None]:
        """Around the reading of one file."""
        self._files.append(file.name)
        self._record = 0
        try:
            yield
        except BadRecord as bad:
            self.request.rejects.add(bad.at(file.name, None))

    @contextmanager
    def record(self) -> Iterator[None]:
        """Around the reading of one shape, so that a fault is reported with its place."""
        self._record += 1
        try:
            yield
        except BadRecord as bad:
            self.request.rejects.add(bad.at(self._files[-1], place("object", self._record)))

    def add_image(self, image: Image) -> int:
        self.images.append(image)
        return len(self.images) - 1

    def image_named(self, name: str, width: Any = None, height: Any = None) -> int:
        if name not in self._named:
            self._named[name] = self.add_image(Image(name, None, as_size(width), as_size(height)))
        return self._named[name]

    def declare(self, label: str, class_id: int | None = None) -> int:
        code = self._classes.setdefault((label, class_id), len(self._classes))
        limits.check_classes(code + 1, self.request.name)
        return code

    def add(
        self,
        image: int,
        label: str | None,
        outline: Outline,
        *,
        class_id: Any = None,
        score: Any = None,
        crowd: bool = False,
        difficult: bool = False,
        keypoints: Sequence[float] | None = None,
        fields: Mapping[str, Any] | None = None,
        group: str | None = None,
    ) -> int:
        """A label of None makes a region that is ignored for all classes. Returns the box's row.

        Outlines of one label and group are the parts of one object, and a box among them is its box.
        """
        row = self._groups.get((image, label, group), -1)
        if row >= 0 and (outline.mask is not None or row in self._shapes["masks"]):
            self._extend(row, outline)
            return row
        row = len(self)
        if group is not None:
            self._groups[image, label, group] = row
        if self.request.is_truth and score not in (None, "") and math.isnan(as_number(score)):
            fields, score = {**(fields or {}), "confidence": score}, None
        value = math.nan if score in (None, "") else finite(score, "score")
        code = ALL_CLASSES if label is None else self.declare(label, whole_number(id_text(class_id) or ""))
        file = len(self._files) - 1
        self._numbers.extend((*outline.corners, value, image, code, crowd, difficult, file, self._record))
        for kind, shape in (("masks", outline.mask), ("quads", outline.quad), ("keypoints", keypoints)):
            if shape is not None:
                self._shapes[kind][row] = shape
        for key, field_value in (fields or {}).items():
            self._fields[key][row] = field_value
        return row

    def _extend(self, row: int, part: Outline) -> None:
        """Add another part of one object."""
        span = slice(_NUMBERS * row, _NUMBERS * row + 4)
        self._shapes["masks"][row] = united(self._shapes["masks"].get(row), part.mask)
        self._numbers[span] = array("d", around(np.reshape([self._numbers[span], part.corners], (4, 2))))
        self._shapes["quads"].pop(row, None)

    def label_of(self, row: int) -> str | None:
        code = int(self._numbers[_NUMBERS * row + 6])
        return None if code == ALL_CLASSES else next(islice(self._classes, code, None))[0]

    def add_keypoints(self, row: int, keypoints: Sequence[float]) -> None:
        self._shapes["keypoints"][row] = keypoints

    def finish(self, native: ShapeKind = "box", **hints: Any) -> Annotations:
        values = np.array(self._numbers).reshape(-1, _NUMBERS)
        image, label, crowd, difficult, file, record = values[:, 5:].T.astype(np.int32)
        codes, labels = labels_of([text for text, _ in self._classes])
        if self._classes and all(key is not None for _, key in self._classes):
            codes, labels = encode(Label(key, class_name(text)) for text, key in self._classes)
        masks, quads, keypoints = (self._column(rows) for rows in self._shapes.values())
        name = self._files[0] if len(self._files) == 1 else self.request.name
        shapes = Shapes(
            masks if self._shapes["masks"] else None, padded(quads, 2), padded(keypoints, 3), native
        )
        is_classless = [*self._classes] == [(ONE_CLASS, None)]
        return Annotations(
            images=self.images,
            labels=labels,
            image=image,
            label=np.append(codes, np.int32(ALL_CLASSES))[label],
            numbers=values[:, :4].copy(),
            origin=Origin(name, self._files, file, record, "object"),
            score=None if np.isnan(values[:, 4]).all() else values[:, 4].copy(),
            crowd=crowd.astype(bool),
            difficult=difficult.astype(bool),
            shapes=shapes,
            fields={key: self._column(rows) for key, rows in self._fields.items()},
            hints=replace(
                Hints(layout_is_fixed=True, numbers_may_be_names=True, is_classless=is_classless), **hints
            ),
            notices=self._notices(name),
        )

    def _column(self, rows: Mapping[int, Any]) -> Any:
        return as_values([rows.get(row) for row in range(len(self))] if rows else [])

    def _notices(self, name: str) -> tuple[Notice, ...]:
        if not self.skipped:
            return ()
        if not len(self) and not self.request.rejects.count:
            raise InputError(
                Message("It has only shapes that cannot be scored: {kinds}.", kinds=examples(self.skipped)),
                Message("Export the labels as COCO JSON, or draw boxes or polygons."),
                file=name,
            )
        notice = Notice(
            "shapes_skipped",
            "{file}: {count:,} shape that encloses no area is left out: {kinds}.",
            "{file}: {count:,} shapes that enclose no area are left out: {kinds}.",
            file=name,
            count=self.skipped.total(),
            kinds=examples(self.skipped),
        )
        return (notice,)


def one_class_notice(file: str) -> Notice:
    return Notice(
        "one_class",
        "{file} names no classes, so every box is of the class “{name}”.",
        file=file,
        name=ONE_CLASS,
    )


def image_of_file(file: File, stated: Any, width: Any, height: Any) -> Image:
    """The file's own name counts first, since the name inside it goes stale when files are renamed."""
    inner = stated.strip() if isinstance(stated, str) else ""
    if stem(inner) == stem(file.base):
        return Image(
            f"{file.folder}/{base_name(inner)}".lstrip("/"), None, as_size(width), as_size(height), inner
        )
    return Image(file.path, None, as_size(width), as_size(height), inner or None)
