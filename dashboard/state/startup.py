"""What every visitor sees first: the sample, or the files named on the command line."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from threading import RLock
from typing import Any
from weakref import WeakValueDictionary

import sample_data
from dashboard.state.project_cache import ProjectCache
from dashboard.task_pages import pages_of
from metrics.core.zips import zipped
from metrics.options import Options
from metrics.project.draft import Draft
from metrics.project.loader import load
from metrics.project.work import Work
from metrics.tasks.detection.project import Project

FOLDER = Path(sample_data.__file__).parent
STREET = FOLDER / "street"

_samples: dict[tuple[str, str], Draft[Any]] = {}
_served = {"work": Work()}
_lasting: dict[str, ProjectCache] = {}
_caches: WeakValueDictionary[int, ProjectCache] = WeakValueDictionary()
_lock = RLock()


def serve_work(work: Work) -> None:
    _served["work"] = work
    if project := work.joined("detection"):
        _lasting["served"] = cache_of(project)


def first_work() -> Work:
    return _served["work"]


def cache_of(project: Project) -> ProjectCache:
    """One for all who look at the project, for as long as any of them does."""
    with _lock:
        return _caches.get(id(project)) or _caches.setdefault(id(project), ProjectCache(project))


def cache_named(secret: str) -> ProjectCache | None:
    with _lock:
        return next((each for each in _caches.values() if each.secret == secret), None)


def sample_draft(task: str = "detection", name: str = "") -> Draft[Any]:
    """Read once, for everyone. An unknown name gives the task's first sample."""
    samples = pages_of(task).samples
    name = name if name in samples else next(iter(samples))
    with _lock:
        if (task, name) not in _samples:
            first, *rest = (FOLDER / each for each in samples[name].files)
            images, costs = (each and FOLDER / each for each in (samples[name].images, samples[name].costs))
            draft = load(task, first, rest, Options(images=images, costs=costs)).drafts[task]
            _samples[task, name] = replace(draft, is_sample=True).settled_as(draft.scored)
            if isinstance(project := draft.scored.result, Project):
                _lasting[name] = cache_of(project)
        return _samples[task, name]


def sample_files() -> dict[str, Path]:
    """By their paths in the manual. The scripts that made them are left out."""
    found = (path for path in sorted(FOLDER.glob("*/**/*")) if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(FOLDER.parent).as_posix(): path for path in found}


def zipped_samples() -> bytes:
    return zipped({name: path.read_bytes() for name, path in sample_files().items()})


def sample_cache(name: str = "") -> ProjectCache:
    project: Any = sample_draft("detection", name).scored.result
    return cache_of(project)
