"""The Video page, and the player that its events open."""

import re

from playwright.sync_api import expect

from tests.browser.reading import click_at, settle, slider, tile, visit


def frame_shown(page):
    return int(re.search(r"\d+", page.locator(".now").inner_text())[0])


def test_the_video_page_is_offered_only_with_tracks_and_follows_both_sliders(page, server):
    link = page.locator(".st-key-pages").get_by_role("link", name="Video")
    visit(page, server)
    expect(link).to_have_count(0)
    visit(page, f"{server}/?sample=tracks")
    link.click()
    expect(tile(page, "mota")).to_have_text("0.881")
    settle(page)
    slider(page, "IoU threshold").press("End")
    expect(tile(page, "mota")).to_contain_text("-")
    expect(tile(page, "hota")).to_have_text("0.672")
    slider(page, "Confidence threshold").press("End")
    expect(tile(page, "hota")).to_have_text("0.000")


def test_a_gap_plays_steps_and_keeps_its_frame_in_the_url(page, server):
    visit(page, f"{server}/images?sample=tracks&model=follower")
    with page.expect_response(re.compile(r"/photos/.*image=")) as photo:
        page.locator(".card").first.click()
    assert photo.value.headers["content-type"] == "image/jpeg"
    expect(page.locator(".heading")).to_contain_text("Missed for 50 frames")
    settle(page)
    for key in ("ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft"):
        page.keyboard.press(key)
    expect(page).to_have_url(re.compile(r"image=square\d%2F3(&|$)"))
    settle(page)
    page.reload()
    settle(page)
    assert frame_shown(page) == 3
    page.keyboard.press("Space")
    expect(page.locator(".now")).to_have_text("Frame 50 / 50")
    expect(page).to_have_url(re.compile(r"image=square\d%2F50(&|$)"))
    settle(page)
    page.keyboard.press("n")
    expect(page.locator(".position")).to_contain_text("2 of")
    assert frame_shown(page) == 1
    page.locator(".rival").select_option("finder")
    expect(page.locator(".pane canvas")).to_have_count(2)
    settle(page)
    page.get_by_role("button", name="Inspect this frame").click()
    page.get_by_role("button", name="Play from here").click()
    expect(page.locator(".now")).to_have_text("Frame 1 / 50")
    settle(page)
    page.keyboard.press("Escape")
    expect(page.locator(".card").first).to_be_visible()


def test_a_bar_of_a_timeline_opens_its_gap(page, server):
    visit(page, f"{server}/video?sample=tracks&model=follower&tab=timelines")
    click_at(page, "timelines", 20, 0)
    expect(page.locator(".heading")).to_contain_text("Missed for 50 frames")
