"""The less usual exports of the labelling tools, each with a cat from (10, 20) to (110, 90)."""

import base64
import json

import pytest
from pytest import approx

import metrics
from tests.readers.loading import join
from tests.readers.scene import rows_of, upload

CAT = [("a", "cat", 10, 20, 110, 90)]
IMAGES = [{"id": 1, "file_name": "a.jpg", "width": 400, "height": 200}]
BOX = {"image_id": 1, "category_id": 0, "bbox": [10, 20, 100, 70]}
COCO = {"images": IMAGES, "categories": [{"id": 0, "name": "cat"}], "annotations": [BOX]}
# The cat is behind a post, so it shows as two strips.
STRIPS = [[10, 20, 30, 20, 30, 90, 10, 90], [90, 20, 110, 20, 110, 90, 90, 90]]
FOUND = [BOX | {"score": 0.9, "segmentation": STRIPS}]
TABLE = upload("d.csv", "image,label,x1,y1,x2,y2,score\na.jpg,cat,10,20,110,90,0.9")


def cvat(*shapes, group=1):
    inner = "".join(f'<{shape} label="cat" group_id="{group}"/>' for shape in shapes)
    image = f'<image id="1" name="a.jpg" width="400" height="200">{inner}</image>'
    return upload("t.xml", f"<annotations>{image}</annotations>")


def datumaro(*shapes):
    item = {"id": "a", "image": {"size": [200, 400]}, "annotations": [{"label_id": 0, **s} for s in shapes]}
    return upload("t.json", {"categories": {"label": {"labels": [{"name": "cat"}]}}, "items": [item]})


POLYGONS = [f'polygon points="{x},20;{x + 20},20;{x + 20},90;{x},90"' for x in (10, 90)]
MASKS = [f'mask rle="0, 1400" left="{x}" top="20" width="20" height="70"' for x in (10, 90)]
WHOLE = 'box xtl="10" ytl="20" xbr="110" ybr="90"'
GROUPS = {
    "polygons": cvat(*POLYGONS),
    "masks": cvat(*MASKS),
    "a mask and a polygon": cvat(MASKS[0], POLYGONS[1]),
    "a box and its polygons": cvat(WHOLE, *POLYGONS),
    "datumaro": datumaro(
        *({"type": "polygon", "points": each, "group": 4} for each in STRIPS),
        {"type": "bbox", "bbox": BOX["bbox"], "group": 4},
    ),
}


@pytest.mark.parametrize("truth", GROUPS.values(), ids=GROUPS)
def test_the_parts_of_a_group_are_one_object(truth):
    found = upload("d.json", COCO | {"annotations": FOUND})
    assert rows_of(join(truth, found), "objects") == CAT
    assert metrics.evaluate(truth, found, geometry="mask").at().map == approx(1)


@pytest.mark.parametrize("truth", [cvat(WHOLE, WHOLE), cvat(*POLYGONS, group=0)])
def test_grouped_boxes_and_ungrouped_polygons_stay_apart(truth):
    assert len(rows_of(join(truth, TABLE), "objects")) == 2


REGION = {
    "original_width": 400,
    "original_height": 200,
    "value": {"x": 2.5, "y": 10, "width": 25, "height": 35, "rectanglelabels": ["cat"]},
}
RESULT = {"result": [REGION]}
IN_BUCKET = "/tasks/1/resolve/?fileuri=" + base64.urlsafe_b64encode(b"s3://bucket/a.jpg").decode()
TRUTHS = {
    "an ellipse": datumaro({"type": "ellipse", "points": [10, 20, 110, 90]}),
    "bbox_mode": upload(
        "t.json", COCO | {"annotations": [BOX | {"bbox": [10, 20, 110, 90], "bbox_mode": 0}]}
    ),
    "cloud storage": upload("t.json", [{"data": {"image": IN_BUCKET}, "annotations": [RESULT]}]),
    "target storage": upload("7.json", RESULT | {"task": {"data": {"image": "a.jpg"}}}),
    "a path for a file name": upload("t.json", COCO | {"images": [{"id": 1, "path": "photos/a.jpg"}]}),
    "a name beside the labels": upload(
        "t.json",
        [{"data_row": {"external_id": "a.jpg"}, "labels": [{"name": "cat", "xyxy": [10, 20, 110, 90]}]}],
    ),
    "a Keras list": [
        upload("_annotations.txt", "b.jpg\na.jpg 10,20,110,90,1\n"),
        upload("_classes.txt", "dog\ncat"),
    ],
}


@pytest.mark.parametrize("truth", TRUTHS.values(), ids=TRUTHS)
def test_it_holds_the_cat(truth):
    assert [row[1:] for row in rows_of(join(truth, TABLE), "objects")] == [CAT[0][1:]]


