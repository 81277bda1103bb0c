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
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from html import escape
from pathlib import Path
from typing import Self
from urllib.parse import urlencode

from dashboard.cli.serve import LOOPBACK
from dashboard.state.project_cache import ProjectCache
from dashboard.state.view import View
from metrics.classification.evaluation import ClassificationResult
from metrics.core.fields import where_text
from metrics.detection.comparison.models import Comparison
from metrics.detection.evaluation import Evaluation
from metrics.detection.operating_point import OperatingPoint
from metrics.project.drafts.detection import DetectionDraft
from metrics.project.drafts.tables import ClassificationDraft, RetrievalDraft
from metrics.project.project import Project, assemble
from metrics.project.saved.file import project_bytes
from metrics.project.work import Work
from metrics.retrieval.evaluation import RetrievalResult

Detectors = OperatingPoint | Evaluation | Comparison | Mapping[str, Evaluation]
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
            "serve",
            str(project),
            f"--port={port}",
            "--no-browser",
        ]
        with log.open("wb") as output:
            self._server = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=output, stderr=output, start_new_session=True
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
            self._server.communicate()
        self._folder.cleanup()

    def _answers(self, port: int) -> bool:
        deadline = time.monotonic() + _START_SECONDS
        while self.is_running and time.monotonic() < deadline:
            with suppress(OSError), socket.create_connection((LOOPBACK, port), timeout=1):
                return True
            time.sleep(0.1)
        return False


def show(
    result: Detectors | ClassificationResult | RetrievalResult,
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
    if isinstance(result, ClassificationResult):
        name = where_text(result.conditions) or "predictions"
        tables = ClassificationDraft.of([model.predictions for model in result.models], name)
        return Work({"classification": tables}), "classification"
    if isinstance(result, RetrievalResult):
        runs = RetrievalDraft.of(*result.inputs, "judgements")
        # The page offers the grades that occur. The next one up makes the same documents relevant.
        levels = [each for each in result.inputs[0].levels if each >= result.topics.relevance_level]
        return Work({"retrieval": runs}), f"retrieval?level={levels[0]:g}" if levels else "retrieval"
    models = _results_in(result)
    name, first = next(iter(models.items()))
    point, project = result if isinstance(result, OperatingPoint) else first.at(), _project_of(models)
    classes = () if first.selected.all() else tuple(first.classes)
    settings = name, first.protocol, point.iou, point.confidence, classes
    query = View(ProjectCache(project), *settings, where=first.provenance.where).to_query()
    page = "?" + urlencode({key: value for key, value in query.items() if value}, doseq=True)
    return Work({"detection": DetectionDraft.of(project)}), page


def _results_in(result: object) -> Mapping[str, Evaluation]:
    result = result.evaluation if isinstance(result, OperatingPoint) else result
    if isinstance(result, Evaluation):
        return {result.provenance.model: result}
    models = result.models if isinstance(result, Comparison) else result
    if not (
        isinstance(models, Mapping) and models and all(isinstance(m, Evaluation) for m in models.values())
    ):
        raise TypeError(
            f"A {type(result).__name__} cannot be shown. Give a result, or detectors' results by name."
        )
    return models


def _project_of(models: Mapping[str, Evaluation]) -> Project:
    origins = {str(name): each.provenance for name, each in models.items()}
    project: Project = next(iter(origins.values())).project
    if all(each.project is project for each in origins.values()) and [*origins] == [*project.models]:
        return project
    detections = {name: each.project.detections[each.model] for name, each in origins.items()}
    return replace(assemble(project.truth, detections, project.options), photo_files=project.photo_files)


def _free_port(wanted: int | None) -> int:
    with socket.create_server((LOOPBACK, wanted or 0)) as probe:
        return int(probe.getsockname()[1])


def _end_with_parent() -> None:
    """Its input closes however the parent ends, so a killed notebook leaves no server behind."""
    os.read(0, 1)
    os._exit(0)


if __name__ == "__main__":
    from dashboard.cli import main

    threading.Thread(target=_end_with_parent, daemon=True).start()
    main()
