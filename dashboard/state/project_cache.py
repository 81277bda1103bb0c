"""A project with the evaluations made of it so far."""

from __future__ import annotations

import secrets
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from threading import Event, Lock
from typing import TYPE_CHECKING, Any

from metrics.core.fields import Where
from metrics.detection.evaluation import Evaluation
from metrics.detection.protocols import Protocol
from metrics.detection.subsets.images import narrowed
from metrics.project.project import Project

if TYPE_CHECKING:
    from dashboard.output.photos import Photo

CACHE_BYTES = 256 << 20
"""What a cache keeps beyond the evaluations that one page needs at once."""
PHOTO_BYTES = 96 << 20
REMEMBERED_JOBS = 16

_background = ThreadPoolExecutor(max_workers=2, thread_name_prefix="boxscore")


class Cancelled(Exception):
    """Nobody waits for this job any longer."""


@dataclass
class Job:
    """Long work that runs beside the page."""

    future: Future[Any] = field(default_factory=Future)
    progress: float = 0.0
    waiting: set[Hashable] = field(default_factory=set)
    cancelled: Event = field(default_factory=Event)

    def report(self, progress: float) -> None:
        if self.cancelled.is_set():
            raise Cancelled
        self.progress = progress


class ProjectCache:
    """The sample's is shared by all visitors. An upload's belongs to one session and ends with it."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.secret = secrets.token_hex(16)
        """Names these data where a browser asks for more of them."""
        self._evaluations: dict[Hashable, Evaluation] = {}
        self._jobs: dict[Hashable, Job] = {}
        self._photos: dict[str, Photo] = {}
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
            self._trim()
        return found

    def photo(self, image: str) -> Photo | None:
        """Decoded when first shown, and kept while a slider moves over the same page."""
        from dashboard.output.photos import open_photo

        with self._lock:
            photo = self._photos.pop(image, None)
        photo = photo or open_photo(self.project.photo(image))
        if photo:
            with self._lock:
                self._photos[image] = photo
                while sum(each.nbytes for each in self._photos.values()) > PHOTO_BYTES:
                    del self._photos[next(iter(self._photos))]
        return photo

    def job(self, key: Hashable, work: Callable[[Callable[[float], None]], Any], visitor: Hashable) -> Job:
        """Start or find the job for `key`. The job that this visitor waited for before is given up."""
        with self._lock:
            for other_key, other in list(self._jobs.items()):
                if other_key != key:
                    other.waiting.discard(visitor)
                    is_wanted = other.future.done() or other.waiting
                    if not is_wanted or (other.future.done() and len(self._jobs) > REMEMBERED_JOBS):
                        other.cancelled.set()
                        other.future.cancel()
                        del self._jobs[other_key]
            if key not in self._jobs:
                job = self._jobs[key] = Job()
                job.future = _background.submit(work, job.report)
            if not self._jobs[key].future.done():
                self._jobs[key].waiting.add(visitor)
            return self._jobs[key]

    def _remember(self, key: Hashable, make: Callable[[], Evaluation]) -> Evaluation:
        self._evaluations[key] = self._evaluations.pop(key) if key in self._evaluations else make()
        return self._evaluations[key]

    def _trim(self) -> None:
        needed_at_once = 2 * len(self.project.models)
        spare = list(self._evaluations)[:-needed_at_once]
        total = sum(self._evaluations[key].nbytes for key in spare)
        while total > CACHE_BYTES and spare:
            total -= self._evaluations.pop(spare.pop(0)).nbytes
