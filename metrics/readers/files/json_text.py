"""JSON decoding with a bound on nesting and errors that name the line."""

from __future__ import annotations

import ast
import json
import re
from contextlib import suppress
from typing import Any

import msgspec
import numpy as np

from metrics.messages import InputError, Message
from metrics.readers.files import limits
from metrics.readers.files.text import line

_NOT_STRUCTURE = bytes(set(range(256)) - set(b'[]{}"'))
_STEP = np.zeros(256, dtype=np.int8)
_STEP[list(b"[{")] = 1
_STEP[list(b"]}")] = -1
_CHUNK = 1 << 22
_COMMENT = re.compile(rb"^[ \t]*(?:#|//)[^\r\n]*", re.MULTILINE)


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


def load_json(data: bytes, file: str, *, first_line: int = 1) -> Any:
    """Decode UTF-8 JSON. The NaN that Python writes is let through, for the caller to refuse by record."""
    check_nesting(data, file)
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
            place=line(first_line - 1 + getattr(error, "lineno", 1)),
        ) from None
    return value


def load_json_lines(data: bytes, file: str) -> dict[int, Any]:
    """The value on each line that has one, by line number."""
    check_nesting(data, file)
    limits.check_rows(data.count(b"\n"), file)
    decode = msgspec.json.Decoder().decode
    values = {}
    for number, text in enumerate(data.splitlines(), 1):
        if text.strip():
            try:
                values[number] = decode(text)
            except (msgspec.DecodeError, UnicodeError):
                values[number] = load_json(text, file, first_line=number)
    return values


def without_comments(data: bytes) -> bytes:
    """JSON Lines with its comment lines blanked, so that the others keep their numbers."""
    is_json = re.match(rb'\s*\{\s*"', _COMMENT.sub(b"", data[: 1 << 16]))
    has_comment = is_json and (_COMMENT.match(data) or re.search(rb"\n[ \t]*[#/]", data))
    return _COMMENT.sub(b"", data) if has_comment else data


def is_json_lines(data: bytes) -> bool:
    """Whether a line that is a whole object is followed by another object."""
    first, _, rest = data[: 1 << 20].lstrip().replace(b"\r", b"\n").partition(b"\n")
    return first.startswith(b"{") and first.rstrip().endswith(b"}") and rest.lstrip().startswith(b"{")


def first_value(data: Any) -> Any:
    """The first entry of a JSON list, or the first of JSON Lines. None where there is no whole one."""
    for most in (1 << 12, 1 << 18, 1 << 24):
        head = bytes(memoryview(data)[:most]).decode(errors="ignore").lstrip().removeprefix("[").lstrip()
        with suppress(ValueError, RecursionError):
            return json.JSONDecoder().raw_decode(head)[0]
    return None


def nested_value(cell: str) -> Any:
    """The list or mapping that JSON or Python wrote into a table's cell. Any other cell stays text."""
    if cell.startswith(("[", "{")):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return parse(cell)
    return cell
