"""The whole-image viewer, and the review of labels in it."""

import csv
import io
import re
import zipfile

from playwright.sync_api import expect

import metrics
from dashboard.state.startup import STREET
from tests.browser.reading import downloaded, settle, visit

BOTH_VIEWS = "(panes) => panes.map((each) => each.getAttribute('viewBox'))"


def test_arrows_step_through_the_cases_and_escape_returns_to_the_last(page, server):
    visit(page, f"{server}/images")
    last = page.locator(".gallery button").last
    title = last.locator("b").inner_text()
    last.click()
    expect(page.locator(".viewer .row").first).to_have_class(re.compile("lit"))
    expect(page.locator(".viewer .row b").first).to_have_text(title)
    for key in ("ArrowRight", "ArrowRight", "ArrowLeft", "ArrowRight"):
        page.keyboard.press(key)
    expect(page.locator(".viewer .position")).to_contain_text("20 of")
    title = page.locator(".viewer .row b").first.inner_text()
    page.keyboard.press("Escape")
    expect(page.locator(".gallery button").nth(1)).to_be_focused()
    expect(page.locator(".gallery button b").nth(1)).to_have_text(title)
    assert "page=2" in page.url and "case=" not in page.url


def test_a_filter_by_class_does_not_hide_the_next_case(page, server):
    visit(page, f"{server}/images")
    page.locator(".gallery button").first.click()
    only, first = page.locator(".viewer .only"), page.locator(".viewer .row b").first
    expect(first).to_be_visible()
    settle(page)
    names = set()
    for place in range(2, 7):
        name = next(each for each in only.locator("option").all_inner_texts() if each in first.inner_text())
        names.add(name)
        only.select_option(name)
        page.keyboard.press("ArrowRight")
        expect(page.locator(".viewer .position")).to_contain_text(f"{place} of")
        settle(page)
        expect(page.locator(".viewer .row").first).to_have_class(re.compile("lit"))
    assert len(names) > 1


def test_two_models_share_a_zoom_and_follow_the_switches_and_a_drag(page, server):
    visit(page, f"{server}/images?image=street_009.jpg&against=careful")
    panes, rows = page.locator(".viewer .pane svg"), page.locator(".viewer .row")
    whole = panes.evaluate_all(BOTH_VIEWS)
    panes.first.hover()
    page.mouse.wheel(0, -400)
    expect(panes.last).not_to_have_attribute("viewBox", whole[1])
    assert len(set(panes.evaluate_all(BOTH_VIEWS))) == 1
    page.keyboard.press("f")
    expect(panes.last).to_have_attribute("viewBox", whole[1])

    rows.filter(has_text="TP").first.hover()
    expect(panes.first.locator(".lit")).to_have_count(2)
    expect(panes.last.locator(".lit.truth")).to_have_count(1)
    page.locator(".viewer .switches").get_by_text("Truth").click()
    expect(panes.locator(".truth")).to_have_count(0)

    slider = page.get_by_role("slider", name="IoU threshold")
    slider.hover()
    page.mouse.down()
    page.mouse.move(page.viewport_size["width"] - 1, slider.bounding_box()["y"])
    expect(rows.filter(has_text="under 0.95").first).to_be_attached()
    assert "iou=0.95" not in page.url
    page.mouse.up()


def test_quick_decisions_are_all_kept_and_outlast_a_reload(page, server):
    visit(page, f"{server}/labels?suspect=1")
    progress = page.locator(".viewer .progress")
    for key in "ara":
        page.keyboard.press(key)
    expect(progress).to_contain_text("2 accepted, 1 rejected")
    page.keyboard.press("u")
    expect(page.locator(".viewer .position")).to_contain_text("3 of")
    page.keyboard.type("scdo\n")
    expect(progress).to_contain_text("2 accepted, 1 rejected")
    settle(page)
    visit(page, re.sub(r"suspect=\d+", "tab=effect", page.url))
    expect(page.get_by_text("favour that model")).to_be_visible()
    text = downloaded(page, page.get_by_role("button", name="Decisions as CSV"))
    decisions = list(csv.DictReader(io.StringIO(text.lstrip("\ufeff"))))
    models = {path.stem: path for path in map(STREET.joinpath, ("eager.json", "careful.json", "budget.csv"))}
    suspects = metrics.audit(STREET / "ground_truth.json", models).suspects
    assert [(each["verdict"], each["image"]) for each in decisions] == [
        (verdict, suspects[at].image) for verdict, at in (("accepted", 0), ("rejected", 1), ("accepted", 3))
    ]
    assert decisions[-1]["new_label"] == "dog"


def test_the_own_file_comes_first_and_a_conversion_says_what_it_loses(page, server):
    visit(page, f"{server}/labels?sample=labels&tab=effect&convert=yolo")
    own = downloaded(page, page.get_by_role("button", name="Your COCO files with the fixes"))
    assert own == (STREET / "flawed_truth.json").read_text()
    expect(page.get_by_text("Ids and attributes are left out.")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="Corrected truth as YOLO").click()
    assert "data.yaml" in zipfile.ZipFile(download.value.path()).namelist()
