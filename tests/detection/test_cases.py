"""From a number to exactly its cases, and the reasons given for them."""

from itertools import product

import numpy as np
import pytest

from metrics.detection.analysis import cases
from metrics.detection.analysis.case_filters import CaseFilter, by_image
from metrics.detection.analysis.errors import ERROR_TYPES
from metrics.detection.analysis.findings import findings
from metrics.detection.analysis.object_groups import groupings
from metrics.detection.analysis.reasons import Explainer
from metrics.detection.summary_rows import COCO_SIZES
from tests.detection.scenes import A, B, Box, Scene, Z, random_scene, random_settings

PETS = ("cat", "dog")


@pytest.fixture(params=range(45))
def point(request):
    return random_scene(request.param).at(**random_settings(request.param))


def test_a_cell_s_cases_are_as_many_as_its_count_and_of_its_classes(point):
    counts, names = np.nan_to_num(point.confusion.counts), [*point.confusion.classes, ""]
    seen = []
    for row, column in np.ndindex(counts.shape):
        found = cases.cell_cases(point, row, column)
        assert len(found) == counts[row, column]
        table = Explainer(point).table(found).fillna({"truth": "", "predicted": ""})
        # In place of background, the table has what a case comes nearest to.
        assert not names[row] or set(table["truth"]) <= {names[row]}
        assert not names[column] or set(table["predicted"]) <= {names[column]}
        seen += zip(found.detections, found.objects, strict=True)
    assert len(set(seen)) == len(seen)


def test_a_block_of_cells_has_the_cases_of_each(point):
    def pairs(*cell):
        found = cases.cell_cases(point, *cell)
        return sorted(zip(found.detections, found.objects, strict=True))

    *classes, background = range(point.confusion.size)
    for rows, columns in product((classes[:1], classes[1:], [background]), repeat=2):
        assert pairs(rows, columns) == sorted(
            each for cell in product(rows, columns) for each in pairs(*cell)
        )


def test_a_class_s_and_an_error_type_s_cases_are_as_many_as_the_tables_say(point):
    errors = point.class_errors()
    for label, row in enumerate(point.per_class.itertuples()):
        only = np.arange(len(errors)) == label
        finders = cases.true_positives, cases.false_positives, cases.false_negatives, cases.all_mistakes
        assert [len(find(point, only)) for find in finders] == [row.tp, row.fp, row.fn, row.fp + row.fn]
        assert [len(cases.error_cases(point, kind, only)) for kind in ERROR_TYPES] == list(
            errors.iloc[label, 1:]
        )


def test_the_images_boxes_and_every_slicing_add_up_to_the_counts(point):
    dataset, counts = point.evaluation.dataset, point.counts
    outcomes = [
        box.outcome for image in range(len(dataset.images)) for box in Explainer(point).image(image, 999)[0]
    ]
    expected = [counts.tp, counts.tp, counts.fp, counts.fn, point.ignored]
    assert [outcomes.count(each) for each in ("tp", "found", "fp", "fn", "ignored")] == expected
    for slicing in groupings(point.evaluation.matcher).values():
        assert slicing.recall(point)[["objects", "tp"]].sum().tolist() == [counts.tp + counts.fn, counts.tp]
    assert 1 <= len(findings(point)) <= 5


@pytest.mark.parametrize(
    ("detection", "of_object", "of_detection"),
    [
        (Box((0, 0, 10, 4.6)), "Best IoU 0.46, under 0.50.", "Best IoU 0.46, under 0.50."),
        (Box((0, 0, 10, 4.98)), "Best IoU 0.498, under 0.500.", "Best IoU 0.498, under 0.500."),
        (Box(A, label=1), "Taken for dog (IoU 1.00).", "Wrong class: the object here is cat (IoU 1.00)."),
        (Box(Z), "No kept detection of its class touches it.", "No object overlaps it by more than IoU 0.1."),
        (Box(A, 0.1), "Its match scores 0.10, under 0.25.", None),
    ],
)
def test_reasons(detection, of_object, of_detection):
    boxes, _ = Explainer(Scene([Box(A)], [detection], classes=PETS).at(confidence=0.25)).image(0, 10)
    assert [str(box.reason) for box in boxes] == [text for text in (of_object, of_detection) if text]


