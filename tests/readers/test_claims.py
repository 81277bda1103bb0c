"""One cat from (10, 20) to (110, 90), in every format. Each format claims its own file and no other's."""

import gzip
import json

import pytest

from metrics import InputError
from metrics.readers.detection.formats import BY_KEY, FORMATS
from metrics.readers.detection.reading import claimed_formats
from metrics.readers.detection.uploads import group_uploads
from tests.commands import run
from tests.readers.loading import NeedsChoice, Upload, join, read_detections, read_truth
from tests.readers.scene import codes, rows_of, upload, uploads

COCO = {
    "images": [{"id": 1, "file_name": "1.jpg", "width": 400, "height": 200}],
    "categories": [{"id": 1, "name": "cat"}],
    "annotations": [{"image_id": 1, "category_id": 1, "bbox": [10, 20, 100, 70]}],
}
CORNERS = "<bndbox><xmin>10</xmin><ymin>20</ymin><xmax>110</xmax><ymax>90</ymax></bndbox>"
REGION = {"original_width": 400, "original_height": 200}
PERCENT = {"x": 2.5, "y": 10, "width": 25, "height": 35, "rectanglelabels": ["cat"]}
CENTRED = {"x": 60, "y": 55, "width": 100, "height": 70, "confidence": 0.9, "class": "cat"}
RELATIVE = {"center_x": 0.15, "center_y": 0.275, "width": 0.25, "height": 0.35}
NAMED_BOX = {"xmin": 10, "ymin": 20, "xmax": 110, "ymax": 90}
SUMMARY = {"name": "cat", "class": 1, "confidence": 0.9, "box": {"x1": 10, "y1": 20, "x2": 110, "y2": 90}}
SINK = "x_min,y_min,x_max,y_max,class_id,confidence,tracker_id,class_name\n10,20,110,90,1,0.9,,cat"
MINIMAL = json.dumps([REGION | PERCENT]).replace('"', '""')
XYWH = {"x": 10, "y": 20, "w": 100, "h": 70}
VIA_REGION = {
    "shape_attributes": {"name": "rect", "x": 10, "y": 20, "width": 100, "height": 70},
    "region_attributes": {"animal": "cat"},
}
FILES = [
    ("coco", "all.json", COCO),
    ("coco-results", "all.json", COCO["annotations"]),
    (
        "coco-results",
        "1.json",
        [{"image_id": None, "category_id": 7, "category_name": "cat", "bbox": [10, 20, 100, 70]}],
    ),
    ("yolo", "1.txt", "1 0.15 0.275 0.25 0.35 0.9"),
    ("yolo", "1.txt", "1 0.025 0.1 0.275 0.1 0.275 0.45 0.025 0.45 0.9"),
    ("yolo", "1.txt", "1 0.15 0.275 0.25 0.35 0.1 0.2 2 0.2 0.3 1"),
    (
        "ultralytics-ndjson",
        "all.ndjson",
        '{"type": "dataset", "task": "detect", "class_names": {"1": "cat"}}\n'
        '{"type": "image", "file": "1.jpg", "annotations": {"boxes": [[1, 0.15, 0.275, 0.25, 0.35]]}}',
    ),
    ("keras-yolo", "_annotations.txt", "my photos/1.jpg 10,20,110,90,1"),
    ("voc", "1.xml", f"<annotation><object><name>cat</name>{CORNERS}</object></annotation>"),
    ("voc-results", "comp4_det_test_cat.txt", "1 0.9 10 20 110 90"),
    (
        "cvat",
        "all.xml",
        '<annotations><image name="1.jpg">'
        '<box label="cat" xtl="10" ytl="20" xbr="110" ybr="90"/></image></annotations>',
    ),
    (
        "datumaro",
        "all.json",
        {
            "categories": {"label": {"labels": [{"name": "cat"}]}},
            "items": [
                {"id": "1", "annotations": [{"type": "bbox", "label_id": 0, "bbox": [10, 20, 100, 70]}]}
            ],
        },
    ),
    ("labelme", "1.json", {"shapes": [{"label": "cat", "points": [[10, 20], [110, 90]]}]}),
    (
        "label-studio",
        "all.json",
        [{"data": {"image": "1.jpg"}, "predictions": [{"result": [REGION | {"value": PERCENT}]}]}],
    ),
    ("label-studio", "all.csv", f'annotation_id,annotator,id,image,label\n1,1,1,1.jpg,"{MINIMAL}"'),
    ("open-images", "all.csv", "ImageID,LabelName,XMin,XMax,YMin,YMax\n1,cat,0.025,0.275,0.1,0.45"),
    ("kitti", "1.txt", "cat 0 0 -1.5 10 20 110 90 1.5 1.6 3.9 0.5 1.7 20 -1.5 0.9"),
    ("dota", "1.txt", "imagesource:drawn\ngsd:0.1\n10 20 110 20 110 90 10 90 cat 0"),
    ("dota-results", "Task1_cat.txt", "1 0.9 10 20 110 20 110 90 10 90"),
    ("dota-results", "Task2_cat.txt", "1 0.9 10 20 110 90"),
    ("mot", "det.txt", "1,-1,10,20,100,70,0.9,-1,-1,-1"),
    ("mot", "det.txt", "1,-1,10,20,100,70,0.9"),
    ("visdrone", "1.txt", "10,20,100,70,0.9,1,-1,-1,"),
    ("kitti-tracking", "0000.txt", "1 4 cat 0 0 -10 10 20 110 90 -1 -1 -1 -1000 -1000 -1000 -10 0.9"),
    (
        "bdd100k",
        "all.json",
        [
            {
                "name": "1.jpg",
                "labels": [
                    {"category": "cat", "score": 0.9, "box2d": {"x1": 10, "y1": 20, "x2": 110, "y2": 90}}
                ],
            }
        ],
    ),
    ("visdrone", "clip.txt", "1,-1,10,20,100,70,0.9,1,-1,-1"),
    ("retinanet", "all.csv", "photos/1.jpg,10,20,110,90,cat"),
    ("retinanet", "all.csv", "photos/1.jpg;10;20;110;90;cat"),
    ("mot", "det.txt", "1E+00,-1,10,20,100,70,0.9"),
    (
        "hugging-face",
        "metadata.jsonl",
        {"file_name": "1.jpg", "objects": {"bbox": [[10, 20, 100, 70]], "category": [1]}},
    ),
    ("ultralytics", "1.json", [SUMMARY]),
    ("ultralytics", "1.csv", f'name,class,confidence,box\ncat,1,0.9,"{SUMMARY["box"]}"'),
    (
        "darknet",
        "result.json",
        [
            {
                "frame_id": 1,
                "filename": "data/1.jpg",
                "objects": [{"name": "cat", "relative_coordinates": RELATIVE}],
            }
        ],
    ),
    (
        "darkflow",
        "1.json",
        [{"label": "cat", "topleft": {"x": 10, "y": 20}, "bottomright": {"x": 110, "y": 90}}],
    ),
    ("mmdetection", "1.json", {"labels": [1], "scores": [0.9], "bboxes": [[10, 20, 110, 90]]}),
    ("roboflow", "1.json", {"image": {"width": 400, "height": 200}, "predictions": [CENTRED]}),
    ("roboflow", "all.json", {"1.jpg": {"predictions": [CENTRED]}}),
    ("supervision", "1.csv", SINK),
    ("transformers", "1.json", [{"score": 0.9, "label": "cat", "box": NAMED_BOX}]),
    ("transformers", "all.json", {"1.jpg": [{"score": 0.9, "label": "cat", "box": NAMED_BOX}]}),
    ("arrays", "1.json", {"boxes": [[10, 20, 110, 90]], "labels": [1], "scores": [0.9]}),
    ("arrays", "1.json", {"pred_boxes": [[10, 20, 110, 90]], "pred_classes": [1], "scores": [0.9]}),
    ("arrays", "all.json", [{"image": "1.jpg", "xyxy": [[10, 20, 110, 90]], "class_name": ["cat"]}]),
    ("via", "all.json", {"1.jpg9": {"filename": "1.jpg", "file_attributes": {}, "regions": [VIA_REGION]}}),
    ("darwin", "1.json", {"item": {"name": "1.jpg"}, "annotations": [{"name": "cat", "bounding_box": XYWH}]}),
    (
        "create-ml",
        "all.json",
        [{"image": "1.jpg", "annotations": [{"label": "cat", "coordinates": CENTRED}]}],
    ),
    ("paddle-rotated", "1.txt", "cat 0.9 10 20 110 20 110 90 10 90"),
    ("crowdhuman", "all.odgt", {"ID": "1", "dtboxes": [{"box": [10, 20, 100, 70], "score": 0.9, "tag": 1}]}),
    ("kaggle", "all.csv", "image_id,PredictionString\n1,0.9 10 20 100 70"),
    ("kaggle", "all.csv", "ImageId,PredictionString\n1,cat 0.9 10 20 110 90\n2,"),
    ("kaggle", "all.csv", "image_name,PredString,domain\n1,10 20 110 90,7\n2,no_box,7"),
    (
        "darknet-log",
        "all.txt",
        "1.jpg: Predicted in 2 milli-seconds.\ncat: 90%\t(left_x: 10 top_y: 20 width: 100 height: 70)",
    ),
    ("mmpose", "1.json", [{"keypoints": [[10, 20], [110, 90]], "keypoint_scores": [0.9, 0.8]}]),
    ("azure", "1.json", {"objectsResult": {"values": [{"boundingBox": XYWH, "tags": [{"name": "cat"}]}]}}),
    ("vision-language", "1.txt", '```json\n[{"box_2d": [100, 25, 450, 275], "label": "cat"}]\n```'),
    ("vision-language", "1.json", [{"bbox_2d": [25, 100, 275, 450], "label": "cat"}]),
    ("text", "1.txt", "cat 0.9 10 20 110 90"),
    ("nested", "all.json", [{"image": "1.jpg", "found": [{"label": "cat", **NAMED_BOX}]}]),
    ("table", "all.csv", "image,label,x1,y1,x2,y2\n1.jpg,cat,10,20,110,90"),
    ("table", "1.csv", "label,x1,y1,x2,y2\ncat,10,20,110,90"),
]
each_file = pytest.mark.parametrize(("key", "name", "content"), FILES, ids=[f"{k} {n}" for k, n, _ in FILES])


