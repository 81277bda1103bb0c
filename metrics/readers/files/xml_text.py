"""XML with a bound on nesting and no entities."""

from __future__ import annotations

import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from metrics.messages import InputError, Message
from metrics.readers.files import limits
from metrics.readers.files.sources import File
from metrics.readers.files.text import decode, line

_DECLARATION = re.compile(r"\A\s*<\?xml[^>]*>")
_CHUNK = 1 << 16


def load_xml(file: File) -> Element:
    # The declared encoding is often wrong once an editor has saved the file.
    text = _DECLARATION.sub("", decode(file.read(), file.name))
    try:
        if "<!DOCTYPE" in text:
            _refuse_entities(text, file.name)
        is_shallow = text.count("</") <= limits.NESTING and len(text) < _CHUNK
        return ElementTree.fromstring(text) if is_shallow else _parse_bounded(text, file.name)
    except ElementTree.ParseError as error:
        raise InputError(
            Message("It is not valid XML ({reason}).", reason=str(error).partition(":")[0]),
            Message("Export it again; it may have been cut short or edited by hand."),
            file=file.name,
            place=line(error.position[0]),
        ) from None


def root_tag(start: str) -> str | None:
    found = re.match(r"\s*<([A-Za-z_][\w.-]*)[\s>]", _DECLARATION.sub("", start))
    return found[1].lower() if found else None


def _refuse_entities(text: str, file: str) -> None:
    from defusedxml import DefusedXmlException
    from defusedxml.ElementTree import DefusedXMLParser

    class Discard:
        """A parser target that builds nothing."""

    try:
        DefusedXMLParser(target=Discard()).feed(text)
    except DefusedXmlException:
        raise InputError(
            Message("It declares XML entities, which are never expanded."),
            Message("Remove its DOCTYPE, or export it again."),
            file=file,
        ) from None


def _parse_bounded(text: str, file: str) -> Element:
    parser: ElementTree.XMLPullParser[Element] = ElementTree.XMLPullParser(("start", "end"))
    depth, last = 0, Element("")
    for start in range(0, len(text) + _CHUNK, _CHUNK):
        if start < len(text):
            parser.feed(text[start : start + _CHUNK])
        else:
            parser.close()
        for event, last in parser.read_events():  # type: ignore[misc, assignment]  # noqa: B007
            depth += 1 if event == "start" else -1
            if depth > limits.NESTING:
                raise limits.too_deep(file)
    return last
