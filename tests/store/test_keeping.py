"""What the store writes, and what it survives."""

import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from dashboard.store.database import FILE_NAME
from dashboard.store.editing import NoSuchVersion
from dashboard.store.projects import Store
from metrics.messages import InputError
from metrics.options import Options
from metrics.project.loader import load
from metrics.project.saved.file import project_bytes
from tests.projects import opened
from tests.readers.scene import MODELS, TRUTHS, uploads
from tests.servers import ROOT
from tests.store.tabs import Tab, bytes_in, photos

VERSION_1 = Path(__file__).parents[1] / "released" / "version-1.boxscore"
OTHER_SERVER = """
import resource, signal, sys
from pathlib import Path
from dashboard.store.projects import Store
from tests.store.tabs import Tab, photos
tab = Tab(Store(Path(sys.argv[1])), "bo").with_scene()
"""


def other_server(folder, script):
    command = [sys.executable, "-u", "-c", OTHER_SERVER + script, folder]
    return subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True)


def is_sound(folder):
    with closing(sqlite3.connect(folder / FILE_NAME)) as connection:
        return connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def size_of(folder):
    with closing(sqlite3.connect(folder / FILE_NAME)) as connection:
        return connection.execute(
            "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        ).fetchone()[0]


def test_a_decision_writes_no_photo_and_no_earlier_decision_again(tmp_path):
    tab = Tab(Store(tmp_path)).with_scene().drop("images", photos(500, 10_000))
    for number in range(300):
        tab.decide(number)
    tab, before = Tab(Store(tmp_path), link=tab.link), size_of(tmp_path)
    for number in range(300, 320):
        tab.decide(number)
    assert size_of(tmp_path) - before < 20 * 2000
    assert len(Tab(Store(tmp_path), link=tab.link).work.decisions) == 320


def test_equal_files_are_stored_once(tmp_path):
    for owner in ("ann", "bo", "cy"):
        Tab(Store(tmp_path), owner).with_scene().drop("images", photos(10, 100_000))
    assert 1_000_000 < size_of(tmp_path) < 1_300_000


def test_photos_on_the_server_s_disk_are_not_copied(tmp_path):
    (folder := tmp_path / "photos").mkdir()
    (folder / "b.jpg").write_bytes(photo := photos(1, 100_000)["0.jpg"])
    given = load("detection", uploads(TRUTHS["coco"]), [uploads(MODELS["table"])], Options(images=folder))
    tab = Tab(Store(tmp_path / "store"))
    tab.commit(lambda _: given)
    assert photo[50_000:50_040] not in bytes_in(tmp_path / "store")
    assert [each.read() for each in Tab(Store(tmp_path / "store"), link=tab.link).draft.photos] == [photo]


def test_nobody_can_fill_the_store_and_nothing_is_evicted(tmp_path):
    store = Store(tmp_path, 4_000_000)
    ann = Tab(store).with_scene()

    def kept(owner, address, seed):
        tab = Tab(store, owner, address=address).drop("images", photos(1, 900_000, seed))
        return "kept" if not tab.unsaved else str(tab.version.unsaved)

    assert kept("bo", "a", 1) == "kept"
    assert "Your share of the store is full" in kept("bo", "b", 2)
    assert kept("bo's second browser", "a", 3) == "kept"
    assert "Your share of the store is full" in kept("bo's third", "a", 4)
    assert [kept("cy", "c", 5), kept("di", "d", 6)] == ["kept", "kept"]
    assert "The store is full" in kept("ed", "e", 7)
    assert Tab(Store(tmp_path), link=ann.link).models == ["boxes"]
    assert len(store.listed()) == 5


def test_an_edit_that_does_not_fit_stays_in_its_tab_until_there_is_room(tmp_path):
    store = Store(tmp_path, 4_000_000)
    old = Tab(store).drop("images", photos(1, 600_000))
    tab = Tab(store).with_scene()
    link = tab.link
    tab.drop("images", photos(1, 600_000, seed=1)).decide(1)
    assert (tab.link, list(tab.unsaved), len(tab.work.decisions)) == (link, [tab.version.name], 1)
    tab.delete(old.version.project)
    tab.store_again(tab.version.name)
    again = Tab(Store(tmp_path), link=tab.link)
    assert (tab.unsaved, len(again.draft.photos), len(again.work.decisions)) == ({}, 1, 1)
    assert again.version.before == link


def test_what_was_not_stored_outlasts_opening_and_editing_its_project(tmp_path):
    tab = Tab(Store(tmp_path, 4_000_000)).with_scene()
    link = tab.link
    tab.drop("images", photos(1, 1_200_000))
    tab.open("")
    tab.open(link)
    assert len(tab.run().draft.photos) == 1
    tab.open("")
    tab.run().follow(link, by_history=True)
    tab.decide(1).drop("images", photos(2, 600_000, seed=1))
    assert [len(each.work.drafts["detection"].photos) for each in tab.unsaved.values()] == [1, 2]


def test_a_full_disk_loses_nothing_that_was_stored(tmp_path):
    script = """
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, -1))
print(tab.link, tab.drop("images", photos(3, 1_000_000)).version.unsaved.problem, sep="\\n")
resource.setrlimit(resource.RLIMIT_FSIZE, (-1, -1))
tab.store_again(tab.version.name)
print(tab.link)
"""
    before, problem, after = other_server(tmp_path, script).communicate()[0].splitlines()
    assert problem.startswith("The store cannot be used") and is_sound(tmp_path)
    assert [len(Tab(Store(tmp_path), link=each).draft.photos) for each in (before, after)] == [0, 3]


def test_a_server_that_is_killed_in_a_write_leaves_every_earlier_version(tmp_path):
    script = """
print(tab.link)
def stop_before_the_commit(statement):
    if statement.startswith("INSERT INTO versions"):
        print("writing")
        signal.pause()
tab.store._database._writer.set_trace_callback(stop_before_the_commit)
tab.drop("images", photos(8, 1_000_000))
"""
    with other_server(tmp_path, script) as server:
        link, _ = server.stdout.readline().strip(), server.stdout.readline()
        assert (tmp_path / f"{FILE_NAME}-wal").stat().st_size > 4_000_000
        server.kill()
    (listed,) = (store := Store(tmp_path)).listed()
    assert listed.head == link and size_of(tmp_path) < 500_000 and is_sound(tmp_path)
    assert Tab(store, "bo", link).decide(1).version.before == link


def test_two_servers_write_to_one_store_at_once(tmp_path):
    tab = Tab(Store(tmp_path)).with_scene()
    script = "print()\nfor number in range(60): tab.decide(number)\nprint(tab.link)"
    with other_server(tmp_path, script) as server:
        server.stdout.readline()
        for number in range(60):
            tab.decide(number)
        links = [tab.link, server.stdout.readline().strip()]
    assert [len(Tab(tab.store, "cy", each).work.decisions) for each in links] == [60, 60]
    assert len(tab.store.listed()) == 2


def test_a_store_in_memory_keeps_a_project_for_a_day(monkeypatch):
    link, now = Tab(store := Store()).with_scene().link, time.time()
    for hours, is_kept in ((23, True), (25, False)):
        monkeypatch.setattr(time, "time", lambda hours=hours: now + hours * 3600)
        Tab(store, "bo").with_scene()
        assert store.has(link) == is_kept


def test_a_newer_store_is_refused_and_left_alone(tmp_path):
    Store(tmp_path)
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as connection:
        connection.execute("PRAGMA user_version = 3")
        with pytest.raises(InputError, match="newer Boxscore"):
            Store(tmp_path)
        assert connection.execute("PRAGMA user_version").fetchone() == (3,)


def test_a_folder_of_version_1_files_opens_with_its_links(tmp_path):
    link = "ab" * 22
    shutil.copy(VERSION_1, tmp_path / f"{link}.boxscore")
    tab = Tab(store := Store(tmp_path), link=link)
    assert project_bytes(tab.work, photos=True) == project_bytes(opened(VERSION_1), photos=True)
    tab.delete(tab.version.project)
    tab.decide(1)
    copy = Tab(Store(tmp_path), link=tab.link)
    assert copy.work.drafts.keys() == opened(VERSION_1).drafts.keys()
    assert copy.work.decisions[:-1] == opened(VERSION_1).decisions
    assert Tab(store, "bo", link).work.decisions == opened(VERSION_1).decisions
    with pytest.raises(NoSuchVersion):
        Tab(store, link=f"../{tmp_path.name}/{link}")
