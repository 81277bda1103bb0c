"""The files of the Marking page. An edit gives a new value, as with a project. None is written to disk."""

from __future__ import annotations

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from threading import Lock
from typing import Any

from cachetools import TTLCache

from dashboard.store.projects import IDLE_SECONDS, MEMORY_BYTES
from metrics.project import Upload

Batch = tuple[Upload, ...]
"""Submissions that were added together. A lone zip holds many; otherwise each file is one."""


@dataclass(frozen=True, eq=False)
class Homework:
    truth: tuple[Upload, ...] = ()
    batches: tuple[Batch, ...] = ()
    options: Mapping[str, Any] = field(default_factory=dict)
    """Reading options, which hold for the whole class."""
    owner: str = ""
    id: str = ""
    """The same for all versions of one class."""

    def files(self) -> set[Upload]:
        side_files = (each for each in self.options.values() if isinstance(each, tuple))
        return {file for files in (self.truth, *self.batches, *side_files) for file in files}


def _size_of(versions: Mapping[str, Homework]) -> int:
    files = set().union(*(each.files() for each in versions.values()))
    return min(sum(len(each.data) for each in files) + 1000 * len(versions), MEMORY_BYTES)


_classes: TTLCache[str, dict[str, Homework]] = TTLCache(MEMORY_BYTES, IDLE_SECONDS, getsizeof=_size_of)
_lock = Lock()


def keep_homework(homework: Homework, owner: str) -> str:
    """Give the name for its link. Someone else's edit starts a class of their own."""
    if homework.owner != owner or not homework.id:
        homework = replace(homework, owner=owner, id=secrets.token_hex(6))
    name = homework.id + secrets.token_hex(16)
    with _lock:
        _classes[homework.id] = _classes.get(homework.id, {}) | {name: homework}
    return name


def find_homework(name: str) -> Homework | None:
    with _lock:
        versions = _classes.get(name[:12], {})
        if name in versions:
            _classes[name[:12]] = versions  # Its day starts again.
        return versions.get(name)


def delete_homework(homework: Homework, owner: str) -> None:
    with _lock:
        if homework.owner == owner:
            _classes.pop(homework.id, None)
