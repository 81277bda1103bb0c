"""Where each element lies in an XML text, so that one can change and the rest keep their spelling."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from html import unescape
from xml.etree.ElementTree import Element, indent, tostring
from xml.sax.saxutils import escape, quoteattr

from metrics.writers.originals.text_files import TextFile

_MARKUP = re.compile(
    r"""<!--.*?-->|<!\[CDATA\[.*?\]\]>|<\?.*?\?>|<![^>]*>|<(/?)([^\s/>]+)(?:[^>"']++|"[^"]*"|'[^']*')*+>""",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(r"""\s+([^\s=]+)\s*=\s*("[^"]*"|'[^']*')""")


@dataclass(eq=False)
class XmlSpan:
    """The text has been read before, so it is well formed and declares no entities."""

    file: TextFile
    tag: str
    start: int
    inner_start: int
    inner_end: int = 0
    end: int = 0
    children: list[XmlSpan] = field(default_factory=list)

    @classmethod
    def root(cls, file: TextFile) -> XmlSpan:
        opened = [cls(file, "", 0, 0)]
        for found in _MARKUP.finditer(file.text):
            if found[2] and not found[1]:
                opened.append(cls(file, found[2].rpartition(":")[2], *found.span()))
                opened[-2].children.append(opened[-1])
            if found[1] or (found[2] and found[0].endswith("/>")):
                closed = opened.pop()
                closed.inner_end, closed.end = found.start() if found[1] else found.end(), found.end()
        return opened[0].children[0]

    def all(self, path: str) -> list[XmlSpan]:
        tag, _, rest = path.partition("/")
        found = [child for child in self.children if tag in (child.tag, "*")]
        return [each for child in found for each in child.all(rest)] if rest else found

    def find(self, path: str) -> XmlSpan | None:
        return next(iter(self.all(path)), None)

    @property
    def inner(self) -> str:
        """As it is written."""
        return self.file.text[self.inner_start : self.inner_end]

    def text(self, path: str = "") -> str:
        found = self.find(path) if path else self
        inner = found.inner.strip() if found else ""
        return inner[9:-3] if inner.startswith("<![CDATA[") else unescape(inner)

    def get(self, name: str) -> str | None:
        return unescape(self._attributes[name][2][1:-1]) if name in self._attributes else None

    def set_inner(self, markup: str) -> None:
        if self.inner_end == self.end:
            self.file.replace(self.end - 2, self.end, f">{markup}</{self.tag}>")
        else:
            self.file.replace(self.inner_start, self.inner_end, markup)

    def set_text(self, text: str) -> None:
        self.set_inner(escape(text))

    def update(self, values: Mapping[str, object]) -> None:
        """Set attributes. None removes one."""
        for name, value in values.items():
            old = self._attributes.get(name)
            if old and value is None:
                self.file.replace(*old.span(), "")
            elif old and self.get(name) != str(value):
                self.file.replace(*old.span(2), quoteattr(str(value)))
            elif not old and value is not None:
                end = max((each.end() for each in self._attributes.values()), default=self._name_end)
                self.file.replace(end, end, self._added(name, value))

    def rename(self, tag: str) -> None:
        self.file.replace(self.start + 1, self._name_end, tag)
        if self.inner_end < self.end:
            self.file.replace(self.inner_end, self.end, f"</{tag}>")

    def remove(self) -> None:
        self.file.replace(self.start - len(self.file.space_before(self.start)), self.end, "")

    def append(self, element: Element) -> None:
        """Indented as its neighbours are."""
        own, newline = self.file.space_before(self.start), self.file.newline
        closing = self.file.space_before(self.inner_end) if self.inner_end < self.end else ""
        step = re.search(r"[\r\n]([ \t]+)<", self.file.text)
        margin = re.split("[\r\n]", own)[-1]
        if self.children:
            space = self.file.space_before(self.children[-1].start)
        else:
            space = newline + margin + step[1] if step else ""
        if newline in space:
            indent(element, step[1] if step else "")
        markup = space + tostring(element, "unicode").replace("\n", newline + re.split("[\r\n]", space)[-1])
        if self.inner_end < self.end:
            self.file.insert(self.inner_end - len(closing), markup)
        else:
            self._appended.append(markup)
            self.set_inner("".join(self._appended) + (newline + margin) * bool(space))

    def _added(self, name: str, value: object) -> str:
        self._new[name] = f" {name}={quoteattr(str(value))}"
        return "".join(self._new.values())

    def __post_init__(self) -> None:
        self._appended: list[str] = []
        self._new: dict[str, str] = {}

    @property
    def _name_end(self) -> int:
        return self.file.text.index(self.tag, self.start) + len(self.tag)

    @cached_property
    def _attributes(self) -> dict[str, re.Match[str]]:
        return {each[1]: each for each in _ATTRIBUTE.finditer(self.file.text, self.start, self.inner_start)}
