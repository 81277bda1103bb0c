"""Exports from Moodle and Canvas, with what real students hand in."""

import csv
import io
import json
import math
import random
from functools import cache

import numpy as np
import pandas as pd
import pytest

import metrics
from dashboard.output.marking import feedback_files, grade_book
from dashboard.output.platform_grades import platforms_in
from metrics.options import Options
from metrics.project import Upload
from metrics.project.grading import Grade, grader_for
from metrics.project.marking import EVERYONE, Mark, Marker, Marking
from metrics.project.task import TASKS
from metrics.readers.files.students import Student, student_in
from sample_data.submissions import STREET
from tests import commands
from tests.test_marking import written, zipped

SAMPLES = STREET.parent
ROWS = np.arange(100)
LABELS = ROWS * 7 % 3 % 2
SAID = np.where(ROWS < 7, 1 - LABELS, LABELS)
SURE = 0.55 + ROWS % 9 / 20
NAMES = [f"img_{at:03}.jpg" for at in ROWS]
PNG = (SAMPLES / "villages/smooth/village_03.png").read_bytes()
BESIDE = {
    "report.pdf": b"%PDF\0",
    "slides.pptx": zipped({"ppt/slide1.xml": "<p/>"}),
    "train.py": b"import torch\n",
    "lab.ipynb": b'{"cells": []}',
    "requirements.txt": b"numpy==2.1\ntorch\n",
    "notes.txt": b"I trained it for ten epochs, and it was slow.\n",
    "history.csv": b"epoch,loss\n1,0.9\n2,0.5\n3,0.4\n",
    "config.json": b'{"lr": 0.01}',
    "best.pt": zipped({"data.pkl": "x"}),
    "screenshot.png": PNG,
}


def table(shuffled=True, **columns):
    frame = pd.DataFrame(columns)
    return (frame.sample(frac=1, random_state=1) if shuffled else frame).to_csv(index=False).encode()


KEY = table(False, id=NAMES, label=LABELS)


def marker_of(task, truth, **options):
    return Marker(grader_for(task, truth, Options(**options)))


def marked(marker, *batches, choices=None):
    bundles, errors = marker.listed([tuple(Upload(*each) for each in batch.items()) for batch in batches])
    assert not errors
    return marker.marking(bundles, choices)


def classified(answer, key=KEY, **options):
    (mark,) = marked(
        marker_of("classification", Upload("key.csv", key), **options), {"ann.csv": answer}
    ).marks
    return mark


@cache
def homework(task):
    """A marker, and two answers: each one's files, with the score that it gets outside marking."""
    if task == "classification":
        answers = [table(id=NAMES, label=SAID), table(id=NAMES, score=abs(LABELS - 0.2))]
        found = [({"out.csv": data}, score) for data, score in zip(answers, (0.93, 1), strict=True)]
        return marker_of(task, Upload("key.csv", KEY)), found
    if task == "segmentation":
        truth, found = SAMPLES / "villages/truth", []
        for folder in [
            each
            for each in sorted(truth.parent.iterdir())
            if each.name not in ("truth", "images") and each.is_dir()
        ][:2]:
            files = {each.name: each.read_bytes() for each in folder.iterdir()}
            found.append((files, metrics.evaluate_segmentation(truth, folder).models[0].miou))
        return marker_of(task, truth), found
    if task == "detection":
        truth, paths = STREET / "ground_truth.json", [STREET / "eager.json", STREET / "careful.json"]
        scores = [metrics.evaluate(truth, each).at().map for each in paths]
    else:
        truth, *paths = (SAMPLES / "retrieval" / f"{name}.txt" for name in ("qrels", "keyword", "hybrid"))
        scores = [metrics.evaluate_runs(truth, each).summary()["map"][0] for each in paths]
    files = [{f"out{each.suffix}": each.read_bytes()} for each in paths]
    return marker_of(task, truth), list(zip(files, scores, strict=True))


