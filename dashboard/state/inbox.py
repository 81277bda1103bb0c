"""Files that a tab has sent, until a run takes them. No widget holds them, so none can drop them."""

from __future__ import annotations

import secrets
from collections.abc import Callable, Mapping
from threading import Lock
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from metrics.project import Upload


class Delivery(NamedTuple):
    target: Mapping[str, Any]
    """What the place that they were dropped on is for."""
    uploads: tuple[Upload, ...]


class Inbox:
    def __init__(self) -> None:
        self.token = secrets.token_hex(16)
        """Names it to the tab alone."""
        self.count = 0
        self._waiting: list[Delivery] = []
        self._serials: dict[str, int] = {}
        self._lock = Lock()
        _inboxes[self.token] = self

    def put(self, delivery: Delivery, id: str) -> int:
        """Give its serial number. A browser sends the same `id` again if it did not hear the answer."""
        with self._lock:
            if id not in self._serials:
                self._waiting.append(delivery)
                self._serials[id] = self.count = self.count + 1
            return self._serials[id]

    def take(self, is_wanted: Callable[[Delivery], bool], use: Callable[[Delivery], object]) -> int:
        """In the order of their arrival. Give the count of all that have come."""
        with self._lock:
            for delivery in [each for each in self._waiting if is_wanted(each)]:
                self._waiting = [each for each in self._waiting if each is not delivery]
                use(delivery)
            return self.count


_inboxes: WeakValueDictionary[str, Inbox] = WeakValueDictionary()


def inbox_named(token: str) -> Inbox | None:
    return _inboxes.get(token)
