"""Random moves on any page, and what the page then shows."""

from playwright.sync_api import expect

from tests.browser.reading import settle

MAIN, MENU = '[data-testid="stMain"]', '[data-testid="stPopoverBody"]'
# The menu of tasks and Help are the same on every page, and lead away from the one that is walked.
PAGE_MENUS = '[data-testid="stPopoverButton"]:enabled:not(.st-key-top *, .st-key-help *)'
DOWNLOADS = '[data-testid="stDownloadButton"] button:enabled'

# The words and the controls, also inside components; all rows of each table; and each chart's figure.
_SHOWN = """(main) => {
    const lines = [];
    (function read(node) {
        if (node.nodeType === Node.TEXT_NODE) return node.data.trim() && lines.push(node.data.trim());
        if (node.matches?.("style, script, [role=tooltip]") || node.checkVisibility?.() === false) return;
        if (node.table) return lines.push(JSON.stringify([node.table.cells, node.table.order]));
        if (node.signature) return lines.push(node.signature);
        if (node.matches?.("input, [aria-checked]"))
            lines.push([node.value, node.checked, node.ariaChecked].join());
        for (const child of (node.shadowRoot ?? node).childNodes) read(child);
    })(main);
    return lines;
}"""


def at_rest(page):
    """As `settle`, and until any work in the background has ended too."""
    settle(page)
    while (bars := page.get_by_test_id("stProgress")).count():
        expect(bars).to_have_count(0)
        settle(page)


def shown(page):
    page.mouse.move(0, 0)
    at_rest(page)
    return page.locator(MAIN).evaluate(_SHOWN)


def in_sight(page, within, selector):
    return page.locator(within).locator(selector).filter(visible=True).all()


def name_of(element):
    return element.evaluate("(each) => each.ariaLabel || each.innerText.slice(0, 60)")


def drag(page, slider, random):
    slider.scroll_into_view_if_needed()
    box = slider.bounding_box()
    slider.hover()
    page.mouse.down()
    page.mouse.move(box["x"] + random.random() * box["width"], box["y"] + box["height"] / 2, steps=3)
    page.mouse.up()


def choose(page, box, random):
    # Scrolling would close the list.
    box.evaluate("(box) => box.scrollIntoView({ block: 'center' })")
    settle(page)
    box.click()
    options = page.get_by_role("option")
    expect(options.first).to_be_visible()
    options.nth(random.randrange(min(options.count(), 7))).click()
    settle(page)
    if page.get_by_role("listbox").count():
        page.keyboard.press("Escape")


def type_number(page, box, random):
    box.fill(random.choice(["0", "0.3", "0.75", "1", "5"]))
    box.press("Enter")


def open_cell(page, cell, random):
    cell.focus()
    for key in (*random.choices(["ArrowDown", "ArrowRight"], k=random.randrange(4)), "Enter"):
        page.keyboard.press(key)
    settle(page)
    if page.get_by_role("dialog").count():
        page.keyboard.press("Escape")


def click(page, element, random):
    element.evaluate("(element) => element.scrollIntoView({ block: 'center' })")
    element.click()


MOVES = {
    "input[type=range]:enabled": drag,
    "input[role=combobox]:enabled": choose,
    "input[type=number]:enabled": type_number,
    '[data-testid="stButtonGroup"] button': click,
    ':is([data-testid="stCheckbox"], [data-testid="stRadio"] [role=radiogroup]) label': click,
    '[data-testid="stPagination"] button:enabled, .boxscore-table th button': click,
    '[data-testid="stButton"] button:enabled:not(.st-key-language_switch *)': click,
    '[data-testid="stPageLink"] a:not(.st-key-top *)': click,
    ".gallery button, .viewer .bar button:enabled:not([data-do=fullscreen])": click,
    ".chart-cursor, .boxscore-table td[tabindex]": open_cell,
}
"""What a visitor does with each kind of element."""
