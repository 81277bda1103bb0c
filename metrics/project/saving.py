"""Making a saved project of files, or adding models to one."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from metrics.project.drafts.detection import DetectionDraft
from metrics.project.loader import load_project, opened_if_project
from metrics.project.project import Project
from metrics.project.saved.file import project_bytes
from metrics.project.work import Work
from metrics.project.writing import write_whole
from metrics.readers.detection.parts.options import ReadingOptions


def save_detection(
    path: str | os.PathLike[str],
    truth: Any,
    detections: Sequence[Any] | Mapping[str, Any],
    options: ReadingOptions,
    *,
    photos: bool,
) -> Project:
    """Whatever else an earlier project holds is kept: its photos, its view, and inputs that are waiting."""
    truth, earlier = opened_if_project(truth, options.encoding)
    project, work = load_project(truth, detections, options), earlier or Work()
    kept = work.drafts["detection"].entries if earlier else ()
    draft = DetectionDraft.of(project)
    if waiting := [entry for entry in kept if not entry.was_scored]:
        truths = [entry for entry in waiting if entry.role == "truth"]
        draft = replace(draft, entries=(*truths, *draft.entries)).added(
            *(e for e in waiting if e not in truths)
        )
    has_photos = photos or any(entry.role == "images" for entry in kept)
    write_whole(path, project_bytes(work.with_draft("detection", draft), photos=has_photos))
    return project
