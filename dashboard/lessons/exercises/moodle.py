"""Sheets as Moodle XML: one "Embedded answers (Cloze)" question each, with a numerical box for each step."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from dashboard.i18n.language import tr
from dashboard.lessons.drawing.nodes import Node, node
from dashboard.lessons.exercises.answers import Step
from dashboard.lessons.exercises.sheet import Sheets, WordedProblem, sheet_title, worded

TOLERANCE = 0.00501
"""Two right decimals pass. The last digit allows for the six decimals to which an answer is written."""
# These would end a box's feedback. Moodle decodes the entities.
_IN_FEEDBACK = str.maketrans({"~": "&#126;", "}": "&#125;", "\\": "&#92;"})


def moodle_quiz(category: str, sheets: Sheets) -> bytes:
    quiz = Element("quiz")
    _add_text(SubElement(quiz, "question", type="category"), "category", category)
    for name, problems in sheets.items():
        question, sheet = SubElement(quiz, "question", type="cloze"), list(worded(problems))
        _add_text(question, "name", sheet_title(name))
        _add_text(question, "questiontext", _question_text(sheet), format="html")
        _add_text(question, "generalfeedback", _solutions(sheet), format="html")
    indent(quiz)
    return bytes(tostring(quiz, encoding="UTF-8", xml_declaration=True))


def _add_text(parent: Element, tag: str, text: str, **attributes: str) -> None:
    SubElement(SubElement(parent, tag, attributes), "text").text = text


def _question_text(sheet: Sequence[WordedProblem]) -> str:
    rule = tr("Type counts as whole numbers, and the rest with at least two decimals: 0.38, and not 3/8.")
    parts = [node("p", rule).__html__()]
    for heading, question, _, problem in sheet:
        table = _ruled(problem.table) if problem.table else None
        parts.append(node("div", node("h4", heading), node("p", question), table).__html__())
        parts += [f"<p>{escape(step.name)} = {answer_box(step)}</p>" for step in problem.steps]
    return "\n".join(parts)


def _solutions(sheet: Sequence[WordedProblem]) -> str:
    paragraphs = (node("p", node("b", each.heading), node("span", " ", *each.solution)) for each in sheet)
    return node("div", *paragraphs).__html__()


def _ruled(part: Node) -> Node:
    """A table with its own styles, since Moodle has none of ours."""
    cell = "border:1px solid #999;padding:0.2em 0.6em;text-align:center"
    style = {"table": "border-collapse:collapse;margin-bottom:1em", "th": cell, "td": cell}.get(part.tag)
    children = tuple(child if isinstance(child, str) else _ruled(child) for child in part.children)
    return Node(part.tag, {"style": style} if style else {}, children)


def answer_box(step: Step) -> str:
    """One mark. Moodle takes the first answer that fits, so the right one comes before the usual slips."""
    slips = (
        f"~%0%{_within_tolerance(value)}#{escape(text).translate(_IN_FEEDBACK)}"
        for text, value in step.slips.items()
        if abs(value - step.value) > TOLERANCE
    )
    return f"{{1:NUMERICAL:={_within_tolerance(step.value)}{''.join(slips)}}}"


def _within_tolerance(value: float) -> str:
    return f"{round(value, 6):g}:{TOLERANCE}"
