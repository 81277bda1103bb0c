"""Files, folders, zips and uploads, all as one list of files that are read on demand."""

from __future__ import annotations

import hashlib
import io
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, takewhile
from pathlib import Path
from typing import IO, TypeAlias

from metrics.messages import InputError, Message, Notice
from metrics.readers.files import limits
from metrics.readers.files.archives import Unpacker
from metrics.readers.files.file import File, unreadable
from metrics.readers.files.text import check_encoding, decode

PHOTO_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jfif", ".png", ".bmp", ".gif", ".tif", ".tiff", ".webp", ".avif", ".heic", ".jp2"}
    | {".mpo", ".dng", ".ppm", ".pgm", ".pnm", ".j2k", ".heif"}
)
VIDEO_FORMATS = {
    ".mp4": "mov",
    ".m4v": "mov",
    ".mov": "mov",
    ".avi": "avi",
    ".mkv": "matroska",
    ".webm": "matroska",
}
"""FFmpeg's name for each kind whose frames are shown."""
PICTURE_SUFFIXES = PHOTO_SUFFIXES.union(VIDEO_FORMATS)
"""What `Source.photos` holds."""
WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
PARQUET_START = b"PAR1"
BINARY_TABLE_STARTS = (PARQUET_START, *WORKBOOK_STARTS)
_CLUTTER = re.compile(
    r"(^|/)(__MACOSX/|\.[^/.]|~\$)"
    r"|(^|/)(thumbs\.db|desktop\.ini|_SUCCESS)$"
    r"|\.(pdf|docx?|html?|py|ipynb|sh|cache|pkl|log|bak|crc|boxscore)$",
    re.IGNORECASE,
)
_WEIGHTS = re.compile(
    r"\.(pth?|onnx|weights|ckpt|safetensors|engine|tflite|torchscript|pdparams|keras)$", re.IGNORECASE
)
_OTHER_VIDEO = re.compile(r"\.(wmv|mpe?g)$", re.IGNORECASE)
_NOTES = re.compile(r"(^|/)(readme|licen[cs]e)(\.[^/]*)?$|\.md$", re.IGNORECASE)
_LINE_OF_A_BOX = re.compile(rb"[^\n]{0,60}?([ ,\t]+-?[\d.]+(e[+-]\d+)?){4}")
_PARQUET_PART = re.compile(r"(^|/)(part|data|chunk|shard)[^a-z/][^/]*$|(^|/)[\da-f_-]+\.[^/]*$|-of-\d+|=.*/")


@dataclass(frozen=True, eq=False)
class Upload:
    """A file held in memory. Its name may have folders in it; it is never opened as a path."""

    name: str
    data: bytes = field(repr=False)


OneSource: TypeAlias = str | os.PathLike[str] | Upload | File | IO[bytes] | IO[str]
SourceLike: TypeAlias = "OneSource | Source | Sequence[OneSource]"


@dataclass(frozen=True, eq=False)
class Source:
    """Everything given as one input, without clutter and in name order."""

    name: str
    files: tuple[File, ...]
    photos: tuple[File, ...] = ()

    archive_notices: tuple[Notice, ...] = ()
    arrays: tuple[File, ...] = ()
    """The .npy files. Only masks come as those, and beside other files they are a program's caches."""

    @property
    def used(self) -> list[File]:
        """Those that a reader has made something of."""
        masks = (file for file in (*self.arrays, *self.photos) if file.is_input)
        return [*(file for file in self.files if file.is_used), *masks]

    @property
    def digest(self) -> str:
        """The SHA-256 of the bytes that were read: a lone file's, or that of several's paths and digests."""
        read = [part for file in self.files for part in file.parts or [file] if part.sha256]
        if len(read) == 1:
            return str(read[0].sha256)
        return hashlib.sha256("".join(f"{file.sha256}  {file.path}\n" for file in read).encode()).hexdigest()

    @property
    def notices(self) -> tuple[Notice, ...]:
        """One for each encoding that was guessed."""
        guessed = {
            file.notice.values["encoding"]: file.notice for file in reversed(self.files) if file.notice
        }
        return (*self.archive_notices, *guessed.values())

    def only_file(self) -> File:
        if len(self.files) != 1:
            raise InputError(
                Message("It holds {count} data files where one is expected.", count=len(self.files)),
                Message("Give the file itself."),
                file=self.name,
            )
        return self.files[0]


