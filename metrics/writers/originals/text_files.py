"""A file's text, changed in place and written back in its own encoding."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from metrics.messages import InputError, Message
from metrics.readers.files.file import File


class TextFile:
    """Edits name places in `text` as it was read, so none disturbs another."""

    def __init__(self, text: str = "", encoding: str = "utf-8") -> None:
        self._mark = "\ufeff" * text.startswith("\ufeff")
        self.text = text.removeprefix("\ufeff").rstrip("\x1a")
        self._end = text[len(self._mark) + len(self.text) :]
        self.encoding = encoding
        self.edits: dict[tuple[int, int], str] = {}

    @classmethod
    def of(cls, file: File, data: bytes) -> TextFile:
        """In the encoding that gives what the readers saw."""
        from bs4.dammit import EncodingDetector

        seen = file.utf8(data).decode()
        marked = EncodingDetector.strip_byte_order_mark(data)[1]
        guessed = str(file.notice.values["encoding"]) if file.notice else None
        declared = EncodingDetector.find_declared_encoding(data)
        for encoding in filter(None, (marked, "utf-8", file.encoding, declared, guessed)):
            with suppress(UnicodeError, LookupError):
                text = data.decode(encoding)
                if text.replace("\ufeff", "").rstrip("\x1a") == seen and text.encode(encoding) == data:
                    return cls(text, encoding)
        raise InputError(
            Message("Its text cannot be written back as it was."),
            Message("Save it as UTF-8 and add it again, or convert the truth to another format."),
            file=file.name,
        )

    @cached_property
    def newline(self) -> str:
        found = re.search(r"\r\n|\r|\n", self.text)
        return found[0] if found else "\n"

    def replace(self, start: int, end: int, text: str) -> None:
        self.edits[start, end] = text

    def insert(self, at: int, text: str) -> None:
        self.edits[at, at] = self.edits.get((at, at), "") + text

    def space_before(self, at: int) -> str:
        start = at
        while start and self.text[start - 1].isspace():
            start -= 1
        return self.text[start:at]

    def edited(self) -> str:
        parts, start = [], 0
        # An edit inside a part that is replaced as a whole has no effect.
        for first, last in sorted(self.edits, key=lambda span: (span[0], span[0] < span[1], -span[1])):
            if start <= first:
                parts += [self.text[start:first], self.edits[first, last]]
                start = last
        return "".join([*parts, self.text[start:]])

    def encoded(self) -> bytes:
        return (self._mark + self.edited() + self._end).encode(self.encoding, "xmlcharrefreplace")


def spelled(numbers: Sequence[float], like: Sequence[str], *, are_fractions: bool) -> list[str]:
    """With the decimals of the file's own numbers: a parser that has only met whole ones may need them."""
    if are_fractions:
        decimals = 6
    elif all(re.fullmatch(r"\s*[+-]?\d+\s*", each) for each in like):
        decimals = 0
    else:
        decimals = 2
    texts = (f"{round(float(each), decimals) + 0.0:.{decimals}f}" for each in numbers)
    return [text.replace(".", "," if any("," in each for each in like) else ".") for text in texts]
