"""When two spellings are one name, and when they only may be."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence

from metrics.messages import Message, NeedsChoice, Repair, choose_among, examples

_OTHER_WIDTH = re.compile("[\u3000\uff01-\uffee]+")


def plain_form(name: str) -> str:
    """Without full-width letters or split accents. NFKC alone would also make “m²” and “m2” one name."""
    narrow = _OTHER_WIDTH.sub(lambda found: unicodedata.normalize("NFKC", found[0]), name)
    return unicodedata.normalize("NFC", narrow)


def one_spelling(names: Iterable[str]) -> dict[str, str]:
    """For each name that is written in several Unicode forms, the plain one. Any other stays as it is."""
    return {name: plain_form(name) for group in alike_groups(names, plain_form) for name in group}


def loose_form(name: str) -> str:
    """Without case, and with one space for any spaces or underscores."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def alike_form(name: str) -> str:
    return loose_form(name).rstrip(".。,; ") or name


def alike_groups(names: Iterable[str], key: Callable[[str], str] = alike_form) -> list[list[str]]:
    """The names that share a key: by default, those that differ only in case, spaces or a last full stop."""
    groups: dict[str, list[str]] = {}
    for name in dict.fromkeys(names):
        groups.setdefault(key(name), []).append(name)
    return [group for group in groups.values() if len(group) > 1]


def similar_classes_question(groups: Sequence[Sequence[str]], file: str) -> NeedsChoice:
    listed = examples(" / ".join(f"“{name}”" for name in group[:4]) for group in groups)
    repairs = [
        Repair({"similar_classes": "merge"}, Message("They are spellings of one class.")),
        Repair({"similar_classes": "apart"}, Message("They are different classes.")),
    ]
    return choose_among(Message("These class names look alike: {names}.", names=listed), repairs, file=file)
