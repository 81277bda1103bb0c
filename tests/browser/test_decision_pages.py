"""Costs, steps and the gate's cases, as a user types and clicks them."""

from playwright.sync_api import expect

from tests.browser.reading import chart, settle, table, traces, visit


def type_column(page, left, values):
    """Into the page's editor, in the column that is `left` pixels from its right edge."""
    for row, value in enumerate(values, 1):
        grid = page.get_by_test_id("stDataFrame")
        grid.scroll_into_view_if_needed()
        settle(page)
        box = grid.bounding_box()
        page.mouse.dblclick(box["x"] + box["width"] - left, box["y"] + 35 * row + 17, delay=50)
        page.locator(".gdg-input").fill(str(value))
        page.keyboard.press("Enter")
    settle(page)
    page.get_by_role("button", name="Apply", exact=True).click()


def test_any_cost_can_be_typed_in_and_is_kept(page, server):
    visit(page, f"{server}/compare?tab=costs&budget=10")
    page.get_by_label("Add a column").fill("Model")
    page.keyboard.press("Enter")
    settle(page)
    type_column(page, 30, [30, 40, 5])
    expect(page.get_by_text("Choose budget: no other model keeps to it.")).to_be_visible()
    settle(page)
    page.reload()
    settle(page)
    assert traces(page, "by_cost", "x")[1:] == [[30], [40], [5]]


def test_steps_can_be_typed_in(page, server):
    visit(page, f"{server}/compare?tab=history")
    type_column(page, 30, [20, 30, 10])
    expect(page.get_by_text("The best step is 30 (careful)")).to_be_visible()
    expect(chart(page, "by_step")).to_be_visible()


def test_a_loss_of_precision_opens_the_new_false_alarms(page, server):
    visit(page, f"{server}/compare?tab=gate&metric=precision&model=eager&baseline=careful&by_class=true")
    table(page).get_by_text("class=car").click()
    page.wait_for_url("**/images?*")
    settle(page)
    assert all(each in page.url for each in ("show=new_alarms", "of=car", "against=careful"))
