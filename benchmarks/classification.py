"""ROC, PR and both areas on a million rows, against scikit-learn."""

from __future__ import annotations

import math
import timeit
from functools import partial

import numpy as np
from sklearn import metrics as reference

import metrics
from metrics.core.arrays import Floats, Ints

ROWS = 1_000_000
REPEATS = 5


def with_boxscore(truth: Ints, scores: Floats) -> tuple[float, float, int, int]:
    """From the raw arrays, so that checking the input is part of the time."""
    (model,) = metrics.evaluate_classifiers(metrics.Predictions.from_arrays(truth, scores)).models
    assert isinstance(model, metrics.BinaryEvaluation)
    return model.roc_auc, model.average_precision, len(model.sweep.roc_curve.x), len(model.sweep.pr_curve.x)


def with_scikit_learn(truth: Ints, scores: Floats) -> tuple[float, float, int, int]:
    """Its fastest way: two curves, with the areas taken from them and not sorted for again."""
    fpr, tpr, _ = reference.roc_curve(truth, scores, drop_intermediate=False)
    precision, recall, _ = reference.precision_recall_curve(truth, scores)
    return reference.auc(fpr, tpr), -(np.diff(recall) * precision[:-1]).sum(), len(fpr), len(recall) - 1


def main() -> None:
    random = np.random.default_rng(0)
    truth = (random.random(ROWS) < 0.1).astype(int)
    distinct = random.normal(truth, 1)
    print(f"{ROWS:,} rows, best of {REPEATS}")
    for name, scores in {"distinct scores": distinct, "tied scores": distinct.round(2)}.items():
        jobs = [partial(job, truth, scores) for job in (with_boxscore, with_scikit_learn)]
        if not all(math.isclose(a, b, abs_tol=1e-12) for a, b in zip(*(job() for job in jobs), strict=True)):
            raise SystemExit(f"The results differ on {name}.")
        ours, theirs = (min(timeit.repeat(job, number=1, repeat=REPEATS)) for job in jobs)
        print(
            f"{name}: Boxscore {ours:.3f} s, scikit-learn {theirs:.3f} s, {theirs / ours:.1f} times as fast"
        )
