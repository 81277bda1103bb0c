"""A task's inputs, whether or not they can be scored yet. A draft never changes: an edit gives a new one."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Generic

from metrics.core.activity import doing
from metrics.core.unique_names import unused_name
from metrics.messages import InputError, Message, examples
from metrics.options import OPTIONS, Options
from metrics.project.entry import SIDES, Entry
from metrics.project.naming import model_name
from metrics.project.task import Joined, Sides, Task, require
from metrics.readers.files.file import File
from metrics.readers.files.sources import Source, Upload, open_source

_OWN_FILES = object()
_COLOUR = re.compile("#[0-9a-fA-F]{6}")


@dataclass(frozen=True)
class Scored(Generic[Joined]):
    result: Joined | None
    """Of all that can be scored."""
    waiting: Mapping[Entry, InputError]
    """Why each of the rest cannot."""


@dataclass(frozen=True, eq=False)
class Draft(Generic[Joined]):
    task: Task[Joined]
    entries: tuple[Entry, ...] = ()
    shared: Mapping[str, Any] = field(default_factory=dict)
    """The options that hold for all entries."""
    is_sample: bool = False
    settled: Scored[Joined] | None = field(default=None, init=False)
    """The join as it was loaded or saved. It holds until an edit, so no later release changes its numbers."""

    def with_role(self, role: str) -> list[Entry]:
        return [entry for entry in self.entries if entry.role == role]

    @property
    def truth(self) -> Entry | None:
        """The latest that could be read. Those before it are kept, to go back to."""
        return next((each for each in reversed(self.with_role("truth")) if each.error is None), None)

    @property
    def in_use(self) -> list[Entry]:
        truth = self.truth
        return [
            each for each in self.entries if each.error is None and (each.role != "truth" or each is truth)
        ]

    @property
    def model_names(self) -> list[str]:
        return [name for entry in self.entries for name in entry.names.values() if name]

    @property
    def colours(self) -> dict[str, str]:
        """By model, where its user has chosen one."""
        return {
            name: entry.colours[inner]
            for entry in self.in_use
            for inner, name in entry.names.items()
            if name and inner in entry.colours
        }

    @property
    def photos(self) -> list[File]:
        return [photo for entry in self.with_role("images") for photo in entry.found.get("", ())]

    def check(self) -> None:
        """Raises ValueError where the parts of a saved draft do not fit together."""
        for entry in self.entries:
            Options(**entry.options).check_task(self.task.key)
            require(all(map(_COLOUR.fullmatch, entry.colours.values())))
            require(entry.role != "truth" or entry.error or "" in entry.found)
            require(entry.options == Options(**entry.options).of("each side", "both sides", "model", "truth"))
            for content in entry.found.values() if entry.role in SIDES else ():
                self.task.check(content)
        names = [name for entry in self.entries for name in entry.models]
        require(len(set(names)) == len(names))
        if (joined := self.scored.result) is not None:
            scored = [each for each in self.with_role("model") if each not in self.scored.waiting]
            names = [name for entry in scored or filter(None, [self.truth]) for name in entry.models]
            require(names and names == list(joined.models) and (self.truth or not self.task.has_truth))
            self.task.check(joined)

    def join(self, models: Sequence[Entry]) -> Joined | None:
        """None while a side is missing. Without models, those in the truth's own file are scored."""
        truth = self.truth
        models = models or ([truth] if truth and truth.models else [])
        if not models or (self.task.has_truth and truth is None):
            return None
        others = [each for each in self.in_use if each.role not in SIDES]
        doing(Message("Checking the files against each other"))
        return self.task.join(Sides(truth, models, others, self.shared))

    @cached_property
    def scored(self) -> Scored[Joined]:
        """A model that cannot be scored does not hold up the others."""
        if self.settled:
            return self.settled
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

    def settled_as(self, scored: Scored[Joined]) -> Draft[Joined]:
        draft = replace(self)
        object.__setattr__(draft, "settled", scored)
        return draft

    def take(self, uploads: Sequence[Upload], role: str) -> Draft[Joined]:
        """Add dropped files. They never mix with a sample's."""
        draft = Draft(self.task) if self.is_sample else self
        return (self.task.take or Draft.with_each)(draft, uploads, role)

    def with_each(self, uploads: Sequence[Upload], role: str) -> Draft[Joined]:
        """Each file as an input of its own."""
        draft = self
        for entry in (entry for each in uploads for entry in _entries_in(each, role)):
            draft = draft.added(
                draft._on_its_side(entry) if self.task.has_truth and len(uploads) > 1 else entry
            )
        return draft

    def added(self, *entries: Entry) -> Draft[Joined]:
        draft = self
        for entry in entries:
            draft = replace(draft, entries=(*draft.entries, draft.named(draft.read_if_new(entry))))
        return draft

    def replaced(self, old: Entry, new: Entry | None) -> Draft[Joined]:
        return replace(self, entries=tuple(filter(None, (new if e is old else e for e in self.entries))))

    def removed(self, entry: Entry, inner: str | None = None) -> Draft[Joined]:
        names = {**entry.names, inner: None} if inner is not None else {}
        if not any(names.values()):
            return self.replaced(entry, None)
        # The file goes too: read again by other options, it would show the model to whoever has the link.
        files = entry.files if entry.role == "truth" else ()
        return self.replaced(entry, replace(entry, names=names, files=files))

    def renamed(self, entry: Entry, inner: str, name: str) -> Draft[Joined]:
        taken = [each for each in self.model_names if each != entry.names[inner]]
        new = unused_name(name.strip(), taken) if name.strip() else entry.names[inner]
        shared = {
            option: {new if model == entry.names[inner] else model: each for model, each in value.items()}
            if OPTIONS[option].kind.is_by_model
            else value
            for option, value in self.shared.items()
        }
        return replace(self.replaced(entry, replace(entry, names={**entry.names, inner: new})), shared=shared)

    def with_colours(self, colours: Mapping[str, str]) -> Draft[Joined]:
        """By model."""
        for name, colour in colours.items():
            if name not in self.model_names or not _COLOUR.fullmatch(colour):
                raise InputError(
                    Message("“{name}” cannot have the colour “{colour}”.", name=name, colour=colour),
                    Message(
                        "Give one of {names} a colour such as #0072b2.", names=examples(self.model_names, 20)
                    ),
                )
        draft = self
        for entry in self.entries:
            if own := {
                inner: colours[name] for inner, name in entry.names.items() if name and name in colours
            }:
                draft = draft.replaced(entry, replace(entry, colours={**entry.colours, **own}))
        return draft

    def moved_up(self, entry: Entry, inner: str) -> Draft[Joined]:
        """Before the model that is before it. The models of one file stay together."""
        inners = [each for each, name in entry.names.items() if name]
        if at := inners.index(inner):
            inners[at - 1 : at + 1] = inner, inners[at - 1]
            names = {each: entry.names[each] for each in (*inners, *entry.names)}
            return self.replaced(entry, replace(entry, names=names))
        entries = list(self.entries)
        own = entries.index(entry)
        scored = (
            at for at in range(own) if entries[at].role == "model" and entries[at] not in self.scored.waiting
        )
        entries.insert(max(scored, default=own), entries.pop(own))
        return replace(self, entries=tuple(entries))

    def preferred(self, truth: Entry) -> Draft[Joined]:
        return replace(self, entries=(*(each for each in self.entries if each is not truth), truth))

    def moved(self, entry: Entry, role: str) -> Draft[Joined]:
        """The same files in another role."""
        found = {} if entry.files else entry.found
        return self.removed(entry).added(Entry(entry.name, role, entry.files, found=found))

    def read_again(self, old: Entry, **changes: Any) -> Draft[Joined]:
        return self.replaced(old, self.named(self.read(replace(old, **changes)), instead_of=old))

    def changed(self, entries: Sequence[Entry], changes: Mapping[str, Any]) -> Draft[Joined]:
        """Set options, named as on the command line, for these entries or for whatever they belong to."""
        changes = self.task.opened(changes)
        shared = {name: value for name, value in changes.items() if _whose(name) == "project"}
        settings = Options(**self.shared).updated(shared).given
        draft = self if settings == self.shared else replace(self, shared=settings)
        for entry in self.entries:
            own = {
                name if name in OPTIONS else name.partition("_")[2]: value
                for name, value in changes.items()
                if name not in shared and entry in self._owners(name, entries)
            }
            options = Options(**entry.options).updated(own).given
            differing = _differing(entry.options, options)
            # Leave to skip bad records changes nothing for an input that has none.
            if entry.role in SIDES and (entry.error or not settings.get("skip_invalid")):
                differing |= _differing(self.shared, settings)
            if entry.files and any(OPTIONS[name].step != "join" for name in differing):
                draft = draft.read_again(entry, options=options)
            elif options != entry.options:
                entry.refuse_to_read_again(_differing(entry.options, options))
                draft = draft.replaced(entry, replace(entry, options=options))
        return draft

    def read(self, entry: Entry, given: Any = _OWN_FILES) -> Entry:
        """With what its files hold, or with their error. `given` is read in the files' place."""
        choices: dict[str, Sequence[str]] = {}
        try:
            source = entry.opened() if given is _OWN_FILES else given
            found = self.task.read(entry, source, Options(**self.shared, **entry.options), choices)
        except InputError as error:
            # Its traceback would keep all that was parsed in memory.
            error.__traceback__ = error.__context__ = error.__cause__ = None
            return replace(entry, found={}, error=error, choices={**entry.choices, **choices})
        used = source.used if isinstance(source, Source) else ()
        digests = {part.path: part.sha256 for file in used for part in file.parts or [file] if part.sha256}
        return replace(entry, found=found, digests=digests, error=None, choices=choices)

    def read_if_new(self, entry: Entry) -> Entry:
        if entry.found or entry.error:
            return entry
        # Every run writes predictions.json, and a message must say which one it is about.
        taken = [each.name for each in self.entries if each.role == entry.role == "model"]
        stem, suffix = os.path.splitext(entry.name)
        name = unused_name(stem, [each.removesuffix(suffix) for each in taken if each.endswith(suffix)])
        return self.read(replace(entry, name=name + suffix))

    def named(self, entry: Entry, instead_of: Entry | None = None) -> Entry:
        """With a name for each of its models that no other has."""
        taken = [name for each in self.entries if each is not instead_of for name in each.names.values()]
        names: dict[str, str | None] = {}
        # The user's order outlasts a new reading.
        inners = [inner for inner in dict.fromkeys((*entry.names, *entry.found)) if inner in entry.found]
        for inner in inners if entry.role in SIDES else ():
            if inner or entry.role == "model":
                wanted = entry.names.get(inner, inner or model_name(entry.name))
                names[inner] = wanted and unused_name(wanted, {*filter(None, (*taken, *names.values()))})
        return replace(entry, names=names or entry.names)

    def _on_its_side(self, entry: Entry) -> Entry:
        """Of several files that are dropped on one place, one that only the other side can be goes there."""
        read = self.read_if_new(entry)
        if read.error is None or entry.role not in SIDES:
            return read
        other = self.read_if_new(replace(entry, role=SIDES[entry.role == "truth"]))
        return read if other.error else other

    def _owners(self, option: str, entries: Sequence[Entry]) -> Sequence[Entry]:
        if _whose(option) != "truth":
            return entries
        truths = [self.truth] if self.truth else self.with_role("truth")[-1:]
        return [each for each in entries if each.role == "truth"] or truths

    def _tried(self, models: Sequence[Entry]) -> Joined | InputError | None:
        try:
            return self.join(models)
        except InputError as error:
            return error.with_traceback(None)


def _whose(option: str) -> str:
    return OPTIONS[option].whose if option in OPTIONS else "truth"


def _differing(old: Mapping[str, Any], new: Mapping[str, Any]) -> set[str]:
    return {name for name in {*old, *new} if old.get(name) != new.get(name)}


def _entries_in(upload: Upload, role: str) -> Iterable[Entry]:
    """One for each file of a zip."""
    try:
        files = open_source(upload).files
    except InputError:
        files = ()  # Reading the entry gives the same error.
    if len(files) < 2 or role != "model":
        return [Entry(upload.name, role, (upload,))]
    return [Entry(file.path, role, file.parts or (file,)) for file in files]
