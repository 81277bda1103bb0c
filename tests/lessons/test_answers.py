"""Typed answers, the replay on loaded data, and the lesson on chance."""

import math

import pytest

import metrics
from dashboard.lessons.drawing.layout import rounded
from dashboard.lessons.examples import chance, replay
from dashboard.lessons.exercises.answers import Step
from dashboard.lessons.exercises.problems import make_problems
from sample_data.submissions import STREET


@pytest.mark.parametrize("typed", ["3/8", " 6 / 16", "0.375", ".38", "0,37", "37.5%", "３／８", "1.5/4"])
def test_a_right_answer_in_any_spelling(typed):
    assert Step("IoU", 0.375).check(typed)[0]


@pytest.mark.parametrize("typed", ["0.4", "0", "0.380", "3/0", "1e999999999", "nan", "3/8/2", "a", "-3/8"])
def test_anything_else_is_not_right(typed):
    assert not Step("IoU", 0.375).check(typed)[0]


@pytest.mark.parametrize("seed", range(20))
def test_the_usual_slips_are_named(seed):
    boxes, _, _, matching, _ = problems = make_problems(seed)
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
    assert found in replay.draw_matching(point, image, 1000).__html__()
    assert f"0 of {len(objects)} objects" in replay.draw_matching(point, image, 0).__html__()


def test_small_test_sets_change_the_winner_and_large_ones_do_not():
    small, large = chance.gaps(50), chance.gaps(2000)
    assert any(gap.value < 0 for gap in small) and all(gap.interval()[0] > 0 for gap in large)
    assert sum(gap.interval()[0] <= 0.05 <= gap.interval()[1] for gap in small) >= 17
