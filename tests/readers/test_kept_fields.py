"""Shapes, ids and other fields are kept, and a field that changes a box is never passed over."""

import io
import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pycocotools import mask as coco_masks

import metrics
from metrics.detection.geometry.rle import rle_boxes, rle_of
from metrics.messages import as_keyword_text, option_wording
from tests.readers.loading import NeedsChoice, Upload, join, read_detections, read_truth
from tests.readers.scene import codes, upload, uploads, zipped
from tests.readers.test_claims import COCO, CORNERS, SUMMARY

RECORD = {"image_id": 1, "category_id": 1, "bbox": [10, 20, 100, 70], "score": 0.9}
NOTHING = upload("none.json", [])


def test_coco_keeps_ids_shapes_and_metadata():
    polygon = [[10, 20, 110, 20, 60, 90]]
    annotation = {"id": 41, "segmentation": polygon, "keypoints": [5, 6, 2], "attributes": {"occluded": True}}
    truth = {
        "images": [COCO["images"][0] | {"weather": "rain"}],
        "categories": [{"id": 1, "name": "cat", "frequency": "r"}],
        "annotations": [COCO["annotations"][0] | annotation],
    }
    dataset = join(truth, [RECORD | {"track": 3}], metadata=upload("m.csv", "image,hour\n1.jpg,23\n9.jpg,4"))
    objects = dataset.objects
    assert {name: values.tolist() for name, values in objects.fields.items()} == {
        "id": [41],
        "occluded": [True],
    }
    assert objects.shapes.mask(0) == polygon and objects.shapes.keypoints.tolist() == [[[5, 6, 2]]]
    assert {name: values[0] for name, values in dataset.image_fields.items()} == {
        "weather": "rain",
        "hour": 23,
    }
    assert (dataset.class_fields["frequency"][0], dataset.predictions.fields["track"][0]) == ("r", 3)
    assert "metadata_unjoined" in codes(dataset)


def test_a_table_s_other_columns_describe_the_image_or_the_object():
    rows = "image,label,x1,y1,x2,y2,camera,occluded\n"
    rows += "a,cat,0,0,9,9,front,0\na,cat,9,9,20,20,front,1\nb,,,,,,rear,"
    dataset = join(upload("t.csv", rows), NOTHING)
    assert dataset.image_fields["camera"].tolist() == ["front", "rear"]
    assert {name: values.tolist() for name, values in dataset.objects.fields.items()} == {"occluded": [0, 1]}


def test_yolo_s_shapes_become_pixels():
    shapes = {
        kind: join(COCO, upload("1.txt", line), format=f"yolo-{kind}").predictions.shapes
        for kind, line in {
            "segment": "1 0.1 0.1 0.5 0.1 0.3 0.5 0.9",
            "obb": "1 0.5 0.1 0.7 0.5 0.5 0.9 0.3 0.5 0.9",
            "pose": "1 0.5 0.5 0.2 0.2 0.5 0.5 0.8 0.9",
        }.items()
    }
    assert shapes["segment"].mask(0) == [[40, 20, 200, 20, 120, 100]]
    assert shapes["obb"].quads.tolist() == [[[200, 20], [280, 100], [200, 180], [120, 100]]]
    assert shapes["pose"].keypoints.tolist() == [[[200, 100, 0.8]]]


def test_ultralytics_outlines_and_keypoints_are_kept():
    more = {"segments": {"x": [1, 5, 3], "y": [1, 1, 4]}, "keypoints": {"x": [2], "y": [3], "visible": [0.5]}}
    shapes = read_detections(upload("1.json", [SUMMARY | more])).shapes
    assert (shapes.mask(0), shapes.keypoints.tolist()) == ([[1, 1, 5, 1, 3, 4]], [[[2, 3, 0.5]]])


QUARTER_TURNS = {
    "a.xml": f"<annotation><object><name>cat</name>{CORNERS}<attributes><attribute><name>rotation</name>"
    "<value>90</value></attribute></attributes></object></annotation>",
    "degrees.csv": "image,label,cx,cy,w,h,angle_deg\na,cat,60,55,100,70,90",
    "corners.csv": "image,label,x1,y1,x2,y2,x3,y3,x4,y4\na,cat,95,5,95,105,25,105,25,5",
}


@pytest.mark.parametrize("name", QUARTER_TURNS)
def test_a_rotation_is_used(name):
    objects = join(upload(name, QUARTER_TURNS[name]), NOTHING).objects
    assert objects.corners.round(9).tolist() == [[25, 5, 95, 105]]
    assert objects.shapes.quads.round(9).tolist() == [[[95, 5], [95, 105], [25, 105], [25, 5]]]