def moodle(name, number, files):
    own = {f"{name}_{number}_assignsubmission_file/{path}": data for path, data in files.items()}
    return own | {f"{name}_{number}_assignsubmission_onlinetext/onlinetext.html": b"<p>Sorry</p>"}


def old_moodle(name, number, files):
    return {f"{name}_{number}_assignsubmission_file_{path}": data for path, data in files.items()}


def canvas(name, number, files):
    return {f"{name}_{number}_{5550 + at}_{path}": data for at, (path, data) in enumerate(files.items())}


def zipped_for_canvas(name, number, files):
    return canvas(f"{name}_LATE", number, {"lab 2.zip": zipped(files), "report.pdf": b"%PDF"})


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ("Zoë O'Neil_4711_assignsubmission_file", ("Zoë O'Neil", "4711", "moodle", "")),
        ("李 伟_8_assignsubmission_file_", ("李 伟", "8", "moodle", "")),
        ("Ann Lee_12_assignsubmission_file_run_1_2.txt", ("Ann Lee", "12", "moodle", "run_1_2.txt")),
        ("Ann Lee_12_assignsubmission_onlinetext_onlinetext.html", ("Ann Lee", "12", "moodle", None)),
        ("Default group_assignsubmission_file", ("Default group", None, "moodle", "")),
        ("leeann_10002_5550003_run_20_300_a.txt", ("leeann", "10002", "canvas", "run_20_300_a.txt")),
        ("李伟_LATE_10002_5550003_a.csv", ("李伟", "10002", "canvas", "a.csv")),
        ("leeann_10002_text.html", ("leeann", "10002", "canvas", None)),
        ("LATE_anon_aB3xZ_5550003_a.csv", ("anon_aB3xZ", "anon_aB3xZ", "canvas", "a.csv")),
        ("hw_1_20231234_zhang.csv", None),
        ("2023_1234_zhang.csv", None),
        ("group-1.json", None),
    ],
)
def test_the_names_that_platforms_give(entry, expected):
    assert student_in(entry) == (expected and (Student(*expected[:3]), expected[3]))


@pytest.mark.parametrize(
    ("key", "answer", "expected"),
    [
        (KEY, table(image_name=NAMES, prediction=SAID), 0.93),
        (KEY, table(pic=NAMES, prediction=SAID), 0.93),
        (KEY, table(prediction=SAID, Bild=[f"test/{each[:-4]}.png" for each in NAMES]), 0.93),
        (table(False, pic=NAMES, species=LABELS), table(foto=NAMES, species=SAID), 0.93),
        (table(False, nr=ROWS + 50, label=LABELS), table(number=ROWS + 50, prediction=SAID), 0.93),
        (table(False, id=ROWS, file=NAMES, label=LABELS), table(file=NAMES, prediction=SAID), 0.93),
        (KEY, table(id=NAMES, label=SAID, confidence=SURE), 0.93),
        (KEY, table(id=NAMES, label=LABELS, confidence=SURE), 1),
        (KEY, table(id=NAMES, label=SAID).partition(b"\n")[2], 0.93),
        (table(id=NAMES, label=ROWS % 3), table(id=NAMES, label=ROWS % 3, confidence=SURE - 0.1), 1),
        (KEY, table(id=NAMES, label=LABELS, score=abs(SAID - 0.2)), 0.93),
        (table(id=NAMES, label=LABELS + 1), table(id=NAMES, guess=SAID + 1), 0.93),
        (table(False, PassengerId=ROWS, Survived=LABELS), table(PassengerId=ROWS, Survived=SAID), 0.93),
        (table(False, PassengerId=ROWS, Survived=LABELS), table(PassengerId=ROWS, Survived=LABELS), 1),
        (table(Id=ROWS, Survived=LABELS, Usage="Public"), table(Id=ROWS, Survived=SAID), 0.93),
    ],
    ids=range(15),
)
def test_a_table_is_joined_by_its_ids_and_marked_by_its_labels(key, answer, expected):
    mark = classified(answer, key)
    assert (mark.score, mark.message) == (expected, None)


