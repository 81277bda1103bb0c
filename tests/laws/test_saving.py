"""Saving changes nothing, for every option."""

import zipfile
from dataclasses import replace

import pytest

import metrics
from metrics.options import Options
from metrics.project.task import task_named
from metrics.project.work import Work
from tests.laws.scenes import SCENES, dropped, in_python, keywords, numbers_of, with_options
from tests.projects import opened, reopened

each_scene = pytest.mark.parametrize("case", SCENES.values(), ids=map("-".join, SCENES))


def outcome(draft):
    result = draft.scored.result
    numbers = result and numbers_of(draft.task.key, draft.task.evaluate(result, Options(), {}))
    return numbers, result and set(map(str, result.notices)), set(map(str, draft.scored.waiting.values()))


@each_scene
def test_each_scene_depends_on_its_option(case):
    """Or else the laws would hold for it without meaning anything."""
    is_default = case.task == "retrieval" and "format" in next(iter(case.options))
    other = case._replace(options=dict.fromkeys(case.options, "trec")) if is_default else case.without_first()
    assert outcome(dropped(other))[0] != outcome(dropped(case))[0]


@each_scene
def test_a_project_opens_to_the_same_numbers_without_reading_or_joining(case, tmp_path, monkeypatch):
    truth, model, options = case.written(tmp_path)
    before, path = in_python(case.task, truth, model, **keywords(options)), tmp_path / "a.boxscore"
    metrics.save_project(path, truth, {"model": model}, task=case.task, **keywords(options))
    assert tmp_path.name.encode() not in b"".join(opened_blobs(path))
    without_steps = replace(task_named(case.task), read=None, join=None, formats=())
    monkeypatch.setattr(f"metrics.tasks.{case.task}.TASK", without_steps)
    assert numbers_of(case.task, in_python(case.task, path)) == numbers_of(case.task, before)


@each_scene
@pytest.mark.parametrize("photos", [False, True])
def test_a_reopened_project_joins_and_reads_again_as_it_did(case, photos):
    draft = dropped(case)
    again = reopened(reopened(Work({case.task: draft}), photos), photos).drafts[case.task]
    assert outcome(again) == outcome(replace(again)) == outcome(draft)
    for entry in again.entries:
        assert entry.files or entry.name == "sizes of the photos"
        again = again.read_again(entry) if entry.files else again
    assert outcome(again) == outcome(draft)


@each_scene
def test_a_question_that_is_saved_can_be_answered_later(case):
    waiting = dropped(case.without_first())
    again = reopened(Work({case.task: waiting})).drafts[case.task]
    assert outcome(again) == outcome(waiting)
    assert (
        outcome(with_options(again, dict([next(iter(case.options.items()))])))[0] == outcome(dropped(case))[0]
    )


def opened_blobs(path):
    assert opened(path)
    with zipfile.ZipFile(path) as archive:
        return [archive.read(name) for name in archive.namelist()]
