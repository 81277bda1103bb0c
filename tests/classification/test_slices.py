import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import recall_score, roc_auc_score

import metrics
from metrics.classification.evaluation import rows_in_cell
from tests.commands import run


def test_a_slice_equals_scikit_learn_on_its_rows():
    random = np.random.default_rng(0)
    truth, site = random.integers(2, size=200), random.choice(["a", "b"], 200).astype(object)
    scores = random.normal(truth)
    first = replace(metrics.Predictions.from_arrays(truth, scores, name="x"), fields={"site": site})
    result = metrics.evaluate_classifiers(
        [first, metrics.Predictions.from_arrays(truth, scores * 10, name="y")]
    )
    table = result.slices("site", threshold={"x": 0.5, "y": 5})
    assert len(table) == 4 and result.scales_differ
    for row in table.itertuples():
        rows = site == row.value
        assert row.recall == pytest.approx(recall_score(truth[rows], scores[rows] >= 0.5))
        assert row.roc_auc == pytest.approx(roc_auc_score(truth[rows], scores[rows]))
        assert result.where(site=row.value)[row.model].roc_auc == row.roc_auc
    assert set(site[rows_in_cell(result.where(site="b")["y"], 1, 1)["row"] - 1]) == {"b"}


def test_each_model_may_have_its_own_threshold(tmp_path):
    table = tmp_path / "markers.csv"
    table.write_text("label,low,high\n1,0.3,40\n1,0.2,30\n0,0.1,20\n0,0.05,10\n")

    def recalls(*options):
        result = json.loads(
            run("classify", table, "--score", "low", "--score", "high", *options, "--json")[1]
        )
        return [(model["threshold"], model["recall"]) for model in result["models"]]

    assert recalls("--threshold", 35) == [(35, 0), (35, 0.5)]
    assert recalls("--threshold", 35, "--threshold", "low=0.2") == [(0.2, 1), (35, 0.5)]
    assert recalls("--threshold", "best") == [(0.2, 1), (30, 1)]
    assert run("classify", table, "--score", "low", "--threshold", "other=1")[0] == 2
