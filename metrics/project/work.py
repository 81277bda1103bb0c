"""Everything that a user has brought, for all tasks."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, is_dataclass, replace
from typing import Any

import numpy as np

from metrics.detection.audit.decisions import Decision
from metrics.project.draft import Draft
from metrics.project.entry import Entry
from metrics.project.task import SavedView
from metrics.readers.files.file import File
from metrics.readers.files.sources import Upload


@dataclass(frozen=True, eq=False)
class Work:
    drafts: Mapping[str, Draft[Any]] = field(default_factory=dict)
    """By task. A task that has none shows its sample."""
    views: Mapping[str, SavedView] = field(default_factory=dict)
    """By task, the URL's parameters."""
    reviews: Mapping[str, tuple[Decision, ...]] = field(default_factory=dict)
    """The decisions about each detection truth's labels, oldest first, by the truth's digest."""
    has_saved_photos: bool = False
    """It was opened from a file that holds photos."""

    def with_draft(self, task: str, draft: Draft[Any] | None) -> Work:
        drafts = {name: each for name, each in {**self.drafts, task: draft}.items() if each is not None}
        return replace(self, drafts=drafts)

    def joined(self, task: str) -> Any:
        """The task's project, or None while nothing can be scored."""
        return self.drafts[task].scored.result if task in self.drafts else None

    @property
    def decisions(self) -> tuple[Decision, ...]:
        """Those about the truth that is in use. They belong to it, and return with it."""
        draft = self.drafts.get("detection")
        return self.reviews.get(digest_of(draft.truth), ()) if draft and draft.truth else ()

    def with_decisions(self, decisions: tuple[Decision, ...], truth: Entry | None = None) -> Work:
        """By default, about the truth that is in use."""
        truth = truth or self.drafts["detection"].truth
        assert truth
        return replace(self, reviews={**self.reviews, digest_of(truth): decisions})

    def held_reviews(self) -> dict[str, tuple[Decision, ...]]:
        """Without those of a truth that has been removed."""
        truths = self.drafts["detection"].with_role("truth") if "detection" in self.drafts else []
        held = {digest_of(each) for each in truths if each.found}
        return {digest: each for digest, each in self.reviews.items() if each and digest in held}

    @property
    def size(self) -> int:
        """Roughly, in memory. What was read counts twice, for its joined copy."""
        entries = [entry for draft in self.drafts.values() if not draft.is_sample for entry in draft.entries]
        return sum(_bytes_of(each.files) + 2 * _bytes_of(each.found) for each in entries)


def digest_of(truth: Entry) -> str:
    return str(truth.found[""].origin.sha256)


def _bytes_of(value: Any) -> int:
    """Roughly: a Python object is taken as 100 bytes."""
    if isinstance(value, np.ndarray):
        return value.size * (100 if value.dtype == object else value.itemsize)
    if isinstance(value, File | Upload):
        return value.size if isinstance(value, File) else len(value.data)
    if is_dataclass(value):
        return sum(map(_bytes_of, vars(value).values()))
    if isinstance(value, Mapping | list | tuple) and value:
        items = list(value.values()) if isinstance(value, Mapping) else value
        sample = items[:: len(items) // 20 + 1]
        return len(items) * sum(map(_bytes_of, sample)) // len(sample)
    return 100
