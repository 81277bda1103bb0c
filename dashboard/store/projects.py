"""Projects and their versions. An edit adds a version and changes none, so a link always shows the same."""

from __future__ import annotations

import os
import re
import secrets
import sqlite3
import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import msgspec
from cachetools import TTLCache

from dashboard.store import old_files
from dashboard.store.classes import Classes
from dashboard.store.contents import Contents, StoreReader, StoreWriter, TaskSummary, runs_of
from dashboard.store.database import DELETE_UNHELD_BLOBS, Database, packed
from metrics.detection.audit.decisions import Decision
from metrics.messages import InputError, Message
from metrics.project.draft import Draft
from metrics.project.inputs import Given
from metrics.project.saved.file import DAMAGE, damaged
from metrics.project.work import Work

COOKIE, SECRET = "boxscore_owner", re.compile(r"[0-9a-f]{64}")
"""Where a browser keeps the secret that makes it an owner, and its form."""
FRAME_COOKIE = "boxscore_frame_owner"
"""The same in a frame on another site, such as a notebook, where a browser refuses ordinary cookies."""
GIGABYTE = 1 << 30
DISK_BYTES, MEMORY_BYTES = 20 * GIGABYTE, 2 * GIGABYTE
OWNER_SHARE, ADDRESS_SHARE = 0.25, 0.5
"""Of the store's size. The second holds for someone who comes as many browsers."""
IDLE_SECONDS = 24 * 3600
"""How long a store in memory keeps a project after its last change."""
_OPEN_SECONDS, _OPEN_BYTES = 3600, 128 << 20
"""For versions that no tab shows, so that a reload need not read them again."""
_ROW_BYTES = 200
"""About what a version takes beyond its contents."""


class Visitor(NamedTuple):
    owner: str
    """The SHA-256 of the secret in their browser."""
    address: str = ""
    """On the network; empty on this machine."""


class Listed(NamedTuple):
    id: str
    name: str
    """The one that its owner gave it, if any."""
    head: str
    """Its latest version."""
    changed: float
    bytes: int
    versions: int
    tasks: Mapping[str, TaskSummary]

    @property
    def title(self) -> str:
        return self.name or next((each.title for each in self.tasks.values()), "")


@dataclass(frozen=True, eq=False)
class Version:
    name: str
    """Its link. Nothing else can be had from it."""
    project: str
    owner: str
    work: Work
    before: str | None = None
    """The version that Undo returns to; "" for what is shown without a project."""
    unsaved: InputError | None = None
    """Why it is in one session's memory alone."""
    numbers: Mapping[Decision, int] = field(default_factory=dict)
    """The rows of the project's decisions, as far as they are known."""


class _NotTheLatest(Exception):
    """Another tab has changed or deleted the project."""


def default_folder() -> Path:
    from platformdirs import user_data_path

    return Path(os.environ.get("BOXSCORE_STORE") or user_data_path("boxscore", appauthor=False))


