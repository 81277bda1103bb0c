"""The ground truth and the models that are scored against it, read and joined."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from metrics.core.unique_names import numbered
from metrics.detection.dataset import Dataset
from metrics.messages import InputError, Message, Notice
from metrics.readers.detection.parts.annotations import Annotations
from metrics.readers.detection.joining.datasets import SideSummary, join_models
from metrics.readers.detection.parts.options import ReadingOptions
from metrics.readers.detection.reading import read_models, within_memory
from metrics.readers.files.photos import photo_size
from metrics.readers.files.sources import File, Source, SourceLike, open_source

__all__ = ["Input", "Project", "ReadingOptions", "load_project"]

_FORMAT_SUFFIX = re.compile(r"\.(jsonl?|ndjson|csv|tsv|txt|xlsx?|ods|parquet|xml|zip)$", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Input:
    """One file, folder or zip."""

    source: Source
    is_truth: bool
    options: ReadingOptions = field(repr=False)

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def sha256(self) -> str:
        """Computed on first use. For several files, it is that of the list of their digests."""
        return self.source.digest


@dataclass(frozen=True)
class Summary:
    """What was understood of the files."""

    truth: SideSummary
    models: dict[str, SideSummary]


@dataclass(frozen=True, eq=False)
class Project:
    truth_name: str
    models: dict[str, Dataset]
    """All have the same images, and the same objects in the same order."""
    inputs: tuple[Input, ...]
    summary: Summary
    class_titles: tuple[str, ...]
    """The classes of all sides, before any was renamed or dropped."""
    options: ReadingOptions = field(repr=False)
    find_photos: Callable[[], Mapping[int, File]] = field(repr=False)

    @cached_property
    def notices(self) -> tuple[Notice, ...]:
        """Of all models, each once. A notice names the file that it is about."""
        return tuple(dict.fromkeys(notice for each in self.models.values() for notice in each.notices))

    @property
    def has_photos(self) -> bool:
        return bool(self._photos)

    def photo(self, image_name: str) -> bytes | None:
        """The photo's file, or None where there is none that is a picture within the limits."""
        file = self._photos.get(image_name)
        try:
            return file.read() if file and photo_size(file) else None
        except InputError:
            return None

    @cached_property
    def _photos(self) -> dict[str, File]:
        images = next(iter(self.models.values())).images
        return {images[at]: file for at, file in self.find_photos().items()}


def load_project(
    truth: SourceLike, detections: Sequence[SourceLike], options: ReadingOptions | None = None
) -> Project:
    """Each entry of `detections` is a model, or several where it is a table with a model column."""
    options = options or ReadingOptions()
    truth_source = open_source(truth)
    sources = [open_source(each) for each in detections]
    truth_boxes = read_models(truth_source, options.for_truth(), is_truth=True)[""]
    found = [read_models(source, options) for source in sources]
    is_open = [any(len(model.layouts) > 1 for model in each.values()) for each in found]
    # A box format is meant for the files that do not say, and not for a COCO file beside them.
    own = [
        options.updated({"box_format": None}) if any(is_open) and not each else options for each in is_open
    ]
    boxes = [
        model.changed(options=its) for each, its in zip(found, own, strict=True) for model in each.values()
    ]
    inputs = [Input(source, False, its) for source, its in zip(sources, own, strict=True)]
    return assemble(
        [Input(truth_source, True, truth_boxes.options), *inputs],
        truth_boxes,
        dict(zip(model_names(sources, found), boxes, strict=True)),
        options,
    )


def assemble(
    inputs: Sequence[Input],
    truth: Annotations,
    models: Mapping[str, Annotations],
    options: ReadingOptions,
) -> Project:
    """Join sides that are already read, each with its own options."""
    if not models:
        raise InputError(Message("There are no detections."), Message("Give at least one model's file."))
    with within_memory(truth.name):
        joined = join_models(truth, list(models.values()), options)
    return Project(
        truth_name=_parts(inputs[0].name)[-1],
        models=dict(zip(models, joined.datasets, strict=True)),
        inputs=tuple(inputs),
        options=options,
        summary=Summary(joined.truth, dict(zip(models, joined.models, strict=True))),
        class_titles=joined.class_titles,
        find_photos=joined.photos,
    )


def model_names(sources: Sequence[Source], found: Sequence[Mapping[str, Any]]) -> list[str]:
    """After the file, or after the nearest folder that tells two apart, unless the source names them."""
    paths = [_parts(source.name) for source in sources]
    paths = [[*path[:-1], _FORMAT_SUFFIX.sub("", path[-1]) or path[-1]] for path in paths]
    names: list[str] = []
    for path, models in zip(paths, found, strict=True):
        rivals = [other for other in paths if other[-1] == path[-1] and other != path]
        depths = range(1, len(path) + 1)
        alone = (at for at in depths if all(other[-at:] != path[-at:] for other in rivals))
        own_name = path[-next(alone, 1)]
        names += [inner or own_name for inner in models]
    return numbered(names)


def _parts(name: str) -> list[str]:
    path = os.path.abspath(name) if name in (".", "..") else name
    return [part for part in path.replace("\\", "/").split("/") if part] or [name]
