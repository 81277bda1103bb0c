"""Bring each catalogue in step with the source, and list what is left to do."""

from __future__ import annotations

from io import BytesIO
from pathlib import Path
from string import Formatter

from babel.messages.catalog import Catalog, Message
from babel.messages.pofile import read_po, write_po

from dashboard.i18n.language import LANGUAGES, LOCALES
from dashboard.i18n.templates import Use, all_uses

# Babel's own header has dates, which would change the file at every run.
_HEADER = """\
# Run `python -m dashboard.i18n` after an edit. Keep each {{field}} as it is.
msgid ""
msgstr ""
"Language: {catalog.locale}\\n"
"Plural-Forms: {catalog.plural_forms}\\n"
"MIME-Version: 1.0\\n"
"Content-Type: text/plain; charset=utf-8\\n"
"Content-Transfer-Encoding: 8bit\\n"

"""


def refresh(path: Path, uses: list[Use]) -> list[str]:
    """Rewrite one catalogue, and return its faults."""
    catalog = read_po(BytesIO(path.read_bytes() if path.exists() else b""), path.stem, abort_invalid=True)
    in_use = Catalog()
    for file, _, template in uses:
        if template:
            in_use.add(template, locations=[(file, 0)])
    catalog.update(in_use, no_fuzzy_matching=True)
    for entry in catalog:
        # Babel takes "95% interval" for a printf format, and an editor would then demand the "% i".
        entry.flags -= {"python-format", "python-brace-format"}
    with path.open("wb") as output:
        output.write(_HEADER.format(catalog=catalog).encode())
        write_po(output, catalog, width=0, omit_header=True, include_lineno=False, ignore_obsolete=True)
    # A reworded string's old translation is the best start for its new one.
    for entry in catalog.obsolete.values():
        print(f"{path.name}: dropped {entry.id!r} = {entry.string!r}")
    return [f"{path.name}: {fault(entry)} {entry.id!r}" for entry in catalog if entry.id and fault(entry)]


def fault(entry: Message) -> str | None:
    translations = forms(entry.string)
    if entry.fuzzy or not all(translations):
        return "fuzzy" if entry.fuzzy else "untranslated"
    # A singular may leave out the count, and the last form may not.
    wanted = _fields(forms(entry.id)[-1])
    try:
        *others, last = map(_fields, translations)
    except ValueError:
        return "fields differ in"
    return None if last == wanted and all(each <= wanted for each in others) else "fields differ in"


def forms(text: str | tuple[str, ...] | list[str] | None) -> list[str]:
    return list(text) if isinstance(text, tuple | list) else [text or ""]


def _fields(template: str) -> set[tuple[str | None, ...]]:
    return {part[1:] for part in Formatter().parse(template) if part[1] is not None}


def main() -> int:
    uses = all_uses()
    faults = [f"{use.file}:{use.line}: not a literal, or no count" for use in uses if use.template is None]
    for language in LANGUAGES:
        if language != "en":
            faults += refresh(LOCALES / f"{language}.po", uses)
    print("\n".join(faults) or "Everything is translated.")
    return 1 if faults else 0


if __name__ == "__main__":
    raise SystemExit(main())
