"""The variants of VIA, Darwin, Darknet's log, MMPose, poses, benchmarks' rules and vision-language models."""

import io
import json
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

import metrics
from dashboard.output.photos import open_photo
from metrics.detection.geometry.rle import measure_rles
from metrics.readers.files.photos import PHOTO_FORMATS, photo_size
from metrics.readers.files.sources import open_source
from tests.commands import run
from tests.laws.scenes import write
from tests.readers.loading import NeedsChoice, join, read_detections, read_truth
from tests.readers.scene import as_csv, codes, rows_of, upload, uploads, zipped

CAT = ("a", "cat", 100, 120, 300, 400)
TRUTH = {
    "images": [
        {"id": at, "file_name": f"{name}.jpg", "width": 640, "height": 480} for at, name in enumerate("ab")
    ],
    "categories": [{"id": 1, "name": "cat"}],
    "annotations": [{"image_id": 0, "category_id": 1, "bbox": [100, 120, 200, 280]}],
}


def found(source, **options):
    return [row[:6] for row in rows_of(join(TRUTH, source, **options), "predictions")]


def boxes_of(side):
    return [
        (side.labels[at].title, *row)
        for at, row in zip(side.label, side.numbers.round(3).tolist(), strict=True)
    ]


GEMINI = json.dumps([{"box_2d": [250, 156.25, 2500 / 3, 468.75], "label": "cat"}], indent=1)
FENCED = f"Here they are:\n```json\n{GEMINI}\n```\n"
EXAMPLE = 'Answer as [{"box_2d": [1, 2, 3, 4], "label": "x"}]'
ANSWERS = {
    "text": {"a.txt": FENCED, "b.txt": "There is no cat."},
    "markdown": {"a.md": FENCED, "b.md": "None."},
    "a fence in .json": {"a.json": f"```json\n{GEMINI}\n```", "b.json": "```json\n[]\n```"},
    "bare": {"a.json": GEMINI, "b.json": "[]"},
    "by name": {"all.json": {"a.jpg": FENCED, "b.jpg": []}},
    "lines": {
        "all.jsonl": "\n".join(
            json.dumps({"image": i, "prompt": EXAMPLE, "text": t})
            for i, t in (("b.jpg", ""), ("a.jpg", FENCED))
        )
    },
    "beside the truth": {"all.json": [{"images": ["a.jpg"], "labels": EXAMPLE, "response": FENCED}]},
    "a table": {"all.csv": as_csv(["image", "response"], [("b.jpg", "None."), ("a.jpg", FENCED)])},
    "a response": {"a.json": {"candidates": [{"content": {"role": "model", "parts": [{"text": FENCED}]}}]}},
    "pasted from a chat": {"a.txt": FENCED.replace("  ", "\xa0 ")},
    "cut short": {"a.txt": GEMINI[:-2] + ', {"box_2d": [1, 2'},
    "after thinking": {"a.txt": f"<think>{EXAMPLE}</think>{FENCED}"},
}


@pytest.mark.parametrize("files", ANSWERS.values(), ids=ANSWERS)
def test_an_answer_however_it_was_saved(files):
    assert found(zipped(files)) == [CAT]


@pytest.mark.parametrize(
    ("scale", "box"),
    [
        ("1000", [156.25, 250, 468.75, 2500 / 3]),
        ("qwen2.5", [100.625, 119, 301.875, 1190 / 3]),
        ("pixels", CAT[2:]),
    ],
)
def test_each_of_qwen_s_scales(scale, box):
    answer = upload("a.json", [{"bbox_2d": box, "label": "cat"}])
    assert found(answer, box_scale=scale) == [CAT]
    if scale == "1000":
        assert found(answer) == [CAT] and "scale_inferred" in codes(join(TRUTH, answer))


