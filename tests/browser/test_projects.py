"""Projects that outlast slow uploads, restarts and other visitors."""

import re
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import metrics
from dashboard.state.startup import STREET
from tests.browser.reading import go_to, pick, settle, tile, visit
from tests.browser.test_upload import click, expect_models, give, load_scene
from tests.readers import scene
from tests.servers import BOXSCORE, running
from tests.store.tabs import photos


def start_giving(page, side, file):
    page.locator(f".st-key-upload_{side} input[type=file]").first.set_input_files(STREET / file)


def throttle(page, seconds_for_the_truth):
    speed = (STREET / "ground_truth.json").stat().st_size / seconds_for_the_truth
    conditions = {"offline": False, "latency": 150, "uploadThroughput": speed, "downloadThroughput": -1}
    page.context.new_cdp_session(page).send("Network.emulateNetworkConditions", conditions)


def eager_map():
    return f"{metrics.evaluate(STREET / 'ground_truth.json', STREET / 'eager.json').at(iou=0.5).map:.3f}"


def test_slow_uploads_overlap_and_outlast_their_page(page, server):
    load_scene(page, server)
    click(page, "New project")
    expect_models(page, "eager", "careful", "budget")
    throttle(page, 5)
    start_giving(page, "truth", "ground_truth.json")
    expect(page.locator(".uploads")).to_contain_text("ground_truth.json: Uploading…")
    start_giving(page, "detections", "eager.json")
    page.locator(".st-key-questions a").first.click()
    page.wait_for_function("document.title.startsWith('Overview')")
    expect(page.locator(".uploads")).to_contain_text("eager.json: Uploading…")
    settle(page)
    expect(tile(page, "map")).to_have_text(eager_map())
    go_to(page, "Data")
    expect_models(page, "eager")


def test_a_slow_upload_returns_to_the_project_that_it_was_dropped_on(page, server):
    load_scene(page, server)
    visit(page, f"{server}/data")
    give(page, "upload_truth", [STREET / "ground_truth.json"])
    held = []
    page.route("**/uploads/*", lambda route: held.append(route))
    start_giving(page, "detections", "eager.json")
    click(page, "Projects")
    page.locator("[class*=st-key-listed_]").nth(1).get_by_role("button", name="Open").click()
    expect(tile(page, "map")).to_have_text("0.780")
    held[0].continue_()
    expect_models(page, "eager")
    go_to(page, "Overview")
    expect(tile(page, "map")).to_have_text(eager_map())


def test_work_and_a_file_on_its_way_outlast_a_killed_server(page, tmp_path):
    command = [*BOXSCORE, "serve", "--no-browser", "--store", tmp_path]
    with running(command) as (url, _):
        visit(page, f"{url}/data")
        give(page, "upload_detections", [STREET / "eager.json"])
        throttle(page, 3)
        start_giving(page, "truth", "ground_truth.json")
    expect(page.locator(".uploads")).to_contain_text("Waiting for the server…")
    with running(command, port=urlsplit(url).port):
        settle(page)
        expect_models(page, "eager")
        go_to(page, "Overview")
        expect(tile(page, "map")).to_have_text(eager_map())


def test_the_owner_comes_back_adds_a_model_and_sees_what_changed(page, server, browser):
    load_scene(page, server)
    visit(page, server)
    recent = page.locator(".st-key-recent_projects")
    expect(recent).to_contain_text(re.compile(r"boxes · mAP at IoU 0.5: 0.780\s*\d{4}-\d\d-\d\d"))
    recent.get_by_role("textbox").fill("<b>Doors</b>")
    page.keyboard.press("Enter")
    settle(page)
    visit(page, server)
    expect(recent.get_by_role("textbox")).to_have_value("<b>Doors</b>")
    with browser.new_context() as context:
        visit(other := context.new_page(), server)
        expect(tile(other, "map")).to_be_visible()
        expect(other.locator(".st-key-recent_projects")).to_have_count(0)
    give(page, "recent_projects", scene.MODELS["coco"])
    expect_models(page, "boxes", "coco")
    click(page, "See what changed")
    page.wait_for_function("document.title.startsWith('Compare')")
    settle(page)
    assert "coco" in page.url and page.context.cookies()[0]["value"] not in page.url


