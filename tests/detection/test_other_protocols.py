"""Ultralytics' AP wherever it is used, and finding the settings behind a printed number."""

import math
from dataclasses import replace

import numpy as np
import pytest

import metrics
from dashboard.state.startup import STREET, sample_cache
from metrics.detection.comparison.printed_number import possible_numbers, reproduce
from metrics.detection.evaluation import Evaluation
from metrics.detection.protocols import PROTOCOLS, protocol_named
from metrics.detection.summary_rows import SizeBand, SummaryRow
from metrics.messages import Message


def drawn_area(is_hit, objects, has_ramp):
    """Through every detection, as the rule is written."""
    if not len(is_hit):
        return 0
    recall, precision = np.cumsum(is_hit) / objects, np.cumsum(is_hit) / np.arange(1, len(is_hit) + 1)
    x, y = np.r_[0, recall, [recall[-1]] * (not has_ramp), 1], np.r_[1, precision, [0] * (2 - has_ramp)]
    grid = np.linspace(0, 1, 101)
    return np.trapezoid(np.interp(grid, x, np.maximum.accumulate(y[::-1])[::-1]), grid)


@pytest.mark.parametrize("name", ["ultralytics", "ultralytics-8.3"])
def test_the_trapezoids_hold_for_cut_offs_curves_and_slices(name):
    result = sample_cache().evaluation("eager", PROTOCOLS[name])
    point, ranking, objects = result.at(confidence=0.4), result.matcher.ranking, result.matcher.object_counts
    for kept, value in ((len(ranking), point.map), (point.kept, point.map_of_kept)):
        is_hit, label = point.matches.outcome[:kept] == 1, ranking.label[:kept]
        areas = [drawn_area(is_hit[label == at], count, "8.3" in name) for at, count in enumerate(objects)]
        assert value == pytest.approx(np.mean(areas), abs=1e-12)
    curve = point.matches.mean_pr_curve
    assert np.trapezoid(curve.y, curve.x) == pytest.approx(point.map, abs=1e-12)
    for row in point.slices("camera").itertuples():
        alone = result.where(camera=row.value)
        assert (row.map, row.ap50_95) == pytest.approx((alone.at().map, alone.averages["AP"]), abs=1e-12)


def test_a_printed_number_is_traced_to_its_protocol_geometry_threshold_or_cut_off():
    result = sample_cache("masks").evaluation("coarse", protocol_named("coco", None, "mask"))
    readings = possible_numbers(result)

    def first(printed):
        found = reproduce(printed, readings).matches[0]
        return found.name, found.protocol.name, found.protocol.geometry, str(found.change or "")

    older = result.under(protocol_named("ultralytics-8.3")).protocol_summary["mAP50-95"]
    assert (
        first(f"{older:.5f}") == first(f"{100 * older:.3f} %") == ("mAP50-95", "ultralytics-8.3", "box", "")
    )
    assert first(f"{result.at(iou=0.3).map:.7f}") == ("mAP", "coco", "mask", "at IoU 0.3")
    assert first(f"{result.at(confidence=0.5).map_of_kept:.7f}")[3] == "without the detections under 0.5"
    assert not (nothing := reproduce("0.012345", readings)).matches and "None of" in str(nothing)
    for nonsense in ("", ".", "abc", "-1", "101", "nan"):
        with pytest.raises(metrics.InputError):
            reproduce(nonsense, readings)


@pytest.mark.parametrize(
    ("geometry", "protocol", "printed"),
    [
        ("mask", "ultralytics", [0.64518, 0.67242, 0.631728, 0.200225, 0.277342]),
        ("mask", "ultralytics-8.3", [0.64518, 0.67242, 0.657937, 0.257719, 0.31587]),
        ("keypoints", "ultralytics", [0.727029, 0.732673, 0.617189, 0.142514, 0.218542]),
        ("keypoints", "ultralytics-8.3", [0.727029, 0.732673, 0.705682, 0.253708, 0.310268]),
        ("rotated", "ultralytics", [0.703509, 0.774603, 0.668934, 0.534265, 0.480054]),
        ("rotated", "ultralytics-8.3", [0.703509, 0.774603, 0.74487, 0.624949, 0.564203]),
    ],
)
def test_shapes_score_as_in_ultralytics_validators(geometry, protocol, printed):
    """From `_process_batch` and `ap_per_class` of 8.4.190 and 8.3.253, on the synthetic samples."""
    files = {
        "mask": ("masks/ground_truth.json", "masks/coarse.json"),
        "keypoints": ("keypoints/ground_truth.json", "keypoints/mirrored.json"),
        "rotated": ("rotated/labelTxt", "rotated/askew"),
    }
    sides = (STREET.parent / name for name in files[geometry])
    *rates, mean = metrics.evaluate(*sides, protocol=protocol, geometry=geometry).protocol_summary.values()
    assert rates == pytest.approx(printed[:4], abs=1e-6)
    # Some quadrilaterals have two smallest rectangles, between which OpenCV's rounding chooses.
    assert mean == pytest.approx(printed[4], abs=3e-4 if geometry == "rotated" else 1e-6)


