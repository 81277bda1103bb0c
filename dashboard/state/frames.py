"""Frames: what a page's live parts show at other values of its controls, made before a hand gets there."""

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
GIVE_WAY_SECONDS = 0.25
TURN_SECONDS = 1.0

_films: WeakValueDictionary[str, Film] = WeakValueDictionary()
_drawn: TTLCache[tuple[object, ...], Pieces] = TTLCache(
    CACHE_BYTES,
    CACHE_SECONDS,
    getsizeof=lambda pieces: 500 + sum(len(each) + 100 for each in pieces.values()),
)
_lock = Lock()
_turn = Lock()
_pages_changed = Condition()
_pages_running: set[object] = set()


@dataclass(eq=False)
class Film:
    """A page's live parts. Each is a function of the scene alone, and the scene of the setting alone.

    `name` stands for everything else that they depend on, so visitors with the same name share frames.
    """

    name: str
    controls: tuple[str, ...]
    scene: Callable[[Setting], Any]
    parts: dict[str, Callable[[Any], Pieces]] = field(default_factory=dict)
    context: Context = field(default_factory=copy_context)
    """Holds the language."""

    def _place(self, key: str, setting: Setting, *_: object) -> tuple[object, ...]:
        return self.name, key, *(setting[control] for control in self.controls)

    @cached(_drawn, key=_place, lock=_lock)
    def part(self, key: str, setting: Setting, scene: Callable[[], Any]) -> Pieces:
        return self.parts[key](scene())

    def has(self, setting: Setting) -> bool:
        with _lock:
            return all(self._place(key, setting) in _drawn for key in self.parts)

    def frame(self, setting: Setting) -> dict[str, Pieces]:
        scene = cache(lambda: self.scene(setting))
        return self.context.copy().run(lambda: {key: self.part(key, setting, scene) for key in self.parts})

    def answer(self, settings: Sequence[Setting], *, seconds: float) -> bytes:
        """The first settings' frames: those at hand, and more for `seconds`. Null repeats the last piece."""
        end, size = time.monotonic() + seconds, 0
        frames: list[object] = []
        last: dict[str, Pieces] = {}
        for setting in settings:
            is_ready = self.has(setting)
            if size > ANSWER_BYTES or (frames and not is_ready and time.monotonic() > end):
                break
            # Only a hand that waits for a frame at hand goes before the pages.
            if not is_ready or (seconds and not frames):
                _give_way_to_pages()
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


def publish(film: Film) -> Film:
    """The film can be asked for by name for as long as a visitor keeps what this returns."""
    with _lock:
        return _films.setdefault(film.name, film)


def film_named(name: str) -> Film | None:
    return _films.get(name)


@contextmanager
def page_running() -> Iterator[None]:
    """Someone waits for a page, so frames do."""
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
    """For short pieces of work, which end sooner one after another than all at once."""
    has_turn = _turn.acquire(timeout=TURN_SECONDS)
    try:
        yield
    finally:
        if has_turn:
            _turn.release()


def _give_way_to_pages() -> None:
    with _pages_changed:
        _pages_changed.wait_for(lambda: not _pages_running, GIVE_WAY_SECONDS)
