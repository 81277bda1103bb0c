"""The server's memory over rounds of uploading and leaving."""

from __future__ import annotations

import psutil
from playwright.sync_api import sync_playwright

from benchmarks.processes import BOXSCORE
from benchmarks.workloads import Workload
from tests.browser.reading import go_to, upload_detections
from tests.servers import launch_chromium, running

ROUNDS = 12


def main() -> None:
    files = Workload(images=1000).files()
    with running([*BOXSCORE, "serve", "--no-browser"]) as (url, server), sync_playwright() as playwright:
        browser = launch_chromium(playwright)
        for done in range(1, ROUNDS + 1):
            page = browser.new_page()
            upload_detections(page, url, *files)
            go_to(page, "Overview")
            page.close()
            if done == 1 or done % 4 == 0:
                megabytes = psutil.Process(server.pid).memory_info().rss / 1e6
                print(f"after {done} uploads of 100,000 detections: {megabytes:.0f} MB", flush=True)
