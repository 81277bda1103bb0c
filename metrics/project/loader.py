"""The one way from what a user gives to a project, for Python, the command and the Data page."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from metrics.core.unique_names import numbered
from metrics.messages import InputError, Message
from metrics.project.project import Project, assemble, model_name, path_parts
from metrics.readers.detection.parts.annotations import Annotations
from metrics.readers.detection.parts.options import SHARED_OPTIONS, ReadingOptions
from metrics.readers.detection.parts.request import Models
from metrics.readers.detection.reading import read_models
from metrics.readers.files.sources import Source, Upload, open_source

if TYPE_CHECKING:
    from metrics.project.work import Work

MANIFEST = "boxscore.json"
"""The member by which a zip is known for a saved project."""


def load_project(
    truth: Any, detections: Sequence[Any] | Mapping[str, Any], options: ReadingOptions | None = None
) -> Project:
    """Each side is anything that `read_models` reads, or what it gave, or a saved project.

    An entry of `detections` is a model, or several where the source names them.
    """
    options = options or ReadingOptions()
    truth, saved = opened_if_project(truth, options.encoding)
    brought: Models = {}
    kept = ReadingOptions()
    if saved:
        truth, brought, kept = saved_parts(saved, truth.name)
    sources = list(detections.values() if isinstance(detections, Mapping) else detections)
    sources[:1] = [_on_its_way(each, options.encoding) for each in sources[:1]]
    truth = read_side(truth, options.for_truth(), is_truth=True)[""]
    found = [read_side(each, options) for each in sources]
    is_open = [any(len(model.hints.layouts) > 1 for model in each.values()) for each in found]
    names = _given_names(detections, found) if isinstance(detections, Mapping) else model_names(found)
    models = [
        # A box format is meant for the files that do not say, and not for a COCO file beside them.
        model
        if its or not any(is_open) or options.box_format is None
        else with_options(model, {"box_format": None})
        for each, its in zip(found, is_open, strict=True)
        for model in each.values()
    ]
    stated = (
        kept.given
        | {name: value for side in (truth, *models) for name, value in side.options.given.items()}
        | options.given
    )
    shared = ReadingOptions(
        **{name: stated[name] for name in (*SHARED_OPTIONS, "encoding") if name in stated}
    )
    if not detections:
        brought = {name: with_options(model, options.given) for name, model in brought.items()}
    truth, *models = _without_folders([truth, *models])
    every = dict(zip(numbered([*brought, *names]), [*brought.values(), *models], strict=True))
    return replace(assemble(truth, every, shared), saved_view=saved.views["detection"] if saved else {})


def _on_its_way(source: Any, encoding: str | None) -> Any:
    """A JSON file's bytes are fetched while the truth is parsed. Its faults are told in their turn."""
    if isinstance(source, str | os.PathLike) and Path(source).suffix == ".json" and os.path.isfile(source):
        with suppress(InputError):
            source = open_source(source, encoding)
            source.only_file().read_ahead()
    return source


def opened_if_project(source: Any, encoding: str | None = None) -> tuple[Any, Work | None]:
    """A file is opened once, whatever it turns out to hold."""
    is_path = isinstance(source, str | os.PathLike)
    if not (isinstance(source, Upload | Source) or hasattr(source, "readinto") or is_path):
        return source, None
    if is_path and Path(source).suffix in (".yaml", ".yml"):
        return source, None
    opened = open_source(source, encoding)
    if not (opened.name.endswith(".boxscore") or any(file.path == MANIFEST for file in opened.files)):
        return opened, None
    from metrics.project.saved.file import open_work

    return opened, open_work(opened)


def saved_parts(work: Work, file: str) -> tuple[Annotations, Models, ReadingOptions]:
    draft = work.draft_of("detection", file)
    if draft.truth is None:
        raise InputError(
            Message("It has no ground truth yet."), Message("Add one on the Data page."), file=file
        )
    return draft.parts(draft.with_role("model"))


def read_side(source: Any, options: ReadingOptions, *, is_truth: bool = False) -> Models:
    if isinstance(source, Annotations):
        return {"": with_options(source, options.given)}
    source, saved = opened_if_project(source, options.encoding)
    if saved is None:
        return read_models(source, options, is_truth=is_truth)
    truth, models, _ = saved_parts(saved, source.name)
    return {
        name: with_options(each, options.given)
        for name, each in ({"": truth} if is_truth else models).items()
    }


def with_options(boxes: Annotations, changes: Mapping[str, Any]) -> Annotations:
    return boxes.changed(options=boxes.options.updated(changes))


def _without_folders(sides: Sequence[Annotations]) -> list[Annotations]:
    """Pages, reports and saved projects go to other people, and need not say where files lie here."""
    paths = [path_parts(side.origin.source) for side in sides]
    shortened = []
    for side, path in zip(sides, paths, strict=True):
        kept = "/".join(path[-_telling_depth(path, paths) :])

        def short(text: Any, whole: str = side.origin.source, kept: str = kept) -> Any:
            return (
                kept + text.removeprefix(whole) if isinstance(text, str) and text.startswith(whole) else text
            )

        if os.path.isabs(side.origin.source):
            notices = tuple(notice.with_values(short) for notice in side.notices)
            side = side.changed(notices=notices).traced(
                name=short(side.name), source=kept, files=[*map(short, side.origin.files)]
            )
        shortened.append(side)
    return shortened


def _telling_depth(path: Sequence[str], paths: Sequence[Sequence[str]]) -> int:
    """How many of its last parts tell a path from the others."""
    rivals = [other for other in paths if other != path]
    return next(
        (at for at in range(1, len(path) + 1) if all(other[-at:] != path[-at:] for other in rivals)), 1
    )


def _given_names(names: Iterable[str], found: Sequence[Models]) -> list[str]:
    return [
        f"{name}: {inner}" if len(each) > 1 else str(name)
        for name, each in zip(names, found, strict=True)
        for inner in each
    ]


def model_names(found: Sequence[Models]) -> list[str]:
    """After the file, or after the nearest folder that tells two apart, unless the source names them."""
    paths = [path_parts(next(iter(each.values())).origin.source) for each in found]
    paths = [[*path[:-1], model_name(path[-1])] for path in paths]
    names: list[str] = []
    for path, models in zip(paths, found, strict=True):
        own_name = path[-_telling_depth(path, paths)]
        names += [inner or own_name for inner in models]
    return numbered(names)


def is_saved_project(upload: Upload) -> bool:
    """By its name, or by the list of members at a zip's end."""
    is_zip = upload.data.startswith(b"PK")
    return upload.name.endswith(".boxscore") or (is_zip and MANIFEST.encode() in upload.data[-(1 << 16) :])
