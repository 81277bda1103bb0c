"""Long work says what it is doing, and can be stopped without a loss."""

import io
import json
import shutil
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest

from dashboard.cli import main, progress
from dashboard.output import browser
from dashboard.state.startup import FOLDER, STREET
from dashboard.store.projects import Store
from dashboard.task_pages import pages_of
from metrics.core.activity import doing, listening
from metrics.messages import Message
from metrics.readers.files import file
from tests.readers.scene import MODELS
from tests.store.tabs import Tab

FILES = [str(STREET / name) for name in ("ground_truth.json", "eager.json", "careful.json")]


class Terminal(io.StringIO):
    def isatty(self):
        return True

    def lines(self):
        """What is left to see, once each carriage return has had its effect."""
        shown = []
        for line in self.getvalue().split("\n"):
            left = ""
            for part in line.split("\r"):
                left = part + left[len(part) :]
            shown.append(left.rstrip())
        return shown


def on_a_terminal(monkeypatch, *arguments, stdout=None):
    terminal = Terminal()
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr(sys, "stderr", terminal)
    monkeypatch.setattr(sys, "stdout", stdout or terminal)
    with pytest.raises(SystemExit, match="0"):
        main([*map(str, arguments)])
    return terminal


def test_a_report_names_its_steps_and_leaves_none_on_the_screen(monkeypatch, tmp_path):
    terminal = on_a_terminal(monkeypatch, "report", *FILES, "--output", tmp_path / "r.html")
    for step in ("Reading", "Checking", "label mistakes", "Scoring", "intervals: ", "report: Leaderboard"):
        assert step in terminal.getvalue()
    left = [line for line in terminal.lines() if line and not line.startswith("Notice: ")]
    assert left == [f"Wrote {tmp_path / 'r.html'}"]


def test_piped_json_holds_no_progress(monkeypatch):
    piped = io.StringIO()
    terminal = on_a_terminal(monkeypatch, "compare", *FILES, "--json", stdout=piped)
    assert "intervals" in terminal.getvalue()
    assert [each["name"] for each in json.loads(piped.getvalue())["models"]] == ["eager", "careful"]


def test_a_log_holds_no_progress(monkeypatch, capsys):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    with pytest.raises(SystemExit, match="0"):
        main(["compare", *FILES])
    assert "\r" not in capsys.readouterr().err


def test_masks_are_counted_aloud(monkeypatch):
    sample = next(iter(pages_of("segmentation").samples.values()))
    terminal = on_a_terminal(monkeypatch, "segment", *(FOLDER / each for each in sample.files))
    assert "Counting pixels: image 1 of " in terminal.getvalue()


def test_a_name_cannot_steer_or_overflow_the_line(monkeypatch):
    terminal = Terminal()
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr(sys, "stderr", terminal)
    monkeypatch.setenv("COLUMNS", "21")
    with progress.status_line():
        doing(Message("Reading {file}", file="\x1b\n" + "猫" * 50))
    assert terminal.getvalue() == "  0 s  Reading   猫 \r" + " " * 20 + "\r"


def test_many_small_files_do_not_flood_the_terminal_or_hide_the_next_step(monkeypatch):
    terminal = Terminal()
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: 0))
    monkeypatch.setattr(sys, "stderr", terminal)
    with progress.status_line():
        for at in range(5000):
            doing(Message("Reading {file}", file=f"{at}.png"))
        doing(Message("Looking for label mistakes"))
    assert terminal.getvalue().count("Reading") == 10
    assert "label mistakes" in terminal.getvalue()


def test_marking_counts_the_submissions(monkeypatch, tmp_path):
    for path in FILES[1:]:
        shutil.copy(path, tmp_path)
    monkeypatch.setattr(progress, "_LINES_A_SECOND", 100)
    shown = on_a_terminal(monkeypatch, "mark", FILES[0], tmp_path).getvalue()
    assert "Reading ground_truth.json" in shown
    assert "Submission 2 of 2: Scoring eager.json" in shown


def test_the_wait_for_a_browser_is_named(monkeypatch):
    heard = []
    monkeypatch.setenv("BOXSCORE_CHROME", "no-such-browser")
    with listening(heard.append), pytest.raises(browser.NoBrowser):
        browser.printed("")
    assert [*map(str, heard)] == ["Drawing the pages in a browser"]


STALLS = """
import sys, time
from metrics.readers.files import file
file.doing = lambda what: (print("waiting", flush=True), time.sleep(600))
from dashboard.cli import main; main()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGINT to send")
def test_ctrl_c_ends_a_command_without_a_traceback_or_a_file(tmp_path):
    command = [sys.executable, "-c", STALLS, "report", *FILES, "--output", tmp_path / "r.html"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # A test run in the background inherits a SIGINT that is ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert process.stdout.readline() == b"waiting\n"
        process.send_signal(signal.SIGINT)
        assert b"Traceback" not in process.communicate()[1]
    assert process.returncode == 130
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("step", [0, 1])
def test_a_stopped_upload_changes_nothing_and_can_be_given_again(monkeypatch, step):
    tab = Tab(Store()).with_scene()
    link, heard = tab.link, []

    def stop_at_the_step(what):
        heard.append(what)
        if len(heard) > step:
            tab.stop()
        doing(what)

    with monkeypatch.context() as patch:
        patch.setattr(file, "doing", stop_at_the_step)
        tab.drop("model", MODELS["coco"])
    assert [str(each.problem) for each in tab.errors] == ["You stopped the reading."]
    assert (tab.link, tab.models) == (link, ["boxes"])
    assert len(tab.drop("model", MODELS["coco"]).models) == 2
    assert tab.errors == []


def test_stop_spares_a_decision_that_waits():
    tab = Tab(Store()).with_scene().send("model", MODELS["coco"])
    tab.catch_up = lambda run=tab.catch_up: (tab.stop(), run())
    tab.decide(1)
    assert (len(tab.work.decisions), tab.models) == (1, ["boxes"])
