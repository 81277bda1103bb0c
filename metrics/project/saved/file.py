"""A visitor's work as one file, and back."""

from __future__ import annotations

import io
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import msgspec
import pyarrow as pa

from metrics.detection.audit.decisions import Decision
from metrics.messages import InputError, Message
from metrics.project.drafts.draft import Draft, Entry, Role
from metrics.project.loader import MANIFEST
from metrics.project.project import Project, short_name
from metrics.project.saved.contents import content_from, content_json
from metrics.project.saved.values import Tables, plain_value, require
from metrics.project.work import DRAFTS, Work
from metrics.readers.detection.parts.class_lists import read_names
from metrics.readers.files import limits
from metrics.readers.files.file import File
from metrics.readers.files.json_text import load_json
from metrics.readers.files.sources import Source, Upload

VERSION = 1
_OWN_OPTIONS = {
    "format": str, "encoding": str, "join_by": str, "angles": str, "box_format": str, "score_column": str,
    "class_names": dict[str, str], "class_offset": int, "class_order": str, "columns": dict[str, str],
    "sheet": str, "split": str, "is_confirmed": bool, "label": str, "score": list[str], "positive": str,
    "query": str, "document": str, "relevance": str,
}  # fmt: skip
_SHARED_OPTIONS = {"class_map": dict[str, str | None], "skip_invalid": bool}
_SIDE_FILES: dict[str, Any] = {
    "image_sizes": dict[str, tuple[float | None, float | None]],
    "metadata": dict[str, dict[str, Any]],
}


def project_bytes(work: Work, *, photos: bool = False) -> bytes:
    tables, packed = Tables(), io.BytesIO()
    members: dict[str, bytes] = {}
    tasks: dict[str, dict[str, Any]] = {}
    with zipfile.ZipFile(packed, "w") as archive:
        for task, draft in work.drafts.items():
            entries = [_entry_json(each, is_scored, tables, members) for each, is_scored in _settled(draft)]
            tasks[task] = {"inputs": entries, "options": draft.shared, "view": work.views.get(task, {})}
            project = draft.scored.result
            shown = project.photos.values() if isinstance(project, Project) else draft.photos
            for photo in shown if photos else ():
                archive.writestr(f"photos/{photo.path}", photo.read())
                limits.check_bytes(packed.tell(), "project")
        if work.decisions and "detection" in tasks:
            tasks["detection"]["decisions"] = work.decisions
        manifest = {"format": "boxscore-project", "version": VERSION, "tasks": tasks}
        archive.writestr(MANIFEST, msgspec.json.encode(manifest, enc_hook=plain_value), zipfile.ZIP_DEFLATED)
        for name, data in (tables.written | members).items():
            archive.writestr(name, data)
    limits.check_bytes(packed.tell(), "project")
    return packed.getvalue()


def open_work(source: Source) -> Work:
    files = {file.path: file for file in source.files}
    try:
        manifest = load_json(files[MANIFEST].read(), source.name)
        require(manifest["format"] == "boxscore-project" and manifest["version"] >= 1)
        if manifest["version"] > VERSION:
            raise InputError(
                Message(
                    "It was saved by a newer Boxscore, in version {version} of the format.",
                    version=manifest["version"],
                ),
                Message("Upgrade Boxscore to open it."),
                file=source.name,
            )
        tables, drafts, views = Tables(source.files), {}, {}
        for task, saved in manifest["tasks"].items():
            entries = [_entry_from(each, task, tables, files) for each in saved["inputs"]]
            if source.photos and task == "detection":
                photos = [replace(each, path=each.path.removeprefix("photos/")) for each in source.photos]
                entries.append(Entry(short_name(source.name), "images", found={"": photos}))
            drafts[task] = DRAFTS[task](shared=_typed(saved["options"], _SHARED_OPTIONS)).added(*entries)
            views[task] = msgspec.convert(saved["view"], dict[str, str | list[str]])
        decisions = manifest["tasks"].get("detection", {}).get("decisions", ())
        return Work(drafts, views, msgspec.convert(decisions, tuple[Decision, ...]))
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError, pa.ArrowException) as error:
        if isinstance(error, InputError) and "version" in error.problem.values:
            raise
        raise InputError(
            Message(
                "It is a damaged project ({reason}).", reason=str(getattr(error, "problem", error))[:120]
            ),
            Message("Save it again, or open an earlier copy."),
            file=source.name,
        ) from None