@pytest.mark.parametrize("box", [[110, 130, 290, 380], [600, 5, 630, 30]], ids=["two fit", "none fits"])
def test_qwen_s_scale_is_a_question_where_the_data_do_not_settle_it(box):
    with pytest.raises(NeedsChoice, match=r"--box-scale qwen2.5"):
        found(upload("a.json", [{"bbox_2d": box, "label": "cat"}]))


def test_box_2d_with_x_first_is_a_question():
    answer = upload("a.json", [{"box_2d": [156.25, 250, 468.75, 2500 / 3], "label": "cat"}])
    with pytest.raises(NeedsChoice, match="--box-format xyxy"):
        found(answer)
    assert found(answer, box_format="xyxy") == [CAT]


def test_without_scores_the_command_and_the_report_lead_with_f1(tmp_path):
    files = write(tmp_path, {"t.json": TRUTH}), write(tmp_path, {"a.txt": FENCED})
    out = run("evaluate", *files)[1]
    assert "F1" in out and "mAP" not in out
    assert run("report", *files, "--output", tmp_path / "a.html")[0] == 0
    report = (tmp_path / "a.html").read_text(encoding="utf-8").partition("<table")[2]
    assert report.index("F1") < report.index("mAP")


SHAPES = [
    {"name": "rect", "x": 1, "y": 2, "width": 3, "height": 4},
    {"name": "circle", "cx": 9, "cy": 9, "r": 2},
    {"name": "ellipse", "cx": 9, "cy": 9, "rx": 4, "ry": 2, "theta": np.pi / 2},
    {"name": "point", "cx": 1, "cy": 1},
]


def via(kind, said):
    regions = [{"shape_attributes": each, "region_attributes": said} for each in SHAPES]
    image = {"filename": "a.jpg", "size": 9, "regions": regions, "file_attributes": {}}
    head = (
        "filename,file_size,file_attributes,region_count,region_id,region_shape_attributes,region_attributes"
    )
    rows = [("b.jpg", 9, "{}", 0, 0, "{}", "{}")]
    rows += [("a.jpg", 9, "{}", 4, at, json.dumps(each), json.dumps(said)) for at, each in enumerate(SHAPES)]
    return {
        "1": upload("a.json", {"a.jpg9": image | {"regions": dict(enumerate(regions))}}),
        "project": upload("a.json", {"_via_settings": {}, "_via_img_metadata": {"a.jpg9": image}}),
        "csv": upload("a.csv", as_csv(head.split(","), rows)),
        "upper case": upload("a.csv", as_csv(head.upper().split(","), rows)),
        "csv 1": upload("a.csv", as_csv(f"#{head}".split(","), rows)),
    }[kind]


@pytest.mark.parametrize("kind", ["1", "project", "csv", "csv 1", "upper case"])
@pytest.mark.parametrize(
    ("said", "name"), [({}, "object"), ({"pet": {"cat": True}}, "cat"), ({"class": "cat", "age": "3"}, "cat")]
)
def test_via(kind, said, name):
    assert boxes_of(read_truth(via(kind, said))) == [
        (name, 1, 2, 4, 6),
        (name, 7, 7, 11, 11),
        (name, 7, 5, 11, 13),
    ]


def test_which_of_via_s_attributes_is_the_class_is_a_question():
    file = via("project", {"pet": "cat", "mood": "calm"})
    with pytest.raises(NeedsChoice, match="label=mood; --truth-columns label=pet"):
        read_truth(file)
    assert boxes_of(read_truth(file, columns={"label": "pet"}))[0][0] == "cat"


@pytest.mark.parametrize("said", [{"track": "7"}, {"count": 2}, {"object": "car_12"}])
def test_via_s_only_attribute_is_a_question_where_it_looks_like_an_id(said):
    ((name, value),), file = said.items(), via("project", said)
    with pytest.raises(NeedsChoice, match="ids or counts") as asked:
        read_truth(file)
    answers = [each.changes["truth_columns"] for each in asked.value.repairs]
    assert answers == [{"label": name}, {"label": ""}]
    assert [boxes_of(read_truth(file, columns=each))[0][0] for each in answers] == [str(value), "object"]
    assert boxes_of(read_truth(via("project", {"class_id": value})))[0][0] == str(value)


