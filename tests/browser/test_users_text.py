"""Awkward names stay text on every page and in the report."""

from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.awkward import MODELS, NAMES, write_awkward_files
from tests.browser.reading import chart, click_at, downloaded, visit
from tests.detection_pages import VIEWS

MARKUP = """() => [...document.querySelectorAll("b, strong, i, em, a, img, tspan, .katex")]
    .filter((element) => element.matches('.katex, img[src="x"], a[href$="b"], a[href*="a.org"]')
        || ["x", "a", "b"].includes(element.textContent) || /^\\d\\.jpg$/.test(element.textContent))
    .map((element) => element.outerHTML)"""


@pytest.fixture(scope="module")
def awkward_server(serve, tmp_path_factory):
    with serve(*write_awkward_files(tmp_path_factory.mktemp("awkward"))) as url:
        yield url


def test_no_page_turns_a_name_into_markup(page, awkward_server):
    more = [("images", {"image": "<i>2<i>.jpg", "against": MODELS[1]}), ("data", {})]
    for path, query in [*VIEWS, *more]:
        visit(page, f"{awkward_server}/{path.replace('overview', '')}?{urlencode(query)}")
        assert page.evaluate(MARKUP) == [], (path, query)
        expect(page.get_by_test_id("stException")).to_have_count(0)


def test_the_matrix_shows_names_as_typed_and_keeps_background_apart(page, awkward_server):
    visit(page, awkward_server)
    *shown, last = chart(page, "matrix").locator(".ytick").all_text_contents()
    assert last == "(background)" and {name for name in NAMES if len(name) < 24} <= set(shown)
    click_at(page, "matrix", shown.index("1"), shown.index("background"))
    expect(page.locator(".gallery span")).to_have_text(
        ["Wrong class: the object here is background (IoU 1.00)."]
    )


def test_the_report_opens_offline_with_names_as_text(page, awkward_server, tmp_path):
    visit(page, awkward_server)
    report = tmp_path / "report.html"
    report.write_text(downloaded(page, page.get_by_role("button", name="Report")), encoding="utf-8")
    page.goto("about:blank")
    page.context.set_offline(True)
    requests = []
    page.on("request", lambda request: request.url.startswith("data:") or requests.append(request.url))
    page.goto(report.as_uri())
    expect(page.locator(".js-plotly-plot")).to_have_count(page.locator("[data-figure]").count())
    assert page.locator(".js-plotly-plot").count() > 20 and requests == [report.as_uri()]
    assert page.evaluate(MARKUP) == []
    assert {*NAMES, *MODELS} <= set(page.locator("td").all_text_contents())
