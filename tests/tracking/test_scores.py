"""Trackers' scores, against TrackEval and by every road."""

import json
import shutil

import numpy as np
import pytest

import metrics
from dashboard.lessons.examples.tracking import ids_of, scores_of
from dashboard.output.report.detection import detection_report
from dashboard.state.startup import FOLDER, sample_cache
from dashboard.state.view import View
from metrics.detection.subsets.scorers import TRACK_METRICS
from metrics.detection.tracking.missed import who_is_missed
from tests.commands import run
from tests.tracking.scenes import by_trackeval, video, write_mot

SAMPLE = [FOLDER / "tracks" / name for name in ("truth", "finder", "follower")]


def by_video(tracking):
    rows = {row["name"]: row for row in tracking.video_rows} | {"all": tracking.summary}
    return {name: {key: each for key, each in row.items() if key != "name"} for name, row in rows.items()}


def assert_equal(ours, theirs):
    assert ours.keys() == theirs.keys()
    for name, row in theirs.items():
        assert ours[name] == pytest.approx(row, abs=1e-9), name


def frames(*ids, label=1):
    """For each frame, a box for each id, at a place that depends on its position alone."""
    return [
        {
            "boxes": [[20 * at, 0, 20 * at + 10, 10] for at in range(len(own))],
            "labels": [label] * len(own),
            "track_ids": own,
        }
        for own in ids
    ]


@pytest.mark.parametrize("seed", range(12))
def test_random_scenes_equal_trackeval(seed, tmp_path):
    random, iou = np.random.default_rng(seed), (0.5, 0.3, 0.75)[seed % 3]
    videos = {name: video(random) for name in ("MOT17-01", "MOT17-02")}
    result = metrics.evaluate_tracks(*write_mot(tmp_path, videos), iou=iou, box_format="xywh")
    (ours,) = result.models.values()
    assert_equal(by_video(ours), by_trackeval(tmp_path, dict.fromkeys(videos, 30), iou))


def test_the_confidence_drops_boxes_before_the_matching(tmp_path):
    truth, found = video(np.random.default_rng(3), distractors=False)
    result = metrics.evaluate_tracks(*write_mot(tmp_path / "all", {"a": (truth, found)}), confidence=0.5)
    write_mot(tmp_path / "kept", {"a": (truth, [row for row in found if row[6] >= 0.5])})
    assert_equal(by_video(*result.models.values()), by_trackeval(tmp_path / "kept", {"a": 30}))


@pytest.mark.parametrize("iou", [0.5, 0.7])
@pytest.mark.parametrize("name", ["mot16", "tud"])
def test_real_trackers_equal_the_expected_values(shared_data, name, iou):
    folder = shared_data / "tracking-mot"
    expected = json.loads((folder / "expected.json").read_text())[name][f"iou_{iou}"]
    code, out, _ = run("track", folder / name / "truth", folder / name / "tracker", "--iou", iou, "--json")
    (model,) = json.loads(out)["models"]
    rows = {row["name"]: row for row in model["videos"]} | {"all": model}
    assert_equal({name: {key: row[key] for key in expected["all"]} for name, row in rows.items()}, expected)
    assert code == 0
    assert sum(gap["frames"] for gap in model["gaps"]) == model["fn"]
    assert sum(ghost["frames"] for ghost in model["ghosts"]) == model["fp"]


def test_a_plain_detector_has_timelines_too(shared_data, tmp_path):
    folder = shared_data / "tracking-mot" / "mot16"
    for file in (folder / "tracker").iterdir():
        rows = (line.split(",", 2) for line in file.read_text().splitlines())
        (tmp_path / file.name).write_text("".join(f"{frame},-1,{rest}\n" for frame, _, rest in rows))
    point = metrics.evaluate(folder / "truth", tmp_path).at()
    assert str(who_is_missed(point)[0]) == (
        "Of the 176 objects in the videos, 67 are never found. The longest gap is 396 frames."
    )
    assert point.tracks()["found"].sum() == point.counts.tp
    with pytest.raises(metrics.InputError, match="no track ids"):
        _ = point.tracking


def test_gaps_ghosts_switches_and_fragments_have_their_frames():
    truth = frames(*[[7]] * 8)
    point = metrics.evaluate_tracks(truth, {"a": frames([], [], [1], [1, 9], [], [2], [2], [3])}).points["a"]
    spans = {
        kind: point.events(kind)[["track", "first_frame", "last_frame"]].to_numpy().tolist()
        for kind in ("gaps", "ghosts", "switches")
    }
    assert spans == {
        "gaps": [["7", 0, 1], ["7", 4, 4]],
        "ghosts": [["9", 3, 3]],
        "switches": [["7", 3, 5], ["7", 6, 7]],
    }
    row = point.tracks().iloc[0]
    assert (row["frames_until_found"], row["longest_gap"], row["gaps"], row["id_switches"]) == (2, 2, 2, 2)


def test_classes_are_scored_apart_and_the_headline_is_their_mean():
    def scene(*second):
        return [
            {"boxes": [[0, 0, 9, 9], [20, 0, 29, 9]], "labels": ["a", "b"], "track_ids": [1, id]}
            for id in second
        ]

    scores = metrics.evaluate_tracks(scene(1, 1, 1, 1), {"mine": scene(1, 1, 2, 2)})["mine"]
    assert scores.per_class["idf1"].tolist() == [1, 0.5]
    assert (scores["idf1"], scores["id_switches"], scores["tp"]) == (0.75, 1, 8)


