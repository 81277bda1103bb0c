import math
from pathlib import Path

import numpy as np
import pytest

from metrics import evaluate_classifiers, read_predictions
from sample_data import make_screening

FOLDER = Path(make_screening.__file__).parent / "classification"


@pytest.fixture(scope="module")
def screening():
    return evaluate_classifiers(read_predictions(FOLDER / "screening.csv"))


def test_everyone_healthy_is_accurate_and_finds_nobody(screening):
    counts = screening["everyone healthy"].at(0.5)
    assert (counts.accuracy, counts.recall, counts.f1) == (0.99, 0, 0)
    assert math.isnan(counts.precision)
    assert [notice.code for notice in screening["everyone healthy"].notices()] == ["accuracy_below_baseline"]


def test_everyone_ill_finds_all_and_is_rarely_right(screening):
    counts = screening["everyone ill"].at(0.5)
    assert (counts.precision, counts.recall) == (0.01, 1)


def test_each_realistic_model_leads_on_one_measure(screening):
    realistic = screening.summary().set_index("model").loc[["balanced", "cautious", "eager"]]
    leaders = realistic[["precision", "recall", "f1"]].idxmax().tolist()
    assert leaders == ["cautious", "eager", "balanced"]


def test_the_script_makes_the_files(tmp_path):
    make_screening.write(tmp_path)
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {
        file.name: file.read_text() for file in FOLDER.iterdir()
    }


@pytest.mark.parametrize("threshold", [0, 0.113, 0.5, 1.01])
def test_the_histogram_splits_exactly_at_the_threshold(screening, threshold):
    model = screening["eager"]
    split, data = model.histogram.by_outcome(model.at(threshold)), model.predictions
    for kind, truth, kept in (("tp", 1, True), ("fn", 1, False), ("fp", 0, True), ("tn", 0, False)):
        scores = data.scores[(data.truth == truth) & ((data.scores >= threshold) == kept)]
        assert split[kind].tolist() == np.histogram(scores, model.histogram.edges)[0].tolist()


def test_each_model_can_stand_at_its_own_best_f1(screening):
    for model, row in zip(screening.models, screening.summary(None).itertuples(), strict=True):
        tried = [model.at(score).f1 for score in np.unique(model.predictions.scores)]
        assert row.f1 == max(tried) == model.at(row.threshold).f1
