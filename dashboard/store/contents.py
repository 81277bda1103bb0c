"""A version's contents as rows and blobs, and back. What an edit left alone is not written or read again."""

from __future__ import annotations

import io
import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from itertools import groupby
from typing import IO, Any
from weakref import WeakKeyDictionary

import msgspec

from dashboard.store.database import Database
from dashboard.task_pages import pages_of
from metrics.messages import InputError
from metrics.project import File, photos_in
from metrics.project.draft import Draft
from metrics.project.entry import Entry
from metrics.project.saved.manifest import SavedInput, SavedTask, draft_from, saved_input, saved_task
from metrics.project.saved.values import FileRecord, Reader, Writer, to_json


class StoredTask(msgspec.Struct, omit_defaults=True):
    """With what a list of projects shows, so that listing opens none."""

    summary: str
    """The blob of its `TaskSummary`."""
    draft: str
    """The blob of its `SavedTask`."""
    is_sample: bool = False


class TaskSummary(msgspec.Struct):
    title: str
    models: list[str]
    best: float | None
    """The headline number of the best model."""


class Contents(msgspec.Struct, omit_defaults=True):
    tasks: dict[str, StoredTask]
    views: dict[str, dict[str, str | list[str]]] = {}
    reviews: dict[str, list[tuple[int, int]]] = {}
    """By truth, the first and the last number of each run of its rows in `decisions`."""


_stored: WeakKeyDictionary[Draft[Any], dict[str, StoredTask]] = WeakKeyDictionary()
_stored_inputs: WeakKeyDictionary[Entry, dict[str, SavedInput]] = WeakKeyDictionary()
"""By project, what each draft and entry was stored as."""


class StoreWriter(Writer):
    """It keeps every photo that was uploaded, and only the place of one that lies on this machine."""

    is_private = True

    def __init__(self, database: Database, project: str) -> None:
        super().__init__()
        self._database, self._project = database, project
        self._written_as: list[tuple[dict[str, Any], Any]] = []

    def task(self, draft: Draft[Any]) -> StoredTask:
        if self._project not in _stored.setdefault(draft, {}):
            saved = saved_task(draft, [self._input(entry, draft) for entry in draft.entries], self)
            digests = (self.blob(to_json(msgspec.to_builtins(each))) for each in (_summary(draft), saved))
            stored = StoredTask(next(digests), next(digests), draft.is_sample)
            self._written_as.append((_stored[draft], stored))
            return stored
        return _stored[draft][self._project]

    def remember(self) -> None:
        """Once the blobs are safely stored."""
        for by_project, stored in self._written_as:
            by_project[self._project] = stored

    def has(self, digest: str) -> bool:
        return super().has(digest) or self.is_held(digest)

    def is_held(self, digest: str) -> bool:
        # Another project's blob does not count: to know a digest must not be enough to get its bytes.
        return bool(
            self._database.rows("SELECT 1 FROM holds WHERE project = ? AND digest = ?", self._project, digest)
        )

    def photo(self, photo: File) -> FileRecord | None:
        if photo.root:
            return {"path": photo.path, "size": photo.size, "root": photo.root}
        with suppress(InputError):
            return self.file(photo, photo.sha256 or photo.known_digest) if photo.size else None
        return None

    def _input(self, entry: Entry, draft: Draft[Any]) -> SavedInput:
        known = _stored_inputs.setdefault(entry, {}).get(self._project)
        # Why an input waits depends on the others.
        if known and not (known.waiting or entry in draft.scored.waiting):
            return known
        self._written_as.append((_stored_inputs[entry], saved := saved_input(entry, draft, self)))
        return saved


class StoreReader(Reader):
    """Only the store's own records may name a place on this machine: they come from a command line."""

    def __init__(self, database: Database) -> None:
        super().__init__(database.blob)
        self._photos_in = cache(photos_in)

    def file(self, saved: FileRecord, name: str = "") -> File:
        file = super().file(saved, name)
        if "root" not in saved:
            return file
        return replace(
            file, opener=partial(_open_photo, self._photos_in, saved["root"], file.path), root=saved["root"]
        )

    def draft(self, task: str, stored: StoredTask, project: str) -> Draft[Any]:
        saved = msgspec.convert(self.stored(stored.draft, dict[str, Any]), SavedTask)
        draft = draft_from(task, saved, self)
        draft = replace(draft, is_sample=stored.is_sample).settled_as(draft.scored)
        _stored[draft] = {project: stored}
        for entry, saved_entry in zip(draft.entries, saved.inputs, strict=True):
            _stored_inputs[entry] = {project: saved_entry}
        return draft


def runs_of(numbers: Iterable[int]) -> list[tuple[int, int]]:
    """The first and the last of each run of consecutive numbers."""
    groups = (
        [number for _, number in run]
        for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
    )
    return [(run[0], run[-1]) for run in groups]


def _summary(draft: Draft[Any]) -> TaskSummary:
    named = [draft.truth] if draft.truth else draft.entries
    scores = pages_of(draft.task.key).scores_of(draft).values()
    best = max((each for each in scores if not math.isnan(each)), default=None)
    return TaskSummary(named[0].name if named else "", draft.model_names, best)


def _open_photo(photos: Callable[[str], dict[str, File]], root: str, path: str) -> IO[bytes]:
    if path not in photos(root):
        raise FileNotFoundError(path)
    return io.BytesIO(photos(root)[path].read())
