"""The one-page summary, and the report that opens with it."""

import re
from datetime import date

import pytest
from bs4 import BeautifulSoup

from dashboard.state.startup import FOLDER, STREET
from tests.commands import run
from tests.export.test_export import FILES, FIRST_SAMPLES, files_of
from tests.test_pages import run_page, sample_cache


def page_of(tmp_path, *arguments):
    code, _, err = run("report", *arguments, "--output", tmp_path / "a.html")
    assert code == 0, err
    text = (tmp_path / "a.html").read_text(encoding="utf-8")
    return BeautifulSoup(text.partition("<footer>")[0], "html.parser")


def test_the_summary_recommends_what_the_compare_page_does(tmp_path, monkeypatch):
    monkeypatch.setattr("dashboard.widgets.progress.WORTH_WAITING_SECONDS", None)
    own = ["--title", "<b>Cameras</b>", "--note", "For Thursday", "--images", STREET / "images"]
    page = page_of(tmp_path, *FILES, STREET / "budget.csv", "--summary", *own)
    verdict = run_page(sample_cache(), "compare", {}).info[0].value.replace("\\", "")
    assert page.select_one(".recommendation").text == verdict and verdict.startswith("Choose careful")
    assert (page.h1.text, page.select_one(".note").text) == ("<b>Cameras</b>", "For Thursday")
    assert "p < 0.001" in page.text and "uncorrected p < 0.001" not in page.text
    assert date.today().isoformat() in page.text
    assert "Of 1,125 objects it finds 917 and misses 208. False alarms: 69." in page.text
    assert page.select_one("[data-cards]")["data-cards"].count("data:image/jpeg") == 4


def test_with_a_budget_the_summary_is_about_the_model_that_keeps_to_it(tmp_path):
    (costs := tmp_path / "costs.csv").write_text("model,ms\neager,5\ncareful,50\n")
    page = page_of(tmp_path, *FILES, "--summary", "--costs", costs, "--budget", "10")
    assert "Choose eager" in page.select_one(".recommendation").text
    assert "“eager” finds" in page.text and "eager has ms 5." in page.text


@pytest.mark.parametrize(("task", "sample"), FIRST_SAMPLES)
def test_a_report_opens_with_the_summary_and_lists_its_headings(task, sample, tmp_path):
    summary, whole = (
        page_of(tmp_path, *files_of(task, sample)[:3], "--task", task, *flags)
        for flags in (["--summary"], [])
    )
    assert whole.body.text.split()[: len(summary.body.text.split())] == summary.body.text.split()
    links = {each["href"]: each.text for each in whole.select("nav a")}
    assert links and links == {f"#{each['id']}": each.text for each in whole.select("body > :is(h2, h3)")}
    assert not summary.select("h2")


@pytest.mark.parametrize(
    "words",
    [
        ("report", *FILES, "a.docx"),
        ("classify", FOLDER / "classification" / "screening.csv", "a.csv"),
        ("mark", FILES[0], STREET, "a.xlsx"),
        ("audit", *FILES, "a.json"),
        ("thresholds", *FILES, "a.csv"),
        ("save", *FILES, "a.json"),
    ],
    ids=lambda words: words[0],
)
def test_a_suffix_of_another_format_is_refused(words, tmp_path):
    code, _, err = run(*words[:-1], "--output", tmp_path / words[-1])
    assert code == 2 and "End the name in" in err and not list(tmp_path.iterdir())


def test_a_pdf_without_a_browser_is_refused(tmp_path, no_browser):
    code, _, err = run("report", *FILES, "--output", tmp_path / "a.pdf")
    assert code == 2 and "Chromium" in err and "as .html" in err and not list(tmp_path.iterdir())


@pytest.mark.slow
def test_the_fullest_summary_is_one_page(tmp_path, poppler):
    flags = ["--costs", FOLDER / "clips" / "costs.csv", "--note", "A long note. " * 30, "--summary"]
    assert run("report", *files_of("detection", "clips"), *flags, "--output", tmp_path / "a.pdf")[0] == 0
    assert re.search(r"Pages: +1\n", poppler("pdfinfo", tmp_path / "a.pdf"))
    assert "What it costs" in poppler("pdftotext", tmp_path / "a.pdf", "-")


@pytest.mark.slow
def test_a_printed_table_keeps_an_ordinary_name_whole(tmp_path, poppler):
    names = ["--name=yolact_darknet53", "--name=yolact_resnet50"]
    assert run("report", *FILES, *names, "--output", tmp_path / "a.pdf")[0] == 0
    text = poppler("pdftotext", "-layout", tmp_path / "a.pdf", "-")
    assert re.search(r"yolact_darknet53 +0\.855 +0\.442", text.partition("Contents")[2])
