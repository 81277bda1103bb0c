"""Find the translatable templates in the source."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = ("dashboard", "metrics")
_TEMPLATE_POSITION = {"tr": 0, "later": 0, "Message": 0, "Notice": 1}


class Use(NamedTuple):
    """One call that takes a template. `template` is None if it is not a string literal."""

    file: str
    line: int
    template: str | None


def uses_in(source: str, file: str) -> Iterator[Use]:
    for node in ast.walk(ast.parse(source, file)):
        if not isinstance(node, ast.Call):
            continue
        position = _TEMPLATE_POSITION.get(getattr(node.func, "id", None) or getattr(node.func, "attr", ""))
        if position is None:
            continue
        match node.args[position:]:
            case [ast.Constant(value=str(template)), *_]:
                yield Use(file, node.lineno, template)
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
