"""Reading and driving a page as a user would."""

from contextlib import suppress

from playwright.sync_api import TimeoutError, expect


def settle(page):
    """Wait until the script has run to its end and every chart is drawn."""
    expect(page.locator(".st-key-finished .stBidiComponent")).to_be_attached(timeout=120_000)
    page.wait_for_function(
        """() => {
            const plots = [...document.querySelectorAll(".boxscore-chart")];
            const idle = document.querySelector('[data-test-script-state="notRunning"]')
                && !document.querySelector('[data-testid="stSkeleton"]')
                && plots.every((plot) => !plot.clientWidth || (plot.signature && !plot.scheduled));
            window.idleFrames = idle ? (window.idleFrames ?? 0) + 1 : 0;
            return window.idleFrames > 10 && !(window.idleFrames = 0);
        }"""
    )


def visit(page, url):
    page.goto(url)
    settle(page)


def go_to(page, title):
    page.get_by_test_id("stTopNavLink").filter(has_text=title).first.click()
    page.wait_for_function("(title) => document.title.startsWith(title)", arg=title)
    settle(page)


def pick(page, label, option):
    """Choose from a list. One that opens while the page still moves closes again, so it may take a retry."""
    choice = page.get_by_role("option", name=option, exact=True)
    for _ in range(10):
        settle(page)
        page.get_by_role("combobox", name=label).first.click()
        with suppress(TimeoutError):
            return choice.click(timeout=5_000)
        page.keyboard.press("Escape")
    raise AssertionError(f"{label} does not offer {option}.")


def tile(page, term):
    """The value of a headline number."""
    return page.locator(f'.headline [data-term="{term}"] b').first


def slider(page, name):
    return page.get_by_role("slider", name=name)


def chart(page, key):
    return page.locator(f".st-key-{key} .boxscore-chart")


def traces(page, key, attribute):
    """One attribute of each trace of a chart, as Plotly drew it."""
    return chart(page, key).evaluate(
        """(plot, attribute) => plot._fullData.map((trace) => {
            const plain = (value) => (typeof value === "object" && value ? Array.from(value, plain) : value);
            return plain(trace[attribute]) ?? null;
        })""",
        attribute,
    )


def click_at(page, key, x, y):
    """Click a chart at data coordinates; in a matrix, the column and the row."""
    plot = chart(page, key)
    # A chart that is still being drawn or moved loses the hover, so it may take another try.
    for _ in range(10):
        settle(page)
        plot.evaluate("(plot) => plot.scrollIntoView({ block: 'center' })")
        left, top = plot.evaluate(
            """({ _fullLayout: { xaxis, yaxis } }, [x, y]) =>
                [xaxis._offset + xaxis.d2p(x), yaxis._offset + yaxis.d2p(y)]""",
            [x, y],
        )
        box = plot.bounding_box()
        page.mouse.move(box["x"] + left + 2, box["y"] + top)
        page.mouse.move(box["x"] + left, box["y"] + top)
        page.wait_for_timeout(300)
        if plot.locator(".hovertext").count():
            return page.mouse.click(box["x"] + left, box["y"] + top)
    raise AssertionError(f"The chart {key} has nothing at {x}, {y}.")


def cells(page):
    """The first table's visible rows, from the copy that the grid keeps for screen readers."""
    rows = page.get_by_test_id("stDataFrame").first.locator("tbody tr")
    expect(rows.first).to_be_attached()
    return [row.locator("td").all_text_contents() for row in rows.all()]


def downloaded(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value.path().read_bytes().decode("utf-8-sig")


def upload_detections(page, server, truth, *models):
    visit(page, f"{server}/data")
    for side, files in (("truth", truth), *(("detections", model) for model in models)):
        page.locator(f".st-key-upload_{side} input[type=file]").first.set_input_files(files)
        sign = (
            page.get_by_text(files.name) if side == "truth" else page.locator(f'input[value="{files.stem}"]')
        )
        expect(sign.first).to_be_visible()
        settle(page)
