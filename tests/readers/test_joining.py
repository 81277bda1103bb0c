"""Images, classes and units across the two sides."""

import io

import pytest
from PIL import Image

from metrics.detection.evaluation import Evaluation
from metrics.messages import InputError
from metrics.options import Options
from metrics.project.loader import load_project
from tests.readers import scene
from tests.readers.loading import join
from tests.readers.scene import codes, rows_of, upload, uploads, zipped

A, B = "0,0,10,10", "20,20,30,30"
YOLO_BOX = "0 0.5 0.5 0.2 0.2"


def truth(*rows):
    return upload("truth.csv", "\n".join(["image,label,x1,y1,x2,y2", *rows]))


def model(*rows, name="model.csv"):
    return upload(name, "\n".join(["image,label,x1,y1,x2,y2,score", *rows]))


def coco(images, *annotations, categories=("cat",)):
    return {
        "images": images,
        "annotations": [{"id": 0, "category_id": 1, "bbox": [0, 0, 10, 10]} | each for each in annotations],
        "categories": [{"id": at, "name": name} for at, name in enumerate(categories, 1)],
    }


def result(image_id, **fields):
    return {"image_id": image_id, "category_id": 1, "bbox": [0, 0, 10, 10], "score": 0.1} | fields


def counts(dataset):
    point = Evaluation(dataset).at(iou=0.5, confidence=0).counts
    return point.tp, point.fp, point.fn


def photo(width, height, orientation=1):
    exif, data = Image.Exif(), io.BytesIO()
    exif[0x0112] = orientation
    Image.new("RGB", (width, height)).save(data, "JPEG", exif=exif)
    return data.getvalue()


def test_coco_needs_no_area_crowd_or_distinct_annotation_ids():
    dataset = join(coco([{"id": 7}, {"id": 8}], {"image_id": 7}, {"image_id": 8}), [result("7"), result(8.0)])
    assert counts(dataset) == (2, 0, 0)
    assert dataset.objects.area.tolist() == [100, 100]


def test_dots_in_a_name_are_not_a_suffix():
    dataset = join(truth(f"cam.1.jpg,cat,{A}", f"cam.2.jpg,cat,{A}"), upload("cam.1.txt", "cat .9 0 0 10 10"))
    assert counts(dataset) == (1, 0, 1)
    assert "images_without_detections" in codes(dataset)


def test_folders_case_and_suffix_do_not_matter():
    dataset = join(truth(f"C:\\val\\a.JPG,fire door,{A}"), upload("a.txt", "fire door .9 0 0 10 10 \r\n\r\n"))
    assert (counts(dataset), dataset.classes) == ((1, 0, 0), ("fire door",))


def test_text_that_looks_like_a_number_or_a_gap_stays_text():
    dataset = join(truth(f"007,None,{A}", f"7,NA,{A}"), model(f"7,NA,{A},.9", f"007,None,{A},.9"))
    assert (dataset.images, dataset.classes, counts(dataset)) == (("007", "7"), ("NA", "None"), (2, 0, 0))


@pytest.mark.parametrize("file_name", ["000139.jpg", "COCO_val2014_139.jpg"])
def test_an_id_joins_a_padded_name(file_name):
    listed = coco([{"id": 139, "file_name": file_name}], {"image_id": 139}, categories=("x", "cat"))
    listed["annotations"][0]["category_id"] = 2
    assert counts(join(listed, upload("000139.txt", "2.0 .9 0 0 10 10"))) == (1, 0, 0)
    assert counts(join(upload("000139.txt", "1 0 0 10 10"), [result(139)])) == (1, 0, 0)


def test_names_count_before_ids():
    images = [{"id": 1, "file_name": "2.jpg"}, {"id": 2, "file_name": "1.jpg"}]
    assert counts(join(coco(images, {"image_id": 1}), [result(2, file_name="2.jpg")])) == (1, 0, 0)


def test_images_are_in_the_order_of_their_ids():
    assert join(coco([{"id": 10, "file_name": "a"}, {"id": 9, "file_name": "b"}]), []).images == ("b", "a")


def test_detections_on_unlisted_images_are_left_out():
    dataset = join(truth(f"a,cat,{A}"), model(f"a,cat,{A},.1", f"z,cat,{A},.9", f"z,cat,{B},.9"))
    assert counts(dataset) == (1, 0, 0)
    assert [str(notice) for notice in dataset.notices] == [
        "model.csv: 2 detections are left out, because they are on 1 image that the truth does not list: z."
    ]


def test_in_yolo_a_missing_file_is_an_empty_image_for_every_model():
    first, second = (uploads({"a.txt": f"{YOLO_BOX} .9", f"{name}.txt": f"{YOLO_BOX} .9"}) for name in "yz")
    datasets = list(load_project(upload("a.txt", YOLO_BOX), [first, second]).models.values())
    assert [(each.images, counts(each)) for each in datasets] == [(("a", "y", "z"), (1, 1, 0))] * 2
    assert "images_without_labels" in codes(datasets[0])
    assert not datasets[0].in_pixels


