"""Frames: what a page's live parts show at other values of its controls, made before a drag gets there."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import Context, copy_context
from dataclasses import dataclass, field
from functools import cache
from threading import Condition, Lock
from typing import Any
from weakref import WeakValueDictionary

import msgspec
from cachetools import TTLCache, cached

Setting = Mapping[str, str]
"""Each control's value, as the URL would hold it."""
Pieces = dict[str, bytes]
"""One part as JSON, cut where one piece may change without the others: a chart's traces, say."""

CACHE_BYTES = 96 << 20
CACHE_SECONDS = 900
ANSWER_BYTES = 1 << 20
ANSWER_SECONDS = 0.12
PAGE_WAIT_SECONDS = 0.25
TURN_SECONDS = 1.0

_sources: WeakValueDictionary[str, FrameSource] = WeakValueDictionary()
_cache: TTLCache[tuple[object, ...], Pieces] = TTLCache(
    CACHE_BYTES,
    CACHE_SECONDS,
    getsizeof=lambda pieces: 500 + sum(len(each) + 100 for each in pieces.values()),
)
_lock = Lock()
_turn = Lock()
_pages_changed = Condition()
_pages_running: set[object] = set()


@dataclass(eq=False)
class FrameSource:
    """Makes a page's frames. Each live part is a function of the view, and the view of the setting.

    `name` stands for everything else that they depend on, so visitors with the same name share frames.
    """

    name: str
    controls: tuple[str, ...]
    view_at: Callable[[Setting], Any]
    parts: dict[str, Callable[[Any], Pieces]] = field(default_factory=dict)
    context: Context = field(default_factory=copy_context)
    """Holds the language."""

    def _cache_key(self, key: str, setting: Setting, *_: object) -> tuple[object, ...]:
        return self.name, key, *(setting[control] for control in self.controls)

    @cached(_cache, key=_cache_key, lock=_lock)
    def part(self, key: str, setting: Setting, view: Callable[[], Any]) -> Pieces:
        return self.parts[key](view())

    def has(self, setting: Setting) -> bool:
        with _lock:
            return all(self._cache_key(key, setting) in _cache for key in self.parts)

    def frame(self, setting: Setting) -> dict[str, Pieces]:
        view = cache(lambda: self.view_at(setting))
        return self.context.copy().run(lambda: {key: self.part(key, setting, view) for key in self.parts})

    def answer(self, settings: Sequence[Setting], *, seconds: float) -> bytes:
        """The first settings' frames: those cached, and more for `seconds`. Null repeats the last piece."""
        end, size = time.monotonic() + seconds, 0
        frames: list[object] = []
        last: dict[str, Pieces] = {}
        for setting in settings:
            is_ready = self.has(setting)
            if size > ANSWER_BYTES or (frames and not is_ready and time.monotonic() > end):
                break
            # Running pages come first, except before a cached frame that a drag is waiting for.
            if not is_ready or (seconds and not frames):
                _wait_for_pages()
            frame = self.frame(setting)
            changes = {
                key: {
                    name: None if piece == last.get(key, {}).get(name) else msgspec.Raw(piece)
                    for name, piece in pieces.items()
                }
                for key, pieces in frame.items()
            }
            encoded = msgspec.json.encode(changes)
            frames.append(msgspec.Raw(encoded))
            last, size = frame, size + len(encoded)
        return msgspec.json.encode(frames)


def publish(source: FrameSource) -> FrameSource:
    """The source can be asked for by name for as long as a visitor keeps what this returns."""
    with _lock:
        return _sources.setdefault(source.name, source)


def source_named(name: str) -> FrameSource | None:
    return _sources.get(name)


@contextmanager
def page_running() -> Iterator[None]:
    """Frames wait while a page runs, since a visitor is waiting for it."""
    mark = object()
    with _pages_changed:
        _pages_running.add(mark)
    try:
        yield
    finally:
        with _pages_changed:
            _pages_running.remove(mark)
            _pages_changed.notify_all()


@contextmanager
def taking_turns() -> Iterator[None]:
    """For short jobs, which end sooner one after another than all at once."""
    has_turn = _turn.acquire(timeout=TURN_SECONDS)
    try:
        yield
    finally:
        if has_turn:
            _turn.release()


def _wait_for_pages() -> None:
    with _pages_changed:
        _pages_changed.wait_for(lambda: not _pages_running, PAGE_WAIT_SECONDS)
