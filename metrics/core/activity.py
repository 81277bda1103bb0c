"""Long work says what it is doing. Whoever waits for it can show that, and can stop it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from metrics.messages import Message

Listener = Callable[[Message], None]
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


class Cancelled(Exception):
    """Nobody waits for this work any longer."""


def doing(what: Message) -> None:
    """Call it only where the work may end, since the listener can raise `Cancelled`."""
    if listener := _listener.get():
        listener(what)


@contextmanager
def within(step: Message) -> Iterator[None]:
    """One of many steps, which is named before whatever it says that it does."""
    doing(step)
    outer = _listener.get() or (lambda _: None)
    with listening(lambda what: outer(Message("{where}: {text}", where=step, text=what))):
        yield


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
