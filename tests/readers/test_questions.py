"""A doubt about the number is a question, and each answer gives the number that it should."""

import random
from pathlib import Path

import pandas as pd
import pytest

import metrics
from metrics.project.loader import load_project
from metrics.readers.detection.joining.coco_classes import COCO_IDS
from tests.commands import run
from tests.laws.scenes import SCENES, keywords, write
from tests.projects import empty
from tests.readers.loading import NeedsChoice, join
from tests.readers.scene import as_csv, codes, upload

HEAD = ["image", "label", "x1", "y1", "x2", "y2", "score"]


def table(name, rows):
    return upload(name, as_csv(HEAD[: len(rows[0])], rows))


def objects(count, names=("cat",)):
    """One on each image, at a place of its own."""
    chance = random.Random(0)
    corners = [(chance.randrange(500), chance.randrange(400)) for _ in range(count)]
    return [(at, names[at % len(names)], x, y, x + 60, y + 50) for at, (x, y) in enumerate(corners, 1)]


def scored(rows):
    return [(*row, 0.5 + at % 50 / 100) for at, row in enumerate(rows)]


def offered(*sides, **options):
    with pytest.raises(NeedsChoice) as question:
        join(*sides, **options)
    return [dict(each.changes) for each in question.value.repairs]


def point(*sides, **options):
    return metrics.evaluate(*sides, **options).at()


def mostly_unlabelled():
    rows = objects(40)
    return table("t.csv", [*rows[:8], *((row[0], *[""] * 5) for row in rows[8:])]), rows


def test_a_truth_that_is_mostly_unlabelled():
    truth, rows = mostly_unlabelled()
    model = table("p.csv", scored(rows))
    answers = offered(truth, model)
    assert [point(truth, model, **each).counts.precision for each in answers] == [1, 0.2]


def test_empty_images_on_which_the_model_is_unsure_are_no_question():
    truth, rows = mostly_unlabelled()
    model = table("p.csv", [*scored(rows[:8]), *((*row, 0.3) for row in rows[8:])])
    assert point(truth, model).counts.fp == 32


def test_marking_asks_the_teacher_once_and_no_student(tmp_path):
    truth, rows = mostly_unlabelled()
    folder = write(tmp_path, {name: table(name, scored(rows)).data for name in ("a.csv", "b.csv")})
    for mark in metrics.mark(truth, folder).marks:
        assert (mark.status, mark.error.file, mark.offers) == ("needs_choice", "t.csv", ())
    assert [each.score for each in metrics.mark(truth, folder, score_images="labelled").marks] == [1, 1]
    for doubtful in ([*rows, *rows], [*rows, (1, "CAT", 1, 1, 5, 5)]):
        with pytest.raises(NeedsChoice, match=r"^t\.csv"):
            metrics.mark(table("t.csv", doubtful), folder)


def test_a_student_who_skips_images_is_marked_on_all(tmp_path):
    rows = objects(40)
    truth, model = table("t.csv", rows), table("p.csv", scored(rows[:10]))
    assert [point(truth, model, **each).counts.recall for each in offered(truth, model)] == [0.25, 1]
    (mark,) = metrics.mark(truth, write(tmp_path, {"a.csv": model.data}).parent).marks
    assert mark.grade.numbers["recall"] == 0.25
    with pytest.raises(metrics.InputError, match="images of its own choice"):
        metrics.mark(truth, tmp_path, score_images="detected")


def test_frames_that_are_one_off_though_they_still_match():
    rows = [(frame, "cat", 8 * frame, 0, 8 * frame + 100, 90) for frame in range(1, 30)]
    sides = table("t.csv", rows), table("p.csv", scored([(row[0] - 1, *row[1:]) for row in rows]))
    assert offered(*sides) == [{"image_offset": 1}, {"image_offset": 0}]
    assert metrics.evaluate(*sides, image_offset=1).coco["AP"] == 1


def coco(rows, names, size=(640, 480), first=1):
    images = [
        {"id": row[0], "file_name": f"i{row[0]}.jpg", "width": size[0], "height": size[1]} for row in rows
    ]
    found = [
        {
            "image_id": r[0],
            "category_id": names.index(r[1]) + first,
            "bbox": [*r[2:4], r[4] - r[2], r[5] - r[3]],
        }
        | ({"score": r[6]} if r[6:] else {})
        for r in rows
    ]
    categories = [{"id": at, "name": name} for at, name in enumerate(names, first)]
    return {"images": images, "annotations": found, "categories": categories}


def test_ids_of_another_numbering():
    rows = objects(30)
    shuffled = [((7 * row[0] + 3) % 30, *row[1:]) for row in rows]
    sides = coco(rows, ["cat"]), coco(scored(shuffled), ["cat"])["annotations"]
    assert offered(*sides) == [{"image_offset": 0}]
    assert "little_matches" in codes(join(*sides, image_offset=0))


