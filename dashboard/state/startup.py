"""What every visitor sees first: the sample, or the files named on the command line."""

from __future__ import annotations

from pathlib import Path
from threading import Lock

import sample_data
from dashboard.state.project_cache import ProjectCache
from metrics.project import ReadingOptions
from metrics.project.loader import load_project
from metrics.project.project import Project

STREET = Path(sample_data.__file__).parent / "street"
SAMPLE_MODELS = ("eager.json", "careful.json", "budget.csv")

_opened: dict[str, ProjectCache] = {}
_lock = Lock()


def serve_project(project: Project) -> None:
    _opened["served"] = ProjectCache(project)


def first_cache() -> ProjectCache:
    return _opened.get("served") or sample_cache()


def sample_cache() -> ProjectCache:
    """Read and evaluated once, for everyone."""
    with _lock:
        if "sample" not in _opened:
            models = [STREET / name for name in SAMPLE_MODELS]
            options = ReadingOptions(images=STREET / "images")
            _opened["sample"] = ProjectCache(load_project(STREET / "ground_truth.json", models, options))
        return _opened["sample"]


def is_sample_cache(cache: ProjectCache) -> bool:
    return cache is _opened.get("sample")
