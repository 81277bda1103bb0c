"""The migration from version 1, which held what was read as Parquet, and neither the files nor the join."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal

import msgspec
import numpy as np
import pyarrow as pa

from metrics.classification.data import Predictions
from metrics.core.arrays import as_values
from metrics.detection.audit.decisions import Decision
from metrics.detection.geometry.shapes import Shapes
from metrics.detection.matching.exemptions import ABSENT
from metrics.detection.origin import Origin
from metrics.messages import InputError, Message
from metrics.options import Options
from metrics.project.draft import Draft, Scored
from metrics.project.entry import Entry
from metrics.project.naming import path_parts, short_name, without_folders
from metrics.project.saved.messages import message_from
from metrics.project.saved.values import Reader, Writer
from metrics.project.task import Task, require, task_named
from metrics.project.work import Work, digest_of
from metrics.readers.detection.boxes.annotations import Annotations, Hints, Image, Label
from metrics.readers.detection.boxes.class_lists import read_names
from metrics.readers.files.file import File
from metrics.readers.files.sources import Source, Upload
from metrics.readers.tables.parquet import read_parquet
from metrics.retrieval.data import Qrels, Run

_HINTS = (
    "layouts", "layout_is_fixed", "normalised", "says_pixels", "lists_empty_images", "is_list", "is_unnamed",
    "numbers_may_be_names",
)  # fmt: skip
_IMAGE = ("name", "id", "width", "height", "alias", "splits", "fields")
_Files = Mapping[str, File]


class _Input(msgspec.Struct):
    name: str
    role: Literal["truth", "model", "class_names", "images", "image_sizes", "metadata"]
    options: dict[str, Any]
    scored: bool
    contents: list[dict[str, Any]] | None = None
    rows: dict[str, Any] | None = None
    files: list[dict[str, str]] = []


class _Task(msgspec.Struct):
    inputs: list[_Input]
    options: dict[str, Any]
    view: dict[str, str | list[str]]
    decisions: tuple[Decision, ...] = ()


def migrated(manifest: Mapping[str, Any], source: Source) -> Work:
    """The join runs once more here, and is kept from the next save on."""
    files, work = {file.path: file for file in source.files}, Work()
    for key, saved in msgspec.convert(manifest["tasks"], dict[str, _Task]).items():
        task = task_named(key)
        draft = Draft(task, shared=_options(saved.options))
        entries = {_entry(each, task, files): each.scored for each in saved.inputs}
        if source.photos and "images" in task.roles:
            photos = [
                replace(each, path=each.path.removeprefix("photos/"), root=None) for each in source.photos
            ]
            entries[Entry(short_name(source.name), "images", found={"": photos})] = True
        draft = draft.added(*entries)
        draft.settled_as(Scored(None, {})).check()
        left_out = [
            each for each, was_scored in zip(draft.entries, entries.values(), strict=True) if not was_scored
        ]
        draft = _without(left_out, draft) if any(entries.values()) else draft
        reviews = {digest_of(draft.truth): saved.decisions} if saved.decisions and draft.truth else {}
        work = Work({**work.drafts, key: draft}, {**work.views, key: saved.view}, {**work.reviews, **reviews})
    return work


def _without(left_out: list[Entry], draft: Draft[Any]) -> Draft[Any]:
    """What was waiting still waits, even if it could be scored today."""
    models = [each for each in left_out if each.role == "model"]
    if all(each in draft.scored.waiting for each in models) or not set(draft.with_role("model")) - set(
        models
    ):
        return draft
    rest = replace(draft, entries=tuple(each for each in draft.entries if each not in models)).scored
    error = InputError(
        Message("It could not be scored when the project was saved."),
        Message("Change an option to try again."),
    )
    waiting = {each: draft.scored.waiting.get(each, error) for each in models}
    return draft.settled_as(Scored(rest.result, {**rest.waiting, **waiting}))


def _options(saved: Mapping[str, Any]) -> dict[str, Any]:
    options = Options(**{name: value for name, value in saved.items() if name != "is_confirmed"}).given
    require(not options.keys() & {"images", "image_sizes", "metadata", "truth_class_names"})
    if "class_names" in options:
        options["class_names"] = read_names(msgspec.convert(options["class_names"], dict[str, str]))
    return options


def _entry(saved: _Input, task: Task[Any], files: _Files) -> Entry:
    require(saved.role in task.roles)
    entry = Entry(saved.name, saved.role, options=_options(saved.options))
    entry = replace(entry, is_confirmed=bool(saved.options.get("is_confirmed")))
    if saved.rows is not None:
        is_sizes = saved.role == "image_sizes"
        rows = {key: [size or 0 for size in row] if is_sizes else row for key, row in saved.rows.items()}
        return replace(entry, found={"": msgspec.convert(rows, task.roles[saved.role])})
    if saved.contents is None:
        return replace(
            entry, files=tuple(Upload(each["name"], files[each["member"]].read()) for each in saved.files)
        )
    found = {str(each["model"] or ""): _content(each, files) for each in saved.contents}
    sources = [str(each.get("source", "")) for each in saved.contents]
    found = {inner: without_folders(each, sources) for inner, each in found.items()}
    found = {inner: _checked(each, task.content_type(saved.role, inner)) for inner, each in found.items()}
    require(found)
    folders = path_parts(str(saved.contents[0].get("source", "")))[-2:-1]
    return replace(
        entry, found=found, names={inner: inner for inner in found if inner}, folders=tuple(folders)
    )


def _checked(content: Any, kind: Any) -> Any:
    """By way of today's format, whose reader checks the type of every field."""
    require(isinstance(content, kind))
    writer = Writer()
    digest = writer.stored(content, kind)
    return Reader(writer.blobs.__getitem__).stored(digest, kind)


