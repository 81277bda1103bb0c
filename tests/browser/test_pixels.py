"""The Segmentation page follows a drag, and its matrix leads to the pixels."""

import re

from playwright.sync_api import expect

from dashboard.state.startup import sample_draft
from tests.browser.reading import settle, tile, visit


def move_without_release(page, value):
    page.get_by_role("slider").evaluate(
        """(range, value) => {
            range.dispatchEvent(new PointerEvent("pointerdown"));
            range.value = value;
            range.dispatchEvent(new Event("input"));
        }""",
        value,
    )


def test_the_numbers_and_the_viewer_follow_a_drag(page, server):
    model = sample_draft("segmentation", "ponds").scored.result.result(threshold=0.9)["eager"]
    visit(page, f"{server}/segmentation?sample=ponds")
    move_without_release(page, 0.9)
    expect(tile(page, "dice")).to_have_text(f"{model.summary()['dice']:.3f}")

    visit(page, f"{server}/segmentation?sample=ponds&image=pond_03&against=careful")
    expect(page.locator(".viewer .panel")).to_have_count(2)
    move_without_release(page, 0.9)
    false = next(pixels for truth, found, pixels in model.cells_of("pond_03") if (truth, found) == (0, 1))
    expect(page.locator(".viewer .row", has_text="land → pond").first).to_contain_text(f"{false:,} pixels")


def test_a_confusion_opens_the_images_with_most_of_it(page, server):
    model = sample_draft("segmentation", "villages").scored.result.result()["detailed"]
    top = model.confusion.top_confusions(1).iloc[0]
    order, pixels = model.images_with(
        *([model.data.classes.index(top[side])] for side in ("truth", "predicted"))
    )
    visit(page, f"{server}/segmentation")
    page.locator(".boxscore-table tbody tr").first.click()
    card = page.locator(".gallery .card").first
    expect(card).to_contain_text(f"{pixels[order[0]]:,} such pixels")
    card.click()
    expect(page.locator(".viewer .row.lit")).to_contain_text(f"{top['truth']} → {top['predicted']}")
    settle(page)
    page.keyboard.press("ArrowRight")
    expect(page).to_have_url(re.compile(f"image={model.data.images[order[1]]}"))
    page.keyboard.press("Escape")
    expect(card).to_be_visible()
