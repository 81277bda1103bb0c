"""Each geometry and protocol against the numbers of its own tool, on public data."""

import json
import math
from dataclasses import replace

import pytest

import metrics
from metrics.detection.evaluation import Evaluation

COCO = "coco-val2014-100"
SEGMENTS = f"{COCO}/instances_val2014_100.json", f"{COCO}/instances_val2014_fakesegm100_results.json"
POSES = "keypoints-coco-val2014-100/person_keypoints_val2014_"


def expected(shared_data, folder):
    return json.loads((shared_data / folder / "expected.json").read_text())


def assert_equal(result, wanted, tolerance=1e-9):
    found = {name: -1 if math.isnan(value) else value for name, value in result.protocol_summary.items()}
    assert list(found) == list(wanted["stats"])
    assert found == pytest.approx(wanted["stats"], abs=tolerance)
    table = result.at().per_class.set_index("name")
    for name, row in wanted.get("per_class", {}).items():
        assert table.loc[name, "ap50"] == pytest.approx(row["AP50"], abs=tolerance)


@pytest.mark.parametrize(("geometry", "key"), [(None, "segm"), ("boundary", "boundary")])
def test_masks_and_boundaries(shared_data, geometry, key):
    result = metrics.evaluate(*(shared_data / name for name in SEGMENTS), geometry=geometry)
    assert_equal(result, expected(shared_data, f"masks-{COCO}")[key])


def test_polygons_fill_the_same_pixels_as_in_pycocotools(shared_data):
    result = metrics.evaluate(*(shared_data / name for name in SEGMENTS))
    truth = replace(result.dataset.objects, states_area=None)
    areas = Evaluation(replace(result.dataset, objects=truth), result.protocol).matcher.geometry.object_area
    wanted = expected(shared_data, f"masks-{COCO}")["truth_mask_pixels"]["by_annotation_id"]
    assert dict(zip(map(str, truth.fields["id"]), areas.tolist(), strict=True)) == wanted


def test_real_masks(shared_data):
    folder = shared_data / "masks-yolact-5-images"
    for name, wanted in expected(shared_data, folder.name).items():
        assert_equal(metrics.evaluate(folder / "ground_truth.json", folder / f"{name}.json"), wanted)


def test_keypoints(shared_data):
    files = (shared_data / f"{POSES}{end}.json" for end in ("100", "fakekeypoints100_results"))
    assert_equal(metrics.evaluate(*files), expected(shared_data, f"keypoints-{COCO}")["keypoints"])
    folder = shared_data / "keypoints-real-small"
    for name, wanted in expected(shared_data, folder.name).items():
        files = folder / f"{name}_truth.json", folder / f"{name}_results.json"
        assert_equal(metrics.evaluate(*files, geometry="keypoints", sigmas=wanted.get("sigmas")), wanted)


@pytest.mark.parametrize("key", ["dota_v1.0", "dota_v1.0_iou_0.75"])
def test_rotated_boxes(shared_data, key):
    folder = shared_data / "rotated-dota-4-images"
    wanted = expected(shared_data, folder.name)[key]
    for protocol, rule in (("dota", "eleven_point"), ("voc", "all_point")):
        result = metrics.evaluate(folder / "row_DOTA_labels", folder / "result_classname", protocol=protocol)
        assert result.geometry == "rotated"
        for row in result.at(iou=wanted["iou"], confidence=0).per_class.itertuples():
            own = wanted["per_class"][row.name]
            assert (row.ap, row.tp, row.fp) == pytest.approx((own[rule], own["tp"], own["fp"]), abs=1e-9)


@pytest.mark.parametrize("key", ["bbox", "segm", "segm_bbox_field_removed"])
def test_lvis(shared_data, tmp_path, key):
    folder = shared_data / "lvis-val-100"
    found = folder / "synthetic_results.json"
    if key.endswith("removed"):
        records = [{k: v for k, v in each.items() if k != "bbox"} for each in json.loads(found.read_text())]
        (found := tmp_path / "results.json").write_text(json.dumps(records))
    geometry = "box" if key == "bbox" else "mask"
    result = metrics.evaluate(folder / "lvis_val_100.json", found, protocol="lvis", geometry=geometry)
    assert_equal(result, expected(shared_data, folder.name)[key])
    assert "lvis_rules" not in {notice.code for notice in result.notices}


@pytest.mark.parametrize(
    ("protocol", "version"), [("ultralytics", "8.4.190"), ("ultralytics-8.3", "8.3.253")]
)
def test_ultralytics(shared_data, protocol, version):
    for key, versions in expected(shared_data, "ultralytics-expected").items():
        if "mixed file" in key:
            continue
        folder, name, options = shared_data / key.split("/")[0], key.split("/")[1], {}
        if "lab" in folder.name:
            files, options = (folder / "valid", folder / name), {"image_sizes": folder / "image_sizes.csv"}
            options |= {"truth_class_names": folder / "data.yaml", "class_offset": -1}
        elif name == "fakebbox":
            files = shared_data / SEGMENTS[0], folder / "instances_val2014_fakebbox100_results.json"
        else:
            files = folder / "ground_truth.json", folder / f"{name}.json"
        result, wanted = (
            metrics.evaluate(*files, protocol=protocol, **options),
            versions[f"ultralytics {version}"],
        )
        assert_equal(result, wanted, 1e-4)
        assert result.printed_rates.confidence == pytest.approx(wanted["best_f1_confidence"], abs=1e-4)
