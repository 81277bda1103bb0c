"""Public data sets in each editable format, with every suggested fix accepted."""

import pytest

import metrics
from tests.writers.reviews import assert_same_labels, first_of, unpacked

VOC = "voc100-many-formats"
DETECTIONS = f"{VOC}/dets/abs_xyx2y2"
NAMES = {"class_names": f"{VOC}/voc.names"}
SETS = {
    "voc": (f"{VOC}/gts/pascalvoc_format", DETECTIONS, NAMES),
    "imagenet": (f"{VOC}/gts/imagenet_format", DETECTIONS, NAMES),
    "cvat": (f"{VOC}/gts/cvat_format/annotations.xml", DETECTIONS, NAMES),
    "cvat's coco": (f"{VOC}/gts/coco_format_v1/instances_default.json", DETECTIONS, NAMES),
    "darknet": (f"{VOC}/gts/yolo_format", DETECTIONS, NAMES | {"images": f"{VOC}/images"}),
    "roboflow": (
        "ultralytics-lab-4-runs/data.yaml",
        "ultralytics-lab-4-runs/val/predictions.json",
        {"image_sizes": "ultralytics-lab-4-runs/image_sizes.csv", "class_offset": -1},
    ),
    "dota": ("rotated-dota-7-images/gt", "rotated-dota-7-images/det", {}),
    "dota 4": ("rotated-dota-4-images/row_DOTA_labels", "rotated-dota-4-images/result_classname", {}),
    "masks": ("masks-yolact-5-images/ground_truth.json", "masks-yolact-5-images/yolact_base.json", {}),
    "keypoints": (
        "keypoints-coco-val2014-100/person_keypoints_val2014_100.json",
        "keypoints-coco-val2014-100/person_keypoints_val2014_fakekeypoints100_results.json",
        {},
    ),
    "lvis": ("lvis-val-100/lvis_val_100.json", "lvis-val-100/synthetic_results.json", {}),
}


@pytest.mark.parametrize("name", SETS)
def test_only_the_fixes_change(shared_data, tmp_path, name):
    truth, found, options = SETS[name]
    truth, found = shared_data / truth, shared_data / found
    options = {key: shared_data / each if isinstance(each, str) else each for key, each in options.items()}
    audit, folder = metrics.audit(truth, found, **options), truth if truth.is_dir() else truth.parent
    before = unpacked(audit.truth_bytes(), truth.name)
    assert before == {path: (folder / path).read_bytes() for path in before}

    fixed = audit.accept(*range(len(audit.suspects)))
    after = unpacked(fixed.truth_bytes(), truth.name)
    changed = [path for path in after if after[path] != before.get(path)]
    assert 0 < len(changed) <= len({each.image for each in fixed.decisions})
    for path, data in after.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_bytes(data)
    back = metrics.audit(tmp_path if truth.is_dir() else tmp_path / truth.name, found, **options)
    assert_same_labels(first_of(back), fixed.corrected(next(iter(fixed.project.models))), slack=1)
