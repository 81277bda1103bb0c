"""Every remedy works when it is followed where it was shown."""

import inspect
import json
import re
import shlex
from pathlib import Path

import pytest
import typer

import metrics
from dashboard.cli import app
from dashboard.i18n.templates import all_uses
from dashboard.output.option_titles import as_control_text, option_title
from dashboard.state.startup import STREET, sample_cache
from dashboard.task_pages import pages_of
from metrics.messages import (
    InputError,
    Message,
    NeedsChoice,
    Settings,
    as_flag_text,
    as_keyword_text,
    option_wording,
)
from metrics.options import option_named
from metrics.project.marking import repairs_of
from metrics.project.work import Work
from tests.laws.scenes import COMMANDS, SCENES, by_command, dropped, flags, in_python, keywords
from tests.projects import link_to
from tests.test_pages import run_page

ENTRY_POINTS = {
    "detection": metrics.evaluate,
    "classification": metrics.evaluate_classifiers,
    "segmentation": metrics.evaluate_segmentation,
    "retrieval": metrics.evaluate_runs,
}
CASES = sorted((Path(__file__).parents[1] / "readers" / "cases").glob("*/case.json"))
without_its_option = pytest.mark.parametrize(
    "case", [each.without_first() for each in SCENES.values()], ids=map("-".join, SCENES)
)


def worded(message, wording):
    token = option_wording.set(wording)
    try:
        return message.render()
    finally:
        option_wording.reset(token)


def said_by(task, truth, model, options):
    """The error or the notices, and the repairs that they offer."""
    try:
        result = in_python(task, truth, model, **options)
    except InputError as error:
        return [error.as_message()], repairs_of(error), error
    notices = result.notices() if callable(result.notices) else result.notices
    return notices, [each.repair for each in notices if each.repair], None


def flags_of(command):
    return {flag for each in typer.main.get_command(app).commands[command].params for flag in each.opts}


def check_remedies(task, truth, model, options):
    messages, repairs, error = said_by(task, truth, model, keywords(options))
    for message in messages:
        assert set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", worded(message, as_flag_text))) <= flags_of(
            COMMANDS[task]
        )
        named = re.findall(r"\b([a-z_]+)=[…'{\[\d-]", worded(message, as_keyword_text))
        assert set(named) <= set(inspect.signature(ENTRY_POINTS[task]).parameters)
    for repair in repairs:
        typed = eval(f"dict({worded(Settings(repair.changes), as_keyword_text)})")
        again = said_by(task, truth, model, keywords(options) | typed)[2]
        assert again is None or (error and again.problem != error.problem), (repair, again)
        typed = shlex.split(worded(Settings(repair.changes), as_flag_text))
        assert by_command(task, truth, model, *flags(options), *typed)[0] == (2 if again else 0)


@without_its_option
def test_remedies_work_in_python_and_in_the_command(case, tmp_path):
    check_remedies(case.task, *case.written(tmp_path))


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.parent.name)
def test_remedies_work_for_the_files_that_real_tools_write(path):
    command, *arguments = json.loads(path.read_text(encoding="utf-8"))["args"]
    files = [path.parent / each for each in arguments[:2] if (path.parent / each).exists()]
    task = next(task for task, name in COMMANDS.items() if name == command)
    check_remedies(task, *[*files, None][:2], {})


def questions_on_pages():
    drafts = {"-".join(key): dropped(case.without_first()) for key, case in SCENES.items()}
    return {
        key: each
        for key, each in drafts.items()
        if any(isinstance(e, NeedsChoice) for e in each.scored.waiting.values())
    }


QUESTIONS = questions_on_pages()


@pytest.mark.parametrize("draft", QUESTIONS.values(), ids=QUESTIONS)
def test_a_page_has_the_control_that_a_question_names_and_its_repairs_work(draft):
    task, error = draft.task.key, next(iter(draft.scored.waiting.values()))
    query = {"project": link_to(Work({task: draft}))}
    page = run_page(sample_cache(), pages_of(task).data_page, query)
    buttons = [each for each in page.button if "_repair_" in (each.key or "")]
    assert len(buttons) == len(error.repairs)
    if buttons:
        buttons[0].click().run()
        after = page.session_state["editing"].work.drafts[task].scored.waiting.values()
        assert not page.exception and error.problem not in [each.problem for each in after]
    else:
        keys = [
            getattr(each, "key", None) or getattr(each.proto, "id", "")
            for each in page.main
            if hasattr(each, "proto")
        ]
        assert any("problem0" in str(key) for key in keys)


def test_every_flag_in_a_message_is_an_option_and_keeps_its_value():
    every = {flag for command in typer.main.get_command(app).commands for flag in flags_of(command)}
    for use in all_uses():
        for flag, value in re.findall(r"(?<![\w-])(--[a-z][a-z-]*)( [\w{}]+\))?", str(use.template)):
            assert flag in every, use
            assert use.file.startswith("dashboard") or option_named(flag[2:].replace("-", "_")), use
            if value:
                message = Message(f"({flag}{value}", **dict.fromkeys(re.findall(r"{(\w+)}", value), "x"))
                assert "…" not in worded(message, as_keyword_text), use


def test_a_remedy_with_a_value_can_be_followed_everywhere():
    files = STREET / "ground_truth.json", STREET / "eager.json"
    (notice,) = [
        each
        for each in metrics.evaluate(*files, max_detections=1).notices
        if each.code == "detections_capped"
    ]
    assert "(max_detections=0)" in worded(notice, as_keyword_text)
    assert "(--max-detections 0)" in worded(notice, as_flag_text)
    assert f"(“{option_title('max_detections')}: 0”)" in worded(notice, as_control_text)
