"""How fast the pages follow their sliders in Chromium, against a bare Streamlit page."""

from __future__ import annotations

import statistics
import sys
import time
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from benchmarks.processes import BOXSCORE
from benchmarks.workloads import STRESS, Workload
from tests.browser.reading import await_frames, slider, visit
from tests.servers import launch_chromium, running

SLIDERS = {"IoU threshold": ("IoU", 50), "Confidence threshold": ("confidence", 25)}
PAGES = ("", "confusion", "curves", "classes", "compare?tab=curves")
LARGE = ("1,200 classes", "ten times the size")
STEPS = 7
DRAG_SECONDS = 2
BARE_FLAGS = ("--server.headless=true", "--server.address=127.0.0.1", "--browser.gatherUsageStats=false")

# From the key press to the frame after three charts name the new value.
_WATCH_STEP = """(text) => {
    window.repaint = new Promise((resolve) => addEventListener("keydown", ({ timeStamp }) => {
        (function look() {
            const titles = [...document.querySelectorAll(".gtitle")].map((title) => title.textContent);
            if (titles.filter((title) => title.includes(text)).length < 3) requestAnimationFrame(look);
            else setTimeout(() => resolve(performance.now() - timeStamp));
        })();
    }, { once: true, capture: true }));
}"""
# The handle moves a step on every frame, and ends where it began. A frame counts if a chart's canvas or
# the table was painted anew, and the titles that name the settings agree.
_DRAG = """(handle, seconds) => new Promise((resolve) => {
    const [start, home] = [performance.now(), handle.value];
    let [shown, updates, step] = [null, 0, 0.01];
    const move = (value) => {
        handle.value = value;
        handle.dispatchEvent(new Event("input"));
    };
    handle.dispatchEvent(new PointerEvent("pointerdown"));
    (function frame() {
        const elapsed = (performance.now() - start) / 1000;
        const titles = [...document.querySelectorAll(".gtitle, .markup .quiet")];
        const ious = new Set(titles.flatMap((title) => title.textContent.match(/IoU 0\\.\\d\\d/) ?? []));
        const painted = [...document.querySelectorAll(".boxscore-chart, .boxscore-table")]
            .map((part) => part.pieces ?? part.table?.cells[0]).find(Boolean);
        const now = painted?.layout ? painted : titles.map((title) => title.textContent).join();
        if (ious.size === 1 && now !== shown) [shown, updates] = [now, updates + 1];
        if (elapsed > seconds) {
            move(home);
            handle.dispatchEvent(new PointerEvent("pointerup"));
            return resolve((updates - 1) / elapsed);
        }
        if (Math.abs(handle.valueAsNumber + step - 0.5) > 0.44) step = -step;
        move(handle.valueAsNumber + step);
        requestAnimationFrame(frame);
    })();
})"""


def step_time(page: Page, name: str, *, pause: int) -> float:
    """The median milliseconds from a key press to the repaint."""
    word, start = SLIDERS[name]
    slider(page, name).focus()
    times = []
    for step in range(1, STEPS + 1):
        page.evaluate(_WATCH_STEP, f"{word} {(start + step) / 100:.2f}")
        page.keyboard.press("ArrowRight")
        times.append(page.evaluate("window.repaint"))
        page.wait_for_timeout(pause)
    return float(statistics.median(times))


def drag_rate(page: Page, name: str) -> float:
    rate = slider(page, name).evaluate(_DRAG, DRAG_SECONDS)
    page.wait_for_function("!boxscoreLive.isBusy() && !boxscoreLive.undrawn?.size")
    return float(rate)


def frame_bytes(page: Page) -> tuple[int, int]:
    """As the browser holds them, and as they were sent."""
    held, sent = page.evaluate(
        """() => ["decodedBodySize", "encodedBodySize"].map((size) => performance.getEntriesByType("resource")
            .filter(({ name }) => name.includes("/frames/")).reduce((sum, entry) => sum + entry[size], 0))"""
    )
    return held, sent


def opened_and_dragged(page: Page, address: str) -> str:
    start = time.perf_counter()
    visit(page, address)
    drawn = time.perf_counter()
    await_frames(page)
    held, sent = frame_bytes(page)
    return (
        f"drawn in {drawn - start:.1f} s, all frames {time.perf_counter() - drawn:.1f} s later "
        f"({held / 1e6:.1f} MB, {sent / 1e6:.1f} MB sent); frames a second: "
        + ", ".join(f"{word} {drag_rate(page, name):.0f}" for name, (word, _) in SLIDERS.items())
    )


def main() -> None:
    with sync_playwright() as playwright:
        page = launch_chromium(playwright).new_page(viewport={"width": 1280, "height": 720})
        page.set_default_timeout(300_000)
        page.add_init_script("performance.setResourceTimingBufferSize(5000)")

        bare_page = (sys.executable, "-m", "streamlit", "run", Path(__file__).with_name("bare_page.py"))
        with running([*bare_page, *BARE_FLAGS], port_flag="--server.port") as (url, _):
            page.goto(url)
            page.locator(".gtitle").nth(2).wait_for()
            bare = step_time(page, "Confidence threshold", pause=400)
        print(f"bare page: {bare:.0f} ms a key press")

        with running([*BOXSCORE, "serve", *Workload(models=2).files(), "--no-browser"]) as (url, _):
            for path in PAGES:
                print(f"/{path}: {opened_and_dragged(page, f'{url}/{path}')}", flush=True)
            for name in SLIDERS:
                visit(page, url)
                await_frames(page)
                step = step_time(page, name, pause=100)
                print(f"{name}: {step:.0f} ms a key press ({step / bare:.2f}×)")

        for name in LARGE:
            with running([*BOXSCORE, "serve", *STRESS[name].files(), "--no-browser"]) as (url, _):
                print(f"{name}, the overview: {opened_and_dragged(page, url)}", flush=True)
