"""Bring each catalogue in step with the source, and list what is left to do."""

from __future__ import annotations

from pathlib import Path

from dashboard.i18n import catalogues
from dashboard.i18n.language import LANGUAGES, LOCALES
from dashboard.i18n.templates import Use, all_uses


def refresh(path: Path, uses: list[Use]) -> list[str]:
    """Rewrite one catalogue, and return its faults."""
    old = catalogues.read(path)
    new = catalogues.updated(old, uses)
    catalogues.write(path, new)
    kept = catalogues.translations(new)
    # A reworded string's old translation is the best start for its new one.
    for template, translation in catalogues.translations(old).items():
        if template not in kept:
            print(f"{path.name}: dropped {template!r} = {translation!r}")
    return [
        f"{path.name}: {'fields differ in' if translation else 'untranslated'} {template!r}"
        for template, translation in kept.items()
        if not translation or not catalogues.keeps_fields(template, translation)
    ]


def main() -> int:
    uses = all_uses()
    faults = [f"{use.file}:{use.line}: the template is not a literal" for use in uses if use.template is None]
    for language in LANGUAGES:
        if language != "en":
            faults += refresh(LOCALES / f"{language}.po", uses)
    print("\n".join(faults) or "Everything is translated.")
    return 1 if faults else 0


if __name__ == "__main__":
    raise SystemExit(main())
