"""Numbers as text, and users' text made safe for each place that would interpret it."""

from __future__ import annotations

import html
import math
import re
from collections.abc import Iterable
from typing import NamedTuple

from dashboard.i18n.language import isolated, tr, translate
from metrics.messages import InputError, Message

DASH = "–"
_MARKDOWN_PUNCTUATION = re.compile(r"([!-/:-@\[-`{-~])")
_MARKDOWN_MARKUP = re.compile(
    r"""
    [\\`*\[\]<>|~$]
    | (?<![^\W_])_ | _(?![^\W_])  # Within a word it starts no emphasis.
    | &(?=\#?\w+;)
    | :(?=//) | (?<=www)\. | @(?=[\w.-]*[a-z])  # Links and mentions, but not mAP@0.5.
    | ^\s*(?:\#|[-+=](?=[-=]*(?:\s|$)))  # Headings, lists and rules.
    """,
    re.VERBOSE | re.IGNORECASE,
)
_NUMBERED_ITEM = re.compile(r"^(\s*\d+)(?=[.)](?:\s|$))")
# Streamlit finds links, emoji codes and arrows after Markdown has removed the backslashes.
_AUTO_MARKUP = re.compile(r"(?<=www)(?=\.)|(?<=:)(?=\S)|(?=@)|(?<=[-<>~])(?=[->=](?![a-z]))", re.IGNORECASE)
_WORD_JOINER = "\u2060"
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]")
_DIRECTION_MARKS = re.compile(r"[\u2066-\u2069]")


class PrintedCell(NamedTuple):
    text: str
    spread: str = ""
    """An interval or a deviation, in smaller type."""
    is_best: bool = False


def sentences(lines: Iterable[str]) -> str:
    """One after another, spaced as the language spaces them. Empty ones are left out."""
    return tr("{sentence} {next}", sentence="", next="").join(filter(None, lines))


def without_controls(text: str) -> str:
    """For LaTeX and XML, which refuse them."""
    return _DIRECTION_MARKS.sub("", _CONTROLS.sub(" ", text))


def number(value: float | None, digits: int = 3, *, signed: bool = False) -> str:
    """A fixed number of decimals, or a dash where the value is undefined."""
    if value is None or math.isnan(value):
        return DASH
    return f"{value:{'+' if signed else ''}.{digits}f}"


def for_markdown(text: str) -> str:
    """For labels, captions, errors and anything else that Streamlit renders as Markdown."""
    return isolated(_escaped(_AUTO_MARKUP.sub(_WORD_JOINER, text), _MARKDOWN_PUNCTUATION))


def for_markdown_file(text: str) -> str:
    """With no invisible characters and few backslashes, since a file's text is read, searched and copied."""
    return _NUMBERED_ITEM.sub(r"\1\\", _escaped(text, _MARKDOWN_MARKUP))


def _escaped(text: str, marks: re.Pattern[str]) -> str:
    return marks.sub(lambda found: f"{found[0][:-1]}\\{found[0][-1]}", re.sub(r"[\r\n]+", " ", text))


def for_plotly(text: str, longest: int | None = None) -> str:
    """For names, ticks and hover text, where Plotly renders some HTML, TeX and templates."""
    if longest is not None and len(text) > longest:
        text = text[: longest - 1] + "…"
    return html.escape(text, quote=False).replace("$", "&#36;").replace("%{", "&#37;{")


def markdown_list(messages: Iterable[Message]) -> str:
    return "\n".join(f"- {markdown_message(message)}" for message in messages)


def plain_message(message: Message) -> str:
    """In the current language, for a place that shows text as it is."""
    return message.render(translate, isolated)


def markdown_message(message: Message | InputError) -> str:
    """A notice or an error in the current language, with users' text escaped."""
    return message.render(translate, for_markdown)
