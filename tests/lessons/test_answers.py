"""Typed answers, the replay on loaded data, and the lesson on chance."""

import math

import pytest

import metrics
from dashboard.lessons.controls import Choice
from dashboard.lessons.course import LESSONS
from dashboard.lessons.drawing.layout import rounded
from dashboard.lessons.examples import chance, replay
from dashboard.lessons.exercises.answers import Step
from dashboard.lessons.exercises.problems import practice_problems
from dashboard.output.pictures.canvas import Canvas
from dashboard.state.startup import sample_cache
from dashboard.state.view import View
from sample_data.submissions import STREET
from tests.released.test_urls import Page


@pytest.mark.parametrize("typed", ["3/8", " 6 / 16", "0.375", ".38", "0,37", "37.5%", "３／８", "1.5/4"])
def test_a_right_answer_in_any_spelling(typed):
    assert Step("IoU", 0.375).check(typed)[0]


@pytest.mark.parametrize("typed", ["0.4", "0", "0.380", "3/0", "1e999999999", "nan", "3/8/2", "a", "-3/8"])
def test_anything_else_is_not_right(typed):
    assert not Step("IoU", 0.375).check(typed)[0]


@pytest.mark.parametrize("seed", range(20))
def test_the_usual_slips_are_named(seed):
    boxes, _, _, matching, _ = problems = practice_problems(seed)
    assert all(step.check(f"{step.value:.3f}")[0] for problem in problems for step in problem.steps)
    shared, both = boxes.values["shared"], boxes.values["first"] + boxes.values["second"]
    assert "sum of the areas" in boxes.steps[-1].check(f"{shared}/{both}")[1]
    assert matching.steps[0].check("3")[0] and "duplicate" in matching.steps[0].check("4")[1]


def test_a_replay_ends_at_the_class_s_ap_and_the_image_s_hits():
    point = metrics.evaluate(STREET / "ground_truth.json", STREET / "eager.json").at(confidence=-math.inf)
    whole = replay.draw_curve(point, 0, len(replay.of_class(point, 0))).__html__()
    assert f"<output>{rounded(point.per_class['ap'][0], 3)}</output>" in whole
    objects = point.boxes().query("kind == 'object' and outcome != 'ignored' and image == image.min()")
    image = point.evaluation.dataset.images.index(objects.image.min())
    found = f"{(objects.outcome == 'tp').sum()} of {len(objects)} objects"
    canvas = Canvas.of(View.from_query(sample_cache(), {}), objects.image.min())
    assert found in replay.draw_matching(point, image, 1000, canvas).__html__()
    start = replay.draw_matching(point, image, 0, canvas).__html__()
    assert f"0 of {len(objects)} objects" in start and f'<image href="{canvas.photo.data_url()}"' in start


def test_more_decimals_are_asked_for_only_where_they_would_help():
    assert "two decimals" in Step("IoU", 0.375).check("0.4")[1]
    assert Step("IoU", 0.375).check("0.9")[1] == Step("TP", 3).check("5")[1] == "Not yet. Try again."


@pytest.mark.parametrize("slug", [slug for slug, lesson in LESSONS.items() if "" in lesson.examples])
def test_whatever_a_step_reveals_is_in_its_lesson(slug):
    example = LESSONS[slug].examples[""]
    values = {
        each.key: next(iter(each.options)) if isinstance(each, Choice) else each.parse(each.valid(""))
        for each in example.controls
    }
    picture = example.draw(**values)
    for name in LESSONS[slug].reveals:
        assert name in values or picture.without({name}) != picture, name
    assert (picture.without({LESSONS[slug].aside}) != picture) == bool(LESSONS[slug].aside)


@pytest.mark.parametrize(
    ("query", "is_shown"), [("", False), ("&aside=true", True), ("&aside=true&step=1", False)]
)
def test_per_image_precision_waits_behind_its_switch(query, is_shown):
    page = Page(f"learn?lesson=ap{query}")
    assert (
        ("Some tutorials" in page.text) == ("per-image" in str(page.part("picture")["picture"])) == is_shown
    )


def test_small_test_sets_change_the_winner_and_large_ones_do_not():
    small, large = chance.gaps(50), chance.gaps(2000)
    assert any(gap.value < 0 for gap in small) and all(gap.interval()[0] > 0 for gap in large)
    assert sum(gap.interval()[0] <= 0.05 <= gap.interval()[1] for gap in small) >= 17
