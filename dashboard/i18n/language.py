"""The current language, and its catalogue of translations."""

from __future__ import annotations

from contextvars import ContextVar
from functools import cache
from pathlib import Path

LANGUAGES = {"en": "English", "zh": "中文"}
LOCALES = Path(__file__).parent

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
    return translated.format(**values) if values else translated


def later(template: str) -> str:
    """Mark a literal in a constant for the catalogue. Pass it through `translate` where it is shown."""
    return template