def open_source(source: SourceLike, encoding: str | None = None) -> Source:
    """List a path, a folder, a zip, an upload, an open file, or several of these."""
    if isinstance(source, Source):
        return source
    check_encoding(encoding)
    parts = list(source) if isinstance(source, list | tuple) else [source]
    unpacker = Unpacker(lambda path: not _CLUTTER.search(path), encoding)
    names, found = [], []
    for part in parts:
        name, files = _list_part(part, unpacker, among_others=len(parts) > 1)
        names.append(name)
        found.extend(files)
    if len(found) > 1:
        found = [file for file in found if not _is_clutter(file)]
    found = _without_models_and_videos(found)
    found.sort(key=lambda file: file.path)
    name = shared_name(names)
    arrays = tuple(file for file in found if file.suffix == ".npy")
    aside = PICTURE_SUFFIXES | {".npy"} if len(found) > 1 else PICTURE_SUFFIXES
    files = [file for file in found if file.suffix not in aside]
    photos = tuple(file for file in found if file.suffix in PICTURE_SUFFIXES)
    root = os.path.abspath(source) if isinstance(source, str | os.PathLike) else None
    for photo in photos:
        photo.root = photo.root or root
    return Source(name, _with_parquet_joined(name, files), photos, tuple(unpacker.notices), arrays)


def photos_in(path: str) -> dict[str, File]:
    """By their paths inside a folder or an archive. None, if it is gone."""
    with suppress(InputError):
        return {photo.path: photo for photo in open_source(path).photos}
    return {}


def run_the_model_first(problem: Message, file: str) -> InputError:
    remedy = Message(
        "Run the model first, and give what it writes. With Ultralytics, “yolo predict model=best.pt "
        "source=images conf=0.001 save_txt=True save_conf=True” writes runs/detect/predict/labels."
    )
    return InputError(problem, remedy, file=file)


def _is_model_or_video(file: File) -> bool:
    return bool(_WEIGHTS.search(file.path) or _OTHER_VIDEO.search(file.path))


def _without_models_and_videos(files: list[File]) -> list[File]:
    others = [file for file in files if not _is_model_or_video(file)]
    if files and not others:
        is_video = _OTHER_VIDEO.search(files[0].path)
        problem = (
            Message("It is a video, and holds no results.")
            if is_video
            else Message("It is a model's weights, and holds no results.")
        )
        raise run_the_model_first(problem, files[0].name)
    return others


def _is_clutter(file: File) -> bool:
    """An image may be called “license” too, so a note is known by its content."""
    if not _NOTES.search(file.path) or file.suffix in (*PHOTO_SUFFIXES, ".json", ".xml", ".csv"):
        return _CLUTTER.search(file.path) is not None
    if _CLUTTER.search(file.path) or file.stem.lower().startswith("readme"):
        return True
    start = file.read(2000).replace(b"\0", b"")
    is_label = file.suffix == ".txt" and _LINE_OF_A_BOX.match(start.lstrip())
    return not (is_label or b"box_2d" in start)


def _with_parquet_joined(name: str, files: Sequence[File]) -> tuple[File, ...]:
    """The parts that Spark, Arrow and Dask write into a folder are one table."""
    tables: defaultdict[str, list[File]] = defaultdict(list)
    for file in files:
        if file.suffix == ".parquet" and _PARQUET_PART.search(file.path):
            tables[re.sub(r"(^|/)[^/]*=.*", "", file.folder)].append(file)
    joined = [
        replace(
            parts[0], path=f"{folder or 'data'}.parquet", name=f"{name}/{folder}".rstrip("/"), parts=(*parts,)
        )
        for folder, parts in tables.items()
        if len(parts) > 1 or "=" in parts[0].folder
    ]
    inside = {part for table in joined for part in table.parts}
    return (*(file for file in files if file not in inside), *joined)


