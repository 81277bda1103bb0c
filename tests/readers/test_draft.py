"""What the Data page does with uploads, without a browser."""

import pytest

from dashboard.data.class_editor import edited_map
from dashboard.data.draft import Draft
from dashboard.data.intake import take_detections, take_truth
from dashboard.state.startup import sample_cache
from tests.readers.scene import DETECTIONS, MODELS, TRUTHS, rows_of, upload, uploads, zipped


def build(draft):
    return draft.build(lambda share, name: None)


def draft_of(truth):
    draft = Draft.of(sample_cache().project, is_sample=True)
    take_truth(draft, uploads(truth))
    return draft


def test_whole_files_are_models_and_files_for_single_images_are_one():
    draft = draft_of(TRUTHS["coco"])
    take_detections(draft, [*uploads(MODELS["table"] | MODELS["labelme"]), zipped(MODELS["yolo"])])
    models = build(draft).models
    assert list(models) == ["boxes", "labels", "detections (3 files)"]
    assert all(rows_of(each, "predictions") == sorted(DETECTIONS) for each in models.values())


def test_names_and_sizes_may_come_later_and_through_either_uploader():
    draft = draft_of({name: text for name, text in TRUTHS["yolo"].items() if name.endswith(".txt")})
    take_detections(draft, uploads(MODELS["table"]))
    assert build(draft) is None
    take_detections(draft, [upload("sizes.csv", "image,width,height\na.1,400,200\nb,400,200\nc,400,200")])
    assert build(draft) is None
    take_truth(draft, [upload("data.yaml", TRUTHS["yolo"]["data.yaml"])])
    assert build(draft).models["boxes"].classes == ("cat", "fire door", "dog")


def test_a_model_that_fails_does_not_hold_up_the_others_and_gives_way_to_the_next():
    draft = draft_of(TRUTHS["coco"])
    take_detections(draft, uploads(MODELS["table"] | {"other.csv": "image,label,x1,y1,x2,y2\nz,cat,0,0,9,9"}))
    assert list(build(draft).models) == ["boxes"]
    assert "None of its images" in str(draft.models[1].error)
    take_detections(draft, uploads(MODELS["coco"]))
    assert list(build(draft).models) == ["boxes", "coco"]
    assert len(draft.models) == 2


def test_detections_wait_for_their_truth_and_leave_the_sample_alone():
    sample = sample_cache().project
    draft = Draft.of(sample, is_sample=True)
    take_detections(draft, [upload("mine.json", [])])
    assert build(draft) is None
    draft.score_against_sample()
    assert list(build(draft).models) == [*sample.models, "mine"]
    assert "mine" not in sample.models


def test_edits_to_the_class_table_make_a_class_map():
    edits = {0: {"new": " b "}, 1: {"keep": False}, 2: {"keep": True}, 3: {"new": ""}}
    assert edited_map("abcde", {"c": None, "d": "x", "e": "y"}, edits) == {"a": "b", "b": None, "e": "y"}


def boxes_on(name, ids, box):
    return [upload(name, "image,label,x1,y1,x2,y2\n" + "".join(f"{at},cat,{box}\n" for at in ids))]


@pytest.mark.parametrize(
    ("ids", "box", "stays"),
    [
        (range(10), "0,0,10,9", True),
        (range(48, 99), "0,0,9,9", False),
        (range(50), "50,50,60,60", False),
        (range(100, 110), "0,0,9,9", False),
    ],
)
def test_a_new_truth_keeps_only_the_models_that_belong_to_it(ids, box, stays):
    draft = Draft()
    take_truth(draft, boxes_on("old.csv", range(50), "0,0,9,9"))
    take_detections(draft, boxes_on("model.csv", range(50), "0,0,9,9"))
    assert list(build(draft).models) == ["model"]
    take_truth(draft, boxes_on("new.csv", ids, box))
    assert (build(draft) is not None) == stays
    assert (len(draft.models), draft.set_aside) == ((1, ()) if stays else (0, ("model",)))
