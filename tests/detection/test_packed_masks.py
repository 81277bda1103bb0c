"""A file's compressed RLEs are held as one text, and behave as the same masks do one by one."""

import json

import numpy as np
import pytest

import metrics
from metrics.core.arrays import as_values
from metrics.detection.audit.corrections import corrected, fixes_of
from metrics.detection.audit.decisions import Decision
from metrics.detection.evaluation import Evaluation
from metrics.detection.geometry.packed_rles import PackedRles, RlePacker
from metrics.detection.geometry.rle import HEIGHT, decoded, measure_rles, runs_of
from metrics.detection.protocols import protocol_named
from metrics.readers.files import json_columns
from tests.detection.shape_scenes import HIGH, SQUARE, WIDE, document, rle, scene, star, upload


def column_of(masks, **style):
    text = json.dumps([{"score": 0.5, "segmentation": each} for each in masks], **style)
    return json_columns.read_columns(text.encode(), "a.json", {"segmentation": RlePacker})[0]["segmentation"]


@pytest.fixture(name="masks")
def some_masks(monkeypatch):
    monkeypatch.setattr(json_columns, "_SLICE_BYTES", 2000)
    random = np.random.default_rng(0)
    return [rle(star(random, 6)) for _ in range(200)]


@pytest.mark.parametrize("rows", [slice(3, 90), slice(0), np.array([7, 7, 199, 0]), np.arange(200) % 3 == 0])
def test_any_of_their_rows_are_those_masks(masks, rows):
    column, plain = column_of(masks), as_values(masks)[rows]
    assert isinstance(column, PackedRles) and any("\\" in each["counts"] for each in masks)
    assert decoded(column[rows]) == decoded(np.asarray(column[rows])) == plain.tolist()
    assert measure_rles(column[rows]).tolist() == measure_rles(plain).tolist()


@pytest.mark.parametrize("at", [0, 100, 199])
@pytest.mark.parametrize(
    "odd",
    [
        None,
        [],
        [SQUARE],
        {"size": [HIGH, WIDE], "counts": runs_of(rle(SQUARE)).tolist()},
        rle(SQUARE) | {"size": [float(HIGH), WIDE]},
        rle(SQUARE) | {"note": "kept"},
    ],
)
def test_a_mask_of_another_form_keeps_its_place_among_them(masks, odd, at):
    masks[at] = odd
    assert decoded(column_of(masks)) == masks


@pytest.mark.parametrize("ensure_ascii", [True, False])
def test_mutated_ones_spoil_none_of_their_neighbours(masks, ensure_ascii):
    random, clean = np.random.default_rng(1), measure_rles(as_values(masks))
    for mask in masks[::2]:
        counts, at = mask["counts"], random.integers(len(mask["counts"]))
        inserted = counts[:at] + random.choice(["猫", "é", "😀", "\n", "o" * 9]) + counts[at:]
        mask["counts"] = ["", counts + "o", counts + "1", inserted][random.integers(4)]
    column = column_of(masks, ensure_ascii=ensure_ascii)
    facts = measure_rles(column)
    assert isinstance(column, PackedRles)
    assert not facts[::2, HEIGHT].any() and (facts[1::2] == clean[1::2]).all()


def test_they_score_the_same_once_saved(tmp_path):
    truth, found = map(upload, ("truth.json", "found.json"), scene(2, "mask", with_boxes=False))
    metrics.save_project(tmp_path / "a.boxscore", truth, {"found": found}, class_offset=0)
    before = metrics.evaluate(truth, found, geometry="mask", class_offset=0)
    after = metrics.evaluate(tmp_path / "a.boxscore", geometry="mask")
    assert isinstance(before.dataset.predictions.shapes.masks, PackedRles) and before.at().map > 0
    assert repr(after.at().to_dict()) == repr(before.at().to_dict())


def test_a_truth_of_them_can_be_corrected(masks):
    labels = [{"image_id": 1, "category_id": 1, "segmentation": each} for each in masks[:3]]
    found = [each | {"score": 0.9} for each in labels]
    dataset = metrics.evaluate(upload("t.json", document(labels)), upload("f.json", found)).dataset
    image, boxes = dataset.images[0], list(map(tuple, dataset.objects.corners.tolist()))
    decisions = [
        Decision("accepted", "misplaced", image, 2, "c1", boxes[1], None, (1, 1, 9, 9)),
        Decision("accepted", "missing", image, None, None, (5, 5, 20, 20), "c2", None),
    ]
    assert isinstance(dataset.objects.shapes.masks, PackedRles)
    fixed = corrected(dataset, fixes_of(dataset, decisions))
    assert list(map(fixed.objects.shapes.mask, range(4))) == [*masks[:3], None]
    assert Evaluation(fixed, protocol_named("coco", None, "mask")).at(iou=0.95).counts.tp == 3
