"""What is particular to each format."""

import pytest

from metrics.detection.dataset import ALL_CLASSES
from metrics.messages import InputError
from tests.readers import scene
from tests.readers.loading import join, read_truth
from tests.readers.scene import codes, rows_of, upload, uploads


def only(truth, **options):
    """The truth alone, joined to no detections."""
    return join(truth, [], **options)


def test_voc_parts_are_not_objects():
    hand = "<bndbox><xmin>1</xmin><ymin>1</ymin><xmax>2</xmax><ymax>2</ymax></bndbox>"
    part = f"<part><name>hand</name>{hand}</part>"
    rest = "<difficult>1</difficult><name>man</name>"
    box = "<bndbox><ymax>10.5</ymax><xmin>0</xmin><xmax>10</xmax><ymin>0</ymin></bndbox>"
    dataset = only(
        upload(
            "a.xml",
            f"<annotation><object>{part}{box}{rest}</object></annotation>",
        )
    )
    assert rows_of(dataset, "objects") == [("a", "man", 0, 0, 10, 10.5)]
    assert dataset.objects.difficult.tolist() == [True]


def test_cvat_tracks():
    boxes = "".join(f'<box frame="{n}" outside="{n}" xtl="0" ytl="0" xbr="10" ybr="10"/>' for n in (0, 1))
    meta = "<meta><task><start_frame>0</start_frame><stop_frame>2</stop_frame></task></meta>"
    dataset = only(upload("a.xml", f'<annotations>{meta}<track label="car">{boxes}</track></annotations>'))
    assert rows_of(dataset, "objects") == [("frame_000000", "car", 0, 0, 10, 10)]
    assert len(dataset.images) == 3


def test_rotated_boxes_become_their_enclosing_boxes():
    turned = '<box label="c" xtl="10" ytl="20" xbr="50" ybr="40" rotation="90"/>'
    cvat = f'<annotations><image name="a">{turned}</image></annotations>'
    task = {
        "data": {"image": "a.jpg"},
        "annotations": [{"result": [scene.studio_result("c", (50, 20, 90, 40), rotation=90)]}],
    }
    oriented = "0 0.5 0.1 0.7 0.5 0.5 0.9 0.3 0.5"
    for source, box in (
        (upload("a.xml", cvat), (20, 10, 40, 50)),
        (upload("a.json", [task]), (30, 20, 50, 60)),
        (upload("a.txt", oriented), (0.3, 0.1, 0.7, 0.9)),
    ):
        dataset = only(source)
        assert rows_of(dataset, "objects")[0][2:] == box
        assert "rotated_boxes" in codes(dataset)


def test_labelme_groups_circles_and_ignored_regions():
    shapes = [
        {"label": "a", "points": [[10, 10], [0, 0]], "shape_type": "rectangle"},
        {"label": "b", "points": [[20, 20], [25, 22], [21, 25]], "group_id": 0},
        {"label": "b", "points": [[28, 28], [30, 29], [29, 30]], "group_id": 0},
        {"label": "c", "points": [[50, 50], [53, 54]], "shape_type": "circle", "group_id": 0},
        {"label": "__ignore__", "points": [[70, 70], [80, 80]], "shape_type": "rectangle"},
        {"label": "d", "points": [[1, 1]], "shape_type": "point"},
    ]
    dataset = only(upload("x.json", {"shapes": shapes}))
    assert [row[1:] for row in rows_of(dataset, "objects")] == [
        (None, 70, 70, 80, 80),
        ("a", 0, 0, 10, 10),
        ("b", 20, 20, 30, 30),
        ("c", 45, 45, 55, 55),
    ]
    assert "shapes_skipped" in codes(dataset)


