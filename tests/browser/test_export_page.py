"""The export's previews and downloads, and a chart's SVG."""

import io
from xml.etree import ElementTree

import docx
from playwright.sync_api import expect

from tests.browser.reading import chart, downloaded, traces, visit

WATCH_PRINTING = """new MutationObserver(() => {
    const frame = document.querySelector("iframe.printed");
    if (frame) frame.onload = () => (window.printed = frame.contentDocument.documentElement.outerHTML);
}).observe(document.body, { childList: true })"""


def test_a_table_downloads_with_the_caption_that_was_just_typed(page, server):
    visit(page, f"{server}/export?models=careful&models=eager")
    expect(page.locator(".paper-table tbody tr").first).to_have_text("careful60.3 [56.4, 63.5]75.274.5")
    page.get_by_role("textbox", name="Caption").fill("<b>Mine</b>")
    with page.expect_download() as download:
        page.get_by_role("button", name="Word", exact=False).last.click()
    assert docx.Document(io.BytesIO(download.value.path().read_bytes())).paragraphs[0].text == "<b>Mine</b>"
    expect(page.locator(".paper-table p")).to_have_text("<b>Mine</b>")


def test_figures_are_saved_and_printed_by_the_browser_in_the_project_s_order(page, server):
    visit(page, f"{server}/export?part=figures")
    page.get_by_text("Names, order and colours").click()
    page.get_by_role("button", name="Move up").nth(1).click()
    page.wait_for_function(
        """() => /careful ·.*eager ·/.test(document.querySelector(".paper-figures figure")?.svg)"""
    )
    svg = ElementTree.fromstring(downloaded(page, page.get_by_role("button", name="confusion_matrix.svg")))
    assert svg.get("width") == "79.90mm" and not svg.findall(".//{*}image")
    page.evaluate(WATCH_PRINTING)
    page.get_by_role("button", name="pr_curve.pdf").click()
    assert "size: 79.90mm" in page.wait_for_function("window.printed").json_value()
    visit(page, page.url.replace("/export", "/compare") + "&tab=curves")
    names = [name for name in traces(page, "pr_overlay", "name") if " · " in name]
    assert [name.partition(" ")[0] for name in names] == ["careful", "eager", "budget"]


def test_a_one_page_task_previews_its_summary_with_its_charts(page, server):
    visit(page, f"{server}/classification?tab=export&part=summary&title=Screening")
    preview = page.frame_locator(".paper-summary")
    expect(preview.locator("h1")).to_have_text("Screening")
    expect(preview.locator(".js-plotly-plot")).to_have_count(2)
    assert "<h1>Screening</h1>" in downloaded(page, page.get_by_role("button", name="Summary as HTML"))


def test_a_chart_downloads_as_svg_with_its_cells_as_vectors(page, server):
    visit(page, server)
    chart(page, "matrix").hover()
    svg = ElementTree.fromstring(downloaded(page, chart(page, "matrix").locator('[data-title="SVG"]')))
    cells = svg.findall(".//{*}g[@class='hm']/{*}path")
    assert len(cells) == len(traces(page, "matrix", "z")[0]) ** 2 - 1 and not svg.findall(".//{*}image")
    assert cells[0].get("fill") == "rgb(0,158,115)"


def rename(page, at, name):
    page.get_by_text("Names, order and colours").click()
    page.get_by_role("textbox", name="Model's name").nth(at).fill(name)
    page.keyboard.press("Enter")


def test_the_first_edit_of_a_sample_keeps_the_chosen_models(page, server):
    visit(page, f"{server}/export?model=careful&models=careful&models=budget")
    rename(page, 1, "Ours")
    expect(page.locator(".paper-table tbody td:first-child")).to_have_text(["Ours", "budget"])
    assert "model=Ours" in page.url


def test_the_first_edit_of_a_sample_keeps_its_threshold(page, server):
    visit(page, f"{server}/classification?tab=export&threshold=0.3")
    rename(page, 0, "Ours")
    expect(page.locator(".paper-table tbody td").first).to_have_text("Ours")
    expect(page.locator(".paper-table p")).to_contain_text("score ≥ 0.3")


def test_a_link_to_a_table_of_an_absent_model_says_so(page, server):
    visit(page, f"{server}/export?models=careful&models=theirs")
    expect(page.get_by_text("asks for the model “theirs”")).to_be_visible()