def test_under_lvis_an_image_is_a_negative_only_where_the_class_is_listed_as_absent():
    box = {"category_id": 1, "bbox": [0, 0, 10, 10]}
    absent = {1: [], 2: [1], 3: [1], 4: [], 5: []}
    truth = {
        "images": [
            {"id": at, "neg_category_ids": absent[at], "not_exhaustive_category_ids": []} for at in absent
        ],
        "categories": [{"id": 1, "name": "cat"}],
        "annotations": [box | {"id": 1, "image_id": 1}],
    }
    found = [box | {"image_id": at, "score": score} for at, score in ((1, 0.6), (2, 0.4), (4, 0.9))]
    lvis, coco = (metrics.evaluate(truth, found, protocol=name).at() for name in ("lvis", "coco"))
    assert (lvis.image_counts.fp, lvis.image_counts.tn, lvis.image_roc_auc) == (1, 1, 1)
    assert (coco.image_counts.fp, coco.image_counts.tn, coco.image_roc_auc) == (2, 2, 0.75)
    assert lvis.per_class["image_roc_auc"].tolist() == [1]


@pytest.mark.parametrize("saved", [False, True])
def test_lvis_s_rules_follow_the_truth_s_lists_even_where_all_are_empty(saved, tmp_path):
    box = {"category_id": 1, "bbox": [0, 0, 10, 10]}
    truth = {
        "images": [{"id": at, "neg_category_ids": []} for at in (1, 2)],
        "categories": [{"id": 1, "name": "cat"}],
        "annotations": [box | {"id": 1, "image_id": 1}],
    }
    sides = truth, [box | {"image_id": 2, "score": 0.9}]
    if saved:
        metrics.save_project(tmp_path / "lvis.boxscore", truth, {"model": sides[1]})
        sides = (tmp_path / "lvis.boxscore",)
    dataset = replace(metrics.evaluate(*sides).dataset, notices=())
    assert [Evaluation(dataset, PROTOCOLS[name]).at().counts.fp for name in ("coco", "lvis")] == [1, 0]


@pytest.mark.parametrize("cap", [math.nan, math.inf, True, False, "100", -1, 2.5, [1]])
def test_a_cap_must_be_a_whole_number(cap):
    with pytest.raises(ValueError, match="max_detections must be"):
        protocol_named("coco", cap)


@pytest.mark.parametrize(("cap", "used"), [(None, 100), (0, None), (5.0, 5), (np.int64(7), 7)])
def test_a_cap_may_be_any_kind_of_whole_number(cap, used):
    assert repr(protocol_named("coco", cap).max_detections) == repr(used)


def test_a_protocol_s_own_thresholds_sizes_and_rows_are_the_ones_used():
    words = Message("small"), Message("small")
    rules = replace(
        PROTOCOLS["coco"],
        ious=(0.25, 0.5, 0.75),
        size_bands=(SizeBand("tiny", *words, 0, 50), SizeBand("rest", *words, 50, 1e10)),
        summary=(SummaryRow("all"), SummaryRow("tiny", size="tiny"), SummaryRow("loose", "recall", iou=0.25)),
    )
    truth = [{"boxes": [[0, 0, 10, 10]], "labels": [1]}]
    found = [{"boxes": [[0, 0, 10, 3]], "labels": [1], "scores": [0.9]}]
    numbers = metrics.evaluate(truth, found).under(rules).protocol_summary
    assert numbers == pytest.approx({"all": 1 / 3, "tiny": math.nan, "loose": 1}, nan_ok=True)
