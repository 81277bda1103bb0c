"""Headings that name a class, however a library or a person wrote them."""

from __future__ import annotations

import re
from collections.abc import Sequence

from metrics.classification.labels import class_name
from metrics.readers.tables.roles import heading_key

_CLASS_AFFIX = (
    r"(?:(?:y|pred(?:icted|iction)?|scores?|prob(?:a|s|ability|abilities)?|p|logits?|conf(?:idence)?|class|label"
    r"|得分|分数|概率)[\s_.:=]*)+"
)
_NAMES_A_CLASS = (
    re.compile(r"(?P<before>)(?P<name>.+)(?P<after>)"),
    re.compile(rf"(?P<before>\.?{_CLASS_AFFIX}[(\[])(?P<name>.+)(?P<after>[)\]])", re.IGNORECASE),
    re.compile(rf"(?P<before>\.?{_CLASS_AFFIX}(?<=[\s_.:=]))(?P<name>.+)(?P<after>)", re.IGNORECASE),
    re.compile(rf"(?P<before>{_CLASS_AFFIX}-?)(?P<name>.+)(?P<after>)", re.IGNORECASE),
    re.compile(rf"(?P<before>)(?P<name>.+?)(?P<after>[\s_.-]*{_CLASS_AFFIX})", re.IGNORECASE),
)


def bind_classes(columns: Sequence[str], classes: Sequence[str]) -> dict[str, str]:
    """Class to column, in the style of heading (`cat`, `p_cat`, `P(cat)`) that fits the most classes."""
    known = set(classes)
    loosely = {heading_key(name): name for name in classes if not re.fullmatch(r"-?\d+", name)}
    families: dict[tuple[str, str], dict[str, str]] = {}
    for pattern in _NAMES_A_CLASS:
        for column in columns:
            if match := pattern.fullmatch(column):
                name = class_name(match["name"])
                name = name if name in known else loosely.get(heading_key(name), name)
                families.setdefault((match["before"].lower(), match["after"].lower()), {}).setdefault(
                    name, column
                )
    best = max(families.values(), key=lambda family: len(known & set(family)), default={})
    return best if known & set(best) else {}