def test_mot_files_of_different_sequences_are_refused_as_such():
    truth = uploads({f"{name}/gt/gt.txt": "1,1,0,0,40,99,1,1,1" for name in ("Campus", "Street")})
    with pytest.raises(metrics.InputError, match=r"sequences .* It has Park; the truth has Campus, Street"):
        join(truth, upload("Park.txt", "1,-1,0,0,40,99,0.9"))


def test_darwin_s_polygons_folders_videos_and_first_version():
    path = [{"x": 1, "y": 2}, {"x": 9, "y": 2}, {"x": 5, "y": 7}]
    cat = {"name": "cat", "polygon": {"paths": [path]}}
    files = {
        "1.json": {
            "item": {"name": "a.jpg", "path": "/day"},
            "annotations": [cat, {"name": "wet", "tag": {}}],
        },
        "2.json": {
            "dataset": "d",
            "image": {"filename": "a.jpg", "path": "/night"},
            "annotations": [cat | {"polygon": {"path": path}}],
        },
        "3.json": {
            "item": {"name": "v.mp4", "slots": [{"frame_count": 2}]},
            "annotations": [{"name": "cat", "frames": {"1": cat}}],
        },
    }
    truth = read_truth(uploads(files))
    assert [truth.images[at].name for at in truth.image] == ["day/a.jpg", "night/a.jpg", "v.mp4/1"]
    assert boxes_of(truth) == [("cat", 1, 2, 9, 7)] * 3 and len(truth.images) == 4


def test_darknet_s_log_with_its_preamble_and_a_box_s_second_class():
    log = (
        " layer   filters  size/strd(dil)      input                output\n"
        "   0 conv     32       3 x 3/ 1    416 x 416 x   3 ->  416 x 416 x  32 0.299 BF\n"
        "Enter Image Path:  Detection layer: 139 - type = 28 \n"
        "C:\\my photos\\a.jpg: Predicted in 21.0 milli-seconds.\n"
        "traffic light: 76%\t(left_x:   -4   top_y:   50   width:  120   height:   64)\ncat: 30%\n"
        "Enter Image Path: b.jpg: Predicted in 21.0 milli-seconds.\nEnter Image Path: "
    )
    model = read_detections(upload("result.log", log))
    assert boxes_of(model) == [(name, -4, 50, 120, 64) for name in ("traffic light", "cat")]
    assert model.score.tolist() == [0.76, 0.3] and len(model.images) == 2
    with pytest.raises(metrics.InputError, match="-ext_output"):
        read_detections(upload("result.txt", "a.jpg: Predicted in 0.1 seconds.\ncat: 30%\n"))


def test_crowdhuman_s_other_boxes():
    person = {"tag": "person", "fbox": [0, 0, 9, 30], "vbox": [0, 0, 9, 20], "hbox": [0, 0, 9, 9]}
    file = upload("a.odgt", json.dumps({"ID": "a", "gtboxes": [person | {"head_attr": {"ignore": 1}}]}))
    sides = [read_truth(file, columns={"bbox": kind}) for kind in ("fbox", "vbox", "hbox")]
    assert [(each.numbers[0, 3], each.crowd[0]) for each in sides] == [(30, False), (20, False), (9, True)]


def test_mmpose_s_demos_and_videos():
    person = {
        "keypoints": [[1, 2], [5, 9]],
        "keypoint_scores": [0.5, 1],
        "bbox": [[0, 0, 6, 9]],
        "bbox_score": 0.7,
    }
    files = {
        "results_a.json": {"meta_info": {}, "instance_info": [person]},
        "v.json": [{"frame_id": 3, "instances": [person]}],
    }
    model = read_detections(uploads(files))
    assert [each.name for each in model.images] == ["a.json", "v/3"]
    assert model.shapes.keypoints.tolist() == [[[1, 2, 0.5], [5, 9, 1]]] * 2


