"""Dropped files go to the task that can read them."""

import pytest

from dashboard.state.startup import FOLDER
from dashboard.store.projects import Store
from dashboard.task_pages import pages_of
from metrics.project import Upload
from metrics.project.task import TASKS
from tests.store.tabs import Tab

OWN_FILES = {
    "detection": ("street/ground_truth.json", "street/eager.json", "street/budget.csv"),
    "classification": ("classification/animals-large.csv", "classification/animals-small.csv"),
    "retrieval": ("retrieval/qrels.txt", "retrieval/hybrid.txt"),
}
PLACES = [(task, place.role) for task in TASKS for place in pages_of(task).places]


def files(*names):
    return [Upload(name.rpartition("/")[2], (FOLDER / name).read_bytes()) for name in names]


@pytest.fixture
def tab():
    return Tab(Store())


@pytest.mark.parametrize(("dropped_on", "role"), PLACES)
@pytest.mark.parametrize("task", OWN_FILES)
def test_a_task_s_files_reach_it_from_any_place(tab, task, dropped_on, role):
    tab.drop(role, *files(*OWN_FILES[task]), task=dropped_on)
    assert list(tab.work.drafts) == [task]
    assert len(tab.work.joined(task).models) >= 1
    assert not tab.work.drafts[task].scored.waiting
    assert (tab.moved is None) == (task == dropped_on)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "0 .5 .5 .2\n1 .5 .5 .2\n"),
        ("a.txt", "0 .5 .5 .2 .2 .9\n1 .5 .5 .2 .2 .8\n"),
        ("a.csv", "image,label,x1,y1,x2,score\na,0,1,2,3,.9\nb,1,1,2,3,.4\n"),
        ("a.csv", "image,label,x1,y1,x2,y2,score\na,0,1,2,3,4,.9\nb,1,1,2,3,4,.4\n"),
    ],
)
def test_faulty_boxes_stay_with_their_error(tab, name, text):
    tab.drop("truth", {name: text})
    assert list(tab.work.drafts) == ["detection"]
    assert tab.draft.scored.waiting


@pytest.mark.parametrize(("dropped_on", "role"), [each for each in PLACES if each[0] != "segmentation"])
def test_masks_reach_their_task_and_photos_do_not(tab, dropped_on, role):
    def folder(name):
        return [
            Upload(f"{name}/{each.name}", each.read_bytes())
            for each in (FOLDER / "villages" / name).iterdir()
        ]

    tab.drop(role, *folder("images"), task=dropped_on)
    assert "segmentation" not in tab.work.drafts
    tab.drop(role, *folder("truth"), *folder("smooth"), task=dropped_on)
    assert list(tab.work.joined("segmentation").models) == ["smooth"]


def test_a_move_can_be_taken_back_and_loses_nothing(tab):
    tab.with_scene().drop("model", *files("classification/screening.csv"), task="classification")
    models, classifiers = tab.models, tab.work.drafts["classification"]
    tab.drop("model", {"odd.csv": "image,label,a,b,c,d,score\na,0,1,2,3,5,.9\nb,1,1,2,3,5,.4\n"})
    assert (tab.moved.task, tab.models, tab.draft.scored.waiting) == ("classification", models, {})
    tab.ask_edit(tab.moved.back)
    tab.run()
    assert tab.work.drafts["classification"] is classifiers
    assert [each.name for each in tab.draft.scored.waiting] == ["odd.csv"]
