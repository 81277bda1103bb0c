"""A JSON list of records as columns. It can hold millions, so it is decoded a slice at a time."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain, groupby, repeat
from operator import attrgetter
from typing import Annotated, Any, Protocol

import msgspec
import numpy as np

from metrics.core.arrays import as_values, stacked
from metrics.readers.files import limits
from metrics.readers.files.json_text import check_nesting, first_value, load_json

Columns = dict[str, Any]
"""Floats of shape (n,) or (n, k) for a key with numbers in every record; else objects, or a packer's."""

_SLICE_BYTES = 1 << 17
"""So few that a slice's numbers stay in the processor's cache while they are Python objects."""
_BETWEEN_RECORDS = re.compile(rb"\}\s*,\s*\{")
_Exact = Annotated[float, msgspec.Meta(gt=-(2.0**53), lt=2.0**53)]
"""A larger id would lose digits as a float."""
_LONGEST_ROW = 1000


class Packer(Protocol):
    """Gathers values of one type into a column that takes less room than they do, and that NumPy can list."""

    entry: type

    def __init__(self, most_bytes: int) -> None: ...

    def add(self, entries: Sequence[Any]) -> None: ...

    def column(self) -> Any: ...


Bulky = Mapping[str, type[Packer]]


def read_columns(data: Any, file: str, bulky: Bulky) -> tuple[Columns, int]:
    """The columns of a buffer's list, and their length.

    A `bulky` key's column is packed where all its values fit. Otherwise they may be left as JSON bytes.
    """
    try:
        runs = groupby(_sliced_columns(data, file, bulky), key=_outline)
        pieces = [_joined(alike, len(data), bulky) for _, alike in runs]
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        pieces = [_columns(load_json(bytes(data), file), file)]
    count = sum(length for _, length in pieces)
    keys = list(dict.fromkeys(key for columns, _ in pieces for key in columns))
    limits.check_cells(count * len(keys), file)
    if len(pieces) == 1:
        return pieces[0]
    return {
        key: stacked([(np.asarray(columns.pop(key)) if key in columns else None, n) for columns, n in pieces])
        for key in keys
    }, count


def _slices(data: Any) -> Iterator[bytes]:
    """Lists of whole records. A cut inside a record makes invalid JSON, and so cannot go unseen."""
    view, start, opening = memoryview(data), 0, b""
    while cut := _BETWEEN_RECORDS.search(view, start + _SLICE_BYTES):
        yield b"".join((opening, view[start : cut.start() + 1], b"]"))
        start, opening = cut.end() - 1, b"["
    yield b"".join((opening, view[start:]))


def _sliced_columns(data: Any, file: str, bulky: Bulky) -> Iterator[tuple[Columns, int]]:
    latest = None
    for piece in _slices(data):
        for layout in chain([latest] if latest else [], _layouts_of_first(piece, bulky)):
            with suppress(msgspec.ValidationError):
                columns, latest = layout.columns(piece, file), layout
                break
        else:
            check_nesting(piece, file)
            columns, latest = _columns(msgspec.json.decode(piece), file), None
        yield columns


def _outline(piece: tuple[Columns, int]) -> list[tuple[object, ...]]:
    return [
        (key, column.dtype, column.shape[1:]) if isinstance(column, np.ndarray) else (key,)
        for key, column in piece[0].items()
    ]


