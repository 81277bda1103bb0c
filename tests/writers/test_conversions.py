"""A truth in another format than its own."""

import json

import pytest
import yaml

import metrics
from metrics.project import Upload
from metrics.writers import WRITERS
from tests.laws.test_exports import SHAPES
from tests.writers.reviews import assert_same_labels, first_of, unpacked
from tests.writers.test_own_files import coco, found_on
from tests.writers.test_real_parsers import reviewed


def converted(audit, to):
    return Upload(f"out{WRITERS[to].suffix}", audit.exports.write(to))


def yolo_files(labels, suffix=""):
    return [Upload(path, text.replace("\n", f"{suffix}\n").encode()) for path, text in labels.items()]


@pytest.mark.parametrize("to", WRITERS)
@pytest.mark.parametrize("format", [key for key in SHAPES if "rotated" in SHAPES[key]])
def test_a_rotated_box_stays_one(format, to, tmp_path):
    audit = reviewed(format, "rotated", tmp_path)
    found = Upload("found.json", audit.exports.write("coco"))
    back = first_of(
        metrics.audit(converted(audit, to), found, class_order="listed" if to == "yolo" else None)
    )
    assert back.objects.shapes.quads is not None
    back.objects.difficult[:] = audit.truth.dataset.objects.difficult[:] = False
    assert_same_labels(back, audit.truth.dataset, slack=0.01)


@pytest.mark.parametrize("to", ["coco", "cvat", "label-studio"])
def test_difficult_objects_and_crowds_read_back(to):
    place = 'label="cat" xtl="10" ytl="10" xbr="50" ybr="30"'
    marked = (
        f'<box {place}><attribute name="{name}">1</attribute></box>'
        for name in ("x", "difficult", "is_crowd")
    )
    truth = f'<annotations><image name="a.jpg" width="99" height="70">{"".join(marked)}</image></annotations>'
    audit = metrics.audit(Upload("t.xml", truth.encode()), found_on())
    back = first_of(metrics.audit(converted(audit, to), found_on())).objects
    assert (back.difficult.tolist(), back.crowd.tolist()) == ([False, True, False], [False, False, True])
    assert audit.losses("yolo")[:2] == [
        "1 crowd or ignored region is left out.",
        "Difficult objects become ordinary ones.",
    ]
    if to == "coco":
        assert json.loads(audit.truth_bytes(to))["annotations"][0]["attributes"] == {"x": "1"}


@pytest.mark.parametrize("photo", [None, "cam1.left.png"])
def test_images_are_named_after_their_photos(photo):
    labels = {"labels/val/cam1.left.txt": "0 0.5 0.5 0.2 0.2\n", "labels/val/cam1.right.txt": ""}
    found = Upload(
        "found.csv", f"image,label,x1,y1,x2,y2,score\n{photo or 'cam1.left'},0,40,40,60,60,1\n".encode()
    )
    sizes = dict.fromkeys(("cam1.left", "cam1.right"), (100, 100))
    audit = metrics.audit(yolo_files(labels), found, image_sizes=sizes)
    document = json.loads(audit.truth_bytes("coco"))
    assert [each["file_name"] for each in document["images"]] == [photo or "cam1.left.jpg", "cam1.right.jpg"]
    assert [each["id"] for each in document["categories"]] == [1]
    assert any(".jpg" in each for each in audit.losses("cvat"))
    assert "labels/cam1.left.txt" in unpacked(audit.exports.write("yolo"), "")


def test_coco_ids_are_whole_numbers_from_one():
    audit = metrics.audit(
        coco(*({"id": id, "bbox": [10, 10, 40, 20]} for id in (0, "x", "7", 7, 3))), found_on()
    )
    assert [each["id"] for each in json.loads(audit.exports.write("coco"))["annotations"]] == [8, 9, 7, 10, 3]
    assert list(map(str, audit.exports.losses("coco"))) == [
        "An id that is 0, text or a repeat gets a new number."
    ]


def test_a_huge_class_id_is_numbered_anew_and_splits_stay_apart():
    labels = {f"labels/{split}/{split}.txt": "400638133 0.5 0.5 0.2 0.2\n" for split in ("train", "val")}
    audit = metrics.audit(yolo_files(labels), yolo_files(labels, " 0.9"), split="all")
    files = unpacked(audit.exports.write("yolo"), "")
    assert files["labels/train/train.txt"] == b"0 0.5 0.5 0.2 0.2\n"
    settings = {"train": "images/train", "val": "images/val", "names": {0: "400638133"}}
    assert yaml.safe_load(files["data.yaml"]) == settings
    assert unpacked(audit.truth_bytes("yolo"), "") == {path: text.encode() for path, text in labels.items()}
