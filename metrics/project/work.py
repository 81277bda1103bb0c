"""Everything that a user has brought, for all three tasks."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, is_dataclass, replace
from typing import Any

import numpy as np

from metrics.classification.data import Predictions
from metrics.detection.audit.decisions import Decision
from metrics.messages import InputError, Message
from metrics.project.drafts.detection import DetectionDraft
from metrics.project.drafts.draft import Draft
from metrics.project.drafts.tables import ClassificationDraft, RetrievalDraft
from metrics.readers.detection.parts.annotations import Annotations
from metrics.readers.files.file import File
from metrics.retrieval.data import Qrels, Run

DRAFTS: dict[str, type[Draft[Any]]] = {
    "detection": DetectionDraft,
    "classification": ClassificationDraft,
    "retrieval": RetrievalDraft,
}
Content = Annotations | Predictions | Qrels | Run


@dataclass(frozen=True, eq=False)
class Work:
    drafts: Mapping[str, Draft[Any]] = field(default_factory=dict)
    """By task. A task that has none shows its sample."""
    views: Mapping[str, Mapping[str, str | list[str]]] = field(default_factory=dict)
    """By task, the URL's parameters."""
    decisions: tuple[Decision, ...] = ()
    """About the detection truth's labels, oldest first."""

    def with_draft(self, task: str, draft: Draft[Any] | None) -> Work:
        """Decisions end with the truth that they are about."""
        drafts = {name: each for name, each in {**self.drafts, task: draft}.items() if each is not None}
        before, after = (getattr(each.get("detection"), "truth", None) for each in (self.drafts, drafts))
        digests = {each.found[""].origin.sha256 for each in (before, after) if each and each.found}
        return replace(self, drafts=drafts, decisions=self.decisions if after and len(digests) < 2 else ())

    def draft_of(self, task: str, file: str) -> Any:
        """What a command scores: the models that were scored when the project was saved."""
        if task not in self.drafts:
            raise InputError(
                Message("The project holds no data for this task."),
                Message("It holds: {tasks}.", tasks=", ".join(self.drafts)),
                file=file,
            )
        draft = self.drafts[task]
        is_scored = any(entry.was_scored for entry in draft.entries)
        return replace(
            draft, entries=tuple(each for each in draft.entries if each.was_scored or not is_scored)
        )

    def sizes(self) -> Iterator[tuple[int, int]]:
        """The identity and the bytes of each thing that is held, since edits share most of them.

        What was read counts twice, for its joined copy.
        """
        for entry in (entry for draft in self.drafts.values() for entry in draft.entries):
            yield from ((id(each.data), len(each.data)) for each in entry.uploads)
            yield from (
                (id(each), 2 * _bytes_of(each)) for each in entry.found.values() if not entry.is_sample
            )


def _bytes_of(value: Any) -> int:
    """Roughly: a Python object is taken as 100 bytes."""
    if isinstance(value, np.ndarray):
        return value.size * (100 if value.dtype == object else value.itemsize)
    if isinstance(value, File):
        return value.size
    if is_dataclass(value):
        return sum(map(_bytes_of, vars(value).values()))
    if isinstance(value, Mapping | list | tuple) and value:
        items = list(value.values()) if isinstance(value, Mapping) else value
        sample = items[:: len(items) // 20 + 1]
        return len(items) * sum(map(_bytes_of, sample)) // len(sample)
    return 100
