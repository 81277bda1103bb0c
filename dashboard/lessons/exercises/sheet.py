"""Sheets of problems, or their worked keys, for the page and for paper."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import jinja2

from dashboard.i18n.language import current_language, tr
from dashboard.lessons.drawing.nodes import Node, node
from dashboard.lessons.drawing.palette import stage_css
from dashboard.lessons.exercises.problems import Problem
from dashboard.lessons.prose import read_prose

Sheets = Mapping[str, Sequence[Problem]]
"""Each sheet's problems, under the name that is printed on it."""


class WordedProblem(NamedTuple):
    heading: str
    question: str
    solution: Sequence[str]
    problem: Problem

    def article(self, *, worked: bool) -> Node:
        solution = (*(node("p.solution", each) for each in self.solution), self.problem.worked)
        answer = solution if worked else (self.problem.given,)
        return node("article", node("h2", self.heading), node("p", self.question), *answer)


def worded(problems: Sequence[Problem]) -> Iterator[WordedProblem]:
    wordings = read_prose("exercises").sections
    for number, (wording, problem) in enumerate(zip(wordings, problems, strict=True), start=1):
        question, *solution = (paragraph.format_map(problem.values) for paragraph in wording.paragraphs)
        yield WordedProblem(f"{number}. {wording.heading}", question, solution, problem)


def exercises(problems: Sequence[Problem], *, worked: bool) -> Node:
    return node("section.exercises", *(each.article(worked=worked) for each in worded(problems)))


def sheet_title(name: str, *, worked: bool = False) -> str:
    return tr("Key to sheet {seed}", seed=name) if worked else tr("Exercise sheet {seed}", seed=name)


def printable(sheets: Sheets, *, worked: bool) -> str:
    """One HTML file, with no script and nothing to fetch. Each sheet starts a page."""
    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True)
    first, *others = sheets
    return templates.get_template("sheet.html").render(
        title=sheet_title(" – ".join([first, *others[-1:]]), worked=worked),
        name_line="" if worked else tr("Name:"),
        language=current_language.get(),
        css=stage_css(),
        sheets=[
            (name, sheet_title(name, worked=worked), exercises(problems, worked=worked))
            for name, problems in sheets.items()
        ],
    )