def _joined(alike: Iterator[tuple[Columns, int]], most_bytes: int, bulky: Bulky) -> tuple[Columns, int]:
    """Numbers go straight to their place, so that a column is never held twice. Unused room costs nothing."""
    first, usual = next(alike)
    most_pieces = most_bytes // _SLICE_BYTES + 1
    numbers = {
        key: np.empty((usual * most_pieces * 5 // 4, *column.shape[1:]))
        for key, column in first.items()
        if isinstance(column, np.ndarray) and column.dtype != object
    }
    packers = {key: bulky[key](most_bytes) for key, column in first.items() if isinstance(column, list)}
    objects: dict[str, list[np.ndarray]] = {key: [] for key in first.keys() - numbers.keys() - packers.keys()}
    count = 0
    for columns, length in chain([(first, usual)], alike):
        start, count = count, count + length
        for key, whole in numbers.items():
            if count > len(whole):
                whole.resize((2 * count, *whole.shape[1:]), refcheck=False)
            whole[start:count] = columns[key]
        for key, parts in objects.items():
            parts.append(columns[key])
        for key, packer in packers.items():
            packer.add(columns[key])
    for whole in numbers.values():
        whole.resize((count, *whole.shape[1:]), refcheck=False)
    packed = {key: packer.column() for key, packer in packers.items()}
    return first | numbers | packed | {key: np.concatenate(parts) for key, parts in objects.items()}, count


def _columns(records: list[Any], file: str) -> tuple[Columns, int]:
    records = [record if isinstance(record, dict) else {} for record in records]
    keys = dict.fromkeys(chain.from_iterable(records))
    limits.check_cells(len(keys) * len(records), file)
    return {key: as_values([record.get(key) for record in records]) for key in keys}, len(records)


def _layouts_of_first(piece: bytes, bulky: Bulky) -> Iterator[_Layout]:
    first = first_value(piece)
    if isinstance(first, dict) and 0 < len(first) < 100 and all(map(str.isidentifier, first)):
        kinds = {key: bulky.get(key) or _kind(value) for key, value in first.items()}
        yield _layout(tuple(kinds.items()))
        if left_alone := dict.fromkeys(kinds.keys() & bulky, msgspec.Raw):
            yield _layout(tuple((kinds | left_alone).items()))


class _Layout:
    """Records with the same keys and kinds of value.

    MessagePack gives records of floats one length, so NumPy reads them with no Python loop. It only
    copies them: arithmetic between slices uses AVX-512, which lowers some processors' clock throughout.
    """

    def __init__(self, kinds: tuple[tuple[str, Any], ...]) -> None:
        self._kinds = kinds
        fields, probe = [], []
        for at, (key, kind) in enumerate(kinds):
            fields.append((f"f{at}", _type_of(kind), msgspec.field(name=key)))
            probe.append(((at + 0.1,) * kind if kind else at + 0.1) if isinstance(kind, int) else None)
        record = msgspec.defstruct("Record", fields, gc=False, forbid_unknown_fields=True)
        self._decoder: msgspec.json.Decoder[Any] = msgspec.json.Decoder(list[record])  # type: ignore[valid-type]
        packed = msgspec.msgpack.encode(record(*probe))
        self._size = len(packed)
        self._first_floats = [packed.find(np.array(at + 0.1, ">f8").tobytes()) for at in range(len(kinds))]

    def columns(self, piece: bytes, file: str) -> tuple[Columns, int]:
        if any(kind is object for _, kind in self._kinds):
            check_nesting(piece, file)
        records = self._decoder.decode(piece)
        columns: Columns = {}
        for at, (key, kind) in enumerate(self._kinds):
            if not isinstance(kind, int):
                values = list(map(attrgetter(f"f{at}"), records))
                if kind is msgspec.Raw:
                    values = list(map(bytes, values))
                    if _most_brackets(values) >= limits.NESTING - 1:
                        check_nesting(piece, file)
                columns[key] = values if hasattr(kind, "entry") else as_values(values)
                deque(map(setattr, records, repeat(f"f{at}"), repeat(None)), maxlen=0)
        packed = msgspec.msgpack.encode(records)
        start = len(packed) - len(records) * self._size
        for (key, kind), offset in zip(self._kinds, self._first_floats, strict=True):
            if isinstance(kind, int):
                rows = np.ndarray((len(records), kind or 1), ">f8", packed, start + offset, (self._size, 9))
                columns[key] = rows if kind else rows[:, 0]
        return {key: columns[key] for key, _ in self._kinds}, len(records)


_layout = lru_cache(maxsize=64)(_Layout)


def _type_of(kind: Any) -> Any:
    if isinstance(kind, int):
        return tuple[(float,) * kind] if kind else _Exact  # type: ignore[misc]
    return Any if kind is object else getattr(kind, "entry", kind)


def _most_brackets(values: list[bytes]) -> int:
    """A bound on the depth of any one value."""
    return sum(max(map(bytes.count, values, repeat(opening))) for opening in (b"[", b"{"))


def _kind(value: Any) -> int | type:
    """0 for a number, the length of a list of numbers, or else a type."""
    if type(value) in (int, float):
        return 0
    if isinstance(value, list) and 0 < len(value) < _LONGEST_ROW and {*map(type, value)} <= {int, float}:
        return len(value)
    return str if isinstance(value, str) else object