def indexed(index=None, **columns):
    """As pandas writes a table by default."""
    return pd.DataFrame(columns, index).to_csv().encode()


MIXED = ROWS * 37 % 100
PETS = np.array(["cat", "dog"])


@pytest.mark.parametrize(
    ("key", "answer", "expected"),
    [
        (KEY, indexed(p=SAID), 0.93),
        (KEY, indexed(p=abs(SAID - 0.2)), 0.93),
        (KEY, pd.DataFrame(SAID).to_csv().encode(), 0.93),
        (table(id=NAMES, label=PETS[LABELS]), indexed(NAMES, label=PETS[SAID]), 0.93),
        (table(False, id=ROWS, label=LABELS), indexed(MIXED, p=SAID[MIXED]), 0.93),
        (indexed(pic=NAMES, label=LABELS), indexed(pic=np.take(NAMES, MIXED), pred=SAID[MIXED]), 0.93),
        (
            table(False, id=ROWS, file=NAMES, label=LABELS),
            table(False, id=ROWS, file=np.take(NAMES, MIXED), prediction=SAID[MIXED]),
            0.93,
        ),
        (KEY, table(id=NAMES, logit_0=SURE + 2 - 4 * SAID, logit_1=SURE), 0.93),
        (KEY, table(id=NAMES, label=SAID, logit_0=SURE + 2 - 4 * SAID, logit_1=SURE), 0.93),
        (KEY, table(id=NAMES, p0=abs(SAID - 0.8), p1=abs(SAID - 0.2)), 0.93),
    ],
    ids=range(10),
)
def test_what_pandas_and_networks_write_by_default(key, answer, expected):
    mark = classified(answer, key)
    assert (mark.score, mark.message) == (expected, None)


@pytest.mark.parametrize(
    ("key", "answer", "said"),
    [
        (KEY, table(nr=ROWS, prediction=SAID), "matches none of the test set's ids"),
        (KEY, indexed(MIXED, prediction=SAID[MIXED]), "matches none of the test set's ids"),
        (
            table(id=NAMES, label=ROWS % 3),
            table(id=NAMES, label=ROWS % 3 + 1),
            "numbered from 1",
        ),
        (
            table(id=NAMES, label=ROWS % 3 + 1),
            table(id=NAMES, label=ROWS % 3),
            "numbered from 0",
        ),
        (KEY, table(id=NAMES, label=SAID + 1), "numbered from 1"),
    ],
    ids=range(5),
)
def test_rows_or_classes_that_are_numbered_otherwise_get_no_mark(key, answer, said):
    mark = classified(answer, key)
    assert mark.status == "unreadable" and said in str(mark.message)


def test_a_date_in_the_names_makes_no_two_students_one():
    marker, ((first, one), (second, other)) = homework("classification")
    ann, bo = {"ann_2024_1015_final.csv": first["out.csv"]}, {"bo_2024_1015_final.csv": second["out.csv"]}
    for batches in ([ann | bo], [ann, bo]):
        marking = marked(marker, *batches)
        assert {each.name: each.score for each in marking.marks} == {"ann": one, "bo": other}
        assert not platforms_in(marking)


def test_ids_that_cannot_be_joined_are_never_passed_over_in_silence():
    assert "100 ids have no row" in str(classified(table(pic=[f"p{at}" for at in ROWS], label=SAID)).error)
    assert classified(table(id=NAMES, label=SAID), table(False, label=LABELS)).message.code == "joined_by_row"


