"""The files and options that a visitor has given so far, whether or not they can be scored yet."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from metrics.core.unique_names import unused_name
from metrics.messages import InputError
from metrics.project.loader import Input, Project, assemble, model_names
from metrics.readers.detection.parts.annotations import Annotations
from metrics.readers.detection.joining.image_links import link_images
from metrics.messages import NeedsChoice
from metrics.project import ReadingOptions
from metrics.readers.detection.reading import read_models
from metrics.readers.files.sources import Source
from metrics.readers.tables.workbooks import sheet_names

SHARED_OPTIONS = ("class_map", "split", "images", "image_sizes", "skip_invalid")
_FEWEST_MATCHES = 0.1
Progress = Callable[[float, str], None]


@dataclass(eq=False)
class Side:
    """One input. The truth's options are under their plain names, as `box_format`."""

    source: Source
    is_truth: bool = False
    options: ReadingOptions = field(default_factory=ReadingOptions)
    is_sample: bool = False
    names: dict[str, str | None] = field(default_factory=dict)
    """The name of each model that the source holds, or None once it is removed."""
    found: dict[str, Annotations] = field(default_factory=dict)
    error: InputError | None = None
    first_rows: dict[str, list[str]] | None = None
    """Of a table whose columns the visitor has to choose."""
    is_carried_over: bool = False
    """It was scored against an earlier truth, and is yet to be tried on this one."""
    _read_with: tuple[Any, ...] | None = None
    _read_error: InputError | None = None

    def read(self, *, skip_invalid: bool) -> None:
        """Parse the files, unless no option that bears on parsing has changed."""
        self.options = self.options.updated({"skip_invalid": skip_invalid})
        settings = (
            dict(self.options.columns),
            self.options.sheet,
            skip_invalid,
            self.options.class_names is None,
        )
        if settings != self._read_with:
            try:
                self.found, self._read_error = (
                    read_models(self.source, self.options, is_truth=self.is_truth),
                    None,
                )
            except InputError as error:
                self.found, self._read_error = {}, error
            self._read_with, self.first_rows = settings, None
        self.error = self._read_error

    def models(self) -> dict[str, Annotations]:
        named = ((self.names.get(inner), boxes) for inner, boxes in self.found.items())
        return {name: boxes.changed(options=self.options) for name, boxes in named if name is not None}

    @cached_property
    def sheets(self) -> list[str]:
        try:
            return sheet_names(self.source.only_file())
        except InputError:
            return []

    @property
    def title(self) -> str:
        return ", ".join(filter(None, self.names.values())) or self.source.name


