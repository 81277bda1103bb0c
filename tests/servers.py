"""Start a dashboard and a browser on this machine."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BOXSCORE = (sys.executable, "-c", "from dashboard.cli import main; main()")
_BROWSERS = ("chromium", "chromium-browser", "google-chrome")
_QUIET = ("--disable-background-networking", "--disable-component-update", "--no-proxy-server")


def chromium_path():
    return next(filter(None, map(shutil.which, _BROWSERS)), None)


def launch_chromium(playwright, *flags):
    return playwright.chromium.launch(executable_path=chromium_path(), args=[*_QUIET, *flags])


def firefox_path():
    return next(filter(None, map(shutil.which, ("firefox-esr", "firefox"))), None)


def launch_firefox(playwright):
    """The stock build, by WebDriver BiDi. It looks up no name, so it reaches none of Mozilla's services."""
    quiet = {"network.dns.disabled": True, "network.proxy.type": 0}
    return playwright.firefox.launch(
        channel="moz-firefox", executable_path=firefox_path(), firefox_user_prefs=quiet
    )


def free_port(wanted=0):
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        probe.bind(("127.0.0.1", wanted))
        return probe.getsockname()[1]


@contextmanager
def running(command, *, port_flag="--port", cwd=ROOT, port=0):
    """Run a Streamlit server on a free port, and give its URL and process. It must log no traceback.

    Unless the command names a store, it has one of its own, which ends with it.
    """
    port = free_port(port)
    url = f"http://127.0.0.1:{port}"
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "log.txt")
        with log.open("w") as output:
            arguments = [*map(str, command), f"{port_flag}={port}"]
            environment = os.environ | {"BOXSCORE_STORE": str(Path(folder, "store"))}
            process = subprocess.Popen(arguments, cwd=cwd, env=environment, stdout=output, stderr=output)
        try:
            _wait_until_healthy(url, process, log)
            yield url, process
        finally:
            process.kill()
            process.wait()
        assert "Traceback" not in log.read_text(), log.read_text()


def _wait_until_healthy(url, process, log):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for _ in range(1200):
        assert process.poll() is None, log.read_text()
        try:
            direct.open(f"{url}/_stcore/health").close()
            return
        except OSError:
            time.sleep(0.1)
    raise AssertionError(f"The server did not start.\n{log.read_text()}")