@pytest.mark.parametrize(
    ("scale", "scores"),
    [("logits", SAID * 2.3 - 2), ("percent", SAID * 60 + 20), ("log", np.log(SAID * 0.6 + 0.2))],
)
def test_scores_that_are_no_probabilities_are_a_question(scale, scores):
    answer = table(id=NAMES, score=scores)
    mark = classified(answer)
    assert (mark.status, mark.repair.changes, mark.repaired.score) == (
        "needs_choice",
        {"score_scale": scale},
        0.93,
    )
    assert classified(answer, score_scale=scale).score == 0.93
    assert classified(table(id=NAMES, score=SAID * 0.6 + 0.2), score_scale=scale).score == 0.93


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"pred_a": abs(SAID - 0.2), "pred_b": abs(LABELS - 0.2)}, {"pred_a": 0.93, "pred_b": 1}),
        ({"label": SAID, "prob": SAID * 0.2 + 0.1}, {"label": 0.93, "prob": 0.67}),
        ({"label": LABELS, "seconds": ROWS / 300}, {"label": 1, "seconds": 0.67}),
        ({"label": SAID, "p0": 0.9 - SAID * 0.2, "p1": SAID * 0.2 + 0.1}, {"label": 0.93, "p1": 0.67}),
    ],
)
def test_the_teacher_chooses_among_columns(columns, expected):
    marker, files = homework("classification")[0], {"ann.csv": table(id=NAMES, **columns)}
    (mark,) = marked(marker, files).marks
    found = {
        each.changes["score"][0]: marked(marker, files, choices={"ann": [each.changes]}).marks[0].score
        for each in mark.offers
    }
    assert (mark.status, mark.repaired, found) == ("needs_choice", None, expected)


def test_a_run_that_matches_no_judgement_gets_a_message_and_no_judged_id():
    marker = marker_of("retrieval", Upload("qrels.txt", b"q1 0 secret 1\n"))
    (mark,) = marked(marker, {"ann.txt": b"q1 Q0 doc-a 1 2.5 mine\n"}).marks
    assert math.isnan(mark.score) and "doc-a" in str(mark.message) and "secret" not in str(mark.message)


@pytest.mark.parametrize("task", TASKS)
def test_what_lies_beside_the_answer_changes_nothing(task):
    marker, ((files, score), _) = homework(task)
    marking = marked(marker, {"all.zip": zipped(moodle("Ann", 7, files | BESIDE) | moodle("Bo", 8, BESIDE))})
    ann, bo = marking.marks
    assert (ann.score, ann.message) == (score, None) and math.isnan(bo.score)


@pytest.mark.parametrize("task", TASKS)
def test_two_answers_are_a_question_for_one_student_or_for_all(task, tmp_path):
    marker, ((old, old_score), (new, new_score)) = homework(task)

    def handed_in(**versions):
        return {
            f"{folder}/{path}": data for folder, files in versions.items() for path, data in files.items()
        }

    both = handed_in(old=old, new=new)
    files = moodle("Ann", 7, both) | moodle("Bo", 8, both) | moodle("Cy", 9, handed_in(a=old, b=old))
    batch = tuple(Upload(*each) for each in files.items())
    ann, bo, cy = marker.marking(marker.listed([batch])[0]).marks
    assert (ann.status, ann.repaired, bo.status, cy.score) == (
        "needs_choice",
        None,
        "needs_choice",
        old_score,
    )
    use_new, use_old = (each.changes for each in ann.offers)
    chosen = marker.marking(marker.listed([batch])[0], {EVERYONE: [use_new], bo.student.key: [use_old]})
    assert [each.score for each in chosen.marks] == [new_score, old_score, old_score]

    truth = written(
        tmp_path / "truth",
        {each.path: each.read() for each in marker.grader.draft.truth.files},
    )
    by_flags = metrics.mark(truth, written(tmp_path / "class", files), task=task, answer=["new", "Bo/old"])
    assert [each.score for each in by_flags.marks] == [new_score, old_score, old_score]


