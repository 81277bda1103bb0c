"""The files of the Marking page. An edit gives a new value, as with a project."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from metrics.project import Upload

Batch = tuple[Upload, ...]
"""Submissions that were added together. A lone zip holds many; otherwise each file is one."""


@dataclass(frozen=True, eq=False)
class Homework:
    truth: tuple[Upload, ...] = ()
    batches: tuple[Batch, ...] = ()
    options: Mapping[str, Any] = field(default_factory=dict)
    """Reading options, which hold for the whole class."""

    def sizes(self) -> Iterator[tuple[int, int]]:
        """The identity and the bytes of each file."""
        side_files = (each for each in self.options.values() if isinstance(each, tuple))
        for files in (self.truth, *self.batches, *side_files):
            yield from ((id(each.data), len(each.data)) for each in files)
