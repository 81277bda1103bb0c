"""For formats that describe one shape at a time: collects them as boxes, and notes what was changed."""

from __future__ import annotations

import math
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from metrics.detection.dataset import ALL_CLASSES
from metrics.messages import Message, Notice, examples
from metrics.readers.detection.parts.annotations import Annotations, Image, place
from metrics.readers.detection.parts.values import (
    BadRecord,
    Rejects,
    as_size,
    finite,
    id_text,
    labels_of,
    missing,
)
from metrics.readers.detection.parts.image_paths import base_name, stem
from metrics.readers.files import limits
from metrics.readers.files.sources import File

Corners = tuple[float, float, float, float]
Point = tuple[float, float]


class Shapes:
    def __init__(self, name: str, rejects: Rejects) -> None:
        self.name, self.rejects = name, rejects
        self.images: list[Image] = []
        self.files: list[str] = []
        self.rotated = 0
        self.skipped: Counter[str] = Counter()
        self._classes: dict[str, int] = {}
        self._values = array("d")
        self._number = 0

    def start_file(self, file: File) -> None:
        self.files.append(file.name)
        self._number = 0

    def add_image(self, image: Image) -> int:
        self.images.append(image)
        return len(self.images) - 1

    def declare(self, label: str) -> int:
        code = self._classes.setdefault(label, len(self._classes))
        limits.check_classes(code + 1, self.name)
        return code

    @contextmanager
    def record(self) -> Iterator[None]:
        """Around the reading of one shape, so that a fault is reported with its place."""
        self._number += 1
        try:
            yield
        except BadRecord as bad:
            self.rejects.add(bad.at(self.files[-1], place("object", self._number)))

    def add(
        self,
        image: int,
        label: str | None,
        corners: Corners,
        *,
        score: Any = None,
        crowd: bool = False,
        difficult: bool = False,
    ) -> int:
        """A label of None makes a region that is ignored for all classes. Returns the box's index."""
        value = math.nan if score in (None, "") else finite(score, "score")
        code = ALL_CLASSES if label is None else self.declare(label)
        self._values.extend(
            (*corners, value, image, code, crowd, difficult, len(self.files) - 1, self._number)
        )
        return len(self._values) // 11 - 1

    def extend(self, box: int, corners: Corners) -> None:
        """Grow a box to hold another part of its object."""
        known = self._values[11 * box : 11 * box + 4]
        points = [(known[0], known[1]), (known[2], known[3]), corners[:2], corners[2:]]
        self._values[11 * box : 11 * box + 4] = array("d", enclosing(points))

    def finish(self, kind: Message) -> Annotations:
        values = np.array(self._values).reshape(-1, 11)
        image, label, crowd, difficult, file, record = values[:, 5:].T.astype(np.int32)
        codes, labels = labels_of(list(self._classes))
        return Annotations(
            name=self.files[0] if len(self.files) == 1 else self.name,
            format=kind,
            images=self.images,
            labels=labels,
            image=image,
            label=np.append(codes, np.int32(ALL_CLASSES))[label],
            numbers=values[:, :4].copy(),
            files=self.files,
            file=file,
            record=record,
            unit="object",
            score=None if np.isnan(values[:, 4]).all() else values[:, 4].copy(),
            crowd=crowd.astype(bool),
            difficult=difficult.astype(bool),
            layout_is_fixed=True,
            numbers_may_be_names=True,
            notices=tuple(self._notices()),
        )

    def _notices(self) -> Iterator[Notice]:
        if self.rotated:
            yield rotated_notice(self.name, self.rotated)
        if self.skipped:
            yield Notice(
                "shapes_skipped",
                "{file}: shapes that enclose no area are left out ({count:,}): {kinds}.",
                file=self.name,
                count=self.skipped.total(),
                kinds=examples(self.skipped),
            )


def rotated_notice(file: str, count: int) -> Notice:
    return Notice(
        "rotated_boxes",
        "{file}: rotated boxes ({count:,}) are scored as the upright boxes that enclose them.",
        file=file,
        count=count,
    )


def image_of_file(file: File, stated: Any, width: Any, height: Any) -> Image:
    """The file's own name counts first, since the name inside it goes stale when files are renamed."""
    inner = stated.strip() if isinstance(stated, str) else ""
    if stem(inner) == stem(file.base):
        return Image(
            f"{file.folder}/{base_name(inner)}".lstrip("/"), None, as_size(width), as_size(height), inner
        )
    return Image(file.path, None, as_size(width), as_size(height), inner or None)


def label_text(value: Any, field: str) -> str:
    text = id_text(value)
    if text is None:
        raise missing(field)
    return text


def points_in(value: Any, field: str) -> list[Point]:
    if (
        not isinstance(value, list)
        or not value
        or not all(isinstance(p, list) and len(p) == 2 for p in value)
    ):
        raise missing(field)
    return [(finite(x, field), finite(y, field)) for x, y in value]


def enclosing(points: Sequence[Point]) -> Corners:
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def turned(corners: Corners, degrees: float, pivot: Point | None = None) -> Corners:
    """What encloses a box after a clockwise turn about `pivot`, or about its centre."""
    x1, y1, x2, y2 = corners
    px, py = pivot or ((x1 + x2) / 2, (y1 + y2) / 2)
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    offsets: Iterable[Point] = ((x - px, y - py) for x in (x1, x2) for y in (y1, y2))
    return enclosing([(px + dx * cos - dy * sin, py + dx * sin + dy * cos) for dx, dy in offsets])


def around_ellipse(centre: Point, radii: Point, degrees: float = 0) -> Corners:
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    across, down = math.hypot(radii[0] * cos, radii[1] * sin), math.hypot(radii[0] * sin, radii[1] * cos)
    return centre[0] - across, centre[1] - down, centre[0] + across, centre[1] + down
