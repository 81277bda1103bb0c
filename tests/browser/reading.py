"""Reading and driving a page as a user would."""

from urllib.parse import urljoin, urlsplit

from playwright.sync_api import expect

from dashboard.task_pages import QUESTIONS
from dashboard.widgets.navigation import SECTIONS
from metrics.project.task import TASKS

_IN_MENU = (*TASKS, "marking", "")


def settle(page):
    """Wait until the script has run to its end and every chart is drawn."""
    expect(page.locator(".st-key-finished .stBidiComponent")).to_be_attached(timeout=120_000)
    page.wait_for_function(
        """() => {
            const plots = [...document.querySelectorAll(".boxscore-chart")];
            const idle = document.querySelector('[data-test-script-state="notRunning"]')
                && !document.querySelector('[data-testid="stSkeleton"]')
                && plots.every((plot) => !plot.clientWidth || plot.signature)
                && !window.boxscoreUploads?.jobs.length
                && window.boxscoreLive?.isBusy?.() === false && !boxscoreLive.undrawn?.size;
            window.idleFrames = idle ? (window.idleFrames ?? 0) + 1 : 0;
            return window.idleFrames > 10 && !(window.idleFrames = 0);
        }"""
    )


def visit(page, url):
    page.goto(url)
    settle(page)


def go_to(page, title):
    """By the links in sight: through the menu of tasks, and a task's question, as far as those are needed."""
    named = {"name": title, "exact": True}
    in_sight = page.locator(".st-key-pages, .st-key-teaching").get_by_role("link", **named)
    if not in_sight.count():
        task, wanted = next(
            (task, each)
            for task, section in SECTIONS.items()
            for each in section.values()
            if each.title == title
        )
        question = page.locator(".st-key-questions a").nth(
            list(QUESTIONS).index(wanted.question or "quality")
        )
        if not (wanted.question and question.count()):
            page.locator(".st-key-task_menu button").first.click()
            _follow(page, page.locator(".st-key-tasks a").nth(_IN_MENU.index(task)))
        if wanted.question:
            _follow(page, question)
    if not page.title().startswith(title):
        in_sight.click()
    page.wait_for_function("(title) => document.title.startsWith(title)", arg=title)
    settle(page)


def _follow(page, link):
    address = urlsplit(urljoin(page.url, link.get_attribute("href") or ".")).path
    link.click()
    page.wait_for_function("(path) => location.pathname === path", arg=address)
    settle(page)


def pick(page, label, option):
    """Choose from a list, once it has stopped moving: scrolling would close it."""
    settle(page)
    box = page.get_by_role("combobox", name=label).first
    box.scroll_into_view_if_needed()
    settle(page)
    box.click()
    page.get_by_role("option", name=option, exact=True).click()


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
    settle(page)
    plot.scroll_into_view_if_needed()
    settle(page)
    left, top = plot.evaluate(
        """({ _fullLayout: { xaxis, yaxis } }, [x, y]) =>
            [xaxis._offset + xaxis.d2p(x), yaxis._offset + yaxis.d2p(y)]""",
        [x, y],
    )
    box = plot.bounding_box()
    page.mouse.move(box["x"] + left, box["y"] + top)
    expect(plot.locator(".hovertext").first).to_be_attached()
    page.mouse.click(box["x"] + left, box["y"] + top)


def table(page, position=0):
    return page.locator(".boxscore-table").nth(position)


def cells(page, position=0):
    """A table's rows, as far as they are drawn."""
    rows = table(page, position).locator("tbody tr")
    expect(rows.first).to_be_attached()
    return rows.evaluate_all("(rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent))")


def await_frames(page):
    """Until the browser has every frame that one control can reach."""
    page.wait_for_function("boxscoreLive.hasAllFrames")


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
