"""A project with the evaluations made of it so far."""

from __future__ import annotations

import secrets
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from threading import Event, Lock
from typing import TYPE_CHECKING, Any

from cachetools import LRUCache, cached

from metrics.core.activity import Cancelled
from metrics.core.fields import Where
from metrics.detection.evaluation import Evaluation
from metrics.detection.protocols import Protocol
from metrics.detection.subsets.images import narrowed
from metrics.tasks.detection.project import Project

if TYPE_CHECKING:
    from dashboard.output.photos import Photo

CACHE_BYTES = 256 << 20
"""For evaluations. The ones that a page needs at once are kept even if they take more."""
PHOTO_BYTES = 96 << 20
REMEMBERED_JOBS = 16

_background = ThreadPoolExecutor(max_workers=2, thread_name_prefix="boxscore")


@dataclass
class Job:
    """Long work that runs beside the page."""

    future: Future[Any] = field(default_factory=Future)
    progress: float = 0.0
    waiting: set[Hashable] = field(default_factory=set)
    cancelled: Event = field(default_factory=Event)
    so_far: Any = None
    """What is ready of the result, where the work says."""

    def report(self, progress: float, so_far: Any = None) -> None:
        if self.cancelled.is_set():
            raise Cancelled
        self.progress, self.so_far = progress, self.so_far if so_far is None else so_far


class ProjectCache:
    """The sample's is shared by all visitors. An upload's belongs to one session and ends with it."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.secret = secrets.token_hex(16)
        """Names these data where a browser asks for more of them."""
        photos: LRUCache[Any, Any] = LRUCache(PHOTO_BYTES, lambda photo: photo.nbytes if photo else 1000)
        self.photo = cached(photos, lock=Lock())(partial(_open_photo, project))
        """Gives an image's photo, which is kept while a slider moves over the same page."""
        # A page needs up to three for each model: all classes, the filter's, and one class.
        largest = CACHE_BYTES // (3 * len(project.models))
        self._evaluations: LRUCache[Hashable, Evaluation] = LRUCache(
            CACHE_BYTES, lambda evaluation: min(evaluation.nbytes, largest)
        )
        self._running: dict[Hashable, Job] = {}
        self._finished: LRUCache[Hashable, Job] = LRUCache(REMEMBERED_JOBS)
        self._lock = Lock()

    def evaluation(
        self, model: str, protocol: Protocol, classes: Sequence[str] = (), where: Where = ()
    ) -> Evaluation:
        """Of the given classes and slice, or of all where there are none."""
        dataset = self.project.models[model]
        with self._lock:
            whole = found = self._remember(
                (model, protocol, where), lambda: Evaluation(narrowed(dataset, where), protocol)
            )
            if classes:
                known = set(classes).intersection(dataset.classes)
                found = self._remember(
                    (model, protocol, where, frozenset(classes)), lambda: whole.only(known)
                )
        return found

    def job(self, key: Hashable, work: Callable[[Callable[..., None]], Any], visitor: Hashable) -> Job:
        """Start or find the job for `key`. The job that this visitor waited for before is given up."""
        with self._lock:
            for other_key, other in list(self._running.items()):
                other.waiting.discard(visitor)
                if other.future.done():
                    self._finished[other_key] = self._running.pop(other_key)
                elif other_key != key and not other.waiting:
                    other.cancelled.set()
                    self._running.pop(other_key).future.cancel()
            if key in self._finished:
                return self._finished[key]
            if key not in self._running:
                job = self._running[key] = Job()
                job.future = _background.submit(work, job.report)
            self._running[key].waiting.add(visitor)
            return self._running[key]

    def _remember(self, key: Hashable, make: Callable[[], Evaluation]) -> Evaluation:
        # An evaluation grows as it is used, so it is put back to be measured again.
        found = self._evaluations[key] = self._evaluations.pop(key) if key in self._evaluations else make()
        return found


def _open_photo(project: Project, image: str) -> Photo | None:
    from dashboard.output.photos import open_photo  # Commands need not wait for Pillow.

    return open_photo(project.photo(image))
