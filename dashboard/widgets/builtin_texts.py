"""Streamlit has no translations, so CSS replaces the most prominent of its own texts."""

from __future__ import annotations

from dashboard.i18n.language import later, translate

_DROPZONE = '[data-testid="stFileUploaderDropzone"]'
_TEXTS = {
    f'{_DROPZONE} button [data-testid="stMarkdownContainer"] p': later("Upload"),
    '[data-testid="stFileUploaderDropzoneInstructions"] span': later("1GB per file"),
}


def builtin_texts_css() -> str:
    return "".join(
        f"{selector} {{ font-size: 0; }}"
        f'{selector}::after {{ content: "{_escaped(translate(text))}"; font-size: 0.875rem; }}'
        for selector, text in _TEXTS.items()
        if translate(text) != text
    )


def _escaped(text: str) -> str:
    return "".join(f"\\{ord(character):06x}" for character in text)
