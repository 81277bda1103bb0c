"""Numbers as people and spreadsheets write them."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Iterable

_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_GROUPED = {mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+") for mark in ".,"}
_SPACE_IN_DIGITS = re.compile(r"(?<=\d)[ '’](?=\d{3}(?!\d))")
_NUMBER_LIKE = re.compile(r"[+-]?[\d.,]*\d[.,]?([eE][+-]?\d+)?", re.ASCII)


def looks_like_number(cell: str) -> bool:
    return _NUMBER_LIKE.fullmatch(_tidy(cell).removesuffix("%").rstrip()) is not None


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that most cells prove to be the decimal one. "1,234" and "1.234" prove nothing."""
    votes = {".": 0, ",": 0}
    for cell in cells:
        text = _tidy(cell).removesuffix("%").rstrip()
        last = max(text.rfind("."), text.rfind(","))
        if last >= 0 and _NUMBER_LIKE.fullmatch(text) and not _GROUPED[text[last]].fullmatch(text):
            votes[text[last]] += 1
    return max(votes, key=votes.__getitem__) if any(votes.values()) else None


def is_ambiguous(cell: str, mark: str | None) -> bool:
    """Whether the cell is like "1,234", with nothing to say if that is over a thousand."""
    return mark is None and cell.count(",") == 1 and _GROUPED[","].fullmatch(_tidy(cell)) is not None


def parse_number(cell: str, mark: str | None = None) -> float:
    """The cell's value, or NaN where it is not one finite number. `mark` is the file's decimal mark."""
    text = _tidy(cell)
    is_percent = text.endswith("%")
    text = text.removesuffix("%").rstrip()
    if is_ambiguous(text, mark):
        return math.nan
    if "." in text and "," in text:
        mark = "." if text.rfind(".") > text.rfind(",") else ","
    grouping = "." if mark == "," else ","
    whole, point, fraction = text.partition("," if mark == "," else ".")
    if _GROUPED[grouping].fullmatch(whole):
        text = whole.replace(grouping, "") + point + fraction
    text = text.replace(",", ".")
    if not _PLAIN.fullmatch(text):
        return math.nan
    # Moving the point in the text keeps 57.3% equal to 0.573 to the last bit.
    value = float(f"{text}e-2") if is_percent and "e" not in text.lower() else float(text) / 100**is_percent
    return value if math.isfinite(value) else math.nan


def _tidy(cell: str) -> str:
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", cell).replace("−", "-").replace("–", "-").replace("\u200b", "")
    return _SPACE_IN_DIGITS.sub("", cell.strip().removeprefix("'"))