def test_folders_tell_equal_names_apart():
    both = truth(f"cam1/images/a.jpg,cat,{A}", f"cam2/images/a.jpg,cat,{B}")
    assert counts(join(both, model(f"/x/cam2/a.png,cat,{B},.9", f"/x/cam1/a.png,cat,{A},.9"))) == (2, 0, 0)
    with pytest.raises(InputError, match=r"cam1/images/a\.jpg, cam2/images/a\.jpg, a\.jpg"):
        join(both, model(f"a.jpg,cat,{A},.9"))


def test_no_image_joins():
    with pytest.raises(InputError, match=r"It has b\.jpg; the truth has a\.jpg"):
        join(truth(f"a.jpg,cat,{A}"), model(f"b.jpg,cat,{A},.9"))


def test_an_export_is_scored_on_the_split_that_the_detections_join():
    export = {"data.yaml": "names: [cat]", "valid/images/empty.jpg": photo(50, 50)}
    for split in ("train", "valid", "test"):
        export[f"{split}/labels/{split}1.txt"] = YOLO_BOX
        export[f"{split}/images/{split}1.jpg"] = photo(50, 100, orientation=6)
    project = load_project(zipped(export), [model("valid1.jpg,cat,40,20,60,30,.1")])
    dataset = project.models["model"]
    assert (dataset.images, counts(dataset)) == (("empty.jpg", "valid1"), (1, 0, 0))
    assert rows_of(dataset, "objects") == [("valid1", "cat", 40, 20, 60, 30)]
    assert codes(dataset) == {"split_chosen"}
    assert project.photo("valid1") == export["valid/images/valid1.jpg"]


def test_detections_on_another_split_are_not_false_positives():
    export = zipped({f"labels/{split}/{split}1.txt": YOLO_BOX for split in ("train", "val")})
    found = uploads({f"{split}1.txt": f"{YOLO_BOX} .1" for split in ("train", "val")})
    assert counts(join(export, found)) == (2, 0, 0)
    assert counts(join(export, found, split="val")) == (1, 0, 0)


def test_a_file_s_own_class_names_count_before_a_names_file():
    found = coco([{"id": 1, "file_name": "a"}], {"image_id": 1, "score": 0.1})
    assert counts(join(truth(f"a,cat,{A}"), found, class_names=["cat", "dog"])) == (1, 0, 0)


def test_unseen_differences_in_a_name_are_none_and_others_get_a_notice():
    rows = [f"a,{name},{A}" for name in ("caf\xe9 x", "cafe\u0301\xa0x", "dog", "Dog.")]
    dataset = join(truth(*rows), [], similar_classes="apart")
    assert dataset.classes == ("caf\xe9 x", "dog", "Dog.")
    assert "classes_alike" in codes(dataset)


def test_splits_with_the_same_ids_need_a_choice():
    export = zipped(
        {
            f"{split}/_annotations.coco.json": coco([{"id": 0, "file_name": f"{split}.jpg"}], {"image_id": 0})
            for split in ("train", "valid")
        }
    )
    with pytest.raises(InputError, match="--split"):
        join(export, [result(0)])
    assert join(export, [result(0)], split="valid").images == ("valid.jpg",)


def test_voc_image_sets_are_splits():
    files = {f"VOC/Annotations/{name}": xml for name, xml in scene.TRUTHS["voc"].items()}
    files |= {"VOC/ImageSets/Main/test.txt": "b\nc\n", "VOC/ImageSets/Main/cat_test.txt": "b  1\nc -1\n"}
    assert join(zipped(files), model(f"b,cat,{A},.1")).images == ("b.jpg", "c.jpg")


def test_one_normalised_side_needs_the_sizes():
    sides = upload("a.txt", YOLO_BOX), model("a.jpg,0,40,20,60,30,.1")
    with pytest.raises(InputError, match="--image-sizes"):
        join(*sides)
    assert counts(join(*sides, image_sizes=upload("s.csv", "file,width,height\na.jpg,100,50"))) == (1, 0, 0)
    assert counts(join(*sides, images=upload("a.jpg", photo(100, 50)))) == (1, 0, 0)


def test_an_image_with_boxes_from_one_side_needs_no_size():
    labels = uploads({"a.txt": YOLO_BOX, "b.txt": YOLO_BOX})
    dataset = join(labels, model("a.jpg,0,40,20,60,30,.1"), image_sizes={"a": (100, 50)})
    assert counts(dataset) == (1, 0, 1)
    assert "sizes_estimated" in codes(dataset)


