"""Layouts are inferred only on evidence, and repairs are offered but never applied."""

import numpy as np
import pytest

from metrics.messages import InputError
from metrics.readers.detection.joining.classes import COCO_IDS
from tests.readers.loading import NeedsChoice, join
from tests.readers.scene import as_csv, codes, upload, uploads
from tests.readers.test_joining import A, B, coco, counts, model, result, truth

COUNT = 240
_random = np.random.default_rng(3)
CORNERS = np.hstack(
    [start := _random.uniform(100, 500, (COUNT, 2)), start + _random.uniform(20, 90, (COUNT, 2))]
).round(1)
SIZE = CORNERS[:, 2:] - CORNERS[:, :2]
AS = {
    "xyxy": CORNERS,
    "xywh": np.hstack([CORNERS[:, :2], SIZE]),
    "cxcywh": np.hstack([CORNERS[:, :2] + SIZE / 2, SIZE]),
    "yxyx": CORNERS[:, [1, 0, 3, 2]],
}
PERFECT = (COUNT, 0, 0)


def annotations(ids, layout="xywh", **fields):
    boxes = enumerate(AS[layout].tolist())
    return [
        {"image_id": at // 4, "category_id": ids[at % len(ids)], "bbox": box} | fields for at, box in boxes
    ]


def dataset_of(categories, layout="xywh"):
    return {
        "images": [{"id": at} for at in range(COUNT // 4)],
        "annotations": annotations(list(categories), layout),
        "categories": [{"id": key, "name": name} for key, name in categories.items()],
    }


def text_files(layout, pattern):
    rows = [pattern.format(" ".join(map(str, box))) for box in AS[layout].tolist()]
    return uploads({f"{at}.txt": "\n".join(rows[4 * at : 4 * at + 4]) for at in range(COUNT // 4)})


def offered(*sides, **options):
    with pytest.raises(NeedsChoice) as refusal:
        join(*sides, **options)
    return refusal.value


def assert_repaired(sides, changes):
    accept, keep = offered(*sides).repairs
    assert accept.changes == changes
    assert counts(join(*sides, **accept.changes)) == PERFECT
    kept = join(*sides, **keep.changes)
    assert counts(kept)[0] < COUNT / 5
    assert "repair_fits_better" in codes(kept)


def test_two_boxes_are_enough_where_an_id_is_not_in_the_truth():
    sides = truth(f"a,1,{A}", f"a,2,{B}"), model(f"a,0,{A},.9", f"a,1,{B},.8")
    assert (
        "With class ids +1, 100% of confident boxes match, not 0%. Accept this with --class-offset 1"
        in str(offered(*sides))
    )
    assert counts(join(*sides, class_offset=1)) == (2, 0, 0)
    assert counts(join(*sides, class_offset=0)) == (0, 2, 2)


def test_one_confused_box_is_no_evidence():
    listed = coco([{"id": 1}], {"image_id": 1}, categories=("cat", "dog"))
    assert counts(join(listed, [result(1, category_id=2)])) == (0, 1, 1)


@pytest.mark.parametrize("layout", ["xyxy", "cxcywh"])
def test_coco_boxes_in_another_layout(layout):
    assert_repaired((dataset_of({1: "a"}), annotations([1], layout, score=0.5)), {"box_format": layout})


def test_a_truth_in_another_layout():
    assert_repaired((dataset_of({1: "a"}, "xyxy"), annotations([1], score=0.5)), {"truth_box_format": "xyxy"})


def test_a_layout_and_an_offset_at_once():
    sides = dataset_of({1: "a", 2: "b"}), annotations([0, 1], "yxyx", score=0.5)
    assert_repaired(sides, {"box_format": "yxyx", "class_offset": 1})


def test_coco_s_80_and_91_ids():
    sides = dataset_of({key: f"c{key}" for key in COCO_IDS}), annotations(range(80), score=0.5)
    assert_repaired(sides, {"class_order": "coco80"})
    sides = dataset_of({key: f"c{key}" for key in range(80)}), annotations(COCO_IDS, score=0.5)
    assert_repaired(sides, {"class_order": "coco91"})


def test_class_orders():
    listed = dataset_of({0: "c", 1: "a, b", 2: "d", 3: "b"})
    assert_repaired((listed, annotations([2, 0, 3, 1], score=0.5)), {"class_order": "alphabetical"})
    assert_repaired((listed, annotations([1, 0, 3, 2], score=0.5)), {"class_order": '"a, b",c,b,d'})


def test_other_names_for_the_same_classes():
    found = dataset_of({7: "pedestrian", 4: "auto"}) | {"annotations": annotations([7, 4], score=0.5)}
    assert_repaired(
        (dataset_of({1: "person", 2: "car"}), found), {"class_map": {"pedestrian": "person", "auto": "car"}}
    )


def test_a_model_that_is_just_bad_is_scored():
    moved = [each | {"bbox": [900, 900, 10, 10]} for each in annotations([1], score=0.1)]
    assert codes(join(dataset_of({1: "a"}), moved, copies="keep")) == {"little_matches", "duplicate_boxes"}


@pytest.mark.parametrize("pattern", ["a 0.1 {}", "a {} 0.1", "a 12 {}"])
@pytest.mark.parametrize("layout", ["xyxy", "xywh", "cxcywh"])
def test_the_truth_singles_out_a_text_layout(layout, pattern):
    dataset = join(dataset_of({1: "a"}), text_files(layout, pattern))
    assert (counts(dataset), codes(dataset)) == (PERFECT, {"layout_inferred"})


def test_two_sides_of_bare_numbers_do_not_vouch_for_each_other():
    sides = text_files("xywh", "a {}"), text_files("xywh", "a 0.1 {}")
    assert [repair.flags for repair in offered(*sides).repairs] == [
        "--truth-box-format xywh",
        "--truth-box-format cxcywh",
    ]
    assert np.allclose(
        np.sort(join(*sides, truth_box_format="xywh").predictions.corners, 0), np.sort(CORNERS, 0)
    )
    assert counts(join(text_files("xyxy", "a {}"), text_files("xyxy", "a 0.1 {}"))) == PERFECT


def test_normalised_corners_are_not_taken_for_yolo():
    rows = [" ".join(map(str, box)) for box in (CORNERS / 600).tolist()]
    dataset = join(*(upload("a.txt", "".join(f"0 {row} {score}\n" for row in rows)) for score in ("", 0.1)))
    assert np.allclose(dataset.objects.corners, CORNERS / 600)
    assert np.allclose(dataset.predictions.corners, CORNERS / 600)


def corner_table(numbers):
    rows = [(at // 4, "a", *box, 0.1) for at, box in enumerate(numbers.tolist())]
    return upload("d.csv", as_csv(["image", "label", "x1", "y1", "x2", "y2", "score"], rows))


def test_sizes_under_corner_headings_hint_at_xywh():
    refusal = offered(dataset_of({1: "a"}), corner_table(AS["xywh"]))
    assert str(refusal).startswith("d.csv, row 2: The box")
    assert (
        counts(join(dataset_of({1: "a"}), corner_table(AS["xywh"]), **refusal.repairs[0].changes)) == PERFECT
    )


def test_a_few_inverted_detections_are_kept_and_more_are_refused():
    numbers = CORNERS.copy()
    numbers[[5, 6]] = numbers[[5, 6]][:, [2, 3, 0, 1]]
    dataset = join(dataset_of({1: "a"}), corner_table(numbers))
    assert (counts(dataset), codes(dataset)) == ((COUNT - 2, 2, 2), {"inverted_boxes"})
    numbers[7] = numbers[7, [2, 3, 0, 1]]
    refusal = offered(dataset_of({1: "a"}), corner_table(numbers))
    assert ("row 7" in str(refusal), "xywh" in str(refusal)) == (True, False)
    assert counts(join(dataset_of({1: "a"}), corner_table(numbers), skip_invalid=True)) == (COUNT - 3, 0, 3)


def test_one_inverted_object_is_refused():
    with pytest.raises(InputError, match=r"truth\.csv, row 3: The box 30, 30, 20, 20 is inverted"):
        join(truth(f"a,cat,{A}", "a,cat,30,30,20,20"), model(f"a,cat,{A},.1"))


def test_flat_and_outside_boxes_are_kept():
    dataset = join(truth(f"a,cat,{A}"), model("a,cat,5,5,5,9,.1", "a,cat,-2,0,10,10,.1"))
    assert (counts(dataset), codes(dataset)) == ((1, 1, 0), {"zero_area", "outside_image"})
