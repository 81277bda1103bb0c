"""The Data page, as a visitor uses it."""

import json
import re

from playwright.sync_api import expect

import metrics
from dashboard.state.startup import STREET
from tests.browser.reading import go_to, pick, settle, tile, visit
from tests.readers import scene


def give(page, place, files, nth=0):
    """Upload into the uploader in a container, and wait for the page to take the files."""
    uploader = page.locator(f".st-key-{place} input[type=file]:not([webkitdirectory])").nth(nth)
    uploader.set_input_files(
        [{"name": each.name, "mimeType": "text/plain", "buffer": each.data} for each in scene.uploads(files)]
        if isinstance(files, dict)
        else files
    )
    settle(page)


def click(page, name):
    page.get_by_role("button", name=name).first.click()


def expect_models(page, *names):
    boxes = page.get_by_role("textbox", name="Model's name")
    expect(boxes).to_have_count(len(names))
    for at, name in enumerate(names):
        expect(boxes.nth(at)).to_have_value(name)
    settle(page)


def load_scene(page, server):
    visit(page, f"{server}/data")
    give(page, "upload_truth", scene.TRUTHS["voc"])
    give(page, "upload_detections", scene.MODELS["table"])
    expect_models(page, "boxes")


def test_a_class_offset_is_one_click(page, server, shared_data):
    folder = shared_data / "ultralytics-lab-4-runs"
    visit(page, f"{server}/data")
    give(page, "upload_truth", [*(folder / "valid" / "labels").iterdir(), folder / "data.yaml"])
    for run in sorted(folder.glob("val*/predictions.json")):
        give(page, "upload_detections", [run])
    expect(page.get_by_role("alert")).to_contain_text("the size of 19 images is unknown")
    give(page, "problem_0", {"sizes.csv": "a,b\n1,2"}, nth=1)
    give(page, "problem_0", [folder / "image_sizes.csv"], nth=1)
    expect(page.locator(".st-key-problem_0")).to_contain_text(
        "With class ids −1, 100% of confident boxes match"
    )
    expect(page.locator(".card").first).to_be_visible()
    click(page, "Add to the class ids: -1")
    expect(page.get_by_role("alert")).to_have_count(1)
    expect(page.get_by_role("alert")).to_contain_text("not a table of image sizes")
    expect_models(page, "predictions", "predictions (2)", "predictions (3)", "predictions (4)")
    go_to(page, "Overview")
    expected = json.loads((folder / "expected.json").read_text())["val"]["stats"]["AP50"]
    expect(tile(page, "map")).to_have_text(f"{expected:.3f}")


def test_the_preview_draws_both_sides_and_other_visitors_see_none_of_it(page, server, browser):
    load_scene(page, server)
    expect(page.locator(".st-key-understood")).to_contain_text("Pascal VOC XML")
    card = page.locator(".card").first
    expect(card.locator(".tag").first).to_be_visible()
    for side, edges in {".truth": {10, 110, 250, 290}, ":not(.truth)": {12, 108, 252, 292}}.items():
        paths = "".join(line.get_attribute("d") for line in card.locator(f".shape{side} .line").all())
        assert edges <= set(map(float, re.findall(r"[MH]([\d.]+)", paths)))
    with browser.new_context() as context:
        visit(other := context.new_page(), f"{server}/data")
        expect_models(other, "eager", "careful", "budget")


def test_a_bad_upload_leaves_what_was_loaded(page, server):
    load_scene(page, server)
    give(page, "upload_detections", {"[x](y)<b>.json": '[{"image_id": 1, "categ'})
    expect(page.get_by_role("alert")).to_contain_text("[x](y)<b>.json, line 1: It is not valid JSON")
    give(page, "upload_truth", {"notes.xml": "<notes/>"})
    expect(page.locator(".st-key-problem_0")).to_contain_text("not valid JSON")
    expect(page.locator(".st-key-problem_1")).to_contain_text("no format that is known")
    go_to(page, "Overview")
    expect(tile(page, "map")).to_have_text("0.780")
    go_to(page, "Data")
    for left in (1, 0):
        click(page, "Undo")
        expect(page.get_by_role("alert")).to_have_count(left)
        settle(page)
    expect(page.get_by_role("alert")).to_have_count(0)
    expect_models(page, "boxes")


def test_models_are_added_renamed_and_removed(page, server):
    load_scene(page, server)
    give(page, "upload_detections", scene.MODELS["coco"])
    expect_models(page, "boxes", "coco")
    page.get_by_role("textbox", name="Model's name").nth(1).fill("boxes")
    page.keyboard.press("Enter")
    expect_models(page, "boxes", "boxes (2)")
    page.get_by_role("button", name="Remove").nth(1).click()
    expect_models(page, "boxes (2)")
    click(page, "Undo")
    expect_models(page, "boxes", "boxes (2)")
    click(page, "New project")
    expect_models(page, "eager", "careful", "budget")


