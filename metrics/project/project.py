"""A truth and its models: as they were read, and joined."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from metrics.detection.dataset import Dataset
from metrics.messages import InputError, Notice
from metrics.readers.detection.joining.datasets import SideSummary
from metrics.readers.detection.joining.sizes import find_photos
from metrics.readers.detection.parts.annotations import Annotations, Image
from metrics.readers.detection.parts.options import ReadingOptions
from metrics.readers.files.file import File
from metrics.readers.files.photos import photo_size


@dataclass(frozen=True)
class Summary:
    """What was understood of the files."""

    truth: SideSummary
    models: dict[str, SideSummary]


@dataclass(frozen=True, eq=False)
class Project:
    truth: Annotations
    detections: Mapping[str, Annotations]
    """Each model as it was read, with its own options."""
    options: ReadingOptions = field(repr=False)
    """Those that hold for all sides."""
    models: dict[str, Dataset]
    """All have the same images, and the same objects in the same order."""
    summary: Summary
    class_titles: tuple[str, ...]
    """The classes of all sides, before any was renamed or dropped."""
    images: Sequence[Image] = field(repr=False)
    photo_files: Sequence[File] = field(repr=False)

    @property
    def truth_name(self) -> str:
        return short_name(self.truth.source)

    @property
    def digests(self) -> list[tuple[str, str]]:
        """Each input's file name, with the SHA-256 of the bytes that were scored."""
        sides = (self.truth, *self.detections.values())
        return list(dict.fromkeys((short_name(side.source), side.sha256) for side in sides if side.sha256))

    @cached_property
    def notices(self) -> tuple[Notice, ...]:
        """Of all models, each once. A notice names the file that it is about."""
        return tuple(dict.fromkeys(notice for each in self.models.values() for notice in each.notices))

    @property
    def has_photos(self) -> bool:
        return bool(self.photos)

    def photo(self, image_name: str) -> bytes | None:
        """The photo's file, or None where there is none that is a picture within the limits."""
        file = self.photos.get(image_name)
        try:
            return file.read() if file and photo_size(file) else None
        except InputError:
            return None

    @cached_property
    def photos(self) -> dict[str, File]:
        titles = next(iter(self.models.values())).images
        return {titles[at]: file for at, file in find_photos(self.images, self.photo_files).items()}


def path_parts(name: str) -> list[str]:
    path = os.path.abspath(name) if name in (".", "..") else name
    return [part for part in path.replace("\\", "/").split("/") if part] or [name]


def short_name(name: str) -> str:
    return path_parts(name)[-1]