def pose(*names):
    points = [{"label": n, "shape_type": "point", "points": [[ord(n), 1]], "group_id": 0} for n in names]
    return {
        "shapes": [
            *points,
            {"label": "cat", "shape_type": "rectangle", "points": [[0, 0], [200, 9]], "group_id": 0},
        ]
    }


def test_the_order_of_named_keypoints():
    def xs(files):
        points = read_truth(uploads(files)).shapes.keypoints
        return points if points is None else points[..., 0].tolist()

    assert xs({"1.json": pose("c", "b"), "2.json": pose("c", "a", "b")}) == [[99, 0, 98], [99, 97, 98]]
    mixed = {"1.json": pose("a", "b"), "2.json": pose("b", "a")}
    assert xs(mixed) is None
    assert xs(mixed | {"pose.yaml": "has_visible: true\nclasses:\n  cat: [b, a]"}) == [[98, 97]] * 2


def test_roboflow_may_leave_out_the_last_keypoint_everywhere():
    truth = TRUTH | {"annotations": [TRUTH["annotations"][0] | {"keypoints": [150, 150, 2, 0, 0, 0]}]}
    nose = {"x": 150, "y": 150, "confidence": 0.9, "class_id": 0}
    box = {
        "x": 200,
        "y": 260,
        "width": 200,
        "height": 280,
        "confidence": 0.9,
        "class": "cat",
        "keypoints": [nose],
    }
    assert (
        metrics.evaluate(truth, upload("a.json", {"predictions": [box]}), geometry="keypoints").at().map == 1
    )


@pytest.mark.parametrize("value", ["left", {"x": 1}, True])
def test_a_keypoint_that_is_not_a_number(value):
    record = TRUTH["annotations"][0] | {"keypoints": [1, value, 2]}
    for source in ([record], upload("a.csv", as_csv([*record, "image"], [[*record.values(), "a"]]))):
        with pytest.raises(
            metrics.InputError, match=r"(record 1|row 2): “keypoints” is .* not a finite number"
        ):
            read_detections(source)


def test_a_second_detection_on_a_distractor_is_false_and_so_is_one_on_a_pedestrian_marked_0():
    truth = upload("gt.txt", "1,1,0,0,40,99,1,1,1\n1,2,200,0,40,99,0,7,1\n1,3,400,0,40,99,0,1,1")
    model = upload("det.txt", "\n".join(f"1,-1,{x},0,40,99,0.9" for x in (0, 200, 201, 400)))
    counts = metrics.evaluate(truth, model).at().counts
    assert (counts.tp, counts.fp, counts.fn) == (1, 2, 0)


def test_mot_s_vehicles_are_a_question_where_no_name_gives_the_benchmark():
    sides = (
        upload("gt.txt", "1,1,0,0,40,99,1,1,1\n1,2,200,0,40,99,0,6,1"),
        upload("det.txt", "1,-1,200,0,40,99,0.9"),
    )
    with pytest.raises(NeedsChoice, match="--truth-format mot; --truth-format mot20"):
        join(*sides)
    assert [len(join(*sides, truth_format=each).predictions) for each in ("mot", "mot20")] == [1, 0]


