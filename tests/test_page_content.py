"""Notices, option names and figures, as the pages get them."""

import re

from pytest import approx

import metrics
from dashboard.i18n.templates import all_uses
from dashboard.output.figures.retrieval import cutoff_figure
from dashboard.output.option_titles import option_title
from dashboard.state.startup import FOLDER, sample_cache
from dashboard.state.view import notices_in_force


def test_every_option_in_a_message_has_a_name_on_the_pages():
    shown = [use for use in all_uses() if not use.file.startswith("dashboard/cli")]
    flags = {flag for use in shown for flag in re.findall(r"--([a-z][a-z-]+)", str(use.template))}
    assert "sigmas" in flags
    assert [flag for flag in flags if "--" in option_title(flag.replace("-", "_"))] == []


def test_the_notice_that_shapes_are_scored_as_boxes_is_for_boxes_alone():
    def codes(geometry):
        return {notice.code for notice in notices_in_force(sample_cache("rotated"), {"geometry": geometry})}

    assert codes("box") - codes("rotated") == {"rotated_boxes"}


def test_the_curves_reach_a_cut_off_past_the_end_of_the_lists():
    run = metrics.evaluate_runs(FOLDER / "retrieval/qrels.txt", FOLDER / "retrieval/hybrid.txt").runs[0]
    means, drawn = run.summary(1000), cutoff_figure(run, 1000)["data"]
    ends = [(trace["x"][-1], trace["y"][-1]) for trace in drawn if len(trace["y"]) > 1]
    assert ends == [(1000, approx(means[key])) for key in ("precision_at_k", "recall_at_k")]


def test_a_matrix_with_room_to_spare_shows_classes_that_have_objects():
    labels = ["a", "b", "b", "c", "c", "c"]
    result = metrics.evaluate_classifiers(metrics.Predictions.from_arrays(labels, predicted=labels))
    assert result.models[0].confusion().most_confused(2).tolist() == [1, 2]
