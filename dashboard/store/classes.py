"""The Marking page's files and choices. They have their own tables, so no project's link or file has them."""

from __future__ import annotations

import hashlib
import secrets
import sqlite3
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from threading import Lock
from typing import Any, NamedTuple
from urllib.parse import urlencode
from weakref import WeakKeyDictionary

import msgspec
from cachetools import TTLCache

from dashboard.store.database import DELETE_UNHELD_BLOBS, Database, packed
from metrics.messages import InputError
from metrics.project import Upload
from metrics.project.saved.file import DAMAGE, damaged

Batch = tuple[Upload, ...]
"""Submissions that were added together."""
_StoredFiles = list[tuple[str, str]]
"""Each one's name and digest."""
_OPEN_BYTES, _OPEN_SECONDS = 2 << 30, 24 * 3600
_digests: WeakKeyDictionary[Upload, str] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Homework:
    """One version of a class. An edit gives a new one, as with a project."""

    truth: Batch = ()
    batches: tuple[Batch, ...] = ()
    options: Mapping[str, Any] = field(default_factory=dict)
    """Reading options, which hold for the whole class. A tuple is files."""
    choices: Mapping[str, Sequence[Mapping[str, Any]]] = field(default_factory=dict)
    """The teacher's answers to students' questions, as `Marker.marking` takes them."""
    owner: str = ""
    id: str = ""
    """The same for all versions of one class."""
    unsaved: InputError | None = None
    """Why it is in memory alone."""

    @property
    def side_files(self) -> dict[str, Batch]:
        return {name: value for name, value in self.options.items() if isinstance(value, tuple)}

    def files(self) -> set[Upload]:
        return {file for files in (self.truth, *self.batches, *self.side_files.values()) for file in files}


class StoredHomework(msgspec.Struct):
    truth: _StoredFiles
    batches: list[_StoredFiles]
    side_files: dict[str, _StoredFiles]
    options: dict[str, Any]
    choices: dict[str, list[dict[str, Any]]]


class ListedClass(NamedTuple):
    id: str
    title: str
    changed: float
    parameters: dict[str, list[str]]
    """Of the page that shows it as its owner left it."""

    @property
    def query(self) -> str:
        return urlencode(self.parameters, doseq=True)


