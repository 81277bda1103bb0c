"""Dataclasses as JSON with blobs, and back, by their fields' types. Nothing that is read here is run."""

from __future__ import annotations

import hashlib
import io
import json
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass
from functools import cache, partial
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

import msgspec
import numpy as np

from metrics.core.arrays import as_values
from metrics.messages import InputError, Notice
from metrics.options import Options, option_named
from metrics.project.naming import short_name
from metrics.project.saved.messages import message_from, message_json
from metrics.project.task import require
from metrics.readers.files import limits
from metrics.readers.files.file import File
from metrics.readers.files.sources import Upload

FileRecord = dict[str, Any]
"""A file's `path`, and its `size` and `sha256` unless it is left out."""
_LARGEST_INLINE = 2048
"""The bytes of JSON. A larger field is a blob of its own, so that what two parts share is stored once."""


def to_json(value: Any) -> bytes:
    """With Python's NaN, which must come back as it was."""
    return json.dumps(value, separators=(",", ":"), default=_plain).encode()


class Writer:
    """For a file that goes to other people. A store overrides what it may keep beyond that."""

    is_private = False

    def __init__(self) -> None:
        self.blobs: dict[str, bytes] = {}
        self._photos: dict[tuple[str, int], FileRecord] = {}
        self._written: dict[int, tuple[Any, Any]] = {}

    def keep_photos(self, photos: Iterable[File]) -> None:
        """Any other is left out, and so is one that can no longer be read."""
        total = 0
        for photo in photos:
            limits.check_bytes(total := total + photo.size, "project")
            with suppress(InputError):
                self._photos[photo.path, photo.size] = self.file(photo)

    def photo(self, photo: File) -> FileRecord | None:
        return self._photos.get((photo.path, photo.size))

    def file(self, file: File, digest: str | None = None) -> FileRecord:
        """`digest` is the one that its bytes had when they were read, where that is known."""
        if digest is None or not self.has(digest):
            digest = self.blob(file.read())
        return {"path": file.path, "size": file.size, "sha256": digest}

    def mask(self, mask: File) -> FileRecord:
        """One that can no longer be read keeps its place, since its counts are saved all the same."""
        with suppress(InputError):
            return self.file(mask, mask.known_digest) | {"input": True}
        return {"path": mask.path, "input": True}

    def has(self, digest: str) -> bool:
        return digest in self.blobs

    def blob(self, data: bytes) -> str:
        digest = hashlib.sha256(data).hexdigest()
        self.blobs[digest] = data
        return digest

    def value(self, value: Any, kind: Any) -> Any:
        kind = _without_none(kind)
        if value is None or _is_plain(kind):
            return value
        if _dtype_of(kind):
            return self._column(value)
        if kind is Notice:
            return message_json(value)
        if kind is Options:
            return self.options(value.given)
        if kind is File:
            return self.mask(value) if value.is_input else self.photo(value)
        if is_dataclass(kind):
            return self._record(value, kind)
        if isinstance(value, Mapping):
            return [(key, self.value(each, get_args(kind)[1])) for key, each in value.items()]
        inner = get_args(kind)[0]
        return [saved for each in value if (saved := self.value(each, inner)) is not None]

    def stored(self, value: Any, kind: Any) -> str:
        """The digest of a blob that holds the value."""
        return self.blob(to_json(self.value(value, kind)))

    def options(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """An option that names a file holds that file, or its contents."""
        return {name: self._option(name, value) for name, value in given.items()}

    def _option(self, name: str, value: Any) -> Any:
        holds = _holds(name)
        if holds and isinstance(value, Upload):
            return {"name": short_name(value.name), "sha256": self.blob(value.data)}
        return {"holds": self.stored(value, holds)} if holds else value

    def _record(self, value: Any, kind: Any) -> dict[str, Any]:
        if id(value) not in self._written:
            record: dict[str, Any] = {}
            for name, inner in _fields_of(kind).items():
                saved = self.value(getattr(value, name), inner)
                text = to_json(saved)
                record |= {name: saved} if len(text) <= _LARGEST_INLINE else {f"@{name}": self.blob(text)}
            self._written[id(value)] = value, record  # The value is held, so that its id is not used again.
        return self._written[id(value)][1]

    def _column(self, column: Any) -> dict[str, Any]:
        values = np.asarray(column)
        if values.dtype != object:
            dtype = values.dtype.newbyteorder("<")
            data = values.astype(dtype, copy=False).tobytes()
            return {"dtype": dtype.str, "shape": values.shape, "sha256": self.blob(data)}
        # Masks are held as JSON until they are needed, and stay so.
        if any(isinstance(each, bytes | msgspec.Raw) for each in values):
            cells = (
                bytes(each) if isinstance(each, bytes | msgspec.Raw) else to_json(each) for each in values
            )
            return {"dtype": "json-text", "sha256": self.blob(b"[" + b",".join(cells) + b"]")}
        return {"dtype": "json", "sha256": self.blob(to_json(values.tolist()))}


class Reader:
    """It raises ValueError, TypeError or LookupError for what does not have the type that is asked for."""

    def __init__(self, fetch: Callable[[str], bytes]) -> None:
        """`fetch` gives the blob with a digest."""
        self._fetch = fetch
        self._read: dict[tuple[bytes, Any], Any] = {}

    @property
    def has_photos(self) -> bool:
        return any(kind is File and not each.is_input for (_, kind), each in self._read.items())

    def blob(self, digest: str) -> bytes:
        data = self._fetch(digest)
        require(hashlib.sha256(data).hexdigest() == digest)
        return data

    def file(self, saved: FileRecord, name: str = "") -> File:
        """Its bytes are fetched when they are read. One that was left out is empty."""
        path, size, digest = msgspec.convert(
            (saved["path"], saved.get("size", 0), saved.get("sha256")), tuple[str, int, str | None]
        )
        fetch = partial(_opened, partial(Reader(self._fetch).blob, digest)) if digest else io.BytesIO
        return File(path, name or path, size, fetch, known_digest=digest, is_input="input" in saved)

    def value(self, saved: Any, kind: Any) -> Any:
        if _is_plain(kind):
            return msgspec.convert(saved, kind)
        if saved is None and NoneType in get_args(kind):
            return None
        kind = _without_none(kind)
        if _dtype_of(kind):
            return self._once(saved, kind, lambda: self._column(saved, _dtype_of(kind)))
        if kind is Notice:
            return message_from(saved)
        if kind is Options:
            return Options(**self.options(saved))
        if kind is File:
            return self._once(saved, kind, lambda: self.file(saved))
        if is_dataclass(kind):
            return self._once(saved, kind, lambda: self._record(saved, kind))
        if issubclass(get_origin(kind), Mapping):
            keys, values = get_args(kind)
            return {msgspec.convert(key, keys): self.value(each, values) for key, each in saved}
        return tuple(self.value(each, get_args(kind)[0]) for each in saved)

    def stored(self, digest: str, kind: Any) -> Any:
        return self._once(digest, kind, lambda: self.value(json.loads(self.blob(digest)), kind))

    def options(self, saved: Mapping[str, Any]) -> dict[str, Any]:
        """None can name a path on this machine."""
        return Options(**{name: self._option(name, value) for name, value in saved.items()}).given

    def _option(self, name: str, saved: Any) -> Any:
        if not (holds := _holds(name)):
            return saved
        if "name" in saved:
            return Upload(msgspec.convert(saved["name"], str), self.blob(saved["sha256"]))
        return self.stored(saved["holds"], holds)

    def _once(self, saved: Any, kind: Any, read: Callable[[], Any]) -> Any:
        """What was one object when it was saved is one again."""
        key = to_json(saved), kind
        if key not in self._read:
            self._read[key] = read()
        return self._read[key]

    def _record(self, saved: Mapping[str, Any], kind: Any) -> Any:
        kinds = _fields_of(kind)
        inline = {name: self.value(value, kinds[name]) for name, value in saved.items() if name[0] != "@"}
        apart = {
            name[1:]: self.stored(value, kinds[name[1:]]) for name, value in saved.items() if name[0] == "@"
        }
        return kind(**inline, **apart)

    def _column(self, saved: Mapping[str, Any], dtype: Any) -> np.ndarray:
        data = self.blob(saved["sha256"])
        if saved["dtype"] == "json-text":
            column = as_values([*map(bytes, msgspec.json.decode(data, type=list[msgspec.Raw]))])
        elif saved["dtype"] == "json":
            column = as_values(msgspec.convert(json.loads(data), list))
        else:
            column = np.frombuffer(bytearray(data), np.dtype(str(saved["dtype"]))).reshape(saved["shape"])
        require(column.ndim and (dtype is Any or np.issubdtype(column.dtype, dtype)))
        return column


def _opened(fetch: Callable[[], bytes]) -> io.BytesIO:
    try:
        return io.BytesIO(fetch())
    except LookupError:
        raise OSError("it is missing from the project") from None


def _plain(value: Any) -> Any:
    return (
        dict(value)
        if isinstance(value, Mapping)
        else value.tolist()
        if hasattr(value, "tolist")
        else str(value)
    )


def _holds(option: str) -> Any:
    row = option_named(option)
    return row and row.kind.holds


@cache
def _fields_of(kind: Any) -> dict[str, Any]:
    """Those that are not `derived`, which their class makes again when it needs them."""
    hints = get_type_hints(kind)
    return {
        each.name: hints[each.name] for each in fields(kind) if each.init and not each.metadata.get("derived")
    }


def _without_none(kind: Any) -> Any:
    """Of a union, the first choice: a column that has a packed form too comes back as an array."""
    if get_origin(kind) not in (Union, UnionType) or _is_plain(kind):
        return kind
    return next(each for each in get_args(kind) if each is not NoneType)


def _dtype_of(kind: Any) -> Any:
    """None where the kind is no NumPy array."""
    if get_origin(kind) is not np.ndarray:
        return None
    (scalar,) = get_args(get_args(kind)[1])
    return get_origin(scalar) or scalar


@cache
def _is_plain(kind: Any) -> bool:
    """Whether JSON holds it as it is. JSON's keys are text, so a mapping with other keys is not."""
    if kind in (Notice, Options, File) or is_dataclass(kind) or get_origin(kind) is np.ndarray:
        return False
    has_other_keys = get_origin(kind) in (dict, Mapping) and get_args(kind)[0] is not str
    return not has_other_keys and all(map(_is_plain, get_args(kind)))
