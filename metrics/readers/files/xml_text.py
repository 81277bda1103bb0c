"""XML with a bound on nesting, no entities, and tags without their namespace."""

from __future__ import annotations

import re
from typing import Any
from xml.etree.ElementTree import Element, ParseError, TreeBuilder

from metrics.messages import InputError, Message
from metrics.readers.files import limits
from metrics.readers.files.text import line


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


def load_xml(text: str, file: str) -> Element:
    from defusedxml import DefusedXmlException
    from defusedxml.ElementTree import DefusedXMLParser

    tree = _BoundedTree()
    tree.file = file
    parser = DefusedXMLParser(target=tree)
    try:
        parser.feed(text.lstrip())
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
            place=line(error.position[0]),
        ) from None
    return root


def root_tag(start: str) -> str | None:
    found = re.match(r"\s*(?:<\?[^>]*>\s*)?<([A-Za-z_][\w.-]*)[\s>/]", start)
    return found[1].lower() if found else None