def test_a_crowded_frame_is_not_capped():
    many = frames(*[list(range(150))] * 2)
    assert metrics.evaluate_tracks(many, {"mine": many})["mine"]["tp"] == 300


def test_a_tracker_without_boxes_scores_nothing():
    scores = metrics.evaluate_tracks(frames([1], [1]), {"idle": frames([], [])})["idle"]
    assert [scores[key] for key in ("hota", "mota", "idf1", "fn", "mostly_lost")] == [0, 0, 0, 2, 1]


def test_a_slice_scores_as_its_frames_alone_do():
    point = metrics.evaluate_tracks(*SAMPLE[:2]).points["finder"]
    for row in point.slices("video", "objects_per_image").to_dict("records"):
        alone = point.evaluation.where({row["field"]: row["value"]}).at(confidence=0).tracking
        assert [row[key] for key in TRACK_METRICS] == pytest.approx([alone[key] for key in TRACK_METRICS])


def test_the_command_the_pages_the_report_and_a_saved_project_agree(tmp_path):
    result = metrics.evaluate_tracks(SAMPLE[0], SAMPLE[1:])
    metrics.save_project(tmp_path / "a.boxscore", SAMPLE[0], {each.name: each for each in SAMPLE[1:]})
    for files in (SAMPLE, [tmp_path / "a.boxscore"]):
        assert json.loads(run("track", *files, "--json")[1])["models"] == result.to_dict()["models"]
    view = View.from_query(sample_cache("tracks"), {})
    assert (view.metric, view.point.tracking.summary) == ("hota", result["finder"].summary)
    assert f"{result['follower']['hota']:.3f}" in detection_report(view)
    compared = json.loads(run("compare", *SAMPLE, "--metric", "mota", "--json")[1])
    assert [each["value"] for each in compared["models"]] == pytest.approx(
        [result[n]["mota"] for n in result.models]
    )
    assert compared["settings"]["group_by"] == "video"


def test_the_command_keeps_every_box_unless_a_confidence_is_given():
    kept = [
        json.loads(run("track", *SAMPLE[:2], *flags, "--json")[1]) for flags in ((), ("--confidence", 0.25))
    ]
    assert [each["settings"]["confidence"] for each in kept] == [0, 0.25]
    assert kept[0]["models"][0]["fp"] > kept[1]["models"][0]["fp"]


def test_the_export_for_a_paper_has_the_tracking_scores(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")  # Without a browser, it writes no figures.
    run("export", *SAMPLE, "--output", tmp_path)
    assert all(each in (tmp_path / "results.md").read_text() for each in ("HOTA", "IDF1", "70.3", "88.1"))
    assert "TrackEval" in (tmp_path / "methods.md").read_text()


def test_the_gate_sees_lost_identities_that_detection_cannot(tmp_path):
    for file in SAMPLE[1].iterdir():
        rows = [line.split(",", 2) for line in file.read_text().splitlines()]
        (tmp_path / file.name).write_text(
            "".join(f"{f},{at + 1},{rest}\n" for at, (f, _, rest) in enumerate(rows))
        )
    assert run("gate", *SAMPLE[:2], tmp_path)[0] == 1
    assert run("gate", *SAMPLE[:2], tmp_path, "--metric", "map")[0] == 0


def test_a_class_s_trackers_are_marked_by_the_chosen_metric(tmp_path):
    for folder in SAMPLE[1:]:
        shutil.copytree(folder, tmp_path / folder.name)
    result = metrics.evaluate_tracks(SAMPLE[0], SAMPLE[1:])
    for metric, best in (("hota", "follower"), ("mota", "finder")):
        first = metrics.mark(SAMPLE[0], tmp_path, metric=metric).leaderboard().iloc[0]
        assert (first["name"], first[metric]) == (best, pytest.approx(result[best][metric]))


def test_a_negative_mota_lies_within_its_interval():
    point = metrics.evaluate_tracks(*SAMPLE[:2], iou=0.93).points["finder"]
    low, high = point.interval("mota")
    assert low < point.tracking["mota"] < high < 0


def test_the_sample_and_the_lesson_show_the_metrics_disagreeing():
    finder, follower = metrics.evaluate_tracks(SAMPLE[0], SAMPLE[1:]).models.values()
    assert [finder[key] > follower[key] for key in ("deta", "mota", "assa", "idf1")] == [1, 1, 0, 0]
    shown = [
        [round(scores_of(ids)[key], 2) for key in ("mota", "idf1", "hota")] for ids in ids_of(1, 6).values()
    ]
    assert shown == [[0.95, 0.5, 0.71], [0.7, 0.82, 0.7]]
    assert [round(scores_of(ids_of(9, 0)["A"])[key], 2) for key in ("mota", "idf1")] == [0.55, 0.1]


@pytest.mark.parametrize("name", ["mlpd", "mbnet"])
def test_the_log_average_miss_rate_equals_kaist_s(shared_data, name):
    folder = shared_data / "slices-kaist-day-night"
    expected = json.loads((folder / "expected_miss_rate.json").read_text())[name]
    files = folder / "ground_truth_reasonable.json", folder / f"{name}.json"
    result = metrics.evaluate(*files, metadata=folder / "metadata.csv")
    ours = {time: result.where(time_of_day=time).at().log_average_miss_rate for time in ("day", "night")}
    assert ours | {"all": result.at().to_dict()["log_average_miss_rate"]} == pytest.approx(
        expected, abs=1e-12
    )
