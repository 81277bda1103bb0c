"""Find the translatable templates in the source.

Babel's own extractor passes in silence over a template that is no literal.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = ("dashboard", "metrics")
_TEMPLATE_POSITION = {"tr": 0, "later": 0, "Message": 0, "Notice": 1}


class Use(NamedTuple):
    """One call with a template. `template` is None if it is no literal, or a plural with no `count`."""

    file: str
    line: int
    template: str | tuple[str, str] | None


def uses_in(source: str, file: str) -> Iterator[Use]:
    for node in ast.walk(ast.parse(source, file)):
        if not isinstance(node, ast.Call):
            continue
        position = _TEMPLATE_POSITION.get(getattr(node.func, "id", None) or getattr(node.func, "attr", ""))
        if position is None:
            continue
        counts = any(keyword.arg in ("count", None) for keyword in node.keywords)
        match node.args[position:]:
            case [ast.Constant(value=str(template))]:
                yield Use(file, node.lineno, template)
            case [ast.Constant(value=str(template)), ast.Constant(value=str(plural))] if counts:
                yield Use(file, node.lineno, (template, plural))
            case _:
                yield Use(file, node.lineno, None)


def all_uses() -> list[Use]:
    """In order of file and line, so that a page's strings stay together in a catalogue."""
    uses = [
        use
        for package in PACKAGES
        for path in (ROOT / package).rglob("*.py")
        for use in uses_in(path.read_text(encoding="utf-8"), path.relative_to(ROOT).as_posix())
    ]
    return sorted(uses, key=lambda use: (use.file, use.line))
