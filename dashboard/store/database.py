"""The SQLite file: its tables, its transactions, and blobs that are stored once."""

from __future__ import annotations

import os
import sqlite3
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import RLock
from typing import Any

from metrics.messages import InputError, Message

FILE_NAME = "projects.sqlite"
_BUSY_SECONDS = 60
"""How long a write waits for another server's."""
_PAGES_AT_A_TIME = 1000
_PROJECT_TABLES = """
CREATE TABLE projects (
    id TEXT PRIMARY KEY, owner TEXT NOT NULL, address TEXT NOT NULL, name TEXT NOT NULL DEFAULT '',
    head TEXT NOT NULL, changed REAL NOT NULL, bytes INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
CREATE TABLE versions (
    name TEXT PRIMARY KEY, project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE, before TEXT,
    contents TEXT NOT NULL
) WITHOUT ROWID;
CREATE TABLE decisions (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE, number INTEGER NOT NULL, json TEXT NOT NULL,
    PRIMARY KEY (project, number)
) WITHOUT ROWID;
CREATE TABLE blobs (digest TEXT PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE holds (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE, digest TEXT NOT NULL,
    PRIMARY KEY (project, digest)
) WITHOUT ROWID
"""
_CLASS_TABLES = """
CREATE TABLE classes (
    id TEXT PRIMARY KEY, owner TEXT NOT NULL, address TEXT NOT NULL, title TEXT NOT NULL, head TEXT NOT NULL,
    view TEXT NOT NULL DEFAULT '{}', changed REAL NOT NULL, bytes INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
CREATE TABLE class_versions (
    name TEXT PRIMARY KEY, class TEXT NOT NULL REFERENCES classes ON DELETE CASCADE, contents TEXT NOT NULL
) WITHOUT ROWID;
CREATE TABLE class_holds (
    class TEXT NOT NULL REFERENCES classes ON DELETE CASCADE, digest TEXT NOT NULL,
    PRIMARY KEY (class, digest)
) WITHOUT ROWID
"""
_STEPS = (_PROJECT_TABLES, _CLASS_TABLES)
"""What each version of the format adds to the one before."""
VERSION = len(_STEPS)
DELETE_UNHELD_BLOBS = (
    "DELETE FROM blobs WHERE digest NOT IN (SELECT digest FROM holds UNION SELECT digest FROM class_holds)"
)


class Database:
    """Several threads and several processes may use it. A page reads while another writes."""

    def __init__(self, folder: Path | None) -> None:
        """Without a folder it is in memory."""
        self.folder, self._write_lock = folder, RLock()
        with self._as_input_error():
            if folder:
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                # SQLite gives its journal the mode of this file.
                os.close(os.open(folder / FILE_NAME, os.O_CREAT | os.O_RDWR, 0o600))
            self._writer = self._connect()
            self._set_up()
            self._reader, self._read_lock = (
                (self._connect(), RLock()) if folder else (self._writer, self._write_lock)
            )

    def rows(self, query: str, *values: object) -> list[Any]:
        with self._read_lock, self._as_input_error():
            return self._reader.execute(query, values).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """All or nothing, whatever stops it."""
        with self._write_lock, self._as_input_error(), self._writer:
            self._writer.execute("BEGIN IMMEDIATE")
            yield self._writer

    def blob(self, digest: str) -> bytes:
        ((data,),) = self.rows("SELECT data FROM blobs WHERE digest = ?", digest) or [(None,)]
        try:
            return zlib.decompress(data)
        except (TypeError, zlib.error):
            raise KeyError(digest) from None

    def give_back_space(self) -> None:
        """After a deletion. It goes in small steps, which need little room on a full disk."""
        with self._write_lock, suppress(sqlite3.Error):
            self._writer.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            for _ in range(0, self._writer.execute("PRAGMA freelist_count").fetchone()[0], _PAGES_AT_A_TIME):
                self._writer.executescript(f"PRAGMA incremental_vacuum({_PAGES_AT_A_TIME})")
                self._writer.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def _connect(self) -> sqlite3.Connection:
        path = self.folder / FILE_NAME if self.folder else ":memory:"
        return sqlite3.connect(path, _BUSY_SECONDS, isolation_level=None, check_same_thread=False)

    def _set_up(self) -> None:
        for setting in (
            "auto_vacuum = INCREMENTAL",
            "journal_mode = WAL",
            "journal_size_limit = 4194304",
            "synchronous = FULL",
            "secure_delete = FAST",
            "temp_store = MEMORY",
            "foreign_keys = ON",
        ):
            self._writer.execute(f"PRAGMA {setting}")
        with self.transaction() as connection:
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            for number, step in enumerate(_STEPS[version:], version + 1):
                for statement in (*step.split(";"), f"PRAGMA user_version = {number}"):
                    connection.execute(statement)
        if version > VERSION:
            raise InputError(
                Message(
                    "It was saved by a newer Boxscore, in version {version} of the format.", version=version
                ),
                Message("Upgrade Boxscore to open it."),
                file=str(self.folder),
            )

    @contextmanager
    def _as_input_error(self) -> Iterator[None]:
        """Without the path, since visitors see it."""
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            reason = getattr(error, "strerror", None) or str(error)
            raise InputError(
                Message("The store cannot be used ({reason}).", reason=reason),
                Message("Check that its disk has room, and that its folder may be written to."),
            ) from None


def packed(blobs: Mapping[str, bytes]) -> dict[str, bytes]:
    """As they are stored. Photos do not shrink, and their start shows that."""
    shrinks = {
        key: len(zlib.compress(data[:8192], 1)) < 0.9 * len(data[:8192]) for key, data in blobs.items()
    }
    return {digest: zlib.compress(data, 1 if shrinks[digest] else 0) for digest, data in blobs.items()}
