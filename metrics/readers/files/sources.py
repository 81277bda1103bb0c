"""Files, folders, zips and uploads, all as one list of files that are read on demand."""

from __future__ import annotations

import hashlib
import io
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import takewhile
from pathlib import Path
from typing import IO, TypeAlias

from metrics.messages import InputError, Message
from metrics.readers.files import limits
from metrics.readers.files.text import decode_legacy

__all__ = ["File", "Source", "SourceLike", "Upload", "open_source"]

PHOTO_SUFFIXES = frozenset({".jpg", ".jpeg", ".png", ".bmp", ".gif", ".tif", ".tiff", ".webp", ".jfif"})
WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
PARQUET_START = b"PAR1"
BINARY_TABLE_STARTS = (PARQUET_START, *WORKBOOK_STARTS)
_CLUTTER = re.compile(
    r"(^|/)(__MACOSX/|\.[^/.]|~\$)"
    r"|(^|/)(readme|licen[cs]e)(\.[^/]*)?$"
    r"|(^|/)(thumbs\.db|desktop\.ini|_SUCCESS)$"
    r"|\.(md|pdf|docx?|html?|py|ipynb|sh|cache|pt|pth|onnx|pkl|npy|log|bak|mp4|avi|mov)$",
    re.IGNORECASE,
)
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError, OverflowError)
_OTHER_ARCHIVES = (b"\x1f\x8b", b"7z\xbc\xaf", b"Rar!\x1a", b"\xfd7zXZ")
_ARCHIVES_IN_ARCHIVES = 3


@dataclass(frozen=True)
class Upload:
    """A file held in memory. Its name may have folders in it; it is never opened as a path."""

    name: str
    data: bytes = field(repr=False)


OneSource: TypeAlias = str | os.PathLike[str] | Upload | IO[bytes] | IO[str]
SourceLike: TypeAlias = "OneSource | Source | Sequence[OneSource]"


@dataclass(frozen=True, eq=False)
class File:
    path: str
    """Inside its source, with forward slashes."""
    name: str
    """What a message calls it."""
    size: int
    opener: Callable[[], IO[bytes]] = field(repr=False)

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
        if most is None:
            limits.check_bytes(self.size, self.name)
        try:
            with self.opener() as stream:
                # A bounded read, because an archive may understate a member's size.
                return stream.read(self.size if most is None else min(most, self.size))
        except MemoryError:
            raise limits.out_of_memory(self.name) from None
        except _ZIP_ERRORS as error:
            raise _unreadable(self.name, error) from error

    def chunks(self) -> Iterator[bytes]:
        """The bytes, a few megabytes at a time."""
        limits.check_bytes(self.size, self.name)
        try:
            with self.opener() as stream:
                yield from iter(partial(stream.read, 1 << 22), b"")
        except _ZIP_ERRORS as error:
            raise _unreadable(self.name, error) from error


@dataclass(frozen=True, eq=False)
class Source:
    """Everything given as one input, without clutter and in name order."""

    name: str
    files: tuple[File, ...]
    photos: tuple[File, ...] = ()

    @cached_property
    def digest(self) -> str:
        """The SHA-256 of a lone file, or of the list of several files' paths and digests."""
        digests = [hashlib.sha256(file.read()).hexdigest() for file in self.files]
        if len(digests) == 1:
            return digests[0]
        listing = "".join(
            f"{digest}  {file.path}\n" for digest, file in zip(digests, self.files, strict=True)
        )
        return hashlib.sha256(listing.encode(errors="replace")).hexdigest()

    def only_file(self) -> File:
        if len(self.files) != 1:
            raise InputError(
                Message("It holds {count} data files where one is expected.", count=len(self.files)),
                Message("Give the file itself."),
                file=self.name,
            )
        return self.files[0]


def open_source(source: SourceLike) -> Source:
    """List a path, a folder, a zip, an upload, an open file, or several of these."""
    if isinstance(source, Source):
        return source
    parts = list(source) if isinstance(source, list | tuple) else [source]
    budget = _Budget()
    names, found = [], []
    for part in parts:
        name, files = _list_part(part, budget, among_others=len(parts) > 1)
        names.append(name)
        found.extend(files)
    if len(found) > 1:
        found = [file for file in found if not _CLUTTER.search(file.path)]
    found.sort(key=lambda file: file.path)
    return Source(
        name=_shared_name(names),
        files=tuple(file for file in found if file.suffix not in PHOTO_SUFFIXES),
        photos=tuple(file for file in found if file.suffix in PHOTO_SUFFIXES),
    )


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
    except _ZIP_ERRORS as error:
        raise _unreadable(file.name, error) from error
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


@dataclass
class _Budget:
    """What the archives of one source have unpacked between them."""

    size: int = 0
    files: int = 0


