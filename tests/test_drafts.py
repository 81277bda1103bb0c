"""What the Data page does with uploads, without a browser."""

import random
from dataclasses import replace

import pytest

from dashboard.data.class_editor import edited_map
from dashboard.state.startup import sample_draft
from metrics.project import Upload
from metrics.project.work import Work
from tests.projects import empty, reopened
from tests.readers.scene import DETECTIONS, MODELS, TRUTHS, rows_of, upload, uploads, zipped

STRANGER = {"other.csv": "image,label,x1,y1,x2,y2\nz,cat,0,0,9,9"}
PDF = {"paper.pdf": b"%PDF-1.7\n\x00\x01\x02"}


def given(*steps):
    draft = sample_draft()
    for role, files in steps:
        draft = draft.take(uploads(files) if isinstance(files, dict) else files, role)
    return draft


def scored(draft):
    return list(draft.scored.result.models) if draft.scored.result else []


def test_whole_files_are_models_and_files_for_single_images_are_one():
    draft = given(
        ("truth", TRUTHS["coco"]),
        ("model", [*uploads(MODELS["table"] | MODELS["coco"] | MODELS["labelme"]), zipped(MODELS["yolo"])]),
    )
    assert sorted(scored(draft)) == ["a.1.json (+2)", "boxes", "coco", "labels"]
    assert all(
        rows_of(each, "predictions") == sorted(DETECTIONS) for each in draft.scored.result.models.values()
    )


def test_names_and_sizes_may_come_later_and_through_either_uploader():
    labels = {name: text for name, text in TRUTHS["yolo"].items() if name.endswith(".txt")}
    sizes = {"sizes.csv": "image,width,height\na.1,400,200\nb,400,200\nc,400,200"}
    draft = given(("truth", labels), ("model", MODELS["table"]), ("image_sizes", PDF), ("model", sizes))
    assert not scored(draft)
    draft = draft.take([upload("data.yaml", TRUTHS["yolo"]["data.yaml"])], "truth")
    assert draft.scored.result.models["boxes"].classes == ("cat", "fire door", "dog")


def test_models_wait_through_a_wrong_truth_and_come_back():
    models = [("model", MODELS[name]) for name in ("table", "coco", "table")]
    for steps in ([("truth", TRUTHS["coco"]), *models, ("truth", STRANGER)], [("truth", STRANGER), *models]):
        draft = given(*steps)
        assert not scored(draft) and len(draft.scored.waiting) == 3
        assert scored(draft.take(uploads(TRUTHS["coco"]), "truth")) == ["boxes", "coco", "boxes (2)"]


def test_a_model_that_fails_waits_and_does_not_hold_up_the_others():
    draft = given(("truth", TRUTHS["coco"]), ("model", MODELS["table"] | STRANGER), ("model", MODELS["coco"]))
    assert scored(draft) == ["boxes", "coco"]
    assert ["None of its images" in str(each) for each in draft.scored.waiting.values()] == [True]


def test_a_merge_outlasts_an_unreadable_truth_and_a_new_one():
    draft = given(("truth", TRUTHS["coco"]), ("model", MODELS["table"])).changed(
        [], {"class_map": {"cat": "dog"}}
    )
    for files in (PDF, TRUTHS["coco"]):
        draft = draft.take(uploads(files), "truth")
        assert draft.scored.result.models["boxes"].classes == ("dog", "fire door")


def test_another_data_set_s_names_and_a_model_given_as_truth_are_questions():
    draft = given(("truth", TRUTHS["yolo"]), ("model", MODELS["yolo"]))
    before = draft.scored.result.summary.models
    draft = draft.take([upload("data.yaml", "names: [ship, plane, car]")], "model").take(
        uploads(MODELS["table"]), "truth"
    )
    assert draft.scored.result.summary.models == before
    assert len(draft.with_role("class_names")) == 1
    ((entry, error),) = draft.scored.waiting.items()
    assert error.options == ("role",) and draft.moved(entry, "model").model_names[-1] == "boxes"


@pytest.mark.parametrize(
    ("role", "files"), [("model", MODELS["devkit"]), ("model", MODELS["voc"]), ("truth", TRUTHS["voc"])]
)
def test_files_that_come_one_at_a_time_join(role, files):
    other = ("truth", TRUTHS["coco"]) if role == "model" else ("model", MODELS["table"])
    (dataset,) = given(
        other, *((role, {name: text}) for name, text in files.items())
    ).scored.result.models.values()
    assert (len(dataset.objects), rows_of(dataset, "predictions")) == (5, sorted(DETECTIONS))


