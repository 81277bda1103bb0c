"""Visitors' projects, by the unguessable names in their links. An edit adds a version and changes none."""

from __future__ import annotations

import os
import re
import secrets
import tempfile
import time
from collections import OrderedDict
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from threading import Lock

from dashboard.state.homework import Homework
from metrics.messages import InputError, Message
from metrics.project.inputs import Given
from metrics.project.saved.file import project_bytes
from metrics.project.work import Work
from metrics.project.writing import unwritable, write_whole

MEMORY_BYTES = 2 << 30
DISK_BYTES = 20 << 30
VERSIONS = 5000
IDLE_SECONDS = 24 * 3600
_LINE = 12
"""The first characters of a name are the same for all versions that one visit makes."""
_NAME = re.compile(r"[0-9a-f]{44}")


@dataclass(eq=False)
class Version:
    name: str
    work: Work
    before: str | None = None
    """The version that Undo returns to; "" for what is shown without a project."""
    used: float = field(default_factory=time.monotonic)
    is_deleted: bool = False
    unstored: InputError | None = None
    """Why it is in memory alone, on a server that has a folder for it."""
    homework: Homework | None = None

    @cached_property
    def sizes(self) -> dict[int, int]:
        return dict((self.homework or self.work).sizes())


def _new_name(line: str) -> str:
    return (line or secrets.token_hex(_LINE))[:_LINE] + secrets.token_hex(16)


class Store:
    def __init__(self) -> None:
        self.folder: Path | None = None
        self._versions: OrderedDict[str, Version] = OrderedDict()
        self._lock = Lock()

    def keep_in(self, folder: Path) -> None:
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            raise unwritable(folder, error) from None
        self.folder = folder

    def add(self, work: Work, *, before: str | None = None, line: str = "") -> Version:
        """`line` is the name of an earlier version by the same visit."""
        version = Version(_new_name(line), work, before)
        self.hold(version)
        if self.folder:
            try:
                write_whole(self.folder / f"{version.name}.boxscore", project_bytes(work, photos=True))
                self._trim_folder(self.folder)
            except InputError as error:
                version.unstored = InputError(error.problem, Message("Save it to keep it."))
        return version

    def add_homework(self, homework: Homework, *, line: str = "") -> Version:
        """Students' work is never written to the folder."""
        return self.hold(Version(_new_name(line), Work(), homework=homework))

    def find(self, name: str) -> Version | None:
        with self._lock:
            self._trim()
            version = self._versions.get(name)
        if self.folder and _NAME.fullmatch(name):
            path = self.folder / f"{name}.boxscore"
            with suppress(OSError, InputError):
                os.utime(path)
                version = version or Version(name, Given.of(path, None).saved or Work())
        return version and self.hold(version)

    def hold(self, version: Version) -> Version:
        with self._lock:
            version.used = time.monotonic()
            is_new = self._versions.pop(version.name, None) is None
            self._versions[version.name] = version
            self._trim(by_size=is_new)
        return version

    def delete(self, name: str) -> None:
        """With the other versions that the same visit made."""
        if not _NAME.fullmatch(name):
            return
        with self._lock:
            for each in [each for each in self._versions if each[:_LINE] == name[:_LINE]]:
                self._versions.pop(each).is_deleted = True
        for path in self.folder.glob(f"{name[:_LINE]}*.boxscore") if self.folder else ():
            path.unlink(missing_ok=True)

    def _trim(self, *, by_size: bool = False) -> None:
        """The longest unused go first. Versions share what an edit left alone, and that counts once."""
        kept: dict[int, int] = {}
        total, now = 0, time.monotonic()
        while self._versions and now - next(iter(self._versions.values())).used > IDLE_SECONDS:
            self._versions.popitem(last=False)
        for count, version in enumerate(reversed(list(self._versions.values())) if by_size else ()):
            total += sum(size for key, size in version.sizes.items() if key not in kept)
            kept |= version.sizes
            if count and (total > MEMORY_BYTES or count >= VERSIONS):
                del self._versions[version.name]

    def _trim_folder(self, folder: Path) -> None:
        with suppress(OSError):
            files = [(path.stat(), path) for path in folder.glob("*.boxscore") if _NAME.fullmatch(path.stem)]
            total = 0
            for about, path in sorted(files, key=lambda each: -each[0].st_mtime):
                if (total := total + about.st_size) > DISK_BYTES:
                    path.unlink()


STORE = Store()