@dataclass(eq=False)
class Draft:
    truth: Side | None = None
    models: list[Side] = field(default_factory=list)
    shared: ReadingOptions = field(default_factory=ReadingOptions)
    is_stale: bool = False
    """Something has changed since the last try."""
    is_loaded: bool = False
    """The project on the other pages was made of this truth, and of the models that have no error."""
    set_aside: tuple[str, ...] = ()
    """The models of the earlier truth that do not belong to this one."""

    @classmethod
    def of(cls, project: Project, *, is_sample: bool) -> Draft:
        truth, *models = (
            Side(each.source, each.is_truth, each.options, is_sample) for each in project.inputs
        )
        draft = cls(truth, models, project.options, is_loaded=True)
        draft._read(lambda share, name: None)
        return draft

    def copy(self) -> Draft:
        models = [replace(side, names=dict(side.names)) for side in self.models]
        return replace(self, truth=self.truth and replace(self.truth), models=models)

    @property
    def sides(self) -> list[Side]:
        return [self.truth, *self.models] if self.truth else list(self.models)

    @property
    def awaits_truth(self) -> bool:
        """One's own detections are not scored against the sample unless one asks."""
        return self.truth is None or (
            self.truth.is_sample and not all(side.is_sample for side in self.models)
        )

    def set_truth(self, source: Source) -> None:
        if self.truth and self.truth.is_sample:
            self.models = [side for side in self.models if not side.is_sample]
            if not isinstance(self.shared.images, Source):  # The sample's own photos are a path.
                self.shared = self.shared.updated({"images": None})
        for side in self.models:
            side.is_carried_over |= (
                self.is_loaded and not self.awaits_truth and bool(side.found) and not side.error
            )
        self.shared = self.shared.updated({"split": None, "class_map": {}})
        self.truth, self.is_stale, self.is_loaded = Side(source, is_truth=True), True, False

    def add_models(self, sources: Sequence[Source]) -> None:
        """New files take the place of those that failed, unless an option can still mend them."""
        names = {source.name for source in sources}
        self.models = [
            side
            for side in self.models
            if side.error is None or (isinstance(side.error, NeedsChoice) and side.source.name not in names)
        ]
        self.models += map(Side, sources)
        self.set_aside = ()
        self.is_stale = True

    def score_against_sample(self) -> None:
        for side in self.models:
            side.is_sample = True
        self.is_stale = True

    def swap(self, side: Side) -> None:
        if self.truth:
            self.models[self.models.index(side)] = Side(self.truth.source)
            self.set_truth(side.source)

    def rename(self, side: Side, inner: str, name: str) -> None:
        taken = [each for each in self._names() if each != side.names[inner]]
        if name.strip():
            side.names[inner] = unused_name(name.strip(), taken)
            self.is_stale = True

    def remove(self, side: Side, inner: str | None = None) -> None:
        if inner is not None:
            side.names[inner] = None
        if inner is None or not any(side.names.values()):
            self.models.remove(side)
        self.is_stale = True

    def change(self, sides: Sequence[Side], changes: Mapping[str, Any]) -> None:
        """Set options, named as on the command line, for these sides or for whatever they belong to."""
        for option, value in changes.items():
            if option in SHARED_OPTIONS:
                self.shared = self.shared.updated({option: value})
                continue
            for side in [self.truth] if option.startswith("truth_") else sides:
                if side:
                    side.options = side.options.updated({option.removeprefix("truth_"): value})
        self.is_stale = True

    def build(self, progress: Progress) -> Project | None:
        """The project of all models that can be scored, or None. Each other side is left with its error."""
        self._read(progress)
        self.is_stale = False
        if self.awaits_truth:
            return None
        if self.truth and not self.truth.error:
            self._drop_strangers(self.truth)
        usable = [side for side in self.models if side.error is None]
        self.is_loaded = False
        if self.truth is None or self.truth.error or not usable:
            return None
        progress(0.9, self.truth.source.name)
        result = self._join(self.truth, usable)
        if isinstance(result, InputError):
            for side in usable:
                alone = result if len(usable) == 1 else self._join(self.truth, [side])
                side.error = alone if isinstance(alone, InputError) else None
            working = [side for side in usable if side.error is None]
            if 0 < len(working) < len(usable):
                result = self._join(self.truth, working)
            for side in working if isinstance(result, InputError) else ():
                side.error = result if isinstance(result, InputError) else None
        self.is_loaded = isinstance(result, Project)
        return result if isinstance(result, Project) else None

    def _drop_strangers(self, truth: Side) -> None:
        strangers = [side for side in self.models if side.is_carried_over and not self._belongs(truth, side)]
        self.set_aside += tuple(side.title for side in strangers)
        self.models = [side for side in self.models if side not in strangers]
        for side in self.models:
            side.is_carried_over = False

    def _belongs(self, truth: Side, side: Side) -> bool:
        """Ids collide between data sets, so shared images are not enough where the boxes can be tried."""
        theirs = truth.found[""].images
        ours = max((boxes.images for boxes in side.found.values()), key=len, default=())
        shared = int((link_images(theirs, ours).index >= 0).sum())
        if 2 * shared < min(len(ours), len(theirs)):
            return False
        result = self._join(truth, [side])
        if isinstance(result, InputError):
            return isinstance(result, NeedsChoice) and 2 * shared >= len(ours)
        return any(model.matched >= _FEWEST_MATCHES for model in result.summary.models.values())

    def _join(self, truth: Side, sides: Sequence[Side]) -> Project | InputError:
        inputs = [Input(side.source, side.is_truth, side.options) for side in (truth, *sides)]
        models = {name: boxes for side in sides for name, boxes in side.models().items()}
        try:
            return assemble(inputs, truth.found[""].changed(options=truth.options), models, self.shared)
        except InputError as error:
            return error

    def _read(self, progress: Progress) -> None:
        for done, side in enumerate(self.sides):
            progress(0.9 * done / len(self.sides), side.source.name)
            side.read(skip_invalid=self.shared.skip_invalid)
        proposed = iter(
            model_names([side.source for side in self.models], [side.found for side in self.models])
        )
        for side in self.models:
            for inner, name in zip(side.found, proposed, strict=False):
                if inner not in side.names:
                    side.names[inner] = unused_name(name, list(self._names()))

    def _names(self) -> Iterator[str]:
        return (name for side in self.models for name in side.names.values() if name)
