"""The docs' examples run, and their links lead somewhere."""

import re
import shlex
from glob import glob

import pytest

from dashboard.cli import main
from tests.servers import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL
    )


def sample_commands():
    lines = [line for page in PAGES for block in blocks(page, "sh") for line in block.splitlines()]
    commands = [line.removeprefix("uv run ") for line in lines if "sample_data/" in line]
    return [command for command in commands if re.match(r"boxscore (?!serve)", command)]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.fixture
def beside_the_samples(tmp_path, monkeypatch):
    (tmp_path / "sample_data").symlink_to(ROOT / "sample_data")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BOXSCORE_CHROME", "absent")  # Drawing is slow, and has its own tests.


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_python_examples_run(page, beside_the_samples):
    names = {}
    for block in blocks(page, "python"):
        exec(block, names)
    assert "metrics" in names


def test_the_samples_command_gives_what_the_examples_need_and_overwrites_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    own = tmp_path / "sample_data" / "street" / "careful.json"
    own.parent.mkdir(parents=True)
    own.write_text("mine")
    for words in (["samples"], shlex.split(sample_commands()[0])[1:]):
        with pytest.raises(SystemExit) as stop:
            main(words)
        assert stop.value.code == 0
    assert own.read_text() == "mine"
    assert not list(tmp_path.rglob("*.py*"))


@pytest.mark.parametrize("command", sample_commands())
def test_commands_run(command, beside_the_samples):
    words = shlex.split(command, comments=True)[1:]
    with pytest.raises(SystemExit) as stop:
        main([path for word in words for path in sorted(glob(word)) or [word]])
    assert stop.value.code == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`.*?`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"
