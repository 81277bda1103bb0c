"""The controls stay sound while a progress bar asks for news."""

import sys

from playwright.sync_api import expect
from streamlit.proto.BackMsg_pb2 import BackMsg

from tests.browser.reading import go_to, settle, visit
from tests.browser.test_upload import expect_models, load_scene
from tests.readers import scene
from tests.servers import running

ALWAYS_A_BAR = """
import dashboard.widgets.progress as progress
progress.WORTH_WAITING_SECONDS = 0
from dashboard.cli import main; main()
"""


def test_a_tick_that_crosses_a_click_does_not_undo_it(page):
    ticks = []

    def send_a_tick_behind_the_next_click(socket):
        server = socket.connect_to_server()

        def forward(message):
            if BackMsg.FromString(message).rerun_script.is_auto_rerun:
                ticks[:] = [message]
                return
            server.send(message)
            if ticks:
                server.send(ticks.pop())

        socket.on_message(forward)

    page.route_web_socket("**/stream", send_a_tick_behind_the_next_click)
    with running([sys.executable, "-c", ALWAYS_A_BAR, "serve", "--no-browser"]) as (url, _):
        visit(page, f"{url}/compare?lang=en")
        while not ticks:
            expect(page.get_by_test_id("stProgress")).to_be_visible()
        page.get_by_role("radio", name="What changed").click()
        expect(page.locator(".st-key-see_fixed")).to_be_visible()
        settle(page)
        assert page.url == f"{url}/compare?lang=en&tab=changes"

        # Ticks that cross nothing still end the wait.
        with page.context.new_page() as other:
            other.goto(f"{url}/compare?metric=f1")
            expect(other.locator(".st-key-verdict")).to_contain_text("Choose")


READS_SLOWLY = """
import time
from metrics.readers.files import file

def doing(what, say=file.doing):
    for _ in range(6000 if "endless" in str(what) else 20 if "slow" in str(what) else 1):
        say(what)
        time.sleep(0.1 * ("endless" in str(what) or "slow" in str(what)))

file.doing = doing
from dashboard.cli import main; main()
"""


def test_a_long_reading_is_shown_outlasts_a_click_and_can_be_stopped(page):
    (content,) = scene.uploads(scene.MODELS["table"])

    def drop(name):
        uploader = page.locator(".st-key-upload_detections input[type=file]:not([webkitdirectory])").first
        uploader.set_input_files([{"name": name, "mimeType": "text/plain", "buffer": content.data}])
        expect(page.locator(".st-key-long_work")).to_contain_text(f"Reading {name}")

    with running([sys.executable, "-c", READS_SLOWLY, "serve", "--no-browser"]) as (url, _):
        load_scene(page, url)
        drop("endless.csv")
        page.get_by_role("button", name="Stop").click()
        expect(page.get_by_role("alert").first).to_contain_text("You stopped the reading.")
        expect_models(page, "boxes")
        expect(page.locator(".st-key-long_work")).to_have_count(0)

        drop("slow.csv")
        page.get_by_role("link", name="How good is it?").click()
        expect(page.locator(".gtitle").first).to_be_visible()
        go_to(page, "Data")
        expect_models(page, "boxes", "slow")
