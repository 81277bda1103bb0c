"""Frames of one video, and rows of one patient, are resampled together."""

import json
import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import metrics
from metrics.core.groups import Groups
from metrics.detection.comparison.bootstrap import bootstrap
from metrics.detection.evaluation import Evaluation
from metrics.detection.subsets.images import groups_of
from tests.commands import run
from tests.detection.videos import luck, simulate


def column(*values):
    return np.array(values, dtype=object)


def width(interval):
    return interval[1] - interval[0]


@pytest.mark.parametrize(
    "name", ["video", "Video_ID", "sequence", "clip", "patient id", "subject", "患者编号"]
)
def test_a_field_that_is_named_as_groups_are_is_the_default(name):
    fields = {"scene": column(1, 1, 1, 2), name: column("a", "a", None, None)}
    assert (Groups.of(4, fields, None).field, Groups.of(4, fields, None).codes.tolist()) == (
        name,
        [0, 0, 1, 2],
    )
    assert [Groups.of(4, fields, chosen).field for chosen in ("scene", "none")] == ["scene", ""]
    with pytest.raises(metrics.InputError, match="no field named"):
        Groups.of(4, fields, "camera")


def test_names_that_count_frames_are_videos_and_other_numbers_are_not():
    frames = ["a/frame_01.png", "a/frame_02.png", "b/frame_01.png"]
    assert Groups.of(3, {}, None, frames).codes.tolist() == [0, 0, 1]
    assert not Groups.of(3, {"subject_age": column(1, 1, 2)}, None, ["a/01", "a/02", "mainframe3"]).field


def test_equal_models_are_seldom_told_apart_and_a_better_one_is():
    random, clear = np.random.default_rng(0), []
    for _ in range(20):
        models = simulate(random, np.full(20, 20), luck(random, 20, 3) + np.array([[0], [0], [1.5]]))
        alone = [Evaluation(replace(each.dataset, group_by="none")) for each in models[:2]]
        pairs = [
            bootstrap({"a": a.at(), "b": b.at()}, resamples=60).pairs[0]
            for a, b in (models[:2], alone, models[1:])
        ]
        clear.append([pair.is_clear for pair in pairs])
    equal, as_single_frames, better = np.sum(clear, axis=0)
    assert equal <= 2 and as_single_frames >= 8 and better >= 18


def test_few_videos_are_cut_into_stretches_that_outlast_their_objects():
    random = np.random.default_rng(0)
    long, short = (simulate(random, np.array(each), luck(random, 2, 1))[0] for each in ([300, 200], [40, 40]))
    assert groups_of(long.dataset).units.tolist() == np.repeat(np.arange(10), 50).tolist()
    assert "these videos alone" in str(groups_of(long.dataset).message)
    assert width(long.at().interval()) > 0 and math.isnan(short.at().interval()[0])
    assert not short.at().advice(metrics.Goal("precision", 0.5)).met


def test_a_slice_s_row_and_the_slice_alone_have_one_interval():
    random = np.random.default_rng(0)
    (model,) = simulate(random, np.array([300, 30, 30, 30, 30, 300]), luck(random, 6, 1))
    row = model.at().slices("video", interval_of="recall").iloc[0]
    assert (row["low"], row["high"]) == pytest.approx(model.where(video=0).at().interval("recall"), abs=0.02)


def test_a_coin_for_each_video_is_no_weak_spot_and_a_real_cause_is():
    random, found = np.random.default_rng(0), []
    for _ in range(20):
        coin, night = random.integers(2, size=(2, 24))
        for field, skills in ((coin, luck(random, 24, 1)), (night, luck(random, 24, 1) - 2.5 * night)):
            data = simulate(random, np.full(24, 20), skills)[0].dataset
            fields = {**data.image_fields, "kind": np.repeat(field, 20).astype(object)}
            spots = Evaluation(replace(data, image_fields=fields)).at().weak_spots()
            found.append(any("kind" in dict(spot.where) for spot in spots))
    assert sum(found[::2]) <= 1 and sum(found[1::2]) >= 17


def test_the_command_says_what_was_resampled(shared_data):
    files = [
        shared_data / "slices-kaist-day-night" / f"{name}.json" for name in ("ground_truth", "mlpd", "mbnet")
    ]
    grouped, single = (
        json.loads(run("compare", *files, "--resamples", 200, "--json", *flags)[1])
        for flags in ([], ["--group-by", "none"])
    )
    assert (grouped["settings"]["group_by"], single["settings"]["group_by"]) == ("video", None)
    assert any("16 values of “video”" in each["message"] for each in grouped["notices"])
    assert width(grouped["pairs"][0]["interval"]) > width(single["pairs"][0]["interval"])


