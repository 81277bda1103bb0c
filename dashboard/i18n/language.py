"""The current language, and its catalogue of translations."""

from __future__ import annotations

import unicodedata
from contextvars import ContextVar
from functools import cache
from pathlib import Path

LANGUAGES = {"en": "English", "zh": "中文"}
LOCALES = Path(__file__).parent
_TURNING = frozenset({"R", "AL", "RLE", "RLO", "RLI", "LRE", "LRO", "LRI", "FSI"})
_ISOLATES, _END_ISOLATE = "\u2066\u2067\u2068", "\u2069"

# Each visitor's script runs in its own thread, and so in its own context.
current_language: ContextVar[str] = ContextVar("language", default="en")


@cache
def catalogue(language: str) -> dict[str, str]:
    """Read the `.po` file itself, so that an edit needs a restart and no compile step."""
    path = LOCALES / f"{language}.po"
    if not path.exists():
        return {}
    from babel.messages.pofile import read_po

    with path.open("rb") as file:
        return {str(entry.id): str(entry.string) for entry in read_po(file) if entry.id and entry.string}


def translate(template: str) -> str:
    return catalogue(current_language.get()).get(template, template)


def tr(template: str, /, **values: object) -> str:
    """Translate a literal template and fill it. The caller escapes users' text."""
    translated = translate(template)
    texts = {name: isolated(value) for name, value in values.items() if isinstance(value, str)}
    return translated.format(**(values | texts)) if values else translated


def isolated(text: str) -> str:
    """Right-to-left letters and direction marks in this text do not reorder the sentence around it."""
    if text.isascii() or _TURNING.isdisjoint(map(unicodedata.bidirectional, text)):
        return text
    # The text's own isolates are paired up first, or one of them would end this one.
    depth = lowest = 0
    for character in text:
        depth += (character in _ISOLATES) - (character == _END_ISOLATE)
        lowest = min(lowest, depth)
    return _ISOLATES[-1] * (1 - lowest) + text + _END_ISOLATE * (1 + depth - lowest)


def later(template: str) -> str:
    """Mark a literal in a constant for the catalogue. Pass it through `translate` where it is shown."""
    return template
