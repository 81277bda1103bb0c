"""NumPy lets go of the interpreter during large operations, so a few threads speed them up."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

THREADS = min(4, os.cpu_count() or 1)


def each(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """`work` on every item, in order."""
    if len(items) < 2 or THREADS < 2:
        return [work(item) for item in items]
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(work, items))


def aside(work: Callable[[], Result]) -> Future[Result]:
    """Start `work` on a thread of its own, which ends with it."""
    return ThreadPoolExecutor(1).submit(work)
