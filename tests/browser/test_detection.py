"""The detection pages, as a user drives them."""

import io
import json
import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import metrics
from dashboard.state.startup import STREET
from tests.browser.reading import (
    cells,
    chart,
    click_at,
    downloaded,
    go_to,
    settle,
    slider,
    table,
    tile,
    traces,
    upload_detections,
    visit,
)

IOU, CONFIDENCE = "IoU threshold", "Confidence threshold"
YOLACT = "coco-val2017-100-yolact-4-models"


@pytest.fixture(scope="module")
def eager():
    return metrics.evaluate(STREET / "ground_truth.json", STREET / "eager.json")


def assert_overview_shows(page, point):
    expect(chart(page, "roc")).to_contain_text(f"IoU {point.iou:.2f} · confidence {point.confidence:.2f}")
    settle(page)
    assert tile(page, "map").inner_text() == f"{point.map:.3f}"
    assert tile(page, "fp").inner_text() == f"{point.counts.fp:,}"
    shown = point.confusion.most_confused(10)
    drawn = np.array(traces(page, "matrix", "customdata")[0], dtype=float)
    named = [*range(len(shown) - 1), -1]
    np.testing.assert_array_equal(drawn[np.ix_(named, named)], point.confusion.view(shown))
    np.testing.assert_array_equal(
        np.nansum(drawn, axis=1)[named], np.nansum(point.confusion.counts, axis=1)[shown]
    )
    assert traces(page, "pr", "x")[-1] == [point.counts.recall]
    assert traces(page, "pr", "y")[-1] == [point.counts.precision]
    np.testing.assert_allclose(
        traces(page, "roc", "y")[1], point.matches.sweep.roc_curve.thinned.y, atol=1e-6
    )


def test_the_first_screen_holds_sliders_numbers_matrix_and_curve(page, server, eager):
    visit(page, server)
    for part in (
        slider(page, IOU),
        slider(page, CONFIDENCE),
        tile(page, "f1"),
        chart(page, "matrix"),
        chart(page, "pr"),
        chart(page, "roc"),
        page.locator(".st-key-findings").get_by_test_id("stPageLink").first,
    ):
        # A chart's scroller clips at whole pixels, and its edges may lie between two.
        expect(part).to_be_in_viewport(ratio=0.997)
    assert_overview_shows(page, eager.at())
    page.set_viewport_size({"width": 1920, "height": 1080})
    for part in (table(page), chart(page, "map_by_iou"), page.locator(".st-key-findings")):
        expect(part).to_be_in_viewport(ratio=0.997)


def test_an_upload_follows_both_sliders_with_the_package_s_values(page, server, shared_data):
    files = shared_data / YOLACT / "ground_truth.json", shared_data / YOLACT / "yolact_base.json"
    result = metrics.evaluate(*files)
    upload_detections(page, server, *files)
    go_to(page, "Overview")
    expect(tile(page, "ap50_95")).to_have_text("0.400")
    slider(page, IOU).press("ArrowRight")
    assert_overview_shows(page, result.at(iou=0.51))
    slider(page, CONFIDENCE).fill("0.6")
    assert_overview_shows(page, result.at(iou=0.51, confidence=0.6))

    go_to(page, "Classes")
    slider(page, IOU).fill("0.75")
    expect(page.get_by_text("IoU 0.75 · confidence 0.60")).to_be_attached()
    settle(page)
    expected = result.at(iou=0.75, confidence=0.6).per_class
    person = cells(page)[0]
    assert [person[0], *map(int, person[6:9])] == expected.loc[0, ["name", "tp", "fp", "fn"]].tolist()
    page.get_by_role("button", name="Download").click()
    saved = pd.read_csv(io.StringIO(downloaded(page, page.get_by_role("button", name="CSV"))))
    np.testing.assert_allclose(saved["ap"], expected["ap"])

    visitor = page.context.new_page()
    visit(visitor, server)
    expect(visitor.get_by_text("Synthetic street sample")).to_be_visible()