def test_a_model_that_ran_on_resized_images():
    rows = objects(12)
    halved = scored([(*row[:2], *(each / 2 for each in row[2:])) for row in rows])
    sides = coco(rows, ["cat"]), coco(halved, ["cat"], (320, 240))
    assert [point(*sides, **each).counts.tp for each in offered(*sides)] == [12, 0]


@pytest.mark.parametrize("order", ["coco80", "coco91"])
def test_coco_s_ids_link_by_the_truth_s_names(order):
    places = {"person": 0, "motorbike": 3, "Stop Sign": 11, "dog": 16, "toothbrush": 79}
    rows = objects(40, list(places))
    ids = {name: place if order == "coco80" else COCO_IDS[place] for name, place in places.items()}
    sides = table("t.csv", rows), table("p.csv", scored([(row[0], ids[row[1]], *row[2:]) for row in rows]))
    assert offered(*sides) == [{"class_order": order}]
    assert point(*sides, class_order=order).map == 1


def test_a_learned_order_that_leaves_classes_over_is_not_offered():
    names = ["b", "d", "a", "c", "rare", "rarer"]
    rows = [*objects(60, names[:4]), (61, "rare", 1, 1, 9, 9), (62, "rarer", 1, 1, 9, 9)]
    found = [(r[0], 3 * names.index(r[1]), *r[2:], 0.01 if r[0] > 60 else 0.9) for r in rows]
    assert offered(table("t.csv", rows), table("p.csv", found)) == []
    assert offered(coco(rows, names[::-1]), table("p.csv", [(f"i{r[0]}.jpg", *r[1:]) for r in found])) == [
        {"class_offset": 0}
    ]


@pytest.mark.parametrize("other", ["CAT", "cat.", "Cat "])
@pytest.mark.parametrize("side", [0, 1])
def test_spellings_of_one_class(other, side):
    plain, mixed = objects(6), objects(6, ["cat", "cat", other])
    sides = table("t.csv", plain if side else mixed), table("p.csv", scored(mixed if side else plain))
    assert [point(*sides, **each).counts.tp for each in offered(*sides)] == [6, 4]
    assert join(*sides, similar_classes="merge").classes == ("cat",)
    assert point(*sides, class_map={other.strip(): "cat"}).counts.tp == 6


def test_unicode_forms_and_full_width_letters_are_one_name():
    names = ["ｃａｆé", "cafe\u0301", "café", "m²", "m2x"]
    assert join(table("t.csv", objects(5, names)), []).classes == ("café", "m²", "m2x")
    result = metrics.evaluate_classifiers({"label": [*names[:3], "x"], "predicted": [*names[2::-1], "x"]})
    assert result.summary()["accuracy"].tolist() == [1]


def test_a_bad_epoch_is_scored_without_a_question():
    seen = metrics.Accumulator()
    for at in range(12):
        target = {"boxes": [[0, 0, 9, 9]] * (at < 3), "labels": ["cat"] * (at < 3)}
        seen.update(
            [target], [{"boxes": [[0, 0, 9, 9]] * 4, "labels": ["cat", "CAT"] * 2, "scores": [0.9] * 4}]
        )
    result = seen.compute()
    assert result.at().counts.tp == 3 and "scored_as_given" in {each.code for each in result.notices}


@pytest.mark.parametrize(
    ("option", "kept"),
    [
        ("copies", "keep"),
        ("truth_copies", "keep"),
        ("crowds", "ignored"),
        ("similar_classes", "apart"),
        ("score_images", "all"),
        ("image_offset", 0),
        ("box_scale", "pixels"),
    ],
)
def test_what_version_1_saved_is_joined_as_it_was_with_no_question(option, kept, tmp_path):
    truth, model, _ = SCENES["detection", option].written(tmp_path)
    with pytest.raises(NeedsChoice):
        metrics.evaluate(truth, model)
    old = (
        each.hinted(is_from_version_1=True)
        for each in (metrics.read_truth(truth), metrics.read_detections(model))
    )
    assert repr(point(*old).counts) == repr(point(truth, model, **{option: kept}).counts)


def test_the_migration_marks_each_side():
    project = load_project(Path(__file__).parents[1] / "released" / "version-1.boxscore")
    assert all(each.hints.is_from_version_1 for each in (project.truth, *project.detections.values()))


def test_an_lvis_truth_is_scored_by_its_own_rules_unless_version_1_saved_it():
    rows = objects(3)
    truth, found = coco(rows, ["cat"]), coco(scored(rows), ["cat"])["annotations"]
    truth["images"][0]["neg_category_ids"] = []
    old = metrics.read_truth(truth).hinted(is_from_version_1=True)
    assert [metrics.evaluate(each, found).protocol.name for each in (truth, old)] == ["lvis", "coco"]


