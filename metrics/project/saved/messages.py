"""Notices and errors as JSON, and back. A template that comes from a file is users' text."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

import msgspec

from metrics.messages import (
    InputError,
    Message,
    NeedsChoice,
    Notice,
    Repair,
    Settings,
    TextFilter,
    Translate,
    english,
)
from metrics.options import Options, option_named
from metrics.project.task import require

_PLAIN_FIELDS = re.compile(r"(?:[^{}]|\{\w+(?::,?(?:\.\d)?[%fgd]?)?\})*")


class SavedMessage(Notice):
    def render(self, translate: Translate = english, escape: TextFilter = str) -> str:
        return escape(super().render(translate))


class _SavedError(msgspec.Struct):
    problem: Any
    remedy: Any
    file: str | None
    place: Any
    options: tuple[str, ...]
    repairs: list[tuple[dict[str, Any], Any]]
    headings: tuple[str, ...]


def message_json(message: Any) -> Any:
    if isinstance(message, Settings):
        return {"settings": message.choices}
    if not isinstance(message, Message):
        return message
    values = {name: message_json(value) for name, value in message.values.items()}
    saved = {"template": message.template, "values": values, "code": getattr(message, "code", None)}
    return saved if message.plural is None else saved | {"plural": message.plural}


def message_from(saved: Mapping[str, Any]) -> Notice:
    require(_PLAIN_FIELDS.fullmatch(saved["template"]))
    plural = saved.get("plural")
    require(plural is None or (_PLAIN_FIELDS.fullmatch(plural) and type(saved["values"]["count"]) is int))
    values = {name: _value_from(value) for name, value in saved["values"].items()}
    message = SavedMessage(str(saved["code"] or ""), saved["template"], plural, **values)
    require(message.render())
    return message


def error_json(error: InputError) -> dict[str, Any]:
    repairs = getattr(error, "repairs", ())
    return {
        **{name: message_json(getattr(error, name)) for name in ("problem", "remedy", "file", "place")},
        **{name: getattr(error, name, ()) for name in ("options", "headings")},
        "repairs": [(dict(each.changes), message_json(each.evidence)) for each in repairs],
    }


def error_from(saved: Any) -> InputError:
    error = msgspec.convert(saved, _SavedError)
    problem, remedy = message_from(error.problem), message_from(error.remedy)
    where: dict[str, Any] = {"file": error.file, "place": error.place and message_from(error.place)}
    if not error.options:
        return InputError(problem, remedy, **where)
    require(all(name in ("sides", "role") or option_named(name) for name in error.options))
    repairs = [Repair(changes, message_from(evidence)) for changes, evidence in error.repairs]
    # A repair that named a file would have the server open it.
    changed = [option_named(name) for each in repairs for name in Options(**each.changes).given]
    require(not any(option and option.kind.holds for option in changed))
    return NeedsChoice(
        problem, remedy, options=error.options, repairs=repairs, headings=error.headings, **where
    )


def _value_from(saved: Any) -> Any:
    require(not isinstance(saved, list))
    if not isinstance(saved, dict):
        return saved
    return Settings(*saved["settings"]) if "settings" in saved else message_from(saved)
