"""Which task dropped files are for, where the place that they were dropped on cannot read them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from metrics.project.draft import Draft
from metrics.project.entry import SIDES, Entry
from metrics.project.task import TASKS, Task, task_named
from metrics.readers.files.sources import Upload

_MOST_TABLES = 50
"""More files than this are the parts of one data set, and not one model each."""


def other_task(before: Draft[Any], after: Draft[Any], uploads: Sequence[Upload]) -> tuple[str, str] | None:
    """The task and the role that read all of the files, if the drop that made `after` read none."""
    new = [each for each in after.entries if each not in before.entries and each.role in SIDES]
    # Pictures alone are a truth's photos where there is one, and may otherwise be masks.
    if (
        (not new and before.truth)
        or any(_is_own(after.task, each) for each in new)
        or _role_in(after.task, uploads)
    ):
        return None
    others = (key for key in TASKS if key != after.task.key)
    return next(((key, role) for key in others if (role := _role_in(task_named(key), uploads))), None)


def _role_in(task: Task[Any], uploads: Sequence[Upload]) -> str | None:
    if task.file_is_input and len(uploads) > _MOST_TABLES:
        return None
    for role in SIDES if task.has_truth else ("model",):
        entries = [each for each in Draft(task).take(uploads, role).entries if each.role in SIDES]
        if entries and all(_is_own(task, each) for each in entries):
            return role
    return None


def _is_own(task: Task[Any], entry: Entry) -> bool:
    return entry.error is None and task.looks_own(entry)
