"""The worked cases of docs/definitions.md."""

import math
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

import metrics
from metrics.core.curves import Counts
from metrics.detection.evaluation import Evaluation
from tests.detection.scenes import A, B, Box, Scene, Z

PETS = ("cat", "dog")


def test_no_detections():
    point = Scene([Box(A)], []).at()
    assert (point.map, point.counts, point.counts.f1) == (0, Counts(0, 0, 1), 0)
    assert math.isnan(point.counts.precision)


def test_a_stray_box_and_a_miss_are_both_in_the_matrix():
    assert Scene([Box(A)], [Box(Z, 0.9)]).at().confusion.to_dict()["counts"] == [[0, 1], [1, None]]


@pytest.mark.parametrize(("protocol", "ap"), [("coco", 51 / 101), ("voc", 1 / 2), ("voc07", 6 / 11)])
def test_half_the_objects_under_each_protocol(protocol, ap):
    assert Scene([Box(A), Box(B)], [Box(A, 0.9)]).at(protocol).map == approx(ap)


def test_confidence_moves_the_operating_point_and_not_ap():
    point = Scene([Box(A), Box(B)], [Box(A, 0.9), Box(B, 0.3)]).at(confidence=0.5)
    on_curve, row = point.matches.sweep.at(0.5), point.per_class.iloc[0]
    for seen in (point.counts, on_curve, row):
        assert (seen.precision, seen.recall) == (1, 0.5)
    assert (point.map, point.map_of_kept) == approx((1, 51 / 101))


def test_box_auc_is_blind_to_misses_and_froc_is_not():
    point = Scene([Box(A), Box(B)], [Box(A, 0.9), Box(Z, 0.2)]).at()
    froc = point.matches.froc_curve
    assert (point.roc_auc, froc.x[-1], froc.y[-1], point.matches.froc_score) == (1, 1, 0.5, 0.5)


def test_a_detection_on_an_empty_image():
    point = Scene([Box(A)], [Box(A, 0.6), Box(A, 0.9, image=1)], images=2).at()
    assert (point.counts, point.map) == (Counts(1, 1, 0), approx(0.5))


def test_a_class_without_objects_has_no_ap_but_its_false_positive_counts():
    point = Scene([Box(A)], [Box(A, 0.9), Box(B, 0.9, label=1)], classes=PETS).at()
    assert (point.map, point.counts.fp, point.matches.classes_without_objects) == (approx(1), 1, 1)
    assert math.isnan(point.per_class["ap"][1])


def test_matching_within_class_comes_first():
    point = Scene([Box(A)], [Box(A, 0.9, label=1), Box((0, 0, 10, 8), 0.6)], classes=PETS).at()
    assert point.confusion.to_dict()["counts"] == [[1, 0, 0], [0, 0, 0], [0, 1, None]]


def test_both_thresholds_are_inclusive():
    assert Scene([Box(A)], [Box((0, 0, 10, 6), 0.9)]).at(iou=0.60, confidence=0.9).counts.tp == 1


def test_coco_takes_the_best_free_object_and_voc_the_best():
    scene = Scene([Box(A), Box((3, 0, 13, 10))], [Box(A, 0.9), Box((1, 0, 11, 10), 0.8)])
    assert (scene.at("coco").counts, scene.at("voc").counts) == (Counts(2, 0, 0), Counts(1, 1, 1))


def test_a_crowd_absorbs_any_number_of_detections():
    point = Scene([Box(A), Box((20, 20, 90, 90), crowd=True)], [Box(B, 0.9), Box(Z, 0.8), Box(A, 0.5)]).at()
    assert (point.counts.tp, point.ignored, point.map) == (1, 2, approx(1))


def test_a_difficult_object_is_ignored_by_voc_and_noticed_by_coco():
    scene = Scene([Box(A), Box(B, difficult=True)], [Box(B, 0.9), Box(A, 0.5)])
    point = scene.at("voc")
    assert (point.counts.tp, point.ignored, point.map) == (1, 1, 1)
    assert scene.at("coco").counts.tp == 2
    assert [notice.code for notice in scene.evaluate("coco").notices] == ["difficult_counted"]


def test_the_cap_is_counted_and_can_be_lifted():
    boxes = [Box((20 * index, 0, 20 * index + 10, 10), 1 - index / 200) for index in range(150)]
    capped, lifted = Scene(boxes, boxes).evaluate(), Scene(boxes, boxes).evaluate(max_detections=0)
    assert (capped.at().map, lifted.at().map, lifted.coco["AP"]) == approx((67 / 101, 1, 1))
    assert "dropped 50" in capped.notices[0].message and not lifted.notices


def test_tied_scores_get_a_notice_with_the_best_and_worst_case():
    (notice,) = Scene([Box(A)], [Box(Z, 0.5), Box(A, 0.5)]).at().matches.notices
    assert "from 0.5000 to 1.0000" in notice.message
    assert not Scene([Box(A)], [Box(A, 0.5), Box(A, 0.5)]).at().matches.notices
    assert not Scene([Box(A)], [Box(Z, 0.6), Box(A, 0.5)]).at().matches.notices


def test_a_region_is_ignored_by_every_class():
    region = Box((15, 15, 90, 90), label=-1)
    point = Scene([Box(A), region], [Box(B, 0.9), Box(Z, 0.8, label=1), Box(A, 0.5)], classes=PETS).at()
    assert (point.counts, point.ignored) == (Counts(1, 0, 0), 2)


def test_without_scores_there_are_counts_but_no_areas():
    dataset = replace(Scene([Box(A), Box(B)], [Box(A), Box(Z)]).dataset(), has_scores=False)
    point = Evaluation(dataset).at(confidence=5)
    assert point.counts == Counts(1, 1, 1)
    assert np.isnan([point.map, point.roc_auc, point.image_roc_auc, point.evaluation.coco["AP"]]).all()


def test_a_pile_of_identical_boxes_matches_one_to_one():
    detections = [Box(A, 1 - index / 1000) for index in range(400)]
    assert Scene([Box(A)] * 300, detections).at(max_detections=0).counts == Counts(300, 100, 0)


def test_pair_iou_broadcasts_and_knows_the_extra_pixel():
    assert metrics.pair_iou(A, [A, B, (0, 0, 10, 6), (10, 10, 0, 0)]).tolist() == [1, 0, 0.6, 0]
    assert metrics.pair_iou(A, (0, 0, 10, 6), plus_one=True) == approx(7 / 11)
