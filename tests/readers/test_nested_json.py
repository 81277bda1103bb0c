"""JSON that wraps its boxes, for a scene of a cat, a dog and an image without objects."""

import pytest

from metrics import InputError
from metrics.options import Options
from metrics.project.loader import load_project
from tests.readers.loading import join
from tests.readers.scene import codes, rows_of, upload

SCENE = {"a": [("cat", 10, 20, 110, 90)], "b": [("dog", 200, 50, 300, 150)], "c": []}
EXPECTED = [(image, *box) for image, boxes in SCENE.items() for box in boxes]
TABLE = "image,label,x1,y1,x2,y2,width,height\na.jpg,cat,10,20,110,90,400,200\n"
TABLE += "b.jpg,dog,200,50,300,150,400,200\nc.jpg,,,,,,400,200"
SIZE = {"width": 400, "height": 200}


def fractions(x1, y1, x2, y2):
    return [x1 / 400, y1 / 200, (x2 - x1) / 400, (y2 - y1) / 200]


def sides(*box):
    return dict(zip(("Left", "Top", "Width", "Height"), fractions(*box), strict=True))


def centred(x1, y1, x2, y2):
    return {"x": (x1 + x2) / 2, "y": (y1 + y2) / 2, "width": x2 - x1, "height": y2 - y1}


def response(boxes, key="class"):
    return {"image": SIZE, "predictions": [{key: n, "confidence": 0.9, **centred(*b)} for n, *b in boxes]}


def fiftyone(boxes, **more):
    found = [{"_cls": "Detection", "label": n, "bounding_box": fractions(*b), **more} for n, *b in boxes]
    return {"_cls": "Detections", "detections": found}


def boxes_of(dataset, side):
    return [(*row[:2], *(round(n, 6) for n in row[2:6])) for row in rows_of(dataset, side)]


FOR_EACH_IMAGE = {
    "a script": lambda boxes: {"boxes": [{"label": n, "conf": 0.9, "xyxy": b} for n, *b in boxes]},
    "a script's annotations": lambda boxes: {"annotations": [{"name": n, "xyxy": b} for n, *b in boxes]},
    "Roboflow's model_dump": lambda boxes: response(boxes, "class_name"),
    "Roboflow without a size": lambda boxes: {"predictions": response(boxes)["predictions"]},
    "Roboflow's workflow": lambda boxes: {"outputs": [{"model": response(boxes)}], "profiler_trace": []},
    "Rekognition": lambda boxes: {
        "Labels": [
            {"Name": n, "Confidence": 99, "Instances": [{"BoundingBox": sides(*b), "Confidence": 90}]}
            for n, *b in boxes
        ]
    },
    "Custom Vision": lambda boxes: {
        "id": "1",
        "predictions": [{"probability": 0.9, "tagName": n, "boundingBox": sides(*b)} for n, *b in boxes],
    },
}


@pytest.mark.parametrize("write", FOR_EACH_IMAGE.values(), ids=FOR_EACH_IMAGE)
def test_a_file_for_each_image_of_which_one_has_no_boxes(write):
    dataset = join(upload("t.csv", TABLE), [upload(f"{k}.json", write(v)) for k, v in SCENE.items()])
    assert boxes_of(dataset, "predictions") == EXPECTED
    assert "files_unread" not in codes(dataset)


def test_a_file_without_boxes_does_not_speak_for_those_that_cannot_be_read():
    files = [
        upload(f"{k}.json", {"image": SIZE, "predictions": [{"at": 1}] * len(v)}) for k, v in SCENE.items()
    ]
    with pytest.raises(InputError, match="no format that is known"):
        join(upload("t.csv", TABLE), files)


TRUTHS = {
    "Create ML": [
        {"image": f"{k}.jpg", "annotations": [{"label": n, "coordinates": centred(*b)} for n, *b in v]}
        for k, v in SCENE.items()
    ],
    "Detectron2": [
        {"file_name": f"{k}.jpg", "annotations": [{"label": n, "bbox": b, "bbox_mode": 0} for n, *b in v]}
        for k, v in SCENE.items()
    ],
    "FiftyOne's labels": {
        "classes": ["dog", "cat"],
        "labels": {
            k: [{"label": int(n == "cat"), "bounding_box": fractions(*b)} for n, *b in v]
            for k, v in SCENE.items()
        },
    },
}


@pytest.mark.parametrize("content", TRUTHS.values(), ids=TRUTHS)
def test_a_truth_keeps_its_image_without_objects(content):
    dataset = join(
        upload("t.json", content), upload("d.csv", TABLE.replace("c.jpg,,,,,", "c.jpg,cat,1,1,9,9"))
    )
    assert boxes_of(dataset, "objects") == EXPECTED
    assert len(rows_of(dataset, "predictions")) == 3


def samples(**fields):
    found = [
        {"filepath": f"data/{k}.jpg", "metadata": SIZE}
        | {f: fiftyone(v, **more) for f, more in fields.items()}
        for k, v in SCENE.items()
    ]
    return upload("samples.json", {"samples": found})


def test_fiftyone_holds_the_truth_beside_its_models():
    file = samples(old={"confidence": 0.4}, truth={}, new={"confidence": 0.8})
    models = load_project(file, [file], Options()).models
    assert [{row[6] for row in rows_of(each, "predictions")} for each in models.values()] == [{0.4}, {0.8}]
    assert all(boxes_of(each, "objects") == EXPECTED for each in models.values())
    with pytest.raises(InputError, match="several lists of boxes"):
        join(samples(first={}, second={}), file)


@pytest.mark.parametrize("odd", [{"label": "dog", "xyxy": None}, {"label": "dog", "xywh": [1, 2, 3, 4]}])
def test_a_record_without_the_others_box_is_counted(odd):
    truth = [{"image": "a.jpg", "labels": [{"label": "cat", "xyxy": [10, 20, 110, 90]}, odd]}]
    assert "shapes_skipped" in codes(join(upload("t.json", truth), upload("d.csv", TABLE)))


def test_what_pandas_makes_of_ultralytics_records():
    heading = ",name,class,confidence,box.x1,box.y1,box.x2,box.y2\n"
    files = [upload("a.csv", heading + "0,cat,15,0.9,10,20,110,90"), upload("c.csv", '""\n')]
    dataset = join(upload("t.csv", TABLE), files)
    assert boxes_of(dataset, "predictions") == EXPECTED[:1]
    assert "column_preferred" not in codes(dataset)


def found_on(image, **said):
    boxes = [{"name": n, "score": 0.9, "xyxy": b} for n, *b in SCENE[image]]
    return {"image": f"{image}.jpg", **said, "found": [None, *boxes]}


@pytest.mark.parametrize(
    "source",
    [
        upload("all.json", {model: [*map(found_on, SCENE)] for model in ("new", "old")}),
        [upload(f"{model}/{image}.json", found_on(image)) for model in ("new", "old") for image in SCENE],
    ],
)
def test_two_models_stay_apart(source):
    models = load_project(upload("t.csv", TABLE), [source], Options()).models
    assert [boxes_of(each, "predictions") for each in models.values()] == [EXPECTED] * 2


def test_a_box_overrules_what_is_said_of_its_image_also_in_a_large_file():
    found = {
        f"{image}.jpg": found_on(image, label="indoors", conf=0.25, note="x" * 40_000) for image in SCENE
    }
    dataset = join(upload("t.csv", TABLE), upload("d.json", {"version": 1, "results": found}))
    assert rows_of(dataset, "predictions") == [(*row, 0.9) for row in EXPECTED]