@pytest.mark.parametrize("name", ["images/0a1b2c3d-a.jpg", "0a1b2c3d__a.jpg", f"a_jpg.rf.{'0f' * 16}.jpg"])
def test_a_photo_that_an_export_renamed_joins_its_original(name):
    truth = upload("t.json", COCO | {"images": [IMAGES[0] | {"file_name": name}]})
    assert metrics.evaluate(truth, TABLE).at().counts.tp == 1


def test_photos_of_different_days_do_not_join():
    truth = upload("t.json", COCO | {"images": [IMAGES[0] | {"file_name": "20240101-a.jpg"}]})
    with pytest.raises(metrics.InputError, match="None of its images"):
        join(truth, upload("d.csv", TABLE.data.decode().replace("a.jpg", "20240102-a.jpg")))


def test_people_do_not_stand_in_where_a_model_said_nothing():
    tasks = [
        {"data": {"image": "a.jpg"}, "completions": [RESULT], "predictions": []},
        {"data": {"image": "b.jpg"}, "completions": [RESULT], "predictions": [RESULT | {"score": 0.9}]},
    ]
    file = upload("t.json", tasks)
    assert [row[0] for row in rows_of(join(file, file), "predictions")] == ["b"]


CORNERS = [0.025, 0.1, 0.275, 0.1, 0.275, 0.45, 0.025, 0.45]


@pytest.mark.parametrize(
    ("task", "key", "numbers", "geometry"),
    [
        ("segment", "segments", CORNERS, "mask"),
        ("obb", "obb", CORNERS, "rotated"),
        ("pose", "pose", [0.15, 0.275, 0.25, 0.35, *[0.1, 0.2, 2] * 17], "keypoints"),
    ],
)
def test_ndjson_keeps_its_shapes_and_splits(task, key, numbers, geometry):
    image = {"type": "image", "file": "a.jpg", "width": 400, "height": 200, "split": "val"}
    lines = [
        {"type": "dataset", "task": task, "class_names": {"0": "cat"}},
        image | {"annotations": {key: [[0, *numbers]]}},
        image | {"annotations": {key: [[0, *numbers]]}, "file": "b.jpg", "split": "train"},
    ]
    truth = upload("t.ndjson", "\n".join(map(json.dumps, lines)))
    found = upload("a.txt", " ".join(map(str, [0, *numbers, 0.9])))
    assert metrics.evaluate(truth, found, geometry=geometry).at().map == approx(1)


def test_roboflows_polygon_in_voc_is_a_mask():
    corners = "".join(
        f"<{'xy'[at % 2]}{at // 2 + 1}>{n}</{'xy'[at % 2]}{at // 2 + 1}>" for at, n in enumerate(STRIPS[0])
    )
    box = "<bndbox><xmin>10</xmin><ymin>20</ymin><xmax>110</xmax><ymax>90</ymax></bndbox>"
    truth = upload(
        "a.xml",
        f"<annotation><object><name>cat</name>{box}<polygon>{corners}</polygon></object></annotation>",
    )
    found = upload("d.json", COCO | {"annotations": [FOUND[0] | {"segmentation": STRIPS[:1]}]})
    assert metrics.evaluate(truth, found, geometry="mask").at().map == approx(1)


def test_the_last_of_seventeen_points_is_no_score():
    points = [n for at in range(17) for n in (0.35 + at / 60, 0.7 - at / 30)]
    line = " ".join(map(str, [0, 0.5, 0.45, 0.4, 0.7, *points]))
    files = [upload(f"{image}.txt", line) for image in "abc"]
    assert "no_scores" in {notice.code for notice in metrics.evaluate(files, files).notices}


def test_a_crowd_among_the_attributes_is_one():
    box = {"x1": 10, "y1": 20, "x2": 110, "y2": 90}
    labels = [{"category": "cat", "box2d": box, "attributes": {"crowd": each}} for each in (False, True)]
    assert join(upload("t.json", [{"name": "a.jpg", "labels": labels}]), TABLE).objects.crowd.tolist() == [
        False,
        True,
    ]


@pytest.mark.parametrize("count", [5, 17])
def test_a_close_up_keeps_the_confidence_of_each_point(count):
    points = [n for at in range(count) for n in (0.3 + at / 60, 0.7 - at / 30, 0.9)]
    files = [upload(f"{image}.txt", " ".join(map(str, [0, 0.5, 0.5, 0.9, 0.95, *points]))) for image in "abc"]
    assert metrics.read_detections(files).shapes.keypoints.shape == (3, count, 3)


def test_a_namespace_does_not_hide_the_objects():
    box = "<bndbox><xmin>10</xmin><ymin>20</ymin><xmax>110</xmax><ymax>90</ymax></bndbox>"
    text = f'<annotation xmlns="urn:voc"><object><name>cat</name>{box}</object></annotation>'
    assert metrics.evaluate(upload("a.xml", text), TABLE).at().map == 1
