"""The retrieval page, from upload to slider."""

from playwright.sync_api import expect

from tests.browser.reading import pick, settle, slider, tile, traces, visit
from tests.browser.test_upload import give

QRELS = "q1 0 a 2\nq1 0 c 1\nq1 0 z 1\n"
RUN = "q1 Q0 a 1 4 x\nq1 Q0 b 2 3 x\nq1 Q0 c 3 2 x\nq1 Q0 d 4 1 x\n"


def upload(page, position, name, text):
    give(page, ("upload_qrels", "upload_runs")[position], {name: text})


def test_from_upload_to_slider(page, server):
    visit(page, f"{server}/retrieval?k=2")
    page.get_by_text("Load your own data").click()
    upload(page, 0, "qrels.txt", QRELS)
    expect(page.get_by_text("Still needed: Runs")).to_be_visible()
    upload(page, 1, "mine.txt", RUN)
    expect(tile(page, "MAP")).to_have_text("0.556")
    expect(tile(page, "precision_at_k")).to_have_text("0.500")

    slider(page, "Cut-off k").press("ArrowRight")
    expect(tile(page, "precision_at_k")).to_have_text("0.667")
    settle(page)
    assert traces(page, "raw_pr", "x")[-1] == [2 / 3]

    upload(page, 1, "stray.txt", "q9 Q0 a 1 4 x\n")
    expect(page.get_by_text("None of its queries (q9)")).to_be_visible()
    expect(tile(page, "MAP")).to_have_text("0.556")

    page.get_by_role("radio", name="Queries").click()
    expect(page.locator(".ranked")).to_have_text("✓·✓·")
    expect(page.get_by_text("1 relevant document was never returned")).to_be_visible()
    pick(page, "Relevant from grade", "2")
    expect(tile(page, "MAP")).to_have_text("1.000")


def test_runs_compare_and_the_report_works_offline(page, server, tmp_path):
    visit(page, f"{server}/retrieval?tab=compare")
    expect(page.get_by_text("hybrid clearly beats keyword")).to_be_visible()
    (gains,) = traces(page, "query_gains", "y")
    assert (sum(gain > 0 for gain in gains), sum(gain < 0 for gain in gains)) == (27, 3)
    with page.expect_download() as saved:
        page.get_by_role("button", name="Report").click()
    saved.value.save_as(tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator(".js-plotly-plot")).to_have_count(6)
