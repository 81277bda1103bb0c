"""From a matrix, a bar or a table to the cases, by pointer and by keyboard, with many classes."""

import random
import re
from collections import Counter

import pytest
from playwright.sync_api import expect

from tests.browser.reading import cells, chart, click_at, settle, table, visit
from tests.browser.test_upload import give

CLASSES = [f"c{at:02}" for at in range(30)]
_random = random.Random(0)
PAIRS = [(name, _random.choice([name, _random.choice(CLASSES)])) for name in CLASSES * 20]
COUNTS = Counter(PAIRS)


@pytest.fixture(scope="module")
def thirty_classes(serve, tmp_path_factory):
    """An image for each of `PAIRS`, with one object and a detection on it."""
    folder, header = tmp_path_factory.mktemp("classes"), "image,label,x1,y1,x2,y2"
    for name, side, more, score in (("truth", 0, "", ""), ("model", 1, ",score", ",0.9")):
        rows = (f"{at}.jpg,{pair[side]},10,10,50,50{score}" for at, pair in enumerate(PAIRS))
        (folder / f"{name}.csv").write_text("\n".join((header + more, *rows)))
    with serve(folder / "truth.csv", folder / "model.csv") as url:
        yield url


def named_classes(page, key):
    names = chart(page, key).evaluate("(plot) => plot.layout.yaxis.ticktext")
    return [name for name in names if name in CLASSES]


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def focused(page):
    return page.locator(":focus")


def expect_cases(page, count):
    assert count
    expect(page.get_by_text(re.compile(f"^{count} cases?$"))).to_be_visible()
    settle(page)


@pytest.mark.parametrize(("path", "key"), [("", "matrix"), ("confusion", "confusion_chart")])
def test_a_cell_of_the_other_classes_opens_its_cases(page, thirty_classes, path, key):
    visit(page, f"{thirty_classes}/{path}")
    shown = named_classes(page, key)
    click_at(page, key, len(shown), len(shown))
    expect_cases(page, sum(not {*pair} & {*shown} for pair in PAIRS))
    page.go_back()
    expect(chart(page, key)).to_be_visible()
    click_at(page, key, len(shown), 1)
    count = sum(truth == shown[1] and predicted not in shown for truth, predicted in PAIRS)
    expect_cases(page, count)
    page.reload()
    expect_cases(page, count)


def test_25_classes_have_their_numbers_and_the_keys_reach_each_cell(page, thirty_classes):
    visit(page, f"{thirty_classes}/confusion?matrix_classes=25")
    shown, plot = named_classes(page, "confusion_chart"), chart(page, "confusion_chart")
    assert len(shown) == 25
    assert sum(int(each or 0) for each in plot.locator(".heatmap-label text").all_text_contents()) == 600
    plot.get_by_role("gridcell").focus()
    press(page, "ArrowUp", "ArrowDown", "ArrowDown", "ArrowRight")
    name = "Truth: {}, Predicted: {}, {}".format
    expect(focused(page)).to_have_accessible_name(name(shown[2], shown[1], COUNTS[shown[2], shown[1]]))
    expect(plot.locator(".hovertext")).to_contain_text(f"Truth: {shown[2]}")
    press(page, "End")
    expect(focused(page)).to_have_accessible_name(name(shown[2], "background", 0))
    press(page, "Home", "ArrowRight", "ArrowRight", "Enter")
    expect_cases(page, COUNTS[shown[2], shown[2]])


def test_a_classifier_s_other_cell_lists_its_rows_by_keyboard(page, server):
    visit(page, f"{server}/classification")
    page.get_by_text("Load your own data").click()
    give(page, "upload_tables", {"m.csv": "\n".join(["label,predicted", *map(",".join, PAIRS)])})
    shown = named_classes(page, "classes_matrix_chart")
    chart(page, "classes_matrix_chart").get_by_role("gridcell").focus()
    press(page, "End", "Enter")
    wanted = [predicted for truth, predicted in PAIRS if truth == shown[0] and predicted not in shown]
    rows = page.get_by_role("dialog").locator("tbody td:last-child")
    assert wanted
    expect(rows).to_have_text(wanted)


def test_the_keys_reach_a_bar(page, server):
    visit(page, f"{server}/errors")
    chart(page, "error_count").get_by_role("gridcell").focus()
    press(page, "ArrowDown")
    kind, model, _ = focused(page).get_attribute("aria-label").split(", ")
    press(page, "Enter")
    page.wait_for_url(re.compile(f"images.*model={model}"))
    expect(page.get_by_role("combobox", name="Show")).to_have_value(re.compile(kind))


def test_a_table_is_one_stop_for_tab_and_the_arrows_reach_its_last_row(page, thirty_classes):
    visit(page, f"{thirty_classes}/confusion")
    first, mix_ups = cells(page)[0], [pair for pair in COUNTS if pair[0] != pair[1]]
    table(page).locator("th button").last.focus()
    press(page, "Tab")
    expect(focused(page)).to_have_text(first[0])
    press(page, *["PageDown"] * (len(mix_ups) // 10), "ArrowRight")
    truth, predicted, *_ = cells(page)[-1]
    expect(focused(page)).to_have_text(predicted)
    expect(focused(page)).to_be_in_viewport()
    press(page, "Tab")
    expect(table(page).locator(":focus")).to_have_count(0)
    press(page, "Shift+Tab", "Enter")
    page.wait_for_url(re.compile(f"truth={truth}&predicted={predicted}"))
