"""The names and SHA-256 digests of a draft's files. Values in memory have none."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from typing import Any

from metrics.project.draft import Draft
from metrics.project.entry import Entry
from metrics.project.naming import short_name
from metrics.readers.files.sources import Upload


def input_digests(draft: Draft[Any], models: Sequence[str]) -> list[tuple[str, str]]:
    """Of the truth and these models."""
    return [
        (short_name(entry.name if len(entry.digests) == 1 else path), digest)
        for entry in _scored(draft)
        if entry.role == "truth" or not set(entry.models).isdisjoint(models)
        for path, digest in entry.digests.items()
    ]


def option_digests(draft: Draft[Any]) -> list[tuple[str, str]]:
    """Of the files that options name, such as a table of true labels."""
    return [
        (short_name(file.name), hashlib.sha256(file.data).hexdigest())
        for entry in _scored(draft)
        for file in entry.options.values()
        if isinstance(file, Upload)
    ]


def _scored(draft: Draft[Any]) -> list[Entry]:
    return [each for each in draft.in_use if each not in draft.scored.waiting]
