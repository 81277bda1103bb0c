"""Many people's inputs in one folder or zip. Each is opened alone, so that a bad one spoils no other."""

from __future__ import annotations

import io
import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath

from metrics.messages import InputError, Message
from metrics.readers.files.archives import Unpacker
from metrics.readers.files.file import File
from metrics.readers.files.sources import SourceLike, Upload

_NOBODYS = re.compile(
    r"(^|/)(__MACOSX(/|$)|\.[^/.]|~\$|(readme(\.[^/]*)?|thumbs\.db|desktop\.ini)$)", re.IGNORECASE
)


@dataclass(frozen=True)
class Member:
    name: str
    open: Callable[[], SourceLike]
    path: Path | None = None


def members_of(bundle: str | os.PathLike[str] | Sequence[Upload], encoding: str | None) -> list[Member]:
    """Each file, folder or zip at the top. Several uploads are the members; a lone zip holds them."""
    if not isinstance(bundle, str | os.PathLike):
        if len(bundle) != 1:
            return [Member(each.name, partial(list, [each])) for each in bundle]
        (only,) = bundle
        return _in_archive(
            File(only.name, only.name, len(only.data), partial(io.BytesIO, only.data)), encoding
        )
    path = Path(bundle)
    if path.is_dir():
        children = [child for child in path.iterdir() if not _NOBODYS.search(child.name)]
        return [
            Member(os.fsencode(each.name).decode(errors="replace"), partial(Path, each), each)
            for each in children
        ]
    if not path.is_file():
        raise InputError(
            Message("There is no such file or folder."), Message("Check the path."), file=str(path)
        )
    return _in_archive(File(path.name, str(path), path.stat().st_size, lambda: path.open("rb")), encoding)


def _in_archive(archive: File, encoding: str | None) -> list[Member]:
    files = Unpacker(lambda path: not _NOBODYS.search(path), encoding, opens_inner=False).unpack(archive, "")
    paths = [file.path.split("/") for file in files]
    # Zipping a folder wraps everything in it.
    wrappers = len(PurePath(posixpath.commonpath([file.folder for file in files] or [""])).parts)
    groups: defaultdict[str, list[tuple[str, File]]] = defaultdict(list)
    for parts, file in zip(paths, files, strict=True):
        groups[parts[wrappers]].append(("/".join(parts[wrappers:]), file))
    return [Member(name, partial(_uploads, group)) for name, group in groups.items()]


def _uploads(files: Sequence[tuple[str, File]]) -> list[Upload]:
    return [Upload(path, file.read()) for path, file in files]
