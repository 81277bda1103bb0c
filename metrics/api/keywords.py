"""The keywords that the entry points share, declared so that an editor can show and check them."""

from __future__ import annotations

import inspect
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from difflib import get_close_matches
from functools import wraps
from typing import IO, Any, Literal, TypedDict, TypeVar, cast

from metrics.readers.detection.parts.options import ReadingOptions

Function = TypeVar("Function", bound=Callable[..., Any])
Path = str | os.PathLike[str] | IO[bytes]
Layout = Literal["xyxy", "xywh", "cxcywh", "yxyx", "lbrt"]
Angles = Literal["radians", "degrees", "degrees-anticlockwise"]


class ReadingKeywords(TypedDict, total=False):
    """docs/format-reference.md explains each."""

    format: str | None
    truth_format: str | None
    encoding: str | None
    join_by: Literal["name", "id"] | None
    angles: Angles | None
    truth_angles: Angles | None
    box_format: Layout | None
    truth_box_format: Layout | None
    score_column: Literal["second", "last"] | None
    class_names: Path | Sequence[str] | Mapping[int, str] | None
    truth_class_names: Path | Sequence[str] | Mapping[int, str] | None
    class_offset: int | None
    class_order: str | None
    class_map: Mapping[str, str | None]
    columns: Mapping[str, str]
    truth_columns: Mapping[str, str]
    sheet: str | None
    truth_sheet: str | None
    split: str | None
    images: Path | None
    image_sizes: Any
    metadata: Any
    skip_invalid: bool


def with_reading_keywords(function: Function) -> Function:
    """Spell out `**options` for `help` and for notebooks, and refuse a mistyped keyword with the nearest."""
    *named, rest = inspect.signature(function).parameters.values()
    defaults = vars(ReadingOptions())
    named += [
        inspect.Parameter(name, rest.KEYWORD_ONLY, default=defaults[name], annotation=hint.__forward_arg__)
        for name, hint in ReadingKeywords.__annotations__.items()
    ]
    function.__signature__ = inspect.signature(function).replace(parameters=[*named, rest])  # type: ignore[attr-defined]
    return with_checked_keywords(function)


def with_checked_keywords(function: Function) -> Function:
    parameters = inspect.signature(function).parameters.values()
    known = [each.name for each in parameters if each.kind in (each.KEYWORD_ONLY, each.POSITIONAL_OR_KEYWORD)]

    @wraps(function)
    def checked(*arguments: Any, **keywords: Any) -> Any:
        _check(function.__qualname__.removesuffix(".__init__"), keywords, known)
        return function(*arguments, **keywords)

    return cast(Function, checked)


def _check(call: str, given: Iterable[str], known: Sequence[str]) -> None:
    for keyword in given:
        if keyword in known:
            continue
        if keyword in ("iou", "confidence") and "protocol" in known:
            raise TypeError("The thresholds belong to the result: evaluate(…).at(iou=0.5, confidence=0.25).")
        if keyword in ("where", "slice_by") and "protocol" in known:
            raise TypeError("Slices belong to the result: .where(field=value), or .at().slices(field).")
        nearest = get_close_matches(keyword, known, 1, 0.5)
        hint = f"Did you mean {nearest[0]!r}?" if nearest else f"It takes: {', '.join(known)}."
        raise TypeError(f"{call}() got an unexpected keyword argument {keyword!r}. {hint}")
