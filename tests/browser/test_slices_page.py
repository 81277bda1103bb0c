"""From a slice's row to its images, and back."""

from playwright.sync_api import expect

from tests.browser.reading import cells, go_to, settle, table, tile, visit


def test_a_row_opens_its_images_and_the_slice_follows_to_other_pages(page, server):
    visit(page, f"{server}/slices?by=objects_per_image&metric=map")
    value, images, _, mean_ap = [cell for cell in cells(page)[1] if cell][:4]
    table(page).locator("tbody tr").nth(1).get_by_text(value, exact=True).click()
    page.wait_for_url(f"**/images?*where=objects_per_image*{value.replace(' to ', '..')}*")
    settle(page)
    go_to(page, "Overview")
    expect(tile(page, "map")).to_have_text(mean_ap)
    expect(page.get_by_text(f"{images} images").first).to_be_visible()
