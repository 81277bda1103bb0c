"""The Markdown files in `text/`, read on each use so that a teacher's edit shows at the next reload."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from dashboard.i18n.language import current_language

TEXT = Path(__file__).parent / "text"
_HEADING = re.compile(r"^(#{1,3}) +(.+?)(?: *\{#([\w-]+)\})? *$", re.MULTILINE)
_IDEA = re.compile(r"\A> *(.+)")
_OPTION = re.compile(r"^- \[([ xX])\] +(.+)$", re.MULTILINE)


@dataclass(frozen=True)
class Section:
    heading: str
    body: str
    lesson: str
    """The slug in a heading that ends in `{#slug}`."""

    @property
    def paragraphs(self) -> list[str]:
        return re.split(r"\n\s*\n", self.body)


@dataclass(frozen=True)
class Question:
    text: str
    options: tuple[str, ...]
    right: frozenset[int]
    explanation: str


@dataclass(frozen=True)
class Prose:
    title: str
    idea: str
    """The quoted line under the title."""
    body: str
    sections: tuple[Section, ...]
    """Under `##`: a lesson's questions, the glossary's terms or the exercises."""
    cases: tuple[Section, ...]
    """Under `###`: one for each example of a lesson that has several, or else a lesson's aside."""

    @property
    def questions(self) -> list[Question]:
        return [_question(section) for section in self.sections]


def read_prose(name: str, language: str | None = None) -> Prose:
    """English stands in for a file that is not translated yet."""
    path = TEXT / (language or current_language.get()) / f"{name}.md"
    text = (path if path.exists() else TEXT / "en" / path.name).read_text(encoding="utf-8-sig")
    pieces = _HEADING.split(text)[1:]
    by_level: dict[int, list[Section]] = {1: [], 2: [], 3: []}
    for marks, heading, lesson, body in zip(*(pieces[at::4] for at in range(4)), strict=True):
        by_level[len(marks)].append(Section(heading, body.strip(), lesson or ""))
    top = by_level[1][0] if by_level[1] else Section(name, "", "")
    idea = _IDEA.match(top.body)
    body = _IDEA.sub("", top.body).strip()
    return Prose(top.heading, idea[1] if idea else "", body, tuple(by_level[2]), tuple(by_level[3]))


def _question(section: Section) -> Question:
    options = _OPTION.findall(section.body)
    right = frozenset(at for at, (mark, _) in enumerate(options) if mark != " ")
    explanation = _OPTION.sub("", section.body).strip()
    return Question(section.heading, tuple(text for _, text in options), right, explanation)
