"""What other libraries hold. The heavy ones are tried only where they are installed."""

import json
from types import SimpleNamespace

import numpy as np
import pytest
from pycocotools.coco import COCO

import metrics
from tests.servers import ROOT

STREET = ROOT / "sample_data" / "street"
ROWS = np.array(
    [[10, 20, 50, 80, 0.7, 1], [100, 10, 150, 60, 0.6, 0], [0, 0, 9, 9, 0.9, 0]], dtype=np.float32
)
TARGETS = [{"boxes": ROWS[:2, :4], "labels": [1, 0]}]
NAMES = {0: "cat", 1: "dog", 2: "owl"}


def counts(truth, found, **options):
    point = metrics.evaluate(truth, found, **options).at(iou=0.9, confidence=0.7)
    return point.counts.tp, point.counts.fp, point.counts.fn


def test_rows_of_six_as_a_list_a_batch_and_a_stream():
    assert (
        counts(TARGETS, [ROWS]) == counts(TARGETS, ROWS[None]) == counts(TARGETS, iter([ROWS])) == (1, 1, 1)
    )
    assert counts(TARGETS, [ROWS[:0]]) == (0, 0, 2)


def test_pycocotools_objects_score_like_their_files():
    truth = COCO(STREET / "ground_truth.json")
    found = truth.loadRes(json.loads((STREET / "eager.json").read_text()))
    assert (
        metrics.evaluate(truth, found).coco
        == metrics.evaluate(STREET / "ground_truth.json", STREET / "eager.json").coco
    )


def test_ultralytics_results_bring_names_and_lose_their_letterbox():
    masks, wanted = np.zeros((1, 100, 100)), np.zeros((1, 100, 200), dtype=bool)
    masks[0, 35:65, 5:25] = wanted[0, 20:80, 10:50] = True
    boxes = SimpleNamespace(xyxy=ROWS[:1, :4], conf=ROWS[:1, 4], cls=ROWS[:1, 5])
    found = SimpleNamespace(
        orig_shape=(100, 200), names=NAMES, path="video.mp4", boxes=boxes, masks=SimpleNamespace(data=masks)
    )
    result = metrics.evaluate([{"masks": wanted, "labels": [1]}] * 2, [found] * 2, geometry="mask")
    assert result.at(iou=0.99).counts.tp == 2 and result.largest_classes() == ["dog"]


def test_supervision_detections_on_both_sides():
    def held(rows, scores):
        labels = rows[:, 5].astype(int)
        data = {"class_name": np.array([NAMES[each] for each in labels])} if scores is not None else {}
        return [SimpleNamespace(xyxy=rows[:, :4], confidence=scores, class_id=labels, data=data)]

    assert counts(held(ROWS[:2], None), held(ROWS, ROWS[:, 4])) == (1, 1, 1)


def test_hugging_face_labels_come_back_to_the_photo():
    boxes = np.array([[0.15, 0.5, 0.2, 0.6], [0.625, 0.35, 0.25, 0.5]])
    labels = {
        "class_labels": [1, 0],
        "boxes": boxes,
        "orig_size": [100, 200],
        "size": [400, 800],
        "area": [38400, 40000],
    }
    assert counts([labels], [ROWS]) == (1, 1, 1)
    assert metrics.evaluate([labels], [ROWS]).dataset.objects.area.tolist() == [2400, 2500]


@pytest.mark.parametrize("precision", ["float32", "float16", "bfloat16"])
@pytest.mark.heavy
def test_real_tensors_with_gradients(precision):
    torch = pytest.importorskip("torch")
    rows = torch.tensor(ROWS, dtype=getattr(torch, precision), requires_grad=True) * 1
    seen = metrics.Accumulator()
    seen.update(
        TARGETS * 2, [rows, {"boxes": rows[:, :4], "scores": rows[:, 4], "labels": rows[:, 5].long()}]
    )
    assert seen.compute().at(confidence=0.65).counts.tp == 2


@pytest.mark.heavy
def test_real_ultralytics_and_supervision():
    torch, supervision = pytest.importorskip("torch"), pytest.importorskip("supervision")
    results, photo = (
        pytest.importorskip("ultralytics.engine.results").Results,
        np.zeros((100, 200, 3), np.uint8),
    )
    found = results(photo, "image0.jpg", NAMES, boxes=torch.tensor(ROWS))
    assert (
        counts(TARGETS, [found])
        == counts(TARGETS, supervision.Detections.from_ultralytics(found))
        == (1, 1, 1)
    )
    assert counts(TARGETS, [supervision.Detections.empty()]) == (0, 0, 2)
    turned = results(photo, "a.jpg", NAMES, obb=torch.tensor([[30, 50, 60, 40, np.pi / 2, 0.8, 1]]))
    assert counts([{"boxes": [[10, 20, 50, 20, 50, 80, 10, 80]], "labels": [1]}], [turned]) == (1, 0, 0)


@pytest.mark.heavy
def test_real_hugging_face_processor():
    processor = pytest.importorskip("transformers").DetrImageProcessor()
    objects = [
        {"bbox": [10, 20, 40, 60], "category_id": 1, "area": 2400},
        {"bbox": [100, 10, 50, 50], "category_id": 0, "area": 2500},
    ]
    photo = np.zeros((100, 200, 3), np.uint8)
    labels = processor(photo, annotations={"image_id": 3, "annotations": objects}, return_tensors="pt")[
        "labels"
    ]
    assert counts(labels, [ROWS]) == (1, 1, 1)
    assert metrics.evaluate(labels, [ROWS]).dataset.objects.area == pytest.approx([2400, 2500], rel=0.01)


@pytest.mark.parametrize("is_stack", [False, True])
def test_hugging_face_masks_on_both_sides(is_stack):
    resized, ids = np.zeros((1, 400, 800)), np.full((100, 200), -1)
    resized[0, 80:320, 40:200], ids[20:80, 10:50] = 1, 0
    labels = {"class_labels": [1], "boxes": np.array([[0.15, 0.5, 0.2, 0.6]]), "orig_size": [100, 200]}
    segment = {"id": 0, "label_id": 1, "score": 0.9}
    found = {"segmentation": (ids == 0)[None] if is_stack else ids, "segments_info": [segment]}
    seen = metrics.Accumulator(geometry="mask")
    seen.update([labels | {"masks": resized}] * 2, [found, {"segmentation": None, "segments_info": []}])
    counts = seen.compute().at(iou=1).counts
    assert (counts.tp, counts.fp, counts.fn) == (1, 0, 1)


def test_an_angle_that_is_not_finite_does_not_end_a_training_run():
    target = {"boxes": [[50, 50, 20, 10, 0.3]], "labels": [1]}
    found = {"boxes": [[50, 50, 20, 10, np.nan], *target["boxes"]], "labels": [1, 1], "scores": [0.9, 0.8]}
    seen = metrics.Accumulator(geometry="rotated", angles="radians", truth_angles="radians")
    seen.update([target], [found])
    assert seen.compute().at().map == 1 and "not_finite" in [each.code for each in seen.compute().notices]
    with pytest.raises(metrics.InputError, match="record 1"):
        metrics.evaluate([target], [found], angles="radians", truth_angles="radians")
