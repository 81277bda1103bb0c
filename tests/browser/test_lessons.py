"""The course, as a student and a teacher use it."""

import re
import zipfile

import pytest
from playwright.sync_api import expect

from dashboard.i18n.language import LANGUAGES
from dashboard.lessons.course import LESSONS
from dashboard.lessons.prose import read_prose
from tests.browser.reading import settle, slider, visit


def result(page):
    """The value of the lesson's first formula."""
    return page.locator(".stage output").first


def on_screen(page, x, y):
    """Where a point of the lesson's grid is."""
    return page.locator(".stage .canvas").first.evaluate(
        """(grid, [x, y]) => {
            const point = new DOMPoint(x, y).matrixTransform(grid.getScreenCTM());
            return [point.x, point.y];
        }""",
        [x, y],
    )


def drag(page, start, end):
    page.mouse.move(*on_screen(page, *start))
    page.mouse.down()
    page.mouse.move(*on_screen(page, *end), steps=6)


def next_lesson(page, slug, language="en"):
    page.locator(".st-key-chevron_right button").click()
    expect(page.locator(".st-key-lesson_title h2")).to_have_text(read_prose(slug, language).title)
    settle(page)


def walk(page, language="en"):
    """From the first lesson, show each in turn."""
    for slug in LESSONS:
        if slug != "iou":
            next_lesson(page, slug, language)
        expect(
            page.locator(f'[class*="st-key-stage_{slug}_"] .stage :is(.formula, .plot, table)').first
        ).to_be_visible()
        yield slug


def edge(page, side):
    """How far the picture reaches."""
    return page.locator(".stage").evaluate(
        """(stage, side) => {
            const parts = [...stage.querySelectorAll("div, table, p")];
            return Math.max(...parts.map((part) => part.getBoundingClientRect()[side]));
        }""",
        side,
    )


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_lesson_opens_and_fits_a_projector(page, server, language):
    visit(page, f"{server}/learn?lesson=iou&lang={language}")
    for slug in walk(page, language):
        prose, words = read_prose(slug, language), page.locator(".st-key-lesson_prose")
        expect(words).to_contain_text((prose.body or prose.cases[0].body).replace("**", "")[:20])
        expect(words).not_to_contain_text("**")
        expect(page.locator(".st-key-lesson_questions")).to_contain_text(prose.questions[-1].text)
        assert edge(page, "bottom") <= 720, slug
    for chapter in ("exercises", "glossary"):
        next_lesson(page, chapter, language)
    expect(page.locator(".katex")).to_have_count(len(read_prose("glossary").sections))
    expect(page.locator(".katex-error")).to_have_count(0)


def test_every_lesson_fits_when_presented(page, server):
    visit(page, f"{server}/learn?lesson=iou")
    page.get_by_role("button", name="Present").click()
    expect(page.get_by_test_id("stHeader")).to_be_hidden()
    for slug in walk(page):
        expect(page.locator(".st-key-lesson_prose")).to_have_count(0)
        assert edge(page, "bottom") <= 720, slug
    page.get_by_role("button", name="Leave").click()
    expect(page.get_by_test_id("stHeader")).to_be_visible()


def test_every_lesson_fits_a_phone(page, server):
    page.set_viewport_size({"width": 375, "height": 700})
    visit(page, f"{server}/learn?lesson=iou")
    assert [slug for slug in walk(page) if edge(page, "right") > 375] == []


def test_a_box_follows_the_mouse_into_the_url_and_resets(page, server):
    visit(page, f"{server}/learn?lesson=iou")
    drag(page, (15, 12), (13, 9))
    expect(result(page)).to_have_text("0.667")
    assert "detection=" not in page.url
    page.mouse.up()
    expect(page).to_have_url(re.compile("detection=5_3_15_11"))
    drag(page, (15, 11), (10, 11))
    page.mouse.up()
    expect(result(page)).to_have_text("0.500")
    expect(page.locator(".stage .verdict")).to_contain_text("A match")
    expect(page).to_have_url(re.compile("detection=5_3_10_11"))

    slider(page, "IoU threshold").press("ArrowRight")
    expect(page).to_have_url(re.compile("needed=0.55"))
    visit(page, page.url)
    expect(result(page)).to_have_text("0.500")
    expect(page.locator(".stage .verdict")).to_contain_text("No match at 0.55")
    page.get_by_role("button", name="Reset").click()
    expect(result(page)).to_have_text("0.231")
    expect(slider(page, "IoU threshold")).to_have_value("0.5")
    expect(page).to_have_url(f"{server}/learn?lesson=iou&lang=en")


