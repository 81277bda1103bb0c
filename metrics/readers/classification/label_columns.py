"""A column for each label: which hold the truth's 0 and 1, and which are each model's."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from metrics.classification.labels import NEGATIVE_AND_POSITIVE, class_name
from metrics.core.arrays import Ints
from metrics.core.spelling import loose_form
from metrics.messages import InputError, Message
from metrics.readers.tables.numbers import parse_number
from metrics.readers.tables.score_tables import first_cells, require_filled
from metrics.readers.tables.table import Table

LabelColumns = dict[str, str]
"""From each label to its heading."""

# -1 is left out: CheXpert and others write it for "uncertain".
_FLAGS = {word: at for pair in NEGATIVE_AND_POSITIVE for at, word in enumerate(pair) if word != "-1"}
_FLAGS |= {"n": 0, "y": 1}
_SURELY_TRUTH = r"y[\s_.]?true|true|truth|ground[\s_]?truth|gt|actual|gold|真实值?|实际值?"
_TRUTH = rf"(?:{_SURELY_TRUTH}|labels?|targets?|y|标签)"
_MARKED_AS_TRUTH = (
    re.compile(rf"(?P<before>(?:{_TRUTH}[\s_.:=-]+)+)(?P<name>.+)(?P<after>)", re.IGNORECASE),
    re.compile(rf"(?P<before>)(?P<name>.+?)(?P<after>(?:[\s_.:-]+{_TRUTH})+|_x)", re.IGNORECASE),
)
_MERGED = ("", "_x"), ("", "_y")
"""How pandas heads the two sides of a merge. Either may be the truth."""
_MARKED_AS_MODEL = re.compile(r"(y[\s_.]?)?(pred|prob|score|hat)[a-z]*[\s_.]", re.IGNORECASE)
_BETWEEN_WORDS = re.compile(r"(?<=[\W_])|(?=[\W_])")
_LONGEST_HEADING = 40
"""In words and marks. Every stretch of a heading is looked up."""


def holds_flags(table: Table, column: str) -> bool:
    """By majority, so that one bad cell is reported with its row. Scores may be mostly 0, too."""
    cells = first_cells(table, column)
    others = [cell for cell in cells if _flag(cell) < 0]
    if 2 * len(others) >= len(cells) or len(set(others)) > 1:
        return False
    return not (table.numbers_or_nan(column) % 1 > 0).any()


@lru_cache(maxsize=1024)
def _flag(cell: str) -> int:
    """0 or 1, however it is written, as in NumPy's 1.0e+00. Anything else is -1."""
    number = parse_number(cell, "," if "," in cell else ".")
    return int(number) if number in (0, 1) else _FLAGS.get(cell.casefold(), -1)


def read_flags(table: Table, columns: Iterable[str]) -> Ints:
    found = []
    for column in columns:
        require_filled(table, column)
        codes, texts = table.codes(column)
        flags = np.array([_flag(text) for text in texts], np.int8)[codes]
        if flags.min() < 0:
            row = int(flags.argmin())
            raise InputError(
                Message(
                    "Column “{column}” holds “{value}”, where a label is 0 or 1.",
                    column=column,
                    value=table.cell(column, row)[:60],
                ),
                Message("Put 0 or 1 there, or remove the row."),
                file=table.name,
                place=table.place(row),
            )
        found.append(flags)
    return np.column_stack(found)


def marked_truth(table: Table, columns: Sequence[str]) -> LabelColumns:
    """Two or more columns of 0 and 1 that are headed alike as the truth's, such as `true_cat` or `cat_gt`."""
    styles: dict[tuple[str, str], LabelColumns] = {}
    for pattern in _MARKED_AS_TRUTH:
        for column in columns:
            match = pattern.fullmatch(column)
            if match and not _MARKED_AS_MODEL.match(column) and holds_flags(table, column):
                style = match["before"].casefold(), match["after"].casefold()
                styles.setdefault(style, {})[class_name(match["name"])] = column
    styles = {style: own for style, own in styles.items() if len(own) > 1}
    if not styles or styles.keys() == set(_MERGED):
        return {}
    return styles[
        max(styles, key=lambda style: (bool(re.search(_SURELY_TRUTH, "".join(style))), len(styles[style])))
    ]


def bare_truth(table: Table, columns: Sequence[str]) -> LabelColumns:
    return {class_name(column): column for column in columns if holds_flags(table, column)}


def by_style(columns: Iterable[str], labels: Iterable[str]) -> dict[tuple[str, str], LabelColumns]:
    """The columns that name a label, by what stands before and after it, as `svm_` does in `svm_cat`."""
    exact = set(labels)
    loose = {loose_form(label): label for label in sorted(exact)}
    styles: dict[tuple[str, str], LabelColumns] = {}
    for column in columns:
        words = [word for word in _BETWEEN_WORDS.split(column) if word][:_LONGEST_HEADING]
        for start in range(len(words)):
            for end in range(start + 1, len(words) + 1):
                name = "".join(words[start:end])
                label = name if name in exact else loose.get(loose_form(name))
                if label and name == name.strip(" _"):
                    # A repeated heading ends in its position, which differs for every label.
                    after = re.sub(r" \(\d+\)$", " (2)", "".join(words[end:]))
                    styles.setdefault(("".join(words[:start]), after), {}).setdefault(label, column)
    return styles
