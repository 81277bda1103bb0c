"""Bytes to text, whichever way an editor or a spreadsheet saved them."""

from __future__ import annotations

import codecs
import re

from metrics.messages import InputError, Message

__all__ = ["decode", "line", "split_lines"]

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_SAMPLE = 1 << 16


def decode(data: bytes, file: str | None = None) -> str:
    """Read UTF-8, UTF-16, UTF-32, GBK or Windows-1252, with or without a byte-order mark."""
    wide = _wide_encoding(data)
    text = data.decode(wide, errors="replace") if wide else decode_legacy(data)
    # Old Windows tools end a file with Ctrl-Z, and joined files keep each one's mark.
    text = text.rstrip("\x1a\x00").replace("\ufeff", "")
    if "\x00" in text:
        raise InputError(
            Message("It is not a text file."), Message("Save it as CSV, JSON or plain text."), file=file
        )
    return text


def as_utf8(data: bytes, file: str | None = None) -> bytes:
    """The same text as UTF-8 without a mark. Plain ASCII is returned as it is, with no copy."""
    if data.isascii() and b"\x00" not in data[:_SAMPLE] and not data.endswith((b"\x1a", b"\x00")):
        return data
    return decode(data, file).encode()


def split_lines(text: str) -> list[str]:
    """Split at the three line endings only: `str.splitlines` also breaks at characters in names."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def line(number: int) -> Message:
    """A place in a text file, for an `InputError`."""
    return Message("line {number}", number=number)


def decode_legacy(data: bytes) -> str:
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        pass
    sample = b"\n".join(
        re.findall(rb"[A-Za-z]?(?:[\x80-\xff]+[@-~]?)+[A-Za-z]?", data[: _SAMPLE * 64])[:2000]
    )
    if _looks_chinese(sample):
        return data.decode("gb18030", errors="replace")
    if re.search(rb"[\x80-\xff]{4}", sample):
        # Statistical detection is poor on a few accents or a few Chinese words, so it comes last.
        from charset_normalizer import from_bytes

        guess = from_bytes(sample).best()
        if guess is not None and not guess.encoding.startswith("utf"):
            return data.decode(guess.encoding, errors="replace")
    return data.decode("cp1252", errors="replace")


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    start = data[:400]
    even, odd = start[0::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) / 4 and min(even, odd) < len(start) / 16:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _looks_chinese(sample: bytes) -> bool:
    """An accent and the letter after it can form a GBK character, but a rare one, or one inside a word."""
    try:
        text = sample.decode("gb18030")
    except UnicodeDecodeError:
        return False
    wide = re.findall(r"[^\x00-\x7f]", text)
    common = sum(bool(character.encode("gb2312", errors="ignore")) for character in wide)
    inside_words = len(re.findall(r"(?<=[A-Za-z])[^\x00-\x7f](?=[a-z])", text))
    return common - inside_words > 0.7 * len(wide)