@pytest.mark.parametrize("column", [{"certainty": SURE}, {"confidence": SURE * 100}])
def test_labels_that_are_all_right_are_not_taken_for_a_copy_of_the_truth(column):
    assert classified(table(id=NAMES, label=LABELS, **column)).score == 1


def test_a_file_that_cannot_be_opened_is_named():
    marker, ((files, score), _) = homework("detection")
    cut = {"final.json": files["out.json"][:900], "old.csv": (STREET / "budget.csv").read_bytes()}
    ann, bo = marked(marker, moodle("Ann", 7, files | {"code.rar": b"Rar!\x1a"}) | moodle("Bo", 8, cut)).marks
    assert ann.score == score and "code.rar" in str(ann.message)
    assert [each.changes["answer"] for each in bo.offers] == [["final.json"], ["old.csv"]]


def test_a_missing_mask_counts_as_wrong_and_is_named():
    marker, ((files, score), _) = homework("segmentation")
    rest = {name: data for name, data in files.items() if "_14" not in name}
    (mark,) = marked(marker, moodle("Ann", 7, rest | {"loss.png": PNG})).marks
    assert score - 0.1 < mark.score < score and "village_14" in str(mark.message)


def test_a_metric_of_another_task_is_refused():
    with pytest.raises(metrics.InputError, match="miou"):
        marker_of("detection", STREET / "ground_truth.json", metric="miou")


def test_a_faulty_answer_is_not_passed_over_for_an_older_one():
    marker, ((files, _), _) = homework("classification")
    files = {"old.csv": files["out.csv"], "final.csv": table(id=NAMES[1:], label=SAID[1:])}
    (mark,) = marked(marker, moodle("Ann", 7, files)).marks
    assert [each.changes["answer"] for each in mark.offers] == [["final.csv"], ["old.csv"]]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("task", TASKS)
def test_a_mark_is_what_the_file_gets_alone_whoever_else_hands_in_and_whenever(task, seed):
    (marker, answers), chance = homework(task), random.Random(seed)
    layouts = chance.choice([(moodle, old_moodle), (canvas, zipped_for_canvas)])
    batches, expected = [], {}
    for _ in range(3):
        export = {}
        for number in chance.sample(range(11, 15), chance.randint(1, 2)):
            files, score = chance.choice([*answers, *answers, ({"report.pdf": b"%PDF"}, math.nan)])
            beside = dict(chance.sample(sorted(BESIDE.items()), chance.randint(0, 3)))
            export |= chance.choice(layouts)("li", number, files | beside)
            expected[str(number)] = repr(float(score)), str(number) in expected
        batches.append(chance.choice([export, {"export.zip": zipped(export)}]))
    marks = marked(marker, *batches).marks
    assert len(marks) == len({each.name for each in marks}) == len(expected)
    assert {e.student.id: (repr(float(e.score)), e.replaces_earlier) for e in marks} == expected


def test_a_late_student_keeps_her_name_and_a_second_export_replaces_the_first():
    marker, ((first, _), (second, _)) = homework("classification")
    export = {"all.zip": zipped(moodle("Ann", 7, first) | moodle("Bo", 8, second))}
    late = {
        "late.zip": zipped({"Cy Li_9_assignsubmission_file/predictions.csv": table(id=NAMES, label=1 - SAID)})
    }
    own = {"di.zip": zipped({"predictions.csv": table(id=NAMES, label=1 - LABELS), "report.pdf": b"%PDF"})}
    rows = marked(marker, export, late, own, export).rows()
    assert [(e["name"], e["accuracy"], "replaces_earlier" in e, e["identical_to"]) for e in rows] == [
        ("Ann", 0.93, True, []),
        ("Bo", 1, True, []),
        ("Cy Li", 0.07, False, []),
        ("di", 0, False, []),
    ]
    assert [each.name for each in marked(marker, export | late).marks] == ["Ann", "Bo", "Cy Li"]


