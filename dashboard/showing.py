"""The dashboard on a result from Python, served by a process of its own."""

from __future__ import annotations

import atexit
import os
import socket
import subprocess
import sys
import tempfile
import threading
import time
import webbrowser
from contextlib import suppress
from html import escape
from pathlib import Path
from typing import Self

from dashboard.cli.serve import LOOPBACK
from dashboard.task_pages import pages_of
from metrics.project.saved.file import project_bytes
from metrics.project.task import TASKS
from metrics.project.work import Work

_START_SECONDS = 120


class Dashboard:
    """A running dashboard. `stop()` ends it, and so does leaving a `with` block or ending Python."""

    def __init__(self, work: Work, page: str, port: int | None, height: int) -> None:
        self._folder, self._height = tempfile.TemporaryDirectory(prefix="boxscore-"), height
        project, log = (Path(self._folder.name, name) for name in ("result.boxscore", "log.txt"))
        project.write_bytes(project_bytes(work, photos=True))
        port = _free_port(port)
        self.url = f"http://{LOOPBACK}:{port}/{page}"
        # -P keeps a `metrics.py` in the working folder from being found.
        command = [
            sys.executable,
            "-P",
            "-m",
            __name__,
            str(os.getpid()),
            "serve",
            str(project),
            f"--port={port}",
            "--no-browser",
        ]
        with log.open("wb") as output:
            self._server = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
            )
        if not self._answers(port):
            said = log.read_text(encoding="utf-8", errors="replace")
            self.stop()
            raise RuntimeError(f"The dashboard did not start.\n{said}")

    def __repr__(self) -> str:
        return f"<Dashboard: {self.url if self.is_running else 'stopped'}>"

    def _repr_html_(self) -> str:
        url = escape(self.url)
        frame = f'<iframe src="{url}" width="100%" height="{self._height}" style="border:0"></iframe>'
        return f'<a href="{url}" target="_blank">Boxscore ↗</a>{frame}'

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.stop()

    @property
    def is_running(self) -> bool:
        return self._server.poll() is None

    def wait(self) -> None:
        """Serve until Ctrl+C."""
        if self.is_running:
            print(f"Boxscore is at {self.url}\nPress Ctrl+C to stop it.", flush=True)
            with suppress(KeyboardInterrupt):
                self._server.wait()
        self.stop()

    def stop(self) -> None:
        if self.is_running:
            self._server.kill()
            self._server.wait()
        self._folder.cleanup()

    def _answers(self, port: int) -> bool:
        deadline = time.monotonic() + _START_SECONDS
        while self.is_running and time.monotonic() < deadline:
            with suppress(OSError), socket.create_connection((LOOPBACK, port), timeout=1):
                return True
            time.sleep(0.1)
        return False


def show(
    result: object,
    *,
    port: int | None = None,
    browser: bool = True,
    height: int = 800,
) -> Dashboard:
    """Open the dashboard on a result, with its protocol, thresholds, classes and slice.

    Parameters
    ----------
    result : an operating point, a result, a comparison, or results of one truth by name
        Or what `evaluate_classifiers` or `evaluate_runs` gave.
    port : int, optional
        A free one by default. It listens on this machine alone.
    browser : bool
        Whether to display it: inline in a notebook, and otherwise in the browser. A script that has
        displayed it waits at its end for Ctrl+C, unless the dashboard has been stopped.
    height : int
        Of the frame in a notebook, in pixels.

    Returns
    -------
    Dashboard
        With `url`, `wait()` and `stop()`.

    Examples
    --------
    >>> import dashboard, metrics
    >>> result = metrics.evaluate("sample_data/street/ground_truth.json", "sample_data/street/eager.json")
    >>> with dashboard.show(result, browser=False) as shown:
    ...     shown.is_running
    True
    """
    shown = Dashboard(*_work_and_page(result), port, height)
    atexit.register(shown.stop)
    if browser and "ipykernel" in sys.modules:
        sys.modules["IPython.display"].display({"text/html": shown._repr_html_()}, raw=True)
        # Or else it would appear twice, where the call ends a cell.
        vars(shown)["_ipython_display_"] = lambda: print(shown)
    elif browser:
        webbrowser.open(shown.url)
        if not (hasattr(sys, "ps1") or sys.flags.interactive):
            atexit.register(shown.wait)
    return shown


def _work_and_page(result: object) -> tuple[Work, str]:
    for task in TASKS:
        if shown := pages_of(task).shown(result):
            return shown
    raise TypeError(
        f"A {type(result).__name__} cannot be shown. Give a result, or detectors' results by name."
    )


def _free_port(wanted: int | None) -> int:
    with socket.create_server((LOOPBACK, wanted or 0)) as probe:
        return int(probe.getsockname()[1])


def _end_with(parent: int) -> None:
    """So a killed notebook leaves no server behind. Waiting on a pipe instead can hang imports on Windows."""
    import psutil

    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    os._exit(0)


if __name__ == "__main__":
    from dashboard.cli import main

    threading.Thread(target=_end_with, args=[int(sys.argv[1])], daemon=True).start()
    main(sys.argv[2:])
