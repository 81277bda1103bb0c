"""The current language, and its catalogue of translations."""

from __future__ import annotations

import unicodedata
from contextvars import ContextVar
from functools import cache
from gettext import GNUTranslations, NullTranslations
from io import BytesIO
from pathlib import Path
from typing import Any

LANGUAGES = {"en": "English", "zh": "中文"}
LOCALES = Path(__file__).parent
_TURNING = frozenset({"R", "AL", "RLE", "RLO", "RLI", "LRE", "LRO", "LRI", "FSI"})
_ISOLATES, _END_ISOLATE = "\u2066\u2067\u2068", "\u2069"

# Each visitor's script runs in its own thread, and so in its own context.
current_language: ContextVar[str] = ContextVar("language", default="en")


@cache
def _translations(language: str) -> NullTranslations:
    """Compile the `.po` file in memory, so that an edit needs only a restart."""
    path = LOCALES / f"{language}.po"
    if not path.exists():
        return NullTranslations()
    from babel.messages.mofile import write_mo
    from babel.messages.pofile import read_po

    compiled = BytesIO()
    write_mo(compiled, read_po(BytesIO(path.read_bytes())))
    return GNUTranslations(BytesIO(compiled.getvalue()))


def translate(template: str, plural: str | None = None, count: Any = 1) -> str:
    translations = _translations(current_language.get())
    if plural is not None:
        return translations.ngettext(template, plural, int(count))
    # To gettext, the empty string names the catalogue's header.
    return template and translations.gettext(template)


def tr(template: str, plural: str | None = None, /, **values: object) -> str:
    """Translate a literal template, or its plural as `count` says, and fill it. The caller escapes text."""
    translated = translate(template, plural, values.get("count"))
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