def test_label_studio_takes_the_last_annotation_that_is_not_cancelled():
    made = [
        {"result": [scene.studio_result(label, (0, 0, 40, 20))], "was_cancelled": label == "c"}
        for label in "abc"
    ]
    tasks = [
        {"data": {"image": "a.jpg"}, "annotations": made},
        {"data": {"image": "b.jpg"}, "annotations": []},
    ]
    dataset = only(upload("export.json", tasks))
    assert rows_of(dataset, "objects") == [("a", "b", 0, 0, 40, 20)]
    assert dataset.images == ("a.jpg",)
    assert {"several_annotations", "tasks_unlabelled"} <= codes(dataset)


def test_label_studio_s_minimal_export():
    region = scene.studio_result("cat", (0, 0, 40, 20))
    task = {"image": "/data/local-files/?d=my%20set/a.jpg", "id": 1, "label": [region.pop("value") | region]}
    assert rows_of(only(upload("min.json", [task])), "objects") == [("a", "cat", 0, 0, 40, 20)]


def test_kitti_dont_care_and_open_images_groups_are_crowds():
    kitti = only(
        upload(
            "0.txt",
            "Car 0 0 1 5 6 70 80 1 1 1 1 1 1 1\nDontCare -1 -1 -10 9 9 30 30 -1 -1 -1 -1000 -1000 -1000 -10",
        )
    )
    assert (kitti.classes, kitti.objects.label.tolist()) == (("Car",), [0, ALL_CLASSES])
    groups = only(
        upload(
            "t.csv",
            "ImageID,LabelName,XMin,XMax,YMin,YMax,IsGroupOf\na,/m/1,.1,.2,.3,.4,-1\na,/m/1,.1,.2,.3,.4,1",
        )
    )
    assert kitti.objects.crowd.tolist() == groups.objects.crowd.tolist() == [False, True]


@pytest.mark.parametrize(
    "tail",
    ["0.45 0.45 2 0.55 0.55 1", "0.45 0.45 0.9 0.55 0.55 0.8 0.9 0.9 0.01", "0.45 0.45 0.55 0.55 0.5 0.42"],
)
def test_yolo_keypoints_are_not_a_polygon(tail):
    assert rows_of(only(upload("a.txt", f"0 0.5 0.5 0.2 0.2 {tail}")), "objects") == [
        ("a", "0", 0.4, 0.4, 0.6, 0.6)
    ]


def test_yolo_track_ids_are_not_coordinates():
    dataset = join(upload("a.txt", "0 0.5 0.5 0.2 0.2"), upload("a.txt", "0 0.5 0.5 0.2 0.2 0.9 7"))
    assert rows_of(dataset, "predictions") == [("a", "0", 0.4, 0.4, 0.6, 0.6, 0.9)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("data.yaml", "names:\n  0: no\n  1: '007'\n"),
        ("data.yml", "names: [no, 007]"),
        ("obj.names", "no\r\n007\r\n\r\n"),
        ("ids.txt", "0: no\n1: 007"),
        ("map.pbtxt", "item { id: 0 name: 'no' }\nitem { name: \"007\" id: 1 }"),
        ("config.json", '{"id2label": {"0": "no", "1": "007"}}'),
    ],
)
def test_names_files(name, content):
    assert only(upload("a.txt", "1 .5 .5 .1 .1"), truth_class_names=upload(name, content)).classes == (
        "no",
        "007",
    )


def test_a_class_beyond_the_names_is_refused_with_its_line():
    with pytest.raises(InputError, match=r"a\.txt, line 2: Class 5 has no name"):
        read_truth(uploads({"a.txt": "0 .5 .5 .1 .1\n5 .5 .5 .1 .1", "classes.txt": "cat\ndog"}))


def test_a_blank_line_among_names_is_not_guessed_at():
    with pytest.raises(InputError, match=r"classes\.txt, line 2: A blank line"):
        read_truth(uploads({"a.txt": "2 .5 .5 .1 .1", "classes.txt": "cat\n\ndog\nbird"}))


def test_records_under_one_key():
    wrapped = upload("d.json", {"predictions": scene.annotations(scene.DETECTIONS)})
    assert rows_of(join(uploads(scene.TRUTHS["coco"]), wrapped), "predictions") == sorted(scene.DETECTIONS)
