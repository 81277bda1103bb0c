"""`boxscore projects`."""

import json

import pytest

import metrics
from dashboard.store.projects import Store
from tests.commands import run
from tests.store.tabs import Tab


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
