"""What every visitor sees first: the sample, or the files named on the command line."""

from __future__ import annotations

from pathlib import Path
from threading import Lock

import sample_data
from dashboard.project import Project, ReadingOptions, load_project
from dashboard.workspace import Workspace

STREET = Path(sample_data.__file__).parent / "street"
SAMPLE_MODELS = ("eager.json", "careful.json", "budget.csv")

_opened: dict[str, Workspace] = {}
_lock = Lock()


def serve_project(project: Project) -> None:
    _opened["served"] = Workspace(project)


def first_workspace() -> Workspace:
    return _opened.get("served") or sample_workspace()


def sample_workspace() -> Workspace:
    """Read and evaluated once, for everyone."""
    with _lock:
        if "sample" not in _opened:
            models = [STREET / name for name in SAMPLE_MODELS]
            options = ReadingOptions(images=STREET / "images")
            _opened["sample"] = Workspace(load_project(STREET / "ground_truth.json", models, options))
        return _opened["sample"]


def is_sample_workspace(workspace: Workspace) -> bool:
    return workspace is _opened.get("sample")