def test_visdrone_s_regions_count_together_and_at_any_iou():
    truth = upload(
        "a.txt",
        "100,100,30,100,0,0,0,0\n130,100,30,100,0,0,0,0\n100,100,100,100,1,4,0,0\n300,9,50,50,1,4,0,0",
    )
    model = upload(
        "a.txt", "100,100,100,100,0.9,1,-1,-1\n130,100,100,100,0.9,4,-1,-1\n300,9,50,50,0.9,4,-1,-1"
    )
    counts = metrics.evaluate(truth, model).at(iou=0.9).counts
    assert (counts.tp, counts.fp, counts.fn) == (1, 1, 0)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (
            {"best.pt": zipped({"best/data.pkl": "x", "best/version": "3"}).data},
            "weights.*Run the model first",
        ),
        ({"best.onnx": b"\0", "last.onnx": b"\0"}, "weights.*save_txt"),
        ({"clip.mp4": b"\0\0\0 ftyp"}, "video.*Run the model first"),
        ({"results.csv": "epoch,train/box_loss\n1,0.9"}, "log of training"),
        ({"classes.txt": "cat\ndog"}, "lists class names"),
        ({"a.json": "version https://git-lfs.github.com/spec/v1\nsize 9"}, "Git LFS"),
        ({"a.json": "<!DOCTYPE html><html></html>"}, "web page"),
        (
            {"a.json": {"images": 1, "annotation": 2}},
            "Its keys are images, annotation. The nearest is COCO JSON: [^;]*$",
        ),
    ],
)
def test_a_refusal_names_the_likely_cause(files, cause):
    with pytest.raises(metrics.InputError, match=cause):
        read_detections(uploads(files))


@pytest.mark.parametrize("kind", PHOTO_FORMATS)
def test_every_photo_that_is_measured_is_shown(kind):
    Image.new("RGB", (40, 30)).save(data := io.BytesIO(), kind)
    (photo,) = open_source(upload("a.jpg", data.getvalue())).photos
    assert photo_size(photo) == open_photo(data.getvalue()).size == (40, 30)


def test_ultralytics_masks_lose_exactly_their_padding():
    """500×333 becomes 640×426 inside 640×448, so the photo is rows 11 to 436."""
    masks, wanted = np.zeros((2, 448, 640)), np.zeros((2, 333, 500), dtype=bool)
    masks[0, 11:13], masks[1, 435:437] = 1, 1
    wanted[0, :2] = wanted[1, -2:] = True
    boxes = SimpleNamespace(
        xyxy=np.array([[0, 0, 500, 333.0]] * 2), conf=np.array([0.9, 0.8]), cls=np.zeros(2)
    )
    result = SimpleNamespace(
        orig_shape=(333, 500), names={0: "a"}, path="", boxes=boxes, masks=SimpleNamespace(data=masks)
    )
    assert metrics.evaluate([{"masks": wanted, "labels": [0, 0]}], [result], geometry="mask").coco["AP"] == 1


@pytest.mark.parametrize("prefix", ["", "0a1b2c3d-"])
@pytest.mark.parametrize("name", ["%C3%A9", "é"])
def test_names_with_percent_codes_join_and_stay_as_written(prefix, name):
    truth = zipped({f"{prefix}{each}.txt": "cat 1 1 9 9" for each in ("%C3%A9", "b")})
    rows = [(f"{each}.jpg", "cat", 1, 1, 9, 9, 0.9) for each in (name, "b")]
    model = upload("p.csv", as_csv(["image", "label", "x1", "y1", "x2", "y2", "score"], rows))
    assert len(join(truth, model, truth_box_format="xyxy").images) == 2


MOT_ROW = "1,-1,-12.125,187.466,79.5,209.5,0.9,-1,-1,-1\n"
MOT_FORMS = {
    "a title": f"Detections of 2024,,,,,,,,,\n,,,,,,,,,\n{MOT_ROW}",
    "sep=": f"sep=,\n{MOT_ROW}",
    "minus signs": MOT_ROW.replace("-", "−"),
    "full-width digits": MOT_ROW.replace("187.466", "１８７．４６６"),
}


@pytest.mark.parametrize("form", MOT_FORMS)
def test_mot_rows_as_a_spreadsheet_saves_them(form):
    side = read_detections(upload("det.csv", MOT_FORMS[form]))
    assert boxes_of(side) == [("pedestrian", -12.125, 187.466, 79.5, 209.5)]


