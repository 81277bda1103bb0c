"""A JSON list of records as columns. It can hold millions, so it is decoded a slice at a time."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Container, Iterator
from functools import lru_cache
from itertools import chain, groupby, repeat
from operator import attrgetter
from typing import Any

import msgspec
import numpy as np

from metrics.core.arrays import as_values, running_total, stacked
from metrics.readers.files import limits
from metrics.readers.files.json_text import check_nesting, first_value, load_json

Columns = dict[str, np.ndarray]
"""Floats of shape (n,) or (n, k) for a key that holds numbers in every record, and objects for any other."""

_SLICE_BYTES = 1 << 18
_BETWEEN_RECORDS = re.compile(rb"\}\s*,\s*\{")
_EXACT_INTEGERS = 2.0**53
_LONGEST_ROW = 1000


def read_columns(data: Any, file: str, *, undecoded: Container[str] = ()) -> tuple[Columns, int]:
    """The columns of a buffer's list, and their length. `undecoded` keys may be left as JSON bytes."""
    try:
        sliced = (_slice_columns(piece, file, undecoded) for piece in _slices(data))
        pieces = [_joined(alike, len(data) // _SLICE_BYTES + 1) for _, alike in groupby(sliced, key=_outline)]
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        pieces = [_columns(load_json(bytes(data), file), file)]
    count = sum(length for _, length in pieces)
    keys = list(dict.fromkeys(key for columns, _ in pieces for key in columns))
    limits.check_cells(count * len(keys), file)
    if len(pieces) == 1:
        return pieces[0]
    return {
        key: stacked([(columns.pop(key, None), length) for columns, length in pieces]) for key in keys
    }, count


class _NotUniform(Exception):
    """The records are not all like the first."""


def _slices(data: Any) -> Iterator[bytes]:
    """Lists of whole records. A cut inside a record makes invalid JSON, and so cannot go unseen."""
    view, start, opening = memoryview(data), 0, b""
    while cut := _BETWEEN_RECORDS.search(view, start + _SLICE_BYTES):
        yield b"".join((opening, view[start : cut.start() + 1], b"]"))
        start, opening = cut.end() - 1, b"["
    yield b"".join((opening, view[start:]))


def _slice_columns(piece: bytes, file: str, undecoded: Container[str]) -> tuple[Columns, int]:
    try:
        return _uniform_columns(piece, file, undecoded)
    except (msgspec.ValidationError, _NotUniform):
        check_nesting(piece, file)
        return _columns(msgspec.json.decode(piece), file)


def _outline(piece: tuple[Columns, int]) -> list[tuple[object, ...]]:
    return [(key, column.dtype, column.shape[1:]) for key, column in piece[0].items()]


def _joined(alike: Iterator[tuple[Columns, int]], most_pieces: int) -> tuple[Columns, int]:
    """Numbers go straight to their place, so that a column is never held twice. Unused room costs nothing."""
    first, usual = next(alike)
    numbers = {
        key: np.empty((usual * most_pieces * 5 // 4, *column.shape[1:]))
        for key, column in first.items()
        if column.dtype != object
    }
    objects: dict[str, list[np.ndarray]] = {key: [] for key in first if key not in numbers}
    count = 0
    for columns, length in chain([(first, usual)], alike):
        start, count = count, count + length
        for key, whole in numbers.items():
            if count > len(whole):
                whole.resize((2 * count, *whole.shape[1:]), refcheck=False)
            whole[start:count] = columns[key]
        for key, parts in objects.items():
            parts.append(columns[key])
    for whole in numbers.values():
        whole.resize((count, *whole.shape[1:]), refcheck=False)
    return first | numbers | {key: np.concatenate(parts) for key, parts in objects.items()}, count


def _columns(records: list[Any], file: str) -> tuple[Columns, int]:
    records = [record if isinstance(record, dict) else {} for record in records]
    keys = dict.fromkeys(chain.from_iterable(records))
    limits.check_cells(len(keys) * len(records), file)
    return {key: as_values([record.get(key) for record in records]) for key in keys}, len(records)


def _uniform_columns(piece: bytes, file: str, undecoded: Container[str]) -> tuple[Columns, int]:
    """MessagePack gives records of floats one length, so NumPy reads them with no Python loop."""
    first = first_value(piece)
    if not isinstance(first, dict) or not 0 < len(first) < 100 or not all(map(str.isidentifier, first)):
        raise _NotUniform
    kinds = tuple((key, msgspec.Raw if key in undecoded else _kind(value)) for key, value in first.items())
    if any(kind is object for _, kind in kinds):
        check_nesting(piece, file)
    decoder, size, offsets = _layout(kinds)
    records = decoder.decode(piece)
    columns: Columns = {}
    for at, (key, kind) in enumerate(kinds):
        if not isinstance(kind, int):
            values = list(map(attrgetter(f"f{at}"), records))
            if (
                kind is msgspec.Raw
                and _most_brackets(values := list(map(bytes, values))) >= limits.NESTING - 1
            ):
                check_nesting(piece, file)
            columns[key] = as_values(values)
            deque(map(setattr, records, repeat(f"f{at}"), repeat(None)), maxlen=0)
    packed = msgspec.msgpack.encode(records)
    start = len(packed) - len(records) * size
    for key, kind in kinds:
        if isinstance(kind, int):
            rows = np.ndarray((len(records), kind or 1), ">f8", packed, start + offsets[key], (size, 9))
            columns[key] = rows if kind else rows[:, 0]
            if type(first[key]) is int and np.abs(columns[key]).max() >= _EXACT_INTEGERS:
                raise _NotUniform
    return {key: columns[key] for key in first}, len(records)


def _most_brackets(values: list[bytes]) -> int:
    """The most opening brackets in any one value, which bounds its depth."""
    opening = np.flatnonzero(np.frombuffer(b"".join(values), dtype=np.uint8) | 32 == ord("{"))
    bounds = running_total(np.fromiter(map(len, values), np.int64, len(values)))
    return int(np.diff(np.searchsorted(opening, bounds)).max())


def _kind(value: Any) -> int | type:
    """0 for a number, the length of a list of numbers, or else a type."""
    if type(value) in (int, float):
        return 0
    if isinstance(value, list) and 0 < len(value) < _LONGEST_ROW and {*map(type, value)} <= {int, float}:
        return len(value)
    return str if isinstance(value, str) else object


@lru_cache(maxsize=64)
def _layout(kinds: tuple[tuple[str, Any], ...]) -> tuple[msgspec.json.Decoder[Any], int, dict[str, int]]:
    """The decoder, and in a packed record its size and the place of each key's first float."""
    fields, probe = [], []
    for at, (key, kind) in enumerate(kinds):
        is_numbers = isinstance(kind, int)
        typed: Any = (tuple[(float,) * kind] if kind else float) if is_numbers else kind  # type: ignore[misc]
        fields.append((f"f{at}", Any if typed is object else typed, msgspec.field(name=key)))
        probe.append(((at + 0.1,) * kind if kind else at + 0.1) if is_numbers else None)
    record = msgspec.defstruct("Record", fields, gc=False, forbid_unknown_fields=True)
    packed = msgspec.msgpack.encode(record(*probe))
    offsets = {key: packed.find(np.array(at + 0.1, ">f8").tobytes()) for at, (key, _) in enumerate(kinds)}
    return msgspec.json.Decoder(list[record]), len(packed), offsets  # type: ignore[valid-type]
