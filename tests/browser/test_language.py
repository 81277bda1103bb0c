"""Choosing and switching the language, as a visitor does."""

import re

from playwright.sync_api import expect

from tests.browser.reading import downloaded, go_to, settle, slider, tile, visit
from tests.browser.test_upload import give, load_scene


def switch_to(page, language):
    page.get_by_role("button", name=language).click()
    expect(page.get_by_role("button", name=language)).to_have_count(0)
    settle(page)


def test_a_chinese_browser_starts_in_chinese_and_can_stay_in_english(browser, server):
    with browser.new_context(locale="zh-CN", viewport={"width": 1280, "height": 720}) as context:
        page = context.new_page()
        visit(page, server)
        expect(page).to_have_title("概览 · Boxscore")
        expect(page.locator(".boxscore-chart").first).to_contain_text("混淆矩阵")
        switch_to(page, "English")
        go_to(page, "Curves")
        page.reload()
        expect(slider(page, "IoU threshold")).to_be_visible()


def test_the_switch_keeps_sliders_and_choices_from_page_to_page(page, server):
    visit(page, f"{server}/curves?confidence=0.4&protocol=voc")
    slider(page, "IoU threshold").press("ArrowRight")
    expect(page).to_have_url(re.compile("iou=0.51"))
    page.get_by_role("radio", name="By confidence threshold").click()
    expect(page).to_have_url(re.compile("tab=confidence"))
    settle(page)

    switch_to(page, "中文")
    expect(page.get_by_role("radio", name="按置信度阈值")).to_be_checked()
    expect(page.locator(".boxscore-chart").first).to_contain_text("IoU 0.51")
    page.locator(".st-key-questions a").first.click()
    settle(page)
    expect(slider(page, "交并比阈值")).to_have_value("0.51")
    expect(slider(page, "置信度阈值")).to_have_value("0.4")
    assert "protocol=voc" in page.url
    in_chinese = tile(page, "map").inner_text()

    switch_to(page, "English")
    expect(slider(page, "IoU threshold")).to_have_value("0.51")
    expect(tile(page, "map")).to_have_text(in_chinese)


def test_a_chosen_option_is_shown_in_the_new_language(page, server):
    visit(page, f"{server}/images?show=miss")
    switch_to(page, "中文")
    expect(page.locator(".st-key-show_choice input")).to_have_value("错误类型：完全漏检")


def test_an_upload_survives_the_switch_and_its_report_is_chinese(page, server):
    load_scene(page, server)
    switch_to(page, "中文")
    expect(page.get_by_role("textbox", name="模型名称")).to_have_value("boxes")
    expect(page.locator(".card").first).to_be_visible()
    page.locator(".st-key-questions a").first.click()
    settle(page)
    report = downloaded(page, page.get_by_role("button", name="报告"))
    assert '<html lang="zh">' in report and "· 检测评测报告" in report and "boxes.csv" in report


def test_a_classification_upload_survives_the_switch(page, server):
    visit(page, f"{server}/classification")
    page.get_by_text("Load your own data").click()
    table = {"name": "mine.csv", "mimeType": "text/csv", "buffer": b"label,score\n1,.9\n0,.8\n1,.7\n0,.1\n"}
    page.locator("input[type=file]").set_input_files(table)
    expect(tile(page, "roc_auc")).to_have_text("0.750")
    settle(page)
    switch_to(page, "中文")
    expect(page.get_by_text("共 4 行")).to_be_visible()
    expect(tile(page, "roc_auc")).to_have_text("0.750")


def test_the_uploader_and_its_errors_are_chinese(page, server):
    visit(page, f"{server}/data?lang=zh")
    expect(page.locator(".dropzone").first).to_have_text("选择文件选择文件夹或拖到这里")
    give(page, "upload_truth", {"broken.json": '{"images": ['})
    expect(page.get_by_role("alert").first).to_contain_text(re.compile("不是有效的 JSON.*。请重新导出"))
