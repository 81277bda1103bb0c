"""The pictures hold together wherever their controls are put."""

import re
from itertools import product

import numpy as np
import pytest

from dashboard.lessons.controls import Box, Choice, Mask, Slider
from dashboard.lessons.course import LESSONS
from dashboard.lessons.drawing.layout import rounded
from dashboard.lessons.drawing.nodes import node
from dashboard.lessons.examples.iou import TRUTH

EXAMPLES = {
    f"{slug} {case}": example for slug, lesson in LESSONS.items() for case, example in lesson.examples.items()
}


def positions(control):
    if isinstance(control, Slider):
        # The URL and the number field can give any value in the range, on a step or not.
        return np.linspace(control.low, control.high, 4).tolist()
    if isinstance(control, Choice):
        return list(control.options)
    if isinstance(control, Mask):
        return [None, control.parse("0"), ~control.parse("0")]
    return [control.default, (0, 0, *control.within)]


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_position_draws_defined_geometry_and_every_control_matters(name):
    example = EXAMPLES[name]
    defaults = {control.key: control.default for control in example.controls}
    for values in product(*map(positions, example.controls)):
        drawn = example.draw(**dict(zip(defaults, values, strict=True))).__html__()
        assert not re.search(r'\b(nan|inf|None)\b|(width|height)="-', drawn)
    for control in example.controls:
        assert len({example.draw(**defaults | {control.key: at}).__html__() for at in positions(control)}) > 1


def test_no_two_controls_share_a_name_in_the_url():
    keys = [control.key for example in EXAMPLES.values() for control in example.controls]
    taken = ["lang", "lesson", "present", "case", "aside", "seed", "iou", "confidence", "threshold", "k"]
    assert len({*keys, *taken}) == len(keys) + len(taken)


@pytest.mark.parametrize(
    "text", [None, "", "1_2_3", "a_b_c_d", "5_5_5_9", "-1_0_3_3", "0_0_99_9", "1.5_2_3_4"]
)
def test_a_box_that_the_url_garbles_is_the_default(text):
    assert TRUTH.parse(text) == TRUTH.default


def test_a_box_comes_from_the_url():
    assert Box("box", (0, 0, 1, 1), (9, 9)).parse("1_2_9_4") == (1, 2, 9, 4)


@pytest.mark.parametrize("text", ["", "x", "-1", "0x1", "1_0", " 1", "40", "f" * 9000])
def test_a_mask_that_the_url_garbles_is_not_painted(text):
    mask = Mask("mask", (3, 2), "start")
    assert mask.parse(text) is None and mask.valid(text) == ""


def test_a_mask_comes_from_the_url_row_by_row():
    mask = Mask("mask", (3, 2), "start")
    assert mask.parse("23").tolist() == [[True, False, False], [False, True, True]]
    assert mask.valid("00") == "0" and not mask.parse("0").any()


def test_halves_round_up_as_they_do_by_hand():
    assert [rounded(5 / 8), rounded(1 / 16, 3), rounded(0.6249)] == ["0.63", "0.063", "0.62"]


def test_text_stays_text_on_paper():
    assert node("p.tp", "<b>", title='"').__html__() == '<p title="&quot;" class="tp">&lt;b&gt;</p>'
