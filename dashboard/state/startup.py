"""What every visitor sees first: the sample, or the files named on the command line."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from threading import RLock
from typing import NamedTuple
from weakref import WeakValueDictionary

import sample_data
from dashboard.i18n.language import later
from dashboard.state.project_cache import ProjectCache
from metrics.project import ReadingOptions
from metrics.project.drafts.detection import DetectionDraft
from metrics.project.loader import load_project
from metrics.project.project import Project
from metrics.project.work import Work

FOLDER = Path(sample_data.__file__).parent
STREET = FOLDER / "street"
SAMPLE_MODELS = ("eager.json", "careful.json", "budget.csv")


class Sample(NamedTuple):
    """Paths are within `sample_data`. The photos are in `images`, beside the truth."""

    label: str
    """What it shows, in a word or two."""
    title: str
    truth: str
    models: tuple[str, ...]


SAMPLES = {
    "street": Sample(
        later("Upright boxes"),
        later("Synthetic street sample"),
        "street/ground_truth.json",
        tuple(f"street/{name}" for name in SAMPLE_MODELS),
    ),
    "masks": Sample(
        later("Masks"),
        later("Synthetic garden sample"),
        "masks/ground_truth.json",
        ("masks/coarse.json", "masks/fine.json"),
    ),
    "rotated": Sample(
        later("Rotated"),
        later("Synthetic harbour sample"),
        "rotated/labelTxt",
        ("rotated/askew", "rotated/steady"),
    ),
    "keypoints": Sample(
        later("Keypoints"),
        later("Synthetic pose sample"),
        "keypoints/ground_truth.json",
        ("keypoints/mirrored.json", "keypoints/sharp.json"),
    ),
    "labels": Sample(
        later("Label errors"),
        later("Synthetic street sample, with planted label errors"),
        "street/flawed_truth.json",
        tuple(f"street/{name}" for name in SAMPLE_MODELS),
    ),
}
"""By the URL's `sample`."""
FIRST_SAMPLE = next(iter(SAMPLES))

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


def sample_cache(name: str = FIRST_SAMPLE) -> ProjectCache:
    """Read and evaluated once, for everyone."""
    with _lock:
        if name not in _lasting:
            truth, models = FOLDER / SAMPLES[name].truth, [FOLDER / each for each in SAMPLES[name].models]
            _lasting[name] = cache_of(
                load_project(truth, models, ReadingOptions(images=truth.parent / "images"))
            )
        return _lasting[name]


@cache
def sample_draft(name: str = FIRST_SAMPLE) -> DetectionDraft:
    return DetectionDraft.of(sample_cache(name).project, is_sample=True)
