"""A project as one file, and back."""

from __future__ import annotations

import io
import json
import os
import zipfile
from dataclasses import replace

import msgspec

from metrics.messages import InputError, Message
from metrics.project.saved.manifest import FORMAT, VERSION, Manifest, manifest_of, work_from
from metrics.project.saved.values import Reader, to_json
from metrics.project.task import require
from metrics.project.work import Work
from metrics.project.writing import write_whole
from metrics.readers.files import limits
from metrics.readers.files.sources import Source, Upload

MANIFEST = "boxscore.json"
"""The member by which a zip is known for a saved project."""
DAMAGE = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError)
"""What reading a malformed project can raise."""


def is_project(source: Source) -> bool:
    return source.name.endswith(".boxscore") or any(file.path == MANIFEST for file in source.files)


def is_project_upload(upload: Upload) -> bool:
    """By its name, or by the list of members at a zip's end."""
    is_zip = upload.data.startswith(b"PK")
    return upload.name.endswith(".boxscore") or (is_zip and MANIFEST.encode() in upload.data[-(1 << 16) :])


def project_bytes(work: Work, *, photos: bool = False) -> bytes:
    manifest, blobs = manifest_of(work, photos=photos)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for digest, data in blobs.items():
            archive.writestr(f"blobs/{digest}", data)
        archive.writestr(
            MANIFEST, to_json(msgspec.to_builtins(manifest, enc_hook=lambda each: each.tolist()))
        )
    # What is saved must open again.
    limits.check_bytes(packed.tell(), "project")
    limits.check_unpacked(sum(map(len, blobs.values())), len(blobs) + 1, "project")
    return packed.getvalue()


def save_work(path: str | os.PathLike[str], work: Work, *, photos: bool) -> None:
    """Photos that came out of a project go back in."""
    write_whole(path, project_bytes(work, photos=photos or work.has_saved_photos))


def open_work(source: Source) -> Work:
    files = {file.path: file for file in source.files}
    try:
        manifest = json.loads(files[MANIFEST].read())
        version = manifest["version"]
        require(manifest["format"] == FORMAT and version >= 1)
        if version == 1:
            from metrics.project.saved.version_1 import migrated

            return replace(migrated(manifest, source), has_saved_photos=bool(source.photos))
        if version <= VERSION:
            reader = Reader(lambda digest: files[f"blobs/{digest}"].read())
            work = work_from(msgspec.convert(manifest, Manifest), reader)
            return replace(work, has_saved_photos=reader.has_photos)
    except DAMAGE as error:
        raise damaged(error, source.name) from None
    raise InputError(
        Message("It was saved by a newer Boxscore, in version {version} of the format.", version=version),
        Message("Upgrade Boxscore to open it."),
        file=source.name,
    )


def damaged(error: Exception, file: str | None) -> InputError:
    return InputError(
        Message("It is a damaged project ({reason}).", reason=str(getattr(error, "problem", error))[:120]),
        Message("Save it again, or open an earlier copy."),
        file=file,
    )
