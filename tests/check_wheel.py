"""An installed `boxscore` runs, with its theme and samples, from a folder that has its own `metrics.py`.

Usage: python -m tests.check_wheel PATH_TO_BOXSCORE
"""

import sys
import tempfile
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from tests.browser.reading import tile, visit
from tests.servers import launch_chromium, running

expect.set_options(timeout=120_000)

with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    for name in ("metrics", "dashboard"):
        Path(folder, f"{name}.py").write_text(
            "raise SystemExit('The user’s own module was imported.')", "utf-8"
        )
    with running([sys.argv[1], "serve", "--no-browser"], cwd=folder) as (url, _):
        page = launch_chromium(playwright).new_page(color_scheme="dark")
        visit(page, url)
        expect(tile(page, "map")).to_have_text("0.855")
        expect(page.get_by_test_id("stApp")).to_have_css("background-color", "rgb(17, 21, 28)")
        for path, sign in {
            "images": ".gallery image",
            "classification": ".js-plotly-plot",
            "segmentation?tab=images": ".gallery image",
            "retrieval": ".js-plotly-plot",
            "learn?lang=zh": "text=交并比 >> visible=true",
        }.items():
            visit(page, f"{url}/{path}")
            expect(page.locator(sign).first).to_be_visible()
print("The wheel runs.")
