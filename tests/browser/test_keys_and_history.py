"""Keys, Back, new tabs and downloads, after the view has changed."""

import io
import json
import re

import pandas as pd
from playwright.sync_api import expect

from dashboard.state.startup import STREET
from tests.browser.reading import downloaded, pick, settle, slider, table, tile, visit
from tests.browser.test_upload import click, give


def nudge(page, name):
    slider(page, name).focus()
    page.keyboard.press("ArrowRight")
    settle(page)


def test_the_overview_s_report_follows_a_slider(page, server):
    visit(page, server)
    nudge(page, "Confidence threshold")
    page.wait_for_url(re.compile("confidence=0.26"))
    assert "confidence 0.26" in downloaded(page, page.get_by_role("button", name="Report"))


def test_tab_passes_through_a_table(page, server):
    visit(page, f"{server}/classes")
    (heading := table(page).locator("th button").first).focus()
    page.keyboard.press("Tab")
    expect(heading).not_to_be_focused()


def test_a_setting_that_back_has_undone_stays_undone(page, server):
    visit(page, f"{server}/classes")
    page.locator(".st-key-settings button").first.click()
    pick(page, "Whose rules", "voc07 (Pascal VOC)")
    page.wait_for_url(re.compile("protocol=voc07"))
    page.keyboard.press("Escape")
    settle(page)
    page.go_back()
    expect(page.locator(".st-key-settings")).to_contain_text("coco")
    nudge(page, "Confidence threshold")
    page.wait_for_url(re.compile("confidence=0.26"))
    settle(page)
    assert "voc07" not in page.url


def test_a_finding_s_address_holds_the_view(page, server):
    visit(page, f"{server}/?model=budget&iou=0.7")
    address = page.locator('a[href*="show="]').first.get_attribute("href")
    assert "model=budget" in address and "iou=0.7" in address


def test_the_overview_s_link_leads_there_in_a_new_tab_too(page, server):
    visit(page, f"{server}/classes?iou=0.7")
    (link := page.locator(".st-key-questions a").first).hover()
    expect(link).to_have_attribute("href", f"{server}/?lang=en&iou=0.7")


def test_keys_that_outrun_the_server_decide_each_suspect_once(page, server):
    visit(page, f"{server}/labels?sample=labels&suspect=1")
    page.evaluate(
        "[...'aaaarrr'].map((key) => document.body.dispatchEvent(new KeyboardEvent('keydown', { key })))"
    )
    expect(page.locator(".viewer .progress")).to_contain_text("4 accepted, 0 rejected")
    expect(page.locator(".viewer .position")).to_contain_text("5 of")
    settle(page)
    page.locator(".viewer [data-do=reject]").dblclick()
    expect(page.locator(".viewer .progress")).to_contain_text("4 accepted, 1 rejected")
    settle(page)
    expect(page.locator(".viewer .position")).to_contain_text("6 of")


def test_undo_of_a_change_of_mind_and_the_end_of_a_review(page, server):
    visit(page, f"{server}/labels?sample=labels&suspect=1&verdict=accepted")
    progress = page.locator(".viewer .progress")
    for key, counts in (("a", "1 accepted, 0"), ("r", "0 accepted, 1"), ("u", "1 accepted, 0")):
        page.keyboard.press(key)
        expect(progress).to_contain_text(counts)
        settle(page)
    click(page, "Effect and export")
    expect(page.get_by_role("button", name="Decisions as CSV")).to_be_visible()


def test_false_negatives_are_titled_as_misses_and_their_ids_stay_whole(page, server):
    visit(page, f"{server}/images?show=fn")
    assert not any("FP" in each for each in page.locator(".card").all_inner_texts())
    visit(page, f"{server}/images?show=fp")
    rows = [row.split(",") for row in downloaded(page, page.get_by_role("button", name="CSV")).splitlines()]
    ids = {row[rows[0].index("annotation_id")] for row in rows[1:]}
    assert "" in ids and len(ids) > 1 and all(map(str.isdigit, ids - {""}))


def test_removing_a_classifier_keeps_the_others_thresholds(page, server):
    visit(page, f"{server}/classification")
    page.get_by_text("Load your own data").click()
    for name, top in (("a", 10), ("b", 100), ("c", 1000)):
        give(page, "upload_tables", {f"{name}.csv": f"label,score\n1,{top}\n0,2\n1,5\n0,1\n"})
    visit(page, f"{page.url}&classifier=c&threshold_1=50&threshold_2=700")
    page.get_by_text("Load your own data").click()
    click(page, "Remove")
    page.wait_for_url(re.compile("threshold_1=700"))
    settle(page)
    assert "threshold_0=50" in page.url and "threshold_2" not in page.url
    expect(tile(page, "recall")).to_have_text("0.500")


def test_the_csv_of_the_misses_has_each_missed_object(page, server):
    visit(page, f"{server}/images?show=fn")
    cases = pd.read_csv(io.StringIO(downloaded(page, page.get_by_role("button", name="Data as CSV"))))
    objects = json.loads((STREET / "ground_truth.json").read_text())["annotations"]
    lefts = {each["id"]: each["bbox"][0] for each in objects}
    assert cases["outcome"].tolist() == ["fn"] * 89
    assert cases["x1"].tolist() == cases["annotation_id"].map(lefts).tolist()


def test_names_that_their_boxes_cut_alike_are_told_apart(page, server):
    visit(page, f"{server}/data")
    for at in (0, 1):
        page.get_by_role("textbox", name="Model's name").nth(at).fill(f"faster_rcnn_r50_fpn_coco_epoch_{at}")
        page.keyboard.press("Enter")
        settle(page)
    expect(page.locator(".st-key-understood").get_by_text("faster_rcnn_r50_fpn_coco_epoch_")).to_have_count(2)