@pytest.mark.parametrize(
    "source",
    [
        upload("1.csv", "label,cx,cy,w,h,angle\ncat,60,55,100,70,90"),
        upload("a.json", [RECORD | {"angle": 90}]),
        upload("a.json", [RECORD | {"bbox": [60, 55, 100, 70, 90]}]),
    ],
)
def test_an_angle_of_unknown_unit_is_a_question(source):
    with pytest.raises(NeedsChoice, match="--angles radians; --angles degrees"):
        join(COCO, source)
    assert join(COCO, source, angles="degrees").predictions.corners.round(9).tolist() == [[25, 5, 95, 105]]


def test_masks_without_boxes_get_pycocotools_boxes_and_a_broken_one_its_record():
    random = np.random.default_rng(0)
    pixels = [random.random((9, 7)) < share for share in (0, 0.02, 0.05, 0.3, 0.9, 1) for _ in range(20)]
    packed = [coco_masks.encode(np.asfortranarray(each, dtype=np.uint8)) for each in pixels]
    expected = coco_masks.toBbox(packed)
    expected[:, 2:] += expected[:, :2]
    rles = [each | {"counts": each["counts"].decode()} for each in packed]
    for form in (rles, [rle_of(each, 0, 0, 7, 9) for each in pixels]):
        assert rle_boxes(form).tolist() == expected.tolist()
    records = [{"image_id": 1, "category_id": 1, "segmentation": each, "score": 0.5} for each in rles[-2:]]
    assert read_detections(records).numbers.tolist() == [[0, 0, 7, 9]] * 2
    records[1]["segmentation"] = {"size": [9, 7], "counts": "0Z"}
    with pytest.raises(metrics.InputError, match="record 2: Its mask is broken"):
        read_detections(records)


def test_cvat_masks_and_skeletons_are_kept():
    image = '<annotations><image name="a.jpg" width="4" height="3">{}</image></annotations>'
    masked = read_truth(
        upload("a.xml", image.format('<mask label="a" rle="1, 2, 1" left="1" top="1" width="2" height="2"/>'))
    )
    decoded = coco_masks.decode(coco_masks.frPyObjects(masked.shapes.mask(0), 3, 4))
    assert decoded.tolist() == [[0, 0, 0, 0], [0, 0, 1, 0], [0, 1, 0, 0]]
    joints = '<points label="1" points="1,1"/><points label="2" points="3,2" occluded="1"/>'
    joints += '<points label="3" points="0,0" outside="1"/>'
    posed = read_truth(upload("a.xml", image.format(f'<skeleton label="a">{joints}</skeleton>')))
    assert posed.shapes.keypoints.tolist() == [[[1, 1, 2], [3, 2, 1], [0, 0, 0]]]


def test_a_large_results_list_reads_the_same_whatever_its_records_add():
    records = [RECORD | {"score": at / 1e4, "name": f"box {at}"} for at in range(9000)]
    records[4000] = records[4000] | {"extra": [{"a": 1}, {"b": 2}], "image_id": "1"}
    found = read_detections(upload("big.json", json.dumps(records)))
    assert found.score.tolist() == [each["score"] for each in records] and len(found.images) == 1
    assert found.fields["name"][8999] == "box 8999" and found.fields["extra"][4000] == [{"a": 1}, {"b": 2}]


def test_a_large_csv_keeps_text_as_text_and_names_a_bad_row():
    rows = [f"{at % 7:03d},1.10,{at % 50}.5,0,99,99,0.{at}" for at in range(1, 50_000)]
    found = read_detections(upload("big.csv", "\n".join(["image,label,x1,y1,x2,y2,score", *rows])))
    assert (found.images[0].name, found.labels[0].name, found.numbers[0, 0], len(found)) == (
        "001",
        "1.10",
        1.5,
        49_999,
    )
    rows[40_000] = "001,cat,ten,0,9,9,0.5"
    with pytest.raises(metrics.InputError, match=r"row 40002.*“ten”"):
        read_detections(upload("big.csv", "\n".join(["image,label,x1,y1,x2,y2,score", *rows])))


def parquet(**columns):
    pq.write_table(pa.table(columns), sink := io.BytesIO())
    return sink.getvalue()


def test_partition_columns_belong_to_the_table():
    part = parquet(image=["1.jpg"], x1=[10], y1=[20], x2=[110], y2=[90])
    found = read_detections(
        uploads({f"out/label={name}/part-0.parquet": part for name in ("cat", "fire%20door")})
    )
    assert [label.name for label in found.labels] == ["cat", "fire door"]


