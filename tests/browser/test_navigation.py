"""Back, and what outlasts a change of page."""

from playwright.sync_api import expect

from tests.browser.reading import go_to, pick, settle, slider, table, tile, visit
from tests.browser.test_retrieval_page import QRELS, RUN, upload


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
