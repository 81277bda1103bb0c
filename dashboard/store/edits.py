"""What a page's actions and dropped files do to a project. Other edits may have come since it was drawn."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import msgspec

from dashboard.store.editing import Edit, Editing, Moved
from metrics.messages import InputError, Message
from metrics.project import Upload
from metrics.project.draft import Draft
from metrics.project.entry import SIDES, Entry
from metrics.project.inputs import Given
from metrics.project.own_task import other_task
from metrics.project.saved.file import is_project_upload
from metrics.project.task import task_named
from metrics.project.work import Work

Action = Callable[..., Draft[Any] | None]
"""From a draft and further arguments to a draft, or to None for the task's sample."""


class Target(msgspec.Struct, frozen=True):
    """What dropped files are for."""

    task: str
    role: str
    sample: str = ""
    """The one that the page showed."""
    option: str = ""
    owners: tuple[tuple[str, str], ...] = ()
    """Where the file is an option: the role and the name of each entry that gets it."""
    project: str = ""
    """The version to open first, for a drop in the list of projects."""
    stay: str = ""
    """The tab's `Editing.stay` at the time of the drop."""


def draft_edit(shown: Draft[Any], action: Action, arguments: Sequence[Any]) -> Edit:
    """The entries among the arguments are those of `shown`, and stand for what has become of them."""

    def edit(work: Work) -> Work:
        task = shown.task.key
        draft = work.drafts.get(task) or (shown if shown.is_sample else Draft(shown.task))
        try:
            changed = action(draft, *(_as_now(each, draft) for each in arguments))
        except _Gone:
            return work
        return work if changed is draft else work.with_draft(task, changed)

    return edit


def ask_to_receive(
    editing: Editing, target: Target, uploads: Sequence[Upload], sample: Callable[[], Draft[Any]]
) -> None:
    """A saved project opens as a project of its own, wherever it is dropped. Other files are added to it."""
    projects = [each for each in uploads if is_project_upload(each)]
    rest = [each for each in uploads if each not in projects]

    def take(draft: Draft[Any]) -> Draft[Any]:
        if target.option and len(rest) > 1:
            raise InputError(Message("This place takes one file."), Message("Drop them one at a time."))
        if target.option:
            return draft.changed([_entry(draft, *each) for each in target.owners], {target.option: rest[0]})
        # A project goes on any uploader, so the place says little about what comes with it.
        roles = (target.role, "model") if projects and target.role == "truth" else (target.role,)
        return min((draft.take(rest, role) for role in roles), key=lambda each: len(each.scored.waiting))

    def as_dropped(work: Work) -> Work:
        return draft_edit(work.drafts.get(target.task) or sample(), take, ())(work)

    def in_their_own_task(work: Work) -> Work:
        dropped = as_dropped(work)
        if target.option or target.role not in SIDES or target.task not in dropped.drafts:
            return dropped
        before = work.drafts.get(target.task) or Draft(task_named(target.task))
        if not (found := other_task(before, dropped.drafts[target.task], rest)):
            return dropped
        task, role = found
        earlier = work.drafts.get(task)
        draft = (earlier or Draft(task_named(task))).take(rest, role)
        editing.moved = Moved(
            target.task,
            task,
            draft,
            back=lambda now: as_dropped(now.with_draft(task, earlier)),
            had_files=earlier is not None,
        )
        return work.with_draft(task, draft)

    def add_the_rest() -> None:
        """One action, so that files for a project that is gone do not land in another."""
        if target.project and not projects:
            editing.open(target.project, for_files=True)
        elif not projects:
            editing.return_to(target.stay)
        editing.commit(in_their_own_task)

    for upload in projects:
        editing.ask(partial(editing.commit, partial(_opened, upload), as_new_project=True))
    if rest:
        editing.ask(add_the_rest)


def _opened(upload: Upload, work: Work) -> Work:
    return Given.of(upload, None).saved or work


class _Gone(Exception):
    """An earlier edit has removed the entry."""


def _as_now(value: Any, draft: Draft[Any]) -> Any:
    if isinstance(value, list):
        return [_as_now(each, draft) for each in value]
    return (
        value
        if not isinstance(value, Entry) or value in draft.entries
        else _entry(draft, value.role, value.name)
    )


def _entry(draft: Draft[Any], role: str, name: str) -> Entry:
    for entry in reversed(draft.with_role(role)):
        if entry.name == name:
            return entry
    raise _Gone
