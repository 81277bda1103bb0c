"""XML with a bound on nesting, no entities, and tags without their namespace."""

from __future__ import annotations

from typing import Any
from xml.etree.ElementTree import Element, ParseError, TreeBuilder

from metrics.messages import InputError, Message, place
from metrics.readers.files import limits


class _BoundedTree(TreeBuilder):
    depth, file = 0, ""

    def start(self, tag: Any, attributes: Any, /) -> Element:
        self.depth += 1
        if self.depth > limits.NESTING:
            raise limits.too_deep(self.file)
        return super().start(tag.rpartition("}")[2], attributes)

    def end(self, tag: str, /) -> Element:
        self.depth -= 1
        return super().end(tag.rpartition("}")[2])


class _RootFound(Exception):
    """Stops the parser at the first tag, which is its argument."""


class _RootOnly(TreeBuilder):
    def start(self, tag: Any, attributes: Any, /) -> Element:
        raise _RootFound(tag.rpartition("}")[2])


def load_xml(data: bytes, file: str) -> Element:
    """`data` is UTF-8, whatever it declares: expat itself reads neither GBK nor Shift JIS."""
    tree = _BoundedTree()
    tree.file = file
    return _parse(data, file, tree)


def root_tag(data: bytes, file: str) -> str:
    try:
        return _parse(data, file, _RootOnly()).tag
    except _RootFound as found:
        return str(found).lower()


def _parse(data: bytes, file: str, tree: TreeBuilder) -> Element:
    from defusedxml import DefusedXmlException
    from defusedxml.ElementTree import DefusedXMLParser

    parser = DefusedXMLParser(target=tree, encoding="utf-8")
    try:
        parser.feed(data.lstrip())
        root: Element = parser.close()
    except DefusedXmlException:
        raise InputError(
            Message("It declares XML entities, which are never expanded."),
            Message("Remove its DOCTYPE, or export it again."),
            file=file,
        ) from None
    except ParseError as error:
        raise InputError(
            Message("It is not valid XML ({reason}).", reason=str(error).partition(":")[0]),
            Message("Export it again; it may have been cut short or edited by hand."),
            file=file,
            place=place("line", error.position[0]),
        ) from None
    return root
