"""A narrow screen under a finger."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.reading import chart, settle, visit


@pytest.fixture
def phone(browser):
    with browser.new_context(
        viewport={"width": 390, "height": 800}, is_mobile=True, has_touch=True
    ) as context:
        yield context.new_page()


@pytest.mark.parametrize("key", ["matrix", "pr"])
def test_a_swipe_on_a_chart_scrolls_the_page(phone, server, key):
    visit(phone, server)
    plot = chart(phone, key)
    plot.evaluate("(plot) => plot.scrollIntoView({ block: 'center' })")
    axes = "({ _fullLayout: { xaxis, yaxis } }) => [xaxis.range, yaxis.range]"
    before, box, address = plot.evaluate(axes), plot.bounding_box(), phone.url
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    # Playwright can only tap.
    touch = phone.context.new_cdp_session(phone)
    points = [[{"x": x + step / 4, "y": y - step}] for step in range(0, 130, 10)]
    for kind, at in zip(("Start", *["Move"] * 12, "End"), (*points, []), strict=True):
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": at})
    phone.wait_for_function(
        "([plot, top]) => plot.getBoundingClientRect().top < top - 80", arg=[plot.element_handle(), box["y"]]
    )
    settle(phone)
    assert phone.url == address and plot.evaluate(axes) == before
    if key == "matrix":
        plot.tap()
        phone.wait_for_url(re.compile("show=cell"))


def test_each_value_on_the_data_page_has_its_heading(phone, server):
    visit(phone, f"{server}/data")
    heading = phone.locator(".st-key-understood em", has_text="Boxes").first
    assert heading.bounding_box()["width"] > 20
    expect(heading.locator("..")).to_have_text(re.compile(r"Boxes [\d,]+"))
