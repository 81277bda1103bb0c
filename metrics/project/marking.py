"""A class's marks: each submission's score or the reason that it has none, with ties and copies."""

from __future__ import annotations

import math
import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from metrics.core.activity import within
from metrics.core.display import as_html
from metrics.core.natural_order import natural_key
from metrics.core.unique_names import numbered
from metrics.messages import InputError, Message, NeedsChoice, Notice, Repair
from metrics.options import Options
from metrics.project.answers import grade_answer
from metrics.project.grading import Grade, Grader
from metrics.readers.files.bundles import Bundle, Member, latest_members, members_of
from metrics.readers.files.students import Student

if TYPE_CHECKING:
    import pandas as pd

Status = Literal["scored", "needs_choice", "unreadable"]
Changes = Mapping[str, Any]
"""Options that answer one question, as a `Repair` has them."""
EVERYONE = ""
"""In the place of a student's key."""
_WORTH_TELLING = (
    "no_scores",
    "missing_queries",
    "marked_by_other_shape",
    "archive_unopened",
    "masks_missing",
    "masks_passed_over",
    "videos_missing",
)
_HAVE_NO_FAVOURITE = ("answer", "score", "pair_by")
"""The first of several files, columns or pairings is no likelier than the rest."""


@dataclass(frozen=True, eq=False)
class Mark:
    name: str
    """The student's, with their id where a classmate has the same."""
    student: Student
    grade: Grade | None = None
    error: InputError | None = None
    repair: Repair | None = None
    repaired: Grade | None = None
    """What it would get with `repair`."""
    replaces_earlier: bool = False

    @property
    def offers(self) -> tuple[Repair, ...]:
        """What the teacher can choose for this student, as against how the truth is read for all."""
        notices = self.grade.notices if self.grade else ()
        repairs = repairs_of(self.error) if self.error else [each.repair for each in notices if each.repair]
        return tuple(each for each in repairs if not is_for_truth(each))

    @property
    def status(self) -> Status:
        return (
            "scored"
            if self.grade
            else "needs_choice"
            if isinstance(self.error, NeedsChoice)
            else "unreadable"
        )

    @property
    def score(self) -> float:
        return self.grade.score if self.grade else math.nan

    @property
    def message(self) -> Message | None:
        """Why it has no score, or why its score may be a misreading."""
        if self.error:
            return self.error.as_message()
        notices = self.grade.notices if self.grade else ()
        told: list[Message] = [each for each in notices if each.casts_doubt or each.code in _WORTH_TELLING]
        return reduce(_one_after_another, told[:3]) if told else None

    @property
    def finding(self) -> Message | None:
        """The message for a page, where the choices stand beside it."""
        if self.error and (self.repair or self.offers):
            remedy = self.repair.evidence if self.repair else Message("Settle it below.")
            return InputError(
                self.error.problem, remedy, file=self.error.file, place=self.error.place
            ).as_message()
        return self.message


@dataclass(frozen=True, eq=False)
class Marking:
    task: str
    measure: str
    """The key of the score: `map` or `accuracy`."""
    marks: tuple[Mark, ...]
    """In name order."""
    measure_name: Message | None = None
    """The score's name with its threshold, where it has one."""

    def __repr__(self) -> str:
        return f"<Marking: {len(self.ranked)} of {len(self.marks)} submissions scored>"

    def _repr_html_(self) -> str:
        return as_html(self, self.leaderboard())

    @property
    def ranked(self) -> list[Mark]:
        return sorted(
            (mark for mark in self.marks if not math.isnan(mark.score)), key=lambda mark: -mark.score
        )

    @property
    def other_geometry(self) -> list[Notice]:
        """The first word that submissions have shapes beside those that are scored."""
        notices = (notice for mark in self.marks if mark.grade for notice in mark.grade.notices)
        return [each for each in notices if each.code == "other_geometry"][:1]

    def tiers(self) -> dict[str, int]:
        """Down the ranking, a new tier starts at the first that is clearly behind the best of the last.

        The ranking picks which pairs are compared, so the intervals allow for every pair in the class.
        """
        tiers, leader, tier = {}, None, 0
        pairs = math.comb(len(self.ranked), 2)
        for mark in self.ranked:
            assert mark.grade
            if leader is None or leader.minus(mark.grade).interval(pairs)[0] > 0:
                leader, tier = mark.grade, tier + 1
            tiers[mark.name] = tier
        return tiers

    def copies_of(self, mark: Mark) -> list[str]:
        """The others that hold the same predictions."""
        content = _content(mark)
        return [
            each.name for each in self.marks if content and each is not mark and _content(each) == content
        ]

    def rows(self) -> list[dict[str, Any]]:
        """One for each mark, as `boxscore mark --json` gives them."""
        tiers, ranked = self.tiers(), self.ranked
        return [
            {
                "name": mark.student.name,
                **({"student_id": mark.student.id} if mark.student.id else {}),
                "status": mark.status,
                "rank": 1 + sum(each.score > mark.score for each in ranked) if mark.name in tiers else None,
                "tier": tiers.get(mark.name),
                self.measure: mark.score,
                **({f"{self.measure}_with_repair": mark.repaired.score} if mark.repaired else {}),
                **(mark.grade.numbers if mark.grade else {}),
                **({"slices": mark.grade.slices} if mark.grade and mark.grade.slices else {}),
                **({"file": mark.grade.file} if mark.grade and mark.grade.file else {}),
                **({"replaces_earlier": True} if mark.replaces_earlier else {}),
                "identical_to": self.copies_of(mark),
                "message": str(mark.message or ""),
            }
            for mark in self.marks
        ]

    def leaderboard(self, *, by_rank: bool = True) -> pd.DataFrame:
        """The best first, and those without a score last. A slice's column, `FIELD=VALUE`, is its mAP."""
        import pandas as pd

        rows = self.rows()
        for row in rows:
            row |= {f"{each['field']}={each['value']}": each["map"] for each in row.pop("slices", ())}
        table = pd.DataFrame(rows).astype({"rank": "Int64", "tier": "Int64"})
        first = ["rank", "tier", "name", "status", self.measure, f"{self.measure}_with_repair"]
        if "student_id" in table:
            first.insert(3, "student_id")
        last = [*(each for each in ("file", "replaces_earlier") if each in table), "identical_to", "message"]
        table = table.reindex(columns=[*first, *(each for each in table if each not in first + last), *last])
        table["identical_to"] = table["identical_to"].map(", ".join)
        return table.sort_values("rank", kind="stable", ignore_index=True) if by_rank else table