def test_a_box_follows_the_keyboard_and_stays_on_the_grid(page, server):
    visit(page, f"{server}/learn?lesson=iou&detection=3_1_13_9")
    page.locator("[data-box=detection]").focus()
    for key in ["ArrowUp"] * 3 + ["Shift+ArrowDown"] * 3:
        page.keyboard.press(key)
    expect(page).to_have_url(re.compile("detection=3_0_13_11"))
    expect(result(page)).to_have_text("0.727")


def test_a_box_follows_a_finger(page, server):
    page.set_viewport_size({"width": 390, "height": 844})
    touch = page.context.new_cdp_session(page)
    touch.send("Emulation.setTouchEmulationEnabled", {"enabled": True})
    visit(page, f"{server}/learn?lesson=iou")
    path = [dict(zip("xy", on_screen(page, 14 - step, 12 - 0.75 * step), strict=True)) for step in range(5)]
    for kind, points in [
        ("touchStart", path[:1]),
        *(("touchMove", [at]) for at in path[1:]),
        ("touchEnd", []),
    ]:
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    expect(result(page)).to_have_text("1.000")


def test_a_mask_is_painted_by_mouse_and_keys_into_the_url(page, server):
    visit(page, f"{server}/learn?lesson=pixels&size=small&start=nothing")
    legend = page.locator(".stage .legend")
    drag(page, (8.5, 7.5), (15.5, 7.5))
    expect(legend).to_contain_text(re.compile("TP 4:.*FP 4:.*FN 8:"))
    page.mouse.up()
    drag(page, (8.5, 7.5), (9.5, 7.5))
    page.mouse.up()
    expect(legend).to_contain_text(re.compile("TP 4:.*FP 2:"))
    for key in ("ArrowRight", "ArrowRight", "ArrowDown", "Space", "Shift+ArrowRight"):
        page.keyboard.press(key)
    expect(legend).to_contain_text(re.compile("TP 6:.*FP 2:"))
    expect(page).to_have_url(re.compile("paint=3f0000180{44}(&|$)"))
    visit(page, page.url)
    expect(result(page)).to_have_text("0.43")
    page.get_by_role("radio", name="Nothing").click()
    expect(result(page)).to_have_text("0.00")
    expect(page.locator(".stage .painted")).to_have_count(0)


def test_a_mask_is_painted_by_a_finger(page, server):
    page.set_viewport_size({"width": 390, "height": 844})
    touch = page.context.new_cdp_session(page)
    touch.send("Emulation.setTouchEmulationEnabled", {"enabled": True})
    visit(page, f"{server}/learn?lesson=pixels&start=nothing")
    top, bottom = ([dict(zip("xy", on_screen(page, 12.5, y), strict=True))] for y in (1.5, 12.5))
    for kind, points in (("touchStart", bottom), ("touchMove", top), ("touchEnd", [])):
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    expect(page.locator(".stage .legend")).to_contain_text(re.compile("TP 10:.*FP 2:"))


def test_moving_the_first_detection_away_frees_its_cat(page, server):
    visit(page, f"{server}/learn?lesson=matching")
    third = page.locator(".stage tbody tr").nth(2)
    expect(third).to_contain_text("duplicate")
    drag(page, (2, 6), (11, 6))
    page.mouse.up()
    expect(third).to_contain_text("TP: hit")


def test_choices_and_questions_answer(page, server):
    visit(page, f"{server}/learn?lesson=accuracy&test=nonsense")
    expect(result(page)).to_have_text("0.990")
    page.get_by_role("radio", name="Everyone ill").click()
    expect(result(page)).to_have_text("0.010")
    questions = page.locator(".st-key-lesson_questions")
    questions.get_by_text("99%").click()
    expect(questions.get_by_role("alert")).to_contain_text("Not quite · It raises no alarm")
    questions.get_by_text("It is undefined").click()
    expect(questions).to_contain_text("Right · It raises no alarm")
    page.get_by_role("button", name="Reset").click()
    expect(result(page)).to_have_text("0.990")
    expect(questions).not_to_contain_text("It raises no alarm")


def test_the_glossary_finds_a_term_by_either_name_and_leads_to_its_lesson(page, server):
    visit(page, f"{server}/learn?lesson=glossary")
    page.get_by_role("textbox", name="Find a term").fill("查准率")
    page.keyboard.press("Enter")
    expect(page.locator(".katex")).to_have_count(1)
    page.locator(".st-key-glossary_terms").get_by_role("button").click()
    expect(page).to_have_url(re.compile("lesson=precision-recall"))


