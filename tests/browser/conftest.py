"""A real server and a real Chromium, for the tests that need them."""

import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).resolve().parents[2]
BROWSERS = ("chromium", "chromium-browser", "google-chrome")
QUIET = ("--disable-background-networking", "--disable-component-update", "--no-proxy-server")

expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def browser():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture(scope="session")
def serve(browser, tmp_path_factory):
    """`with serve(*arguments) as url` runs `boxscore serve` on a free port."""

    @contextmanager
    def running(*arguments):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        command = [sys.executable, "-c", "from dashboard.cli import main; main()", "serve", *arguments]
        log = tmp_path_factory.mktemp("server") / "log.txt"
        with log.open("w") as output:
            process = subprocess.Popen(
                [*map(str, command), "--no-browser", f"--port={port}"], cwd=ROOT, stdout=output, stderr=output
            )
        try:
            url = f"http://127.0.0.1:{port}"
            wait_until_healthy(url, process, log)
            yield url
        finally:
            process.kill()
            process.wait()
        assert "Traceback" not in log.read_text(), log.read_text()

    return running


def wait_until_healthy(url, process, log):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for _ in range(1200):
        assert process.poll() is None, log.read_text()
        try:
            direct.open(f"{url}/_stcore/health").close()
            return
        except OSError:
            time.sleep(0.1)
    pytest.fail(f"The server did not start.\n{log.read_text()}")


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
