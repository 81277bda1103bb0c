"""How fast the overview follows its sliders in Chromium, against a bare Streamlit page."""

from __future__ import annotations

import statistics
import sys
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from benchmarks.processes import BOXSCORE
from benchmarks.workloads import STANDARD
from tests.browser.reading import settle, slider, visit
from tests.servers import launch_chromium, running

SLIDERS = {"IoU threshold": ("IoU", 50), "Confidence threshold": ("confidence", 25)}
STEPS = 15
DRAG_SECONDS = 6
BARE_FLAGS = ("--server.headless=true", "--server.address=127.0.0.1", "--browser.gatherUsageStats=false")

# From the key press to the frame after all three charts name the new value.
_WATCH_STEP = """(text) => {
    window.repaint = new Promise((resolve) => addEventListener("keydown", ({ timeStamp }) => {
        (function look() {
            const titles = [...document.querySelectorAll(".gtitle")].map((title) => title.textContent);
            if (titles.filter((title) => title.includes(text)).length < 3) requestAnimationFrame(look);
            else setTimeout(() => resolve(performance.now() - timeStamp));
        })();
    }, { once: true, capture: true }));
}"""
# The handle moves on every frame. An update counts once all three charts show the same new setting.
_DRAG = """(handle, seconds) => new Promise((resolve) => {
    const start = performance.now();
    let shown = "", updates = -1;
    handle.dispatchEvent(new PointerEvent("pointerdown"));
    (function frame() {
        const elapsed = (performance.now() - start) / 1000;
        const settings = (title) => title.textContent.split("·").slice(1).join();
        const titles = new Set([...document.querySelectorAll(".gtitle")].map(settings));
        if (titles.size === 1 && !titles.has(shown)) [shown, updates] = [[...titles][0], updates + 1];
        if (elapsed > seconds) {
            handle.dispatchEvent(new PointerEvent("pointerup"));
            return resolve(updates / elapsed);
        }
        handle.value = 0.06 + 0.88 * Math.abs((elapsed / 2) % 2 - 1);
        handle.dispatchEvent(new Event("input"));
        requestAnimationFrame(frame);
    })();
})"""


def step_times(page: Page, name: str, received: list[int]) -> tuple[float, int]:
    """The median milliseconds from a key press to the repaint, and the most bytes that one took."""
    word, start = SLIDERS[name]
    slider(page, name).focus()
    times, sizes = [], []
    for step in range(1, STEPS + 1):
        received.clear()
        page.evaluate(_WATCH_STEP, f"{word} {(start + step) / 100:.2f}")
        page.keyboard.press("ArrowRight")
        times.append(page.evaluate("window.repaint"))
        page.wait_for_timeout(500)
        sizes.append(sum(received))
    return statistics.median(times), max(sizes)


def main() -> None:
    with sync_playwright() as playwright:
        page = launch_chromium(playwright).new_page(viewport={"width": 1280, "height": 720})
        page.set_default_timeout(300_000)
        received: list[int] = []
        page.on(
            "websocket", lambda socket: socket.on("framereceived", lambda frame: received.append(len(frame)))
        )

        bare_page = (sys.executable, "-m", "streamlit", "run", Path(__file__).with_name("bare_page.py"))
        with running([*bare_page, *BARE_FLAGS], port_flag="--server.port") as (url, _):
            page.goto(url)
            page.locator(".gtitle").nth(2).wait_for()
            bare, _ = step_times(page, "Confidence threshold", received)
        print(f"bare page: {bare:.0f} ms a step")

        with running([*BOXSCORE, "serve", *STANDARD.files(), "--no-browser"]) as (url, _):
            for name in SLIDERS:
                visit(page, url)
                step, size = step_times(page, name, received)
                settle(page)
                rate = slider(page, name).evaluate(_DRAG, DRAG_SECONDS)
                print(
                    f"{name}: {step:.0f} ms a step ({step / bare:.2f}×), "
                    f"{size / 1000:.0f} KB, {rate:.1f} updates a second"
                )
