"""The URL holds the whole view: for a fresh browser, and for Back."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.reading import go_to, pick, settle, slider, visit


def seen(page):
    """The page's words and the state of its controls."""
    page.mouse.move(0, 0)
    settle(page)
    states = page.locator("input, [role=radio]").evaluate_all(
        "(all) => all.map((each) => [each.value, each.checked, each.ariaChecked])"
    )
    return page.get_by_test_id("stMain").inner_text(), page.locator("td").all_inner_texts(), states


def set_goal(page):
    pick(page, "Goal", "Best recall at a target precision")
    target = page.get_by_role("spinbutton", name="Precision at least")
    target.fill("0.995")
    target.press("Enter")
    expect(page).to_have_url(re.compile("target=0.995"))
    expect(target).to_have_value("0.995")


def click(text):
    return lambda page: page.get_by_test_id("stMain").get_by_text(text, exact=True).last.click()


CHANGES = {
    "": (lambda page: pick(page, "Model", "budget"), "model=budget"),
    "confusion": (click("Hide the diagonal"), "hide_diagonal=true"),
    "curves": (lambda page: pick(page, "Curve of", "van"), "of=van"),
    "classes": (click("AP charts"), "tab=charts"),
    "errors": (click("Cost in AP"), "measure=cost"),
    "images": (lambda page: page.get_by_role("button", name="Page 2", exact=True).click(), "page=2"),
    "threshold": (set_goal, "goal=precision"),
    "compare?tab=changes": (lambda page: pick(page, "Baseline", "Baseline: budget"), "baseline=budget"),
    "classification": (lambda page: page.get_by_role("slider").fill("0.7"), "threshold=0.7"),
    "segmentation?sample=ponds": (lambda page: page.get_by_role("slider").fill("0.7"), "threshold=0.7"),
    "retrieval": (lambda page: page.get_by_role("slider").fill("4"), "k=4"),
    "learn?lesson=exercises": (click("Show the solutions"), "solutions=true"),
}


@pytest.mark.parametrize("path", CHANGES)
def test_a_fresh_browser_in_another_language_sees_what_the_sender_saw(page, browser, server, path):
    change, parameter = CHANGES[path]
    visit(page, f"{server}/{path}")
    change(page)
    expect(page).to_have_url(re.compile(parameter))
    sent = seen(page)
    with browser.new_context(locale="zh-CN", viewport=page.viewport_size) as context:
        receiver = context.new_page()
        receiver.goto(page.url)
        assert seen(receiver) == sent


def test_back_undoes_a_slider_s_first_move(page, server):
    visit(page, server)
    before = seen(page)
    slider(page, "IoU threshold").press("ArrowRight")
    expect(page).to_have_url(re.compile("iou=0.51"))
    settle(page)
    page.go_back()
    expect(slider(page, "IoU threshold")).to_have_value("0.5")
    assert seen(page) == before
    go_to(page, "Curves")
    expect(slider(page, "IoU threshold")).to_have_value("0.5")


@pytest.mark.parametrize("width", [390, 1024])
def test_no_task_slides_sideways(page, server, width):
    page.set_viewport_size({"width": width, "height": 800})
    visit(page, server)
    for task in ("Learn", "Classification", "Retrieval", "Overview"):
        go_to(page, task)
        assert page.get_by_test_id("stMain").evaluate("(main) => main.scrollWidth - main.clientWidth") == 0, (
            task
        )