@dataclass(eq=False)
class Marker:
    """Marks a class, and remembers each mark, so that a late submission or a choice costs no other."""

    grader: Grader
    _members: dict[object, list[Member] | InputError] = field(default_factory=dict)
    _marks: dict[tuple[object, str], Mark] = field(default_factory=dict)

    def members(self, bundle: Bundle, besides: Iterable[object] = ()) -> list[Member]:
        """`besides` are the teacher's own inputs and outputs, whose files may lie among the submissions."""
        options = self.grader.options
        named = [*besides, *options.files()]
        own = {Path(each).resolve() for each in named if isinstance(each, str | os.PathLike)}
        if found := members_of(bundle, options.encoding, own):
            return found
        raise InputError(
            Message("There are no submissions."),
            Message("Give a folder or a zip with a file, a folder or a zip for each student."),
            file=str(bundle) if isinstance(bundle, str | os.PathLike) else bundle[0].name,
        )

    def listed(self, batches: Sequence[tuple[Any, ...]]) -> tuple[list[list[Member]], list[InputError]]:
        """The members of each batch of uploads, and why any batch has none."""
        for batch in (each for each in batches if each not in self._members):
            try:
                self._members[batch] = self.members(batch)
            except InputError as error:
                self._members[batch] = _without_traceback(error)
        found = [self._members[each] for each in batches]
        return [e for e in found if isinstance(e, list)], [e for e in found if isinstance(e, InputError)]

    def marking(
        self,
        bundles: Sequence[Sequence[Member]],
        choices: Mapping[str, Sequence[Changes]] | None = None,
        progress: Callable[[float], object] | None = None,
    ) -> Marking:
        """`choices` are the teacher's, by a student's key or for `EVERYONE`."""
        choices, grader = choices or {}, self.grader
        members = sorted(latest_members(bundles), key=lambda e: (natural_key(e.student.name), e.student.key))
        students = [each.student for each in members]
        counts = Counter(each.name for each in students)
        names = numbered(f"{e.name} ({e.id})" if e.id and counts[e.name] > 1 else e.name for e in students)
        marks: list[Mark] = []
        for name, member in zip(names, members, strict=True):
            own = [*choices.get(member.student.key, ()), *choices.get(EVERYONE, ())]
            with within(Message("Submission {at:,} of {all:,}", at=len(marks) + 1, all=len(members))):
                mark = self._settled(member, own)
            marks.append(replace(mark, name=name, replaces_earlier=member.replaces_earlier))
            if progress:
                progress(len(marks) / len(members))
        return Marking(grader.draft.task.key, grader.measure, tuple(marks), grader.measure_name)

    def _settled(self, member: Member, choices: Sequence[Changes]) -> Mark:
        """A choice counts only where it is offered, so that it cannot spoil a file that needs none."""
        taken: dict[str, Any] = {}
        while True:
            mark = self._mark(member, taken)
            offered = [each.changes for each in mark.offers]
            chosen = next((e for e in choices if e in offered and not e.keys() <= taken.keys()), None)
            if chosen is None:
                break
            taken = {**taken, **chosen}
        for repair in mark.offers[:1] if mark.error else mark.offers:
            is_likeliest = repair.changes.keys().isdisjoint(_HAVE_NO_FAVOURITE)
            if is_likeliest and (repaired := self._mark(member, {**taken, **repair.changes}).grade):
                return replace(mark, repair=repair, repaired=repaired)
        return mark

    def _mark(self, member: Member, changes: Changes) -> Mark:
        student, key = member.student, (member.entries, repr(changes))
        if key not in self._marks:
            try:
                grade = grade_answer(self.grader, student.name, member.open(), changes)
                self._marks[key] = Mark(student.name, student, grade)
            except InputError as error:
                self._marks[key] = Mark(student.name, student, error=_without_traceback(error))
        return self._marks[key]


def mark_all(grader: Grader, bundle: Bundle, *, besides: Iterable[object] = ()) -> Marking:
    marker = Marker(grader)
    return marker.marking([marker.members(bundle, besides)])


def is_for_truth(repair: Repair) -> bool:
    return len(Options(**repair.changes).of_truth_alone()) == len(repair.changes)


def repairs_of(error: InputError) -> tuple[Repair, ...]:
    if not isinstance(error, NeedsChoice):
        return ()
    if error.options == ("skip_invalid",):
        return (Repair({"skip_invalid": True}, Message("The bad records are left out.")),)
    return error.repairs


def _one_after_another(first: Message, second: Message) -> Message:
    return Message("{problem} {remedy}", problem=first, remedy=second)


def _without_traceback(error: InputError) -> InputError:
    """It would keep the whole submission in memory."""
    error.__traceback__ = error.__context__ = error.__cause__ = None
    return error


def _content(mark: Mark) -> str:
    grade = mark.grade or mark.repaired
    return grade.content if grade else ""