@pytest.mark.parametrize(
    ("cell", "count"),
    [("{} 100 120 200 280 1", 1), ("1 {} 100 120 200 280", 2), ("{} 100 120 200 280", 6)],
    ids=["class last", "class first", "no class"],
)
def test_the_orders_of_a_prediction_string(cell, count):
    cells = " ".join(cell.format(0.9 - at / 10) for at in range(count))
    side = read_detections(upload("submission.csv", f"Image_ID,PredictionString\n7.0,{cells}\n8.0,\n"))
    assert side.numbers.tolist() == [[100, 120, 200, 280]] * count and side.score[0] == 0.9
    assert [each.title for each in side.images] == ["7", "8"]


def test_a_closed_polyline_of_via_is_an_outline_and_an_open_one_of_its_class_is_a_question():
    shapes = [
        {"name": "polyline", "all_points_x": xs, "all_points_y": [10, 10, 60, 60, 12]}
        for xs in ([10, 90, 90, 10, 11], [10, 30, 50, 70, 90])
    ]

    def truth(*names):
        regions = [
            {"shape_attributes": each, "region_attributes": {"name": name}}
            for each, name in zip(shapes, names, strict=True)
        ]
        return upload("a.json", {"a": {"filename": "a.jpg", "regions": regions, "file_attributes": {}}})

    cat = ("cat", 10, 10, 90, 60)
    assert boxes_of(read_truth(truth("cat", "lane"))) == [cat]
    with pytest.raises(NeedsChoice, match="--truth-format via-outlines; --truth-format via"):
        read_truth(truth("cat", "cat"))
    assert boxes_of(read_truth(truth("cat", "cat"), format="via")) == [cat]
    assert boxes_of(read_truth(truth("cat", "cat"), format="via-outlines")) == [cat, cat]


def test_darwin_s_brush_masks_come_from_its_raster_layer():
    def document(*runs):
        layer = {"dense_rle": runs, "mask_annotation_ids_mapping": {"x": 1, "y": 2, "erased": 3}}
        masks = [{"id": id, "name": id, "mask": {}} for id in ("x", "y", "erased")]
        item = {"name": "", "slots": [{"width": 4, "height": 3}]}
        text = json.dumps({"item": item, "annotations": [*masks, {"name": "layer", "raster_layer": layer}]})
        return upload("a.json", text)

    truth = document(0, 1, 1, 2, 0, 2, 1, 1, 0, 5, 2, 1)
    assert boxes_of(read_truth(truth)) == [("x", 1, 0, 3, 2), ("y", 3, 2, 4, 3)]
    assert measure_rles(read_truth(truth).shapes.masks)[:, 2].tolist() == [3, 1]
    with pytest.raises(metrics.InputError, match="runs do not add up"):
        read_truth(document(0, 1, 1, 10**12))


def test_a_truth_that_kept_a_model_s_scores_can_judge_a_model_without_any():
    heading = ["image", "label", "x1", "y1", "x2", "y2"]
    truth = upload("t.csv", as_csv([*heading, "score"], [(*CAT, 0.8), ("b", *CAT[1:], 0.7)]))
    model = upload("p.csv", as_csv(heading, [CAT]))
    with pytest.raises(NeedsChoice, match=r"look swapped.*--truth-format table"):
        join(truth, model)
    assert metrics.evaluate(truth, model, truth_format="table").at().counts.recall == 0.5


def test_no_box_of_darknet_s_log_is_passed_over():
    def log(*starts):
        lines = (f"{each}\t(left_x:  438   top_y:  -25   width:   20   height:   24)\n" for each in starts)
        return upload("result.txt", "a.jpg: Predicted in 61.628000 milli-seconds.\n" + "".join(lines))

    side = read_detections(log("person: 89%", "car:    80%", "sign: stop: 62.5%"))
    assert [row[0] for row in boxes_of(side)] == ["person", "car", "sign: stop"]
    assert side.score.tolist() == [0.89, 0.8, 0.625]
    with pytest.raises(metrics.InputError, match="line 3: The box has no"):
        read_detections(log("person: 89%", "car"))
