import json
import math
from fractions import Fraction

import numpy as np
import pytest
import pytrec_eval
from scipy.stats import ttest_rel

from metrics import Qrels, Run, evaluate_runs, read_qrels, read_runs


def trec_names(k):
    return {
        "ap": "map",
        "reciprocal_rank": "recip_rank",
        "r_precision": "Rprec",
        "ndcg": "ndcg",
        "precision_at_k": f"P_{k}",
        "recall_at_k": f"recall_{k}",
        "ndcg_at_k": f"ndcg_cut_{k}",
    }


def generated(seed):
    """Ties, unbounded scores, and queries that are unjudged, left out or without a relevant document."""
    random = np.random.default_rng(seed)

    def documents():
        return [f"d{each}" for each in random.choice(30, random.integers(1, 25), replace=False)]

    def run():
        spread = [3, 1000][seed % 2]
        return {
            f"q{query}": {each: float(random.integers(-spread, spread)) * 2**30 for each in documents()}
            for query in range(1, 8)
        }

    qrels = {
        f"q{query}": {each: int(random.integers(0, query % 4 + 1)) for each in documents()}
        for query in range(7)
    }
    return qrels, run(), run()


@pytest.mark.parametrize("seed", range(40))
def test_generated_runs_equal_pytrec_eval(seed):
    qrels, run, _ = generated(seed)
    k, level = [1, 5, 40][seed % 3], 1 + seed // 20
    names = trec_names(k)
    expected = pytrec_eval.RelevanceEvaluator(qrels, set(names.values()), relevance_level=level).evaluate(run)
    result = evaluate_runs(read_qrels(qrels), read_runs(run), relevance_level=level)
    table = result.runs[0].per_query(k)
    assert table["query"].tolist() == list(qrels)
    for ours, theirs in names.items():
        values = [expected[query][theirs] if query in run else 0 for query in qrels]
        assert table[ours].tolist() == pytest.approx(values, abs=1e-12)
    assert {notice.code for notice in result.notices} == {
        "no_relevant_documents",
        "unjudged_queries",
        "missing_queries",
    }


@pytest.mark.parametrize(
    ("qrels", "run", "level", "published"),
    [
        ("qrels.test", "results.test", 1, "out.test.a"),
        ("qrels.test.with-comments", "results.test", 1, "out.test.a"),
        ("qrels.test", "results.trunc", 1, "out.test.aqc"),
        ("qrels.rel_level", "results.test", 2, "out.test.aql"),
        ("qrels.comment.test", "results.comment.test", 1, "out.comment.test"),
    ],
)
def test_means_equal_those_that_trec_eval_publishes(shared_data, qrels, run, level, published):
    folder = shared_data / "trec-eval"
    rows = [line.split() for line in (folder / published).read_text().splitlines()]
    expected = {row[0]: row[2] for row in rows if row[1] == "all"}
    table = (
        evaluate_runs(read_qrels(folder / qrels), read_runs(folder / run), relevance_level=level)
        .runs[0]
        .per_query()
    )
    names = {ours: theirs for ours, theirs in trec_names(10).items() if theirs in expected}
    assert len(names) >= 4
    assert {theirs: f"{table[ours].mean():.4f}" for ours, theirs in names.items()} == {
        theirs: expected[theirs] for theirs in names.values()
    }


def test_real_queries_equal_pytrec_eval(shared_data):
    folder = shared_data / "trec-eval"
    case = json.loads((folder / "expected.json").read_text())["default"]
    table = (
        evaluate_runs(read_qrels(folder / case["qrels"]), read_runs(folder / case["run"])).runs[0].per_query()
    )
    for key in ("ap", "ndcg", "ndcg_at_k"):
        expected = [case["per_query"][query][trec_names(10)[key]] for query in table["query"]]
        assert table[key].tolist() == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("seed", range(4))
def test_the_curves_follow_from_the_ranked_lists(seed):
    qrels, run, _ = generated(seed)
    evaluated = evaluate_runs(read_qrels(qrels), read_runs(run)).runs[0]
    means = [evaluated.summary(k) for k in range(1, evaluated.depth + 1)]
    assert evaluated.pr_curve.x == pytest.approx([each["recall_at_k"] for each in means])
    assert evaluated.pr_curve.y == pytest.approx([each["precision_at_k"] for each in means])
    best = []
    for query, grades in qrels.items():
        listed, relevant = evaluated.ranked_list(query), sum(grade > 0 for grade in grades.values())
        assert listed["hit"].sum() + len(evaluated.missed(query)) == relevant
        points = [
            (Fraction(int(found), relevant or 1), found / rank)
            for rank, found in enumerate(listed["hit"].cumsum(), 1)
        ]
        best.append([max((p for r, p in points if r >= Fraction(step, 10)), default=0) for step in range(11)])
    assert evaluated.eleven_point_curve.y == pytest.approx(np.mean(best, axis=0))


def test_a_worked_case():
    qrels = Qrels.from_arrays([1, 1, 1], ["a", "c", "z"], [1, 1, 1])
    result = evaluate_runs(qrels, Run.from_arrays([1] * 4, ["a", "b", "c", "a"], [4, 3, 2, 1]))
    values = result["run"].summary(k=5)
    assert (values["map"], values["aupr"]) == pytest.approx([(1 + 2 / 3) / 3] * 2)
    assert (values["precision_at_k"], values["recall_at_k"], values["f1_at_k"]) == (2 / 5, 2 / 3, 1 / 2)
    assert [notice.code for notice in result.notices] == ["repeated_documents"]


def test_empty_input():
    no_run = Run.from_arrays([], [], [])
    assert set(evaluate_runs(Qrels.from_arrays(["q"], ["d"], [1]), no_run)["run"].summary().values()) == {0}
    assert all(
        map(math.isnan, evaluate_runs(Qrels.from_arrays([], [], []), no_run)["run"].summary().values())
    )


def test_runs_compare_by_a_paired_t_test():
    qrels, first, second = generated(1)
    result = evaluate_runs(read_qrels(qrels), read_runs(first, second))
    a, b = (run.per_query()["ap"] for run in result.runs)
    (pair,), expected = result.pairs, ttest_rel(a, b)
    assert pair.p_value == pytest.approx(expected.pvalue)
    assert pair.interval == pytest.approx(tuple(expected.confidence_interval()))
    assert (pair.wins, pair.ties, pair.losses) == ((a > b).sum(), (a == b).sum(), (a < b).sum())
    (same,) = evaluate_runs(read_qrels(qrels), read_runs(first, first)).pairs
    assert (same.difference, same.p_value, same.ties) == (0, 1, len(qrels))
