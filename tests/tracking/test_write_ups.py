"""What the summary, the export and `compare` say of videos."""

import json

import pytest

import dashboard
import metrics
from dashboard.output.figures.tracking import timelines_figure
from dashboard.output.pictures.outcomes import worst_cards
from dashboard.state.project_cache import ProjectCache
from dashboard.state.startup import FOLDER
from dashboard.state.view import View
from metrics.detection.tracking.timelines import true_timelines
from metrics.detection.tracking.tracks import true_tracks
from metrics.options import Options
from metrics.project.loader import load
from tests.commands import run
from tests.tracking.test_inputs import bdd100k, mot, scene, written

TRACKS = [FOLDER / "tracks" / name for name in ("truth", "finder", "follower")]


def view_of(truth, *models):
    return View.from_query(ProjectCache(load("detection", truth, models, Options()).joined("detection")), {})


def test_the_worst_mistakes_are_of_different_objects():
    view = view_of(TRACKS[0], TRACKS[2])
    rows = [int(card["id"][1:]) for card in worst_cards(view, 4)]
    assert len(set(true_tracks(view.evaluation.dataset).of_row[rows])) == 4


def test_a_timeline_s_name_keeps_its_video_and_its_id(tmp_path):
    still = [(1, track, 50 * at, 20, 40, 60, 1) for at, track in enumerate((7, 153, 156))]
    videos = dict.fromkeys(("MOT16-11", "MOT16-13"), (still, still))
    view = view_of(*(written(tmp_path, mot, videos, side) for side in (0, 1)))
    lines = true_timelines(view.point)
    names = timelines_figure(view, lines, lines.worst_first())["layout"]["yaxis"]["ticktext"]
    assert set(names) == {f"{video} · pedestrian {track}" for video in videos for track in (7, 153, 156)}


def test_compare_says_when_the_other_commands_rank_by_another_metric():
    assert "rank by HOTA; for that, add --metric hota." in run("compare", *TRACKS)[1]
    assert "add --metric" not in run("compare", *TRACKS, "--metric=hota")[1]


def test_trackers_from_python_are_exported_at_their_own_settings(tmp_path, monkeypatch):
    monkeypatch.setenv("BOXSCORE_CHROME", str(tmp_path / "absent"))
    result = metrics.evaluate_tracks(TRACKS[0], TRACKS[1:], iou=0.8)
    with pytest.warns(UserWarning, match="Chromium"):
        dashboard.export(result, tmp_path, measures="mota")
    rows = [line.split(",") for line in (tmp_path / "results.csv").read_text().splitlines()[1:]]
    expected = {name: each["mota"] for name, each in result.models.items()}
    assert {row[0]: float(row[1]) for row in rows} == pytest.approx(expected)


def test_a_frame_without_a_number_is_named(tmp_path):
    truth, found = (written(tmp_path, bdd100k, scene(["walk"]), side) for side in (0, 1))
    frames = json.loads((truth / "walk.json").read_text())
    del frames[3]["frameIndex"]
    (truth / "walk.json").write_text(json.dumps(frames))
    with pytest.raises(metrics.InputError, match=r"no frame number: .*0000004"):
        metrics.evaluate_tracks(truth, found)


def test_the_counts_beside_mota_are_those_that_it_is_made_of(tmp_path, monkeypatch):
    """In frame 2 the tracker's ids cross. MOTA keeps the old match, which leaves the other box with none."""
    monkeypatch.setenv("BOXSCORE_CHROME", str(tmp_path / "absent"))
    truth = [(1, 1, 100, 0, 100, 100, 1), (2, 1, 100, 0, 100, 100, 1), (2, 2, 130, 0, 100, 100, 1)]
    found = [(1, 1, 100, 0, 100, 100, -1), (2, 1, 125, 0, 100, 100, -1), (2, 2, 90, 0, 100, 100, -1)]
    sides = [written(tmp_path, mot, {"walk": (truth, found)}, side) for side in (0, 1)]
    assert metrics.evaluate(*sides).at().counts.tp == 3
    assert run("export", *sides, "--measure=tp", "--measure=fp", "--output", tmp_path / "paper")[0] == 0
    assert (tmp_path / "paper/results.csv").read_text().splitlines()[1].endswith(",2.0,1.0")
    methods = (tmp_path / "paper/methods.md").read_text()
    assert "in 1 class. The images are the frames of 1 video, in which the objects form 2 tracks." in methods
    assert "have no scores" in methods and "AP " not in methods
    assert "pr_curve" not in (tmp_path / "paper/figures.tex").read_text()
    assert run("report", *sides, "--summary", "--output", tmp_path / "a.html")[0] == 0
    summary = (tmp_path / "a.html").read_text()
    assert "it finds 2 of the 3 true boxes" in summary and "Finding against following" in summary


def test_the_gate_says_when_a_repeated_id_changes_its_metric(tmp_path):
    truth, found = scene(["walk"])["walk"]
    videos = {"walk": (truth, found, [*found, (*found[0][:2], 1, 1, 9, 9, 0.5)])}
    sides = [written(tmp_path, mot, videos, side) for side in range(3)]
    assert "twice. Give each box of a frame its own track id. Until then" in run("gate", *sides)[2]
    assert "not by HOTA" not in run("gate", *sides, "--metric=f1")[2]