def test_the_sheet_and_its_key_download_apart_in_the_reader_s_language(page, server):
    visit(page, f"{server}/learn?lesson=exercises&seed=7&lang=zh")
    files = {}
    for name in ("sheet", "key"):
        with page.expect_download() as saved:
            page.locator(f".st-key-print_{name} button").click()
        files[name] = saved.value.path().read_text(encoding="utf-8")
    assert page.locator(".stage article p").first.inner_text() in files["sheet"]
    assert "<output>" in files["key"] and "<output>" not in files["sheet"] and "交并比" in files["key"]


def test_a_number_just_typed_gives_its_own_sheet_and_key(page, server):
    visit(page, f"{server}/learn?lesson=exercises")
    page.get_by_label("Sheet number").fill("42")
    for name, title in (("sheet", "Exercise sheet 42"), ("key", "Key to sheet 42")):
        with page.expect_download() as saved:
            page.locator(f".st-key-print_{name} button").click()
        assert saved.value.suggested_filename == f"{name}-42.html"
        assert title in saved.value.path().read_text(encoding="utf-8")


def test_the_clicker_works_from_a_slider_and_a_lesson_keeps_its_state(page, server):
    visit(page, f"{server}/learn?lesson=iou&present=1&detection=5_3_15_11")
    before, title = result(page).inner_text(), page.locator(".st-key-lesson_title h2")
    slider(page, "IoU threshold").focus()
    page.locator('[data-testid="stMain"]').evaluate("(main) => main.scrollTo(0, 400)")
    page.keyboard.press("PageDown")
    expect(title).to_have_text(read_prose("outcomes", "en").title)
    settle(page)
    assert page.locator('[data-testid="stMain"]').evaluate("(main) => main.scrollTop") == 0
    page.keyboard.press("PageUp")
    expect(result(page)).to_have_text(before)
    expect(slider(page, "IoU threshold")).to_have_value("0.5")


def test_a_lesson_is_revealed_a_step_at_a_time(page, server):
    visit(page, f"{server}/learn")
    expect(page.get_by_role("button", name="Continue")).to_be_visible()
    visit(page, f"{server}/learn?lesson=ap&step=1")
    stage = page.locator(".stage")
    expect(stage).to_contain_text("7 cats to find")
    expect(stage).not_to_contain_text("11-point")
    page.get_by_role("button", name="Continue").click()
    expect(stage).to_contain_text("11-point")
    expect(stage).not_to_contain_text("per-image")
    page.get_by_role("button", name="Show everything").click()
    words = page.locator(".st-key-lesson_prose")
    expect(words).to_contain_text("AP counts misses")
    expect(stage).not_to_contain_text("per-image")
    page.get_by_text("A number that is not AP").click()
    expect(stage).to_contain_text("per-image")
    expect(words).to_contain_text("Some tutorials")


def test_a_typed_answer_is_checked_and_its_slip_named(page, server):
    visit(page, f"{server}/learn?lesson=exercises&seed=1")
    for label, typed in (("Intersection", "15"), ("Union", "48")):
        page.get_by_role("textbox", name=label).fill(typed)
        page.keyboard.press("Enter")
        settle(page)
    expect(page.get_by_text("Intersection ✓")).to_be_visible()
    expect(page.get_by_text("That is the sum of the areas")).to_be_visible()
    visit(page, page.url)
    expect(page.get_by_role("textbox", name="Union")).to_have_value("48")
    expect(page.get_by_text("Intersection ✓")).to_be_visible()
    last_problem = page.locator(".stage").last.bounding_box()["y"]
    for label in ("Show the solutions", "Worked key"):
        assert page.get_by_text(label).bounding_box()["y"] > last_problem


def test_a_class_set_has_as_many_sheets_as_were_just_typed(page, server):
    visit(page, f"{server}/learn?lesson=exercises")
    page.get_by_label("Students").fill("3")
    with page.expect_download() as saved:
        page.get_by_role("button", name="Make a class set").click()
    with zipfile.ZipFile(saved.value.path()) as files:
        assert files.namelist() == ["sheets.html", "keys.html", "moodle.xml"]
        assert files.read("sheets.html").count(b"<h1>") == 3


def test_a_replay_steps_through_the_detections_on_their_photo(page, server):
    visit(page, f"{server}/learn?lesson=matching")
    page.get_by_role("button", name="Try this on your own data").click()
    expect(page.locator(".stage image")).to_be_visible()
    page.get_by_role("button", name="Next detection").click()
    expect(page.locator(".stage")).to_contain_text("2 of 6 objects found")


@pytest.mark.parametrize("slug", ["iou", "outcomes", "accuracy"])
def test_a_first_step_fills_the_window(page, server, slug):
    page.set_viewport_size({"width": 1280, "height": 720})
    visit(page, f"{server}/learn?lesson={slug}&step=1")
    box = page.locator(".stage").bounding_box()
    assert 640 < box["y"] + box["height"] <= 720
