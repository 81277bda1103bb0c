"""The engine against the slow oracle and scikit-learn, at any settings."""

import math
from itertools import permutations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import roc_auc_score

from metrics.detection.analysis.ties import class_aps_at_tie_extremes
from metrics.detection.geometry import overlaps
from tests.detection.oracle import Oracle
from tests.detection.scenes import A, B, Box, Scene, Z, random_scene, random_settings

SEEDS = range(90)


@pytest.fixture(params=SEEDS)
def both(request):
    scene, settings = random_scene(request.param), random_settings(request.param)
    return scene.at(**settings), Oracle(scene, **settings)


def auc(samples):
    labels = [label for label, _ in samples]
    return roc_auc_score(labels, [score for _, score in samples]) if len(set(labels)) == 2 else math.nan


def test_ap_and_the_matrix_equal_the_oracle(both):
    point, oracle = both
    labels = range(len(oracle.scene.classes))
    assert_allclose(point.matches.ap, [oracle.ap(label) for label in labels], atol=1e-12)
    assert_allclose(point.map_of_kept, np.nanmean([oracle.ap(c, oracle.kept) for c in labels]), atol=1e-12)
    assert_array_equal(point.confusion.counts, oracle.matrix())
    assert_allclose(point.per_class["mean_image_precision"], [oracle.image_precision(c) for c in labels])


def test_aucs_equal_scikit_learn(both):
    point, oracle = both
    for label, value in [(None, point.roc_auc), *enumerate(point.per_class["roc_auc"])]:
        assert_allclose(value, auc([(hit, box.score) for box, hit in oracle.judged(label)]), atol=1e-12)
    samples = oracle.image_samples()
    assert_allclose(point.image_roc_auc, auc(samples), atol=1e-12)
    assert point.image_counts.tn == sum(
        not present and score < point.confidence for present, score in samples
    )


def test_every_view_reconciles_with_the_matrix(both):
    point, _ = both
    counts, table = np.nan_to_num(point.confusion.counts), point.per_class
    diagonal = counts.diagonal()[:-1]
    assert_array_equal(diagonal, table["tp"])
    assert_array_equal(counts.sum(axis=0)[:-1] - diagonal, table["fp"])
    assert_array_equal(counts.sum(axis=1)[:-1] - diagonal, table["fn"])
    on_curve = point.matches.sweep.at(point.confidence)
    for name in ("tp", "fp", "fn"):
        assert getattr(on_curve, name) == getattr(point.counts, name) == table[name].sum()
    assert point.error_types["count"][:-1].sum() == point.counts.fp


@pytest.mark.parametrize("seed", range(12))
def test_a_class_filter_gives_that_class_s_row(seed):
    settings = random_settings(seed)
    evaluation = random_scene(seed).evaluate(settings.pop("protocol"))
    for row in evaluation.at(**settings).per_class.itertuples():
        point = evaluation.only([row.name]).at(**settings)
        seen = [point.map, point.matches.pooled_ap, point.counts.f1, point.roc_auc, point.image_roc_auc]
        assert_allclose(seen, [row.ap, row.ap, row.f1, row.roc_auc, row.image_roc_auc])


@pytest.mark.parametrize("protocol", ["coco", "voc07"])
def test_the_mean_curve_has_the_height_of_map(protocol):
    matches = random_scene(1, images=20).evaluate(protocol).matches(0.5)
    assert_allclose(matches.mean_pr_curve.y.mean(), matches.map)


@pytest.mark.parametrize("seed", range(10))
def test_the_extremes_of_tied_scores_are_those_of_every_order(seed):
    random = np.random.default_rng(seed)
    boxes = [Box((A, B, Z)[random.integers(3)], random.choice([0.5, 0.5, 0.9])) for _ in range(5)]
    scenes = [Scene([Box(A), Box(B)], list(order)) for order in permutations(boxes)]
    aps = [Oracle(scene, "voc", 0.5, 0).ap(0) for scene in scenes]
    matches = scenes[0].evaluate("voc").matches(0.5)
    extremes = class_aps_at_tie_extremes(matches.matcher, matches.match, 0.5)
    assert_allclose(np.ravel(extremes), [min(aps), max(aps)])


def test_the_size_of_a_chunk_changes_nothing(monkeypatch):
    scene = random_scene(3, images=20)
    expected = scene.at().to_dict()
    monkeypatch.setattr(overlaps, "PAIRS_PER_CHUNK", 3)
    np.testing.assert_equal(scene.at().to_dict(), expected)


@pytest.mark.parametrize("protocol", ["coco", "voc"])
def test_nothing_at_all_is_undefined(protocol):
    result = Scene([], [], images=0, classes=()).at(protocol).to_dict()
    assert math.isnan(result["map"]) and result["confusion"]["counts"] == [[None]]