class Classes:
    def __init__(
        self,
        database: Database,
        check_room: Callable[[sqlite3.Connection, tuple[str, str]], None],
        idle_seconds: float | None,
    ) -> None:
        """A class goes `idle_seconds` after its last change, if they are given."""
        self._database, self._check_room, self._idle_seconds = database, check_room, idle_seconds
        # Marks are remembered by the identity of the uploads, so an open class is not read again.
        self._open: TTLCache[str, dict[str, Homework]] = TTLCache(
            _OPEN_BYTES, _OPEN_SECONDS, getsizeof=_size_of
        )
        self._lock = Lock()

    def keep(self, homework: Homework, visitor: tuple[str, str]) -> str:
        """Give the name for its link. `visitor` is an owner and an address. Another's edit starts a class."""
        if homework.owner != visitor[0] or not homework.id:
            homework = replace(homework, owner=visitor[0], id=secrets.token_hex(6))
        name, unsaved = homework.id + secrets.token_hex(16), None
        try:
            self._write(name, homework, visitor)
        except InputError as error:
            unsaved = error.with_traceback(None)
        self._held(name, replace(homework, unsaved=unsaved))
        return name

    def find(self, name: str) -> Homework | None:
        with self._lock:
            held = self._open.get(name[:12], {}).get(name)
        query = "SELECT id, owner, contents FROM class_versions JOIN classes ON id = class WHERE name = ?"
        if held and held.unsaved:
            return self._held(name, held)
        for row in self._database.rows(query, name):
            return self._held(name, held or self._read(*row))
        return None

    def listed(self, owner: str | None = None) -> list[ListedClass]:
        """The latest first. Without an owner, it is for whoever runs the server."""
        rows = self._database.rows(
            "SELECT id, title, changed, head, view FROM classes WHERE ifnull(owner = ?, 1) ORDER BY 3 DESC",
            owner,
        )
        return [
            ListedClass(key, title, changed, {"homework": [head], **msgspec.json.decode(view)})
            for key, title, changed, head, view in rows
        ]

    def keep_view(self, name: str, owner: str, view: Mapping[str, list[str]]) -> None:
        """Of the latest version, as its owner looks at it. The URL has it too, so a failure loses nothing."""
        values = msgspec.json.encode(view).decode(), name, owner
        differs = "view != ?1 AND head = ?2 AND owner = ?3"
        with suppress(InputError):
            if self._database.rows(f"SELECT 1 FROM classes WHERE {differs}", *values):
                with self._database.transaction() as connection:
                    connection.execute(f"UPDATE classes SET view = ?1 WHERE {differs}", values)

    def delete(self, key: str, owner: str | None) -> None:
        """With every version and file. None stands for any owner."""
        self._delete("id = ? AND ifnull(owner = ?, 1)", key, owner)
        with self._lock:
            if any(owner in (None, each.owner) for each in self._open.get(key, {}).values()):
                del self._open[key]

    def _delete(self, condition: str, *values: object) -> None:
        with self._database.transaction() as connection:
            if not connection.execute(f"DELETE FROM classes WHERE {condition}", values).rowcount:
                return
            connection.execute(DELETE_UNHELD_BLOBS)
        self._database.give_back_space()

    def _write(self, name: str, homework: Homework, visitor: tuple[str, str]) -> None:
        if self._idle_seconds:
            self._delete("changed < ?", time.time() - self._idle_seconds)
        key, side_files = homework.id, homework.side_files
        stored = StoredHomework(
            _stored(homework.truth),
            [*map(_stored, homework.batches)],
            {option: _stored(files) for option, files in side_files.items()},
            {option: value for option, value in homework.options.items() if option not in side_files},
            {whose: [*map(dict, made)] for whose, made in homework.choices.items()},
        )
        contents = msgspec.json.encode(stored).decode()
        title = next((files[0].name for files in (*homework.batches, homework.truth) if files), "")
        with self._database.transaction() as connection:
            held = {
                row[0] for row in connection.execute("SELECT digest FROM class_holds WHERE class = ?", (key,))
            }
            blobs = packed(
                {_digests[each]: each.data for each in homework.files() if _digests[each] not in held}
            )
            connection.execute(
                "INSERT INTO classes (id, owner, address, title, head, changed, bytes)"
                " VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET title = excluded.title,"
                " head = excluded.head, changed = excluded.changed, bytes = bytes + excluded.bytes",
                (key, *visitor, title, name, time.time(), len(contents) + sum(map(len, blobs.values()))),
            )
            self._check_room(connection, visitor)
            connection.executemany("INSERT OR IGNORE INTO blobs VALUES (?, ?)", blobs.items())
            connection.executemany("INSERT INTO class_holds VALUES (?, ?)", ((key, each) for each in blobs))
            connection.execute("INSERT INTO class_versions VALUES (?, ?, ?)", (name, key, contents))

    def _read(self, key: str, owner: str, contents: str) -> Homework:
        def uploads(files: _StoredFiles) -> Batch:
            return tuple(Upload(name, self._database.blob(digest)) for name, digest in files)

        try:
            stored = msgspec.json.decode(contents, type=StoredHomework)
            options = stored.options | {option: uploads(files) for option, files in stored.side_files.items()}
            batches = tuple(map(uploads, stored.batches))
            return Homework(uploads(stored.truth), batches, options, stored.choices, owner, key)
        except DAMAGE as error:
            raise damaged(error, None) from None

    def _held(self, name: str, homework: Homework) -> Homework:
        with self._lock:
            self._open[homework.id] = self._open.get(homework.id, {}) | {name: homework}
        return homework


def _stored(files: Batch) -> _StoredFiles:
    for each in (each for each in files if each not in _digests):
        _digests[each] = hashlib.sha256(each.data).hexdigest()
    return [(each.name, _digests[each]) for each in files]


def _size_of(versions: Mapping[str, Homework]) -> int:
    files = set().union(*(each.files() for each in versions.values()))
    return min(sum(len(each.data) for each in files) + 1000 * len(versions), _OPEN_BYTES)
