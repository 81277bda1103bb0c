"""Each geometry's sample, through the pages, the commands, the report and a saved project."""

import json

import pytest
from typer.testing import CliRunner

import metrics
from dashboard.cli import app
from dashboard.lessons.examples import shapes
from dashboard.output.report.detection import detection_report
from dashboard.state.startup import FOLDER, sample_cache
from dashboard.state.view import View
from dashboard.task_pages import pages_of
from sample_data import make_shapes
from tests.test_pages import run_page, tables_of, wait_for_resampling  # noqa: F401

GEOMETRIES = {"masks": "mask", "rotated": "rotated", "keypoints": "keypoints"}
PAGES = {
    "masks": ["overview", "images", "compare leaderboard", "errors types"],
    "rotated": ["confusion", "curves", "compare changes", "slices"],
    "keypoints": ["classes charts", "threshold", "compare protocols", "data"],
}


def files_of(name):
    return [str(FOLDER / each) for each in pages_of("detection").samples[name].files]


@pytest.mark.parametrize("name", GEOMETRIES)
def test_the_leader_by_boxes_trails_by_shapes(name):
    flawed, sound = View.from_query(sample_cache(name), {}).every_model()
    assert flawed.protocol.geometry == GEOMETRIES[name] and flawed.point.map < sound.point.map
    assert flawed.evaluation.as_boxes.at().map > sound.evaluation.as_boxes.at().map
    assert View.from_query(flawed.cache, flawed.to_query()) == flawed
    assert "Shape errors" in detection_report(flawed)


@pytest.mark.parametrize("name", GEOMETRIES)
def test_the_pages_show_it(name):
    shown = run_page(sample_cache(), "errors", {"sample": name, "tab": "shapes"})
    assert len(tables_of(shown)["box_only"]["image"]) == len(shown.session_state["view"].point.box_only()) > 5
    for page, *tab in map(str.split, PAGES[name]):
        query = {"sample": name, "protocol": "ultralytics", **dict(zip(["tab"], tab, strict=False))}
        assert not run_page(sample_cache(), page, query).error


def test_shapes_that_cannot_be_scored_leave_the_controls_on_the_page():
    shown = run_page(sample_cache(), "overview", {"sample": "keypoints", "sigmas": "0.1,0.2"})
    assert "17 keypoints, and the list of sigmas has 2" in shown.error[0].value and shown.selectbox(
        key="geometry_choice"
    )


@pytest.mark.parametrize("name", GEOMETRIES)
def test_commands_and_saved_projects_give_the_package_s_numbers(name, tmp_path):
    (truth, *models), geometry = files_of(name), "boundary" if name == "masks" else GEOMETRIES[name]
    wanted, saved = metrics.evaluate(truth, models[0], geometry=geometry), str(tmp_path / "own.boxscore")
    assert CliRunner().invoke(app, ["save", truth, *models, "--output", saved]).exit_code == 0
    for command in ("evaluate", "gate"):
        result = json.loads(
            CliRunner().invoke(app, [command, saved, "--geometry", geometry, "--json"]).stdout
        )
        assert result["settings"]["geometry"] == geometry
        assert result["models"][0]["summary"]["AP"] == wanted.coco["AP"]


def test_the_script_makes_the_committed_files(tmp_path):
    make_shapes.write(tmp_path, draw=False)
    made = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert made and all(
        path.read_text() == (FOLDER / path.relative_to(tmp_path)).read_text() for path in made
    )


def test_the_lesson_s_claims():
    assert shapes.compare("rotated", 90, shapes.TRUTH)[2:] == pytest.approx((1 / 9, 1))
    for shape in ("mask", "rotated", "keypoints"):
        assert shapes.compare(shape, 0, shapes.TRUTH)[2:] == pytest.approx((1, 1))
        turns = (shapes.compare(shape, turn, shapes.TRUTH)[2:] for turn in range(0, 181, 5))
        assert any(own < 0.5 <= of_boxes for own, of_boxes in turns)