def test_a_notebook_s_frame_finds_its_projects_again(browser, server, tmp_path):
    """Jupyter is at localhost, which is another site than 127.0.0.1."""
    (tmp_path / "index.html").write_text(f'<iframe src="{server}/data" width="1200" height="700"></iframe>')
    notebook = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    Thread(target=notebook.serve_forever, daemon=True).start()
    with notebook, browser.new_context() as context:
        load_scene(page := context.new_page(), server)
        page.goto(f"http://localhost:{notebook.server_port}")
        settle(page.frames[1])
        give(page.frames[1], "upload_truth", scene.TRUTHS["coco"])
        page.reload()
        click(page.frames[1], "Projects")
        expect(page.frames[1].get_by_role("textbox", name="Project's name")).to_have_value("coco.json")
        visit(page, f"{server}/projects")
        expect(page.locator("[class*=st-key-listed_]")).to_contain_text("boxes")
        notebook.shutdown()


def test_delete_asks_first_and_ends_every_link(page, server):
    load_scene(page, server)
    first = page.url
    give(page, "upload_detections", scene.MODELS["coco"])
    page.reload()
    click(page, "Projects")
    click(page, "Delete")
    expect(page.get_by_role("alert")).to_contain_text(re.compile("with all 3 versions.*boxes, coco"))
    click(page, "Delete for good")
    expect(page.get_by_text("You have none yet")).to_be_visible()
    visit(page, first)
    expect(page.get_by_text("This link's project is not here")).to_be_visible()


def test_a_receiver_has_no_undo_and_no_list(page, server, browser):
    load_scene(page, server)
    with browser.new_context() as context:
        visit(other := context.new_page(), page.url)
        expect_models(other, "boxes")
        expect(other.get_by_role("button", name="Undo")).to_have_count(0)
        click(other, "Projects")
        expect(other.get_by_text("You have none yet")).to_be_visible()


def test_undo_of_a_renaming_keeps_the_chosen_model(page, server):
    visit(page, server)
    pick(page, "Model", "careful")
    settle(page)
    shown = tile(page, "map").inner_text()
    go_to(page, "Data")
    page.get_by_role("textbox", name="Model's name").nth(1).fill("slow")
    page.keyboard.press("Enter")
    expect_models(page, "eager", "slow", "budget")
    click(page, "Undo")
    expect_models(page, "eager", "careful", "budget")
    go_to(page, "Overview")
    expect(tile(page, "map")).to_have_text(shown)


def test_an_edit_that_is_not_stored_says_so_on_every_page(page, serve):
    with serve("--store-size", "0.001") as url:
        load_scene(page, url)
        give(page, "upload_detections", {"large.json": photos(1, 500_000)["0.jpg"]})
        go_to(page, "Overview")
        expect(page.get_by_text("Your latest changes are not stored")).to_be_in_viewport()
        with page.expect_download() as download:
            click(page, "Download the project")
        assert download.value.path().stat().st_size > 500_000
        click(page, "Discard the changes")
        expect(page.get_by_text("Your latest changes are not stored")).to_have_count(0)


@pytest.mark.parametrize(("status", "button"), [(403, "Close"), (502, "Cancel the upload")])
def test_an_upload_that_a_proxy_stops_does_not_wait_for_ever(page, server, status, button):
    visit(page, f"{server}/data")
    page.route("**/uploads/*", lambda route: route.fulfill(status=status))
    start_giving(page, "truth", "ground_truth.json")
    page.locator(".uploads").get_by_role("button", name=button).click()
    settle(page)
    expect(page.locator(".uploads")).to_be_hidden()