def _list_part(part: object, unpacker: Unpacker, *, among_others: bool) -> tuple[str, list[File]]:
    encoding = unpacker.encoding
    if isinstance(part, File):
        return part.name, [replace(part, encoding=encoding, is_used=True, is_input=False)]
    if isinstance(part, str | os.PathLike):
        path = Path(part)
        if os.path.isdir(path):
            files = files_under(path, f"{path.name}/" if among_others else "", encoding)
            kept = [file for file in files if not _is_clutter(file)]
            unpacked = (unpacker.unpack(f, "") if _is_packed(f, len(kept)) else [f] for f in kept)
            return _shown(str(path), encoding), list(chain.from_iterable(unpacked))
        inside = f"{path.parent.name}/{path.name}".lstrip("/") if among_others else path.name
        file = disk_file(path, inside, encoding)
    else:
        upload = part if isinstance(part, Upload) else _drain(part)
        limits.check_bytes(len(upload.data), upload.name)
        inside = upload.name.replace("\\", "/")
        if os.path.isabs(upload.name):  # An open file is listed as its path would be.
            inside = "/".join(inside.split("/")[-2 if among_others else -1 :]).lstrip("/")
        file = File(inside, upload.name, len(upload.data), partial(io.BytesIO, upload.data), encoding)
    if _is_model_or_video(file):  # PyTorch's weights are a zip.
        return file.name, [file]
    return file.name, unpacker.unpack(file, f"{file.stem}/" if among_others else "")


def _is_packed(file: File, among: int) -> bool:
    """An archive that lies among other files has usually been unpacked there already."""
    return (among == 1 and not _is_model_or_video(file)) or (
        file.suffix == ".gz" and not file.stem.endswith(".tar")
    )


def _shown(name: str, encoding: str | None) -> str:
    """A name on disk need not be UTF-8."""
    is_text = name.isascii() or not re.search("[\udc80-\udcff]", name)
    return name if is_text else decode(os.fsencode(name), "", [encoding or "utf-8"])[0]


def _drain(stream: object) -> Upload:
    if not hasattr(stream, "read"):
        raise InputError(
            Message("A value of type {kind} cannot be read.", kind=type(stream).__name__),
            Message("Give a path, an open file or a DataFrame."),
        )
    data = stream.getvalue() if hasattr(stream, "getvalue") else stream.read(limits.FILE_BYTES + 1)
    return Upload(str(getattr(stream, "name", "data")), data.encode() if isinstance(data, str) else data)


def disk_file(path: Path, inside: str, encoding: str | None) -> File:
    inside, name = _shown(inside, encoding), _shown(str(path), encoding)
    try:
        size = path.stat().st_size
        if not path.is_file():  # A pipe can be read only once.
            with path.open("rb") as stream:
                data = stream.read(limits.FILE_BYTES + 1)
            return File(inside, name, len(data), partial(io.BytesIO, data), encoding)
    except FileNotFoundError:
        raise InputError(
            Message("There is no such file or folder."), Message("Check the path."), file=name
        ) from None
    except (OSError, ValueError) as error:
        raise unreadable(name, error) from error
    return File(inside, name, size, partial(_open, os.path.abspath(path)), encoding)


def _open(path: str) -> IO[bytes]:
    return open(path, "rb")


def files_under(root: Path, prefix: str, encoding: str | None) -> Iterator[File]:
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
                yield disk_file(path, prefix + (name if inside == "." else f"{inside}/{name}"), encoding)


def shared_name(names: list[str]) -> str:
    if len(names) < 2:
        return names[0] if names else "data"
    levels = zip(*(name.replace("\\", "/").split("/")[:-1] for name in names), strict=False)
    folders = "/".join(level[0] for level in takewhile(lambda level: len(set(level)) == 1, levels))
    first = min(names)
    return folders or f"{first if len(first) < 30 else f'{first[:16]}…'} (+{len(names) - 1})"
