"""Cells that list several labels: `a;b`, `a|b`, `a, b`, `a b`, or a list from JSON, Python or NumPy."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress

import numpy as np

from metrics.classification.labels import class_name
from metrics.core.arrays import Floats
from metrics.messages import Message, Repair, choose_among

SEPARATORS = {"semicolon": r"[;；]", "bar": r"\|", "comma": r"[,，、]", "space": r"\s+"}
BRACKETS = "brackets"
_BRACKETED = re.compile(r"(?:set\(\)|[\[({](?P<inner>.*)[\])}])", re.DOTALL)
_QUOTED = re.compile(r"""'((?:[^'\\]|\\.)*)'|("(?:[^"\\]|\\.)*")""")
_NUMPY_SCALAR = re.compile(r"np\.\w+\(([^()]*)\)")
_NUMBERS = re.compile(r"[-+\d.eE,\s]+")
_WHOLE_NUMBER = re.compile(r"-?\d+([.,]0+)?")
_AS_NUMBER = {"true": "1", "false": "0"}


def lists_in(cells: Sequence[str], separator: str) -> list[list[str]]:
    """A column may be written in another way than the truth's, as when it comes from another file."""
    if _are_bracketed([cell for cell in cells if cell]):
        separator = BRACKETS
    elif separator == BRACKETS or not any(re.search(SEPARATORS[separator], cell) for cell in cells):
        marks = (name for name, mark in SEPARATORS.items() if any(re.search(mark, cell) for cell in cells))
        own = next(marks, "space")
        separator = separator if own == "space" else own
    return [labels_of(cell, separator) for cell in cells]


def with_spaces_parted(columns: dict[str, list[list[str]]]) -> dict[str, list[list[str]]]:
    """Beside a column that lists in another way, `cat dog` is two labels if each of them occurs alone."""
    listing = [key for key, own in columns.items() if any(len(row) > 1 for row in own)]
    whole = {name.casefold() for key in listing for row in columns[key] for name in row}
    known = {name.casefold() for own in columns.values() for row in own for name in row}

    def parted(row: list[str]) -> list[str]:
        words = "".join(row).split()
        is_list = "".join(row).casefold() not in whole and known.issuperset(map(str.casefold, words))
        return words if is_list else row

    return {
        key: [*map(parted, own)] if listing and key not in listing else own for key, own in columns.items()
    }


def labels_of(cell: str, separator: str) -> list[str]:
    """An empty cell has none."""
    if separator != BRACKETS:
        parts = re.split(SEPARATORS[separator], cell)
    elif found := _BRACKETED.fullmatch(cell):
        parts = _items(_NUMPY_SCALAR.sub(r"\1", found["inner"] or ""))
    else:
        parts = [cell]
    return [class_name(part) for part in parts if part.strip()]


def _items(inner: str) -> list[str]:
    # NumPy writes no commas, and Python would read its ['a' 'b'] as ['ab'].
    if inner.lstrip().startswith(("'", '"')):
        return [_unquoted(*each) for each in _QUOTED.findall(inner)]
    is_spaced = _NUMBERS.fullmatch(inner) or set(inner.casefold().split()) <= set(_AS_NUMBER)
    return re.split(r"[\s,]+" if is_spaced else r"[,;]", inner)


def _unquoted(single: str, double: str) -> str:
    with suppress(ValueError):
        return str(json.loads(double))
    return re.sub(r"\\(.)", r"\1", single or double[1:-1])


def vectors_in(cells: Sequence[str]) -> Floats | None:
    """The cells as a matrix, where each has one number from 0 to 1 for every label, as in `[0, 1, 1]`."""
    if not all(map(_BRACKETED.fullmatch, cells)):
        return None
    rows = [[_AS_NUMBER.get(part.casefold(), part) for part in labels_of(cell, BRACKETS)] for cell in cells]
    try:
        matrix = np.array(rows, dtype=float)
    except ValueError:
        return None
    return matrix if matrix.shape[1] > 1 and ((matrix >= 0) & (matrix <= 1)).all() else None


def may_list_labels(cells: Collection[str]) -> bool:
    return any(
        re.search(r"[;；|,，、]|^[\[({]", cell) and not _WHOLE_NUMBER.fullmatch(cell) for cell in cells
    )


def separator_in(
    columns: Sequence[Sequence[str]], chosen: str | None, scored: Callable[[Sequence[str]], int], column: str
) -> str | None:
    """How columns' distinct cells list labels: a key of `SEPARATORS`, `BRACKETS`, or None for one class.

    `scored` says how many of some names have a score column. Where the cells can be read both ways, it asks.
    """
    cells = list(dict.fromkeys(cell for own in columns for cell in own))
    filled = [cell for cell in cells if cell]
    if chosen == "none" or all(map(_WHOLE_NUMBER.fullmatch, filled)):
        return None
    if scored(filled) == len(filled) and not chosen:
        return None
    if chosen:
        return chosen
    if any(_are_bracketed([cell for cell in own if cell]) for own in columns):
        return BRACKETS
    for name, pattern in SEPARATORS.items():
        if not (joined := [cell for cell in filled if re.search(pattern, cell)]):
            continue
        rows = [set(labels_of(cell, name)) for cell in cells]
        uses = Counter(label for row in rows for label in row)
        if scored(list(uses)) > max(scored(filled), len(uses) / 2) or scored(list(uses)) == len(uses) > 1:
            return name
        # Labels come back in other company, where the words of a class's name do not.
        parts = {label for cell in joined for label in labels_of(cell, name)}
        recurring = sum(uses[label] > 1 for label in parts) / max(len(parts), 1)
        if name == "space":
            is_possible = recurring >= 0.8 and len(filled) >= 2 * len(uses)
        else:
            is_possible = name != "comma" or recurring >= 0.1
        if not is_possible or scored(filled) > len(filled) / 2:
            continue
        may_be_decimals = all(re.fullmatch(r"-?\d+(,\d+)?", cell) for cell in filled)
        if (
            name != "space"
            and not may_be_decimals
            and recurring >= 0.5
            and len({len(row) for row in rows}) > 1
        ):
            return name
        repairs = [
            Repair({"label_separator": name}, Message("A cell lists several labels.")),
            Repair({"label_separator": "none"}, Message("Each cell is the name of one class.")),
        ]
        problem = Message(
            "In column “{column}”, “{cell}” may be several labels or the name of one class.",
            column=column,
            cell=joined[0][:60],
        )
        raise choose_among(problem, repairs)
    return None


def _are_bracketed(cells: Sequence[str]) -> bool:
    """A class may be called `(none)` or `[MASK]`, and a bin of a measurement `(0, 10]`."""
    lists = [cell for cell in cells if _BRACKETED.fullmatch(cell)]
    is_paired = all(cell[0] + cell[-1] in ("[]", "()", "{}", "s)") for cell in lists)
    is_list = any(re.search(r"""['",\s]|^\[\d*\]$|^\(\)$""", cell) for cell in lists)
    return is_paired and is_list and 2 * len(lists) > len(cells)