def test_the_worst_come_first():
    objects = [Box(A), Box(B), Box((100, 0, 110, 10)), Box((200, 0, 290, 90))]
    detections = [Box(A, 0.9), Box((20, 20, 30, 26), 0.8), Box(Z, 0.3), Box((70, 70, 80, 80), 0.6)]
    point, every = Scene(objects, detections).at(), np.array([True])
    assert Explainer(point).table(cases.true_positives(point, every))["iou"].tolist() == [0.6, 1]
    assert Explainer(point).table(cases.false_positives(point, every))["score"].tolist() == [0.6, 0.3]
    assert cases.false_negatives(point, every).objects.tolist() == [3, 2]


def test_the_table_holds_what_a_card_says():
    point = Scene([Box(A), Box(B)], [Box((0, 0, 10, 4), 0.9), Box(B, 0.1), Box(Z, 0.8)]).at(confidence=0.25)
    table = Explainer(point).table(cases.all_mistakes(point, np.array([True]))).fillna({"iou": 0})
    assert table["outcome"].tolist() == ["fp", "fn", "fp", "fn"]
    assert sorted(zip(table["error_type"], table["iou"], table["score"], strict=True)) == [
        ("background", 0, 0.8), ("localisation", 0.4, 0.9), ("miss", 0.4, 0.9), ("miss", 1, 0.1),
    ]  # fmt: skip
    assert table.loc[0, ["y2", "other_y2"]].tolist() == [4, 10]


def test_cases_are_filtered_ordered_and_grouped():
    detections = [Box(A, 0.9), Box((0, 0, 200, 200), 0.5, image=1), Box(Z, 0.3, image=1)]
    point = Scene([Box(B)], detections, images=2).at()
    matcher, found = point.evaluation.matcher, cases.all_mistakes(point, np.array([True]))

    def ranks(**wanted):
        return CaseFilter(**wanted).apply(found[found.detections >= 0], matcher).detections.tolist()

    assert ranks(order="lowest") == [2, 1, 0] and ranks(order="largest")[0] == 1
    assert ranks(size=COCO_SIZES[2]) == ranks(least_score=0.5, most_score=0.5) == [1]
    assert ranks(search=matcher.dataset.images[1].upper()) == [1, 2]
    assert [each.tolist() for each in by_image(found[found.detections >= 0], matcher, "worst")] == [
        [1, 0],
        [2, 1],
    ]


def test_slices_by_size_shape_and_overlap():
    boxes = [Box((0, 0, 10, 30)), Box((0, 0, 10, 20)), Box((5, 0, 205, 50)), Box((0, 0, 40, 40), image=1)]
    groups = {
        name: each.group.tolist() for name, each in groupings(Scene(boxes, [], 2).evaluate().matcher).items()
    }
    assert groups == {
        "size": [0, 0, 2, 1],
        "shape": [0, 1, 2, 1],
        "overlap": [2, 2, 1, 0],
        "company": [1, 1, 1, 0],
    }


def test_a_mix_up_that_also_touches_its_own_class_says_both():
    point = Scene([Box(A), Box((8, 0, 14, 10), label=1)], [Box(A, label=1)], classes=PETS).at()
    *_, detection = Explainer(point).image(0, 10)[0]
    expected = "It fits a missed cat (IoU 1.00). In its own class: Best IoU 0.14, under 0.50."
    assert str(detection.reason) == expected


def test_top_confusions_follow_the_class_filter():
    objects, detections = [Box(A), Box(B), Box(Z, label=2)], [Box(each, label=1) for each in (A, B, Z)]
    matrix = Scene(objects, detections, classes=(*PETS, "fox")).at().confusion
    assert matrix.top_confusions()["truth"].tolist() == ["cat", "fox"]
    assert matrix.top_confusions(among=[2])["truth"].tolist() == ["fox"]
