"""Bytes to text, whichever way an editor or a spreadsheet saved them."""

from __future__ import annotations

import re
from collections.abc import Sequence

from metrics.messages import InputError, Message, Notice, Settings

_USUAL = ("gb2312", "windows-1252", "gb18030")


def to_utf8(data: bytes, file: str, encoding: str | None = None) -> tuple[bytes, Notice | None]:
    """The text as UTF-8 without a mark, and a notice where its encoding had to be guessed."""
    if data.endswith(b"\0\0\0\0"):
        raise InputError(
            Message("It is damaged: it ends in zero bytes, as a file does after a crash."),
            Message("Write or copy it again."),
            file=file,
        )
    if data.isascii() and b"\0" not in data and not data.endswith(b"\x1a"):
        return data, None
    from bs4.dammit import EncodingDetector

    stated = [name for name in (encoding, EncodingDetector.find_declared_encoding(data)) if name]
    # An encoding of one byte a character fits any bytes, so valid UTF-8 counts before it.
    is_wide = encoding is not None and bool("中".encode(encoding, errors="ignore"))
    first = str(encoding) if is_wide else "utf-16-le" if data[1:2] == b"\0" else "utf-8"
    text, notice = decode(data, file, [first, "utf-8", *stated])
    # Old Windows tools end a file with Ctrl-Z, and joined files keep each one's mark.
    text = text.rstrip("\x1a").replace("\ufeff", "")
    if "\0" in text:
        raise InputError(
            Message("It is not a text file."), Message("Save it as CSV, JSON or plain text."), file=file
        )
    return text.encode(errors="replace"), notice


def decode(data: bytes, file: str, stated: Sequence[str]) -> tuple[str, Notice | None]:
    """In the first encoding that fits: that of a byte-order mark, a stated one, or a usual one."""
    from bs4.dammit import UnicodeDammit

    read = UnicodeDammit(data, user_encodings=[*stated, *_USUAL])
    text, used = read.unicode_markup or "", read.original_encoding or ""
    if used.startswith("utf") or used in map(str.lower, stated):
        return text, None
    word = re.search(r"[\w.-]{0,15}[^\0-\x7f][\w.-]{0,15}", text)
    return text, Notice(
        "encoding_guessed",
        "{file} is not UTF-8, and is read as {encoding}, which gives “{name}”. If that is garbled, set the "
        "encoding (--encoding).",
        file=file,
        encoding=used,
        name=word[0] if word else "",
    )


def check_encoding(name: str | None) -> None:
    try:
        b" ".decode(name or "utf-8", errors="ignore")
    except (LookupError, ValueError):
        raise InputError(
            Message("“{value}” is not a value of {option}.", value=str(name), option=Settings("encoding")),
            Message("Give a name such as utf-8, gbk, big5, shift_jis, cp1251 or cp437."),
        ) from None


def split_lines(text: str) -> list[str]:
    """Split at the three line endings only: `str.splitlines` also breaks at characters in names."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def line(number: int) -> Message:
    """A place in a text file, for an `InputError`."""
    return Message("line {number}", number=number)
