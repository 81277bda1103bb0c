"""The options as keywords: spelled out for `help` and for notebooks, and checked."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Collection, Iterable, Sequence
from difflib import get_close_matches
from functools import wraps
from typing import Any, TypeVar, cast

from metrics.messages import keyword
from metrics.options import options_of
from metrics.options.table import READING, Whose

Function = TypeVar("Function", bound=Callable[..., Any])


def with_options(tasks: Collection[str], *whose: Whose) -> Callable[[Function], Function]:
    """The function's `**options` are these tasks' reading options, and those of `whose`."""
    rows = options_of(tasks, (*READING, *whose))
    names = {keyword(name): name for name in rows}

    def decorate(function: Function) -> Function:
        signature = inspect.signature(function)
        *named, rest = signature.parameters.values()
        named += [
            inspect.Parameter(
                word, rest.KEYWORD_ONLY, default=rows[name].default, annotation=rows[name].annotation
            )
            for word, name in names.items()
        ]
        known = [each.name for each in named if each.kind != each.VAR_POSITIONAL]

        @wraps(function)
        def checked(*arguments: Any, **keywords: Any) -> Any:
            _check(function.__qualname__.removesuffix(".__init__"), keywords, known)
            return function(*arguments, **{names.get(word, word): value for word, value in keywords.items()})

        checked.__signature__ = signature.replace(parameters=[*named, rest])  # type: ignore[attr-defined]
        return cast(Function, checked)

    return decorate


def _check(call: str, given: Iterable[str], known: Sequence[str]) -> None:
    for word in given:
        if word in known:
            continue
        if word in ("iou", "confidence") and "protocol" in known:
            raise TypeError("The thresholds belong to the result: evaluate(…).at(iou=0.5, confidence=0.25).")
        if word in ("where", "slice_by") and "protocol" in known:
            raise TypeError("Slices belong to the result: .where(field=value), or .at().slices(field).")
        nearest = get_close_matches(word, known, 1, 0.5)
        hint = f"Did you mean {nearest[0]!r}?" if nearest else f"It takes: {', '.join(known)}."
        raise TypeError(f"{call}() got an unexpected keyword argument {word!r}. {hint}")
