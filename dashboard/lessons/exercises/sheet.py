"""A sheet of problems, or its worked key, for the page and for paper."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

import jinja2

from dashboard.i18n.language import current_language, tr
from dashboard.lessons.drawing.nodes import Node, node
from dashboard.lessons.drawing.palette import stage_css
from dashboard.lessons.exercises.answers import Step
from dashboard.lessons.exercises.problems import make_problems
from dashboard.lessons.prose import read_prose


def exercises(seed: int, *, worked: bool) -> Node:
    return node("section.exercises", *(article for article, _ in articles(seed, worked=worked)))


def articles(seed: int, *, worked: bool) -> Iterator[tuple[Node, Sequence[Step]]]:
    """Each problem, with the steps of its answer."""
    wordings = read_prose("exercises").sections
    for number, (wording, problem) in enumerate(zip(wordings, make_problems(seed), strict=True), start=1):
        question, *solution = (paragraph.format_map(problem.values) for paragraph in wording.paragraphs)
        answer = (
            [*(node("p.solution", each) for each in solution), problem.worked] if worked else [problem.given]
        )
        yield (
            node("article", node("h2", f"{number}. {wording.heading}"), node("p", question), *answer),
            problem.steps,
        )


def printable(seed: int, *, worked: bool) -> str:
    """One HTML file, with no script and nothing to fetch."""
    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True)
    return templates.get_template("sheet.html").render(
        title=tr("Key to sheet {seed}", seed=seed) if worked else tr("Exercise sheet {seed}", seed=seed),
        name_line="" if worked else tr("Name:"),
        language=current_language.get(),
        css=stage_css(),
        exercises=exercises(seed, worked=worked),
    )
