import json
from collections import Counter

import numpy as np
import pytest
from pytest import approx

import metrics
from metrics.detection.analysis.errors import ERROR_TYPES
from metrics.detection.matching import average_precision
from tests.detection.scenes import A, B, Box, Scene, Z

TIDE_NAMES = dict(zip(("Loc", "Cls", "Dupe", "Bkg", "Both", "Miss"), ERROR_TYPES, strict=True))


def counts_of(point):
    return {row.type: row.count for row in point.error_types.itertuples() if row.count}


@pytest.mark.parametrize(
    ("detections", "expected"),
    [
        ([Box((0, 0, 10, 4))], {"localisation": 1}),
        ([Box((0, 0, 10, 1))], {"localisation": 1}),
        ([Box(A, label=1)], {"class": 1}),
        ([Box(A), Box(A, 0.5)], {"duplicate": 1}),
        ([Box(Z)], {"background": 1, "miss": 1}),
        ([Box((0, 0, 10, 1), label=1)], {"background": 1, "miss": 1}),
        ([Box((0, 0, 10, 4), label=1)], {"both": 1, "miss": 1}),
    ],
)
def test_each_type(detections, expected):
    assert counts_of(Scene([Box(A)], detections, classes=("cat", "dog")).at()) == expected


def test_counts_follow_the_confidence_and_costs_do_not():
    scene = Scene([Box(A), Box(B)], [Box(B, 0.9), Box((0, 0, 10, 4), 0.3)])
    low, high = scene.at("voc"), scene.at("voc", confidence=0.5)
    assert (counts_of(low), counts_of(high)) == ({"localisation": 1}, {"miss": 1})
    assert low.error_costs.tolist() == high.error_costs.tolist() == [0.5, 0, 0, 0, 0, 0]
    assert low.class_errors("cost")["localisation"].tolist() == [0.5]


@pytest.mark.parametrize("iou", [0.5, 0.75])
@pytest.mark.parametrize("model", ["base", "darknet53", "im700", "resnet50"])
def test_counts_and_costs_equal_tidecv(shared_data, monkeypatch, model, iou):
    tidecv = pytest.importorskip("tidecv", reason="its OpenCV needs libGL", exc_type=ImportError)
    folder = shared_data / "coco-val2017-100-yolact-4-models"
    truth = json.loads((folder / "ground_truth.json").read_text())
    results = json.loads((folder / f"yolact_{model}.json").read_text())
    # Its cap is per image, and its recall grid i/100.
    assert max(Counter(row["image_id"] for row in results).values()) <= 100
    monkeypatch.setitem(average_precision.RECALL_GRIDS, "101-point", np.arange(101) / 100)
    point = metrics.evaluate(folder / "ground_truth.json", folder / f"yolact_{model}.json").at(
        iou=iou, confidence=0
    )

    objects, detections = tidecv.Data("truth"), tidecv.Data("model")
    for row in truth["annotations"]:
        add = objects.add_ignore_region if row["iscrowd"] else objects.add_ground_truth
        add(row["image_id"], row["category_id"], row["bbox"])
    for row in truth["images"]:
        objects.add_image(row["id"], row["file_name"])
    for row in results:
        detections.add_detection(row["image_id"], row["category_id"], row["score"], row["bbox"])
    run = tidecv.TIDE().evaluate(objects, detections, pos_threshold=iou)

    # It types ignored detections too, and lets them point at objects: score it again without them.
    scored = {key for per_class in run.ap_data.objs.values() for key in per_class.data_points}
    assert len(results) - len(scored) == point.ignored
    detections = tidecv.Data("model")
    for row in (results[key] for key in sorted(scored)):
        detections.add_detection(row["image_id"], row["category_id"], row["score"], row["bbox"])
    run = tidecv.TIDE().evaluate(objects, detections, pos_threshold=iou)

    def mean_ap(data):
        """It scores a class without objects 0, where we leave it out."""
        return np.mean([each.get_ap() for each in data.objs.values() if each.num_gt_positives]) / 100

    ours = point.error_types.set_index("type")
    assert point.map == approx(mean_ap(run.ap_data), abs=1e-9)
    for kind, errors in run.error_dict.items():
        name = TIDE_NAMES[kind.short_name]
        fixed = run.fix_errors(lambda error, kind=kind: isinstance(error, kind))
        assert ours["count"][name] == len(errors), name
        assert ours["cost"][name] == approx(max(mean_ap(fixed) - point.map, 0), abs=1e-9), name
