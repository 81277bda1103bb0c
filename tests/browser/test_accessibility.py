"""axe-core finds no serious or critical fault on any page, in light or in dark."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from dashboard.widgets.navigation import PAGES, address_of
from tests.browser.reading import settle, visit
from tests.browser.walking import at_rest

VIEWERS = ("images?image=street_009.jpg&against=careful&classes=car", "labels?suspect=1")
LESSON = "learn?lesson=retrieval&step=9"


def faults(page, **options):
    found = Axe().run(page, options={"resultTypes": ["violations"], **options}).response["violations"]
    return [
        f"{rule['id']}: {node['html'][:200]} {node['failureSummary']}"
        for rule in found
        for node in rule["nodes"]
        if node["impact"] in ("serious", "critical")
    ]


@pytest.mark.parametrize("path", [*map(address_of, PAGES), *VIEWERS, LESSON])
def test_a_page_has_no_serious_fault(page, server, path):
    visit(page, f"{server}/{path}")
    at_rest(page)
    assert faults(page) == []
    page.emulate_media(color_scheme="dark")
    expect(page.get_by_test_id("stApp")).to_have_css("color-scheme", "dark")
    settle(page)
    assert faults(page, runOnly=["color-contrast", "link-in-text-block"]) == []
