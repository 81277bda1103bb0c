"""JSON decoding with a bound on nesting and errors that name the line."""

from __future__ import annotations

import ast
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import msgspec
import numpy as np

from metrics.messages import InputError, Message, place
from metrics.readers.files import limits

_NOT_STRUCTURE = bytes(set(range(256)) - set(b'[]{}"'))
_STEP = np.zeros(256, dtype=np.int8)
_STEP[list(b"[{")] = 1
_STEP[list(b"]}")] = -1
_CHUNK = 1 << 22
_COMMENT_STARTS = (b"#", b"//")
_COMMENT_LINES = rb"(?:\s*+(?:#|//)[^\r\n]*+)*+"
_RECORD_START = re.compile(_COMMENT_LINES + rb'\s*+(\{)\s*+"|\s*+\[\s*+\{')
_BEFORE_FIRST_VALUE = re.compile(_COMMENT_LINES + rb"\s*+\[?\s*+")
_ANOTHER_LINE = re.compile(rb"\s*+[{#/]")


def check_nesting(data: bytes, file: str) -> None:
    if data.count(b"[", 0, _CHUNK) + data.count(b"{", 0, _CHUNK) <= limits.NESTING and len(data) <= _CHUNK:
        return
    if b'\\"' in data:
        data = data.replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = np.frombuffer(data.translate(None, _NOT_STRUCTURE).replace(b'""', b""), dtype=np.uint8)
    depth, in_string = 0, False
    for start in range(0, len(marks), _CHUNK):
        chunk = marks[start : start + _CHUNK]
        quoted = np.logical_xor.accumulate(chunk == ord('"')) ^ in_string
        depths = depth + np.cumsum(_STEP[chunk] * ~quoted, dtype=np.int32)
        if depths.max() > limits.NESTING:
            raise limits.too_deep(file)
        depth, in_string = int(depths[-1]), bool(quoted[-1])


def load_json(data: bytes, file: str) -> Any:
    check_nesting(data, file)
    return _decode(data, file, 1)


def _decode(data: bytes, file: str, first_line: int) -> Any:
    """msgspec refuses the NaN that Python writes. It is let through, for the caller to refuse by record."""
    try:
        return msgspec.json.decode(data)
    except (msgspec.DecodeError, UnicodeError):
        pass
    try:
        value = json.loads(data)
        json.dumps(value, ensure_ascii=False).encode()  # Half a surrogate pair cannot be shown or saved.
    except ValueError as error:
        raise InputError(
            Message(
                "It is not valid JSON ({reason}).", reason=getattr(error, "msg", None) or str(error)[:80]
            ),
            Message("Export it again; it may have been cut short or edited by hand."),
            file=file,
            place=place("line", first_line - 1 + getattr(error, "lineno", 1)),
        ) from None
    return value


def load_json_lines(data: bytes, file: str) -> dict[int, Any]:
    """The value on each line that has one, by line number."""
    check_nesting(data, file)
    limits.check_rows(data.count(b"\n"), file)
    return {
        number: _decode(text, file, number)
        for number, text in enumerate(map(bytes.strip, data.splitlines()), 1)
        if text and not text.startswith(_COMMENT_STARTS)
    }


def load_members(data: bytes, file: str) -> Mapping[str, Any]:
    """The JSON of each member of an object, not yet decoded. Any other value has no members."""
    try:
        return msgspec.json.decode(data, type=dict[str, msgspec.Raw])
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        value = load_json(data, file)
        members = value if isinstance(value, dict) else {}
        return {key: json.dumps(member).encode() for key, member in members.items()}


def is_json(data: bytes) -> bool:
    """Whether the text starts with an object or a list of objects."""
    return _RECORD_START.match(data) is not None


def is_json_lines(data: bytes) -> bool:
    """Whether the first object fills one line, and there are other objects or comments around it."""
    found = _RECORD_START.match(data)
    if found is None or (start := found.start(1)) < 0:
        return False
    end = min((at for mark in b"\r\n" if (at := data.find(mark, start)) > 0), default=len(data))
    has_others = data[:start].strip() or _ANOTHER_LINE.match(data, end)
    return bool(has_others) and data[start:end].rstrip().endswith(b"}")


def first_value(data: Any) -> Any:
    """The first entry of a JSON list, or the first of JSON Lines. None where there is no whole one."""
    start = _BEFORE_FIRST_VALUE.match(data).end()  # type: ignore[union-attr]
    for most in (1 << 12, 1 << 18, 1 << 24):
        head = bytes(memoryview(data)[start : start + most]).decode(errors="ignore")
        with suppress(ValueError, RecursionError):
            return json.JSONDecoder().raw_decode(head)[0]
    return None


def nested_value(cell: str) -> Any:
    """The list or mapping in a table's cell. Any other cell stays text.

    Label Studio writes such a cell as JSON, and pandas and Ultralytics write it as Python prints it.
    """
    if cell.startswith(("[", "{")):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return parse(cell)
    return cell
