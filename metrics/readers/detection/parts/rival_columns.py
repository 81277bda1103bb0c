"""Tables of boxes in which two columns fit one role."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from metrics.messages import Message, NeedsChoice, Notice, Repair, Settings, choose_among, examples
from metrics.readers.detection.parts.table_columns import BoxColumns, guess_roles, side_columns
from metrics.readers.tables.column_names import heading_key
from metrics.readers.tables.score_tables import holds_numbers
from metrics.readers.tables.table import Table

# These head a class in some tables, and something else in as many.
_VAGUE = ("name", "type", "object", "名称")


def check_rivals(
    table: Table, columns: BoxColumns, chosen: Mapping[str, str], *, is_truth: bool
) -> list[Notice]:
    """Refuse two columns that could equally be the class or the score, and report any other rivals."""
    option = "truth_columns" if is_truth else "columns"
    used = {**columns.others, **dict(zip(columns.box_roles, columns.box, strict=True))}
    spare = [heading for heading in table.columns if heading not in used.values()]
    ours, theirs = (side_columns(table.columns, is_truth=side) for side in (is_truth, not is_truth))
    notices = []
    for role, heading in used.items():
        if role in (*chosen, "id") or (is_truth and role in ("score", "model")):
            continue
        as_own = [other for other in spare if role in side_columns([other], is_truth=is_truth)]
        rivals = [
            other
            for other in spare
            if (other in as_own or guess_roles([other], [role]))
            and not _say_the_same(table, role, heading, other)
        ]
        equals = [c for c in rivals if c not in theirs.values() and heading_key(c) not in _VAGUE]
        if role in ours:
            equals = [other for other in equals if other in as_own]
        if equals and role in ("label", "class_id", "score"):
            raise _ask(table, role, [heading, *equals], option, chosen)
        if rivals:
            notice = Notice(
                "column_preferred",
                "{file}: column “{column}” is read, and not {others}. To change that, use {option}.",
                file=table.name,
                column=heading,
                others=examples(rivals),
                option=Settings({option: {role: rivals[0]}}),
            )
            notices.append(notice)
    return notices


def _say_the_same(table: Table, role: str, first: str, second: str) -> bool:
    if table.is_empty(second).all():
        return True
    is_alike = holds_numbers(table, first) == holds_numbers(table, second)
    if is_alike and holds_numbers(table, first) and role not in ("image", "image_id"):
        return np.array_equal(table.numbers_or_nan(first), table.numbers_or_nan(second), equal_nan=True)
    (codes, texts), (other_codes, other_texts) = table.codes(first), table.codes(second)
    # Ids beside names, or paths beside names, group the rows alike. So do two classes that are swapped.
    is_swapped = role == "label" and texts != other_texts and bool(set(texts) & set(other_texts) - {""})
    return np.array_equal(codes, other_codes) and not is_swapped


def _ask(table: Table, role: str, headings: list[str], option: str, chosen: Mapping[str, str]) -> NeedsChoice:
    repairs = [
        Repair({option: {**chosen, role: heading}}, Message("Read the column “{column}”.", column=heading))
        for heading in headings
    ]
    problem = Message(
        "These columns differ, and each could be the one to read: {columns}.", columns=examples(headings)
    )
    return choose_among(problem, repairs, headings=table.columns, file=table.name)
