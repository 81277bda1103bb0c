"""Every format gives the same boxes, however it is packed or saved."""

import io
import json

import numpy as np
import pandas as pd
import pytest

from metrics.messages import InputError
from tests.readers import scene
from tests.readers.loading import join, read_detections
from tests.readers.scene import (
    DETECTIONS,
    MODELS,
    OBJECTS,
    SIZES,
    TRUTHS,
    rows_of,
    upload,
    uploads,
    zipped,
)

COCO, TABLE = uploads(TRUTHS["coco"]), uploads(MODELS["table"])


def assert_is_the_scene(dataset):
    def spaced(rows):
        return [(image, label.replace("_", " "), *numbers) for image, label, *numbers in rows]

    assert spaced(rows_of(dataset, "objects")) == sorted(OBJECTS)
    assert spaced(rows_of(dataset, "predictions")) == sorted(DETECTIONS)
    assert (len(dataset.images), len(dataset.classes)) == (3, 3)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("truth", TRUTHS)
def test_any_truth_joins_any_detections(truth, model):
    # Two folders of bare numbers cannot vouch for each other.
    options = {"truth_box_format": "xyxy"} if truth == model == "text" else {}
    assert_is_the_scene(join(uploads(TRUTHS[truth]), uploads(MODELS[model]), image_sizes=SIZES, **options))


SAVES = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
    "blank lines and spaces": lambda text: ("\n" + text.replace("\n", " \r\n\r\n")).encode(),
}


@pytest.mark.parametrize("save", SAVES)
@pytest.mark.parametrize("name", MODELS)
def test_a_file_saved_again_reads_the_same(name, save):
    def saved(files):
        return {f"Export/{each.name}": SAVES[save](each.data.decode()) for each in uploads(files)}

    clutter = {
        "__MACOSX/Export/._a.txt": b"\x00\x05",
        "Export/.DS_Store": b"\x00\x01",
        "README.txt": "Read 1 2 3 4",
    }
    assert_is_the_scene(join(COCO, zipped(saved(MODELS[name]) | clutter)))
    if name in TRUTHS:
        assert_is_the_scene(join(zipped(saved(TRUTHS[name]) | clutter), TABLE, image_sizes=SIZES))


@pytest.mark.parametrize("name", MODELS)
def test_utf_16_without_a_mark_is_refused_until_the_encoding_is_set(name):
    first, *others = uploads(MODELS[name])
    files = [upload(first.name, first.data.decode().encode("utf-16-le")), *others]
    with pytest.raises(InputError, match=r"UTF-16 without a byte-order mark.*--encoding utf-16-le"):
        join(COCO, files)
    assert_is_the_scene(join(COCO, files, encoding="utf-16-le"))


@pytest.mark.parametrize("declaration", ['<?xml version="1.0" encoding="GBK"?>', "<!-- LabelImg -->", ""])
def test_xml_in_an_encoding_that_expat_lacks(declaration):
    text = uploads(TRUTHS["cvat"])[0].data.decode().replace("dog", "小狗")
    assert "小狗" in join(upload("a.xml", (declaration + text).encode("gbk")), []).classes


@pytest.mark.parametrize("name", TRUTHS)
def test_a_folder_with_capital_suffixes_reads_the_same(name, tmp_path):
    for each in uploads(TRUTHS[name]):
        stem, _, suffix = each.name.rpartition(".")
        (tmp_path / f"{stem}.{suffix.upper()}").write_bytes(each.data)
    assert_is_the_scene(join(tmp_path, TABLE, image_sizes=SIZES))


def test_the_format_comes_from_the_content():
    truth, model = uploads(TRUTHS["cvat"])[0].data, json.dumps(scene.coco(DETECTIONS)["coco.json"])
    assert_is_the_scene(join(upload("truth", truth), upload("model.txt", model)))


def test_workbooks_parquet_and_data_frames():
    frame = pd.read_csv(io.BytesIO(TABLE[0].data))
    workbook, parquet = io.BytesIO(), io.BytesIO()
    frame.to_excel(workbook, startrow=2, index=False)
    frame.to_parquet(parquet)
    for source in (frame, upload("d.xlsx", workbook.getvalue()), upload("d.parquet", parquet.getvalue())):
        assert_is_the_scene(join(COCO, source))


