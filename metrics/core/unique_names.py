"""Names that must differ from others."""

from __future__ import annotations

from collections.abc import Container, Iterable
from itertools import count


def unused_name(name: str, taken: Container[str]) -> str:
    """The name, with a number after it where it is taken."""
    candidates = (name if number == 1 else f"{name} ({number})" for number in count(1))
    return next(candidate for candidate in candidates if candidate not in taken)


def numbered(names: Iterable[str]) -> list[str]:
    """The names, with a number after each repeat."""
    distinct: dict[str, None] = {}
    for name in names:
        distinct[unused_name(name, distinct)] = None
    return list(distinct)


def unlike_any(word: str, names: Container[str]) -> str:
    """A word of ours, in as many brackets as keep it apart from the user's names."""
    while word in names:
        word = f"({word})"
    return word
