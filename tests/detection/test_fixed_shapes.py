"""A fix changes only what the reviewer saw."""

import json

import pytest

import metrics
from metrics.project import Upload
from tests.writers.reviews import accepted
from tests.writers.test_own_files import coco

LABEL = {
    "bbox": [10, 10, 40, 20],
    "area": 400.5,
    "segmentation": [[10, 10, 50, 10, 50, 30]],
    "keypoints": [20, 15, 2, 0, 0, 0],
}
SEEN = {
    "bbox": [30, 10, 40, 30],
    "segmentation": [[30, 10, 70, 10, 30, 40]],
    "keypoints": [35, 12, 0.9, 60, 20, 0.1],
}


def audit_in(geometry):
    found = [{"image_id": 1, "category_id": 1, "score": 0.9} | SEEN]
    return metrics.audit(coco(LABEL), Upload("found.json", json.dumps(found).encode()), geometry=geometry)


@pytest.mark.parametrize("geometry", ["box", "keypoints", "mask"])
def test_a_misplaced_label_keeps_the_shapes_that_are_not_under_review(geometry):
    audit = accepted(audit_in(geometry), "misplaced", 0, box=(30, 10, 70, 40))
    (record,) = json.loads(audit.truth_bytes())["annotations"]
    changed = {"segmentation": SEEN["segmentation"], "area": 600} if geometry == "mask" else {}
    assert {key: record[key] for key in LABEL} == LABEL | {"bbox": SEEN["bbox"]} | changed
    assert audit.effect()["change"].tolist() == [pytest.approx(0 if geometry == "keypoints" else 1)]


def test_a_new_label_takes_the_models_mask_and_its_sure_keypoints():
    audit = accepted(audit_in("box"), "missing", image=0, label="cat", box=(31, 10, 70, 40))
    record = json.loads(audit.truth_bytes())["annotations"][1]
    wanted = SEEN | {"keypoints": [35, 12, 2, 0, 0, 0], "num_keypoints": 1, "area": 600}
    assert {key: record[key] for key in wanted} == wanted
