"""`boxscore rank`, as scripts rely on it."""

import json

import pytest

from tests.commands import run
from tests.servers import ROOT

QRELS, *RUNS = (ROOT / "sample_data" / "retrieval" / f"{name}.txt" for name in ("qrels", "hybrid", "keyword"))
MEANS = ("map", "mrr", "r_precision", "ndcg", "precision_at_k", "recall_at_k", "f1_at_k", "ndcg_at_k", "aupr")


def test_the_table_shows_the_json_s_numbers():
    code, out, _ = run("rank", QRELS, *RUNS, "--k", 5, "--json")
    result = json.loads(out)
    assert (code, result["task"], result["settings"]) == (0, "retrieval", {"k": 5, "relevance_level": 1})
    lines = [line.split() for line in run("rank", QRELS, *RUNS, "--k", 5)[1].splitlines()]
    for model in result["models"]:
        assert [model["name"], *(f"{model[key]:.3f}" for key in MEANS)] in lines
        assert model["queries"] == len(model["per_query"]) == 30
    (hybrid, keyword), (pair,) = result["models"], result["pairs"]
    assert pair["difference"] == pytest.approx(hybrid["map"] - keyword["map"])
    (compared,) = (line for line in lines if line[:2] == ["hybrid", "keyword"])
    assert compared[-3:] == [str(pair[key]) for key in ("wins", "ties", "losses")]


@pytest.mark.parametrize(
    ("qrels", "results", "level", "published"),
    [
        ("qrels.test", "results.test", 1, {"map": 0.1785, "ndcg_at_k": 0.3016}),
        ("qrels.test", "results.trunc", 1, {"map": 0.1016}),
        ("qrels.rel_level", "results.test", 2, {"map": 0.1667}),
        ("qrels.comment.test", "results.comment.test", 1, {"map": 0.2689}),
    ],
)
def test_real_runs_equal_trec_eval(shared_data, qrels, results, level, published):
    folder = shared_data / "trec-eval"
    _, out, _ = run("rank", folder / qrels, folder / results, "--relevance-level", level, "--json")
    (model,) = json.loads(out)["models"]
    assert {key: round(model[key], 4) for key in published} == published


def test_one_table_gives_a_report_in_which_names_stay_text(tmp_path):
    (tmp_path / "table.csv").write_text("query,doc,rel,old,new\n<i>q</i>,a,1,1,2\n<i>q</i>,b,0,2,1\n")
    code, _, _ = run("rank", tmp_path / "table.csv", "--output", tmp_path / "report.html")
    body = (tmp_path / "report.html").read_text(encoding="utf-8").partition("<footer>")[0]
    assert code == 0 and "&lt;i&gt;q" in body and "<i>" not in body


@pytest.mark.parametrize(
    ("arguments", "said"), [((RUNS[0], QRELS), "It holds a run"), ((QRELS, *RUNS, "--k=0"), "--k")]
)
def test_bad_input_exits_with_2(arguments, said):
    code, out, err = run("rank", *arguments)
    assert (code, out) == (2, "") and said in err
