"""Chromium or Chrome without a window, for the commands that write SVG and PDF."""

from __future__ import annotations

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from metrics.core.activity import doing
from metrics.messages import Message

_NAMES = (
    *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge"),
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
)
_FLAGS = (
    *("--headless", "--disable-gpu", "--no-first-run", "--disable-extensions"),
    # It opens our own page alone, and its sandbox does not start as root or in most containers.
    "--no-sandbox",
    # No name resolves, so it reaches no host.
    *("--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server"),
    *("--disable-background-networking", "--disable-component-update"),
)
_SECONDS = 600


class NoBrowser(Exception):
    def __init__(self, problem: Message) -> None:
        super().__init__(str(problem))
        self.problem = problem


def find_browser() -> str:
    names = [chosen] if (chosen := os.environ.get("BOXSCORE_CHROME")) else _NAMES
    if path := next(filter(None, map(shutil.which, names)), None):
        return path
    raise NoBrowser(Message("It takes Chromium or Chrome, and none is on the PATH or at BOXSCORE_CHROME."))


def printed(page: str) -> bytes:
    """An HTML page as PDF."""
    with tempfile.TemporaryDirectory(prefix="boxscore-", ignore_cleanup_errors=True) as folder:
        pdf = Path(folder, "page.pdf")
        _open(
            page, folder, f"--print-to-pdf={pdf}", "--no-pdf-header-footer", "--generate-pdf-document-outline"
        )
        if not pdf.is_file():
            raise failure()
        return pdf.read_bytes()


def after_scripts(page: str) -> str:
    """An HTML page as it is once its scripts have run."""
    with tempfile.TemporaryDirectory(prefix="boxscore-", ignore_cleanup_errors=True) as folder:
        # With a budget, timers run at once until the page is idle.
        return _open(page, folder, "--virtual-time-budget=60000", "--dump-dom").decode(errors="replace")


def failure() -> NoBrowser:
    return NoBrowser(Message("The browser {path} gave no result.", path=find_browser()))


def _open(page: str, folder: str, *flags: str) -> bytes:
    doing(Message("Drawing the pages in a browser"))
    file = Path(folder, "page.html")
    file.write_text(page, encoding="utf-8", errors="replace")
    command = [find_browser(), *_FLAGS, f"--user-data-dir={Path(folder, 'profile')}", *flags, file.as_uri()]
    try:
        return subprocess.run(command, capture_output=True, check=True, timeout=_SECONDS).stdout
    except (OSError, subprocess.SubprocessError) as error:
        raise failure() from error
