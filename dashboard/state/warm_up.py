"""The first page's imports and scores, made while the browser still loads Streamlit's own scripts."""

from __future__ import annotations

from concurrent.futures import Future, wait
from importlib import import_module

from metrics.core import parallel

_started: list[Future[None]] = []
_SLOW_IMPORTS = (
    "detection.controls",
    "detection.findings",
    "data.catching_up",
    "widgets.tables",
    "output.answer",
)


def start() -> None:
    _started.append(parallel.aside(_warm_up))


def finish() -> None:
    """Two threads that import one package at once can each get half of it. A fault is the page's to show."""
    wait(_started)


def _warm_up() -> None:
    from dashboard.state.startup import cache_of, first_work, sample_cache
    from dashboard.state.view import View

    for name in _SLOW_IMPORTS:
        import_module(f"dashboard.{name}")
    project = first_work().joined("detection")
    if project or not first_work().drafts:
        _ = View.from_query(cache_of(project) if project else sample_cache(), {}).point.notices
