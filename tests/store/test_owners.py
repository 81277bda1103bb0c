"""Whose a project is, and what its link gives away."""

import stat

import pytest

from dashboard.store.editing import NoSuchVersion
from dashboard.store.projects import Store
from metrics.project.draft import Draft
from metrics.project.saved.file import project_bytes
from tests.python_api.test_given_inputs import contents
from tests.readers.scene import MODELS
from tests.store.tabs import Tab, bytes_in, photos


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "store")


def test_only_its_user_can_read_the_store(store):
    Tab(store).with_scene()
    assert stat.S_IMODE(store.folder.stat().st_mode) == 0o700
    assert {stat.S_IMODE(each.stat().st_mode) for each in store.folder.iterdir()} == {0o600}


def test_a_link_shows_its_version_and_nothing_before_or_after(store, tmp_path):
    ann = Tab(store).with_scene().drop("model", {"secret-run.json": MODELS["coco"]["coco.json"]})
    link = ann.act(Draft.removed, ann.draft.entries[-1]).link
    ann.drop("model", MODELS["yolo"])
    bo = Tab(store, "bo", link)
    bo.undo()
    assert (bo.models, bo.can_undo, bo.later_version) == (["boxes"], False, None)
    (tmp_path / "got.boxscore").write_bytes(project_bytes(bo.work, photos=True))
    assert b"secret-run" not in contents(tmp_path / "got.boxscore")


def test_a_receiver_can_neither_change_nor_delete(store):
    ann = Tab(store).with_scene()
    project, before = ann.version.project, store.listed("ann")
    bo = Tab(store, "bo", ann.link)
    bo.delete(project)
    store.rename(project, "bo", "mine")
    store.move_head(ann.version.before, "bo")
    bo.drop("model", MODELS["coco"])
    assert bo.copied_from.project == project != bo.version.project
    assert store.listed("ann") == before
    assert [each.id for each in store.listed("bo")] == [bo.version.project]
    assert not bo.can_undo


def test_an_edit_to_an_earlier_version_hides_no_later_one(store):
    first = Tab(store).with_scene()
    second = Tab(store, link=first.link)
    first.drop("model", MODELS["coco"])
    assert second.later_version == first.link
    second.decide(1)
    assert {each.head for each in store.listed("ann")} == {first.link, second.link}


def test_delete_removes_all_of_a_project_and_nothing_else(store):
    own, shared = photos(1, 50_000), photos(1, 50_000, seed=1)
    ann = Tab(store).with_scene().drop("images", shared)
    links, copy = [ann.link], Tab(store, "bo", ann.link).decide(1)
    links += [ann.drop("images", own).link, ann.decide(2).link]
    other = Tab(store).with_scene()
    assert own["0.jpg"][20_000:20_040] in bytes_in(store.folder)

    Tab(again := Store(store.folder), link=ann.link).delete(ann.version.project)
    for link in links:
        for server in (store, again):
            with pytest.raises(NoSuchVersion):
                Tab(server, link=link)
    left = bytes_in(store.folder)
    assert not any(own["0.jpg"][at : at + 16] in left for at in range(0, 49_000, 1000))
    assert [each.head for each in again.listed("ann")] == [other.link]
    assert [each.read() for each in Tab(again, "bo", copy.link).draft.photos] == [shared["0.jpg"]]


def test_an_edit_in_a_tab_whose_project_was_deleted_does_not_bring_it_back(store):
    first = Tab(store).with_scene()
    second = Tab(store, link=first.link)
    first.delete(first.version.project)
    assert "has been deleted" in str(second.decide(1).errors[0])
    with pytest.raises(NoSuchVersion):
        second.follow(second.link)
    assert not second.work.drafts and not store.listed()


def test_a_list_gives_the_name_the_models_and_the_best_score(store):
    ann = Tab(store).with_scene()
    (listed,) = store.listed("ann")
    assert (listed.title, listed.tasks["detection"].models) == ("coco.json", ["boxes"])
    assert listed.tasks["detection"].best == pytest.approx(0.780, abs=5e-4)
    store.rename(listed.id, "ann", "May")
    ann.decide(1)
    assert [each.title for each in Store(store.folder).listed("ann")] == ["May"]
    assert store.listed("bo") == []


def test_a_receiver_cannot_have_a_removed_model_read_again(store):
    rows = "a.1,cat,12,18,108,94,0.9,public\nb,dog,118,104,204,188,0.777,secret\n"
    ann = Tab(store).with_scene().drop("model", {"two.csv": f"image,label,x1,y1,x2,y2,score,model\n{rows}"})
    bo = Tab(Store(store.folder), "bo", ann.act(Draft.removed, ann.draft.entries[-1], "secret").link)
    bo.act(Draft.changed, [bo.draft.entries[-1]], {"columns": {"model": ""}})
    assert "read already" in str(bo.errors[0]) and bo.models == ["boxes", "public"]
