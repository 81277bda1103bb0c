"""The column matcher: which column of a table fills a role, however its heading is spelled.

Each task declares its roles as data. What a column's values must be like is the task's own matter.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from metrics.messages import InputError, Message, Notice, Repair, Settings, choose_among, examples

if TYPE_CHECKING:
    from metrics.readers.tables.table import Table

Side = Literal["truth", "model"]
Setting = Callable[[str], Mapping[str, Any]]
"""The options that give a column its role."""

_SIDE_PREFIXES = {
    "truth": "groundtruth gt truth true actual gold 真实 实际",
    "model": "predicted prediction pred detected detection det 预测",
}
_SIDE_SUFFIXES = {"truth": "gt truth true", "model": "predicted pred"}


@lru_cache(maxsize=1 << 17)
def heading_key(heading: str, ignored: str = "") -> str:
    """`True Label`, `true_label` and `trueLabel` are one heading. `ignored` is a pattern to leave out."""
    kept = re.sub(ignored, "", heading) or heading
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", kept).casefold())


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
    ignored: str = ""
    """A pattern for what may stand around a synonym, such as a unit."""
    conflict: Callable[[Table, str, str], bool] | None = None
    """Whether the user must choose between two columns that fit equally. Without it, the first is read."""

    def find(self, headings: Iterable[str]) -> str | None:
        """The heading that fits best, or the first of equals."""
        ranks = {heading: rank for heading in headings if (rank := self._rank(heading))}
        return min(ranks, key=ranks.__getitem__, default=None)

    def find_all(self, headings: Iterable[str]) -> list[str]:
        """Also those with a remark in brackets, which is how a repeated heading gets its position."""
        return [each for each in headings if self._rank(each) or self._rank(each.partition(" (")[0])]

    def is_marked(self, heading: str) -> bool:
        """Whether the heading says that it is this side's."""
        rank = self._rank(heading)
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
        if self.is_marked(rival) or self.is_marked(rival.partition(" (")[0]):
            return True
        is_other_side = self.side and heading_key(rival) in self._marked(
            "model" if self.side == "truth" else "truth"
        )
        return not (self.is_marked(column) or is_other_side or heading_key(rival) in self.vague.split())

    def _marked(self, side: Side) -> list[str]:
        prefixes, suffixes = _SIDE_PREFIXES[side].split(), _SIDE_SUFFIXES[side].split()
        patterns = [f"{each}{{}}" for each in prefixes] + [f"{{}}{each}" for each in suffixes]
        return [pattern.format(synonym) for synonym in self.synonyms.split() for pattern in patterns]

    @cached_property
    def _ranks(self) -> dict[str, tuple[int, int]]:
        """For each key that fits: 0 if it is marked and 1 if it is bare, then its place among those."""
        marked = [*(self._marked(self.side) if self.side else ()), *self.sure.split()]
        ranked = [
            (key, (tier, at))
            for tier, keys in enumerate((marked, self.synonyms.split()))
            for at, key in enumerate(keys)
        ]
        return dict(reversed(ranked))

    def _rank(self, heading: str) -> tuple[int, int] | None:
        return self._ranks.get(heading_key(heading)) or self._ranks.get(heading_key(heading, self.ignored))

    def _setting(self, column: str) -> Mapping[str, Any]:
        return {self.name: column}


MODEL = Role("model", "model modelname run runid runname system 模型 系统")
"""In a table that stacks several models, the column that names each row's."""
