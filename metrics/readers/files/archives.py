"""Zips and gzips, read in memory and within the limits."""

from __future__ import annotations

import gzip
import io
import os
import re
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import IO, Any

from metrics.messages import InputError, Message, Notice
from metrics.readers.files import limits
from metrics.readers.files.file import READ_ERRORS, File, unreadable
from metrics.readers.files.text import decode

ZIP_STARTS = (b"PK\x03\x04", b"PK\x05\x06")
_OTHER_ARCHIVES = (b"7z\xbc\xaf", b"Rar!\x1a", b"\xfd7zXZ")
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "META-INF/manifest.xml"}
_ARCHIVES_IN_ARCHIVES = 3


@dataclass
class Unpacker:
    """The archives of one source, which share one budget."""

    is_wanted: Callable[[str], bool]
    encoding: str | None = None
    opens_inner: bool = True
    size: int = 0
    files: int = 0
    notices: list[Notice] = field(default_factory=list)

    def unpack(self, file: File, prefix: str, depth: int = 0) -> list[File]:
        """The members of an archive, or the file itself where it is not one."""
        start = file.read(8)
        if start.startswith(_OTHER_ARCHIVES) or file.suffix in (".tar", ".tgz"):
            raise InputError(
                Message("It is an archive of a kind other than zip."),
                Message("Unpack it, or pack the files as a zip."),
                file=file.name,
            )
        is_gzip = start.startswith(b"\x1f\x8b")
        archive = open_archive(file) if start.startswith(ZIP_STARTS) else None
        if not is_gzip and (archive is None or _WORKBOOK_PARTS & set(archive.namelist())):
            return [file]
        if depth > _ARCHIVES_IN_ARCHIVES:
            raise InputError(
                Message("It is a zip inside several other zips."), Message("Unpack it first."), file=file.name
            )
        if archive is None:
            return self.unpack(self._gunzipped(file), prefix, depth + 1)
        members = archive.infolist()
        self._spend(sum(member.file_size for member in members), len(members), file.name)
        files = []
        for member, path in zip(members, self._paths(members, file.name), strict=True):
            if not path or path.endswith("/") or not self.is_wanted(path):
                continue
            if path.count("/") > limits.NESTING:
                raise limits.too_deep(file.name)
            opener = partial(archive.open, member)
            inner = File(prefix + path, f"{file.name}/{path}", member.file_size, opener, self.encoding)
            is_packed = self.opens_inner and inner.suffix in (".zip", ".gz")
            files += self.unpack(inner, f"{inner.path[:-4]}/", depth + 1) if is_packed else [inner]
        return files

    def _spend(self, size: int, files: int, name: str) -> None:
        self.size, self.files = self.size + size, self.files + files
        limits.check_unpacked(self.size, self.files, name)

    def _gunzipped(self, file: File) -> File:
        """A gzip does not state its size, so that is counted first."""
        path = re.sub(r"(?i)\.gz$", "", file.path)
        inner = File(path, file.name, 0, partial(_open_gzip, file), self.encoding)
        try:
            with inner.opener() as stream:
                while chunk := stream.read(1 << 22):
                    inner.size += len(chunk)
                    limits.check_bytes(inner.size, file.name)
        except InputError:
            raise
        except READ_ERRORS as error:
            raise unreadable(file.name, error) from error
        self._spend(inner.size, 1, file.name)
        return inner

    def _paths(self, members: Sequence[zipfile.ZipInfo], file: str) -> list[str]:
        """Windows and macOS write names in their own encoding without saying which."""
        names = [member.filename for member in members]
        unflagged = [
            at
            for at, member in enumerate(members)
            if not (member.flag_bits & 0x800 or names[at].isascii()) and names[at] == member.orig_filename
        ]
        if unflagged:
            raw = "\0".join(names[at] for at in unflagged).encode("cp437")
            text, notice = decode(raw, file, [self.encoding or "utf-8", "utf-8"])
            self.notices += [notice] if notice else []
            for at, name in zip(unflagged, text.split("\0"), strict=False):
                names[at] = name
        return [name.replace("\\", "/").removeprefix("./").lstrip("/") for name in names]


def _open_gzip(file: File) -> Any:
    return gzip.open(io.BytesIO(file.read()))


def open_archive(file: File) -> zipfile.ZipFile:
    """Open a zip, which a workbook also is, once it is known to be within the limits."""
    try:
        stream = file.opener()
        if not isinstance(stream, io.BytesIO):
            stream.close()
            stream = io.BytesIO(file.read())
        limits.check_unpacked(0, _declared_members(stream), file.name)
        archive = zipfile.ZipFile(stream)
    except InputError:
        raise
    except READ_ERRORS as error:
        raise unreadable(file.name, error) from error
    members = archive.infolist()
    limits.check_unpacked(sum(member.file_size for member in members), len(members), file.name)
    for member in members:
        # The other methods unpack without a bound.
        if member.flag_bits & 1 or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(
                Message("The zip has a password or an unusual compression."),
                Message("Zip the files again with the default settings."),
                file=file.name,
            )
    return archive


def _declared_members(stream: IO[bytes]) -> int:
    """The count in a Zip64 end record. Listing millions of members would itself exhaust memory."""
    stream.seek(max(0, stream.seek(0, os.SEEK_END) - 66_000))
    _, marker, record = stream.read().rpartition(b"PK\x06\x06")
    is_end_record = marker and record[52:56] == b"PK\x06\x07"
    return int.from_bytes(record[28:36], "little") if is_end_record else 0