def test_the_charts_follow_a_drag_and_the_last_value_wins(page, server, eager):
    visit(page, server)
    track = slider(page, CONFIDENCE).bounding_box()
    history = page.evaluate("history.length")

    def move_to(share):
        page.mouse.move(track["x"] + share * track["width"], track["y"] + track["height"] / 2, steps=25)
        return float(slider(page, CONFIDENCE).input_value())

    move_to(0.27)
    page.mouse.down()
    assert_overview_shows(page, eager.at(confidence=move_to(0.9)))
    last = move_to(0.5)
    page.mouse.up()
    assert_overview_shows(page, eager.at(confidence=last))
    expect(page).to_have_url(re.compile(f"confidence={last}"))
    assert page.evaluate("history.length") == history + 1


def test_settings_come_from_the_url_and_survive_every_page(page, server):
    visit(
        page, f"{server}/?iou=0.7&confidence=0.4&model=careful&protocol=voc&classes=car&classes=van&lang=en"
    )
    careful = metrics.evaluate(STREET / "ground_truth.json", STREET / "careful.json", protocol="voc")
    expected = f"{careful.only(['car', 'van']).at(iou=0.7, confidence=0.4).counts.tp:,}"
    expect(tile(page, "tp")).to_have_text(expected)
    for title in ("Curves", "Data", "Learn", "Overview"):
        go_to(page, title)
    expect(tile(page, "tp")).to_have_text(expected)
    visit(page, page.url)
    expect(tile(page, "tp")).to_have_text(expected)


def test_an_exact_value_can_be_typed_and_the_best_f1_applied(page, server, eager):
    visit(page, f"{server}/threshold")
    exact = page.locator(".st-key-iou_slider input[type=number]")
    exact.select_text()
    page.keyboard.type("0.625\n")
    best = eager.matches(0.625).best_f1
    expect(tile(page, "f1")).to_have_text(f"{best.f1:.3f}")
    (model,) = json.loads(downloaded(page, page.get_by_role("button", name="Thresholds as JSON")))["models"]
    assert (model["threshold"], len(model["classes"])) == (0.549, 7)
    page.get_by_role("button", name="Apply to the slider").click()
    assert (
        eager.at(iou=0.625, confidence=0.549).counts == eager.at(iou=0.625, confidence=best.threshold).counts
    )
    expect(page.locator(".st-key-confidence_slider input[type=number]")).to_have_value("0.549")
    go_to(page, "Overview")
    expect(tile(page, "tp")).to_have_text(f"{best.counts.tp:,}")


def test_a_matrix_cell_leads_to_its_crops_and_on_to_a_photo(page, serve, shared_data):
    folder = shared_data / "coco-val2017-10-efficientdet"
    files = folder / "instances_val2017_10.json", folder / "val2017_bbox_results.json"
    matrix = metrics.evaluate(*files).at(iou=0.6).confusion
    counts = np.nan_to_num(matrix.view(matrix.most_confused(10)))
    row, column = np.unravel_index(counts.argmax(), counts.shape)
    with serve(*files, "--images", folder / "images") as url:
        visit(page, f"{url}/?iou=0.6")
        # Background comes after the line of the other classes.
        click_at(page, "matrix", int(column + (column == 10)), int(row + (row == 10)))
        expect(page.get_by_text(f"{counts.max():.0f} case")).to_be_visible()
        expect(page.locator(".gallery image")).to_have_count(min(int(counts.max()), 18))
        page.locator(".gallery button").first.click()
        photo = page.locator(".viewer image").get_attribute("href")
        assert page.request.get(f"{url}/{photo}").headers["content-type"] == "image/jpeg"
        page.get_by_role("button", name="Back to the gallery").click()
        expect(page.get_by_text(f"{counts.max():.0f} case")).to_be_visible()


def test_findings_error_bars_and_changes_lead_to_exactly_their_cases(page, server, eager):
    visit(page, server)
    page.get_by_text("The main confusion is").click()
    expect(page.get_by_text(f"{eager.at().confusion.top_confusions()['count'][0]} case")).to_be_visible()

    budget = metrics.evaluate(STREET / "ground_truth.json", STREET / "budget.csv").at()
    go_to(page, "Errors")
    click_at(page, "error_count", 20, 5.25)
    expect(page.get_by_text(f"{budget.error_types['count'][5]} case")).to_be_visible()

    visit(page, f"{server}/compare?tab=changes&own_best=true")
    button = page.locator(".st-key-see_broken button")
    broken = re.search(r"(\d+) newly missed", button.inner_text())[1]
    button.click()
    expect(page.get_by_text(f"{broken} case")).to_be_visible()
    page.locator(".gallery button").first.click()
    expect(page.locator(".viewer .panel").nth(1)).to_contain_text("careful")


