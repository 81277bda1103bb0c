"""A page's frames are the page at other settings, and every setting that a drag can reach has one."""

import json
import random
from itertools import pairwise

import pytest

from dashboard.lessons.controls import Box, Slider
from dashboard.lessons.course import LESSONS
from dashboard.state.project_cache import ProjectCache
from dashboard.state.startup import sample_cache
from tests.test_pages import SCORED, TRUTH, cache_of, figures_of, run_page


def frames_of(app, settings):
    """Unpacked as the browser does."""
    frames = json.loads(app.session_state["frame_source"].answer(settings, seconds=60))
    for last, frame in pairwise(frames):
        for key, pieces in frame.items():
            pieces.update({name: last[key][name] for name, piece in pieces.items() if piece is None})
    return frames


@pytest.mark.parametrize(
    ("page", "query"),
    [
        ("overview", {"lang": "zh", "classes": "van"}),
        ("confusion", {"cells": "row"}),
        ("curves", {"tab": "roc", "of": "car"}),
        ("classes", {"tab": "charts", "order": "worst"}),
        ("compare", {"tab": "curves", "own_best": "true"}),
    ],
)
def test_a_frame_holds_the_figures_of_the_page_at_its_setting(page, query):
    setting = {"iou": "0.73", "confidence": "0.61"}
    *_, frame = frames_of(run_page(sample_cache(), page, query), [setting | {"confidence": "0.6"}, setting])
    charts = [
        {"layout": each.pop("layout"), "data": list(each.values())}
        for each in frame.values()
        if "layout" in each
    ]
    # A cache of its own, so that this page is not drawn from those frames.
    drawn = figures_of(run_page(ProjectCache(sample_cache().project), page, query | setting))
    assert charts and all(chart in drawn for chart in charts)
    assert len(charts) == len(drawn) - (page == "classes")


def test_other_data_never_share_frames():
    apps = [run_page(cache_of(TRUTH, [SCORED]), "overview", {}) for _ in range(2)]
    assert len({app.session_state["frame_source"].name for app in apps}) == 2


@pytest.mark.parametrize("lesson", ["iou", "matching"])
def test_a_lesson_has_a_frame_wherever_its_boxes_go(lesson):
    chance, controls = random.Random(0), LESSONS[lesson].examples[""].controls

    def anywhere(control):
        if isinstance(control, Slider):
            return str(chance.choice([control.low, control.high, control.default]))
        (x1, x2), (y1, y2) = (sorted(chance.sample(range(side + 1), 2)) for side in control.within)
        return f"{x1}_{y1}_{x2}_{y2}"

    app = run_page(sample_cache(), "learn", {"lesson": lesson})
    for _ in range(150):
        setting = {each.key: anywhere(each) for each in controls if isinstance(each, Box | Slider)}
        [frame] = frames_of(app, [setting])
        assert all(part["picture"] for part in frame.values())
