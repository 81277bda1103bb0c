"""The one table of options, and what follows from it."""

import inspect
import math

import pandas as pd
import pytest

import metrics
from dashboard.cli.flags import with_flags
from dashboard.state.startup import FOLDER, sample_cache
from metrics.api.keywords import with_options
from metrics.messages import Message
from metrics.options import OPTIONS, Option, Options, kinds, table
from metrics.project.work import Work
from tests.commands import run
from tests.laws.scenes import SCENES, dropped
from tests.projects import link_to, reopened
from tests.test_pages import run_page

RUNS = FOLDER / "retrieval"


def test_a_row_is_a_flag_a_keyword_a_control_and_a_saved_option(monkeypatch):
    row = Option("stride", kinds.RANK, "each side", Message("Stride"), "N", "Every Nth frame.")
    monkeypatch.setitem(OPTIONS, row.name, row)
    monkeypatch.setattr(table, "_ROWS", (*table._ROWS, row))
    for function in (
        with_flags(["detection"])(lambda options: None),
        with_options(["detection"])(lambda **options: None),
    ):
        assert {"stride", "truth_stride"} <= set(inspect.signature(function).parameters)
    draft = dropped(SCENES["detection", "class_map"])
    work = reopened(
        Work({"detection": draft.changed(draft.with_role("model"), {"stride": 2, "truth_stride": 3})})
    )
    page = run_page(sample_cache(), "data", {"project": link_to(work)})
    assert [each.value for each in page.number_input if each.label == "Stride"] == [3, 2]


@pytest.mark.parametrize(
    "options",
    [
        {"protocol": "bogus"},
        {"iou": 7},
        {"iou": 0},
        {"confidence": math.inf},
        {"max_detections": math.nan},
        {"max_detections": True},
        {"class_offset": 0.5},
        {"class_map": ["a"]},
        {"box_format": "xy"},
        {"sheet": ["a", "b"]},
    ],
)
def test_a_value_of_the_wrong_kind_is_refused_at_the_door(options):
    with pytest.raises(
        metrics.InputError, match=f"is not a value of --{next(iter(options)).replace('_', '-')}"
    ):
        Options(**options)


@pytest.mark.parametrize(
    "options", [{"protocol": "voc"}, {"iou": 0.7}, {"label": "a"}, {"truth_format": "trec"}]
)
def test_marking_refuses_an_option_of_another_task(options):
    with pytest.raises(metrics.InputError, match="not an option of this task"):
        metrics.mark(RUNS / "qrels.txt", RUNS, task="retrieval", **options)
    assert run("mark", RUNS / "qrels.txt", RUNS, "--task", "search")[0] == 2


def test_the_option_that_an_error_names_can_be_given_to_the_same_call():
    frame = pd.DataFrame({"ill": [0, 0, 1, 1], "score": [0.1, 0.4, 0.35, 0.8]})
    with pytest.raises(metrics.InputError, match="--label"):
        metrics.evaluate_classifiers(frame)
    assert metrics.evaluate_classifiers(frame, label="ill").models[0].roc_auc == 0.75