class Store:
    def __init__(self, folder: Path | None = None, size: int | None = None) -> None:
        self.keep_in(folder, size)

    def keep_in(self, folder: Path | None, size: int | None = None) -> None:
        """None is memory."""
        self._database = Database(folder)
        self.folder, self.size = folder, size or (DISK_BYTES if folder else MEMORY_BYTES)
        self.classes = Classes(self._database, self._check_room, None if folder else IDLE_SECONDS)
        # A draft is read once for all versions and visitors that have it, and held for a while after.
        self._drafts: WeakValueDictionary[tuple[str, str], Draft[Any]] = WeakValueDictionary()
        self._recent: TTLCache[str, Version] = TTLCache(_OPEN_BYTES, _OPEN_SECONDS, getsizeof=_size_of)
        self._lock = Lock()

    def head_of(self, project: str) -> str | None:
        rows = self._database.rows("SELECT head FROM projects WHERE id = ?", project)
        return rows[0][0] if rows else None

    def latest(self, name: str, owner: str) -> str:
        """Of the project that has this version, if it is the owner's. Else the version itself."""
        rows = self._database.rows(
            "SELECT head FROM projects JOIN versions ON id = project WHERE versions.name = ? AND owner = ?",
            name,
            owner,
        )
        return rows[0][0] if rows else name

    def has(self, name: str) -> bool:
        rows = self._database.rows("SELECT 1 FROM versions WHERE name = ?", name)
        return bool(rows or old_files.old_file(self.folder, name))

    def find(self, name: str) -> Version | None:
        rows = self._database.rows("SELECT project FROM versions WHERE name = ?", name)
        if not (rows or old_files.old_file(self.folder, name)):
            return None
        with self._lock:
            version = self._recent.get(rows[0][0] if rows else old_files.project_of(name))
        return self._held(version if version and version.name == name else self._read(name))

    def add(self, work: Work, visitor: Visitor, after: Version | None = None) -> Version:
        """The next version, if `after` is the latest of a project that the visitor owns. Else a new project.

        So nobody changes another's project, and an edit to an earlier version hides no later one.
        A version that cannot be stored comes back as `unsaved`.
        """
        version = Version(
            secrets.token_hex(22), secrets.token_hex(6), visitor.owner, work, None if after else ""
        )
        tries = [version]
        if after and after.owner == visitor.owner:
            before = after.before if after.unsaved else after.name
            tries.insert(0, replace(version, project=after.project, before=before, numbers=after.numbers))
        for version in tries:
            try:
                return self._held(self._write(version, visitor))
            except _NotTheLatest:
                continue
            except InputError as error:
                return replace(version, unsaved=error.with_traceback(None))
        raise AssertionError("A new project has no earlier version.")

    def listed(self, owner: str | None = None, project: str | None = None) -> list[Listed]:
        """The latest first. Without an owner, it is for whoever runs the server."""
        rows = self._database.rows(
            "SELECT id, projects.name, head, changed, bytes, contents FROM projects"
            " JOIN versions ON head = versions.name WHERE ifnull(owner = ?, 1) AND ifnull(id = ?, 1)",
            owner,
            project,
        )
        counts = (
            dict(self._database.rows("SELECT project, count(*) FROM versions GROUP BY 1")) if project else {}
        )
        found = [Listed(*row[:5], counts.get(row[0], 0), self._summaries(row[5])) for row in rows]  # type: ignore[call-arg]
        for key, paths in old_files.old_projects(self.folder).items() if owner is None else ():
            if project in (None, key):
                about, tasks = [each.stat() for each in paths], old_files.old_summaries(paths[-1])
                size = sum(each.st_size for each in about)
                found.append(Listed(key, "", paths[-1].stem, about[-1].st_mtime, size, len(paths), tasks))
        return sorted(found, key=lambda each: -each.changed)

    def rename(self, project: str, owner: str, name: str) -> None:
        with self._database.transaction() as connection:
            connection.execute(
                "UPDATE projects SET name = ? WHERE id = ? AND owner = ?", (name, project, owner)
            )

    def move_head(self, version: str, owner: str) -> None:
        """After Undo, the project opens as its owner left it."""
        with self._database.transaction() as connection:
            connection.execute(
                "UPDATE projects SET head = ?1, changed = ?3 WHERE owner = ?2"
                " AND id = (SELECT project FROM versions WHERE name = ?1)",
                (version, owner, time.time()),
            )

    def delete(self, project: str, owner: str | None) -> None:
        """With every version, and each blob that no other project holds. None stands for any owner."""
        self._delete("id = ? AND ifnull(owner = ?, 1)", project, owner)
        for path in old_files.old_projects(self.folder).get(project, ()) if owner is None else ():
            path.unlink(missing_ok=True)

    def _delete(self, condition: str, *values: object) -> None:
        with self._database.transaction() as connection:
            if not connection.execute(f"DELETE FROM projects WHERE {condition}", values).rowcount:
                return
            connection.execute(DELETE_UNHELD_BLOBS)
        with self._lock:
            self._recent.clear()
        self._database.give_back_space()

    def _write(self, version: Version, visitor: Visitor) -> Version:
        if self.folder is None:
            self._delete("changed < ?", time.time() - IDLE_SECONDS)
        project, work = version.project, version.work
        _check_head(self.head_of(project), version)
        writer = StoreWriter(self._database, project)
        tasks = {task: writer.task(draft) for task, draft in work.drafts.items()}
        blobs = packed({digest: data for digest, data in writer.blobs.items() if not writer.is_held(digest)})
        with self._database.transaction() as connection:
            _check_head(_value(connection, "max(head) FROM projects WHERE id = ?", project), version)
            connection.execute(
                "INSERT INTO projects (id, owner, address, head, changed) VALUES (?, ?, ?, ?, ?)"
                " ON CONFLICT (id) DO UPDATE SET head = excluded.head, changed = excluded.changed",
                (project, *visitor, version.name, time.time()),
            )
            numbers, added = _with_decisions(connection, version)
            reviews = {truth: runs_of(map(numbers.__getitem__, each)) for truth, each in work.reviews.items()}
            contents = msgspec.json.encode(
                Contents(tasks, {k: dict(v) for k, v in work.views.items()}, reviews)
            )
            self._spend(connection, project, visitor, added + len(contents) + sum(map(len, blobs.values())))
            connection.executemany("INSERT OR IGNORE INTO blobs VALUES (?, ?)", blobs.items())
            connection.executemany(
                "INSERT OR IGNORE INTO holds VALUES (?, ?)", ((project, each) for each in blobs)
            )
            connection.execute(
                "INSERT INTO versions VALUES (?, ?, ?, ?)",
                (version.name, project, version.before, contents.decode()),
            )
        writer.remember()
        self._drafts.update({(project, tasks[task].draft): draft for task, draft in work.drafts.items()})
        return replace(version, numbers=numbers)

    def _spend(self, connection: sqlite3.Connection, project: str, visitor: Visitor, size: int) -> None:
        """A blob counts for each project that holds it, so that nobody's room depends on another's files."""
        connection.execute("UPDATE projects SET bytes = bytes + ? WHERE id = ?", (size + _ROW_BYTES, project))
        self._check_room(connection, visitor)

    def _check_room(self, connection: sqlite3.Connection, visitor: tuple[str, str]) -> None:
        owner, address = visitor
        kept = " UNION ALL ".join(
            f"SELECT owner, address, bytes FROM {each}" for each in ("projects", "classes")
        )
        used = f"total(bytes) FROM ({kept})"
        if _value(connection, used) > self.size:
            problem = Message("The store is full ({size:.3g} GB).", size=self.size / GIGABYTE)
            raise InputError(
                problem, Message("Delete a project of yours, or ask whoever runs the server for room.")
            )
        for column, value, share in (
            ("owner", owner, OWNER_SHARE),
            ("address", address, ADDRESS_SHARE),
        ):
            if value and _value(connection, f"{used} WHERE {column} = ?", value) > share * self.size:
                problem = Message(
                    "Your share of the store is full ({size:.3g} GB).", size=share * self.size / GIGABYTE
                )
                raise InputError(
                    problem, Message("Delete a project of yours, or ask whoever runs the server for room.")
                )

    def _read(self, name: str) -> Version:
        if path := old_files.old_file(self.folder, name):
            return Version(name, old_files.project_of(name), "", _old_work(path))
        query = "SELECT id, owner, before, contents FROM versions AS v JOIN projects ON id = project"
        reader = StoreReader(self._database)
        try:
            ((project, owner, before, text),) = self._database.rows(f"{query} WHERE v.name = ?", name)
            contents, drafts = msgspec.json.decode(text, type=Contents), {}
            for task, stored in contents.tasks.items():
                key = project, stored.draft
                drafts[task] = self._drafts[key] = self._drafts.get(key) or reader.draft(
                    task, stored, project
                )
            rows = self._database.rows("SELECT number, json FROM decisions WHERE project = ?", project)
            decisions = {number: msgspec.json.decode(each, type=Decision) for number, each in rows}
            reviews = {
                truth: tuple(decisions[at] for first, last in runs for at in range(first, last + 1))
                for truth, runs in contents.reviews.items()
            }
        except DAMAGE as error:
            raise damaged(error, None) from None
        numbers = {decision: number for number, decision in decisions.items()}
        return Version(name, project, owner, Work(drafts, contents.views, reviews), before, numbers=numbers)

    def _summaries(self, contents: str) -> dict[str, TaskSummary]:
        tasks = msgspec.json.decode(contents, type=Contents).tasks
        return {
            key: msgspec.json.decode(self._database.blob(each.summary), type=TaskSummary)
            for key, each in tasks.items()
        }

    def _held(self, version: Version) -> Version:
        with self._lock:
            self._recent[version.project] = version
        return version