def test_a_hugging_face_parquet_file_is_read_without_its_photos():
    image, objects = (
        [{"bytes": b"\xff" * 99, "path": "1.jpg"}],
        [{"bbox": [[10, 20, 100, 70]], "category": [1]}],
    )
    dataset = join(
        upload("train.parquet", parquet(image=image, objects=objects)),
        upload("1.txt", "1 10 20 110 90"),
        box_format="xyxy",
    )
    assert dataset.objects.corners.tolist() == [[10, 20, 110, 90]]


def test_a_small_parquet_file_that_unpacks_to_gigabytes_is_refused():
    long = pa.DictionaryArray.from_arrays(np.zeros(50_000, dtype=np.int32), ["x" * 100_000])
    for column in (long, pa.ListArray.from_arrays(np.arange(50_001, dtype=np.int32), long)):
        pq.write_table(
            pa.table({"image": column}),
            sink := io.BytesIO(),
            compression="zstd",
            store_schema=False,
            write_statistics=False,
        )
        with pytest.raises(metrics.InputError, match="unpacks to more than"):
            read_truth(Upload("small.parquet", sink.getvalue()))


@pytest.mark.parametrize(
    ("name", "encoding", "is_guessed"),
    [
        ("行人", "gbk", True),
        ("café", "cp1252", True),
        ("кошка", "cp1251", False),
        ("貓", "big5", False),
        ("ねこ", "shift_jis", False),
    ],
)
def test_an_encoding_is_guessed_with_a_notice_or_stated(name, encoding, is_guessed):
    file = Upload("t.csv", f"image,label,x1,y1,x2,y2\na,{name},0,0,9,9\n".encode(encoding))
    (notice,) = read_truth(file).notices
    assert "--encoding" in notice.message and (name in notice.message) >= is_guessed
    stated = read_truth(file, encoding=encoding)
    assert (stated.labels[0].name, stated.notices) == (name, ())


def test_a_stated_encoding_counts_where_the_bytes_are_valid_utf_8_too():
    file = Upload("t.csv", "image,label,x1,y1,x2,y2\na,猫,0,0,9,9\n".encode("gbk"))
    assert read_truth(file, encoding="gbk").labels[0].name == "猫"


@pytest.mark.parametrize("name", ["a.csv", "a.txt", "a.json"])
def test_a_file_that_ends_in_zero_bytes_is_damaged(name):
    with pytest.raises(metrics.InputError, match="damaged"):
        read_detections(zipped({name: b"cat 0.9 10 20 110 90\n" * 50 + bytes(1000)}), skip_invalid=True)


def test_tiny_coco_boxes_with_an_area_are_pixels():
    tiny = {"bbox": [0.2, 0.2, 1, 1], "area": 1}
    dataset = join(COCO | {"annotations": [COCO["annotations"][0] | tiny]}, [RECORD | tiny])
    assert dataset.objects.corners.tolist() == dataset.predictions.corners.tolist() == [[0.2, 0.2, 1.2, 1.2]]


@pytest.mark.parametrize("kind", [np.float32, np.float16])
def test_a_narrow_float_reaches_its_own_threshold_and_area_zero_means_the_box(kind):
    targets = [{"boxes": [[0, 0, 200, 200]], "labels": [1], "area": [0]}]
    result = metrics.evaluate(
        targets, [{"boxes": [[0, 0, 200, 200]], "labels": [1], "scores": np.array([0.7], kind)}]
    )
    assert result.at(confidence=0.7).counts.tp == 1 and result.coco["APl"] == pytest.approx(1)


def test_one_loader_serves_python_as_it_does_the_command():
    table = upload("table.csv", 'image,label,bbox,score\n1.jpg,cat,"[10,20,110,90]",0.9')
    both = metrics.compare(COCO, {"coco": [RECORD], "table": table}, box_format="xyxy")
    assert [each.at().map for each in both.models.values()] == [pytest.approx(1)] * 2


def test_a_remedy_is_worded_for_where_it_is_shown():
    from dashboard.output.option_titles import as_control_text

    with pytest.raises(NeedsChoice) as refusal:
        join(COCO, [RECORD | {"angle": 1}])
    assert "--angles radians" in str(refusal.value)
    for wording, text in ((as_keyword_text, "angles='radians'"), (as_control_text, "“Angles: radians”")):
        option_wording.set(wording)
        assert text in str(refusal.value) and "--" not in str(refusal.value)