@pytest.mark.parametrize(
    "header",
    [
        "filename,class,xmin,ymin,xmax,ymax,confidence",
        "Image Name,Category,Left (px),Top (px),Right (px),Bottom (px),Conf",
        "file,name,x0,y0,x1,y1,prob",
        "文件名,类别,左,上,右,下,置信度",
    ],
)
def test_synonyms_of_the_headings(header):
    assert_is_the_scene(
        join(COCO, upload("d.csv", scene.as_csv(header.split(","), DETECTIONS).encode("gbk")))
    )


def test_a_spreadsheet_with_a_title_and_decimal_commas():
    body = TABLE[0].data.decode().replace(",", ";").replace("0.", "0,")
    assert_is_the_scene(join(COCO, upload("d.csv", f"Résultats;;;;;;\n;;;;;;\n{body}".encode("cp1252"))))


def test_width_and_height_beside_corners_are_the_images():
    truth = upload(
        "t.csv",
        "filename,width,height,class,xmin,ymin,xmax,ymax\na.jpg,640,480,cat,1,2,30,40\nb.jpg,9,8,,,,,",
    )
    dataset = join(truth, [])
    assert rows_of(dataset, "objects") == [("a", "cat", 1, 2, 30, 40)]
    assert dataset.image_sizes.tolist() == [[640, 480], [9, 8]]


def test_a_transformers_pipeline_s_nested_boxes():
    records = [
        {
            "image": r[0],
            "label": r[1],
            "score": r[6],
            "box": dict(zip(("xmin", "ymin", "xmax", "ymax"), r[2:6], strict=True)),
        }
        for r in DETECTIONS
    ]
    assert_is_the_scene(join(COCO, upload("d.json", records)))


def test_an_unknown_table_asks_for_its_columns():
    unknown = upload("d.csv", scene.as_csv(["p", "kind", "a", "b", "c", "d", "e"], DETECTIONS))
    with pytest.raises(InputError, match="--columns") as refusal:
        read_detections(unknown)
    assert refusal.value.headings == ("p", "kind", "a", "b", "c", "d", "e")
    roles = dict(
        zip(("image", "label", "x1", "y1", "x2", "y2", "score"), refusal.value.headings, strict=True)
    )
    assert_is_the_scene(join(COCO, unknown, columns=roles))


class Tensor:
    """Like a tensor on a graphics card, it gives its values only as a list."""

    def __init__(self, values):
        self.tolist = lambda: values


def test_torchvision_lists_join_by_position():
    def entries(rows, wrap):
        own = [[row for row in rows if row[0] == image] for image in scene.IMAGES]
        return [
            {"boxes": wrap([r[2:6] for r in each]), "labels": wrap([scene.CLASSES.index(r[1]) for r in each])}
            | ({"scores": wrap([r[6] for r in each])} if rows is DETECTIONS else {"image_id": wrap([at + 7])})
            for at, each in enumerate(own)
        ]

    dataset = join(entries(OBJECTS, np.array), entries(DETECTIONS, Tensor), class_names=scene.CLASSES)
    assert dataset.images == ("7", "8", "9")
    assert [row[1:] for row in rows_of(dataset, "predictions")] == [row[1:] for row in sorted(DETECTIONS)]
    with pytest.raises(InputError, match="two lists of one length"):
        join(entries(OBJECTS, np.array), entries(DETECTIONS, np.array)[:2])


def test_coco_in_memory():
    results = [each | {"bbox": np.array(each["bbox"])} for each in scene.annotations(DETECTIONS)]
    assert_is_the_scene(join(TRUTHS["coco"]["coco.json"], results))


@pytest.mark.parametrize("extra", [{}, {"note": "}, {", "parts": [{"a": 1}, {"b": 2}]}])
@pytest.mark.parametrize("first_id", [1, 2**53 + 1])
def test_a_long_results_list_is_exact(extra, first_id):
    random = np.random.default_rng(0)
    boxes, scores, images = (
        random.uniform(2, 300, (9000, 4)),
        random.random(9000),
        random.integers(0, 50, 9000),
    )
    results = [
        {"image_id": first_id + image, "category_id": 1, "bbox": box, "score": score} | extra
        for image, box, score in zip(images.tolist(), boxes.tolist(), scores.tolist(), strict=True)
    ]
    truth = {
        "images": [{"id": first_id + at} for at in range(50)],
        "annotations": [],
        "categories": [{"id": 1}],
    }
    found = join(truth, upload("d.json", json.dumps(results))).predictions
    assert (found.image == images).all()
    assert (found.score == scores).all()
    assert (found.corners[:, 2:] == boxes[:, :2] + boxes[:, 2:]).all()
    assert (found.box_area == boxes[:, 2] * boxes[:, 3]).all()
