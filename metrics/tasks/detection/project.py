"""A truth and its models: as they were read, and joined."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from metrics.detection.dataset import Dataset
from metrics.detection.model_result import Provenance
from metrics.messages import InputError, Notice
from metrics.options import Options
from metrics.project.entry import Entry
from metrics.project.loader import load
from metrics.project.naming import short_name
from metrics.project.task import Sides
from metrics.project.work import Work
from metrics.readers.detection.boxes.annotations import Annotations, Image
from metrics.readers.detection.boxes.class_lists import read_names
from metrics.readers.detection.joining.datasets import SideSummary, join_models
from metrics.readers.detection.joining.frame_links import frames_in_files
from metrics.readers.detection.joining.sizes import find_photos
from metrics.readers.detection.model_settings import EVERY_MODEL
from metrics.readers.files import limits
from metrics.readers.files.file import File
from metrics.readers.files.photos import photo_size
from metrics.readers.files.sources import Source
from metrics.readers.files.videos import Video, can_decode_videos
from metrics.tasks.beside import merged_rows
from metrics.tasks.detection.settings import with_settings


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
    options: Options = field(repr=False)
    """Those that hold for all sides."""
    models: dict[str, Dataset]
    """All have the same images, and the same objects in the same order."""
    summary: Summary
    class_titles: tuple[str, ...]
    """The classes of all sides, before any was renamed or dropped."""
    images: Sequence[Image] = field(repr=False)
    photo_files: Sequence[File] = field(repr=False)

    def __getstate__(self) -> dict[str, Any]:
        # Photos lie in files and open zips, which another process does not have.
        detections = {name: each.changed(photos=()) for name, each in self.detections.items()}
        return vars(replace(self, truth=self.truth.changed(photos=()), detections=detections, photo_files=()))

    @property
    def truth_name(self) -> str:
        return short_name(self.truth.origin.source)

    @property
    def digests(self) -> list[tuple[str, str]]:
        """Each input's file name, with the SHA-256 of the bytes that were scored."""
        return self.digests_of(self.detections)

    def digests_of(self, models: Iterable[str]) -> list[tuple[str, str]]:
        sides = (self.truth, *(self.detections[name] for name in models))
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
        return bool(self.photos or self._frames)

    def photo(self, image_name: str) -> bytes | None:
        """The photo's file, or None where there is none that is a picture within the limits."""
        file = self.photos.get(image_name)
        if not file and image_name in self._frames and can_decode_videos():
            video, place = self._frames[image_name]
            return self.videos[video].jpeg(place)
        try:
            return file.read() if file and photo_size(file) else None
        except InputError:
            return None

    @cached_property
    def photos(self) -> dict[str, File]:
        titles = next(iter(self.models.values())).images
        return {titles[at]: file for at, file in find_photos(self.images, self.photo_files).items()}

    @cached_property
    def videos(self) -> dict[File, Video]:
        """The video files that hold its frames."""
        return {file: Video(file) for file in dict.fromkeys(file for file, _ in self._frames.values())}

    @cached_property
    def _frames(self) -> dict[str, tuple[File, int]]:
        titles = next(iter(self.models.values())).images
        return {titles[at]: each for at, each in frames_in_files(self.images, self.photo_files).items()}


def work_of(
    models: Mapping[str, Provenance], thresholds: Mapping[str, Mapping[str, float]] | None = None
) -> Work:
    """The data that results were made of, by name. They share the first one's truth."""
    project: Project = next(iter(models.values())).project
    detections = {name: each.project.detections[each.model] for name, each in models.items()}
    photos = Source("", (), tuple(project.photo_files)) if project.photo_files else None
    own: dict[str, Any] = {}
    for option in ("thresholds", "costs", "steps"):
        if given := project.options.given.get(option):
            renamed = {name: given[each.model] for name, each in models.items() if each.model in given}
            own[option] = renamed | {key: value for key, value in given.items() if key == EVERY_MODEL}
    if thresholds is not None:
        own["thresholds"] = {name: each for name, each in thresholds.items() if each}
    return load("detection", project.truth, detections, project.options.updated({"images": photos, **own}))


def join(sides: Sides) -> Project:
    """Each side with its own options, and the inputs beside them as options for all."""
    assert sides.truth
    beside = {role: merged_rows(sides.others, role) for role in ("image_sizes", "metadata")}
    truth = _with_options(sides.truth.found[""], sides.truth, sides)
    models = {
        name: _with_options(boxes, entry, sides)
        for entry in sides.models
        for name, boxes in entry.models.items()
    }
    given = [photo for entry in sides.others if entry.role == "images" for photo in entry.found[""]]
    # A saved project lists the photos that it lacks as empty files.
    photos = given or [photo for side in (truth, *models.values()) for photo in side.photos if photo.size]
    return assemble(truth, models, Options(**sides.shared, **beside, split=truth.options.split), photos)


def assemble(
    truth: Annotations, models: Mapping[str, Annotations], options: Options, photos: Sequence[File]
) -> Project:
    with limits.within_memory(truth.name):
        joined = join_models(truth, list(models.values()), options, photos)
    return Project(
        truth=truth,
        detections=models,
        options=options,
        models=with_settings(dict(zip(models, joined.datasets, strict=True)), options),
        summary=Summary(joined.truth, dict(zip(models, joined.models, strict=True))),
        class_titles=joined.class_titles,
        images=joined.images,
        photo_files=photos,
    )


def _with_options(boxes: Annotations, entry: Entry, sides: Sides) -> Annotations:
    options = Options(**entry.options, skip_invalid=sides.shared.get("skip_invalid"))
    if options.class_names is not None:
        options = options.updated({"class_names": read_names(options.class_names, options.encoding)})
    return boxes.changed(options=options)
