"""A real server and a real browser: Chromium, or Firefox with BOXSCORE_BROWSER=firefox."""

import os
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.servers import BOXSCORE, chromium_path, launch_chromium, launch_firefox, running

expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def browser():
    wants_firefox = os.environ.get("BOXSCORE_BROWSER") == "firefox"
    if not wants_firefox and chromium_path() is None:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield (launch_firefox if wants_firefox else launch_chromium)(playwright)


@pytest.fixture(scope="session")
def serve(browser):
    """`with serve(*arguments) as url` runs `boxscore serve` on a free port."""

    @contextmanager
    def serving(*arguments):
        with running([*BOXSCORE, "serve", *arguments, "--no-browser"]) as (url, _):
            yield url

    return serving


@pytest.fixture(scope="session")
def server(serve):
    """The URL of a dashboard on the sample."""
    with serve() as url:
        yield url


@pytest.fixture
def page(browser):
    """A 1280×720 tab. A Python or JavaScript error, or a request to another host, fails the test."""
    context = browser.new_context(viewport={"width": 1280, "height": 720}, locale="en-US")
    context.set_default_timeout(60_000)
    tab = context.new_page()
    faults = []
    local = ("http://127.0.0.1:", "file:", "data:", "blob:")
    tab.on("pageerror", lambda error: faults.append(str(error)))
    tab.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))
    yield tab
    faults += tab.get_by_test_id("stException").all_inner_texts()
    context.close()
    assert faults == []