def test_plain_files_are_one_student_s_by_their_names():
    marker, ((first, one), (second, other)) = homework("retrieval")
    files = {"input.ann": first["out.txt"], "input.bo": second["out.txt"], "cy.txt": first["out.txt"]}
    marks = marked(marker, files | {"cy.pdf": b"%PDF", "cy_report.docx": b"PK"}).marks
    assert {each.name: each.score for each in marks} == {"input.ann": one, "input.bo": other, "cy": one}


def test_a_choice_does_not_spoil_the_corrected_file():
    marker, ((files, score), _) = homework("detection")
    shifted = [each | {"category_id": each["category_id"] - 1} for each in json.loads(files["out.json"])]
    first, choices = {"ann.json": json.dumps(shifted).encode()}, {"ann": [{"class_offset": 1}]}
    assert marked(marker, first, choices=choices).marks[0].score == score
    assert marked(marker, first, {"ann.json": files["out.json"]}, choices=choices).marks[0].score == score


def test_the_same_masks_get_one_mark_with_and_without_boxes():
    def mask(top):
        return {"size": [10, 10], "counts": [top, 4, 6, 4, 6, 4, 76 - top]}

    diagonal = {"size": [10, 10], "counts": [0, 1, 10, 1, 11, 1, 76]}
    found = {"image_id": 1, "category_id": 1, "segmentation": diagonal, "score": 0.9}
    label = {"id": 1, "image_id": 1, "category_id": 1, "bbox": [0, 0, 3, 4], "segmentation": mask(0)}
    images, classes = [{"id": 1, "width": 10, "height": 10}], [{"id": 1, "name": "a"}]
    truth = Upload(
        "t.json", json.dumps({"images": images, "categories": classes, "annotations": [label]}).encode()
    )
    boxed, bare = (
        {f"{name}.json": json.dumps([found | more]).encode()}
        for name, more in (("ann", {"bbox": [0, 0, 3, 4]}), ("bo", {}))
    )
    for batches in ([boxed, bare], [bare, boxed], [boxed | bare]):
        ann, bo = marked(marker_of("detection", truth), *batches).marks
        assert ann.score == bo.score == 1 and bo.message.code == "marked_by_other_shape"
    assert [
        each.score for each in marked(marker_of("detection", truth, geometry="mask"), boxed, bare).marks
    ] == [0, 0]


def test_a_large_class_of_equals_is_one_tier():
    split = 0
    for seed in range(200):
        rows = np.random.default_rng(seed).random((40, 200)) < 0.8
        marks = [Mark(str(at), Student(str(at)), Grade(e.mean(), {}, "", e)) for at, e in enumerate(rows)]
        split += max(Marking("classification", "accuracy", tuple(marks)).tiers().values()) > 1
    assert split <= 0.08 * 200


@pytest.mark.parametrize(
    ("layout", "expected"),
    [
        (
            moodle,
            [
                ["Identifier", "Full name", "Grade", "Last modified (grade)"],
                ["Participant 17", "li", "18.6", ""],
                ["Participant 18", "li", "20.0", ""],
            ],
        ),
        (
            canvas,
            [["Student", "ID", "Section", "Boxscore"], ["li", "17", "", "18.6"], ["li", "18", "", "20.0"]],
        ),
    ],
)
def test_namesakes_have_a_row_a_sheet_and_a_grade_each(layout, expected, tmp_path):
    (first, _), (second, _) = homework("classification")[1]
    files = layout("li", 17, first | BESIDE) | layout("li", 18, second) | layout("wu", 19, {"a.pdf": b"%PDF"})
    written(tmp_path, {"key.csv": KEY, "all.zip": zipped(files)})
    outputs = "--upload", tmp_path / "up.csv", "--points", 20, "--feedback", tmp_path / "sheets", "--json"
    printed = commands.run(
        "mark", tmp_path / "key.csv", tmp_path / "all.zip", "--task", "classification", *outputs
    )[1]
    rows = [(each["name"], each["student_id"]) for each in json.loads(printed)["models"]]
    assert rows == [("li", "17"), ("li", "18"), ("wu", "19")]
    assert {each.name for each in (tmp_path / "sheets").iterdir()} == {
        "li_17.html",
        "li_18.html",
        "wu_19.html",
    }
    assert list(csv.reader(io.StringIO((tmp_path / "up.csv").read_text()))) == expected


