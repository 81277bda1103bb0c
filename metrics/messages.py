"""Notices and the one input error.

A message keeps its English template apart from its values, so that an interface can translate
the first and escape the second. Templates are string literals, where extraction finds them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import islice

TextFilter = Callable[[str], str]


class Message:
    """A `str.format` template and its values. A value may itself be a message."""

    def __init__(self, template: str, /, **values: object) -> None:
        self.template = template
        self.values = values

    def render(self, translate: TextFilter = str, escape: TextFilter = str) -> str:
        """Fill the translated template. `escape` sees only string values, which may be users' text."""
        values = dict(self.values)
        for key, value in self.values.items():
            if isinstance(value, Message):
                values[key] = value.render(translate, escape)
            elif isinstance(value, str):
                values[key] = escape(value)
        return translate(self.template).format(**values)

    def __str__(self) -> str:
        return self.render()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self)!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Message) and str(self) == str(other)

    def __hash__(self) -> int:
        return hash(str(self))


class Notice(Message):
    """Something that the reader of a result should know. `code` is stable; the wording is not."""

    def __init__(self, code: str, template: str, /, **values: object) -> None:
        super().__init__(template, **values)
        self.code = code

    @property
    def message(self) -> str:
        return str(self)


class InputError(ValueError):
    """Input that cannot be scored: the file, the place in it, what is wrong and what to do."""

    def __init__(
        self, problem: Message, remedy: Message, *, file: str | None = None, place: Message | None = None
    ) -> None:
        self.problem = problem
        self.remedy = remedy
        self.file = file
        self.place = place
        super().__init__(self.render())

    def render(self, translate: TextFilter = str, escape: TextFilter = str) -> str:
        # The joints are templates too, since punctuation and spacing differ between languages.
        text = Message("{problem} {remedy}", problem=self.problem, remedy=self.remedy)
        where = self.file or self.place
        if self.file and self.place:
            where = Message("{file}, {place}", file=self.file, place=self.place)
        if where:
            text = Message("{where}: {text}", where=where, text=text)
        return text.render(translate, escape)


def examples(names: Iterable[object], most: int = 5) -> str:
    """The first few names, for a message that cannot list them all."""
    first = [str(name) for name in islice(names, most + 1)]
    return ", ".join(first[:most]) + (", …" if len(first) > most else "")