def test_a_format_s_own_videos_are_the_groups(tmp_path):
    rows = [(video, frame, "cat", 0, 0, 9, 9) for video in "ab" for frame in (1, 2)]
    table = pd.DataFrame(rows, columns=["video", "frame", "label", "x1", "y1", "x2", "y2"])
    for video in "ab":
        (tmp_path / f"{video}.txt").write_text("1,1,0,0,9,9,1,1,1\n2,1,0,0,9,9,1,1,1\n")
    from_table = metrics.evaluate(table, table.assign(score=0.9))
    from_mot = metrics.evaluate(tmp_path, table.assign(score=0.9, label="pedestrian"))
    assert [groups_of(each.dataset).codes.tolist() for each in (from_table, from_mot)] == [[0, 0, 1, 1]] * 2


def test_copies_of_a_patient_s_row_make_nothing_surer():
    random = np.random.default_rng(0)
    label = np.arange(80) % 2
    table = pd.DataFrame({"patient": [f"p{at}" for at in range(80)], "label": label})
    table = table.assign(a=label + random.normal(size=80), b=label + random.normal(size=80))
    once, copied, as_rows = (
        metrics.evaluate_classifiers(each, scores=["a", "b"], group_by=by)
        for each, by in ((table, None), (pd.concat([table] * 10), None), (pd.concat([table] * 10), "none"))
    )
    for interval in (lambda each: each["a"].roc_auc_interval, lambda each: each.pairs[0].interval):
        assert 1.3 * width(interval(once)) > width(interval(copied)) > 0.95 * width(interval(once))
        assert width(interval(as_rows)) < 0.4 * width(interval(once))


def test_a_small_set_s_auc_interval_holds_and_has_a_width_at_1():
    random, truth = np.random.default_rng(0), np.arange(110) < 10
    made = (
        metrics.Predictions.from_arrays(truth, random.normal(size=110) + 2.326 * truth) for _ in range(200)
    )
    intervals = [metrics.BinaryEvaluation(each).roc_auc_interval for each in made]
    assert np.mean([low <= 0.95 <= high for low, high in intervals]) >= 0.92
    low, high = metrics.BinaryEvaluation(metrics.Predictions.from_arrays(truth, truth * 1.0)).roc_auc_interval
    assert 0.7 < low < 0.95 and high == 1


def test_marking_says_what_it_resamples_and_blames_no_student_for_an_unknown_field(tmp_path):
    key = pd.DataFrame({"id": range(60), "label": [0, 1] * 30, "site": np.arange(60) // 6})
    key.to_csv(tmp_path / "key.csv", index=False)
    (tmp_path / "class").mkdir()
    key[["id"]].assign(label=[0, 1, 1] * 20).to_csv(tmp_path / "class" / "ann.csv", index=False)
    command = "mark", tmp_path / "key.csv", tmp_path / "class", "--task", "classification", "--group-by"
    marked = json.loads(run(*command, "site", "--json")[1])
    assert marked["settings"]["group_by"] == "site"
    assert any("10 values of “site”" in each["message"] for each in marked["notices"])
    code, _, error = run(*command, "ward")
    assert code == 2 and "no field named “ward”" in error


def test_grouping_by_an_id_that_never_repeats_takes_rows_singly():
    table = pd.DataFrame({"id": range(80), "label": [0, 1] * 40, "score": np.arange(80) % 7 / 7})
    by_id, single = (metrics.evaluate_classifiers(table, group_by=by).models[0] for by in ("id", "none"))
    assert by_id.roc_auc_interval == single.roc_auc_interval


def test_on_one_short_video_an_empty_model_fails_and_a_pass_is_called_untested(tmp_path):
    rows = [("a", frame, "cat", 0, 0, 9, 9) for frame in range(20)]
    table = pd.DataFrame(rows, columns=["video", "frame", "label", "x1", "y1", "x2", "y2"])
    table.to_csv(tmp_path / "truth.csv", index=False)
    for name, count in (("full", 20), ("half", 10), ("empty", 0)):
        table.assign(score=0.9).head(count).to_csv(tmp_path / f"{name}.csv", index=False)
    half, empty = (
        run("gate", *(tmp_path / f"{each}.csv" for each in ("truth", "full", name)))
        for name in ("half", "empty")
    )
    assert half[0] == 0 and "Passed, but untested" in half[1]
    assert empty[0] == 1 and "finds nothing" in empty[1]
