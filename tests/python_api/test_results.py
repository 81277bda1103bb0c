"""Results at a prompt, in a notebook, in a tracker and in another process."""

import doctest
import inspect
import io
import pickle
import re
import subprocess
import sys
import urllib.request
from unittest.mock import Mock

import nbclient
import nbformat
import numpy as np
import plotly.graph_objects as go
import pytest

import dashboard
import metrics
from metrics.project.saved.file import project_bytes
from tests.servers import ROOT

STREET = ROOT / "sample_data" / "street"
FUNCTIONS = [name for name in metrics.__all__ if name.islower()]


@pytest.fixture(scope="module")
def comparison():
    models = {name: STREET / f"{name}.json" for name in ("eager", "careful")}
    return metrics.compare(STREET / "ground_truth.json", models, images=STREET / "images")


@pytest.fixture(scope="module")
def others():
    table = {"label": [0, 0, 1, 1], "score": [0.1, 0.4, 0.35, 0.8]}
    return metrics.evaluate_classifiers(table), metrics.evaluate_runs(
        {"q": {"b": 1}}, {"q": {"a": 0.9, "b": 0.5}}
    )


@pytest.mark.parametrize(("iou", "confidence", "cap"), [(0.5, 0.25, None), (0.8, 0.6, None), (0.3, 0, 2)])
def test_the_table_of_boxes_reconciles(iou, confidence, cap):
    result = metrics.evaluate(STREET / "ground_truth.json", STREET / "eager.json", max_detections=cap)
    point = result.at(iou=iou, confidence=confidence)
    table, counts = point.boxes(), point.counts
    sizes = table.groupby(["kind", "outcome"]).size()
    assert len(table) == len(result.dataset.objects) + len(result.dataset.predictions)
    assert (sizes["detection", "tp"], sizes["object", "tp"]) == (counts.tp, counts.tp)
    assert (sizes["detection", "fp"], sizes["object", "fn"]) == (counts.fp, counts.fn)
    typed = table[(table.outcome == "fp") | (table.error_type == "miss")].error_type.value_counts()
    assert [typed.get(each, 0) for each in point.error_types["type"]] == point.error_types["count"].tolist()
    hits, corners = table[table.outcome == "tp"], ["x1", "y1", "x2", "y2"]
    partners = table.loc[hits.partner]
    assert partners.partner.tolist() == hits.index.tolist() and hits.iou.min() >= iou
    np.testing.assert_allclose(hits.iou, metrics.pair_iou(hits[corners], partners[corners]))
    assert set(result.only(["car"]).at().boxes().name) == {"car"}


def test_users_names_stay_text_and_suit_trackers():
    names = ["<b>a</b>", "a b", "a/b", "none"]
    truth = [{"boxes": [[0, 0, 9, 9]] * 3, "labels": names[:3]}]
    point = metrics.evaluate(
        truth, [{"boxes": [[0, 0, 9, 9]] * 4, "labels": names, "scores": [0.9] * 4}]
    ).at()
    assert "&lt;b&gt;a&lt;/b&gt;" in point._repr_html_() and "<b>a</b>" not in point._repr_html_()
    flat = point.to_flat_dict(prefix="val/")
    assert flat["val/map"] == 1 and sum(key.startswith("val/ap/") for key in flat) == 3
    assert all(
        re.fullmatch(r"val/[\w./-]+", key) and type(value) in (int, float) for key, value in flat.items()
    )


def test_results_are_short_and_pickle(comparison, others):
    part = (
        comparison.models["eager"]
        .only(["car"])
        .where(camera=next(iter(comparison.models["eager"].fields["camera"])))
    )
    for result in (comparison, comparison.models["eager"], part, part.at(iou=0.7), *others):
        page = result._repr_html_()
        assert len(repr(result)) < 120 and "0x" not in repr(result) and "<table" in page
        assert pickle.loads(pickle.dumps(result))._repr_html_() == page
    assert others[0].to_flat_dict()["roc_auc"] == 0.75 and others[1].to_flat_dict("a/")["a/map"] == 0.5


@pytest.mark.parametrize("name", dashboard.plots.__all__)
def test_plots_take_one_model_or_several(name, comparison):
    draw, result = getattr(dashboard.plots, name), comparison.models["eager"]
    one, several = draw(result.at(iou=0.6)), draw(comparison)
    assert isinstance(one, go.Figure) and one.data and draw(result.only(["car"])).data
    assert "careful" in several.to_json() and "careful" not in one.to_json()


def test_plots_of_the_other_tasks(others):
    plots, (binary, runs) = dashboard.plots, others
    three = metrics.evaluate_classifiers(
        {"label": list("abc"), "a": [0.8, 0.1, 0], "b": [0.1, 0.8, 0], "c": [0.1, 0.1, 1]}
    )
    for draw in (plots.pr_curve, plots.roc_curve, plots.confusion_matrix):
        assert draw(binary).data and draw(three).data
    assert plots.pr_curve(runs).data
    with pytest.raises(TypeError, match="RetrievalResult"):
        plots.map_by_iou(runs)


def test_plots_and_show_need_no_streamlit():
    code = "import sys, dashboard; dashboard.plots, dashboard.show; sys.exit('streamlit' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0


