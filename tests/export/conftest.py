import shutil
import subprocess

import pytest

from tests.servers import chromium_path


def needed(*programs):
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed; see docs/testing.md")


@pytest.fixture
def no_browser(monkeypatch, tmp_path):
    monkeypatch.setenv("BOXSCORE_CHROME", str(tmp_path / "absent"))


@pytest.fixture
def poppler():
    """For tests of what Chromium prints. `poppler("pdfinfo", file)` gives that program's output."""
    needed(chromium_path() or "chromium", "pdfinfo")
    return lambda *words: subprocess.run(words, capture_output=True, text=True, check=True).stdout


@pytest.fixture
def compile_latex(tmp_path):
    """It must compile with pdfLaTeX, with nothing too wide or too long."""
    needed("pdflatex")

    def compile(body, options="twocolumn"):
        preamble = rf"\documentclass[{options}]{{article}}\usepackage{{booktabs,graphicx}}"
        (tmp_path / "paper.tex").write_text(
            f"{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}\n", encoding="utf-8"
        )
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "paper.tex"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
        assert done.returncode == 0, done.stdout[-1500:]
        assert [line for line in done.stdout.splitlines() if "Overfull" in line or "too large" in line] == []

    return compile