def _list_part(part: object, budget: _Budget, *, among_others: bool) -> tuple[str, list[File]]:
    if isinstance(part, str | os.PathLike):
        path = Path(part)
        if os.path.isdir(path):
            files = list(_walk(path, f"{path.name}/" if among_others else ""))
            kept = [file for file in files if not _CLUTTER.search(file.path)]
            if len(kept) == 1:
                return str(path), _unpack(kept[0], budget, "")
            return str(path), kept
        file = _disk_file(path, f"{path.parent.name}/{path.name}".lstrip("/") if among_others else path.name)
    else:
        upload = part if isinstance(part, Upload) else _drain(part)
        limits.check_bytes(len(upload.data), upload.name)
        inside = upload.name.replace("\\", "/")
        file = File(inside, upload.name, len(upload.data), partial(io.BytesIO, upload.data))
    return file.name, _unpack(file, budget, f"{file.stem}/" if among_others else "")


def _drain(stream: object) -> Upload:
    if not hasattr(stream, "read"):
        raise InputError(
            Message("A value of type {kind} cannot be read.", kind=type(stream).__name__),
            Message("Give a path, an open file or a DataFrame."),
        )
    data = stream.getvalue() if hasattr(stream, "getvalue") else stream.read(limits.FILE_BYTES + 1)
    return Upload(str(getattr(stream, "name", "data")), data.encode() if isinstance(data, str) else data)


def _disk_file(path: Path, inside: str) -> File:
    try:
        size = path.stat().st_size
        if not path.is_file():  # A pipe can be read only once.
            with path.open("rb") as stream:
                data = stream.read(limits.FILE_BYTES + 1)
            return File(inside, str(path), len(data), partial(io.BytesIO, data))
    except FileNotFoundError:
        raise InputError(
            Message("There is no such file or folder."), Message("Check the path."), file=str(path)
        ) from None
    except (OSError, ValueError) as error:
        raise _unreadable(str(path), error) from error
    return File(inside, str(path), size, lambda: path.open("rb"))


def _walk(root: Path, prefix: str) -> Iterator[File]:
    count = 0
    visited = set()
    for folder, subfolders, names in os.walk(root, followlinks=True):
        real = os.path.realpath(folder)
        if real in visited:
            subfolders.clear()
            continue
        visited.add(real)
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        count += len(names)
        limits.check_unpacked(0, count, str(root))
        inside = Path(folder).relative_to(root).as_posix()
        for name in names:
            path = Path(folder, name)
            if os.path.isfile(path):
                yield _disk_file(path, prefix + (name if inside == "." else f"{inside}/{name}"))


def _unpack(file: File, budget: _Budget, prefix: str, depth: int = 0) -> list[File]:
    """The members of a zip, or the file itself where it is not one."""
    start = file.read(8)
    if start.startswith(_OTHER_ARCHIVES) or file.suffix == ".tar":
        raise InputError(
            Message("It is an archive of a kind other than zip."),
            Message("Unpack it, or pack the files as a zip."),
            file=file.name,
        )
    if not start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return [file]
    archive = open_archive(file)
    if {"xl/workbook.xml", "xl/workbook.bin", "META-INF/manifest.xml"} & set(archive.namelist()):
        return [file]
    if depth > _ARCHIVES_IN_ARCHIVES:
        raise InputError(
            Message("It is a zip inside several other zips."), Message("Unpack it first."), file=file.name
        )
    budget.size += sum(member.file_size for member in archive.infolist())
    budget.files += len(archive.infolist())
    limits.check_unpacked(budget.size, budget.files, file.name)
    files = []
    for member in archive.infolist():
        path = _member_path(member)
        if not path or path.endswith("/") or _CLUTTER.search(path):
            continue
        if path.count("/") > limits.NESTING:
            raise limits.too_deep(file.name)
        inner = File(prefix + path, f"{file.name}/{path}", member.file_size, partial(archive.open, member))
        is_zip = inner.suffix == ".zip"
        files += _unpack(inner, budget, f"{inner.path[:-4]}/", depth + 1) if is_zip else [inner]
    return files


def _member_path(member: zipfile.ZipInfo) -> str:
    name = member.filename
    if not name.isascii() and not member.flag_bits & 0x800:
        # Windows and macOS write names in their own encoding without saying which.
        name = decode_legacy(name.encode("cp437", errors="replace"))
    return name.replace("\\", "/").removeprefix("./").lstrip("/")


def _declared_members(stream: IO[bytes]) -> int:
    """The count in a Zip64 end record. Listing millions of members would itself exhaust memory."""
    stream.seek(max(0, stream.seek(0, os.SEEK_END) - 66_000))
    _, marker, record = stream.read().rpartition(b"PK\x06\x06")
    is_end_record = marker and record[52:56] == b"PK\x06\x07"
    return int.from_bytes(record[28:36], "little") if is_end_record else 0


def _shared_name(names: list[str]) -> str:
    if len(names) < 2:
        return names[0] if names else "data"
    levels = zip(*(name.replace("\\", "/").split("/")[:-1] for name in names), strict=False)
    folders = "/".join(level[0] for level in takewhile(lambda level: len(set(level)) == 1, levels))
    return folders or f"{min(names)} (+{len(names) - 1})"


def _unreadable(name: str, error: Exception) -> InputError:
    return InputError(
        Message("It cannot be read ({reason}).", reason=getattr(error, "strerror", None) or str(error)[:200]),
        Message("Check that the file is whole and that you may open it."),
        file=name,
    )
