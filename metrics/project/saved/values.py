"""Columns as Parquet and messages as JSON, and back."""

from __future__ import annotations

import io
import json
import math
import re
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa

from metrics.core.arrays import Values, as_values
from metrics.messages import Message, Notice, Settings, TextFilter, rebuilt_message
from metrics.readers.files.file import File
from metrics.readers.files.json_text import load_json
from metrics.readers.tables.parquet import read_parquet

_PLAIN_FIELDS = re.compile(r"(?:[^{}]|\{\w+(?::,?(?:\.\d)?[%fgd]?)?\})*")


class Tables:
    """The Parquet members of one file. A column of mixed values is stored as JSON text."""

    def __init__(self, files: Iterable[File] = ()) -> None:
        self.files = {file.path: file for file in files}
        self.written: dict[str, bytes] = {}

    def write(self, columns: Mapping[str, Any]) -> str:
        import pyarrow.parquet as pq

        arrays, about = {}, {}
        for name, column in columns.items():
            if column is None:
                continue
            values = np.asarray(column)
            about[name] = json.dumps("json" if values.dtype == object else values.shape[1:])
            if values.dtype == object:
                arrays[name] = pa.array(map(_json_text, values), pa.large_string(), size=len(values))
            elif values.ndim > 1:
                arrays[name] = pa.FixedSizeListArray.from_arrays(values.ravel(), math.prod(values.shape[1:]))
            else:
                arrays[name] = pa.array(values)
        name, sink = f"table-{len(self.written)}.parquet", io.BytesIO()
        pq.write_table(pa.table(arrays, metadata=about), sink, compression="zstd")
        self.written[name] = sink.getvalue()
        return name

    def read(self, name: str, *, undecoded: Container[str] = ()) -> dict[str, Any]:
        table = read_parquet(self.files[name])
        columns: dict[str, Any] = {}
        for heading, chunks in zip(table.column_names, table.columns, strict=True):
            column, shape = chunks.combine_chunks(), json.loads(table.schema.metadata[heading.encode()])
            if shape == "json":
                texts = [text.encode() for text in column.to_pylist()]
                whole = load_json(b"[" + b",".join(texts) + b"]", name)
                columns[heading] = as_values(texts if heading in undecoded else whole)
            else:
                columns[heading] = np.array(column.flatten() if shape else column).reshape(
                    len(column), *shape
                )
            require(len(columns[heading]) == table.num_rows)
        return columns


def _json_text(value: Any) -> bytes:
    return value if isinstance(value, bytes) else msgspec.json.encode(value, enc_hook=plain_value)


def plain_value(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)


def require(holds: object) -> None:
    if not holds:
        raise ValueError("its parts do not fit together")


def are_codes_of(codes: Any, count: int, lowest: int = 0) -> bool:
    return bool(codes.dtype.kind == "i" and codes.ndim == 1 and ((codes >= lowest) & (codes < count)).all())


def prefixed(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {f"field:{name}": values for name, values in fields.items()}


def fields_in(columns: Mapping[str, Any]) -> dict[str, Values]:
    return {name[6:]: as_values(values) for name, values in columns.items() if name.startswith("field:")}


class SavedNotice(Notice):
    """Its template comes from a file, so all of it is users' text."""

    def render(self, translate: TextFilter = str, escape: TextFilter = str) -> str:
        return escape(super().render(translate))


def notice_json(message: Any) -> Any:
    if isinstance(message, Settings):
        return {"settings": message.choices}
    if not isinstance(message, Message):
        return message
    values = {name: notice_json(value) for name, value in message.values.items()}
    return {"template": message.template, "values": values, "code": getattr(message, "code", None)}


def notices_from(saved: Sequence[Any]) -> tuple[Notice, ...]:
    messages = [(str(each["code"]), _message(each)) for each in saved]
    notices = tuple(SavedNotice(code, message.template, **message.values) for code, message in messages)
    require(all(notice.render() for notice in notices))
    return notices


def _message(saved: Any) -> Any:
    if not isinstance(saved, dict):
        require(not isinstance(saved, list))
        return saved
    if "settings" in saved:
        return Settings(*saved["settings"])
    require(_PLAIN_FIELDS.fullmatch(saved["template"]))
    return rebuilt_message(
        saved["template"], {name: _message(value) for name, value in saved["values"].items()}
    )