def test_a_sheet_names_no_option():
    marker = homework("classification")[0]
    files = {
        "ann.csv": table(id=NAMES, score=SAID * 4 - 2),
        "bo.csv": table(id=NAMES, remark="x"),
        "cy.csv": table(id=NAMES, pred_a=SURE, pred_b=1 - SURE),
    }
    marking = marked(marker, files)
    assert all("=" in each or "--" in each for each in grade_book(marking)["message"])
    texts = [
        each.partition("<h1>")[2].partition("<footer>")[0] for each in feedback_files(marking, "").values()
    ]
    assert not any(word in text for text in texts for word in ("score_scale", "--", "scores=", "\0"))
    assert "no probabilities" in texts[0] and "no column of scores" in texts[1] and "should count" in texts[2]


def test_a_sheet_for_masks_has_the_weakest_classes():
    marker, ((files, score), _) = homework("segmentation")
    (sheet,) = feedback_files(marked(marker, {"ann.zip": zipped(files)}), "").values()
    assert (
        "Feedback for" in sheet
        and "ann" in sheet
        and f"{score:.3f}" in sheet
        and "Your weakest classes" in sheet
    )


def test_lists_of_labels_are_marked_on_every_row():
    truth = np.array(["", "cat", "cat;dog", "dog"])[ROWS % 4]
    said = np.where(ROWS < 7, "cat;fox", truth)
    marker = marker_of("classification", Upload("key.csv", table(False, id=NAMES, labels=truth)))
    handed_in = {
        "ann.csv": table(id=NAMES, labels=said),
        "bo.csv": table(id=NAMES, labels=np.char.replace(said, ";", " ")),
    }
    assert [row["accuracy"] for row in marked(marker, handed_in).rows()] == [0.93, 0.93]


def test_the_key_may_have_its_ids_last():
    key = table(False, Survived=LABELS, PassengerId=ROWS + 892)
    assert classified(table(PassengerId=ROWS + 892, Survived=SAID), key).score == 0.93


@pytest.mark.parametrize(("row", "told"), [(b"Total,33\n", "a total"), (b",1\n", "“id” is empty")])
def test_a_stray_row_of_the_key_is_the_teacher_s(row, told):
    with pytest.raises(metrics.InputError, match=rf"key\.csv, row 102: .*{told}"):
        classified(KEY, KEY + row)


def test_an_empty_cell_is_named_by_its_own_file_row_and_heading():
    holed = table(False, id=NAMES, label=["", *LABELS[1:]])
    assert "key.csv, row 2: Column “label”" in str(classified(table(id=NAMES, label=SAID), holed).message)
    backwards = table(False, id=NAMES[::-1], label=["", *LABELS[1:]])
    assert "ann.csv, row 2: Column “label”" in str(classified(backwards).message)


@pytest.mark.parametrize(
    "write", [lambda said: indexed(p=said), lambda said: pd.DataFrame(said).to_csv().encode()]
)
def test_row_numbers_that_are_also_the_shuffled_ids_are_a_question(write):
    key = table(False, id=MIXED, label=LABELS[MIXED])
    mark = classified(write(SAID), key)
    assert (mark.status, [each.changes for each in mark.offers]) == (
        "needs_choice",
        [{"pair_by": "id"}, {"pair_by": "order"}],
    )
    assert mark.repaired is None
    assert classified(write(SAID), key, pair_by="id").score == 0.93
    assert classified(write(SAID[MIXED]), key, pair_by="order").score == 0.93
