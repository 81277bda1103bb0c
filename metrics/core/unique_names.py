"""Names that must differ from others."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable
from itertools import count, pairwise

LONGEST_NAME = 24
"""What fits a legend, an axis or a select box."""
_WORD = re.compile(r"[^/\\_\- ]+[/\\_\- ]*|[/\\_\- ]+")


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


def shortened(names: Iterable[str], longest: int = LONGEST_NAME) -> dict[str, str]:
    """Each name's short form. Long ones lose the words that they share, and then their middle.

    They stay distinct, even if that leaves them longer than `longest`.
    """
    whole = {name: name for name in names}
    long = {name: _WORD.findall(name) for name in whole if len(name) > longest}
    families: dict[str, dict[str, list[str]]] = {}
    for name, words in long.items():
        families.setdefault(words[0], {})[name] = words
    by_family = {
        name: short
        for family in families.values()
        for name, short in _without_shared(family, keeps_first=True).items()
    }
    tries = [_without_shared(long, keeps_first=False), by_family]
    tries += [{name: _without_middle(short, longest) for name, short in each.items()} for each in tries]
    distinct = [whole | each for each in tries if len({*(whole | each).values()}) == len(whole)]
    return min([*distinct, whole], key=lambda each: max([longest, *map(len, each.values())]))


def _without_shared(names: dict[str, list[str]], *, keeps_first: bool) -> dict[str, str]:
    if len(names) < 2:
        return {name: name for name in names}
    shared = set.intersection(*(set(words[keeps_first:]) for words in names.values()))
    # A bare number says nothing without the word before it, as in epoch_012.
    shared -= {
        word
        for words in names.values()
        for word, following in pairwise(words)
        if following not in shared and following.rstrip("/\\_- ").isdecimal()
    }
    gapped = {
        name: "".join("…" if word in shared else word for word in words) for name, words in names.items()
    }
    return {name: re.sub(r"[/\\_\- ]*…+", "…", text) for name, text in gapped.items()}


def _without_middle(name: str, longest: int) -> str:
    return name if len(name) <= longest else f"{name[: (longest - 1) // 2]}…{name[-(longest // 2) :]}"