def test_every_format_has_a_file_here_and_is_listed_by_the_command():
    assert {key for key, *_ in FILES} == {each.key for each in FORMATS if not each.is_variant}
    listed = json.loads(run("formats", "--json")[1])["formats"]
    assert [each["key"] for each in listed if each["task"] == "detection"] == [each.key for each in FORMATS]
    assert {each["task"] for each in listed} == {"detection", "segmentation", "classification", "retrieval"}


@each_file
def test_one_format_claims_it_and_reads_the_cat_also_gzipped(key, name, content):
    file = upload(name, content)
    assert [each.key for each in claimed_formats(file)] == [key]
    for source in (file, Upload(f"{name}.gz", gzip.compress(file.data))):
        dataset = join(COCO, source, class_order="as-written" if key in ("mot", "visdrone") else None)
        assert [row[:6] for row in rows_of(dataset, "predictions")] == [("1", "cat", 10, 20, 110, 90)]


@each_file
def test_files_that_are_dropped_together_are_one_model_where_each_is_an_image_or_a_class(key, name, content):
    files = [upload(name, content), upload(name.replace(".", "2.", 1), content)]
    is_one_image = name.startswith("1.")
    assert BY_KEY[key].unit != "image" or is_one_image
    assert (BY_KEY[key].unit == "class") == ("cat" in name)
    assert len(list(group_uploads(files, "model"))) == (1 if is_one_image or "cat" in name else 2)


