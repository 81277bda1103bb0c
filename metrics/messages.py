"""Notices and the one input error.

A message keeps its English template apart from its values, so that an interface can translate
the first and escape the second. Templates are string literals, where extraction finds them.
A sentence with a plural gives two templates, and its value `count` chooses between them.
A template names an option by its flag, and `option_wording` rewords that for where it is shown.
"""

from __future__ import annotations

import re
import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextvars import ContextVar
from copy import copy
from dataclasses import dataclass
from functools import reduce
from itertools import islice
from typing import Any

TextFilter = Callable[[str], str]
Translate = Callable[[str, str | None, Any], str]
"""Gives the wording for a template, its plural or None, and the count."""
Wording = Callable[[str, Any, TextFilter], str]
"""Words an option's name, with its value unless that is None. The filter escapes users' text."""

_FLAG = re.compile(r"(?<![\w-])--([a-z][a-z-]*)(?: ([\w.]+|\{\w+\})(?=[)）]))?", re.ASCII)
"""A flag in a template. It has a value where the two end a bracket, as in “(--protocol lvis)”."""
_DOUBTS = frozenset(
    {"all_ignored", "auc_below_chance", "duplicate_boxes", "image_sizes_differ", "little_matches"}
    | {
        "not_finite",
        "repair_fits_better",
        "scored_as_given",
        "score_disagrees",
        "score_of_other_class",
        "scores_are_whole",
        "images_unlabelled",
        "joined_by_row",
        "answers_cut_short",
        "shapes_skipped",
        "sigmas_assumed",
        "truth_has_scores",
    }
)


def english(template: str, plural: str | None = None, count: Any = 1) -> str:
    return template if plural is None or count == 1 else plural


def flag(option: str) -> str:
    return "--" + option.replace("_", "-")


def keyword(option: str) -> str:
    return "scores" if option == "score" else option


def as_flag_text(option: str, value: Any, escape: TextFilter = str) -> str:
    """As it is typed on a command line."""
    values = value if isinstance(value, list) else [None if value is True else value]
    if isinstance(value, Mapping):
        values = [f"{old}={new or ''}" for old, new in value.items()]
    return escape(" ".join(flag(option) + ("" if v is None else f" {shlex.quote(str(v))}") for v in values))


def as_keyword_text(option: str, value: Any, escape: TextFilter = str) -> str:
    """As it is typed in Python."""
    value = True if option == "skip_invalid" else value
    return escape(f"{keyword(option)}={'…' if value is None else repr(value)}")


option_wording: ContextVar[Wording] = ContextVar("option_wording", default=as_keyword_text)


class Settings:
    """Options in a message: one by its name, or several with their values."""

    def __init__(self, *choices: str | Mapping[str, Any]) -> None:
        self.choices = [{each: None} if isinstance(each, str) else dict(each) for each in choices]

    def render(self, escape: TextFilter = str) -> str:
        word = option_wording.get()
        between = " " if word is as_flag_text else ", "
        return "; ".join(between.join(word(k, v, escape) for k, v in one.items()) for one in self.choices)


class Message:
    """A `str.format` template and its values. A value may itself be a message."""

    def __init__(self, template: str, plural: str | None = None, /, **values: object) -> None:
        self.template = template
        self.plural = plural
        self.values = values

    def render(self, translate: Translate = english, escape: TextFilter = str) -> str:
        """Fill the translated template. `escape` sees only string values, which may be users' text."""
        values = dict(self.values)
        for key, value in self.values.items():
            if isinstance(value, Message):
                values[key] = value.render(translate, escape)
            elif isinstance(value, Settings):
                values[key] = value.render(escape)
            elif isinstance(value, str):
                values[key] = escape(value)
        template = translate(self.template, self.plural, self.values.get("count"))
        return _FLAG.sub(lambda found: self._worded(found[1], found[2], escape), template).format(**values)

    def _worded(self, name: str, text: str | None, escape: TextFilter) -> str:
        value = text and self.values.get(text.strip("{}"), int(text) if text.isdigit() else text)
        worded = option_wording.get()(name.replace("-", "_"), value, escape)
        return worded.replace("{", "{{").replace("}", "}}")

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

    def __init__(self, code: str, template: str, plural: str | None = None, /, **values: object) -> None:
        super().__init__(template, plural, **values)
        self.code = code
        self.repair: Repair | None = None
        """Options under which the files would fit better."""

    def offering(self, repair: Repair) -> Notice:
        changed = copy(self)
        changed.repair = repair
        return changed

    @property
    def message(self) -> str:
        return str(self)

    def with_values(self, change: Callable[[Any], Any]) -> Notice:
        changed = copy(self)
        changed.values = {name: change(value) for name, value in self.values.items()}
        return changed

    @property
    def casts_doubt(self) -> bool:
        """Whether the numbers may be wrong, and not merely limited."""
        return self.code in _DOUBTS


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

    def __str__(self) -> str:
        return self.render()

    def __reduce__(self) -> tuple[Any, ...]:
        # An exception is rebuilt from its `args`, which hold the text alone.
        return BaseException.__new__, (type(self), *self.args), self.__dict__

    def render(self, translate: Translate = english, escape: TextFilter = str) -> str:
        return self.as_message().render(translate, escape)

    def as_message(self) -> Message:
        # The joints are templates too, since punctuation and spacing differ between languages.
        text = Message("{problem} {remedy}", problem=self.problem, remedy=self.remedy)
        where = self.file or self.place
        if self.file and self.place:
            where = Message("{file}, {place}", file=self.file, place=self.place)
        if where:
            text = Message("{where}: {text}", where=where, text=text)
        return text


@dataclass(frozen=True)
class Repair:
    """Options that would make the files fit, and the reason to think so."""

    changes: Mapping[str, Any]
    evidence: Message

    @property
    def flags(self) -> str:
        return " ".join(as_flag_text(*each) for each in self.changes.items())


class NeedsChoice(InputError):
    """Input that one of the named options would settle. `repairs` are the values worth offering."""

    def __init__(
        self,
        problem: Message,
        remedy: Message,
        *,
        options: Sequence[str],
        repairs: Sequence[Repair] = (),
        headings: Sequence[str] = (),
        file: str | None = None,
        place: Message | None = None,
    ) -> None:
        super().__init__(problem, remedy, file=file, place=place)
        self.options = tuple(options)
        self.repairs = tuple(repairs)
        self.headings = tuple(headings)
        """The columns of a table that was not understood."""


def choose_among(problem: Message, repairs: Sequence[Repair], **where: Any) -> NeedsChoice:
    """The question whose answers are these repairs."""
    remedy = Message("Choose among: {choices}.", choices=Settings(*(each.changes for each in repairs)))
    return NeedsChoice(problem, remedy, options=list(repairs[0].changes), repairs=repairs, **where)


def place(counts: str, number: int) -> Message:
    return {
        "line": Message("line {number}", number=number),
        "row": Message("row {number}", number=number),
        "object": Message("object {number}", number=number),
        "record": Message("record {number}", number=number),
    }[counts]


def examples(names: Iterable[object], most: int = 5) -> str:
    """The first few names, for a message that cannot list them all."""
    first = [str(name) for name in islice(names, most + 1)]
    return ", ".join(first[:most]) + (", …" if len(first) > most else "")


def listed(messages: Iterable[Message]) -> Message:
    return reduce(lambda first, second: Message("{first}; {second}", first=first, second=second), messages)