def test_runs_of_one_name_wait_for_one_repair(shared_data):
    folder = shared_data / "ultralytics-lab-4-runs"

    def read(paths):
        return [Upload(path.name, path.read_bytes()) for path in paths]

    truth = read([*(folder / "valid" / "labels").iterdir(), folder / "data.yaml", folder / "image_sizes.csv"])
    draft = given(
        ("truth", truth), *(("model", read([path])) for path in sorted(folder.glob("val*/predictions.json")))
    )
    (flags,) = {error.repairs[0].flags for error in draft.scored.waiting.values()}
    assert flags == "--class-offset -1"
    assert len(scored(draft.changed(list(draft.scored.waiting), {"class_offset": -1}))) == 4


def test_own_files_never_mix_with_the_sample():
    merged = sample_draft().changed([], {"class_map": {"cat": "dog"}})
    draft = merged.take(uploads(MODELS["table"]), "model")
    assert not scored(draft) and not scored(reopened(Work({"detection": draft})).drafts["detection"])
    (dataset,) = draft.take(uploads(TRUTHS["coco"]), "truth").scored.result.models.values()
    assert "cat" in dataset.classes


@pytest.mark.parametrize("seed", range(12))
def test_no_sequence_of_actions_loses_a_file_or_changes_an_earlier_version(seed):
    chance = random.Random(seed)
    pool = [
        PDF,
        STRANGER,
        {"data.yaml": "names: [x]"},
        TRUTHS["coco"],
        TRUTHS["voc"],
        *map(MODELS.get, ("table", "coco", "yolo")),
    ]
    draft, held, history = empty("detection"), set(), []
    for _ in range(14):
        history.append((draft, scored(draft)))
        entry = chance.choice(draft.entries) if draft.entries else None
        action = (
            chance.choice(["truth", "model", "model", "remove", "option", "rename", "undo"])
            if entry
            else "model"
        )
        if action in ("truth", "model"):
            files = uploads(chance.choice(pool))
            draft = draft.take(files, action)
            held |= {id(each.data) for each in files}
        elif action == "remove":
            draft = draft.removed(entry)
            held = held_by(draft)
        elif action == "option":
            draft = draft.changed(
                [entry],
                chance.choice(
                    [{"class_offset": 1}, {"format": "voc"}, {"format": None}, {"skip_invalid": True}]
                ),
            )
        elif action == "rename" and entry.names:
            draft = draft.renamed(entry, next(iter(entry.names)), "boxes")
        elif action == "undo":
            draft = chance.choice(history)[0]
            held = held_by(draft)
        assert held <= held_by(draft)
        for model in draft.with_role("model"):
            assert draft.truth is None or (model in draft.scored.waiting) != (
                set(model.models) <= set(scored(draft)) and not model.error
            )
    for earlier, names in history:
        assert scored(replace(earlier)) == names
    again = reopened(Work({"detection": draft})).drafts["detection"]
    assert (scored(again), len(again.entries)) == (scored(draft), len(draft.entries))
    assert {*map(str, again.scored.waiting.values())} == {*map(str, draft.scored.waiting.values())}


def held_by(draft):
    files = [each for entry in draft.entries for each in (*entry.files, entry.options.get("class_names"))]
    return {id(each.data) for each in files if each}


def test_each_classifier_s_table_has_its_own_options_and_a_bad_one_waits():
    files = {"a.csv": "label,score\n0,.1\n1,.9", "b.csv": "kind,p\n0,.3\n1,.6"}
    draft = empty("classification").take(uploads(files), "model")
    assert scored(draft) == ["a"]
    draft = draft.changed(list(draft.scored.waiting), {"label": "kind"})
    assert scored(draft) == ["a", "b"]


def test_runs_wait_for_their_judgements():
    draft = (
        empty("retrieval")
        .take([upload("mine.txt", "q1 Q0 a 1 4 x")], "model")
        .take([upload("q.txt", "q9 0 a 1")], "truth")
    )
    assert draft.scored.result is None and len(draft.scored.waiting) == 1
    assert scored(draft.take([upload("q.txt", "q1 0 a 1")], "truth")) == ["mine"]


def test_edits_to_the_class_table_make_a_class_map():
    edits = {0: {"new": " b "}, 1: {"keep": False}, 2: {"keep": True}, 3: {"new": ""}}
    assert edited_map("abcde", {"c": None, "d": "x", "e": "y"}, edits) == {"a": "b", "b": None, "e": "y"}
