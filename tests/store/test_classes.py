"""A class's files and choices are kept, apart from every project."""

import os
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from dashboard.store.classes import Homework
from dashboard.store.database import FILE_NAME
from dashboard.store.projects import Store, Visitor
from metrics.project import Upload
from tests.commands import run
from tests.store.tabs import Tab

ANN, BO = Visitor("ann"), Visitor("bo")
HOMEWORK = Homework(
    (Upload("key.csv", b"label\n1\n"),),
    ((Upload("all.zip", b"PK"),), (Upload("late.csv", b"1"),)),
    {"split": "test", "image_sizes": (Upload("sizes.csv", b"a,1,1"),)},
    {"": [{"answer": ["final.csv"]}], "moodle-7": [{"class_offset": 1}]},
)


def contents(homework):
    groups = (homework.truth, *homework.batches, homework.options["image_sizes"])
    return (
        [[(e.name, e.data) for e in files] for files in groups],
        homework.options["split"],
        homework.choices,
    )


def test_a_class_outlasts_a_restart_and_the_deletion_of_a_project(tmp_path):
    store = Store(tmp_path)
    name = store.classes.keep(HOMEWORK, ANN)
    store.classes.keep_view(name, "ann", {"task": ["classification"]})
    store.classes.keep_view(name, "bo", {"task": ["retrieval"]})
    Tab(store).with_scene()
    (project,) = store.listed()
    assert store.find(name) is None and store.classes.find(project.head) is None
    store.delete(project.id, None)

    again = Store(tmp_path).classes
    assert contents(again.find(name)) == contents(HOMEWORK)
    assert [each.query for each in again.listed("ann")] == [f"homework={name}&task=classification"]
    assert again.listed("bo") == []


def test_only_its_owner_changes_or_deletes_a_class(tmp_path):
    classes = Store(tmp_path).classes
    first = classes.find(name := classes.keep(HOMEWORK, ANN))
    copy = classes.keep(replace(first, batches=first.batches[:1]), BO)
    classes.delete(first.id, "bo")
    assert classes.listed("ann")[0].parameters["homework"] == [name] and classes.find(name)
    classes.delete(first.id, "ann")
    assert classes.find(name) is None and Store(tmp_path).classes.find(copy).truth[0].data == b"label\n1\n"

    assert copy in run("projects", "--store", tmp_path)[1]
    assert run("projects", "delete", copy[:12], "--yes", "--store", tmp_path)[0] == 0
    assert classes.find(copy) is None
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as connection:
        assert connection.execute("SELECT count(*) FROM blobs").fetchone() == (0,)


def test_a_class_that_does_not_fit_stays_open_and_says_so(tmp_path):
    classes = Store(tmp_path, 10_000).classes
    name = classes.keep(Homework((Upload("key.csv", os.urandom(5000)),)), ANN)
    assert "share of the store is full" in str(classes.find(name).unsaved) and classes.listed() == []


def test_a_store_of_version_1_gains_classes_and_keeps_its_projects(tmp_path):
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as connection:
        connection.executescript((Path(__file__).parents[1] / "released" / "store-1.sql").read_text())
    name = Store(tmp_path).classes.keep(HOMEWORK, ANN)
    store = Store(tmp_path)
    assert store.find(store.listed()[0].head).work.drafts and store.classes.find(name)
