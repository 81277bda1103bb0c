"""What was read of each task, as a part of the manifest with its tables, and back."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace
from itertools import chain
from typing import Any, Literal

import msgspec
import numpy as np

from metrics.classification.data import Predictions
from metrics.core.arrays import as_values
from metrics.detection.dataset import ALL_CLASSES
from metrics.detection.geometry.shapes import ShapeKind, Shapes
from metrics.detection.origin import Origin
from metrics.project.saved.values import (
    Tables,
    are_codes_of,
    fields_in,
    notice_json,
    notices_from,
    prefixed,
    require,
)
from metrics.project.work import Content
from metrics.readers.detection.formats import TITLES
from metrics.readers.detection.parts.annotations import Annotations, Hints, Image, Label
from metrics.readers.detection.parts.class_lists import read_names
from metrics.readers.files import limits
from metrics.retrieval.data import Qrels, Run

_PER_BOX = ("image", "label", "numbers", "score", "area", "crowd", "difficult")


class _About(msgspec.Struct):
    """The plain attributes of `Annotations`."""

    name: str
    source: str
    sha256: str
    format: str
    unit: Literal["line", "row", "object", "record"]
    files: list[str]
    layouts: tuple[Literal["xyxy", "xywh", "cxcywh", "yxyx", "lbrt"], ...]
    layout_is_fixed: bool
    normalised: bool | None
    says_pixels: bool
    lists_empty_images: bool
    is_list: bool
    is_unnamed: bool
    numbers_may_be_names: bool
    class_fields: dict[str, dict[str, Any]]


_IMAGE = tuple[
    str | None, str | None, float | None, float | None, str | None, tuple[str, ...], dict[str, Any] | None
]


def content_json(content: Content, tables: Tables) -> dict[str, Any]:
    notices = [notice_json(notice) for notice in content.notices]
    if isinstance(content, Annotations):
        shapes = {name: getattr(content.shapes, name) for name in ("masks", "quads", "keypoints")}
        origin = Origin.of_several(content.name, [content.origin])
        about = (
            vars(content.origin)
            | vars(content.hints)
            | vars(content)
            | {"unit": origin.counts, "files": origin.files}
        )
        columns = {"file": origin.file, "record": origin.record}
        columns |= {name: getattr(content, name) for name in _PER_BOX} | shapes | prefixed(content.fields)
        images = {name: as_values([getattr(each, name) for each in content.images]) for name in Image._fields}
        return {
            "kind": "boxes",
            **{name: about[name] for name in _About.__struct_fields__},
            "classes": content.labels,
            "own_names": content.hints.own_names,
            "native_shape": content.shapes.native,
            "boxes": tables.write(columns),
            "images": tables.write(images),
            "notices": notices,
        }
    if isinstance(content, Predictions):
        columns = {name: getattr(content, name) for name in ("truth", "scores", "predicted", "ids")}
        rows = tables.write(columns | prefixed(content.fields))
        return {
            "kind": "predictions",
            "classes": content.classes,
            "binary": content.binary,
            "rows": rows,
            "notices": notices,
        }
    is_run = isinstance(content, Run)
    values = content.scores if isinstance(content, Run) else content.grades
    ids = {"query": as_values(content.queries), "document": as_values(content.documents)}
    return {
        "kind": "run" if is_run else "qrels",
        "rows": tables.write(ids | {"value": values}),
        "notices": notices,
    }


def content_from(saved: Mapping[str, Any], tables: Tables) -> Content:
    notices = notices_from(saved["notices"])
    if saved["kind"] == "boxes":
        return replace(_annotations(saved, tables), notices=notices)
    rows = tables.read(saved["rows"])
    if saved["kind"] == "predictions":
        classes, is_binary = msgspec.convert(
            (saved["classes"], saved["binary"]), tuple[tuple[str, ...], bool]
        )
        truth, scores, predicted, ids = map(rows.get, ("truth", "scores", "predicted", "ids"))
        require(
            all(
                are_codes_of(each, len(classes))
                for each in (truth, truth if predicted is None else predicted)
            )
        )
        is_scored = scores is not None and scores.shape[1:] == (() if is_binary else (len(classes),))
        require(
            (is_scored and np.isfinite(rows["scores"]).all()) or (scores is None and predicted is not None)
        )
        return Predictions(
            "", classes, is_binary, rows["truth"], scores, predicted, ids, notices, fields_in(rows)
        )
    require(
        np.isfinite(rows["value"]).all()
        and all(isinstance(each, str) for each in chain(rows["query"], rows["document"]))
    )
    columns = rows["query"], rows["document"], rows["value"]
    return Run("", *columns, notices) if saved["kind"] == "run" else Qrels(*columns, notices)


def _annotations(saved: Mapping[str, Any], tables: Tables) -> Annotations:
    about = msgspec.convert(saved, _About)
    columns, listed = tables.read(saved["boxes"], undecoded=("masks",)), tables.read(saved["images"])
    rows = msgspec.convert(list(zip(*(listed[name] for name in Image._fields), strict=True)), list[_IMAGE])
    images = [Image(name, key, w or math.nan, h or math.nan, *rest) for name, key, w, h, *rest in rows]  # type: ignore[arg-type]
    labels = [Label(*each) for each in msgspec.convert(saved["classes"], list[tuple[int | None, str | None]])]
    limits.check_classes(len(labels), about.name)
    require(are_codes_of(columns["image"], len(images)) and are_codes_of(columns["file"], len(about.files)))
    require(
        are_codes_of(columns["label"], len(labels), ALL_CLASSES) and about.layouts and about.format in TITLES
    )
    require(columns["numbers"].shape[1:] in ((4,), (5,)) and np.isfinite(columns["numbers"]).all())
    native = msgspec.convert(saved["native_shape"], ShapeKind)
    return Annotations(
        origin=Origin(
            about.name,
            about.files,
            columns["file"],
            columns["record"],
            about.unit,
            about.format,
            about.source,
            about.sha256,
        ),
        hints=Hints(
            **{name: getattr(about, name) for name in _About.__struct_fields__ if name in vars(Hints())},
            own_names=saved["own_names"] and read_names(saved["own_names"]),
        ),
        class_fields=about.class_fields,
        **{name: columns[name] for name in _PER_BOX if name in columns},
        images=images,
        labels=labels,
        shapes=Shapes(columns.get("masks"), columns.get("quads"), columns.get("keypoints"), native),
        fields=fields_in(columns),
    )
