"""What each reading option is called on the pages."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from dashboard.i18n.language import later, tr, translate
from metrics.messages import TextFilter, flag
from metrics.options import option_named

_OF_THE_GATE = {"baseline": later("Baseline"), "candidate": later("Candidate"), "strict": later("Strict")}


def option_title(name: str) -> str:
    if (option := option_named(name)) is None:
        return translate(_OF_THE_GATE[name]) if name in _OF_THE_GATE else flag(name)
    title = option.title.render(translate)
    return title if name == option.name else tr("{option} of the truth", option=title)


def as_control_text(option: str, value: Any, escape: TextFilter = str) -> str:
    """An option in a message, as the control that sets it."""
    if value is None or value is True:
        return tr("“{option}”", option=option_title(option))
    if isinstance(value, Mapping):
        value = [f"{old} = {new or ''}" for old, new in value.items()]
    shown = ", ".join(value) if isinstance(value, list) else value
    return tr("“{option}: {value}”", option=option_title(option), value=escape(str(shown)))
