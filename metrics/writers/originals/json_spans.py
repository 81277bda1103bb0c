"""Where each value lies in a JSON text, so that one can change and the rest keep their spelling."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping, Set
from functools import cached_property
from typing import Any

from metrics.writers.originals.text_files import TextFile

_GAP = re.compile(r"[\s\ufeff,:]*")
_decode = json.JSONDecoder().raw_decode


class JsonSpan:
    """The text has been read before, so it is valid."""

    def __init__(self, file: TextFile, start: int, end: int) -> None:
        self.file, self.start, self.end = file, start, end

    @classmethod
    def root(cls, file: TextFile) -> JsonSpan:
        return cls(file, len(file.text) - len(file.text.lstrip()), len(file.text.rstrip()))

    @cached_property
    def value(self) -> Any:
        return _decode(self.file.text, self.start)[0]

    @cached_property
    def items(self) -> list[JsonSpan]:
        """A list's entries. An object's keys and values in turn."""
        return list(self._inner()) if self.file.text[self.start] in "[{" else []

    @cached_property
    def members(self) -> dict[str, JsonSpan]:
        pairs = zip(self.items[::2], self.items[1::2], strict=False)
        return {key.value: value for key, value in pairs} if self.file.text[self.start] == "{" else {}

    def set(self, value: Any) -> None:
        """A list of the same length keeps its layout, and an equal value its spelling."""
        if isinstance(value, list) and isinstance(self.value, list) and len(value) == len(self.value):
            for item, each in zip(self.items, value, strict=True):
                item.set(each)
        elif value != self.value:
            self.file.replace(self.start, self.end, self._text_of(value, self.file.space_before(self.start)))

    def update(self, values: Mapping[str, Any]) -> None:
        """Of an object that has members."""
        for key, value in values.items():
            if key in self.members:
                self.members[key].set(value)
            else:
                space = self.file.space_before(self.items[-2].start)
                self.file.insert(self.items[-1].end, f',{space}"{key}": {self._text_of(value, "")}')

    def edit_list(self, removed: Set[int], added: list[Any]) -> None:
        """Remove the entries at these places, and append values in the layout of the others."""
        items, file = self.items, self.file
        last = max(set(range(len(items))) - removed, default=None)
        for at in removed:
            # An entry goes with the comma after it, or at the end of the list with the one before it.
            if last is not None and at > last:
                file.replace(items[at - 1].end, items[at].end, "")
            else:
                file.replace(items[at].start, items[at + 1].start if items[at + 1 :] else items[at].end, "")
        space = file.space_before(items[-1].start) if items else ""
        texts = [self._text_of(each, space, items[-1] if items else None) for each in added]
        if texts:
            text = f",{space}" * (last is not None) + f",{space}".join(texts)
            file.insert(items[-1].end if items else self.start + 1, text)

    def _text_of(self, value: Any, space: str, like: JsonSpan | None = None) -> str:
        """`space` is what stands before it, and `like` a neighbour whose layout it takes."""
        like, newline = like or self, self.file.newline
        margin = re.split("[\r\n]", space)[-1]
        first = self.file.space_before(like.items[0].start) if like.items else ""
        step = (
            re.split("[\r\n]", first)[-1].removeprefix(margin)
            if newline in first and newline in space
            else None
        )
        is_spaced = '": ' in self.file.text[:4096]
        text = json.dumps(
            value,
            indent=step,
            separators=("," + " " * (is_spaced and step is None), ":" + " " * is_spaced),
            ensure_ascii=self.file.text.isascii() or not self.file.encoding.startswith("utf"),
        )
        return text.replace("\n", newline + margin)

    def _inner(self) -> Iterator[JsonSpan]:
        text, end = self.file.text, self.start + 1
        while text[start := _GAP.match(text, end).end()] not in "]}":  # type: ignore[union-attr]
            end = _decode(text, start)[1]
            yield JsonSpan(self.file, start, end)
