"""Public data, through the command line, with only the options that the files leave open."""

import json
import subprocess
import sys

import pytest

from metrics.detection.evaluation import Evaluation
from metrics.options import Options
from metrics.project.loader import load_project
from tests.readers.loading import read_truth


def run(folder, *arguments):
    command = [
        sys.executable,
        "-c",
        "from dashboard.cli import main; main()",
        "evaluate",
        *arguments,
        "--json",
    ]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def models(folder, *arguments):
    done = run(folder, *arguments)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["models"]


def test_voc_2007_gives_the_published_value(shared_data):
    folder = shared_data / "voc2007-test-3-models" / "full"
    [model] = models(folder, "Annotations.zip", "yolov2_260ep", "--protocol", "voc07")
    assert model["map"] == pytest.approx(0.721868, abs=5e-7)


@pytest.mark.parametrize(("protocol", "expected"), [("voc", 0.245687), ("voc07", 0.268398)])
def test_padilla_s_example(shared_data, protocol, expected):
    [model] = models(
        shared_data / "padilla-7-images", "groundtruths", "detections", "--iou=0.3", f"--protocol={protocol}"
    )
    assert model["map"] == pytest.approx(expected, abs=5e-7)


@pytest.mark.parametrize(
    "truth",
    [
        "coco_format_v1",
        "coco_format_v2",
        "cvat_format",
        "imagenet_format",
        "labelme_format",
        "openimages_format/all_bounding_boxes.csv",
        "openimages_format/all_bounding_boxes_globox.csv",
        "pascalvoc_format",
        "yolo_format",
    ],
)
def test_every_format_gives_the_same_ap(shared_data, truth):
    folder = shared_data / "voc100-many-formats"
    expected = json.loads((folder / "expected.json").read_text())["coco"]["stats"]["AP"]
    for layout in ("abs_xywh", "abs_xyx2y2", "rel_xywh", "coco_format"):
        options = Options(
            class_names=None if layout == "coco_format" else folder / "voc.names",
            images=folder / "images"
            if layout.startswith("abs") and truth.startswith(("open", "yolo"))
            else None,
        )
        dataset = load_project(folder / "gts" / truth, [folder / "dets" / layout], options).models[layout]
        # Where no side knows the sizes, the files' six decimals remain.
        assert Evaluation(dataset).coco["AP"] == pytest.approx(
            expected, abs=1e-9 if dataset.in_pixels else 5e-4
        )


def test_another_class_order_is_refused_and_not_scored_as_zero(shared_data):
    done = run(shared_data / "voc100-many-formats", "gts/yolo_format", "dets/rel_xywh")
    assert done.returncode == 2
    assert "--class-order alphabetical" in done.stderr
    assert "--class-names" in done.stderr


def test_ultralytics_runs_need_the_offset_that_is_offered(shared_data):
    folder = shared_data / "ultralytics-lab-4-runs"
    expected = {
        name: run["stats"]["AP"] for name, run in json.loads((folder / "expected.json").read_text()).items()
    }
    arguments = ["valid/labels", *(f"{name}/predictions.json" for name in expected)]
    arguments += ["--truth-class-names", "data.yaml", "--image-sizes", "image_sizes.csv"]
    refused = run(folder, *arguments)
    assert (refused.returncode, refused.stdout) == (2, "")
    assert "--class-offset -1" in refused.stderr
    found = {
        model["name"]: model["coco"]["AP"] for model in models(folder, *arguments, "--class-offset", "-1")
    }
    assert found == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    ("path", "objects"),
    [
        ("label-studio/data.json", 4),
        ("label-studio/data_obb.json", 25),
        ("label-studio/data_polygons.json", 1),
        ("labelme-rectangles", 9),
        ("labelme-polygons", 12),
        ("roboflow-coco", 386),
    ],
)
def test_labelling_tools_exports(shared_data, path, objects):
    assert len(read_truth(shared_data / "tool-exports" / path)) == objects


def test_coco_files_load_no_table_or_image_library(shared_data):
    script = (
        "import sys; from metrics.project.loader import load_project;"
        "load_project('ground_truth.json', ['yolact_base.json']);"
        "print(sorted({'pandas', 'pyarrow', 'yaml', 'PIL', 'streamlit'} & set(sys.modules)))"
    )
    folder = shared_data / "coco-val2017-100-yolact-4-models"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=folder, text=True).strip() == "[]"