def test_frames_of_different_videos_stay_apart():
    header = "video,frame,label,x1,y1,x2,y2"
    frames = upload("t.csv", f"{header}\nv1,1,cat,{A}\nv2,1,cat,{B}")
    assert counts(join(frames, upload("d.csv", f"{header}\nv2,1,cat,{A}"))) == (0, 1, 2)


def test_a_name_column_names_the_class_ids():
    found = upload("d.csv", f"image,xmin,ymin,xmax,ymax,confidence,class,name\na,{A},.1,15,cat")
    assert counts(join(truth(f"a,cat,{A}"), found)) == (1, 0, 0)


def test_case_and_spaces_in_a_class_name():
    assert counts(joined := join(truth(f"a,Cat,{A}"), [{"image": "a", "label": "cat ", "xyxy": A}])) == (
        1,
        0,
        0,
    )
    assert {"classes_respelled", "no_scores"} == codes(joined)
    sides = truth(f"a,Cat,{A}", f"a,cat,{B}"), model(f"a,cat,{A},.1")
    assert counts(join(*sides, similar_classes="apart")) == (0, 1, 2)
    assert counts(join(*sides, similar_classes="merge")) == (1, 0, 1)


def test_odd_class_names_stay_as_typed():
    names = ["$x$", "1", "<b>x</b>", "=1+1", "[a](b)", "background"]
    dataset = join(truth(*(f"a,{name},{A}" for name in names)), model(f"a,1,{A},.1"))
    assert (list(dataset.classes), counts(dataset)) == (names, (1, 0, 5))


def test_names_against_bare_ids_are_refused():
    with pytest.raises(InputError, match="--class-names"):
        join(truth(f"a,cat,{A}"), model(f"a,0,{A},.9"))
    with pytest.raises(InputError, match="--class-names"):
        join(truth(f"a,0,{A}"), model(f"a,cat,{A},.9"))
    for ours, theirs in (("cat", "0"), ("0", "cat")):
        assert counts(join(truth(f"a,{ours},{A}"), model(f"a,{theirs},{A},.9"), class_names=["cat"])) == (
            1,
            0,
            0,
        )


def test_classes_that_are_named_by_numbers_are_not_taken_for_ids():
    names = ["1", "2"]
    assert counts(join(truth(f"a,1,{A}"), upload("a.txt", "0 .9 0 0 10 10"), class_names=names)) == (1, 0, 0)
    assert counts(join(upload("a.txt", "0 0 0 10 10"), model(f"a,1,{A},.9"), class_names=names)) == (1, 0, 0)


def test_roboflow_s_empty_parent_category_is_not_a_second_class():
    listed = coco([{"id": 0}], {"image_id": 0})
    listed["categories"].insert(0, {"id": 0, "name": "cat"})
    assert join(listed, [result(0)]).classes == ("cat",)


def test_classes_are_renamed_merged_and_dropped():
    sides = (
        truth(f"a,car,{A}", f"a,van,{B}", f"a,sign,{A}"),
        model(f"a,auto,{A},.1", f"a,car,{B},.1", f"a,sign,{B},.1"),
    )
    dataset = join(*sides, class_map={"van": "car", "auto": "car", "sign": None, "typo": "car"})
    assert (dataset.classes, counts(dataset)) == (("car",), (2, 0, 0))
    assert codes(dataset) == {"class_map_unused"}


def test_swapped_sides_are_refused():
    with pytest.raises(InputError, match="swapped"):
        join(model(f"a,cat,{A},.9"), truth(f"a,cat,{A}"))
    with pytest.raises(InputError, match="swapped"):
        join([result(1)], coco([{"id": 1}], {"image_id": 1}))


def test_a_prefiltered_file_gets_a_notice():
    assert codes(join(truth(f"a,cat,{A}"), model(f"a,cat,{A},.25"))) == {"prefiltered"}
    assert codes(join(truth(f"a,cat,{A}"), model(f"a,cat,{A},.24"))) == set()


def test_models_are_named_after_their_file_folder_or_column():
    row = f"a,cat,{A},.9"
    stacked = upload("all.csv", f"model,image,label,x1,y1,x2,y2,score\nv1,{row}\nv2,{row}")
    files = [
        model(row, name=name)
        for name in ("runs/a/out/p.csv", "runs/b/out/p.csv", "yolo.v8.csv", "yolo.v8.csv")
    ]
    project = load_project(truth(f"a,cat,{A}"), [*files, stacked])
    assert list(project.models) == ["a", "b", "yolo.v8", "yolo.v8 (2)", "v1", "v2"]


def test_a_box_format_is_for_the_files_that_do_not_say():
    models = [uploads(scene.MODELS[name]) for name in ("coco", "text")]
    project = load_project(uploads(scene.TRUTHS["coco"]), models, Options(box_format="xyxy"))
    assert [rows_of(each, "predictions") for each in project.models.values()] == [
        sorted(scene.DETECTIONS)
    ] * 2
