"""`boxscore projects`."""

import json
import shutil

import pytest

import metrics
from dashboard.store.projects import Store
from tests.commands import run
from tests.store.tabs import Tab
from tests.store.test_keeping import VERSION_1


@pytest.fixture
def tabs(tmp_path, monkeypatch):
    monkeypatch.setenv("BOXSCORE_STORE", str(tmp_path / "store"))
    return [Tab(Store(tmp_path / "store"), owner).with_scene() for owner in ("ann", "bo")]


def listed():
    return json.loads(run("projects", "--json")[1])["projects"]


def test_every_visitor_s_projects_are_listed_the_latest_first(tabs):
    assert [(each["id"], each["models"], each["link"]) for each in listed()] == [
        (tab.version.project, ["boxes"], f"?project={tab.link}") for tab in reversed(tabs)
    ]
    assert tabs[0].version.project in run("projects")[1]


def test_a_link_leads_to_the_page_of_the_project_s_task(tabs):
    table = {"marker.csv": "label,score\n0,.1\n1,.9"}
    tab = Tab(tabs[0].store).drop("model", table, task="classification")
    assert listed()[0]["link"] == f"classification?project={tab.link}"


def test_a_version_1_file_is_listed_with_its_name_and_models(tmp_path):
    shutil.copy(VERSION_1, tmp_path / f"{'a' * 44}.boxscore")
    (tmp_path / f"{'b' * 44}.boxscore").write_text("damaged")
    projects = json.loads(run("projects", "--json", "--store", tmp_path)[1])["projects"]
    assert {each["name"]: each["models"] for each in projects} == {
        "truth.json": ["boxes", "lines", "marker", "mine"],
        "b" * 12: [],
    }


def test_an_exported_project_gives_the_same_score(tabs, tmp_path):
    assert run("projects", "export", tabs[0].version.project, "--output", tmp_path / "p.boxscore")[0] == 0
    assert metrics.evaluate(tmp_path / "p.boxscore").at(iou=0.5).map == pytest.approx(0.780, abs=5e-4)


def test_delete_needs_a_known_id_and_a_yes(tabs):
    for arguments in (["--yes"], ["nothing", "--yes"], [tabs[0].version.project]):
        assert run("projects", "delete", *arguments)[0] == 2
    assert len(listed()) == 2
    assert run("projects", "delete", tabs[0].version.project, "--yes")[0] == 0
    assert [each["id"] for each in listed()] == [tabs[1].version.project]


def test_looking_makes_no_store(tmp_path):
    assert run("projects", "--store", tmp_path / "none")[0] == 0
    assert not (tmp_path / "none").exists()
