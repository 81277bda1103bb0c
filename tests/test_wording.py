"""What a newcomer reads: slices, metrics, long names, legends and the commands' help."""

import json
import re

import pytest

import metrics
from dashboard.output.figures.comparison import pr_overlay, pr_table
from dashboard.output.gate_summary import GateSubject, gate_sentences, gate_verdict
from dashboard.state.startup import STREET, sample_cache
from dashboard.state.view import View
from metrics.core.fields import parse_where
from metrics.core.slice_words import slice_words
from metrics.core.unique_names import LONGEST_NAME, shortened
from metrics.detection.analysis.findings import findings
from metrics.detection.comparison.gate import gate
from metrics.options.table import OPTIONS, TOPICS
from tests.commands import run
from tests.test_pages import figures_of, run_page

TRUTH, EAGER, CAREFUL = (STREET / f"{name}.json" for name in ("ground_truth", "eager", "careful"))
RUNS = [
    f"runs/detect/yolov8{size}_coco_640_lr{rate}_seed{seed}"
    for size in "ns"
    for rate in (0.01, 0.001)
    for seed in (1, 2)
]


@pytest.mark.parametrize(
    ("scopes", "words"),
    [
        (["megapixels=0.272..0.274"], "a size of 0.272 to 0.274 megapixels"),
        (["objects_per_image=1", "weather=rain"], "1 object and weather=rain"),
        (["objects_per_image=8.."], "8 or more objects"),
        (["celsius=-5..2.5"], "celsius -5 to 2.5"),
        (["folder=../day"], "folder=../day"),
    ],
)
def test_a_slice_is_said_in_words(scopes, words):
    assert str(slice_words(parse_where(scopes))) == words


def test_long_names_keep_what_tells_them_apart():
    assert list(shortened(RUNS[:2]).values()) == ["…seed1", "…seed2"]
    assert shortened(RUNS)[RUNS[-1]] == "…yolov8s…lr0.001_seed2"
    steps = [f"runs/detect/coco_640_baseline_epoch_{step:03}" for step in (12, 24)]
    assert list(shortened(steps).values()) == ["…epoch_012", "…epoch_024"]
    assert shortened(["short", "shorter"]) == {"short": "short", "shorter": "shorter"}
    assert len(shortened(["x" * 90])["x" * 90]) == LONGEST_NAME


@pytest.mark.parametrize(
    "others",
    [["faster_rcnn_r50_fpn_1x_coco_baseline"], ["…seed1"], [f"{'a' * 30}{n}{'b' * 30}" for n in range(3)]],
)
def test_short_names_are_never_alike(others):
    for names in (RUNS + others, RUNS[:2] + others):
        assert len(set(shortened(names).values())) == len(names)


def test_findings_and_printed_tables_give_map_its_iou():
    point = metrics.evaluate(TRUTH, EAGER).at(iou=0.6)
    said = " ".join(str(finding.message) for finding in findings(point))
    assert set(re.findall(r"mAP.{0,11}", said)) == {"mAP at IoU 0.6"}
    out = run("compare", TRUTH, EAGER, CAREFUL, "--iou", 0.6, "--resamples", 100, "--slice-by", "image_size")[
        1
    ]
    assert "mAP at IoU 0.6" in out and not re.findall(r"mAP(?! at IoU| \(coco · IoU).*", out)


def test_compare_draws_the_class_mean_unless_the_url_asks_for_the_pooled_curve():
    def legend(**query):
        figure = figures_of(run_page(sample_cache(), "compare", {"tab": "curves", **query}))[0]
        return [trace["name"] for trace in figure["data"] if trace.get("showlegend", True)]

    assert legend()[0] == "eager · mAP at IoU 0.5: 0.855"
    assert legend(pr="pooled")[0] == "eager · pooled area: 0.886"
    views = View.from_query(sample_cache(), {}).every_model()
    heights = pr_table(views, "mean").groupby("model")["precision"].mean().to_dict()
    assert heights == pytest.approx({view.model: view.point.map for view in views})
    assert " · AP: " in pr_overlay([view.only("car") for view in views], "mean")["data"][1]["name"]


@pytest.mark.parametrize("lost", [{4}, set(range(99))])
def test_a_check_without_a_precision_is_told_as_failed_where_nothing_is_found(lost):
    found = [
        each | {"score": 0.01} if each["category_id"] in lost else each
        for each in json.loads(EAGER.read_text())
    ]
    old, new = (metrics.evaluate(TRUTH, each).at() for each in (EAGER, found))
    checks, view = gate(old, new, metric="precision", by_class=True), View.from_query(sample_cache(), {})
    subject = GateSubject.of(view, view)
    said = " ".join(map(str, [gate_verdict(checks, subject), *gate_sentences(checks, subject)]))
    assert "The candidate finds nothing in class=bus, where the baseline has 0." in said
    assert "undefined" not in said


def test_lists_at_one_confidence_leave_the_class_thresholds_out():
    def uses(**query):
        return View.from_query(sample_cache(), query).uses_thresholds

    assert uses(show="fixed") and uses(show="fp", own_best="true")
    assert not uses(show="fixed", own_best="true") and not uses(show="broken", any_score="true")


def test_help_lists_each_option_under_its_topic():
    parts = re.split(r"^([A-Z][a-z ]+):$", run("report", "--help")[1], flags=re.MULTILINE)
    sections = dict(zip(parts[1::2], parts[2::2], strict=True))
    assert list(sections) == ["Arguments", "Options", *TOPICS.values()]
    for name in ("iou", "class_map", "box_format", "where"):
        assert f"\n  --{name.replace('_', '-')} " in sections[TOPICS[OPTIONS[name].topic]]
    assert "--output" in sections["Options"]
