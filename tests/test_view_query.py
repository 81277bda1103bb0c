"""A view maps to the URL and back, and a link never shows other data in place of what it names."""

import random
from itertools import accumulate

import pytest

import metrics
from dashboard.i18n.language import tr
from dashboard.output.report.detection import detection_report
from dashboard.output.text import DASH, for_markdown
from dashboard.state.project_cache import ProjectCache
from dashboard.state.startup import FOLDER, sample_cache
from dashboard.state.view import GOALS, View
from metrics.detection.analysis.findings import findings
from metrics.project.loader import load_project
from tests.test_pages import figures_of, run_page, tables_of


def test_any_view_comes_back_from_its_query():
    chance = random.Random(0)
    for _ in range(200):
        query = {
            "model": chance.choice(["eager", "budget"]),
            "protocol": chance.choice(["coco", "voc07", "nonsense"]),
            "max_detections": chance.choice(["", "0", "7", "inf", "-3", "1e400", "9" * 40]),
            "classes": chance.sample(["car", "van"], chance.randrange(3)),
            "goal": chance.choice(GOALS),
            **{key: repr(chance.uniform(-0.2, 1.2)) for key in ("iou", "confidence", "target", "fn_cost")},
        }
        view = View.from_query(sample_cache(), query)
        assert View.from_query(sample_cache(), view.to_query()) == view


@pytest.mark.parametrize(
    ("page", "key", "rest"),
    [
        ("overview", "model", {}),
        ("overview", "classes", {}),
        ("curves", "of", {}),
        ("compare", "baseline", {}),
        ("images", "image", {}),
        ("images", "truth", {"show": "cell"}),
        ("classification", "classifier", {}),
        ("retrieval", "run", {}),
    ],
)
def test_a_link_to_what_is_not_here_says_so_and_shows_nothing_else(page, key, rest):
    app = run_page(sample_cache(), page, {key: "zebra", **rest})
    assert "“zebra”, which is not here" in app.warning[0].value
    assert figures_of(app) == []
    app.button(key="go_on").click().run()
    assert not app.warning and not app.exception and key not in app.query_params


@pytest.mark.parametrize("nonsense", ["inf", "nan", "-1", "1e99", "x"])
def test_nonsense_for_a_number_gives_no_traceback(nonsense):
    run_page(sample_cache(), "learn", {"lesson": "exercises", "seed": nonsense})
    run_page(sample_cache(), "images", {"page": nonsense, "max_detections": nonsense})
    run_page(sample_cache(), "threshold", {"goal": "precision", "target": nonsense})


def test_the_finding_and_the_report_follow_the_goal():
    view = View.from_query(sample_cache(), {"goal": "precision", "target": "0.995", "no_margin": "true"})
    [advice] = [finding.message for finding in findings(view.point, view.goal) if finding.kind == "threshold"]
    assert view.evaluation.at(confidence=advice.values["threshold"]).counts.precision >= 0.995
    assert "a precision of 0.995 or more" in str(advice) and str(advice) in detection_report(view)


def test_every_threshold_shown_gives_the_counts_beside_it(shared_data):
    folder = shared_data / "coco-val2017-100-yolact-4-models"
    cache = ProjectCache(load_project(folder / "ground_truth.json", [folder / "yolact_base.json"]))
    app = run_page(cache, "threshold", {"goal": "precision", "target": "0.9", "no_margin": "true"})
    table, view = tables_of(app)["class_thresholds"], app.session_state["view"]
    rows = [
        row for row in zip(*map(table.get, ("name", "threshold", "tp", "fp")), strict=True) if row[1] != DASH
    ]
    assert len(rows) > 50
    for name, threshold, tp, fp in rows:
        counts = View.from_query(view.cache, {"classes": name, "confidence": threshold}).point.counts
        assert (counts.tp, counts.fp) == (int(tp), int(fp))


def test_a_count_at_each_model_s_own_best_f1_opens_a_gallery_of_that_many():
    app = run_page(sample_cache(), "compare", {"tab": "changes", "own_best": "true"})
    street = FOLDER / "street"
    models = {name: street / f"{name}.json" for name in ("eager", "careful")}
    both = metrics.compare(street / "ground_truth.json", models)
    fixed = both.changes("careful", "eager", confidence=None).totals[0]
    assert fixed != both.changes("careful", "eager").totals[0]
    assert app.button(key="see_fixed").label.startswith(f"**{fixed} newly found")
    app.button(key="see_fixed").click().run()
    assert f"**{fixed} cases**" in [each.value for each in app.markdown]


@pytest.mark.parametrize("name", ["\u202ecat", "\u05d7\u05ea\u05d5\u05dc", "\u2069\u202ecat", "\u2067cat"])
def test_a_name_cannot_turn_the_sentence_around_it(name):
    for text in (for_markdown(name), tr("Baseline: {model}", model=name).removeprefix("Baseline: ")):
        depths = list(accumulate((mark in "\u2066\u2067\u2068") - (mark == "\u2069") for mark in text))
        assert name in text and min(depths[:-1]) > 0 and depths[-1] == 0