def test_show_opens_the_other_tasks_on_their_own_data(others, monkeypatch):
    served = []
    monkeypatch.setattr("dashboard.showing.Dashboard", lambda *given: served.append(given) or Mock())
    for result in others:
        dashboard.show(result, browser=False)
    tables, runs = (io.BytesIO(project_bytes(work, photos=False)) for work, *_ in served)
    assert [each[1] for each in served] == ["classification", "retrieval?level=1"]
    assert metrics.evaluate_classifiers(tables).summary().equals(others[0].summary())
    assert metrics.evaluate_runs(runs).summary().equals(others[1].summary())


def test_show_serves_until_it_is_stopped(comparison):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with dashboard.show(comparison.models["careful"].at(iou=0.7), browser=False) as shown:
        assert "model=careful" in shown.url and "iou=0.7" in shown.url
        assert direct.open(shown.url).status == 200
    with pytest.raises(OSError):
        direct.open(shown.url)


@pytest.mark.parametrize("name", [*FUNCTIONS, "Accumulator", "plots", "show"])
def test_docstring_examples_run(name, tmp_path, monkeypatch):
    (tmp_path / "sample_data").symlink_to(ROOT / "sample_data")
    monkeypatch.chdir(tmp_path)
    text = getattr(metrics if name in metrics.__all__ else dashboard, name).__doc__
    failed, tried = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text, {}, name, None, 0))
    assert tried and not failed


def test_keywords_are_named_and_a_slip_names_the_nearest():
    assert set(metrics.__all__) <= set(dir(metrics))
    assert inspect.signature(metrics.evaluate).parameters["class_offset"].annotation == "int | None"
    with pytest.raises(TypeError, match="Did you mean 'class_offset'"):
        metrics.evaluate("a", "b", class_ofset=1)
    with pytest.raises(TypeError, match="Did you mean 'protocol'"):
        metrics.Accumulator(protocl="voc")
    with pytest.raises(TypeError, match="Did you mean 'scores'"):
        metrics.read_predictions("a", score="b")


def test_the_notebook_runs_in_a_kernel():
    notebook = nbformat.read(ROOT / "docs" / "tour.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=ROOT / "docs", kernel_name="python3", timeout=300)
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("<iframe" in each.get("text/html", "") for each in shown) == 1
    assert any("<table" in each.get("text/html", "") for each in shown)
    assert any("application/vnd.plotly.v1+json" in each for each in shown)


def test_a_figure_names_each_models_own_settings(comparison):
    result, plots = comparison.models["eager"], dashboard.plots
    for draw in (plots.pr_curve, plots.roc_curve, plots.confusion_matrix):
        assert "coco · IoU 0.50 · confidence 0.25" in draw(comparison).layout.title.text
    for draw in (plots.pr_curve, plots.roc_curve, plots.confusion_matrix, plots.ap_by_class):
        title = draw({"loose": result.at(), "strict": result.at(iou=0.9)}).layout.title.text
        assert "loose: coco · IoU 0.50" in title and "strict: coco · IoU 0.90" in title


def test_a_figure_of_many_classes_has_room_for_their_names():
    truth = [{"boxes": [[0, 0, 9, 9]], "labels": [at]} for at in range(80)]
    found = [each | {"scores": [0.9]} for each in truth]
    both = metrics.compare(truth, {"a": found, "b": found})
    matrix = dashboard.plots.confusion_matrix(both.models["a"], most=40).layout
    assert (matrix.height - matrix.margin.t - matrix.margin.b) / len(matrix.yaxis.tickvals) >= 14
    assert dashboard.plots.ap_by_class(both).layout.width >= 80 * 14
    assert dashboard.plots.ap_by_class(both, most=10).layout.width is None


def test_models_may_be_named_by_numbers_and_a_slice_by_its_text():
    both = metrics.compare(
        STREET / "ground_truth.json", {1: STREET / "eager.json", 2: STREET / "careful.json"}
    )
    assert both.leaderboard(baseline=1)["model"].tolist() == ["1", "2"] and both.gate(1, 2).passed
    assert both.models["1"].where("camera=rear").coco == both.models["1"].where(camera="rear").coco


def test_what_a_result_gives_prints_short(comparison):
    audit = metrics.audit(STREET / "ground_truth.json", STREET / "eager.json")
    assert repr(audit.reject(0)) == f"<Audit: {len(audit.suspects)} suspects, 1 decisions>"
    assert audit.suspects[0].image in audit._repr_html_()
    assert repr(comparison.bootstrap(resamples=100)).startswith("<Bootstrap of map: eager 0.855 (0.")
    assert "fixed" in repr(comparison.changes("eager", "careful"))


@pytest.mark.parametrize(
    ("slip", "words"),
    [
        (lambda both: both.gate("eager", "carful"), "Choose from eager, careful"),
        (lambda both: both.leaderboard(baseline="carful"), "Choose from eager, careful"),
        (lambda both: both.gate("eager", "careful", tolerance=2), "One point is 0.01"),
        (lambda both: both.models["eager"].at().class_errors("counts"), "count or cost"),
        (lambda _: metrics.evaluate([], [], where={"a": 1}), "Slices belong to the result"),
        (lambda _: metrics.evaluate([], [], max_detections=2.5), "whole number"),
        (lambda _: metrics.Accumulator(sigmas=[-1]), "positive numbers"),
        (lambda _: metrics.Accumulator(sigmas=[0.1], geometry="mask"), "Sigmas are for keypoints"),
    ],
)
def test_a_slip_says_what_to_do(slip, words, comparison):
    with pytest.raises((KeyError, TypeError, ValueError), match=words):
        slip(comparison)
