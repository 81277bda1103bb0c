"""The one way from what a user gives to a project, for Python, the command and the Data page."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from metrics.core.unique_names import numbered
from metrics.messages import InputError, Message, NeedsChoice
from metrics.project.project import Project, Summary, path_parts
from metrics.readers.detection.joining.datasets import join_models
from metrics.readers.detection.joining.metadata import read_metadata
from metrics.readers.detection.joining.sizes import read_sizes
from metrics.readers.detection.parts.annotations import Annotations
from metrics.readers.detection.parts.class_lists import read_names
from metrics.readers.detection.parts.options import SHARED_OPTIONS, ReadingOptions
from metrics.readers.detection.parts.request import Models
from metrics.readers.detection.reading import read_models
from metrics.readers.files import limits
from metrics.readers.files.file import File
from metrics.readers.files.sources import open_source

_FORMAT_SUFFIX = re.compile(r"\.(jsonl?|ndjson|csv|tsv|txt|xlsx?|ods|parquet|xml|zip)(\.gz)?$", re.IGNORECASE)


def load_project(
    truth: Any, detections: Sequence[Any] | Mapping[str, Any], options: ReadingOptions | None = None
) -> Project:
    """Each side is anything that `read_models` reads, or what it gave.

    An entry of `detections` is a model, or several where the source names them.
    """
    options = options or ReadingOptions()
    truth = read_side(truth, options.for_truth(), is_truth=True)[""]
    found = [
        read_side(each, options)
        for each in (detections.values() if isinstance(detections, Mapping) else detections)
    ]
    is_open = [any(len(model.layouts) > 1 for model in each.values()) for each in found]
    names = _given_names(detections, found) if isinstance(detections, Mapping) else model_names(found)
    models = [
        # A box format is meant for the files that do not say, and not for a COCO file beside them.
        model
        if its or not any(is_open) or options.box_format is None
        else with_options(model, {"box_format": None})
        for each, its in zip(found, is_open, strict=True)
        for model in each.values()
    ]
    stated = {
        name: value for side in (truth, *models) for name, value in side.options.given.items()
    } | options.given
    shared = ReadingOptions(
        **{name: stated[name] for name in (*SHARED_OPTIONS, "encoding") if name in stated}
    )
    return assemble(truth, dict(zip(names, models, strict=True)), shared)


def read_side(source: Any, options: ReadingOptions, *, is_truth: bool = False) -> Models:
    if isinstance(source, Annotations):
        return {"": with_options(source, options.given)}
    return read_models(source, options, is_truth=is_truth)


def with_options(boxes: Annotations, changes: Mapping[str, Any]) -> Annotations:
    return boxes.changed(options=boxes.options.updated(changes))


def assemble(truth: Annotations, models: Mapping[str, Annotations], options: ReadingOptions) -> Project:
    """Join sides that are already read, each with its own options."""
    if not models:
        raise InputError(Message("There are no detections."), Message("Give at least one model's file."))
    truth, *read = map(_with_own_options, (truth, *models.values()))
    photos = _given_photos(options) or [photo for side in (truth, *read) for photo in side.photos]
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


def _given_photos(options: ReadingOptions) -> Sequence[File]:
    opened = None if options.images is None else open_source(options.images, options.encoding)
    if opened and not opened.photos:
        problem, remedy = Message("It holds no photos."), Message("Give JPEG, PNG or other image files.")
        raise NeedsChoice(problem, remedy, options=["images"], file=opened.name)
    return opened.photos if opened else ()


def _given_names(names: Iterable[str], found: Sequence[Models]) -> list[str]:
    return [
        f"{name}: {inner}" if len(each) > 1 else name
        for name, each in zip(names, found, strict=True)
        for inner in each
    ]


def model_names(found: Sequence[Models]) -> list[str]:
    """After the file, or after the nearest folder that tells two apart, unless the source names them."""
    paths = [path_parts(next(iter(each.values())).source) for each in found]
    paths = [[*path[:-1], _FORMAT_SUFFIX.sub("", path[-1]) or path[-1]] for path in paths]
    names: list[str] = []
    for path, models in zip(paths, found, strict=True):
        rivals = [other for other in paths if other[-1] == path[-1] and other != path]
        depths = range(1, len(path) + 1)
        alone = (at for at in depths if all(other[-at:] != path[-at:] for other in rivals))
        own_name = path[-next(alone, 1)]
        names += [inner or own_name for inner in models]
    return numbered(names)