def _check_head(head: str | None, version: Version) -> None:
    if head != (version.before or None):
        raise _NotTheLatest


def _value(connection: sqlite3.Connection, query: str, *values: object) -> Any:
    return connection.execute(f"SELECT {query}", values).fetchone()[0]


def _with_decisions(connection: sqlite3.Connection, version: Version) -> tuple[dict[Decision, int], int]:
    """Store the decisions that are new. Give every one's number, and the bytes that were added."""
    numbers = dict(version.numbers)
    new = [each for review in version.work.reviews.values() for each in review if each not in numbers]
    last = _value(connection, "ifnull(max(number), 0) FROM decisions WHERE project = ?", version.project)
    numbers |= {decision: number for number, decision in enumerate(new, last + 1)}
    rows = [
        (version.project, numbers[each], msgspec.json.encode(each).decode()) for each in dict.fromkeys(new)
    ]
    connection.executemany("INSERT INTO decisions VALUES (?, ?, ?)", rows)
    return numbers, sum(len(row[2]) for row in rows)


def _old_work(path: Path) -> Work:
    try:
        return Given.of(path, None).saved or Work()
    except InputError as error:
        error.file = None  # Visitors need not know where the store is.
        raise


def _size_of(version: Version) -> int:
    return min(version.work.size + 1, _OPEN_BYTES)


STORE = Store()
