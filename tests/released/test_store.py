"""A store of version 1, as its first release wrote it."""

import hashlib
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from dashboard.store.database import FILE_NAME
from dashboard.store.projects import Store
from dashboard.task_pages import pages_of
from tests.readers.scene import MODELS
from tests.store.tabs import Tab

OWNER = hashlib.sha256(b"a" * 64).hexdigest()
FIRST, LATEST = "30aadfc7bf7e84212ac00c8942641d8839a05c351f5d", "9709243a23e8d0bcedf30757fbdc5171607902c2b1fe"


@pytest.fixture
def store(tmp_path):
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as connection:
        connection.executescript(Path(__file__).with_name("store-1.sql").read_text(encoding="utf-8"))
    return Store(tmp_path)


def test_its_owner_alone_finds_it_listed(store):
    (listed,) = store.listed(OWNER)
    assert (listed.title, listed.head) == ("Doors", LATEST)
    assert {task: (each.models, round(each.best, 3)) for task, each in listed.tasks.items()} == {
        "detection": (["boxes", "lines"], 0.78),
        "classification": (["marker"], 0.75),
        "retrieval": (["mine"], 0.5),
    }
    assert store.listed("bo") == []


def test_its_link_opens_whole(store):
    tab = Tab(store, "bo", LATEST)
    scores = {task: pages_of(task).scores_of(draft) for task, draft in tab.work.drafts.items()}
    assert scores == {
        "detection": pytest.approx({"boxes": 0.780, "lines": 0.780}, abs=5e-4),
        "classification": {"marker": 0.75},
        "retrieval": {"mine": 0.5},
    }
    assert [(each.verdict, each.image) for each in tab.work.decisions] == [
        ("accepted", "c.jpg"),
        ("rejected", "b.jpg"),
    ]
    assert tab.work.views["detection"] == {"iou": "0.6"}
    assert [each.name for each in tab.draft.scored.waiting] == ["notes.xml"]
    assert tab.draft.entries[1].opened().files[0].read().decode() == MODELS["table"]["boxes.csv"]
    assert [each.read() for each in tab.draft.photos] == [b"not a real photo"]
    assert not tab.is_owner


def test_its_owner_can_edit_it_and_undo_to_its_first_version(store):
    tab = Tab(store, OWNER, LATEST).drop("model", MODELS["coco"])
    assert (tab.models, tab.version.before) == (["boxes", "lines", "coco"], LATEST)
    for _ in range(3):
        tab.undo()
    assert (tab.link, len(tab.work.decisions), tab.draft.photos) == (FIRST, 1, [])
