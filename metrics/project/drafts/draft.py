"""What the three tasks' drafts share. A draft never changes: each edit gives a new one."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Generic, Literal, Self, TypeVar

from metrics.core.unique_names import unused_name
from metrics.messages import InputError
from metrics.project.project import model_name
from metrics.readers.files.file import File
from metrics.readers.files.sources import Upload

Role = Literal["truth", "model", "class_names", "images", "image_sizes", "metadata"]
Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class Entry:
    """One input, which stays until its user removes it."""

    name: str
    role: Role
    uploads: tuple[Upload, ...] = ()
    """Empty where only what was read of it is kept, as in a saved project."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """Its own, under their plain names."""
    found: Mapping[str, Any] = field(default_factory=dict)
    """What was read. A truth, or a lone model that the file does not name, is under ""."""
    error: InputError | None = None
    """Why it could not be read."""
    names: Mapping[str, str | None] = field(default_factory=dict)
    """What each model that it holds is called, or None once that is removed."""
    columns: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()
    """What there is to choose from, in a table."""
    is_sample: bool = False
    was_scored: bool = True
    """False for one that was waiting when its project was saved."""

    @property
    def title(self) -> str:
        return ", ".join(filter(None, self.names.values())) or self.name

    @property
    def models(self) -> dict[str, Any]:
        return {name: self.found[inner] for inner, name in self.names.items() if name and inner in self.found}


@dataclass(frozen=True)
class Scored(Generic[Result]):
    result: Result | None
    """Of all that can be scored."""
    waiting: Mapping[Entry, InputError]
    """Why each of the rest cannot."""


@dataclass(frozen=True, eq=False)
class Draft(ABC, Generic[Result]):
    entries: tuple[Entry, ...] = ()
    shared: Mapping[str, Any] = field(default_factory=dict)
    """The options that hold for all entries."""

    SHARED: ClassVar[tuple[str, ...]] = ()
    JOINING: ClassVar[tuple[str, ...]] = ()
    """The options that can change without reading a file again."""

    @abstractmethod
    def _read(self, entry: Entry) -> Entry:
        """With what its uploads hold, or with their error."""

    @abstractmethod
    def _join(self, entries: Sequence[Entry]) -> Result | None:
        """Score these models' entries together."""

    def take(self, uploads: Sequence[Upload], role: Role) -> Self:
        """Each file is an entry."""
        return self.added(*(Entry(each.name, role, (each,)) for each in uploads))

    def with_role(self, role: Role) -> list[Entry]:
        return [entry for entry in self.entries if entry.role == role]

    @property
    def truth(self) -> Entry | None:
        """The latest that could be read. Those before it are kept, to go back to."""
        return next((each for each in reversed(self.with_role("truth")) if each.error is None), None)

    @property
    def in_use(self) -> list[Entry]:
        return [
            each
            for each in self.entries
            if each.error is None and (each.role != "truth" or each is self.truth)
        ]

    @cached_property
    def scored(self) -> Scored[Result]:
        """A model that cannot be scored does not hold up the others."""
        waiting = {entry: entry.error for entry in self.entries if entry.error}
        usable = [entry for entry in self.with_role("model") if entry.error is None]
        result = self._tried(usable)
        if isinstance(result, InputError):
            for entry in usable:
                if isinstance(alone := result if len(usable) == 1 else self._tried([entry]), InputError):
                    waiting[entry] = alone
            rest = [entry for entry in usable if entry not in waiting]
            if not usable and self.truth:
                waiting[self.truth] = result
            # Models that each fit the truth may still not fit each other, and then the latest waits.
            while rest and isinstance(result := self._tried(rest), InputError):
                waiting[rest.pop()] = result
        return Scored(None if isinstance(result, InputError) else result, waiting)

    def forget_scores(self) -> None:
        """To free their memory. They are made again when they are asked for."""
        self.__dict__.pop("scored", None)

    def added(self, *entries: Entry) -> Self:
        draft = self
        for entry in entries:
            entry = draft._named(draft._read_if_new(entry))
            draft = replace(draft, entries=(*draft.entries, entry))
        return draft

    def removed(self, entry: Entry, inner: str | None = None) -> Self:
        names = {**entry.names, inner: None} if inner is not None else {}
        return self.replaced(entry, replace(entry, names=names) if any(names.values()) else None)

    def renamed(self, entry: Entry, inner: str, name: str) -> Self:
        taken = [each for each in self.model_names if each != entry.names[inner]]
        new = unused_name(name.strip(), taken) if name.strip() else entry.names[inner]
        return self.replaced(entry, replace(entry, names={**entry.names, inner: new}))

    def preferred(self, truth: Entry) -> Self:
        return replace(self, entries=(*(each for each in self.entries if each is not truth), truth))

    def changed(self, entries: Sequence[Entry], changes: Mapping[str, Any]) -> Self:
        """Set options, named as on the command line, for these entries or for whatever they belong to."""
        shared = {name: value for name, value in changes.items() if name in self.SHARED}
        draft = replace(self, shared=_without_unset({**self.shared, **shared}))
        truths = [each for each in entries if each.role == "truth"] or [*filter(None, [self.truth])]
        for entry in self.entries:
            own = {
                option.removeprefix("truth_").removeprefix("qrels_"): value
                for option, value in changes.items()
                if option not in shared and entry in (truths if _is_the_truth_s(option) else entries)
            }
            reads_again = any(name not in self.JOINING for name in own) or (
                "skip_invalid" in shared and entry.role in ("truth", "model")
            )
            new = replace(entry, options=_without_unset({**entry.options, **own}))
            if reads_again and entry.uploads:
                new = draft._named(draft._read(new), instead_of=entry)
            draft = draft.replaced(entry, new) if own or reads_again else draft
        return draft

    def replaced(self, old: Entry, new: Entry | None) -> Self:
        return replace(
            self, entries=tuple(filter(None, (new if each is old else each for each in self.entries)))
        )

    @property
    def model_names(self) -> list[str]:
        return [name for entry in self.entries for name in entry.names.values() if name]

    @property
    def photos(self) -> list[File]:
        return [photo for entry in self.with_role("images") for photo in entry.found.get("", ())]

    def _tried(self, entries: Sequence[Entry]) -> Result | InputError | None:
        try:
            return self._join(entries)
        except InputError as error:
            return error.with_traceback(None)

    def _read_if_new(self, entry: Entry) -> Entry:
        if entry.found or entry.error:
            return entry
        # Every run writes predictions.json, and a message must say which one it is about.
        taken = [each.name for each in self.entries if each.role == entry.role == "model"]
        stem, suffix = os.path.splitext(entry.name)
        name = unused_name(stem, [each.removesuffix(suffix) for each in taken if each.endswith(suffix)])
        return self._read(replace(entry, name=name + suffix))

    def _named(self, entry: Entry, instead_of: Entry | None = None) -> Entry:
        taken = [
            name for each in self.entries if each is not instead_of for name in each.names.values() if name
        ]
        names: dict[str, str | None] = {}
        for inner in entry.found if entry.role in ("truth", "model") else ():
            if inner or entry.role == "model":
                wanted = entry.names.get(inner, inner or model_name(entry.name))
                names[inner] = wanted and unused_name(wanted, [*taken, *filter(None, names.values())])
        return replace(entry, names=names or entry.names)


def _is_the_truth_s(option: str) -> bool:
    return option.startswith(("truth_", "qrels_")) or option == "split"


def _without_unset(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None and value is not False}
