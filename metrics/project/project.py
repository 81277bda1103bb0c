"""A truth and its models: as they were read, and joined."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from metrics.detection.dataset import Dataset
from metrics.messages import InputError, Message, NeedsChoice, Notice
from metrics.project.saved_view import SavedView
from metrics.readers.detection.joining.datasets import SideSummary, join_models
from metrics.readers.detection.joining.metadata import read_metadata
from metrics.readers.detection.joining.sizes import find_photos, read_sizes
from metrics.readers.detection.parts.annotations import Annotations, Image
from metrics.readers.detection.parts.class_lists import read_names
from metrics.readers.detection.parts.options import SHARED_OPTIONS, ReadingOptions
from metrics.readers.files import limits
from metrics.readers.files.file import File
from metrics.readers.files.photos import photo_size
from metrics.readers.files.sources import open_source

_FORMAT_SUFFIX = re.compile(
    r"\.(jsonl?|ndjson|csv|tsv|txt|xlsx?|ods|parquet|xml|zip|run|trec|res)(\.gz)?$", re.IGNORECASE
)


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
    saved_view: SavedView = field(default_factory=dict, repr=False)
    """Where it was opened from a saved project."""

    def __reduce__(self) -> tuple[Any, ...]:
        # Photos lie in files and open zips, which another process does not have.
        truth = self.truth.changed(photos=())
        detections = {name: each.changed(photos=()) for name, each in self.detections.items()}
        return Project, (
            truth,
            detections,
            self.options,
            self.models,
            self.summary,
            self.class_titles,
            self.images,
            (),
        )

    @property
    def truth_name(self) -> str:
        return short_name(self.truth.origin.source)

    @property
    def digests(self) -> list[tuple[str, str]]:
        """Each input's file name, with the SHA-256 of the bytes that were scored."""
        sides = (self.truth, *self.detections.values())
        return list(
            dict.fromkeys(
                (short_name(side.origin.source), side.origin.sha256) for side in sides if side.origin.sha256
            )
        )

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


def assemble(truth: Annotations, models: Mapping[str, Annotations], options: ReadingOptions) -> Project:
    """Join sides that are already read, each with its own options."""
    if not models:
        raise InputError(Message("There are no detections."), Message("Give at least one model's file."))
    truth, *read = map(_with_own_options, (truth, *models.values()))
    photos = given_photos(options) or [photo for side in (truth, *read) for photo in side.photos]
    options = _with_tables_read(options)
    with limits.within_memory(truth.name):
        joined = join_models(truth, read, options, photos)
    return Project(
        truth=truth,
        detections=dict(zip(models, read, strict=True)),
        options=options,
        models=dict(zip(models, joined.datasets, strict=True)),
        summary=Summary(joined.truth, dict(zip(models, joined.models, strict=True))),
        class_titles=joined.class_titles,
        images=joined.images,
        photo_files=photos,
    )


def _with_own_options(boxes: Annotations) -> Annotations:
    """As plain values, so that the project depends on no file."""
    own = {
        k: v for k, v in boxes.options.given.items() if k not in SHARED_OPTIONS and not k.startswith("truth_")
    }
    if "class_names" in own:
        own["class_names"] = read_names(own["class_names"], boxes.options.encoding)
    return boxes.changed(options=ReadingOptions(**own, skip_invalid=boxes.options.skip_invalid))


def _with_tables_read(options: ReadingOptions) -> ReadingOptions:
    sizes, metadata = options.image_sizes, options.metadata
    if sizes is not None:
        sizes = {each.title: (each.width, each.height) for each in read_sizes(sizes, options.encoding)}
    if metadata is not None:
        metadata = read_metadata(metadata, options.encoding)
    return options.updated({"image_sizes": sizes, "metadata": metadata, "images": None})


def given_photos(options: ReadingOptions) -> Sequence[File]:
    opened = None if options.images is None else open_source(options.images, options.encoding)
    if opened and not opened.photos:
        problem, remedy = Message("It holds no photos."), Message("Give JPEG, PNG or other image files.")
        raise NeedsChoice(problem, remedy, options=["images"], file=opened.name)
    return opened.photos if opened else ()


def model_name(file: str) -> str:
    return _FORMAT_SUFFIX.sub("", short_name(file)) or short_name(file)
