from itertools import permutations

import pytest
from pytest import approx

import metrics
from metrics.detection.comparison.bootstrap import bootstrap
from metrics.detection.comparison.models import Comparison
from metrics.detection.comparison.protocol_walk import maps_by_iou, stages, walk
from metrics.detection.evaluation import Evaluation
from metrics.detection.protocols import PROTOCOLS
from tests.detection.scenes import A, B, Box, Scene, Z, random_scene


def test_a_model_against_itself_differs_by_exactly_nothing():
    scene = random_scene(0, images=30)
    (pair,) = bootstrap({"a": scene.at(), "b": scene.at()}).pairs
    assert (pair.difference, pair.interval, pair.p_value, pair.is_clear) == (0, (0, 0), 1, False)


def test_the_seed_decides_the_result_and_progress_reaches_one():
    models, shares = {"a": random_scene(0, images=30).at()}, []
    first = bootstrap(models, seed=1, resamples=250, progress=shares.append).intervals
    assert first == bootstrap(models, seed=1, resamples=250).intervals != bootstrap(models, seed=2).intervals
    assert shares == sorted(shares) and shares[-1] == 1


def test_a_large_difference_is_clear_among_ten_models():
    truth = [Box(A, image=image) for image in range(40)]
    models = {str(found): Scene(truth, truth[:found], 40).at() for found in range(4, 41, 4)}
    assert next(pair for pair in bootstrap(models).pairs if (pair.a, pair.b) == ("4", "40")).is_clear


def test_rare_classes_are_named():
    truth = [Box(A, label=1), *(Box(B, image=image) for image in range(9))]
    (notice,) = bootstrap({"a": Scene(truth, truth, images=9, classes=("cat", "dog")).at()}).notices
    assert notice.code == "rare_classes_resampled" and "dog" in notice.message


def test_two_checkpoints_are_level_and_both_beat_a_weaker_model(shared_data):
    folder = shared_data / "voc2007-test-3-models" / "full"
    models = {name: folder / name for name in ("yolov2_150ep", "yolov2_260ep", "yolov3")}
    pairs = metrics.compare(folder / "Annotations.zip", models, protocol="voc").bootstrap().pairs
    assert [pair.is_clear for pair in pairs] == [False, True, True]
    assert pairs[1].interval[0] > 0 and pairs[2].interval[0] > 0


def test_leaderboard_and_changes():
    truth = [Box(A), Box(B), Box(Z, image=1)]
    old, new = [Box(A, 0.9)], [Box(B, 0.2), Box(Z, 0.2, image=1), Box(Z, 0.1)]
    models = Comparison(
        {"old": Scene(truth, old, 2).evaluate("voc"), "new": Scene(truth, new, 2).evaluate("voc")}
    )
    board = models.leaderboard(confidence=None, baseline="old").set_index("model")
    assert list(board.index) == ["new", "old"]
    assert board.loc["new", ["map", "confidence", "recall"]].tolist() == approx([1 / 3, -0.7, 1 / 3])
    assert models.changes("old", "new").totals == (0, 1)
    changes = models.changes("old", "new", confidence=None)
    assert changes.by_image().to_numpy().tolist() == [["0000", 1, 1, 0], ["0001", 1, 0, 1]]
    assert changes.by_class().to_numpy().tolist() == [["cat", 2, 1, 1]]
    assert changes.by_size()["fixed"].tolist() == [2, 0, 0]


def walked(scene, start, end, confidence):
    def map_under(protocol):
        return dict(maps_by_iou(Evaluation(scene.dataset(), protocol), [0.5]))[0.5]

    return walk(stages(PROTOCOLS[start], PROTOCOLS[end]), map_under, scene.at(end, confidence=confidence))


@pytest.mark.parametrize(("start", "end"), list(permutations(PROTOCOLS, 2)))
def test_the_walk_arrives_at_the_other_protocol(start, end):
    scene = random_scene(5, images=12)
    *steps, cut_off = walked(scene, start, end, confidence=0.5)
    first, last = scene.at(start), scene.at(end, confidence=0.5)
    assert (steps[0].map, steps[-1].map, cut_off.map) == (first.map, last.map, last.map_of_kept)
    assert sum(step.moved for step in steps) == approx(last.map - first.map)


def test_the_walk_blames_the_rule_that_bites():
    scene = Scene([Box(A), Box((3, 0, 13, 10))], [Box(A, 0.9), Box((1, 0, 11, 10), 0.8)])
    steps = walked(scene, "coco", "voc", confidence=0)
    moved = {str(step.rule): step.moved for step in steps if step.moved}
    assert moved == approx({"Matching": -50 / 101, "Interpolation": 1 / 2 - 51 / 101})
