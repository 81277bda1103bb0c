"""What every visitor sees first: the sample, or the files named on the command line."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from threading import RLock
from weakref import WeakValueDictionary

import sample_data
from dashboard.state.project_cache import ProjectCache
from metrics.project import ReadingOptions
from metrics.project.drafts.detection import DetectionDraft
from metrics.project.loader import load_project
from metrics.project.project import Project
from metrics.project.work import Work

STREET = Path(sample_data.__file__).parent / "street"
SAMPLE_MODELS = ("eager.json", "careful.json", "budget.csv")

_served = {"work": Work()}
_lasting: dict[str, ProjectCache] = {}
_caches: WeakValueDictionary[int, ProjectCache] = WeakValueDictionary()
_lock = RLock()


def serve_work(work: Work) -> None:
    _served["work"] = work
    if "detection" in work.drafts and (project := work.drafts["detection"].scored.result):
        _lasting["served"] = cache_of(project)


def first_work() -> Work:
    return _served["work"]


def cache_of(project: Project) -> ProjectCache:
    """One for all who look at the project, for as long as any of them does."""
    with _lock:
        return _caches.get(id(project)) or _caches.setdefault(id(project), ProjectCache(project))


def sample_cache() -> ProjectCache:
    """Read and evaluated once, for everyone."""
    with _lock:
        if "sample" not in _lasting:
            models = [STREET / name for name in SAMPLE_MODELS]
            options = ReadingOptions(images=STREET / "images")
            _lasting["sample"] = cache_of(load_project(STREET / "ground_truth.json", models, options))
        return _lasting["sample"]


@cache
def sample_draft() -> DetectionDraft:
    return DetectionDraft.of(sample_cache().project, is_sample=True)
