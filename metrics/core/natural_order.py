"""Names in the order that people count in: epoch2 before epoch10."""

from __future__ import annotations

import re

_NUMBER = re.compile(r"([0-9]{1,18})")


def split_at_numbers(name: str) -> list[str]:
    """Text at the even places, and whole numbers at the odd ones."""
    return _NUMBER.split(name)


def natural_key(name: str) -> tuple[list[int | str], str]:
    parts = enumerate(split_at_numbers(name))
    return [int(part) if place % 2 else part.casefold() for place, part in parts], name
