"""Slices as a reader would say them. URLs, flags and JSON keep `FIELD=VALUE`."""

from __future__ import annotations

import re
from functools import reduce

from metrics.core.fields import Condition, Where, scope_of
from metrics.messages import Message

_NUMBER = r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?"
_RANGE = re.compile(rf"({_NUMBER})?\.\.({_NUMBER})?")
_TITLES = {
    "megapixels": Message("image size in megapixels"),
    "image_size": Message("image size in pixels"),
    "objects_per_image": Message("objects per image"),
}


def field_words(name: str) -> Message:
    """The fields that Boxscore derives have a title. The user's keep their names."""
    return _TITLES.get(name) or Message("{text}", text=name)


def value_words(value: str) -> Message:
    low, high = found.groups() if (found := _RANGE.fullmatch(value)) else (None, None)
    if low and high:
        return Message("{low} to {high}", low=low, high=high)
    if low or high:
        return Message("{low} or more", low=low) if low else Message("up to {high}", high=high)
    return Message("{text}", text=value)


def condition_words(condition: Condition) -> Message:
    """It reads well after “images with”."""
    name, value = condition
    words = value_words(value)
    if name == "objects_per_image":
        return Message("{value} object", "{value} objects", value=words, count=1 if value == "1" else 2)
    if name == "megapixels":
        return Message("a size of {value} megapixels", value=words)
    if name == "image_size":
        return Message("a size of {value} pixels", value=value.replace("x", "×"))
    if _RANGE.fullmatch(value):
        return Message("{field} {value}", field=name, value=words)
    return Message("{text}", text=scope_of(condition))


def slice_words(where: Where) -> Message:
    parts = [condition_words(condition) for condition in where] or [Message("{text}", text="")]
    return reduce(lambda first, second: Message("{slice} and {more}", slice=first, more=second), parts)
