"""Every detection view runs, and makes valid figures, on ordinary and on degenerate data."""

import json

import plotly.graph_objects as go
import pytest
from streamlit.testing.v1 import AppTest

from dashboard.cli.serve import APP
from dashboard.output.report.detection import detection_report
from dashboard.state import startup
from dashboard.state.startup import sample_cache
from metrics.options import Options
from metrics.project.loader import load_project
from tests.detection_pages import VIEWS
from tests.projects import link_to, work_with
from tests.readers.loading import Upload

HEADER = "image,label,x1,y1,x2,y2"
TRUTH = f"{HEADER}\na,cat,0,0,40,40\na,dog,50,50,90,90\nb,cat,0,0,20,60\nc,,,,,\n"
SCORED = f"{HEADER},score\na,cat,0,0,40,40,.9\na,cat,50,50,90,90,.6\nb,fox,0,0,20,20,.1\n"
CASES = {
    "one model": (TRUTH, [SCORED], {}),
    "no detections": (TRUTH, [f"{HEADER},score\n", SCORED], {}),
    "no scores": (TRUTH, [f"{HEADER}\na,cat,0,0,40,40\nb,dog,1,1,5,5\n", SCORED], {}),
    "only crowds": (f"{HEADER},crowd\na,cat,0,0,40,40,1\nb,cat,0,0,9,9,1\n", [SCORED, SCORED], {}),
    "logits": (TRUTH, [SCORED.replace(".9", "37").replace(".1", "-12.5"), SCORED], {"own_best": "true"}),
    "nothing kept": (TRUTH, [SCORED, SCORED], {"confidence": "1", "protocol": "voc07"}),
    "a class that one model lacks": (TRUTH, [SCORED.replace("fox", "cat"), SCORED], {"classes": "fox"}),
    "normalised": (
        f"{HEADER}\na,cat,.1,.1,.4,.4\n",
        [f"{HEADER},score\na,cat,.1,.1,.4,.42,.9\na,cat,.5,.5,.9,.9,.2\n"] * 2,
        {"protocol": "voc"},
    ),
}


@pytest.fixture(autouse=True)
def wait_for_resampling(monkeypatch):
    monkeypatch.setattr("dashboard.widgets.progress.WORTH_WAITING_SECONDS", None)


def cache_of(truth, models):
    detections = [Upload(f"model {index}.csv", text.encode()) for index, text in enumerate(models)]
    options = Options().updated({"crowds": "ignored"})
    return startup.cache_of(load_project(Upload("truth.csv", truth.encode()), detections, options))


def run_page(cache, page, query):
    app = AppTest.from_file(str(APP), default_timeout=120)
    if cache is not sample_cache():
        query = {"project": link_to(work_with(cache.project)), **query}
    app.switch_page(f"app_pages/{page}.py")
    app.query_params.update(query)
    app.run()
    assert not app.exception, (page, query, app.exception[0].message, app.exception[0].stack_trace)
    return app


def figures_of(app):
    sent = [json.loads(element.proto.json) for element in app.get("bidi_component")]
    return [json.loads(data["figure"]) for data in sent if "figure" in data]


def tables_of(app):
    """By key, each table's columns of text by their keys."""
    sent = [json.loads(element.proto.json) for element in app.get("bidi_component")]
    return {
        data["key"]: dict(
            zip((column["key"] for column in data["columns"]), json.loads(data["cells"]), strict=True)
        )
        for data in sent
        if "cells" in data
    }


# On the sample, the figures and the tables of each page, or of each of its tabs.
PARTS = {
    "overview": (4, 1),
    "confusion": (1, 1),
    "curves pr": (2, 0),
    "curves roc": (4, 0),
    "curves confidence": (1, 0),
    "classes table": (0, 1),
    "classes charts": (4, 1),
    "errors types": (2, 2),
    "errors recall": (4, 0),
    "labels": (0, 0),
    "labels effect": (0, 0),
    "images": (0, 0),
    "images street_009.jpg": (0, 0),
    "slices": (1, 2),
    "threshold": (2, 1),
    "export": (0, 0),
    "compare gate": (0, 1),
    "compare leaderboard": (1, 3),
    "compare costs": (0, 0),
    "compare history": (0, 0),
    "compare curves": (3, 0),
    "compare classes": (3, 0),
    "compare matrices": (4, 0),
    "compare changes": (0, 3),
    "compare protocols": (0, 1),
}


@pytest.mark.parametrize(
    ("page", "query"), [*VIEWS, ("images", {"image": "street_009.jpg", "against": "budget"})]
)
def test_the_sample_s_views_have_all_their_figures_in_valid_plotly(page, query):
    app = run_page(sample_cache(), page, query)
    while app.get("progress"):
        app.run()
    figures = figures_of(app)
    assert (len(figures), len(tables_of(app))) == PARTS[
        f"{page} {query.get('tab', query.get('image', ''))}".strip()
    ]
    assert all(go.Figure(figure).data for figure in figures)
    assert sum(element.proto.ByteSize() for element in app.get("bidi_component")) < 300_000


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES)
def test_degenerate_data_breaks_no_page_and_no_report(case):
    truth, models, settings = CASES[case]
    cache = cache_of(truth, models)
    for page, query in [*VIEWS, ("images", {"image": "a"})]:
        app = run_page(cache, page, query | settings)
    assert "Inputs" in detection_report(app.session_state["view"])


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({"iou": "0.6", "confidence": "0.4371"}, (0.6, 0.4371)),
        ({"iou": "7", "confidence": "-3"}, (0.95, 0)),
        (
            {"iou": "nan", "confidence": "high", "max_detections": "inf", "protocol": "x", "lang": "xx"},
            (0.5, 0.25),
        ),
    ],
)
def test_the_url_sets_the_view_and_nonsense_in_it_is_ignored(query, expected):
    view = run_page(sample_cache(), "overview", query).session_state["view"]
    assert (view.iou, view.confidence, view.model) == (*expected, "eager")
