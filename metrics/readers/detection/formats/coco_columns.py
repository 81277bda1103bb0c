"""COCO annotations to columns. A results list can hold millions, so it is decoded a slice at a time."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cache
from itertools import chain
from typing import Any

import msgspec
import numpy as np

from metrics.core.arrays import Flags, Floats, Ints
from metrics.messages import Message
from metrics.readers.detection.parts.annotations import place
from metrics.readers.detection.parts.values import (
    BadRecord,
    Rejects,
    as_flag,
    as_number,
    encode,
    finite,
    id_text,
    missing,
    score_key,
)
from metrics.readers.files.json_text import check_nesting, load_json

_SLICE_BYTES = 1 << 18
_BETWEEN_RECORDS = re.compile(rb"\}\s*,\s*\{")
_EXACT_INTEGERS = 2.0**53


class PlainResult(msgspec.Struct, gc=False, forbid_unknown_fields=True):
    image_id: float
    category_id: float
    bbox: tuple[float, float, float, float]
    score: float


class Annotation(msgspec.Struct, gc=False):
    image_id: int | str
    category_id: int | str
    bbox: tuple[float, float, float, float]
    score: float = np.nan
    area: float = np.nan
    iscrowd: int | bool = 0
    file_name: str | None = None


@dataclass
class Columns:
    images: list[tuple[str, str | None]]
    """The distinct ids, each with the file name that Ultralytics writes beside it."""
    categories: list[str]
    image: Ints
    category: Ints
    bbox: Floats
    score: Floats
    area: Floats | None
    crowd: Flags | None
    record: Ints


def read_columns(data: bytes, file: str, rejects: Rejects, *, is_truth: bool = False) -> Columns:
    """`data` is a JSON list of annotations."""
    try:
        key = "score" if is_truth else _first_score_key(data)
    except BadRecord as bad:
        raise bad.at(file, place("record", 1)) from None
    try:
        return _plain_results(data, key)
    except (msgspec.DecodeError, ValueError):
        check_nesting(data, file)
    try:
        decoder = _decoder(Annotation, key)
        return _joined([_columns(decoder.decode(piece)) for piece in _slices(data)])
    except (msgspec.DecodeError, ValueError, OverflowError):
        return check_records(load_json(data, file), file, rejects, is_truth=is_truth)


def _first_score_key(data: bytes) -> str:
    head = data[:_SLICE_BYTES].decode(errors="ignore").lstrip()[1:].lstrip()
    try:
        first = json.JSONDecoder().raw_decode(head)[0]
        return score_key(first, "score") if isinstance(first, dict) else "score"
    except (ValueError, RecursionError):
        return "score"


@cache
def _decoder(record: type[msgspec.Struct], key: str) -> msgspec.json.Decoder[Any]:
    """For a list of such records that have their score under `key`."""
    if key != "score":
        required = record is PlainResult
        score = (
            "score",
            float,
            msgspec.field(name=key) if required else msgspec.field(name=key, default=np.nan),
        )
        record = msgspec.defstruct(record.__name__, [score], bases=(record,))
    return msgspec.json.Decoder(list[record])  # type: ignore[valid-type]


def check_records(records: Sequence[Any], file: str, rejects: Rejects, *, is_truth: bool) -> Columns:
    """The slow way, which accepts numbers written as text and names the record that is wrong."""
    kept, numbers = [], []
    for number, record in enumerate(records, 1):
        try:
            kept.append(_checked(record, is_truth))
            numbers.append(number)
        except BadRecord as bad:
            rejects.add(bad.at(file, place("record", number)))
    columns = _columns(kept)
    columns.record = np.array(numbers, dtype=np.int32)
    return columns


def _slices(data: bytes) -> Iterator[bytes]:
    """Lists of whole records. A cut inside a record makes invalid JSON, and so cannot go unseen."""
    view, start, opening = memoryview(data), 0, b""
    while cut := _BETWEEN_RECORDS.search(data, start + _SLICE_BYTES):
        yield b"".join((opening, view[start : cut.start() + 1], b"]"))
        start, opening = cut.end() - 1, b"["
    yield opening + data[start:]


def _plain_results(data: bytes, key: str) -> Columns:
    """MessagePack gives every such record the same length, so NumPy reads it with no Python loop."""
    decoder, encoder = _decoder(PlainResult, key), msgspec.msgpack.Encoder()
    example = {"image_id": 1, "category_id": 2, "bbox": [3, 4, 5, 6], key: 7}
    probe = encoder.encode(decoder.decode(msgspec.json.encode([example]))[0])
    offsets = [probe.index(np.array(value, dtype=">f8").tobytes()) for value in range(1, 8)]
    pieces = []
    for piece in _slices(data):
        records = decoder.decode(piece)
        if records:
            packed = encoder.encode(records)
            start = len(packed) - len(records) * len(probe)
            views = [np.ndarray(len(records), ">f8", packed, start + at, len(probe)) for at in offsets]
            pieces.append(np.array(views, dtype=float))
    values = np.concatenate(pieces, axis=1)
    pieces.clear()
    image, image_ids = _encode_ids(values[0])
    category, category_ids = _encode_ids(values[1])
    return Columns(
        images=[(each, None) for each in image_ids],
        categories=category_ids,
        image=image,
        category=category,
        bbox=np.ascontiguousarray(values[2:6].T),
        score=values[6].copy(),
        area=None,
        crowd=None,
        record=np.arange(1, len(image) + 1, dtype=np.int32),
    )


def _encode_ids(values: Floats) -> tuple[Ints, list[str]]:
    if np.abs(values).max() >= _EXACT_INTEGERS or (np.floor(values) != values).any():
        raise ValueError("These ids are not exact as floats.")
    ids = values.astype(np.int64)
    lowest = int(ids.min())
    if int(ids.max()) - lowest > 1 << 22:
        distinct, codes = np.unique(ids, return_inverse=True)
        return codes.astype(np.int32), list(map(str, distinct.tolist()))
    ids -= lowest
    used = np.zeros(int(ids.max()) + 1, dtype=bool)
    used[ids] = True
    return (np.cumsum(used, dtype=np.int32) - 1)[ids], list(
        map(str, (np.flatnonzero(used) + lowest).tolist())
    )


def _columns(records: Sequence[Annotation]) -> Columns:
    image, images = encode([(record.image_id, record.file_name) for record in records])
    category, categories = encode([record.category_id for record in records])
    corners = chain.from_iterable([record.bbox for record in records])
    return Columns(
        images=[(str(each).strip(), name) for each, name in images],
        categories=[str(each).strip() for each in categories],
        image=image,
        category=category,
        bbox=np.fromiter(corners, dtype=float, count=4 * len(records)).reshape(-1, 4),
        score=np.array([record.score for record in records], dtype=float),
        area=np.array([record.area for record in records], dtype=float),
        crowd=np.array([record.iscrowd for record in records], dtype=bool),
        record=np.arange(1, len(records) + 1, dtype=np.int32),
    )


def _joined(pieces: list[Columns]) -> Columns:
    images: dict[tuple[str, str | None], int] = {}
    categories: dict[str, int] = {}
    count = 0
    for piece in pieces:
        image_codes = [images.setdefault(each, len(images)) for each in piece.images]
        category_codes = [categories.setdefault(each, len(categories)) for each in piece.categories]
        piece.image = np.array(image_codes, dtype=np.int32)[piece.image]
        piece.category = np.array(category_codes, dtype=np.int32)[piece.category]
        piece.record += count
        count += len(piece.record)
    arrays = [np.concatenate([getattr(piece, each.name) for piece in pieces]) for each in fields(Columns)[2:]]
    return Columns(list(images), list(categories), *arrays)


def _checked(record: Any, is_truth: bool) -> Annotation:
    if not isinstance(record, dict):
        raise BadRecord(Message("It is not a record with named fields."))
    image, category = id_text(record.get("image_id")), id_text(record.get("category_id"))
    if image is None or category is None:
        raise missing("image_id" if image is None else "category_id")
    crowd = as_flag(record.get("iscrowd"))
    if crowd is None:
        raise missing("iscrowd")
    name = record.get("file_name")
    key = "score" if is_truth else score_key(record, "score")
    return Annotation(
        image_id=image,
        category_id=category,
        bbox=_box(record),
        score=np.nan if record.get(key) is None else finite(record[key], key),
        area=as_number(record.get("area")),
        iscrowd=crowd,
        file_name=name if isinstance(name, str) else None,
    )


def _box(record: dict[str, Any]) -> tuple[float, float, float, float]:
    box, outline = record.get("bbox"), record.get("segmentation")
    if "poly" in record:  # Ultralytics' oriented boxes.
        outline = [record["poly"]]
    if isinstance(box, list) and len(box) == 4:
        x, y, width, height = (finite(value, "bbox") for value in box)
        return x, y, width, height
    if not box and isinstance(outline, dict):
        raise BadRecord(Message("It has a mask and no “bbox”, and only boxes are scored."))
    if not box and isinstance(outline, list) and all(isinstance(part, list) for part in outline):
        values = [finite(value, "segmentation") for part in outline for value in part]
        if len(values) >= 4:
            xs, ys = values[0::2], values[1::2]
            return min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)
    raise BadRecord(Message("“bbox” is not a list of four numbers."))
