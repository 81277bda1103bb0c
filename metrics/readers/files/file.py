"""One file, wherever it lies, read on demand."""

from __future__ import annotations

import hashlib
import os
import zipfile
import zlib
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import IO

from metrics.core import parallel
from metrics.core.activity import doing
from metrics.messages import InputError, Message, Notice
from metrics.readers.files import limits
from metrics.readers.files.text import to_utf8

READ_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError, OverflowError)
_LARGE = 1 << 20


@dataclass(eq=False)
class File:
    path: str
    """Inside its source, with forward slashes."""
    name: str
    """What a message calls it."""
    size: int
    opener: Callable[[], IO[bytes]] = field(repr=False)
    encoding: str | None = None
    parts: tuple[File, ...] = ()
    """The files of a Parquet folder, which is one table."""
    _digest: Future[str] | str | None = None
    _ahead: Future[bytes] | None = None
    known_digest: str | None = None
    """Its SHA-256, where a project says so before it is read."""
    root: str | None = None
    """The absolute path of the folder or archive on this machine that it was listed from."""
    is_used: bool = True
    """False for one that a reader has found to hold nothing for it. A project leaves those out."""
    is_input: bool = False
    """True for a mask. It is scored, so a project saves it where it would leave out a photo."""
    notice: Notice | None = None
    """On its encoding, once it has been read as text."""

    @property
    def base(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def folder(self) -> str:
        return self.path.rpartition("/")[0]

    @property
    def stem(self) -> str:
        return os.path.splitext(self.base)[0]

    @property
    def suffix(self) -> str:
        return os.path.splitext(self.base)[1].lower()

    def read(self, most: int | None = None) -> bytes:
        """The bytes, or only the first `most` of them."""
        if most is not None:
            return self._fetch(most)
        doing(Message("Reading {file}", file=self.base))
        ahead, self._ahead = self._ahead, None
        data = ahead.result() if ahead else self._fetch()
        # A large file is hashed on another core while it is parsed.
        self._digest = parallel.aside(lambda: _sha256(data)) if len(data) > _LARGE else _sha256(data)
        return data

    def read_ahead(self) -> None:
        """Fetch a large file's bytes on another core, for the next `read`."""
        if self.size > _LARGE:
            self._ahead = parallel.aside(self._fetch)

    def _fetch(self, most: int | None = None) -> bytes:
        if most is None:
            limits.check_bytes(self.size, self.name)
        try:
            with self.opener() as stream:
                # A bounded read, because an archive may understate a member's size.
                return stream.read(self.size if most is None else min(most, self.size))
        except MemoryError:
            raise limits.out_of_memory(self.name) from None
        except READ_ERRORS as error:
            raise unreadable(self.name, error) from error

    @property
    def sha256(self) -> str | None:
        """Of the bytes that were last read whole."""
        return self._digest.result() if isinstance(self._digest, Future) else self._digest

    def utf8(self, data: bytes | None = None) -> bytes:
        """The text as UTF-8. `data` spares reading the file again."""
        text, self.notice = to_utf8(self.read() if data is None else data, self.name, self.encoding)
        return text

    def text(self) -> str:
        return self.utf8().decode()


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def unreadable(name: str, error: Exception) -> InputError:
    return InputError(
        Message("It cannot be read ({reason}).", reason=getattr(error, "strerror", None) or str(error)[:200]),
        Message("Check that the file is whole and that you may open it."),
        file=name,
    )