def test_columns_of_numbers_that_may_not_be_scores():
    frame = pd.DataFrame({"label": [0, 0, 1, 1], "age": [70, 60, 50, 40], "marker": [2, 3, 9, 8]})
    with pytest.raises(NeedsChoice, match="age, marker") as question:
        metrics.evaluate_classifiers(frame)
    results = [metrics.evaluate_classifiers(frame, **keywords(e.changes)) for e in question.value.repairs]
    assert [[model.roc_auc for model in each.models] for each in results] == [[0], [1], [0, 1]]


def test_a_score_that_is_named_after_the_negative_class():
    frame = {"label": [0, 0, 1, 1], "p_0": [0.9, 0.8, 0.1, 0.2]}
    with pytest.raises(NeedsChoice, match="--positive 0; --positive 1"):
        metrics.evaluate_classifiers(frame)
    assert metrics.evaluate_classifiers(frame, positive=0).models[0].roc_auc == 1


TWO_FILES = {
    "scores": ("id,label\n1,0\n2,1\n3,1\n4,0", "id,probability\n4,.1\n3,.2\n2,.9\n1,.3"),
    "one heading": ("PassengerId,Survived\n1,0\n2,1\n3,1\n4,0", "PassengerId,Survived\n4,0\n3,0\n2,1\n1,0"),
    "ids as floats": ("id,label\n1,0\n2,1\n3,1\n4,0", "id,score\n4.0,.1\n3.0,.2\n2.0,.9\n1.0,.3"),
    "features": ("id,age,label\n1,9,0\n2,8,1\n3,7,1\n4,6,0", "id,label\n4,0\n3,0\n2,1\n1,0"),
    "a pipeline": ("id,label\n1,a\n2,b\n3,b\n4,c", "id,label,score\n4,c,.9\n3,a,.6\n2,b,.9\n1,a,.8"),
    "one-hot": (
        "image,A,B,C\nw,1.0,0.0,0.0\nx,0.0,1.0,0.0\ny,0.0,1.0,0.0\nz,0.0,0.0,1.0",
        "image,A,B,C\nz,.1,.1,.8\ny,.5,.4,.1\nx,.1,.8,.1\nw,.8,.1,.1",
    ),
}


@pytest.mark.parametrize("texts", TWO_FILES.values(), ids=TWO_FILES)
def test_a_classifier_s_truth_and_predictions_in_two_files(texts, tmp_path):
    files = [upload(name, text) for name, text in zip(("truth.csv", "mine.csv"), texts, strict=True)]
    write(tmp_path / "both", {each.name: each.data for each in files})
    assert (
        run("save", tmp_path / "both", "--task", "classification", "--output", tmp_path / "a.boxscore")[0]
        == 0
    )
    results = [metrics.evaluate_classifiers(each) for each in (files, files[::-1], tmp_path / "a.boxscore")]
    for first, second in (files, files[::-1]):
        results.append(
            empty("classification").take([first], "model").take([second], "model").scored.result.result
        )
    for result in results:
        assert result.summary()[["model", "accuracy"]].to_numpy().tolist() == [["mine", 0.75]]


@pytest.mark.parametrize(
    ("saved", "original"), [("7", "007"), ("1.23457E+18", "1234567890123456789"), ("1.23E+03", "1234")]
)
@pytest.mark.parametrize("side", ["q.csv", "run.csv"])
def test_ids_that_a_spreadsheet_rewrote_are_refused(saved, original, side):
    def scored_with(ids):
        qrels = upload("q.csv", f"query,document,relevance\n1,{ids['q.csv']},1\n1,12,1\n")
        found = upload("run.csv", f"query,document,score\n1,{ids['run.csv']},2.5\n1,12,1.5\n")
        return metrics.evaluate_runs(qrels, found).runs[0].summary()["map"]

    intact = {"q.csv": original, "run.csv": original}
    assert scored_with(intact) == 1
    with pytest.raises(metrics.InputError, match=f"^{side[0]}.*: A spreadsheet.*{original}"):
        scored_with(intact | {side: saved})


def map_of(qrels):
    found = upload("run.csv", "query,document,score\n1,d1,3\n1,d2,2\n12,d3,3\n")
    return metrics.evaluate_runs(upload("q.csv", qrels), found).runs[0].summary()["map"]


@pytest.mark.parametrize(
    "qrels",
    [
        "query,document,relevance\n１,d2,1\n12,ｄ３,1\n",
        "query,document,relevance\n1E+00,d2,1\n1.20E+01,d3,1\n",
        "query,document,Remarks\n1,d2,checked\n12,d3,checked\n",
    ],
)
def test_judgements_read_alike_however_they_were_saved(qrels):
    assert map_of(qrels) == 0.75


@pytest.mark.parametrize("grades", [("good", "bad"), (0, 0), ("no", "no")])
def test_an_extra_column_that_may_hold_grades_is_not_ignored(grades):
    with pytest.raises(metrics.InputError, match="--relevance"):
        map_of("query,document,verdict\n1,d2,{}\n12,d3,{}\n".format(*grades))