@each_file
def test_any_other_format_that_is_forced_on_it_reads_it_or_refuses_it(key, name, content):
    refused = 0
    for other in FORMATS:
        try:
            read_detections(upload(name, content), format=other.key)
        except InputError as error:
            refused += 1
            assert other.key != key and "--skip-invalid" not in str(error)
    assert refused > len(FORMATS) / 2


@pytest.mark.parametrize(
    "content", ["cat 0.5 0.2 30 40 50 60 70", '{"weights": {"a": 1}, "epoch": 3}', "<notes/>", "Dear all,"]
)
def test_an_unknown_file_is_refused_as_that_with_what_it_holds(content):
    with pytest.raises(NeedsChoice, match=r"no format that is known. It[s ].*--format") as refusal:
        read_detections(upload("a.xml" if content[0] == "<" else "a.txt", content))
    assert "skip" not in str(refusal.value)


def test_two_formats_in_one_source_are_a_question():
    both = uploads({name: content for key, name, content in FILES if key in ("coco", "voc")})
    with pytest.raises(NeedsChoice, match="--truth-format coco; --truth-format voc"):
        read_truth(both)
    assert read_truth(both, format="voc").origin.format == "voc"


@pytest.mark.parametrize("empty", ["[]", ""])
def test_a_file_for_each_image_may_be_empty(empty):
    found = read_detections(uploads({"1.json": [SUMMARY], "2.json": empty, "3.json": [SUMMARY] * 2}))
    assert ([each.name for each in found.images], found.image.tolist()) == (
        ["1.json", "2.json", "3.json"],
        [0, 2, 2],
    )


