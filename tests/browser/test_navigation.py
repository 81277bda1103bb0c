"""Back, and what outlasts a change of page."""

import re
from zipfile import ZipFile

from playwright.sync_api import expect

from dashboard.state.startup import STREET
from dashboard.task_pages import pages_of
from metrics.project.task import TASKS
from tests.browser.reading import go_to, pick, settle, slider, table, tile, upload_detections, visit
from tests.browser.test_retrieval_page import QRELS, RUN, upload
from tests.browser.test_upload import give


def back(page, title):
    page.go_back()
    page.wait_for_function("(title) => document.title.startsWith(title)", arg=title)
    settle(page)


def test_one_back_undoes_one_step(page, server):
    visit(page, f"{server}/classes?iou=0.6&lang=en")
    go_to(page, "Compare")
    page.get_by_role("radio", name="What changed").click()
    expect(page.locator(".st-key-see_fixed")).to_be_visible()
    settle(page)
    page.locator(".st-key-see_fixed button").click()
    expect(page.get_by_text("worst first")).to_be_visible()
    settle(page)

    back(page, "Compare")
    expect(page.locator(".st-key-see_fixed")).to_be_visible()
    back(page, "Compare")
    expect(page.locator(".st-key-see_fixed")).to_have_count(0)
    back(page, "Classes")
    expect(slider(page, "IoU threshold")).to_have_value("0.6")


def test_runs_and_the_chosen_one_outlast_a_change_of_page(page, server):
    visit(page, f"{server}/retrieval")
    page.get_by_text("Load your own data").click()
    for position, name, text in ((0, "qrels.txt", QRELS), (1, "mine.txt", RUN), (1, "short.txt", RUN[:13])):
        upload(page, position, name, text)
        expect(page.get_by_text(name).first).to_be_visible()
        settle(page)
    pick(page, "Run", "short")
    expect(tile(page, "MAP")).to_have_text("0.333")

    go_to(page, "Learn")
    go_to(page, "Retrieval")
    expect(tile(page, "MAP")).to_have_text("0.333")
    page.get_by_text("Load your own data").click()
    upload(page, 1, "third.txt", RUN)
    expect(page.get_by_text("third.txt").first).to_be_visible()
    settle(page)
    page.get_by_role("radio", name="Compare runs").click()
    names = table(page).locator("tbody td:first-child")
    expect(names).to_have_text(["mine", "short", "third"])
    page.get_by_role("button", name="Remove").nth(2).click()
    expect(names).to_have_text(["mine", "third"])


def test_an_error_type_offers_its_cases_under_the_threshold(page, server):
    visit(page, f"{server}/images?show=class&confidence=1")
    expect(page.get_by_text("0 cases", exact=True)).to_be_visible()
    more = page.locator(".st-key-lower_confidence button").first
    count = more.inner_text().split()[0]
    settle(page)
    more.click()
    expect(page.get_by_text(f"{count} case")).to_be_visible()


def test_the_controls_keep_to_one_line_at_1024_pixels(page, server):
    page.set_viewport_size({"width": 1024, "height": 768})
    for sample in ("street", "masks"):
        visit(page, f"{server}/?sample={sample}")
        assert page.locator(".st-key-controls").bounding_box()["height"] < 90


def test_at_most_ten_navigation_items_are_in_sight(page, server):
    for task in TASKS:
        pages = pages_of(task).pages
        for name in {each.question: name for name, each in pages.items()}.values():
            visit(page, f"{server}/{name}")
            items = page.locator(".st-key-task_menu button, .st-key-top a, .st-key-pages a")
            assert 2 <= items.locator("visible=true").count() <= 10


def test_a_picture_on_the_overview_opens_its_case_after_a_drag(page, server):
    visit(page, server)
    slider(page, "Confidence threshold").press("End")
    expect(page.locator(".answer")).to_contain_text("finds nothing")
    expect(page.locator(".card").first).to_contain_text("Missed:")
    settle(page)
    page.locator(".card").first.click()
    expect(page).to_have_url(re.compile(r"/images\?(?=.*case=o\d)(?=.*confidence=1)"))
    expect(page.get_by_role("button", name="Back to the gallery")).to_be_visible()


def test_a_classifier_s_table_leads_from_the_data_page_to_its_own_and_back(page, server):
    visit(page, f"{server}/data")
    give(page, "upload_truth", {"mine.csv": "label,score\n1,0.9\n0,0.6\n0,0.2\n1,0.7\n"})
    expect(tile(page, "accuracy")).to_have_text("0.750")
    settle(page)
    page.get_by_role("button", name="Put them in Detection").click()
    expect(page.locator(".st-key-problem_0")).to_contain_text("mine.csv")
    expect(page.locator(".st-key-moved")).to_have_count(0)


def test_the_overview_s_pictures_keep_to_one_row_and_help_gives_the_samples(page, server):
    visit(page, server)
    for width in (800, 1000, 1100):
        page.set_viewport_size({"width": width, "height": 720})
        settle(page)
        tops = [card.bounding_box()["y"] for card in page.locator(".st-key-worst .card").all()]
        assert tops == [tops[0]] * 4
    page.locator(".st-key-help button").first.click()
    with page.expect_download() as download:
        page.get_by_text("The samples' files").click()
    assert "sample_data/street/eager.json" in ZipFile(download.value.path()).namelist()


def test_a_further_model_dropped_on_another_task_is_shown_among_the_files(page, server):
    upload_detections(page, server, STREET / "ground_truth.json", STREET / "eager.json")
    go_to(page, "Classification")
    page.get_by_text("Load your own data").click()
    page.locator("input[type=file]").first.set_input_files(STREET / "careful.json")
    expect(page.locator(".st-key-moved")).to_be_visible()
    expect(page.locator('.st-key-understood input[value="careful"]')).to_be_visible()
