"""A class's marks: each submission's score or the reason that it has none, with ties and copies."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from metrics.core.display import as_html
from metrics.core.natural_order import natural_key
from metrics.core.unique_names import numbered
from metrics.messages import InputError, Message, NeedsChoice, Repair
from metrics.project.grading import Grade, Grader
from metrics.project.naming import model_name
from metrics.readers.files.bundles import Member, members_of
from metrics.readers.files.sources import Upload

if TYPE_CHECKING:
    import pandas as pd

Status = Literal["scored", "needs_choice", "unreadable"]


@dataclass(frozen=True, eq=False)
class Mark:
    name: str
    grade: Grade | None = None
    error: InputError | None = None
    repair: Repair | None = None
    repaired: Grade | None = None
    """What it would get with `repair`."""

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
        return next((each for each in notices if each.casts_doubt or each.code == "no_scores"), None)

    @property
    def finding(self) -> Message | None:
        """The message without its options, for those who cannot set one."""
        if self.error and self.repair:
            return InputError(
                self.error.problem, self.repair.evidence, file=self.error.file, place=self.error.place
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

    def tiers(self) -> dict[str, int]:
        """Down the ranking, a new tier starts at the first that is clearly behind the best of the last."""
        tiers, leader, tier = {}, None, 0
        for mark in self.ranked:
            assert mark.grade
            if leader is None or leader.minus(mark.grade).interval()[0] > 0:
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
                "name": mark.name,
                "status": mark.status,
                "rank": 1 + sum(each.score > mark.score for each in ranked) if mark.name in tiers else None,
                "tier": tiers.get(mark.name),
                self.measure: mark.score,
                **({f"{self.measure}_with_repair": mark.repaired.score} if mark.repaired else {}),
                **(mark.grade.numbers if mark.grade else {}),
                **({"slices": mark.grade.slices} if mark.grade and mark.grade.slices else {}),
                "identical_to": self.copies_of(mark),
                "message": str(mark.message or ""),
            }
            for mark in self.marks
        ]

    def leaderboard(self) -> pd.DataFrame:
        """The best first, and those without a score last. A slice's column, `FIELD=VALUE`, is its mAP."""
        import pandas as pd

        rows = self.rows()
        for row in rows:
            row |= {f"{each['field']}={each['value']}": each["map"] for each in row.pop("slices", ())}
        table = pd.DataFrame(rows).astype({"rank": "Int64", "tier": "Int64"})
        first = ["rank", "tier", "name", "status", self.measure, f"{self.measure}_with_repair"]
        last = ["identical_to", "message"]
        table = table.reindex(columns=[*first, *(each for each in table if each not in first + last), *last])
        table["identical_to"] = table["identical_to"].map(", ".join)
        return table.sort_values("rank", kind="stable", ignore_index=True)


def mark_all(
    grader: Grader,
    bundle: str | os.PathLike[str] | Sequence[Upload],
    *,
    besides: Iterable[object] = (),
    progress: Callable[[float], object] | None = None,
) -> Marking:
    """`besides` are the teacher's own inputs and outputs, whose files may lie among the submissions."""
    named = [*besides, *grader.options.files()]
    own = {Path(each).resolve() for each in named if isinstance(each, str | os.PathLike)}
    members = [
        each
        for each in members_of(bundle, grader.options.encoding)
        if not (each.path and each.path.resolve() in own)
    ]
    if not members:
        problem, remedy = (
            Message("There are no submissions."),
            Message("Give a folder or a zip with a file, a folder or a zip for each student."),
        )
        raise InputError(problem, remedy, file=str(bundle) if isinstance(bundle, str | os.PathLike) else None)
    members.sort(key=lambda member: natural_key(member.name))
    marks = _marks(grader, members, progress)
    grades = [grade for mark in marks if (grade := mark.grade or mark.repaired)]
    if grader.adapt_to(grades):
        marks = _marks(grader, members, progress)
    return Marking(grader.draft.task.key, grader.measure, tuple(marks), grader.measure_name)


def repairs_of(error: InputError) -> tuple[Repair, ...]:
    if not isinstance(error, NeedsChoice):
        return ()
    if error.options == ("skip_invalid",):
        return (Repair({"skip_invalid": True}, Message("The bad records are left out.")),)
    return error.repairs


def _marks(
    grader: Grader, members: Sequence[Member], progress: Callable[[float], object] | None
) -> list[Mark]:
    marks = []
    for name, member in zip(numbered(model_name(each.name) for each in members), members, strict=True):
        marks.append(_mark(grader, name, member))
        if progress:
            progress(len(marks) / len(members))
    return marks


def _mark(grader: Grader, name: str, member: Member) -> Mark:
    try:
        grade = grader.grade(member.open(), {})
    except InputError as raised:
        # Its traceback would keep the whole submission in memory.
        error = raised.with_traceback(None)
        error.__context__ = error.__cause__ = None
        if error.file and member.path:
            error.file = error.file.removeprefix(f"{member.path.parent}{os.sep}")
        return Mark(name, None, error, *_tried(grader, member, repairs_of(error)[:1]))
    repairs = [each.repair for each in grade.notices if each.repair]
    return Mark(name, grade, None, *_tried(grader, member, repairs))


def _tried(grader: Grader, member: Member, offered: Sequence[Repair]) -> tuple[Repair | None, Grade | None]:
    for repair in offered:
        with suppress(InputError):
            return repair, grader.grade(member.open(), dict(repair.changes))
    return None, None


def _content(mark: Mark) -> str:
    grade = mark.grade or mark.repaired
    return grade.content if grade else ""
