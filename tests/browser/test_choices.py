"""Choosing a sheet, renaming a model and replacing the truth, as a visitor does."""

import io

import pandas as pd
from playwright.sync_api import expect

from tests.browser.reading import go_to, settle, tile, visit
from tests.browser.test_upload import click, expect_models, give, load_scene
from tests.readers import scene


def workbook(**sheets):
    stream = io.BytesIO()
    with pd.ExcelWriter(stream) as writer:
        for name, text in sheets.items():
            pd.read_csv(io.StringIO(text)).to_excel(writer, sheet_name=name, index=False)
    return [{"name": "book.xlsx", "mimeType": "application/zip", "buffer": stream.getvalue()}]


def test_a_sheet_a_new_name_and_a_new_truth(page, server):
    load_scene(page, server)
    expect(page.get_by_text("Published Pascal VOC figures")).to_be_visible()
    [table] = scene.MODELS["table"].values()
    give(page, "upload_detections", workbook(old=table, new=table))
    click(page, "Sheet: new")
    expect_models(page, "boxes", "book")

    go_to(page, "Overview")
    model = page.get_by_role("combobox", name="Model").first
    model.click()
    page.get_by_role("option", name="book").click()
    settle(page)
    go_to(page, "Data")
    name = page.get_by_role("textbox", name="Model's name").nth(1)
    name.fill("mine")
    name.press("Enter")
    expect_models(page, "boxes", "mine")
    go_to(page, "Overview")
    expect(model).to_have_value("mine")

    go_to(page, "Data")
    give(page, "upload_truth", {"other.csv": "image,label,x1,y1,x2,y2\nz,cat,0,0,9,9"})
    expect(page.get_by_text("None of its images is in the ground truth")).to_have_count(2)
    go_to(page, "Overview")
    expect(page.get_by_text("Your files cannot be scored yet")).to_be_visible()
    go_to(page, "Data")
    click(page, "Use again")
    expect(page.locator(".st-key-problem_0")).to_have_count(0)
    expect_models(page, "boxes", "mine")


def test_the_sheet_of_a_run(page, server):
    heading = "query,document,score\n"
    book = workbook(q="query,document,rel\n1,a,1", x=heading + "1,a,1", y=heading + "1,a,1\n1,b,2")
    visit(page, f"{server}/retrieval")
    page.get_by_text("Load your own data").click()
    for place in ("upload_qrels", "upload_runs"):
        give(page, place, book)
    expect(page.get_by_text("Several of its sheets hold a table")).to_be_visible()
    click(page, "Sheet: y")
    expect(tile(page, "MAP")).to_have_text("0.500")


def test_the_sheet_of_a_classifier(page, server):
    visit(page, f"{server}/classification")
    page.get_by_text("Load your own data").click()
    book = workbook(train="label,score\n1,.9\n0,.1", test="label,score\n1,.9\n0,.8\n0,.7\n0,.6")
    page.locator("input[type=file]").first.set_input_files(book)
    expect(page.get_by_text("Several of its sheets hold a table")).to_be_visible()
    click(page, "Sheet: test")
    expect(tile(page, "accuracy")).to_contain_text("25")


def test_a_truth_that_kept_its_scores_beside_a_model_without_any(page, server):
    heading = "image,label,x1,y1,x2,y2"
    visit(page, f"{server}/data")
    give(page, "upload_truth", {"t.csv": f"{heading},score\na,cat,0,0,40,40,.8\nb,cat,0,0,40,40,.7"})
    click(page, "It is the truth")
    give(page, "upload_detections", {"p.csv": f"{heading}\na,cat,0,0,40,40"})
    click(page, "Keep them as they are")
    expect(page.locator(".st-key-problem_0")).to_have_count(0)
    go_to(page, "Overview")
    expect(tile(page, "recall")).to_have_text("0.500")
