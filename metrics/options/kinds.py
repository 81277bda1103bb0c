"""The kinds of value that an option can have, and how each is checked and typed."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from pathlib import Path
from typing import Any

from metrics.core.fields import conditions_of, parse_where
from metrics.detection.protocols import checked_sigmas
from metrics.messages import Message


@dataclass(frozen=True)
class Kind:
    annotation: str
    """As a Python signature shows it."""
    remedy: Message
    """For a value that is not of this kind."""
    check: Callable[[Any], Any] = lambda value: value
    """Gives the value in its one form, or raises ValueError or TypeError."""
    typed_as: Any = str
    """What the command line gives."""
    parse: Callable[[Any], Any] = lambda value: value
    """From what the command line gives to what Python would."""
    holds: Any = None
    """For a file: the type of what it holds, which Python may give in its place."""
    is_by_model: bool = False
    """Its keys are models' names, and follow a renaming."""


def _text(value: Any) -> str:
    """A heading or a class may be a number."""
    if isinstance(value, Iterable) and not isinstance(value, str):
        raise TypeError
    return str(value)


def _number(value: Any, is_usable: Callable[[float], bool] = math.isfinite) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not is_usable(float(value)):
        raise ValueError
    return float(value)


def _whole(lowest: float) -> Callable[[Any], int]:
    return lambda value: int(_number(value, lambda number: number.is_integer() and lowest <= number <= 1e9))


def _pairs(value: Mapping[Any, Any], blank: str | None) -> dict[str, str | None]:
    return {_text(one): blank if other in (None, "") else _text(other) for one, other in dict(value).items()}


def _typed_pairs(texts: Sequence[str]) -> dict[str, str]:
    # The search starts after the first character, so that a class may be named “=1+1”.
    places = [text.index("=", 1) for text in texts]
    return {text[:at]: text[at + 1 :] for text, at in zip(texts, places, strict=True)}


def file_of(annotation: str, holds: Any) -> Kind:
    return Kind(annotation, Message("Give a file."), typed_as=Path, holds=holds)


_PAIRS_REMEDY = Message("Write it as one=other, and repeat the option for each pair.")

TEXT = Kind("str", Message("Give one name."), _text)
TEXTS = Kind(
    "str | Sequence[str]",
    Message("Give one name or several."),
    lambda value: [*map(_text, [value] if isinstance(value, str) else value)],
    list[str],
)
SWITCH = Kind("bool", Message("Give True or False."), bool, bool)
WHOLE = Kind("int", Message("Give a whole number."), _whole(-1e9), int)
COUNT = Kind("int", Message("Give a whole number, 0 or more."), _whole(0), int)
RANK = Kind("int", Message("Give a whole number, 1 or more."), _whole(1), int)
NUMBER = Kind("float", Message("Give a finite number."), _number, float)
GRADE = replace(NUMBER, check=lambda value: number if (number := _number(value)) % 1 else int(number))
OVERLAP = Kind(
    "float",
    Message("Give a number above 0 and at most 1, such as 0.5."),
    lambda value: _number(value, lambda number: 0 < number <= 1),
    float,
)
SIGMAS = Kind(
    "Iterable[float]",
    Message("Give positive numbers, one for each keypoint, such as 0.026,0.025."),
    checked_sigmas,
)
HEADINGS = Kind("Mapping[str, str]", _PAIRS_REMEDY, lambda value: _pairs(value, ""), list[str], _typed_pairs)
RENAMING = Kind(
    "Mapping[str, str | None]", _PAIRS_REMEDY, lambda value: _pairs(value, None), list[str], _typed_pairs
)
STEPS = Kind(
    "Mapping[str, int]",
    Message("Write it as MODEL=STEP, with a whole number, and repeat the option for each model."),
    lambda value: {_text(name): _whole(0)(step) for name, step in dict(value).items()},
    list[str],
    lambda texts: {name: float(step) for name, _, step in (text.rpartition("=") for text in texts)},
    is_by_model=True,
)
NUMBERS_BY_MODEL = replace(file_of("PathLike | Mapping", dict[str, dict[str, float]]), is_by_model=True)
CONDITIONS = Kind(
    "Mapping[str, object]",
    Message("Write it as FIELD=VALUE, such as weather=rain."),
    conditions_of,
    list[str],
    parse_where,
)