def test_a_bad_row_among_files_for_single_images_names_its_file():
    with pytest.raises(InputError, match=r"^2\.json, row 2"):
        read_detections(uploads({"1.json": [SUMMARY], "2.json": [SUMMARY, SUMMARY | {"confidence": "high"}]}))


def test_a_spreadsheet_s_error_is_no_comment():
    with pytest.raises(InputError, match=r"line 1.*#DIV/0!"):
        read_truth(upload("1.txt", "#DIV/0!,20,100,70,1,1,0,0\n10,20,100,70,1,1,0,0"))


def test_frames_join_within_their_own_video():
    truth = {f"{video}/gt/gt.txt": "1,1,10,20,100,70,1,1,1\n2,2,200,20,50,50,0,7,1" for video in "AB"}
    truth["A/det/det.txt"] = "1,-1,1,1,5,5,0.5"
    found = {"B.txt": "1,-1,10,20,100,70,.9\n2,-1,200,20,50,50,.9", "C.txt": "1,-1,10,20,100,70,.9"}
    with pytest.raises(InputError, match="no video C"):
        join(uploads(truth), uploads(found))
    dataset = join(uploads(truth), uploads(found), image_offset=0)
    assert [row[0] for row in rows_of(dataset, "predictions")] == ["B/1"]
    assert [row[1] for row in rows_of(dataset, "objects")] == ["pedestrian"] * 2
    assert {"mot_rules", "detections_left_out", "images_not_in_truth"} <= codes(dataset)


def test_data_yaml_stands_for_its_data_set(tmp_path):
    files = {
        "data.yaml": "path: ../sets/pets\ntrain: images/first\nval: images/second\nnames: [dog, cat]",
        "labels/first/2.txt": "0 0.5 0.5 0.2 0.2",
        "labels/second/1.txt": "1 0.15 0.275 0.25 0.35",
        "runs/detect/predict/labels/1.txt": "1 0.15 0.275 0.25 0.35 0.9",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    for truth in (tmp_path / "data.yaml", tmp_path):
        dataset = join(truth, tmp_path / "runs/detect/predict/labels", split="val")
        assert [row[:2] for row in rows_of(dataset, "objects")] == [("1", "cat")]
    with pytest.raises(InputError, match="together with the labels"):
        read_truth(upload("data.yaml", files["data.yaml"]))
