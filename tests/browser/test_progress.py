"""The controls stay sound while a progress bar asks for news."""

import sys

from playwright.sync_api import expect
from streamlit.proto.BackMsg_pb2 import BackMsg

from tests.browser.reading import settle, visit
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
