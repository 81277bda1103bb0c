"""Files and decisions that are given in an awkward order."""

import pytest

from dashboard.data.next_model import earlier_options
from dashboard.state.startup import FOLDER, STREET
from dashboard.store.projects import Store
from metrics.project import Upload
from metrics.project.draft import Draft
from metrics.project.saved.file import project_bytes
from tests.readers import scene
from tests.readers.scene import DETECTIONS, MODELS, OBJECTS, TRUTHS
from tests.store.tabs import Tab


@pytest.fixture
def tab(tmp_path):
    return Tab(Store(tmp_path))


def restarted(tab):
    return Tab(Store(tab.store.folder), link=tab.link)


def files(folder, *names):
    return [Upload(name, (folder / name).read_bytes()) for name in names]


def test_detections_that_come_while_the_truth_waits_join_it(tab):
    tab.send("truth", TRUTHS["coco"]).send("model", MODELS["table"]).send("model", MODELS["coco"]).run()
    assert restarted(tab).models == ["boxes", "coco"]


@pytest.mark.parametrize("role", ["truth", "model"])
def test_a_saved_project_and_a_model_are_dropped_together(tab, role):
    saved = Upload("may.boxscore", project_bytes(Tab(Store()).with_scene().work))
    assert tab.drop(role, {"june.json": MODELS["coco"]["coco.json"]}, saved).models == ["boxes", "june"]


@pytest.mark.parametrize("role", ["truth", "model"])
def test_a_truth_and_its_models_are_sorted_out_on_either_uploader(tab, role):
    tab.drop(role, *files(STREET, "careful.json", "ground_truth.json", "eager.json", "budget.csv"))
    assert (tab.draft.truth.name, sorted(tab.models)) == ("ground_truth.json", ["budget", "careful", "eager"])
    tab.drop(role, *files(FOLDER / "retrieval", "keyword.txt", "qrels.txt", "hybrid.txt"), task="retrieval")
    draft = tab.work.drafts["retrieval"]
    assert (draft.truth.name, draft.model_names, draft.scored.waiting) == (
        "qrels.txt",
        ["keyword", "hybrid"],
        {},
    )


def test_decisions_return_with_their_truth(tab):
    first, decisions = tab.with_scene().draft.truth, tab.decide(1).decide(2).work.decisions
    tab = restarted(tab.drop("truth", scene.table(OBJECTS[:-1])))
    assert tab.work.decisions == ()
    assert restarted(tab.act(Draft.preferred, first)).work.decisions == decisions


def test_the_sample_never_mixes_with_a_visitor_s_files(tab):
    tab = restarted(tab.act(Draft.changed, [], {"class_map": {"bus": "car"}}))
    assert tab.draft.is_sample and tab.draft.shared
    tab = restarted(tab.drop("model", *files(STREET, "eager.json")))
    assert (tab.draft.shared, tab.draft.truth, tab.draft.scored.result) == ({}, None, None)


def test_a_missing_class_file_joins_its_model_after_a_restart(tab):
    def class_file(label):
        rows = [(row[0], row[6], *row[2:6]) for row in DETECTIONS if row[1] == label]
        return {f"comp4_det_test_{label}.txt": "".join(" ".join(map(str, row)) + "\n" for row in rows)}

    tab = restarted(
        tab.drop("truth", TRUTHS["voc"]).drop("model", class_file("cat"), class_file("fire door"))
    )
    (model,) = tab.drop("model", class_file("dog")).draft.scored.result.models.values()
    assert len(model.predictions.score) == len(DETECTIONS)


def test_the_next_model_is_offered_the_repair_of_the_last(tab):
    shifted = [{**each, "category_id": each["category_id"] + 1} for each in scene.annotations(DETECTIONS)]
    tab.drop("truth", TRUTHS["coco"]).drop("model", {"may.json": shifted})
    tab.act(Draft.changed, [tab.draft.entries[-1]], {"class_offset": -1})
    later = Tab(Store(tab.store.folder))
    assert earlier_options(later.drop("model", {"june.json": shifted}, project=tab.link).draft) == (
        1,
        {"class_offset": -1},
    )
    assert later.version.project == tab.version.project
    assert earlier_options(tab.drop("model", {"right.json": scene.annotations(DETECTIONS)}).draft) is None


def test_two_drops_on_a_listed_project_both_join_it(tab):
    listed = tab.with_scene().link
    later = Tab(tab.store).send("model", MODELS["coco"], project=listed)
    later.drop("model", {"june.json": MODELS["coco"]["coco.json"]}, project=listed)
    assert later.models == ["boxes", "coco", "june"]
    assert [each.head for each in tab.store.listed()] == [later.link]


def test_a_drop_on_a_deleted_project_lands_in_no_other(tab):
    gone = Tab(tab.store).with_scene()
    link = gone.link
    gone.delete(gone.version.project)
    tab.with_scene().drop("model", MODELS["coco"], project=link)
    assert tab.models == ["boxes"] and "has been deleted" in str(tab.errors[0])


@pytest.mark.parametrize("leave", [Tab.open, Tab.follow])
def test_slow_uploads_join_the_project_that_they_were_dropped_on(tab, leave):
    other, stay = Tab(tab.store).with_scene(), tab.with_scene().stay
    project = tab.version.project
    leave(tab, other.link)
    tab.drop("model", MODELS["coco"], stay=stay)
    tab.drop("model", {"june.json": MODELS["coco"]["coco.json"]}, stay=stay)
    assert (tab.version.project, tab.models) == (project, ["boxes", "coco", "june"])
    assert other.later_version is None


def inside(folder, given):
    return [Upload(f"{folder}/{each.name}", each.data) for each in scene.uploads(given)]


@pytest.mark.parametrize("role", ["truth", "model"])
def test_folders_of_both_sides_that_are_dropped_together_are_sorted_out(tab, role):
    tab.drop(role, *inside("night", MODELS["table"]), *inside("labels", TRUTHS["voc"]), MODELS["coco"])
    assert (tab.draft.truth.name, len(tab.models)) == ("labels", 2)
    assert {len(each.predictions.score) for each in tab.draft.scored.result.models.values()} == {
        len(DETECTIONS)
    }


def test_a_folder_with_a_truth_its_models_and_photos_is_sorted_out(tab):
    paths = [STREET / "ground_truth.json", STREET / "eager.json", STREET / "careful.json"]
    paths += sorted((STREET / "images").iterdir())[:2]
    tab.drop("truth", *(Upload(each.relative_to(FOLDER).as_posix(), each.read_bytes()) for each in paths))
    assert (tab.draft.truth.name, tab.models) == ("street", ["careful", "eager"])
    assert tab.draft.scored.result.has_photos


def test_a_folder_of_one_run_gives_no_truth(tab):
    tab.drop("model", *inside("run/labels", TRUTHS["voc"]), *inside("run", MODELS["coco"]))
    assert [each.role for each in tab.draft.entries] == ["model"]


def test_a_place_for_one_file_does_not_pick_among_several(tab):
    tab.with_scene().drop(
        "model", {"a.csv": "model,ms\nboxes,1", "b.csv": "model,ms\nboxes,2"}, option="costs"
    )
    assert "takes one file" in str(tab.errors[0]) and not tab.draft.shared
