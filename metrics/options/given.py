"""The options that a user has given."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from metrics.messages import InputError, Message, Settings
from metrics.options.table import COMMANDS, OPTIONS, READING, Whose, option_named, options_of


class Options:
    """Checked once, here. Each option is an attribute, with its default where it is not given."""

    def __init__(self, **values: Any) -> None:
        self.given: dict[str, Any] = {}
        for name, value in values.items():
            if (row := option_named(name)) is None:
                raise TypeError(f"There is no option {name!r}.")
            plain = None if value is None else row.checked(value, name)
            is_empty = type(plain) in (dict, list, tuple) and not plain
            is_default = row.default is not None and plain == row.default and not row.default_varies
            if not (plain is None or is_empty or is_default):
                self.given[name] = plain

    def __getattr__(self, name: str) -> Any:
        if (row := option_named(name)) is None:
            raise AttributeError(name)
        return self.given.get(name, row.default)

    def __repr__(self) -> str:
        return f"Options({self.given})"

    def updated(self, changes: Mapping[str, Any]) -> Options:
        """None takes an option out."""
        return Options(**{**self.given, **changes})

    def of(self, *whose: Whose) -> dict[str, Any]:
        """Those that are given and are theirs, without the truth's twins."""
        return {
            name: value
            for name, value in self.given.items()
            if name in OPTIONS and OPTIONS[name].whose in whose
        }

    def of_models(self) -> dict[str, Any]:
        return self.of("each side", "both sides", "model")

    def of_truth_alone(self) -> dict[str, Any]:
        """Under their plain names, so that one reader serves both sides."""
        twins = {name.partition("_")[2]: value for name, value in self.given.items() if name not in OPTIONS}
        return self.of("truth") | twins

    def for_truth(self) -> Options:
        """As the truth's reader sees them."""
        return Options(**self.of("both sides", "project"), **self.of_truth_alone())

    def files(self) -> list[Any]:
        """The values of those that may name a file."""
        return [value for name, value in self.given.items() if (row := option_named(name)) and row.kind.holds]

    def check_task(self, task: str) -> None:
        """An option that would do nothing is a slip."""
        known = options_of([task], (*READING, *COMMANDS, "marking"))
        for name in self.given.keys() - known:
            raise InputError(
                Message("{option} is not an option of this task ({task}).", option=Settings(name), task=task),
                Message("Leave it out, or choose another task."),
            )
