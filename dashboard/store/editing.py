"""One browser tab's hold on a project: the version that it shows, and the edits that it has asked for.

Streamlit may start a page's next run while the last one still reads a file. So edits wait in a queue, and
each is made to the result of the one before, whichever run makes it.
"""

from __future__ import annotations

import secrets
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from threading import RLock
from typing import Any

from dashboard.store.projects import Store, Version, Visitor
from metrics.core.activity import Cancelled, listening
from metrics.messages import InputError, Message
from metrics.project.draft import Draft
from metrics.project.work import Work

Edit = Callable[[Work], Work]
_STARTING = Message("Reading…")


class NoSuchVersion(Exception):
    pass


@dataclass
class Change:
    """What the tab's own actions have done since its page last caught up."""

    before: Work
    is_other_project: bool = False
    has_files: bool = False
    """Files were dropped on the project that was opened."""


@dataclass
class Moved:
    """Dropped files that went to another task."""

    dropped_on: str
    task: str
    draft: Draft[Any]
    """That task's, with the files. The move can be taken back for as long as this is the one in use."""
    back: Edit
    had_files: bool
    """That task had files before these."""
    is_followed: bool = False
    """The tab has gone to that task's page."""


class Editing:
    def __init__(self, store: Store, visitor: Visitor, first_work: Work) -> None:
        """`first_work` is shown without a project."""
        self.store, self.visitor, self._first_work = store, visitor, first_work
        self.version: Version | None = None
        self.link = ""
        """What the URL should name: the version, or the last stored one before it."""
        self.unsaved: dict[str, Version] = {}
        """By name. They stay until they are stored or given up, whatever the tab goes on to show."""
        self.copied_from: Version | None = None
        """Where the last edit made a copy."""
        self.errors: list[InputError] = []
        self.change: Change | None = None
        self.moved: Moved | None = None
        self.stay = secrets.token_hex(8)
        """Names the tab's time in this project, so that a slow upload finds the one that it was meant for."""
        self._ended_stays: dict[str, str] = {}
        """The link at which each one ended."""
        self._left: set[str] = set()
        self._queue: deque[Callable[[], object]] = deque()
        self._stopped: list[Callable[[], object]] = []
        self.activity = _STARTING
        """What the running action last said that it does."""
        self._lock = RLock()

    @property
    def work(self) -> Work:
        return self.version.work if self.version else self._first_work

    @property
    def is_owner(self) -> bool:
        return self.version is not None and self.version.owner == self.visitor.owner

    @property
    def is_busy(self) -> bool:
        return bool(self._queue)

    @property
    def can_undo(self) -> bool:
        version = self.version
        return bool(version and self.is_owner and version.before is not None and not version.unsaved)

    @property
    def later_version(self) -> str | None:
        """For its owner alone: the project's latest, where the tab shows an earlier one."""
        head = self.store.head_of(self.version.project) if self.version and self.is_owner else None
        return head if head != self.link else None

    def ask(self, action: Callable[[], object]) -> None:
        self._queue.append(action)

    def ask_edit(self, edit: Edit) -> None:
        self.ask(partial(self.commit, edit))

    def stop(self) -> None:
        """From any thread: end the actions that wait, each at its next long step. Quick ones are done."""
        self._stopped = list(self._queue)

    def catch_up(self) -> None:
        """Do all that was asked for. An action that is refused does not hold up the rest."""
        with self._lock, listening(self._hear):
            self.errors = [] if self._queue and not self.change else self.errors
            while self._queue:
                try:
                    self._queue[0]()
                except InputError as error:
                    self.errors.append(error.with_traceback(None))
                except Cancelled:
                    remedy = Message("To go on, give the files or make the choice again.")
                    self.errors.append(InputError(Message("You stopped the reading."), remedy))
                finally:
                    self._queue.popleft()
            self._stopped, self.activity = [], _STARTING

    def follow(self, name: str, *, by_history: bool = False) -> None:
        """Show what the URL names, unless the browser has not yet heard that the tab went on from there."""
        with self._lock:
            if by_history and not self.change:
                self._left.clear()
            if name != self.link and name not in self._left:
                self._left.clear()
                link, project = self.link, self.version and self.version.project
                self._show(name)
                if project != (self.version and self.version.project):
                    self._end_stay(link)
            elif self.link and not self.store.has(self.link) and not (self.version and self.version.unsaved):
                self._left.clear()
                self._show(self.link)

    def commit(self, edit: Edit, *, as_new_project: bool = False) -> None:
        with self._lock:
            base = self.version
            if base and not (base.unsaved or as_new_project):
                self._require(base.name)  # Or else a tab that was left open would bring it back.
            work = edit(self.work)
            if work is self.work:
                return
            version = self.store.add(work, self.visitor, None if as_new_project else base)
            self._leave(is_other_project=as_new_project)
            if base and not as_new_project:
                self.unsaved.pop(base.name, None)
                self.copied_from = base if base.project != version.project else None
            self._take(version)

    def open(self, name: str, *, is_other_project: bool = True, for_files: bool = False) -> None:
        """A version, or "" for no project. Its owner gets the latest, with what this tab could not store."""
        with self._lock:
            name = self.store.latest(name, self.visitor.owner)
            self._require(name)
            self._leave(is_other_project=is_other_project).has_files |= for_files
            if is_other_project:
                self._end_stay(self.link)
            self._show(name)
            newer = (each for each in self.unsaved.values() if name and each.before == name)
            self.version = next(newer, self.version)

    def return_to(self, stay: str) -> None:
        """For files that were dropped on a project which the tab has left since."""
        with self._lock:
            if stay in self._ended_stays:
                self.open(self._ended_stays[stay], for_files=True)
                del self._ended_stays[stay]
                self.stay = stay

    def undo(self) -> None:
        with self._lock:
            if not (self.version and self.can_undo):
                return
            before = self.version.before or ""
            if before and not self.later_version:
                self.store.move_head(before, self.visitor.owner)
            self._leave()
            self._show(before)

    def store_again(self, name: str) -> None:
        with self._lock:
            if version := self.unsaved.get(name):
                stored = self.store.add(version.work, self.visitor, version)
                self._leave(is_other_project=version is not self.version)
                del self.unsaved[name]
                self._take(stored)

    def give_up(self, name: str) -> None:
        """Forget the edits that could not be stored."""
        with self._lock:
            if self.unsaved.pop(name, None) is self.version:
                self._leave()
                self._show(self.link)

    def delete(self, project: str) -> None:
        with self._lock:
            self.store.delete(project, self.visitor.owner)
            self.unsaved = {name: each for name, each in self.unsaved.items() if each.project != project}
            if self.version and self.version.project == project and self.is_owner:
                self.open("")

    def _hear(self, activity: Message) -> None:
        if self._queue[0] in self._stopped:
            raise Cancelled
        self.activity = activity

    def _require(self, name: str) -> None:
        if name and not self.store.has(name):
            raise InputError(Message("The project has been deleted."), Message("Choose another."))

    def _end_stay(self, link: str) -> None:
        self._ended_stays[self.stay], self.stay = link, secrets.token_hex(8)

    def _leave(self, *, is_other_project: bool = False) -> Change:
        self._left.add(self.link)
        self.change = self.change or Change(self.work)
        self.change.is_other_project |= is_other_project
        self.copied_from = None
        return self.change

    def _take(self, version: Version) -> None:
        self.version = version
        if version.unsaved:
            self.unsaved[version.name] = version
        else:
            self.link = version.name

    def _show(self, name: str) -> None:
        self.version, self.link, self.copied_from = None, "", None
        if name:
            self.version = self.store.find(name)
            if self.version is None:
                raise NoSuchVersion(name)
            self.link = name
