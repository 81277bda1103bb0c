"""Pixel scores against the public data, scikit-learn and hotcoco."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hotcoco import semantic
from scipy import ndimage
from sklearn import metrics as sk

import metrics
from metrics.readers.segmentation import counting
from metrics.segmentation.conventions import by_convention, giving
from tests.commands import run
from tests.segmentation.scenes import NAMES, files, label_maps, of_arrays, probability_maps, write


def printed(*arguments):
    code, out, err = run("segment", *arguments, "--json")
    assert code == 0, err
    return {each["name"]: each for each in json.loads(out)["models"]}


def test_the_villages_equal_their_expected_values(shared_data):
    folder = shared_data / "segmentation-rural"
    expected = json.loads((folder / "expected.json").read_text())
    model = printed(folder / "truth", folder / "deeplab", "--class-names", folder / "classes.txt")["deeplab"]
    assert model["confusion"]["counts"] == expected.pop("confusion")
    assert [each["iou"] for each in model["classes"]] == pytest.approx(expected.pop("class_iou"), abs=1e-12)
    expected |= expected.pop("other_conventions")
    assert {key: model["conventions"][key] for key in expected} == pytest.approx(expected, abs=1e-12)
    scores = metrics.evaluate_segmentation(folder / "truth", folder / "deeplab").models[0]
    for typed, key in [("78.26", "background_dropped_on_both_sides"), ("0,698", "background_truth_ignored")]:
        assert [each.key for each in giving(scores, typed)] == [key]
    assert (giving(scores, "0.123"), giving(scores, "nan")) == ([], None)


@pytest.mark.parametrize("area", ["inside_field_of_view", "all_pixels"])
def test_the_retinas_equal_their_expected_values(shared_data, area):
    folder = shared_data / "segmentation-drive"
    expected = json.loads((folder / "expected.json").read_text())
    flags = ["--valid", folder / "field_of_view"] * (area != "all_pixels")
    for name, model in printed(folder / "truth", *(folder / name for name in expected), *flags).items():
        assert {key: model[key] for key in expected[name][area]} == pytest.approx(
            expected[name][area], abs=1e-12
        )


@pytest.mark.parametrize("seed", range(8))
def test_random_maps_equal_scikit_learn_and_hotcoco(seed):
    random = np.random.default_rng(seed)
    classes = int(random.integers(3, 30))
    truth, found = random.integers(0, classes, (2, 3, 20, 17)) if seed % 2 else label_maps(seed, 3, classes)
    truth[random.random(truth.shape) < 0.1] = 255
    model, kept = of_arrays(truth, found), truth != 255
    sides, summary, rules = (truth[kept], found[kept]), model.summary(), by_convention(model)
    assert model.confusion.counts.tolist() == sk.confusion_matrix(*sides).tolist()
    assert summary["miou"] == pytest.approx(sk.jaccard_score(*sides, average="macro"))
    assert summary["mean_dice"] == pytest.approx(sk.f1_score(*sides, average="macro"))
    assert summary["pixel_accuracy"] == pytest.approx(sk.accuracy_score(*sides))
    assert rules["frequency_weighted_iou"] == pytest.approx(sk.jaccard_score(*sides, average="weighted"))
    each = [
        sk.jaccard_score(a[own], b[own], average="macro")
        for a, b, own in zip(truth, found, kept, strict=True)
    ]
    assert summary["mean_image_miou"] == pytest.approx(np.mean(each))
    peer = semantic.SemanticEval(classes)
    peer.update(truth, found)
    assert summary["miou"] == pytest.approx(peer.report()["metrics"]["mIoU"])


@pytest.mark.parametrize("kind", ["uint8", "uint16", "float16", "float32", "float64"])
@pytest.mark.parametrize("sharpness", [0.3, 60, 400])
def test_probabilities_equal_scikit_learn(kind, sharpness):
    truth, shares = probability_maps(sharpness=sharpness)
    top = {"uint8": 255, "uint16": 65535}.get(kind, 1)
    stored = (np.rint(shares * top) if top > 1 else shares).astype(kind)
    result = metrics.evaluate_segmentation(truth, stored)
    sides = truth.ravel(), stored.ravel().astype(float) / top
    expected = sk.roc_auc_score(*sides), sk.average_precision_score(*sides)
    assert result.models[0].areas == pytest.approx(expected, abs=1e-4 if top == 1 else 1e-12)
    for threshold in (0.3, 0.5, 0.7):
        is_kept = (stored >= stored.dtype.type(threshold)).ravel() if top == 1 else sides[1] >= threshold
        tn, fp, fn, tp = sk.confusion_matrix(sides[0], is_kept).ravel()
        assert vars(result.at(threshold).models[0].object_counts) == {"tp": tp, "fp": fp, "fn": fn, "tn": tn}


def test_a_predicted_value_that_is_no_class_is_a_miss_and_no_false_alarm():
    model = of_arrays([[0, 1, 2, 2]], [[0, 1, 2, 9]], class_names=["a", "b", "c"])
    assert model.per_class["iou"].tolist() == [1, 1, 0.5]
    assert model.confusion.to_dict()["labels"] == ["a", "b", "c", "no class"]
    assert of_arrays([[0, 1, 2, 2]], [[0, 1, 2, 9]]).per_class["iou"].tolist() == [1, 1, 0.5, 0]


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (7, 1), (3, 4), (48, 64), (40, 61)])
def test_the_boundary_is_every_pixel_whose_square_is_uneven(shape):
    truth, found = (each[0, : shape[0], : shape[1]].copy() for each in label_maps())
    truth[-1, -1] = truth[0, 0] = 7
    uneven = ndimage.maximum_filter(truth, 5) != ndimage.minimum_filter(truth, 5)
    counts = of_arrays(truth, found, class_offset=0).counts
    assert (counts.pixels.sum(), counts.at_edges.sum()) == (truth.size, uneven.sum())
    assert counts.at_edges[counts.truth != counts.predicted].sum() == uneven[truth != found].sum()


def test_a_slice_is_its_files_alone_and_reads_none_of_them(tmp_path, monkeypatch):
    truth, found = label_maps(images=12)
    sides = write(tmp_path / "truth", files(truth)), write(tmp_path / "model", files(found))
    metadata = {f"i{at}.png": {"odd": at % 2} for at in range(12)}
    result = metrics.evaluate_segmentation(*sides, metadata=metadata, class_names=NAMES)
    alone = of_arrays(truth[1::2], found[1::2])
    monkeypatch.setattr(counting, "pixels_of", None)
    assert result.where(odd=1).models[0].summary() == pytest.approx(alone.summary())
    assert result.slices("odd")["miou"][1] == pytest.approx(alone.miou)
    draft = result.work.drafts["segmentation"]
    shifted = replace(draft).changed(draft.with_role("model"), {"class_offset": 1})
    assert shifted.scored.result.result().models[0].miou < 0.1


def test_the_viewers_pixels_are_those_that_were_counted():
    truth, shares = probability_maps()
    valid = np.ones_like(truth)
    valid[:, :9] = 0
    result = metrics.evaluate_segmentation(truth, shares.astype(np.float32), valid=valid, threshold=0.7)
    actual, _, scores = result.inputs.pixels("model", "2")
    cells = {(row, column): count for row, column, count in result.models[0].cells_of("2")}
    assert cells == {(a, b): ((actual == a) & ((scores >= 0.7) == b)).sum() for a in (0, 1) for b in (0, 1)}


def test_the_gate_fails_a_model_that_has_lost_a_class(tmp_path):
    truth, found = label_maps(images=20)
    maps = {"truth": truth, "old": found, "new": np.where(found == 3, 0, found).astype(np.uint8)}
    folders = [write(tmp_path / name, files(each)) for name, each in maps.items()]
    code, out, _ = run("gate", "--task", "segmentation", *folders, "--by-class", "--json")
    checks = {each["scope"]: each for each in json.loads(out)["checks"]}
    assert (code, checks["class=3"]["never_found"], checks["class=1"]["fails"]) == (1, True, False)
    assert run("gate", "--task", "segmentation", *folders, "--candidate", "old")[0] == 0
    assert run("gate", "--task", "segmentation", *folders, "--metric", "map")[0] == 2


def test_a_mark_is_what_the_masks_get_alone(tmp_path):
    truth, shares = probability_maps()
    write(tmp_path / "truth", files(255 * truth))
    handed = {
        "ann": files(shares, "i{}.npy", "npy"),
        "bo": files(truth),
        "cy": files(truth),
        "di": files(truth[:2]),
    }
    for name, contents in handed.items():
        write(tmp_path / "class" / name, contents)
    marking = metrics.mark(tmp_path / "truth", tmp_path / "class", task="segmentation")
    rows = {row["name"]: row for row in marking.rows()}
    assert rows["ann"]["dice"] == of_arrays(truth, shares).summary()["dice"]
    assert (rows["bo"]["dice"], rows["bo"]["identical_to"]) == (1, ["cy"])
    on_all = metrics.evaluate_segmentation(tmp_path / "truth", tmp_path / "class" / "di", score_images="all")
    assert rows["di"]["dice"] == on_all.models[0].summary()["dice"] < 1 and "no mask" in rows["di"]["message"]
