import json
import math

import numpy as np
import pandas as pd
import pytest

from metrics import Predictions, evaluate_classifiers, read_predictions
from metrics.classification.delong import auc_variance


def test_values_equal_those_that_proc_publishes(shared_data):
    folder = shared_data / "proc-asah"
    expected = json.loads((folder / "expected.json").read_text())
    markers = ["wfns", "ndka", "s100b"]
    result = evaluate_classifiers(read_predictions(folder / "aSAH.csv", scores=markers, positive="Poor"))
    for name in markers:
        model, computed = result[name], expected["computed"][name]
        assert model.roc_auc == pytest.approx(computed["auc"], abs=1e-12)
        assert model.average_precision == pytest.approx(computed["average_precision"], abs=1e-12)
        assert model.roc_auc_interval == pytest.approx(
            computed["delong_ci95_from_published_variance"], abs=1e-12
        )
    assert len(result.pairs) == 3
    for pair in result.pairs:
        published = expected["published"]["roc.test_paired"][f"{pair.a}-{pair.b}"]
        assert pair.uncorrected_p_value == pytest.approx(published["p"], abs=1e-12)
        assert pair.uncorrected_interval == pytest.approx(published["ci"], abs=1e-12)
    assert [pair.p_value / pair.uncorrected_p_value for pair in result.pairs] == pytest.approx([3, 3, 3])


@pytest.mark.parametrize("seed", range(5))
def test_variances_equal_a_count_over_all_pairs(seed):
    random = np.random.default_rng(seed)
    truth = np.arange(40) < 15
    first, second = random.integers(0, 6, (2, 40)) + truth

    def wins(scores):
        return (np.sign(scores[truth, None] - scores[~truth]) + 1) / 2

    def variance(grid):
        return grid.mean(axis=1).var(ddof=1) / 15 + grid.mean(axis=0).var(ddof=1) / 25

    result = evaluate_classifiers(
        [Predictions.from_arrays(truth, first, name="a"), Predictions.from_arrays(truth, second, name="b")]
    )
    assert auc_variance(result["a"].sweep) == pytest.approx(variance(wins(first)))
    low, high = result.pairs[0].interval
    assert (high - low) / 2 == pytest.approx(1.959964 * math.sqrt(variance(wins(first) - wins(second))))


def test_files_pair_by_id_whatever_their_order():
    table = pd.DataFrame({"id": list("abcdef"), "label": [0, 0, 0, 1, 1, 1], "score": [1, 5, 2, 6, 3, 4]})
    (pair,) = evaluate_classifiers(read_predictions(table, table.iloc[[2, 0, 5, 1, 3, 4]])).pairs
    assert (pair.difference, pair.interval, pair.p_value) == (0, (0, 0), 1)


def test_models_of_different_rows_get_no_test():
    table = pd.DataFrame({"label": [0, 0, 0, 1, 1, 1], "score": [1, 5, 2, 6, 3, 4]})
    result = evaluate_classifiers(read_predictions(table, table.iloc[1:]))
    assert math.isnan(result.pairs[0].p_value)
    assert [notice.code for notice in result.input_notices] == ["different_rows"]
