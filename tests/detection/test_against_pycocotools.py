import json

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

import metrics
from tests.detection.scenes import random_scene

YOLACT = "coco-val2017-100-yolact-4-models"
REAL = [
    ("coco-val2014-100", "instances_val2014_100.json", "instances_val2014_fakebbox100_results.json"),
    ("coco-val2017-10-efficientdet", "instances_val2017_10.json", "val2017_bbox_results.json"),
    *(
        (YOLACT, "ground_truth.json", f"yolact_{name}.json")
        for name in ("base", "darknet53", "im700", "resnet50")
    ),
]


def assert_equals_pycocotools(truth_path, results_path):
    truth = COCO(truth_path)
    truth.dataset.setdefault("info", {})
    results = [row for row in json.loads(results_path.read_text()) if row["image_id"] in truth.imgs]
    reference = COCOeval(truth, truth.loadRes(results), "bbox")
    reference.evaluate()
    reference.accumulate()
    reference.summarize()
    precision = np.where(reference.eval["precision"] < 0, np.nan, reference.eval["precision"])
    by_iou_and_class = precision[:, :, :, 0, -1].mean(axis=1)

    result = metrics.evaluate(metrics.read_truth(truth_path), metrics.read_detections(results_path))
    stats = np.where(reference.stats < 0, np.nan, reference.stats)
    assert_allclose(list(result.coco.values()), stats, atol=1e-9, rtol=0)
    names = [truth.cats[category]["name"] for category in reference.params.catIds]
    table = result.at(iou=0.5).per_class.set_index("name").loc[names]
    assert_allclose(table["ap50_95"], by_iou_and_class.mean(axis=0), atol=1e-9, rtol=0)
    assert_allclose(table[["ap", "ap50", "ap75"]].T, by_iou_and_class[[0, 0, 5]], atol=1e-9, rtol=0)
    return result


@pytest.mark.parametrize(("folder", "truth", "results"), REAL)
def test_real_models(shared_data, folder, truth, results):
    result = assert_equals_pycocotools(shared_data / folder / truth, shared_data / folder / results)
    if folder == "coco-val2014-100":
        assert round(result.coco["AP"], 7) == 0.5045807


@pytest.mark.parametrize("seed", range(16))
def test_generated_data_with_ties_crowds_and_the_cap(tmp_path, seed):
    crowded = seed % 4 == 0
    scene = random_scene(seed, images=8, most_detections=400 if crowded else 5)
    paths = tmp_path / "truth.json", tmp_path / "results.json"
    truth, results = scene.as_coco()
    for index, annotation in enumerate(truth["annotations"]):
        annotation["area"] *= (1, 0.5)[index % 2]
    for path, content in zip(paths, (truth, results), strict=True):
        path.write_text(json.dumps(content))
    result = assert_equals_pycocotools(*paths)
    assert any(notice.code == "detections_capped" for notice in result.notices) == crowded
