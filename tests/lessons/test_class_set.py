"""A class set: its sheets differ, its keys stay apart, and its quiz marks as the keys do."""

import html
import re
from random import Random
from xml.etree import ElementTree

import pytest

from dashboard.i18n.language import current_language
from dashboard.lessons.drawing.nodes import node
from dashboard.lessons.exercises.answers import Step
from dashboard.lessons.exercises.class_set import class_sheets
from dashboard.lessons.exercises.moodle import answer_box, moodle_quiz
from dashboard.lessons.exercises.problems import practice_problems
from dashboard.lessons.exercises.sheet import exercises
from tests.commands import run
from tests.lessons.test_exercises import SOLVERS, cells, find

FILES = ("sheets.html", "keys.html", "moodle.xml")
BOX = re.compile(r"\{1:NUMERICAL:([^}]+)\}")
ANSWER = re.compile(r"(=|%0%)(\d+\.?\d*):(\d+\.?\d*)(?:#(.*))?")


def marked(box, typed):
    """As Moodle marks a numerical box: the first answer within its tolerance gives the mark and feedback."""
    for answer in box.split("~"):
        mark, value, tolerance, feedback = ANSWER.fullmatch(answer).groups("")
        if abs(typed - float(value)) <= float(tolerance):
            return mark == "=", html.unescape(feedback)
    return False, ""


def as_node(element):
    return node(element.tag, element.text, *map(as_node, element))


def written(folder, *options):
    assert run("exercises", "--count", 4, "--output", folder, *options)[0] == 0
    return [(folder / name).read_text(encoding="utf-8") for name in FILES]


def bodies(page):
    return re.findall(r'<section class="exercises">.*?</section>', page)


def test_the_three_files_hold_one_set_and_the_sheets_hold_no_answer(tmp_path):
    sheets, keys, quiz = written(tmp_path / "new" / "week 3")
    names = re.findall(r"<h1>Exercise sheet (\w{4}-\d)</h1>", sheets)
    assert [name[-1] for name in names] == list("1234")
    assert (
        re.findall(r"<h1>Key to sheet (.*?)</h1>", keys)
        == re.findall(r"Exercise sheet (.*?)<", quiz)
        == names
    )
    asked = [
        re.findall(r"The true box has .*?, as x1|score is \S+ or more", each) for each in (sheets, keys, quiz)
    ]
    assert asked[0] == asked[1] == asked[2] and len(asked[0]) == 8
    assert keys.count('class="solution"') == 20
    assert not re.search('<output|class="solution"|<script', sheets)


def test_no_sheet_is_another_s_or_can_be_had_from_its_number(tmp_path):
    first, second = (bodies(written(tmp_path / name)[0]) for name in "ab")
    served = [exercises(practice_problems(number), worked=False).__html__() for number in range(1, 5)]
    assert len({*first, *second, *served}) == 12


def test_no_step_has_one_answer_for_the_whole_class():
    sheets = class_sheets(20, Random(0))[1].values()
    answers = [[step.value for problem in problems for step in problem.steps] for problems in sheets]
    assert all(len(set(step)) > 1 for step in zip(*answers, strict=True))


def test_an_earlier_set_is_not_written_over(tmp_path):
    (tmp_path / "keys.html").write_text("last week's")
    code, _, error = run("exercises", "--count", 1, "--output", tmp_path)
    assert code == 2 and "keys.html" in error and "another folder" in error
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("keys.html", "last week's")]


@pytest.mark.parametrize(
    "option", [("--count", 0), ("--count", 501), ("--language", "xx"), ("--output", __file__)]
)
def test_a_bad_option_is_named(tmp_path, option):
    code, _, error = run("exercises", "--count", 1, "--output", tmp_path, *option)
    assert code == 2 and option[0] in error and not list(tmp_path.iterdir())


def test_a_set_in_chinese(tmp_path):
    assert all("交并比" in each for each in written(tmp_path, "--language", "zh"))
    assert current_language.get() == "en"


def test_the_quiz_passes_what_its_own_text_solves_to_two_decimals_and_no_other():
    sheets = class_sheets(25, Random(1))[1]
    quiz = ElementTree.fromstring(moodle_quiz("Week 3", sheets))
    category, *questions = quiz.findall("question")
    assert (quiz.tag, category.get("type"), category.findtext("category/text")) == (
        "quiz",
        "category",
        "Week 3",
    )
    for question, problems in zip(questions, sheets.values(), strict=True):
        assert (question.get("type"), question.find("questiontext").get("format")) == ("cloze", "html")
        text = question.findtext("questiontext/text")
        boxes = BOX.findall(text)
        assert "{" not in BOX.sub("", text)
        givens = find(as_node(ElementTree.fromstring(f"<body>{text}</body>")), "div")
        # That solver reads the signs from a drawing, which the quiz gives as a table.
        givens[2] = node("div", *(node("i", sign) for sign in cells(givens[2])[1][1:]))
        for solve, given, problem in zip(SOLVERS, givens, problems, strict=True):
            own, boxes = boxes[: len(problem.steps)], boxes[len(problem.steps) :]
            assert all(marked(box, step.value)[0] for box, step in zip(own, problem.steps, strict=True))
            solved = list(map(float, solve(given)))
            for box, value in zip(own[-len(solved) :], solved, strict=True):
                assert marked(box, round(value, 2))[0] and marked(box, round(value + 1e-9, 2))[0]
                assert not marked(box, value + 0.006)[0] and not marked(box, value - 0.006)[0]
        assert boxes == []


def test_a_slip_gets_no_mark_and_its_feedback_whatever_its_signs():
    told = "Use {a} ~ b's #1 \\"
    (box,) = BOX.findall(answer_box(Step("IoU", 0.375, {"Not a slip here": 0.375, told: 2 / 3})))
    assert (marked(box, 0.38), marked(box, 0.67)) == ((True, ""), (False, told))
