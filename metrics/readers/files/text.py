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
    notice = None
    if not data.isascii() or b"\0" in data:  # ASCII is UTF-8 already.
        from bs4.dammit import EncodingDetector

        stated = [name for name in (encoding, EncodingDetector.find_declared_encoding(data)) if name]
        # An encoding of one byte a character fits any bytes, so valid UTF-8 counts before it.
        is_multibyte = encoding and "中".encode(encoding, errors="ignore")
        text, notice = decode(data, file, [*stated, "utf-8"] if is_multibyte else ["utf-8", *stated])
        data = text.replace("\ufeff", "").encode(errors="replace")  # Joined files keep each one's mark.
        if "\0" in text:
            raise InputError(
                Message("It is not a text file, or it is UTF-16 without a byte-order mark."),
                Message(
                    "Save it as CSV, JSON or plain text in UTF-8, or set {option}.",
                    option=Settings({"encoding": "utf-16-le"}),
                ),
                file=file,
            )
    return data.rstrip(b"\x1a"), notice  # Windows' `copy` ends a file with Ctrl-Z.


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
