"""Generated cases with ties, a single class, no rows and unbounded scores."""

import math

import numpy as np
import pytest
from sklearn import metrics as reference

from metrics.classification.data import Predictions
from metrics.classification.evaluation import evaluate_classifiers, rows_in_cell

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def close(expected):
    return pytest.approx(expected, abs=1e-12, nan_ok=True)


def evaluate(*arguments, **options):
    return evaluate_classifiers(Predictions.from_arrays(*arguments, **options)).models[0]


def binary_case(seed):
    random = np.random.default_rng(seed)
    size = random.integers(1, 80)
    truth = (random.random(size) < [0, 1, 0.1, 0.5, 0.8][seed % 5]).astype(int)
    scores = [random.random(size), random.integers(-2, 3, size), random.normal(truth, 1) * 1e12][seed % 3]
    return truth, scores, float(random.choice([*scores, scores.max() + 1]))


@pytest.mark.parametrize("seed", range(60))
def test_binary_values(seed):
    truth, scores, threshold = binary_case(seed)
    model = evaluate(truth, scores)
    counts, predicted = model.at(threshold), (scores >= threshold).astype(int)
    expected = reference.precision_recall_fscore_support(
        truth, predicted, labels=[0, 1], zero_division=np.nan
    )
    assert [counts.precision, counts.recall, counts.f1] == close([column[1] for column in expected[:3]])
    assert counts.specificity == close(expected[1][0])
    assert counts.accuracy == close(reference.accuracy_score(truth, predicted))
    assert (
        model.confusion(threshold).counts == reference.confusion_matrix(truth, predicted, labels=[0, 1])
    ).all()
    both_classes = len(set(truth)) == 2
    has_mcc = both_classes and len(set(predicted)) == 2
    assert counts.mcc == close(reference.matthews_corrcoef(truth, predicted) if has_mcc else math.nan)
    assert model.roc_auc == close(reference.roc_auc_score(truth, scores) if both_classes else math.nan)
    assert model.average_precision == close(
        reference.average_precision_score(truth, scores) if truth.any() else math.nan
    )
    assert (model.histogram.positives.sum(), model.histogram.negatives.sum()) == (
        truth.sum(),
        (1 - truth).sum(),
    )
    if both_classes:
        fpr, tpr, _ = reference.roc_curve(truth, scores, drop_intermediate=False)
        precision, recall, _ = reference.precision_recall_curve(truth, scores)
        assert (model.sweep.roc_curve.x, model.sweep.roc_curve.y) == (close(fpr), close(tpr))
        assert (model.sweep.pr_curve.x, model.sweep.pr_curve.y) == (
            close(recall[-2::-1]),
            close(precision[-2::-1]),
        )


@pytest.mark.parametrize("seed", range(20))
def test_multiclass_values(seed):
    random = np.random.default_rng(seed)
    size = random.integers(3, 7)
    truth = np.append(np.arange(size), random.integers(0, size, 40))
    scores = (
        random.integers(-2, 3, (len(truth), size)) if seed % 2 else random.normal(size=(len(truth), size))
    )
    scores[:, 0] -= 100 * (seed % 3 == 0)  # A class that is never predicted.
    model, predicted, one_hot = evaluate(truth, scores), scores.argmax(axis=1), np.eye(size)[truth]
    assert (model.confusion().counts == reference.confusion_matrix(truth, predicted)).all()
    for average in ("macro", "micro", "weighted"):
        expected = [
            *reference.precision_recall_fscore_support(truth, predicted, average=average, zero_division=0)[
                :3
            ],
            reference.roc_auc_score(one_hot, scores, average=average),
            reference.average_precision_score(one_hot, scores, average=average),
        ]
        assert list(getattr(model, average).values()) == close(expected)
    for k in range(1, size):
        assert model.top_k_accuracy[k] == close(reference.top_k_accuracy_score(truth, scores, k=k))


@pytest.mark.parametrize("classes", [2, 4])
def test_a_cell_leads_to_exactly_its_rows(classes):
    random = np.random.default_rng(classes)
    truth = random.integers(0, classes, 200)
    model = evaluate(truth, random.random((200, classes)))
    for (row, column), count in np.ndenumerate(model.confusion(0.3).counts):
        found = rows_in_cell(model, row, column, 0.3)["row"] - 1
        assert len(found) == count
        assert (truth[found] == row).all()
        assert (model.predicted(0.3)[found] == column).all()


def test_no_rows_give_undefined_values():
    model = evaluate([], [])
    defined = {key: value for key, value in model.summary().items() if not math.isnan(value)}
    assert defined == {"tp": 0, "fp": 0, "fn": 0, "tn": 0}
    assert np.isnan(model.roc_auc_interval).all()
    assert np.isnan(list(evaluate([], np.empty((0, 3))).summary().values())).all()


def test_tied_scores_are_one_step():
    assert evaluate([1, 0, 0, 0], [0.5] * 4).average_precision == 1 / 4


def test_a_class_that_is_never_predicted_counts_as_precision_zero():
    model = evaluate(list("aaabc"), predicted=list("aaaaa"))
    assert np.isnan(model.per_class["precision"][1:]).all()
    assert model.macro["precision"] == close(0.6 / 3)
    assert [notice.code for notice in model.notices()] == [
        "accuracy_below_baseline",
        "class_never_predicted",
        "no_scores",
    ]


def test_a_class_without_rows_stays_out_of_mean_recall():
    model = evaluate(list("aabb"), predicted=list("acbb"))
    assert (model.macro["precision"], model.macro["recall"]) == close((2 / 3, 0.75))
    assert "class_without_samples" in [notice.code for notice in model.notices()]


def test_an_auc_below_chance_is_not_flipped():
    model = evaluate([1, 1, 0, 0], [0.1, 0.2, 0.8, 0.9])
    assert model.roc_auc == 0
    assert "auc_below_chance" in [notice.code for notice in model.notices()]
