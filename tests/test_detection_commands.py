"""`boxscore evaluate`, `compare` and `report`, as scripts rely on them."""

import hashlib
import json
import subprocess
import sys

import pytest
from pytest import approx

import metrics
from dashboard.state.startup import STREET
from tests.commands import run
from tests.servers import BOXSCORE, ROOT

TRUTH, EAGER, CAREFUL = (STREET / f"{name}.json" for name in ("ground_truth", "eager", "careful"))
AT_POINT = {"tp", "fp", "fn", "precision", "recall", "f1", "roc_auc", "image_roc_auc", "mean_image_precision"}
COCO = ["AP", "AP50", "AP75", "APs", "APm", "APl", "AR1", "AR10", "AR100", "ARs", "ARm", "ARl"]


def test_evaluate_gives_the_package_s_numbers_under_the_fixed_keys():
    code, out, _ = run("evaluate", TRUTH, EAGER, CAREFUL, "--iou", 0.6, "--confidence", 0.4, "--json")
    result = json.loads(out)
    assert (code, result["schema"], result["task"], result["notices"]) == (0, 1, "detection", [])
    assert result["settings"] == {
        "geometry": "box",
        "protocol": "coco",
        "iou": 0.6,
        "confidence": 0.4,
        "max_detections": 100,
        "where": {},
        "group_by": None,
    }
    eager, careful = result["models"]
    assert (eager["name"], careful["name"], list(eager["coco"])) == ("eager", "careful", COCO)
    assert set(eager) >= AT_POINT and set(eager["classes"][0]) == {
        "name",
        "objects",
        "detections",
        "ap",
        *AT_POINT,
    }
    point = metrics.evaluate(TRUTH, EAGER).at(iou=0.6, confidence=0.4)
    assert (eager["map"], eager["tp"], eager["confusion"]) == (
        point.map,
        point.counts.tp,
        point.confusion.to_dict(),
    )


def test_undefined_is_null_and_other_protocols_have_no_coco_summary():
    (model,) = json.loads(run("evaluate", TRUTH, EAGER, "--protocol", "voc", "--confidence", 2, "--json")[1])[
        "models"
    ]
    assert (model["precision"], model["f1"], model["coco"]) == (None, 0, None)


def test_the_table_is_readable():
    _, out, _ = run("evaluate", TRUTH, EAGER)
    assert "coco · IoU 0.50 · confidence 0.25" in out and "traffic light" in out
    assert f"{metrics.evaluate(TRUTH, EAGER).at().map:.4f}" in out


def test_fail_under_gates_on_every_model(tmp_path):
    assert run("evaluate", TRUTH, EAGER, "--fail-under", 0.8)[0] == 0
    code, _, err = run("evaluate", TRUTH, EAGER, CAREFUL, "--fail-under", 0.8)
    assert code == 1 and "careful" in err and "eager" not in err
    unscored = tmp_path / "unscored.csv"
    unscored.write_text("image,label,x1,y1,x2,y2\nstreet_001.jpg,car,1,2,30,40\n")
    assert run("evaluate", TRUTH, unscored, "--fail-under", 0)[0] == 1


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("evaluate", TRUTH, "nowhere.json"), "nowhere.json"),
        (("evaluate", TRUTH, EAGER, "--iou", 50), "--iou"),
        (("evaluate", TRUTH, EAGER, "--confidence", "nan"), "--confidence"),
        (("evaluate", TRUTH, EAGER, "--protocol", "kitti"), "--protocol"),
        (("compare", TRUTH, EAGER), "only one model"),
        (("report", TRUTH, EAGER, "--output", "no/such/folder/report.html"), "report.html"),
        (("serve", TRUTH), "no model to score"),
    ],
)
def test_bad_input_exits_2_with_a_message(arguments, said):
    code, out, err = run(*arguments)
    assert (code, out) == (2, "") and said in err and "Traceback" not in err


def test_compare_adds_intervals_and_pairs():
    result = json.loads(run("compare", TRUTH, CAREFUL, EAGER, "--seed", 3, "--json")[1])
    careful, eager = result["models"]
    (pair,) = result["pairs"]
    assert (
        set(pair) >= {"a", "b", "difference", "interval", "p_value", "uncorrected_p_value"}
        and result["settings"]["seed"] == 3
    )
    assert (pair["a"], pair["b"], pair["difference"]) == (
        "careful",
        "eager",
        approx(careful["map"] - eager["map"]),
    )
    assert eager["map_interval"][0] < eager["map"] < eager["map_interval"][1]
    assert "eager clearly beats careful" in run("compare", TRUTH, CAREFUL, EAGER)[1]


def test_the_report_holds_the_settings_the_digests_and_the_comparison(tmp_path):
    output = tmp_path / "report.html"
    assert run("report", TRUTH, EAGER, CAREFUL, "--output", output, "--protocol", "voc07")[0] == 0
    html = output.read_text(encoding="utf-8")
    for text in ("voc07", hashlib.sha256(EAGER.read_bytes()).hexdigest(), "eager clearly beats careful"):
        assert text in html


def test_evaluate_loads_neither_streamlit_nor_pandas():
    script = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); " + BOXSCORE[-1]
    case = ROOT / "tests" / "readers" / "cases" / "sahi-category-name"
    command = [sys.executable, "-c", script, "evaluate", case / "t.json", case / "p.json"]
    loaded = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout.split()
    assert "numpy" in loaded and not {"streamlit", "pandas", "plotly", "scipy"} & set(loaded)