def _content(saved: Mapping[str, Any], files: _Files) -> Any:
    notices = tuple(map(message_from, saved["notices"]))
    if saved["kind"] == "boxes":
        boxes = replace(_annotations(saved, files), notices=notices)
        if any(each.code == "lvis_rules" for each in notices):
            # Empty lists were dropped, so only this notice may say that the truth follows LVIS's rules.
            images = [each._replace(fields={ABSENT: [], **(each.fields or {})}) for each in boxes.images]
            return replace(boxes, images=images)
        return boxes
    rows = _table(files[saved["rows"]])
    if saved["kind"] == "predictions":
        columns: dict[str, Any] = {name: rows.get(name) for name in ("truth", "scores", "predicted", "ids")}
        return Predictions(
            "", saved["classes"], saved["binary"], **columns, notices=notices, fields=_fields(rows)
        )
    ids = rows["query"], rows["document"], rows["value"]
    return Run("", *ids, notices) if saved["kind"] == "run" else Qrels(*ids, notices)


def _annotations(saved: Mapping[str, Any], files: _Files) -> Annotations:
    columns, listed = _table(files[saved["boxes"]]), _table(files[saved["images"]])
    rows = zip(*(listed[name].tolist() for name in _IMAGE), strict=True)
    names = ("image", "label", "numbers", "score", "area", "crowd", "difficult")
    shapes = {name: columns[name] for name in ("masks", "quads", "keypoints") if name in columns}
    return Annotations(
        **{name: columns[name] for name in names if name in columns},
        shapes=Shapes(**shapes, native=saved["native_shape"]),
        fields=_fields(columns),
        images=[Image(name, key, w or math.nan, h or math.nan, *rest) for name, key, w, h, *rest in rows],
        labels=[Label(*each) for each in saved["classes"]],
        origin=Origin(
            saved["name"], saved["files"], columns["file"], columns["record"], saved["unit"],
            saved["format"], saved["source"], saved["sha256"],
        ),
        hints=Hints(
            **{name: saved[name] for name in _HINTS},
            is_from_version_1=True,
            own_names=saved["own_names"] and read_names(msgspec.convert(saved["own_names"], dict[str, str])),
        ),
        class_fields=saved["class_fields"],
    )  # fmt: skip


def _table(file: File) -> dict[str, Any]:
    """The metadata gives each column's shape, or "json" for one whose cells are JSON."""
    columns: dict[str, Any] = {}
    try:
        table = read_parquet(file)
        for heading, chunks in zip(table.column_names, table.columns, strict=True):
            column, shape = chunks.combine_chunks(), json.loads(table.schema.metadata[heading.encode()])
            if shape == "json":
                texts = [text.encode() for text in column.to_pylist()]
                columns[heading] = as_values(
                    texts if heading == "masks" else json.loads(b"[" + b",".join(texts) + b"]")
                )
            else:
                columns[heading] = np.array(column.flatten() if shape else column).reshape(
                    len(column), *shape
                )
            require(len(columns[heading]) == table.num_rows)
    except pa.ArrowException as error:
        raise ValueError(str(error)) from None
    return columns


def _fields(columns: Mapping[str, Any]) -> dict[str, Any]:
    return {name[6:]: as_values(values) for name, values in columns.items() if name.startswith("field:")}
