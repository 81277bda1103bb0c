"""A visitor's work as a manifest that names blobs, and back."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import msgspec

from metrics.detection.audit.decisions import Decision
from metrics.messages import InputError
from metrics.options import Options
from metrics.project.draft import Draft, Scored
from metrics.project.entry import Entry, leaves_of
from metrics.project.saved.messages import error_from, error_json
from metrics.project.saved.values import FileRecord, Reader, Writer
from metrics.project.task import require, task_named
from metrics.project.work import Work
from metrics.readers.files.file import File
from metrics.readers.files.sources import PICTURE_SUFFIXES, Source, Upload

FORMAT, VERSION = "boxscore-project", 2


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
    colours: dict[str, str] = {}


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
        joined, entries = draft.scored.result, list(draft.entries)
        if photos:
            writer.keep_photos(draft.photos if joined is None else draft.task.photos(joined))
        else:
            entries = [each for each in entries if each.role != "images" or each.error]
            entries += () if joined is None else draft.task.without_photos(joined)
        tasks[key] = saved_task(draft, [saved_input(each, draft, writer) for each in entries], writer)
        tasks[key].view = dict(work.views.get(key, {}))
    return Manifest(FORMAT, VERSION, tasks, work.held_reviews()), writer.blobs


def work_from(manifest: Manifest, reader: Reader) -> Work:
    drafts = {key: draft_from(key, saved, reader) for key, saved in manifest.tasks.items()}
    return Work(drafts, {key: each.view for key, each in manifest.tasks.items()}, manifest.decisions)


def saved_task(draft: Draft[Any], inputs: list[SavedInput], writer: Writer) -> SavedTask:
    joined = draft.scored.result
    stored = None if joined is None else writer.stored(joined, draft.task.joined)
    return SavedTask(inputs, stored, writer.options(draft.shared))


def draft_from(task: str, saved: SavedTask, reader: Reader) -> Draft[Any]:
    """It runs no recogniser and no join."""
    draft = Draft(task_named(task), shared=reader.options(saved.options))
    require(draft.shared == Options(**draft.shared).of("project"))
    entries = {_entry_from(each, draft, reader): each.waiting for each in saved.inputs}
    waiting = {entry: entry.error or error_from(why) for entry, why in entries.items() if why}
    joined = None if saved.joined is None else reader.stored(saved.joined, draft.task.joined)
    draft = replace(draft, entries=tuple(entries)).settled_as(Scored(joined, waiting))
    draft.check()
    return draft


def saved_input(entry: Entry, draft: Draft[Any], writer: Writer) -> SavedInput:
    is_packed = bool(entry.error) and all(isinstance(each, Upload) for each in entry.files)
    kept = {inner: each for inner, each in entry.found.items() if entry.names.get(inner, inner) is not None}
    names, files = dict(entry.names), []
    if None in names.values() and not writer.is_private:
        names = {inner: name for inner, name in names.items() if name}  # Its files hold a removed model too.
    else:
        files = _dropped(entry, writer) if is_packed else _originals(entry, writer)
    waiting = draft.scored.waiting.get(entry)
    return SavedInput(
        entry.name,
        entry.role,
        writer.stored(files, list[FileRecord]),
        writer.options(entry.options),
        {
            inner: writer.stored(each, draft.task.content_type(entry.role, inner))
            for inner, each in kept.items()
        },
        names,
        {option: list(values) for option, values in entry.choices.items()},
        list(entry.folders),
        entry.is_confirmed,
        is_packed,
        error_json(waiting) if waiting else None,
        dict(entry.colours),
    )


def _dropped(entry: Entry, writer: Writer) -> list[FileRecord]:
    uploads = (each for each in entry.files if isinstance(each, Upload))
    return [{"path": each.name, "size": len(each.data), "sha256": writer.blob(each.data)} for each in uploads]


def _originals(entry: Entry, writer: Writer) -> list[FileRecord]:
    """Only the files that were used: whatever else lay in a folder is not for other people.

    None, if one has changed on the disk since it was read.
    """
    try:
        source = entry.opened() if entry.files else Source("", ())
        used = [each for each in leaves_of(source) if each.path in entry.digests]
        records: list[FileRecord] = [
            writer.file(each, entry.digests[each.path]) | ({"input": True} if _is_picture(each) else {})
            for each in used
        ]
    except InputError:
        return []
    if changed := [each["sha256"] for each in records if each["sha256"] != entry.digests[each["path"]]]:
        for digest in changed:
            writer.blobs.pop(digest, None)
        return []
    photos = [
        writer.photo(each) or {"path": each.path} for each in source.photos if each.path not in entry.digests
    ]
    # Beside YOLO's labels, the mere name of a photo declares an image without objects.
    return records + [each for each in photos if "size" in each or entry.role == "truth"]


def _is_picture(file: File) -> bool:
    return file.suffix in PICTURE_SUFFIXES


def _entry_from(saved: SavedInput, draft: Draft[Any], reader: Reader) -> Entry:
    listed: list[FileRecord] = reader.stored(saved.files, list[FileRecord])
    files = [
        reader.file(each, saved.name if len(listed) == 1 else f"{saved.name}/{each['path']}")
        for each in listed
    ]
    originals = {
        each.path: each.known_digest
        for each in files
        if each.known_digest and (each.is_input or not _is_picture(each))
    }
    found = {
        inner: reader.stored(digest, draft.task.content_type(saved.role, inner))
        for inner, digest in saved.contents.items()
    }
    require(saved.role in draft.task.roles and (found or saved.waiting))
    return Entry(
        saved.name,
        saved.role,
        tuple(Upload(each.path, each.read()) if saved.packed else each for each in files),
        reader.options(saved.options),
        found,
        {} if saved.packed else originals,
        None if found else error_from(saved.waiting),
        saved.models,
        saved.choices,
        tuple(saved.folders),
        saved.confirmed,
        saved.colours,
    )
