"""The classification page, from upload to slider."""

from playwright.sync_api import expect

from tests.browser.reading import click_at, go_to, pick, settle, slider, tile, traces, visit
from tests.browser.test_upload import click, give

MARKERS = "id;Outcome;marker\nr1;Poor;90\nr2;Good;75\nr3;Poor;50\nr4;Good;25\nr5;Good;10\n"


def upload(page, name, text):
    give(page, "upload_tables", {name: text})


def test_the_sample_shows_what_accuracy_hides(page, server):
    visit(page, f"{server}/classification?classifier=everyone+healthy")
    assert [tile(page, term).inner_text() for term in ("accuracy", "recall", "precision")] == [
        "0.990",
        "0.000",
        "–",
    ]
    expect(page.get_by_role("alert").filter(has_text="does not beat always guessing")).to_be_visible()
    pick(page, "Model", "everyone ill")
    expect(tile(page, "precision")).to_have_text("0.010")
    expect(tile(page, "recall")).to_have_text("1.000")


def test_from_upload_to_slider(page, server):
    visit(page, f"{server}/classification")
    page.get_by_text("Load your own data").click()
    upload(page, "markers.csv", MARKERS)
    expect(page.get_by_text("Nothing says which of the labels Good, Poor")).to_be_visible()
    pick(page, "Positive class", "Poor")
    expect(tile(page, "roc_auc")).to_have_text("0.833")
    expect(slider(page, "Score threshold")).to_have_value("50")
    expect(tile(page, "recall")).to_have_text("1.000")

    slider(page, "Score threshold").press("ArrowRight")
    expect(tile(page, "recall")).to_have_text("0.500")
    settle(page)
    assert traces(page, "two_by_two", "customdata") == [[[1, 1], [1, 2]]]
    assert (traces(page, "pr", "x")[-1], traces(page, "roc", "y")[-1]) == ([0.5], [0.5])
    assert "threshold=51" in page.url

    click_at(page, "two_by_two", 1, 0)
    expect(page.get_by_role("dialog")).to_contain_text("Truth “Poor”, predicted “Good”")
    expect(page.get_by_role("dialog").locator("table")).to_contain_text("r3")
    page.keyboard.press("Escape")

    page.reload()
    go_to(page, "Retrieval")
    go_to(page, "Classification")
    expect(tile(page, "roc_auc")).to_have_text("0.833")
    page.get_by_text("Load your own data").click()
    upload(page, "broken.csv", "label,score\n0,.1\n1,high\n1,.7\n")
    expect(page.get_by_text("broken.csv, row 3")).to_be_visible()
    expect(tile(page, "roc_auc")).to_have_text("0.833")
    page.get_by_role("button", name="New project").click()
    expect(tile(page, "accuracy")).to_have_text("0.994")


def test_pasted_predicted_labels_stay_text(page, server):
    visit(page, f"{server}/classification")
    page.get_by_text("Load your own data").click()
    click(page, "Paste")
    box = page.get_by_role("textbox", name="Cells from a spreadsheet")
    box.fill("label\tpredicted\n<b>x</b>\t[a](b)\n[a](b)\t[a](b)\n$x$\t$x$\n$x$\t$x$\n")
    click(page, "Read the text")
    expect(tile(page, "accuracy")).to_have_text("0.750")
    settle(page)
    click_at(page, "classes_matrix_chart", 2, 1)
    expect(page.get_by_role("dialog")).to_contain_text("Truth “<b>x</b>”, predicted “[a](b)”")


def test_every_view_draws_and_the_report_works_offline(page, server, tmp_path):
    views = {"screening": ("compare", "advice", "calibration"), "animals": ("matrix", "curves", "compare")}
    for sample, tabs in views.items():
        for tab in tabs:
            visit(page, f"{server}/classification?sample={sample}&tab={tab}")
            expect(page.locator(".boxscore-chart .main-svg").first).to_be_visible()
            expect(page.get_by_test_id("stException")).to_have_count(0)
    with page.expect_download() as saved:
        page.get_by_role("button", name="Report").click()
    saved.value.save_as(tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator(".js-plotly-plot")).to_have_count(8)
    expect(page.get_by_role("row", name="animals-small").last).to_contain_text("0.800")


def test_columns_that_may_not_be_scores_are_asked_about(page, server):
    visit(page, f"{server}/classification")
    page.get_by_text("Load your own data").click()
    upload(page, "ward.csv", "label,age,marker\n1,30,90\n0,41,75\n1,52,50\n0,63,25\n0,74,10\n")
    expect(page.get_by_text("Nothing says which of its columns of numbers are scores")).to_be_in_viewport()
    expect(tile(page, "roc_auc")).to_have_count(0)
    page.get_by_role("button", name="Score columns: marker").click()
    settle(page)
    click(page, "See the results")
    expect(tile(page, "roc_auc")).to_have_text("0.833")
    expect(page.get_by_role("button", name="New project")).to_be_hidden()
