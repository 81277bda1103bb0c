"""What a person waits for on the pages, each beside a bare page in the same run."""

from __future__ import annotations

import json
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from playwright.sync_api import Browser, Locator, Page, sync_playwright
from websockets.sync.client import connect

from benchmarks.live import BARE_FLAGS, DRAG_SECONDS, SLIDERS
from benchmarks.processes import BOXSCORE
from benchmarks.workloads import Workload
from tests.browser.reading import settle, slider
from tests.servers import free_port, launch_chromium, running

TURNS, SECONDS_BEFORE_DRAG = 3, 6
MOUSE_RATE = 125
"""Reports a second, as of an ordinary USB mouse."""
BARE = (sys.executable, "-m", "streamlit", "run", Path(__file__).with_name("bare_page.py"), *BARE_FLAGS)
_BARE_RANGE = '<input type="range" min="0" max="1" step="0.01" value="0.5" style="width: 300px">'
# Counts the screen's frames in which the page shows another setting than in the frame before.
_COUNT = """(range) => {
    let shown;
    window.updates = -1;
    (function look() {
        const now = window.boxscoreLive ? document.querySelector(".boxscore-chart").pieces : range.value;
        if (now !== shown || window.updates < 0) [shown, window.updates] = [now, window.updates + 1];
        requestAnimationFrame(look);
    })();
}"""


def opened(browser: Browser, address: str, charts: int = 3) -> Page:
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.set_default_timeout(300_000)
    page.goto(address)
    page.locator(".gtitle").nth(charts - 1).wait_for()
    return page


def launch_seconds(browser: Browser, command: Sequence[object], port_flag: str = "--port") -> float:
    start = time.perf_counter()
    with running(command, port_flag=port_flag) as (url, _), opened(browser, url):
        return time.perf_counter() - start


def drag_rate(page: Page, handle: Locator, move: Callable[[float, float], object]) -> float:
    """With the browser's own pointer events: a step and a half each, to and fro across the range."""
    box = handle.bounding_box()
    assert box
    place, step, y = float(handle.input_value()), 0.015, box["y"] + box["height"] / 2
    page.mouse.move(box["x"] + place * box["width"], y)
    page.mouse.down()
    handle.evaluate(_COUNT)
    start = time.perf_counter()
    while time.perf_counter() - start < DRAG_SECONDS:
        step = -step if abs(place + step - 0.5) > 0.42 else step
        move(box["x"] + (place := place + step) * box["width"], y)
    rate = page.evaluate("window.updates") / (time.perf_counter() - start)
    page.mouse.up()
    return float(rate)


def dragged(page: Page, handle: Locator, port: int, *, waits: bool) -> float:
    """A mouse reports at its own pace. Playwright waits for each event's answer, and so misses frames."""
    if waits:
        return drag_rate(page, handle, page.mouse.move)
    target = page.context.new_cdp_session(page).send("Target.getTargetInfo")["targetInfo"]["targetId"]
    with connect(f"ws://127.0.0.1:{port}/devtools/page/{target}", proxy=None, max_queue=None) as socket:

        def move(x: float, y: float) -> None:
            event = {"type": "mouseMoved", "x": x, "y": y, "button": "left", "buttons": 1}
            socket.send(json.dumps({"id": 1, "method": "Input.dispatchMouseEvent", "params": event}))
            time.sleep(1 / MOUSE_RATE)

        return drag_rate(page, handle, move)


def launches(browser: Browser, standard: Sequence[object]) -> None:
    commands = {"the sample": [*BOXSCORE, "serve", "--no-browser"], "the standard workload": standard}
    turns = [
        [
            launch_seconds(browser, BARE, "--server.port"),
            *(launch_seconds(browser, each) for each in commands.values()),
        ]
        for _ in range(TURNS)
    ]
    bare, *own = map(statistics.median, zip(*turns, strict=True))
    print(f"Launch to three charts, a bare page: {bare:.1f} s")
    for name, seconds in zip(commands, own, strict=True):
        print(f"The same, on {name}: {seconds:.1f} s ({seconds / bare:.2f}×)", flush=True)


def slices(browser: Browser, standard: Sequence[object]) -> None:
    """On a server that has shown its first page."""
    seconds = []
    for command, flag, path, charts in ((BARE, "--server.port", "", 3), (standard, "--port", "/slices", 1)):
        with running(command, port_flag=flag) as (url, _):
            opened(browser, url).close()
            start = time.perf_counter()
            with opened(browser, url + path, charts):
                seconds.append(time.perf_counter() - start)
    bare, own = seconds
    print(f"Opening Slices: {own:.1f} s, {own / bare:.1f} times the bare page's {bare:.1f} s", flush=True)


def drags(browser: Browser, standard: Sequence[object], port: int) -> None:
    for waits, pointer in ((False, "a mouse"), (True, "a driver that waits for each event")):
        with browser.new_page() as page:
            page.set_content(_BARE_RANGE)
            rates = {"a bare range": [dragged(page, page.locator("input"), port, waits=waits)]}
        for name in [*SLIDERS] * TURNS:
            with running(standard) as (url, _), opened(browser, url) as page:
                page.wait_for_timeout(1000 * SECONDS_BEFORE_DRAG)
                rates.setdefault(name, []).append(dragged(page, slider(page, name), port, waits=waits))
                settle(page)
        for name, each in rates.items():
            print(f"A drag of {name} by {pointer}: {statistics.median(each):.0f} frames a second", flush=True)


def main() -> None:
    standard, port = [*BOXSCORE, "serve", *Workload(models=2).files(), "--no-browser"], free_port()
    with sync_playwright() as playwright:
        browser = launch_chromium(playwright, f"--remote-debugging-port={port}")
        launches(browser, standard)
        slices(browser, standard)
        drags(browser, standard, port)
