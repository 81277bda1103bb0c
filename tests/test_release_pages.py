"""The slice filter, the gate and the history on the pages."""

import json
from dataclasses import replace

import numpy as np
import plotly.graph_objects as go
import pytest

import metrics
from dashboard.output.report.detection import detection_report
from dashboard.state.project_cache import ProjectCache
from dashboard.state.startup import STREET, sample_cache
from dashboard.task_pages import pages_of
from metrics.options import Options
from metrics.project import Upload
from metrics.project.loader import load, load_project
from tests.commands import run
from tests.projects import link_to
from tests.test_pages import HEADER, figures_of, run_page, tables_of


def test_a_slice_in_the_url_narrows_the_page_and_the_report_as_the_command_does():
    view = run_page(sample_cache(), "overview", {"where": "objects_per_image=8.."}).session_state["view"]
    files = STREET / "ground_truth.json", STREET / "eager.json"
    result = json.loads(run("evaluate", *files, "--where", "objects_per_image=8..", "--json")[1])
    assert result["settings"]["where"] == {"objects_per_image": ["8.."]}
    assert view.point.map == result["models"][0]["map"] and 0 < len(view.evaluation.dataset.images) < 100
    assert "coco · 8 or more objects · IoU 0.50" in detection_report(view)


def test_a_link_to_an_absent_slice_shows_no_other_data():
    app = run_page(sample_cache(), "overview", {"where": "moon=full"})
    assert not figures_of(app) and "moon" in str(
        [each.value for each in (*app.warning, *app.error, *app.info)]
    )


@pytest.mark.parametrize("page", [each for each in pages_of("detection").pages if each != "data"])
def test_an_empty_slice_says_so_and_keeps_its_controls(page):
    where = ["objects_per_image=0", "weather=rain"]
    truth = f"{HEADER}\n" + "a,cat,0,0,9,9\n" * 8 + "b,,,,,\nc,cat,0,0,9,9\n"
    project = load_project(
        Upload("truth.csv", truth.encode()),
        [Upload("model.csv", f"{HEADER},score\na,cat,0,0,9,9,.9\nc,cat,0,0,9,9,.8\n".encode())],
        Options().updated(
            {
                "score_images": "all",
                "metadata": Upload("weather.csv", b"image,weather\na,rain\nb,sun\nc,rain\n"),
            }
        ),
    )
    app = run_page(ProjectCache(project), page, {"where": where})
    assert "no images" in app.error[0].value and app.multiselect("where_choice").value == where
    assert not app.multiselect("where_choice").unselect(where[0]).run().error


def test_an_empty_slice_of_rows_says_so_and_keeps_its_controls():
    fields = {"site": np.array([*"aabb"], dtype=object), "ward": np.array([*"xxyy"], dtype=object)}
    data = replace(metrics.Predictions.from_arrays([1, 0, 1, 0], [0.9, 0.1, 0.8, 0.3]), fields=fields)
    query = {"project": link_to(load("classification", None, [data])), "where": ["site=a", "ward=y"]}
    app = run_page(sample_cache(), "classification", query)
    assert "no rows" in app.error[0].value
    assert figures_of(app.multiselect("where_choice").unselect("ward=y").run())


@pytest.mark.parametrize(
    ("query", "pair"),
    [
        ({"baseline": "eager"}, ("careful", "eager")),
        ({"baseline": "budget", "model": "budget"}, ("budget", "eager")),
    ],
)
def test_the_compared_pair_is_the_one_that_the_controls_show(query, pair):
    app = run_page(sample_cache(), "compare", {"tab": "changes", **query})
    assert (app.selectbox("model_choice").value, app.selectbox("baseline_choice").value) == pair
    assert f"{pair[0]} finds them and {pair[1]} does not" in app.button("see_fixed").label


def test_checkpoints_get_a_history(monkeypatch):
    monkeypatch.setattr("dashboard.widgets.progress.WORTH_WAITING_SECONDS", None)
    boxes = json.loads((STREET / "eager.json").read_text())
    steps = [Upload(f"epoch{step}.json", json.dumps(boxes[: 200 * step]).encode()) for step in (1, 10, 2)]
    project = load_project(STREET / "ground_truth.json", steps, Options(score_images="all"))
    app = run_page(ProjectCache(project), "compare", {"tab": "history"})
    assert app.selectbox("model_choice").options == ["epoch1", "epoch2", "epoch10"]
    assert go.Figure(figures_of(app)[0]).data[0].x == (1, 2, 10)
    assert "The best step is 10" in detection_report(app.session_state["view"])


def test_classifiers_on_different_scales_keep_a_threshold_each_and_can_be_sliced():
    truth, site = [1, 1, 0, 0] * 2, np.array(["a"] * 4 + ["b"] * 4, dtype=object)
    scores = {"small": [0.9, 0.6, 0.2, 0.1] * 2, "large": [40, 30, 20, 10, 40, 10, 20, 30]}
    work = load(
        "classification",
        None,
        [
            replace(metrics.Predictions.from_arrays(truth, each, name=name), fields={"site": site})
            for name, each in scores.items()
        ],
    )
    view = {"project": link_to(work), "classifier": "large", "threshold_1": "25"}

    def recalls(**query):
        app = run_page(sample_cache(), "classification", view | query)
        return [float(cell) for table in tables_of(app).values() for cell in table.get("recall", ())]

    assert recalls(tab="compare") == [1, 0.75]
    assert recalls(tab="compare", where="site=b") == [1, 0.5]
    assert recalls(tab="slices") == [1, 1, 1, 0.5]
