"""`boxscore classify`, as scripts rely on it."""

import json

import pytest
from pytest import approx

from tests.commands import run
from tests.servers import ROOT

SAMPLES = ROOT / "sample_data" / "classification"
SHARED_KEYS = {"name", "accuracy", "precision", "recall", "f1", "roc_auc", "average_precision", "confusion"}


def test_binary_json_has_null_for_undefined():
    code, out, err = run("classify", SAMPLES / "screening.csv", "--json")
    result = json.loads(out)
    assert (code, result["schema"], result["task"]) == (0, 1, "classification")
    assert result["settings"] == {"threshold": 0.5, "positive": "positive", "where": {}, "group_by": None}
    healthy = result["models"][3]
    assert set(healthy) >= SHARED_KEYS | {"tp", "fp", "fn", "tn", "roc_auc_interval"}
    assert (healthy["name"], healthy["accuracy"], healthy["precision"]) == ("everyone healthy", 0.99, None)
    assert healthy["confusion"] == {"labels": ["negative", "positive"], "counts": [[990, 0], [10, 0]]}
    assert len(result["pairs"]) == 10
    assert all(notice["message"] in err for notice in result["notices"]) and result["notices"]


def test_the_threshold_is_inclusive():
    _, out, _ = run(
        "classify", SAMPLES / "screening.csv", "--score=everyone healthy", "--threshold=0", "--json"
    )
    (model,) = json.loads(out)["models"]
    assert (model["tp"], model["fp"]) == (10, 990)


def test_real_markers_equal_proc(shared_data):
    options = ["--label", "outcome", "--positive", "Poor", "--score", "wfns", "--score", "s100b", "--json"]
    result = json.loads(run("classify", shared_data / "proc-asah" / "aSAH.csv", *options)[1])
    s100b, (pair,) = result["models"][1], result["pairs"]
    assert [s100b["roc_auc"], *s100b["roc_auc_interval"]] == approx([0.731369, 0.630118, 0.832619], abs=1e-6)
    assert (pair["a"], pair["b"], pair["p_value"]) == ("wfns", "s100b", approx(0.027176, abs=1e-6))


def test_multiclass_tables_show_the_json_s_numbers():
    files = SAMPLES / "animals-large.csv", SAMPLES / "animals-small.csv"
    models = json.loads(run("classify", *files, "--json")[1])["models"]
    lines = [line.split() for line in run("classify", *files)[1].splitlines()]
    for model in models:
        assert set(model) >= SHARED_KEYS and model["f1"] == model["macro"]["f1"]
        keys = ("accuracy", "precision", "recall", "f1", "roc_auc", "average_precision")
        assert [model["name"], *(f"{model[key]:.3f}" for key in keys)] in lines
        assert ["wolf", *map(str, model["confusion"]["counts"][-1])] in lines


@pytest.mark.parametrize(
    "table",
    [
        "label,<i>a</i>\n0,.1\n1,.9\n1,.4\n",
        "label,<i>a</i>\n1,7\n1,7\n",
        "label,<i>a</i>,b\n0,-1e30,1\n1,1e30,2\n",
        "label,predicted\n<i>a</i>,b\nb,b\nc,b\n",
        "label,<i>a</i>,b,c\n<i>a</i>,.5,.3,.2\nb,.1,.8,.1\nc,.6,.2,.2\n",
    ],
)
def test_any_table_gives_a_report_in_which_names_stay_text(tmp_path, table):
    (tmp_path / "table.csv").write_text(table)
    named = ["--score", "<i>a</i>"] if table[len("label,<i>a</i>\n")].isdigit() else []
    named = ["--score", "<i>a</i>", "--score", "b"] if "1e30" in table else named
    code, _, _ = run("classify", tmp_path / "table.csv", *named, "--output", tmp_path / "report.html")
    body = (tmp_path / "report.html").read_text(encoding="utf-8").partition("<footer>")[0]
    assert code == 0 and "data-figure" in body
    assert "&lt;i&gt;a" in body and "<i>" not in body


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ((), "table.csv: Nothing says which"),
        (("--positive", "Poor", "--positive", "Poor", "--threshold", "nan"), "finite"),
    ],
)
def test_bad_input_exits_with_2(tmp_path, options, said):
    (tmp_path / "table.csv").write_text("label,score\nGood,.1\nPoor,.9\n")
    code, out, err = run("classify", tmp_path / "table.csv", *options)
    assert (code, out) == (2, "") and said in err