def test_a_sorted_table_opens_the_right_row_and_back_restores_sort_and_scroll(page, server, eager):
    weakest = eager.at().per_class.sort_values("ap").iloc[0]
    visit(page, server)
    table(page).get_by_role("button", name="AP", exact=True).click()
    expect(page).to_have_url(re.compile("class_ap_sort=ap"))
    main = page.get_by_test_id("stMain")
    table(page).evaluate("(table) => table.scrollIntoView({ block: 'center' })")
    settle(page)
    scrolled = main.evaluate("(main) => main.scrollTop")
    assert scrolled > 0
    table(page).locator("tbody tr").first.click()
    expect(page.get_by_text(f"{weakest['fp'] + weakest['fn']} cases", exact=True)).to_be_visible()
    settle(page)
    page.go_back()
    expect(table(page).locator("tbody tr").first).to_contain_text(weakest["name"])
    expect(main).to_have_js_property("scrollTop", scrolled)


def test_the_leaderboard_of_four_uploads_equals_the_expected_values(page, server, shared_data):
    folder = shared_data / YOLACT
    expected = json.loads((folder / "expected.json").read_text())
    models = sorted(folder.glob("yolact_*.json"))
    upload_detections(page, server, folder / "ground_truth.json", *models)
    go_to(page, "Compare")
    expect(page.locator(".st-key-verdict")).to_contain_text("Choose yolact_im700 if nothing else")
    settle(page)
    rows = cells(page, 1)
    assert sorted(row[0] for row in rows) == [model.stem for model in models]
    for name, *values in rows:
        stats = [expected[name]["stats"][key] for key in ("AP50", "AP", "AP75", "APs", "APm", "APl")]
        np.testing.assert_allclose(list(map(float, values[:6])), stats, atol=5e-4)


def test_thresholds_by_class_are_applied_everywhere_and_kept(page, server):
    visit(page, f"{server}/threshold")
    expected = sum(int(row[5].replace(",", "")) for row in cells(page))
    page.get_by_role("button", name="Apply to every page").click()
    expect(page.locator(".st-key-own_thresholds")).to_contain_text("7 classes have their own confidence")
    go_to(page, "Compare")
    expect(page.locator(".st-key-own_thresholds")).to_be_visible()
    page.get_by_text("Each at its own best F1").click()
    expect(page.locator(".st-key-own_thresholds")).to_have_count(0)
    settle(page)
    go_to(page, "Overview")
    page.reload()
    expect(tile(page, "tp")).to_have_text(f"{expected:,}")
    page.get_by_role("button", name="Use the slider for all").click()
    expect(tile(page, "tp")).to_have_text("1,036")


def test_costs_are_dropped_and_a_budget_names_a_model(page, server):
    visit(page, f"{server}/compare?tab=costs&budget=10")
    table = {"name": "c.csv", "mimeType": "text/csv", "buffer": b"model,ms\neager,9\ncareful,30\nbudget,4\n"}
    page.locator("input[type=file]").set_input_files(table)
    expect(page.get_by_text("Within the budget (ms ≤ 10): Choose eager")).to_be_visible()


def test_each_count_of_what_changed_opens_that_many_cases(page, server):
    for side in ("fixed", "broken", "cured", "new"):
        visit(page, f"{server}/compare?tab=changes&own_best=true")
        button = page.locator(f".st-key-see_{side} button")
        count = button.locator("strong").inner_text().split()[0]
        button.click()
        expect(page.get_by_text(f"{count} cases")).to_be_visible()


def test_the_gate_starts_as_the_command_does_and_takes_any_tolerance(page, server):
    visit(page, f"{server}/compare?tab=gate&tolerance=1")
    expect(page.get_by_text("Candidate careful against baseline eager")).to_be_visible()
    expect(page.locator(".st-key-gate")).to_contain_text("Passed")
