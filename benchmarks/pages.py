"""Every detection view on large, dense and many-class data, with the cap lifted."""

from __future__ import annotations

import time
from urllib.parse import urlencode

import psutil
from playwright.sync_api import Page, sync_playwright

from benchmarks.processes import BOXSCORE
from benchmarks.workloads import STANDARD, STRESS
from tests.browser.reading import settle, visit
from tests.detection_pages import VIEWS
from tests.servers import launch_chromium, running


def slowest_view(page: Page, url: str) -> tuple[float, str]:
    """Each is loaded afresh, so the time includes starting Streamlit's page and Plotly."""
    times = []
    for path, query in VIEWS:
        address = f"/{path.replace('overview', '')}?{urlencode(query)}"
        start = time.perf_counter()
        visit(page, f"{url}{address}&max_detections=0")
        page.get_by_test_id("stProgress").wait_for(state="detached")
        settle(page)
        times.append((time.perf_counter() - start, address))
    return max(times)


def main() -> None:
    with sync_playwright() as playwright:
        page = launch_chromium(playwright).new_page(viewport={"width": 1280, "height": 720})
        page.set_default_timeout(300_000)
        base = None
        for name, workload in {"standard": STANDARD, **STRESS}.items():
            truth, model = workload.files()
            with running([*BOXSCORE, "serve", truth, model, "--no-browser"]) as (url, server):
                seconds, view = slowest_view(page, url)
                megabytes = psutil.Process(server.pid).memory_info().rss / 1e6
            base = base or seconds
            print(
                f"{name}: slowest {view} {seconds:.1f} s ({seconds / base:.1f}×); then {megabytes:.0f} MB",
                flush=True,
            )
