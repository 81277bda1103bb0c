"""A visitor's work as a manifest that names blobs, and back."""

from __future__ import annotations

import io
from dataclasses import replace
from typing import Any

import msgspec

from metrics.detection.audit.decisions import Decision
from metrics.messages import InputError
from metrics.options import Options
from metrics.project.draft import Draft, Scored
from metrics.project.entry import Entry, leaves_of
from metrics.project.saved.messages import error_from, error_json
from metrics.project.saved.values import Reader, Writer
from metrics.project.task import require, task_named
from metrics.project.work import Work, digest_of
from metrics.readers.files.file import File
from metrics.readers.files.sources import Source, Upload

FORMAT, VERSION = "boxscore-project", 2
_Files = list[tuple[str, str | None]]
"""Each file's path and digest. A photo that is left out has none."""


class SavedInput(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    name: str
    role: str
    files: str
    """The blob that lists its original files."""
    options: dict[str, Any] = {}
    contents: dict[str, str] = {}
    """The blobs of what was read."""
    models: dict[str, str | None] = {}
    choices: dict[str, list[str]] = {}
    folders: list[str] = []
    confirmed: bool = False
    packed: bool = False
    """Its files are as they were dropped, perhaps as archives, since they could not be read."""
    waiting: dict[str, Any] | None = None
    """Why it is not scored."""


class SavedTask(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    inputs: list[SavedInput]
    joined: str | None = None
    options: dict[str, Any] = {}
    view: dict[str, str | list[str]] = {}


class Manifest(msgspec.Struct, forbid_unknown_fields=True):
    format: str
    version: int
    tasks: dict[str, SavedTask]
    decisions: dict[str, tuple[Decision, ...]] = {}
    """By the digest of the truth that they are about."""


def manifest_of(work: Work, *, photos: bool) -> tuple[Manifest, dict[str, bytes]]:
    """With the blobs, by digest."""
    writer, tasks = Writer(), {}
    for key, draft in work.drafts.items():
        joined, waiting = draft.scored.result, draft.scored.waiting
        if photos:
            writer.keep_photos(draft.photos if joined is None else draft.task.photos(joined))
        entries = [each for each in draft.entries if photos or each.role != "images" or each.error]
        entries += [] if photos or joined is None else draft.task.without_photos(joined)
        tasks[key] = SavedTask(
            [_saved_input(each, draft, waiting.get(each), writer) for each in entries],
            None if joined is None else writer.stored(joined, draft.task.joined),
            writer.options(draft.shared),
            dict(work.views.get(key, {})),
        )
    truths = work.drafts["detection"].with_role("truth") if "detection" in work.drafts else []
    held = {digest_of(each) for each in truths if each.found}
    decisions = {digest: each for digest, each in work.reviews.items() if each and digest in held}
    return Manifest(FORMAT, VERSION, tasks, decisions), writer.blobs


def work_from(manifest: Manifest, reader: Reader) -> Work:
    """It runs no recogniser and no join."""
    drafts = {}
    for key, saved in manifest.tasks.items():
        draft = Draft(task_named(key), shared=reader.options(saved.options))
        require(draft.shared == Options(**draft.shared).of("project"))
        entries = {_entry_from(each, draft, reader): each.waiting for each in saved.inputs}
        waiting = {entry: entry.error or error_from(why) for entry, why in entries.items() if why}
        joined = None if saved.joined is None else reader.stored(saved.joined, draft.task.joined)
        draft = replace(draft, entries=tuple(entries)).settled_as(Scored(joined, waiting))
        draft.check()
        drafts[key] = draft
    return Work(drafts, {key: each.view for key, each in manifest.tasks.items()}, manifest.decisions)


def _saved_input(entry: Entry, draft: Draft[Any], waiting: InputError | None, writer: Writer) -> SavedInput:
    is_packed = bool(entry.error) and all(isinstance(each, Upload) for each in entry.files)
    files = _dropped(entry, writer) if is_packed else _originals(entry, writer, entry in draft.in_use)
    # A model that its user has removed goes, unless the file that holds it is read again.
    kept = {inner: each for inner, each in entry.found.items() if entry.names.get(inner, inner) is not None}
    return SavedInput(
        entry.name,
        entry.role,
        writer.stored(files, _Files),
        writer.options(entry.options),
        {
            inner: writer.stored(each, draft.task.content_type(entry.role, inner))
            for inner, each in kept.items()
        },
        dict(entry.names),
        {option: list(values) for option, values in entry.choices.items()},
        list(entry.folders),
        entry.is_confirmed,
        is_packed,
        error_json(waiting) if waiting else None,
    )


def _dropped(entry: Entry, writer: Writer) -> _Files:
    return [(each.name, writer.blob(each.data)) for each in entry.files if isinstance(each, Upload)]


def _originals(entry: Entry, writer: Writer, is_in_use: bool) -> _Files:
    """Only the files that were used: whatever else lay in a folder is not for other people.

    None, if one has changed on the disk since it was read.
    """
    try:
        source = entry.opened() if entry.files else Source("", ())
        used = {
            each: each.read() for each in leaves_of(replace(source, photos=())) if each.path in entry.digests
        }
    except InputError:
        return []
    if any(each.sha256 != entry.digests[each.path] for each in used):
        return []
    kept = {(each.path, each.size): digest for each, digest in writer.photos.items() if is_in_use}
    photos = [(each.path, kept.get((each.path, each.size))) for each in source.photos]
    # Beside YOLO's labels, the mere name of a photo declares an image without objects.
    photos = [(path, digest) for path, digest in photos if digest or entry.role == "truth"]
    return [*((each.path, writer.blob(data)) for each, data in used.items()), *photos]


def _entry_from(saved: SavedInput, draft: Draft[Any], reader: Reader) -> Entry:
    listed: _Files = reader.stored(saved.files, _Files)
    files = [
        Upload(path, reader.blob(str(digest)))
        if saved.packed
        else _file_from(saved, path, digest, len(listed), reader)
        for path, digest in listed
    ]
    found = {
        inner: reader.stored(digest, draft.task.content_type(saved.role, inner))
        for inner, digest in saved.contents.items()
    }
    require(saved.role in draft.task.roles and (found or saved.waiting))
    return Entry(
        saved.name,
        saved.role,
        tuple(files),
        reader.options(saved.options),
        found,
        {} if saved.packed else {path: digest for path, digest in listed if digest},
        None if found else error_from(saved.waiting),
        saved.models,
        saved.choices,
        tuple(saved.folders),
        saved.confirmed,
    )


def _file_from(saved: SavedInput, path: str, digest: str | None, among: int, reader: Reader) -> File:
    name = saved.name if among == 1 else f"{saved.name}/{path}"
    return replace(reader.file(digest, path), name=name) if digest else File(path, name, 0, io.BytesIO)
