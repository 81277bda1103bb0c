"""The column matcher: which column of a table fills a role, however its heading is spelled.

Each task declares its roles as data. What a column's values must be like is the task's own matter.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from metrics.messages import InputError, Message, Notice, Repair, Settings, choose_among, examples

if TYPE_CHECKING:
    from metrics.readers.tables.table import Table

Side = Literal["truth", "model"]
Setting = Callable[[str], Mapping[str, Any]]
"""The options that give a column its role."""

_SIDE_WORDS: dict[Side, re.Pattern[str]] = {
    "truth": re.compile(r"(?:groundtruth|gt|truth|true|actual|gold|真实|实际)(.+)|(.+?)(?:gt|truth|true)"),
    "model": re.compile(
        r"(?:predicted|prediction|pred|detected|detection|det|预测)(.+)|(.+?)(?:predicted|pred)"
    ),
}


@lru_cache(maxsize=4096)
def heading_key(heading: str) -> str:
    """`True Label`, `true_label` and `trueLabel` are one heading."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", heading).casefold())


def find_column(columns: Iterable[str], synonyms: Iterable[str]) -> str | None:
    """The column with the earliest of the synonyms."""
    by_key = {heading_key(column): column for column in reversed(list(columns))}
    return next((by_key[synonym] for synonym in synonyms if synonym in by_key), None)


def chosen_column(table: Table, wanted: object) -> str:
    """The column that the user names, however its case and spaces were saved."""
    if str(wanted) in table.columns:
        return str(wanted)
    alike = [column for column in table.columns if heading_key(column) == heading_key(str(wanted))]
    if len(alike) != 1:
        raise InputError(
            Message("It has no column “{column}”.", column=str(wanted)),
            Message("Choose among: {columns}.", columns=examples(table.columns, 20)),
            file=table.name,
        )
    return alike[0]


def columns_differ(table: Table, first: str, second: str) -> bool:
    """Whether the second column says something else, and is not empty or the first in other words."""
    if table.is_empty(second).all():
        return False
    top = table.head(200)
    if not any(np.isnan(top.numbers_or_nan(column)).all() for column in (first, second)):
        return not np.array_equal(table.numbers_or_nan(first), table.numbers_or_nan(second), equal_nan=True)
    (codes, texts), (other_codes, other_texts) = table.codes(first), table.codes(second)
    # Ids beside names, or paths beside names, group the rows alike. So do two classes that are swapped.
    is_swapped = texts != other_texts and bool(set(texts) & set(other_texts) - {""})
    return is_swapped or not np.array_equal(codes, other_codes)


@dataclass(frozen=True, eq=False)
class Role:
    """What a column can be for. Headings are written as `heading_key` gives them, with spaces between."""

    name: str
    synonyms: str
    """The likeliest first."""
    side: Side | None = None
    """A synonym that is marked as this side's, as in `gt_label` or `y_true`, counts before a bare one."""
    sure: str = ""
    """Headings that count as marked by themselves."""
    vague: str = ""
    """Synonyms that as often head something else, and so are never worth a question."""
    ignored: re.Pattern[str] | None = None
    """What may stand around a synonym, such as a unit."""
    conflict: Callable[[Table, str, str], bool] | None = None
    """Whether the user must choose between two columns that fit equally. Without it, the first is read."""

    def find(self, headings: Iterable[str]) -> str | None:
        """The heading that fits best, or the first of equals."""
        ranks = {heading: rank for heading in headings if (rank := _rank(self, heading))}
        return min(ranks, key=ranks.__getitem__, default=None)

    def find_all(self, headings: Iterable[str]) -> list[str]:
        """Also those with a remark in brackets, which is how a repeated heading gets its position."""
        return [each for each in headings if _rank(self, each) or _rank(self, each.partition(" (")[0])]

    def is_marked(self, heading: str) -> bool:
        """Whether the heading says that it is this side's."""
        rank = _rank(self, heading)
        return rank is not None and rank[0] == 0

    def match(self, table: Table, chosen: str | None, missing: Message) -> str:
        """The column that the option of the role's name gives, or the one that is headed so."""
        if chosen is not None:
            return chosen_column(table, chosen)
        found = self.find(table.columns)
        if found is None:
            remedy = Message(
                "Choose that column ({option}) among: {columns}.",
                option=Settings(self.name),
                columns=examples(table.columns, 20),
            )
            raise InputError(missing, remedy, file=table.name)
        self.refuse_conflict(table, found, table.columns)
        return found

    def refuse_conflict(
        self, table: Table, column: str, spare: Iterable[str], setting: Setting | None = None
    ) -> None:
        """Ask which to read, where a spare column fits as well as `column` and conflicts with it."""
        equals = [
            other
            for other in self.find_all(spare)
            if other != column and self._is_equal(other, column)
            if self.conflict and self.conflict(table, column, other)
        ]
        if equals:
            setting = setting or self._setting
            repairs = [
                Repair(setting(each), Message("Read the column “{column}”.", column=each))
                for each in (column, *equals)
            ]
            problem = Message(
                "These columns differ, and each could be the one to read: {columns}.",
                columns=examples([column, *equals]),
            )
            raise choose_among(problem, repairs, headings=table.columns, file=table.name)

    def rival_notices(
        self, table: Table, column: str, spare: Iterable[str], setting: Setting | None = None
    ) -> list[Notice]:
        """Name the spare columns that fit the role too, and differ from the one that is read."""
        rivals = [other for other in self.find_all(spare) if columns_differ(table, column, other)]
        return [
            Notice(
                "column_preferred",
                "{file}: column “{column}” is read, and not {others}. To change that, use {option}.",
                file=table.name,
                column=column,
                others=examples(rivals),
                option=Settings((setting or self._setting)(first)),
            )
            for first in rivals[:1]
        ]

    def _is_equal(self, rival: str, column: str) -> bool:
        if self.is_marked(rival.partition(" (")[0]) or self.is_marked(rival):
            return True
        key = heading_key(rival)
        is_other_side = self.side is not None and any(
            _unmarked(key, side) in self.synonyms.split() for side in _SIDE_WORDS
        )
        return not (self.is_marked(column) or is_other_side or key in self.vague.split())

    def _setting(self, column: str) -> Mapping[str, Any]:
        return {self.name: column}


MODEL = Role("model", "model modelname run runid runname system 模型 系统")
"""In a table that stacks several models, the column that names each row's."""


def _unmarked(key: str, side: Side | None) -> str | None:
    found = _SIDE_WORDS[side].fullmatch(key) if side else None
    return found[1] or found[2] if found else None


@lru_cache(maxsize=1 << 14)
def _rank(role: Role, heading: str) -> tuple[int, int] | None:
    """0 for a marked heading and 1 for a bare one, then the synonym's place. None where it does not fit."""
    bare = heading_key((role.ignored and role.ignored.sub("", heading)) or heading)
    synonyms, sure = role.synonyms.split(), role.sure.split()
    for key in (heading_key(heading), bare):
        if (rest := _unmarked(key, role.side)) in synonyms:
            return 0, synonyms.index(str(rest))
    if bare in sure:
        return 0, len(synonyms) + sure.index(bare)
    return (1, synonyms.index(bare)) if bare in synonyms else None
