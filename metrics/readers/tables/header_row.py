"""Where a table starts among the rows of a file, and which row heads it."""

from __future__ import annotations

import re
from collections.abc import Sequence

from metrics.readers.tables.numbers import looks_like_number

SAMPLE_ROWS = 60
COMMENT_START = "^ *(# |```)"
"""Also the fence around a table that is copied from Markdown."""
_MOST_NOTES = 10
Rows = Sequence[Sequence[str]]


def filled_cells(row: Sequence[str]) -> list[str]:
    return [cell.strip() for cell in row if cell.strip()]


def is_comment(row: Sequence[str]) -> bool:
    return bool(row and re.match(COMMENT_START, row[0]))


def find_header(rows: Rows) -> tuple[int, bool]:
    """Where the table starts, below any title, and whether it starts with a header."""
    filled = [[] if is_comment(row) else filled_cells(row) for row in rows[:SAMPLE_ROWS]]
    width = max(map(len, filled), default=0)
    wide = [index for index, row in enumerate(filled) if len(row) > width / 2]
    if not wide:
        return 0, False
    if wide[0] == 1 and width == 2 and _heads_index_and_one_column(rows[0], filled[1:]):
        return 0, True
    wide = _below_notes(filled, wide)
    above = []
    for index in wide:
        if _has_number(filled[index]):
            break
        above.append(index)
    if above:
        return max(above, key=lambda index: len(filled[index])), True
    first = filled[wide[0]]
    numbers = [cell for cell in first if looks_like_number(cell)]
    counts_up = any(numbers == [str(start + n) for n in range(len(numbers))] for start in (0, 1))
    names_classes = counts_up and 1 < len(numbers) < len(first)
    if wide[0] and _heads(rows[wide[0] - 1], rows[wide[0]]):
        return wide[0] - 1, True
    return wide[0], names_classes or (len(wide) > 1 and _has_text_above_numbers(rows, wide))


def headings_of(row: Sequence[str], below: Rows) -> list[str]:
    """The header's cells, each above its own column."""
    headings, widths = (
        list(row),
        {len(each) for each in below[:SAMPLE_ROWS] if filled_cells(each) and not is_comment(each)},
    )
    # NumPy writes its header as a comment.
    if headings[0] == "#" and widths == {len(headings) - 1}:
        return headings[1:]
    if is_comment(headings):
        return [headings[0][2:], *headings[1:]]
    return headings


def _has_number(cells: Sequence[str]) -> bool:
    return any(map(looks_like_number, cells))


def _heads_index_and_one_column(row: Sequence[str], below: Rows) -> bool:
    """pandas leaves its index unnamed, as in “,label”. A title has its own header under it."""
    if len(row) != 2 or row[0].strip() or not row[1].strip() or looks_like_number(row[1]):
        return False
    return _has_number(below[0]) or not (" " in row[1] or any(map(_has_number, below)))


def _below_notes(filled: Rows, wide: list[int]) -> list[int]:
    """Without a lone title, or a few lines such as “Model, resnet”, that a blank row sets off."""
    while len(wide) > 2 and not filled[wide[0] + 1] and len(filled[wide[0]]) <= len(filled[wide[1]]):
        if _has_number(filled[wide[1]]):
            break
        wide = wide[1:]
    for at, index in enumerate(wide[: min(_MOST_NOTES + 1, len(wide) // 2)]):
        row = filled[index]
        starts_table = at and not filled[index - 1] and not _has_number(row) and row != filled[wide[0]]
        if starts_table and all(_has_number(filled[later]) for later in wide[at + 1 :]):
            return wide[at:]
        if len(row) > 2 or looks_like_number(row[0]):
            break
    return wide


def _heads(row: Sequence[str], below: Sequence[str]) -> bool:
    """Whether a row that is a comment, or leaves many columns unnamed, is still the header."""
    cells, width = filled_cells(row), len(filled_cells(below))
    if is_comment(row):
        return len(cells) == width > 1 and not _has_number(cells)
    is_aligned = all(under.strip() for cell, under in zip(row, below, strict=False) if cell.strip())
    return is_aligned and len(cells) >= max(2, width / 3) and not _has_number(cells)


def _has_text_above_numbers(rows: Rows, wide: list[int]) -> bool:
    columns = list(zip(*(rows[index] for index in wide), strict=False))
    headed = sum(
        bool(top.strip()) and not looks_like_number(top) and all(map(looks_like_number, rest))
        for top, *rest in columns
    )
    return headed > 1 or (headed == 1 and len(wide) > 5)