def test_a_project_outlives_a_reload_and_a_link_never_shows_another_s_edits(page, server, browser):
    load_scene(page, server)
    go_to(page, "Overview")
    link = page.url
    page.reload()
    expect(tile(page, "map")).to_have_text("0.780")
    with browser.new_context() as context:
        visit(other := context.new_page(), link)
        go_to(other, "Data")
        give(other, "upload_truth", {"other.csv": "image,label,x1,y1,x2,y2\nz,cat,0,0,9,9"})
        expect(other.get_by_text("Your change made a copy of your own")).to_be_visible()
    visit(page, link)
    expect(tile(page, "map")).to_have_text("0.780")
    visit(page, f"{server}/compare?project={'0' * 44}")
    expect(page.get_by_text("This link's project is not here")).to_be_visible()
    expect(page.get_by_text("eager")).to_have_count(0)


def test_a_saved_project_opens_with_its_view_wherever_it_is_dropped(page, server, tmp_path):
    visit(page, f"{server}/data?iou=0.8")
    give(page, "upload_truth", scene.TRUTHS["voc"])
    give(page, "upload_detections", scene.MODELS["table"])
    click(page, "Save")
    with page.expect_download() as download:
        click(page, "Download the project")
    download.value.save_as(saved := tmp_path / "mine.boxscore")
    visit(page, f"{server}/retrieval")
    page.locator("input[type=file]").first.set_input_files(saved)
    page.wait_for_function("document.title.startsWith('Overview')")
    settle(page)
    assert "iou=0.8" in page.url
    expect(tile(page, "map")).to_have_text(f"{metrics.evaluate(saved).at(iou=0.8).map:.3f}")


def test_pasted_text_with_unknown_columns_gets_a_picker(page, server):
    visit(page, f"{server}/data")
    give(page, "upload_truth", scene.TRUTHS["coco"])
    page.locator(".st-key-upload_detections").get_by_role("button", name="Paste").click()
    cells = scene.as_csv(["photo", "what", "xmin", "ymin", "xmax", "ymax", "sure"], scene.DETECTIONS)
    page.get_by_role("textbox", name="Cells from a spreadsheet").fill(cells.replace(",", "\t"))
    click(page, "Read the text")
    for role, heading in (("Class", "what"), ("Score", "sure")):
        pick(page, role, heading)
    settle(page)
    click(page, "Use these columns")
    expect(page.locator(".st-key-understood")).to_contain_text("0.125 to 0.93")


def test_an_option_is_set_from_the_model_s_row(page, server):
    load_scene(page, server)
    give(page, "upload_detections", scene.MODELS["coco"])
    page.get_by_role("button", name="Options").last.click()
    expect(page.get_by_role("combobox", name="Where the score is")).to_have_count(0)
    page.get_by_role("combobox", name="Box layout").click()
    page.get_by_role("option", name="centre and size").click()
    expect(page.locator(".st-key-understood")).to_contain_text("centre and size (cxcywh), pixels")


def test_classes_are_merged_in_the_class_table(page, server):
    load_scene(page, server)
    page.get_by_test_id("stPopoverButton").filter(has_text="Classes").click()
    cells = page.get_by_test_id("stDataFrame")
    cells.click(position={"x": 240, "y": 48})
    expect(cells.locator('[role=gridcell][aria-selected="true"]')).to_have_text("cat")
    page.keyboard.press("Enter")
    page.locator(".gdg-input").fill("dog")
    page.keyboard.press("Enter")
    expect(cells.get_by_test_id("glide-cell-1-0")).to_have_text("dog")
    click(page, "Apply")
    expect(page.locator(".st-key-understood")).to_contain_text(
        re.compile(r"joined 3\s*Boxes 5\s*Classes 2\s*Scores 0.125")
    )


def test_a_folder_is_a_model(page, server, tmp_path):
    (folder := tmp_path / "night run").mkdir()
    for each in scene.uploads(scene.MODELS["yolo"]):
        (folder / each.name).write_bytes(each.data)
    load_scene(page, server)
    page.locator(".st-key-upload_detections input[webkitdirectory]").set_input_files(folder)
    expect_models(page, "boxes", "night run")


def test_swapped_sides_are_swapped_back(page, server):
    visit(page, f"{server}/data")
    give(page, "upload_detections", scene.TRUTHS["coco"])
    expect(page.get_by_text("Now add the ground truth.")).to_be_visible()
    give(page, "upload_truth", scene.MODELS["table"])
    click(page, "Swap the two")
    expect(page.locator(".st-key-understood")).to_contain_text("0.125 to 0.93")
    expect_models(page, "boxes")


def test_an_example_file_downloads(page, server):
    visit(page, f"{server}/data")
    click(page, "Example files")
    with page.expect_download() as download:
        click(page, "budget.csv")
    assert download.value.path().read_bytes() == (STREET / "budget.csv").read_bytes()


def test_a_wrong_truth_stops_asking_once_the_right_one_is_there(page, server):
    visit(page, f"{server}/data")
    give(page, "upload_truth", {"credits.csv": "photo,licence\na.jpg,CC\n"})
    expect(page.locator(".st-key-problem_0")).to_contain_text("credits.csv")
    give(page, "upload_truth", {"truth.csv": "image,label,x1,y1,x2,y2\na.jpg,cat,10,20,110,90\n"})
    expect(page.locator(".st-key-problem_0")).to_have_count(0)
    expect(page.locator(".st-key-understood")).to_contain_text("credits.csv")
