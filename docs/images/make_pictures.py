"""Take the manual's pictures of the sample: `uv run python -m docs.images.make_pictures`."""

from __future__ import annotations

from io import BytesIO
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

from tests.browser.reading import await_frames, settle, slider, visit
from tests.servers import BOXSCORE, launch_chromium, running

FOLDER = Path(__file__).parent
STILLS = {
    "gallery": "images",
    "compare": "compare?tab=curves",
    "leaderboard": "compare",
    "export": "export",
    "lesson": "learn?lesson=iou",
}
DRAGS = {"Confidence threshold": range(25, 89, 7), "IoU threshold": range(50, 86, 4)}
MOVE = """(handle, value) => {
    handle.dispatchEvent(new PointerEvent("pointerdown"));
    handle.value = value;
    handle.dispatchEvent(new Event("input"));
    return new Promise(requestAnimationFrame);
}"""


def picture(page: Page) -> Image.Image:
    return Image.open(BytesIO(page.screenshot())).convert("RGB")


def main() -> None:
    with running([*BOXSCORE, "serve", "--no-browser"]) as (url, _), sync_playwright() as playwright:
        page = launch_chromium(playwright).new_page(viewport={"width": 1280, "height": 720})
        for name, path in STILLS.items():
            visit(page, f"{url}/{path}")
            page.get_by_test_id("stProgress").wait_for(state="detached")
            settle(page)
            picture(page).save(FOLDER / f"{name}.webp", quality=80)
        frames = []
        for name, steps in DRAGS.items():
            visit(page, url)
            await_frames(page)
            outward = [picture(page)]
            for step in steps[1:]:
                slider(page, name).evaluate(MOVE, step / 100)
                outward.append(picture(page))
            frames += [outward[0]] * 6 + outward + outward[::-2]
        frames[0].save(FOLDER / "overview.webp", append_images=frames[1:], duration=110, loop=0, quality=55)


if __name__ == "__main__":
    main()