def _settled(draft: Draft) -> Iterator[tuple[Entry, bool]]:
    """With what the join inferred written in, so that a later release need not infer the same."""
    project = draft.scored.result
    for entry in draft.entries:
        is_scored = project is not None and entry not in draft.scored.waiting and entry in draft.in_use
        if isinstance(project, Project) and is_scored and entry.role in ("truth", "model"):
            entry = _with_reading(entry, project)
        if entry.role != "images" or entry.error:
            yield entry, is_scored
    if (
        isinstance(project, Project)
        and project.photos
        and any(side.is_normalised for side in (project.truth, *project.detections.values()))
    ):
        sizes = zip(project.images, next(iter(project.models.values())).image_sizes.tolist(), strict=True)
        found = {image.title: size for image, size in sizes if size[0] > 0}
        yield Entry("sizes of the photos", "image_sizes", found={"": found}), True


def _with_reading(entry: Entry, project: Project) -> Entry:
    found = dict(entry.found)
    for inner, boxes in entry.found.items():
        summary = (
            project.summary.truth
            if entry.role == "truth"
            else project.summary.models.get(entry.names[inner] or "")
        )
        if summary and len(boxes.hints.layouts) > 1 and "box_format" not in entry.options:
            inferred = [
                n for n in project.notices if n.code == "layout_inferred" and n.values["file"] == boxes.name
            ]
            found[inner] = boxes.read_as(summary.reading).noting(*inferred)
    return replace(entry, found=found)


def _entry_json(entry: Entry, is_scored: bool, tables: Tables, members: dict[str, bytes]) -> dict[str, Any]:
    options = {name: value for name, value in entry.options.items() if name in _OWN_OPTIONS}
    if "class_names" in options:
        options["class_names"] = read_names(options["class_names"], options.get("encoding"))
    saved: dict[str, Any] = {"name": entry.name, "role": entry.role, "options": options, "scored": is_scored}
    if entry.found and entry.role in _SIDE_FILES:
        return saved | {"rows": entry.found[""]}
    if entry.found and entry.role in ("truth", "model"):
        kept = {
            inner: each for inner, each in entry.found.items() if entry.names.get(inner, inner) is not None
        }
        contents = [
            {"model": entry.names.get(inner), **content_json(each, tables)} for inner, each in kept.items()
        ]
        return saved | {"contents": contents}
    files = [
        {"name": each.name, "member": f"file-{len(members) + at}.bin"}
        for at, each in enumerate(entry.uploads)
    ]
    members |= {file["member"]: each.data for file, each in zip(files, entry.uploads, strict=True)}
    return saved | {"files": files}


def _entry_from(saved: Mapping[str, Any], task: str, tables: Tables, files: Mapping[str, File]) -> Entry:
    name, role = msgspec.convert((saved["name"], saved["role"]), tuple[str, Role])
    entry = Entry(
        name, role, options=_typed(saved["options"], _OWN_OPTIONS), was_scored=bool(saved["scored"])
    )
    if "rows" in saved:
        rows: Any = msgspec.convert(saved["rows"], _SIDE_FILES[role])
        is_sizes = role == "image_sizes"
        return replace(
            entry, found={"": {k: (v[0] or 0, v[1] or 0) if is_sizes else v for k, v in rows.items()}}
        )
    if "files" in saved:
        return replace(
            entry, uploads=tuple(Upload(str(e["name"]), files[e["member"]].read()) for e in saved["files"])
        )
    kinds = {"detection": ("boxes",), "classification": ("predictions",), "retrieval": ("qrels", "run")}[task]
    require(saved["contents"] and all(each["kind"] in kinds for each in saved["contents"]))
    found = {str(each["model"] or ""): content_from(each, tables) for each in saved["contents"]}
    require(role == "model" or "" in found)
    return replace(entry, found=found, names={inner: inner for inner in found if inner})


def _typed(options: Mapping[str, Any], kinds: Mapping[str, Any]) -> dict[str, Any]:
    """Only known options of known types, so that none can name a path on this machine."""
    return {name: msgspec.convert(value, kinds[name]) for name, value in options.items()}
