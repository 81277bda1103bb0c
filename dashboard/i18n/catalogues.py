"""Read, check and rewrite a `.po` catalogue."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from string import Formatter

from babel.messages.catalog import Catalog
from babel.messages.pofile import read_po, write_po

from dashboard.i18n.templates import Use

# Babel's own header has dates, which would change the file at every run.
_HEADER = """\
# Run `python -m dashboard.i18n` after an edit. Keep each {{field}} as it is.
msgid ""
msgstr ""
"Language: {language}\\n"
"MIME-Version: 1.0\\n"
"Content-Type: text/plain; charset=utf-8\\n"
"Content-Transfer-Encoding: 8bit\\n"

"""


def read(path: Path) -> Catalog:
    if not path.exists():
        return Catalog()
    with path.open("rb") as file:
        return read_po(file, abort_invalid=True)


def translations(catalog: Catalog) -> dict[str, str]:
    return {str(entry.id): str(entry.string or "") for entry in catalog if entry.id}


def updated(old: Catalog, uses: Iterable[Use]) -> Catalog:
    """Exactly the templates in use, with the translations and comments that they already had."""
    new = Catalog()
    for file, _, template in uses:
        if not template:
            continue
        known = old.get(template)
        string, comments = (known.string, known.user_comments) if known else ("", [])
        new.add(template, string, locations=[(file, 0)], user_comments=comments)
    for entry in new:
        # Babel takes "95% interval" for a printf format, and an editor would then demand the "% i".
        entry.flags.discard("python-format")
    return new


def write(path: Path, catalog: Catalog) -> None:
    with path.open("wb") as file:
        file.write(_HEADER.format(language=path.stem).encode())
        write_po(file, catalog, width=0, omit_header=True, include_lineno=False)


def keeps_fields(template: str, translation: str) -> bool:
    """Whether both have the same `{fields}` with the same formats, in any order."""
    try:
        return _fields(template) == _fields(translation)
    except ValueError:
        return False


def _fields(template: str) -> set[tuple[str | None, ...]]:
    return {part[1:] for part in Formatter().parse(template) if part[1] is not None}
